"""Verdicts given one at a time, while others use the same file."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pandas as pd
import pytest

from labnoise import InputError, LiveSheet, audit, load_verdicts, read_table, review
from labnoise.cleaning.live import live_sheet

CLASSES = np.array(["=1+1", "007", "remove"], object)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    rng, truth = np.random.default_rng(0), np.arange(150) % 3
    table = pd.DataFrame(rng.normal(size=(150, 3)) + 5 * np.eye(3)[truth]).add_prefix("x")
    given = np.where(np.arange(150) < 20, (truth + 1) % 3, truth)
    path = tmp_path_factory.mktemp("data") / "data.parquet"
    table.assign(id=[f"r{row}" for row in range(150)], y=CLASSES[given]).to_parquet(path)
    return path


@pytest.fixture(scope="module")
def start(data):
    return review(read_table(data), "y", id="id")


def opened(start, path):
    sheet = LiveSheet(start, path)
    sheet.learn()
    return sheet


@pytest.fixture
def sheet(start, tmp_path):
    return opened(start, tmp_path / "review.csv")


def answer_truly(sheet, count):
    given = {}
    for _ in range(count):
        sheet.learn()
        line = sheet.waiting[0]
        given[line.number] = sheet.answer(line, CLASSES[line.row % 3]).verdict
    return given


def on_disk(start, path):
    return {x.number: x.verdict for x in LiveSheet(start, path).lines if x.verdict is not None}


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_every_verdict_is_on_disk_as_it_was_meant(start, kind, tmp_path):
    sheet = opened(start, tmp_path / f"review.{kind}")
    given = answer_truly(sheet, 14)
    for verdict in ("can't tell", "(remove)"):
        line = sheet.answer(sheet.waiting[0], verdict)
        given[line.number] = verdict
    sheet.answer(sheet.line("q0002"), None)
    del given["q0002"]
    assert on_disk(start, sheet.path) == given
    assert review(start, verdicts=load_verdicts(sheet.path)).checks.n_rounds == 2


def test_a_workbook_keeps_the_reviewers_own_work(start, tmp_path):
    sheet = opened(start, tmp_path / "review.xlsx")
    book = openpyxl.load_workbook(sheet.path)
    book.create_sheet("notes")["A1"] = "=2+2"
    book.save(sheet.path)
    answer_truly(sheet, 8)
    assert openpyxl.load_workbook(sheet.path)["notes"]["A1"].value == "=2+2"


def test_rows_drawn_at_random_have_no_suggestion(sheet):
    assert [line.suggested for line in sheet.lines if line.is_random] == [None, None]
    assert all(x.suggested == CLASSES[x.row % 3] for x in sheet.lines if not x.is_random)


def test_a_mistyped_verdict_is_refused(sheet):
    with pytest.raises(InputError, match="Did you mean"):
        sheet.answer(sheet.waiting[0], "removw")


def test_a_verdict_given_elsewhere_is_not_overwritten_unseen(start, sheet):
    line = sheet.waiting[0]
    LiveSheet(start, sheet.path).answer(line, "007")
    with pytest.raises(InputError, match="became '007' elsewhere"):
        sheet.answer(line, "=1+1")
    assert sheet.answer(sheet.line(line.number), "=1+1").verdict == "=1+1"


def test_two_writers_lose_nothing(start, sheet):
    writers, lines = (sheet, LiveSheet(start, sheet.path)), sheet.waiting
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: writers[at % 2].answer(lines[at], "007"), range(10)))
    assert len(on_disk(start, sheet.path)) == 10


def during_the_ranking(monkeypatch, work):
    def slowly(*arguments, **options):
        monkeypatch.undo()
        work()
        return review(*arguments, **options)

    monkeypatch.setattr(live_sheet, "review", slowly)


def test_verdicts_given_during_the_ranking_are_kept(start, sheet, monkeypatch):
    given = answer_truly(sheet, 6)
    during_the_ranking(monkeypatch, lambda: sheet.answer(sheet.line("q0001"), "can't tell"))
    sheet.learn()
    assert len(sheet.lines) == 20
    assert on_disk(start, sheet.path) == given | {"q0001": "can't tell"}


def test_a_round_from_the_command_line_during_the_ranking(start, sheet, data, cli, monkeypatch):
    given = answer_truly(sheet, 6)
    line = ("review", data, "--label", "y", "--verdicts", sheet.path, "--next", 7)
    during_the_ranking(monkeypatch, lambda: cli(*line))
    sheet.learn()
    assert len({line.row for line in sheet.lines}) == 17
    assert on_disk(start, sheet.path) == given


def test_a_sheet_sorted_and_filled_in_a_spreadsheet_is_followed(start, sheet):
    given = answer_truly(sheet, 3)
    table = pd.read_csv(sheet.path, dtype=str).set_index("sheet_no")
    table.loc[["q0001", "q0009"], "verdict"] = None, "unsure"
    table[::-1].assign(remark="mine").to_csv(sheet.path, sep=";")
    assert [line.number for line in sheet.waiting[:2]] == ["q0001", "q0004"]
    given |= answer_truly(sheet, 1)
    assert on_disk(start, sheet.path) == given | {"q0009": "can't tell"}
    assert set(read_table(sheet.path)["remark"]) == {"mine"}


def test_an_older_copy_saved_over_the_sheet_loses_nothing(start, sheet):
    given = answer_truly(sheet, 2)
    older = pd.read_csv(sheet.path, dtype=str)
    given |= answer_truly(sheet, 12)
    older.loc[0, "verdict"] = "can't tell"
    older.to_csv(sheet.path, index=False)
    assert len(sheet.lines) == 20
    assert "put back (12)" in sheet.note
    assert on_disk(start, sheet.path) == given | {"q0001": "can't tell"}


@pytest.mark.parametrize("later", ["can't tell", None])
def test_an_older_copy_does_not_bring_back_a_changed_verdict(start, sheet, later):
    line = sheet.answer(sheet.waiting[0], "(remove)")
    older = sheet.path.read_bytes()
    sheet.answer(line, later)
    sheet.path.write_bytes(older)
    assert sheet.lines[0].verdict == later


def test_an_older_copy_saved_with_no_page_open_is_refused_and_mended(start, sheet, data, cli):
    given, older = answer_truly(sheet, 2), sheet.path.read_bytes()
    given |= answer_truly(sheet, 12)
    sheet.answer(sheet.answer(sheet.waiting[0], "007"), None)
    sheet.path.write_bytes(older)
    line = ("apply", data, "--label", "y", "--verdicts", sheet.path, "--out", f"{sheet.path}2.csv")
    assert "given in the browser (12)" in cli(*line).err
    opened(start, sheet.path)
    assert on_disk(start, sheet.path) == given
    assert cli(*line).code == 0


def test_a_new_sheet_of_the_same_name_starts_empty(start, sheet):
    answer_truly(sheet, 3)
    sheet.path.unlink()
    assert len(opened(start, sheet.path).waiting) == 10


def test_a_review_ends_when_every_row_is_checked(data, tmp_path):
    sheet = opened(review(read_table(data)[:24], "y", id="id"), tmp_path / "review.csv")
    answer_truly(sheet, 24)
    sheet.learn()
    assert not sheet.waiting
    assert not sheet.result.next_size


def test_the_copy_has_the_verdicts_and_replaces_nothing(data, tmp_path):
    table = read_table(shutil.copy(data, tmp_path))
    sheet = opened(review(table, "y", id="id"), tmp_path / "review.csv")
    answer_truly(sheet, 8)
    paths = [sheet.write_copy()[0] for _ in range(2)]
    assert [path.name for path in paths] == ["corrected-data.parquet", "corrected-2-data.parquet"]
    expected = table["y"].tolist()
    for line in sheet.lines:
        expected[line.row] = line.verdict or line.label
    assert pd.read_parquet(paths[0])["y"].tolist() == expected != table["y"].tolist()


def test_an_audits_lines_have_no_label(data, tmp_path):
    options = {"id": "id", "prediction": "y", "show": "x0"}
    sheet = opened(audit(read_table(data), "y", next=30, **options), tmp_path / "audit.csv")
    assert {(line.label, line.suggested) for line in sheet.lines} == {(None, None)}
    answer_truly(sheet, 30)
    assert audit(read_table(data), "y", verdicts=sheet.verdicts, **options).n_reached == 30
