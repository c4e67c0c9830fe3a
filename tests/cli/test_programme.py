import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from labnoise import read_table
from labnoise.data.tables.writing import write_table
from tests.support.answers import annotator_names, answered, items

TRUTH = pd.concat([items(prefix, 120) for prefix in "gtu"]).set_index("item")["label"]


@pytest.fixture
def plan(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    items("g", 120).to_csv("gold.csv", index=False)
    for prefix in "tu":
        items(prefix, 120).drop(columns="label").to_csv(f"{prefix}.csv", index=False)
    pd.DataFrame({"annotator": annotator_names(5)}).to_csv("team.csv", index=False)

    def run(tasks, *more):
        return cli(
            "plan", tasks, "--gold", "gold.csv", "--team", "team.csv", "--out-dir", "out", *more
        )

    return run


def fill(folder, accuracy=1.0):
    key = read_table(f"gold-private/keys/{folder.name}.csv").set_index("item")
    rng = np.random.default_rng(0)
    for path in sorted(folder.iterdir()):
        work = read_table(path)
        truth = work["item"].map(key["original"]).map(TRUTH)
        write_table(work.assign(label=answered(truth, rng.random(len(work)) < accuracy)), path)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_the_loop(plan, cli, tmp_path, format):
    watch = ("monitor", "out", "--key", "gold-private/keys")
    assert plan("t.csv", "--format", format, "--html", "plan.html").code == 0
    assert {path.stem for path in contents(tmp_path / "out")} == set(annotator_names(5))
    fill(tmp_path / "out/batch-1")
    assert (cli(*watch).code, cli(*watch, "--strict").code) == (0, 1)
    assert cli("annotators", *watch[1:], "--out", "team.csv").code == 0

    second = plan("u.csv", "--format", format, "--json").json
    assert [one["accuracy"] > 0.9 for one in second["annotators"]] == [True] * 5
    fill(tmp_path / "out/batch-2", accuracy=0.5)
    ran = cli(*watch, "--out", "status.csv", "--html", "status.html")
    assert ran.code == 1
    assert ran.out.startswith("Alert at batch-2: gold accuracy")
    assert "not accuracy on the real mix" in ran.out
    assert read_table("status.csv")["status"].tolist() == ["unsure", "alert"]
    assert cli(*watch, "--json").json["batches"][0]["accuracy"]["value"] == 1


def test_answers_and_keys_are_never_overwritten(plan, tmp_path):
    plan("t.csv")
    fill(tmp_path / "out/batch-1")
    before = contents(tmp_path)
    assert plan("t.csv").out.startswith("Same plan")
    assert "--replace" in plan("t.csv", "--per-task", 2).err
    assert "in its way" in plan("u.csv", "--private", "elsewhere").err
    assert "--private apart" in plan("u.csv", "--private", "out").err
    assert contents(tmp_path) == before

    assert plan("t.csv", "--per-task", 2, "--replace").code == 0
    kept = set(contents(tmp_path).values())
    assert [path.name for path, data in before.items() if data not in kept] == ["ledger.json"]


def test_another_plan_for_another_folder_is_a_new_batch(plan):
    plan("t.csv")
    other = ("t.csv", "--per-task", 2, "--out-dir", "elsewhere", "--json")
    second = plan(*other).json
    assert (second["batch"], second["input"]["n_tasks"]) == ("batch-2", 120)
    assert "go out again (120)" in second["warnings"][0]
    assert plan(*other).json["again"]
    assert plan("t.csv").out.startswith("Same plan as before for batch-1")


def test_batches_are_monitored_in_the_order_planned(plan, cli, tmp_path):
    for tasks, name, accuracy in (("t.csv", "pilot", 1), ("u.csv", "main", 0.5)):
        plan(tasks, "--batch", name)
        fill(tmp_path / "out" / name, accuracy)
    found = cli("monitor", "out", "--key", "gold-private/keys", "--json").json
    assert [one["batch"] for one in found["batches"]] == ["pilot", "main"]
    assert (found["status"], found["warnings"]) == ("alert", [])


def test_awkward_text_reaches_each_list_as_it_was(plan, tmp_path):
    for name, prefix in (("gold.csv", "g"), ("t.csv", "t")):
        table = items(prefix, 120)
        table["text"] += np.resize(['\n"two" lines', ", café", '"', ""], 120)
        table.assign(text="=" + table["text"]).to_csv(name, index=False)
    for path in plan("t.csv", "--json").json["files"]["lists"].values():
        work = read_table(path)
        assert (len(work), work["annotator"].nunique()) == (102, 1)
        write_table(work, tmp_path / "alone.csv", for_people=True)
        assert (tmp_path / path).read_bytes() == (tmp_path / "alone.csv").read_bytes()


def test_any_name_gets_a_file_of_its_own(plan, tmp_path):
    names = ["../up", "A/B", "A_B", "ann", "Ann", "CON", "..", "é" * 200, "=1+1", "007"]
    pd.DataFrame({"annotator": names}).to_csv("team.csv", index=False)
    files = plan("t.csv", "--batch", "../x", "--json").json["files"]
    paths = list(contents(tmp_path / "out"))
    assert len({path.name.casefold() for path in paths}) == len(names)
    assert len({path.parent for path in paths}) == 1
    for name, path in files["lists"].items():
        assert set(read_table(path)["annotator"]) == {name}


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 3}', "Upgrade"), ("{", "damaged"), ("[]", "damaged")]
)
def test_a_ledger_that_cannot_be_read_is_refused(plan, tmp_path, text, message):
    plan("t.csv")
    (tmp_path / "gold-private/ledger.json").write_text(text)
    ran = plan("u.csv")
    assert (ran.code, message in ran.err) == (2, True)


def test_neither_command_imports_scikit_learn():
    code = (
        "import sys, labnoise.report.pages.plan, labnoise.report.pages.monitor;"
        "sys.exit('sklearn' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
