import io
import json
from contextlib import redirect_stdout

import numpy as np
import pytest
from rich.console import Console

from labnoise import Estimate, consensus
from labnoise.report.blocks import Heading, Report, Table, Text
from labnoise.report.json import plain
from labnoise.report.terminal import draw
from tests.lab.small import small_lab

HOSTILE = "[red]:smile:\x1b[2J\r\u202e"


def drawn(*blocks):
    console = Console(width=100)
    with console.capture() as captured:
        draw(Report("title", HOSTILE, blocks, HOSTILE), console)
    return captured.get()


def test_users_text_stays_text_everywhere():
    out = drawn(Heading(HOSTILE), Text(HOSTILE), Table(HOSTILE, [HOSTILE], [[HOSTILE]]))
    assert out.count(r"[red]:smile:\x1b[2J\r\u202e") == 7


def test_a_long_table_counts_the_rows_it_leaves_out():
    out = drawn(Table("t", ["n"], [[f"row{n}"] for n in range(5)], terminal_rows=2))
    assert "row1" in out
    assert "row2" not in out
    assert "and 3 more" in out


@pytest.mark.parametrize(
    ("encoding", "tally"), [("ascii", r"\u732b x5"), ("cp1252", r"\u732b ×5"), ("utf-8", "猫 ×5")]
)
def test_a_result_prints_in_any_encoding(encoding, tally):
    answers = {"item": 1, "annotator": [*"abcdefghij"], "label": ["猫", "dog"] * 5}
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    with redirect_stdout(stream):
        print(consensus(answers), flush=True)
    assert tally in stream.buffer.getvalue().decode(encoding)


def test_a_reports_own_signs_fit_a_file_opened_on_windows():
    text = str(small_lab(seeds=1).run(jobs=1))
    assert "-----" in text
    assert text.encode("cp1252", "ignore").decode("cp1252") == text


def test_json_has_builtin_types_and_null_for_gaps():
    value = {np.int64(1): [np.float32("nan"), Estimate.of(1, 0, 2), Estimate.undefined("why")]}
    assert json.loads(json.dumps(plain(value), allow_nan=False)) == {
        "1": [None, {"value": 1, "low": 0, "high": 2}, {"value": None, "reason": "why"}]
    }
