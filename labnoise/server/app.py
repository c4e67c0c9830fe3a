"""The page's requests, and who may make them."""

import secrets
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from labnoise.cleaning.apply.new_folder import log_beside
from labnoise.cleaning.live.live_sheet import ChangedMeanwhile, LiveSheet
from labnoise.errors import InputError
from labnoise.report.pages import report_of
from labnoise.server.cards import Cards
from labnoise.server.learner import Learner
from labnoise.server.state import state_of

HOSTS = ("127.0.0.1", "localhost", "::1")  # on any port, as an SSH tunnel may have another
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none';"
        " frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
MAX_BODY = 2**20


def create_app(sheet: LiveSheet, learner: Learner, token: str) -> Flask:
    """Every address starts with the token, so the page needs no cookie and uses relative links."""
    app, cards = Flask(__name__, static_url_path=f"/{token}/static"), Cards(sheet)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    _guard(app, token)

    @app.get(f"/{token}/")
    def page() -> Response:
        return app.send_static_file("page.html")

    @app.get(f"/{token}/setup")
    def setup() -> dict[str, Any]:
        *classes, unsure, remove = sheet.words.values()
        return {
            "sheet": sheet.path.name,
            "target": str(sheet.dataset.label_column or "label"),
            "blind": sheet.is_blind,
            "classes": classes,
            "unsure": unsure,
            "remove": remove,
            "pictures": cards.has_pictures,
            "similar": cards.has_similar,
        }

    @app.get(f"/{token}/state")
    def state() -> dict[str, Any]:
        return state_of(sheet) | {"fault": learner.fault}

    @app.get(f"/{token}/lines/<number>")
    def card(number: str) -> dict[str, Any]:
        return cards.card(sheet.line(number))

    @app.post(f"/{token}/lines/<number>")
    def answer(number: str) -> dict[str, Any]:
        verdict, was = (_field(name, str | None) for name in ("verdict", "was"))
        sheet.answer(sheet.line(number).with_verdict(was), verdict)
        try:
            return state()
        finally:
            learner.woken.set()

    @app.get(f"/{token}/lines/<number>/picture")
    def picture(number: str) -> Response:
        return _picture(cards, sheet.line(number).row)

    @app.get(f"/{token}/excerpts")
    def excerpts() -> dict[str, str]:
        return {
            number: cards.excerpt(sheet.line(number).row) for number in request.args.getlist("line")
        }

    if cards.has_similar:

        @app.get(f"/{token}/lines/<number>/similar")
        def similar(number: str) -> list[dict[str, Any]]:
            return cards.similar(sheet.line(number))

        @app.get(f"/{token}/rows/<int:row>/picture")
        def any_picture(row: int) -> Response:
            return _picture(cards, row) if row < sheet.dataset.n_rows else abort(404)

    @app.post(f"/{token}/copy")
    def copy() -> dict[str, str]:
        path, result = sheet.write_copy(infer=_field("infer", bool))
        log = log_beside(path, is_folder=path.is_dir())
        return {"path": str(path), "log": str(log), "finding": report_of(result).finding}

    return app


def _picture(cards: Cards, row: int) -> Response:
    kind, content = cards.picture(row, is_small="small" in request.args) or abort(404)
    return Response(content, mimetype=kind, headers={"Cache-Control": "private, max-age=3600"})


def _field(name: str, kind: Any) -> Any:
    body = request.get_json()
    is_there = isinstance(body, dict) and name in body and isinstance(body[name], kind)
    return body[name] if is_there else abort(400)


def _guard(app: Flask, token: str) -> None:
    @app.before_request
    def refuse_strangers() -> None:
        given = request.path.split("/")[1].encode(errors="replace")
        if not secrets.compare_digest(given, token.encode()):
            abort(403, "Open the whole address that the command printed. It is new on each run.")
        own = f"http://{request.headers.get('Host', '')}"
        if request.headers.get("Origin", own) != own or _host_name(own) not in HOSTS:
            abort(403, "This page answers only to itself, at 127.0.0.1 or localhost.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(InputError)
    @app.errorhandler(OSError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        status = 409 if isinstance(error, ChangedMeanwhile) else 422
        return Response(str(error), status, mimetype="text/plain")


def _host_name(address: str) -> str | None:
    try:
        return urlsplit(address).hostname
    except ValueError:
        return None
