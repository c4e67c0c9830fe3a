"""No result replaces work, and two runs at once lose none."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pandas as pd
import pytest

import labnoise
from labnoise import InputError, load_verdicts, save_verdicts
from labnoise.cli import sheets
from labnoise.data.tables.locking import locked
from labnoise.data.tables.writing import check_destination, write_table
from tests.cleaning.reviewers import blobs

ROOT = Path(__file__).parents[2]
TABLE = blobs(60)[0]
SHEET = pd.DataFrame({"id": ["a"], "verdict": ["café"], "x": [1], "sheet_no": ["q0001"]})
REVIEW = ("review", "data.csv", "--label", "kind", "--verdicts", "sheet.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("data.csv", index=False)


@pytest.mark.parametrize(
    "suffix", [".csv", ".tsv", ".csv.gz", ".json", ".jsonl", ".parquet", ".xlsx"]
)
def test_a_sheet_is_known_by_its_content(suffix):
    path = Path(f"any{suffix}")
    for sheet in (SHEET, SHEET[["id", "verdict"]]):
        write_table(sheet, path, for_people=True)
        with pytest.raises(InputError, match="is a verdict sheet"):
            check_destination(path)
    write_table(SHEET.drop(columns="sheet_no"), path)  # data whose label is called `verdict`
    check_destination(path)


def test_a_sheet_is_known_as_a_spreadsheet_saves_it():
    Path("v.csv").write_text("Week 3\n" + SHEET.to_csv(sep=";", quoting=1), encoding="utf-16")
    with pd.ExcelWriter("v.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"read me": ["first"]}).to_excel(book, sheet_name="notes")
        SHEET.to_excel(book, sheet_name="rows", startrow=2, index=False)
    for name in ("v.csv", "v.xlsx"):
        with pytest.raises(InputError, match="is a verdict sheet"):
            check_destination(Path(name))


def test_no_command_replaces_stored_work(cli):
    examples = ROOT / "examples"
    cli(*REVIEW, "--next", "3")
    shutil.copy(ROOT / "baselines" / "audit.jsonl", "base.jsonl")
    inputs = ("--gold", examples / "gold.csv", "--team", examples / "team.csv")
    cli(
        "plan", *map(str, (examples / "tasks.csv", *inputs)), "--out-dir", "lists", "--private", "p"
    )
    kinds = {
        "sheet.csv": "a verdict sheet",
        "sheet.csv.labnoise.json": "the record of",
        "base.jsonl": "a baseline",
        "p/ledger.json": "a plan's ledger",
        "p/keys/batch-1.csv": "a plan's key",
    }
    Path("mine.csv").write_text("id,verdict\nr00000,ant\n")
    before = {name: Path(name).read_bytes() for name in kinds}
    apply = ("apply", "--verdicts", "mine.csv", "--out", "clean.csv", "--log")
    for name, kind in kinds.items():
        for command, *flags in (("find", "--out"), ("find", "--html"), apply):
            ran = cli(command, "data.csv", "--label", "kind", *flags, name)
            assert (ran.code, kind in " ".join(ran.err.split())) == (2, True)
    assert before == {name: Path(name).read_bytes() for name in kinds}


def test_nor_does_the_plugins_summary(pytester):
    baseline = shutil.copy(ROOT / "baselines" / "audit.jsonl", pytester.path / "base.jsonl")
    ran = pytester.runpytest(f"--labnoise-summary={baseline}")
    ran.stderr.fnmatch_lines(["*is a baseline file*"])
    assert baseline.read_bytes() == (ROOT / "baselines" / "audit.jsonl").read_bytes()


@pytest.mark.parametrize("command", [["review"], ["audit", "--prediction", "kind", "--show", "x"]])
def test_a_run_waits_for_another_and_builds_on_its_rows(cli, command, monkeypatch):
    arguments = [*command, *REVIEW[1:], "--id", "id"]
    waiting, path = Event(), Path("sheet.csv")
    cli(*arguments, "--next", "5")
    start = {file: file.read_bytes() for file in Path().glob("sheet.csv*")}
    cli(*arguments, "--next", "6", "--seed", "6")
    longer = load_verdicts(path)
    for file, content in start.items():
        file.write_bytes(content)
    monkeypatch.setattr(
        sheets, "locked", lambda *p, on_wait: locked(*p, on_wait=lambda _: waiting.set())
    )
    with ThreadPoolExecutor(1) as pool, locked(path):
        second = pool.submit(cli, *arguments, "--next", "10")
        assert waiting.wait(60)
        save_verdicts(longer, path)
    assert second.result().code == 0
    assert labnoise.read_table(path)["id"].nunique() == 21


def test_a_killed_run_leaves_no_lock(cli):
    holding = (
        "import pathlib; from labnoise.data.tables.locking import locked\n"
        "with locked(pathlib.Path('sheet.csv')): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holding], **pipes) as run:
        assert run.stdout.readline()
        run.kill()
    ran = cli(*REVIEW, "--next", "3")
    assert (ran.code, "Waiting" in ran.err) == (0, False)
