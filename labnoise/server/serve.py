"""Start the page's server on loopback, and stop it."""

import gc
import logging
import os
import secrets
import sys
import threading
import webbrowser

from waitress.server import create_server

from labnoise.cleaning.live.live_sheet import LiveSheet
from labnoise.errors import InputError
from labnoise.server.app import MAX_BODY, create_app
from labnoise.server.learner import learning

THREADS = 8
SWITCH_SECONDS = 0.0005  # with Python's usual 0.005, a request queues behind the ranking


def serve(sheet: LiveSheet, *, port: int | None = None) -> None:
    """Print the page's address, open it, and answer until the program is interrupted.

    Args:
        port: By default any that is free.
    """
    token, usual = secrets.token_urlsafe(24), sys.getswitchinterval()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a gallery queues its pictures
    with learning(sheet) as learner:
        app = create_app(sheet, learner, token)
        try:
            server = create_server(
                app,
                host="127.0.0.1",
                port=port or 0,
                threads=THREADS,
                max_request_body_size=MAX_BODY,
            )
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used ({error.strerror}). Name another, or leave out --port."
            ) from None
        address = f"http://127.0.0.1:{server.effective_port}/{token}/"  # type: ignore[union-attr]
        print(
            f"Open {address}\nEach verdict is saved at once. Ctrl+C stops.",
            file=sys.stderr,
            flush=True,
        )
        if _has_screen():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()  # or a collection walks every loaded library, and stalls a verdict for 50 ms
        try:
            server.run()  # it returns on an interrupt
        finally:
            gc.unfreeze()
            sys.setswitchinterval(usual)
            server.close()


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or bool(
        {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}
    )
