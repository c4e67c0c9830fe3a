"""What the server gives, and to whom."""

import socket

import numpy as np
import pandas as pd
import pytest

from labnoise import InputError, LiveSheet, audit, read_table, review, serve
from labnoise.server.app import create_app
from labnoise.server.columns import most_telling_first
from labnoise.server.learner import Learner
from tests.support.pictures import write_folder

VERDICT = {"verdict": "lily", "was": None}


def client_of(sheet):
    return create_app(sheet, Learner(), "token").test_client()


@pytest.fixture(scope="module")
def start(request):
    flowers = read_table(request.config.rootpath / "examples/flowers.csv")
    return review(flowers, "species", id="id", next=10)


@pytest.fixture
def sheet(start, tmp_path):
    return LiveSheet(start, tmp_path / "review.csv")


@pytest.mark.parametrize(
    ("start_of_path", "headers"),
    [
        ("", {}),
        ("/other", {}),
        ("/tökén", {}),
        ("/token", {"Host": "elsewhere.test"}),
        ("/token", {"Host": "localhost.elsewhere.test"}),
        ("/token", {"Origin": "http://elsewhere.test"}),
        ("/token", {"Origin": "http://localhost:81"}),
        ("/token", {"Origin": "null"}),
    ],
)
def test_strangers_are_refused(sheet, start_of_path, headers):
    client, path = client_of(sheet), f"{start_of_path}/lines/q0001"
    assert client.get(path, headers=headers).status_code == 403
    assert client.post(path, json=VERDICT, headers=headers).status_code == 403
    assert len(sheet.waiting) == 10


def test_a_tunnel_may_have_another_port(sheet):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client_of(sheet).post("/token/lines/q0001", json=VERDICT, headers=headers).json["lines"]
    assert sheet.lines[0].verdict == "lily"


@pytest.mark.parametrize(
    ("number", "body"),
    [
        ("q0001", []),
        ("q0001", {"verdict": "lily"}),
        ("q0001", VERDICT | {"verdict": "rose"}),
        ("q9", VERDICT),
    ],
)
def test_a_bad_request_saves_nothing(sheet, number, body):
    assert client_of(sheet).post(f"/token/lines/{number}", json=body).status_code in (400, 422)
    assert len(sheet.waiting) == 10


def test_a_port_that_is_taken_is_named(sheet):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Port"):
        serve(sheet, port=taken.getsockname()[1])


def everything_from(client, numbers):
    paths = [
        "setup",
        "state",
        *(f"lines/{n}" for n in numbers),
        *(f"excerpts?line={n}" for n in numbers),
    ]
    return [client.get(f"/token/{path}").json for path in paths]


def test_an_audit_sends_the_same_whatever_the_labels_and_predictions(tmp_path):
    texts = [f"a sentence about thing {row}" for row in range(60)]
    sent = []
    for shift in (0, 1):
        labels = np.roll(["cat", "dog", "fox"] * 20, shift)
        table = pd.DataFrame({"id": range(60), "text": texts, "y": labels, "model": labels[::-1]})
        drawn = audit(table, "y", id="id", prediction="model", sample="random", next=25)
        client = client_of(LiveSheet(drawn, tmp_path / f"{shift}.csv"))
        answered = client.post("/token/lines/q0001", json={"verdict": "cat", "was": None}).json
        setup, *rest = everything_from(client, ["q0001", "q0002"])
        sent.append([answered, setup["classes"], rest])
    assert sent[0] == sent[1]
    assert "a sentence about" in str(sent[0])


def test_an_audit_serves_pictures_by_line_and_no_file_name(tmp_path):
    sheet = LiveSheet(audit(write_folder(tmp_path / "photos"), next=5), tmp_path / "audit.csv")
    client = client_of(sheet)
    assert ".png" not in str(everything_from(client, [line.number for line in sheet.lines]))
    assert client.get("/token/lines/q0001/picture").mimetype == "image/jpeg"
    for path in ("rows/0/picture", "lines/q0001/similar", "static/../app.py"):
        assert client.get(f"/token/{path}").status_code == 404
    assert client.post("/token/copy", json={"infer": False}).status_code == 422


def test_the_most_telling_column_comes_first():
    rng, codes = np.random.default_rng(0), np.arange(600) % 3
    columns = {
        "noise": rng.normal(size=600),
        "name": [f"n{row}" for row in range(600)],
        "weak": rng.normal(codes),
        "strong": np.array(list("abc"))[codes],
    }
    assert most_telling_first(pd.DataFrame(columns), codes)[:2] == ["strong", "weak"]
