"""Who is on the team, who owes what, and what is handed over."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

from labnoise import read_table, read_tables
from tests.support.office import KEY, Office

TEAM = ["ann", "bob", "cyd", "dee"]


@pytest.fixture
def office(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Office(cli, TEAM)


def week(office, name, *more, late=(), team="team.csv"):
    assert office.plan(office.tasks(name), "--batch", name, *more, team=team).code == 0
    office.fill(name, late=late)


def owed(office):
    found = office.run("monitor", "--json").json["owed"]
    return {(one["batch"], one["annotator"]): one["answers"] for one in found}


def pairs(*folders):
    """Who was given which real item."""
    real = pd.concat(read_tables("gold-private/keys")).set_index("item")["original"].to_dict()
    work = pd.concat(read_tables([f"lists/{name}" for name in folders]))
    return list(zip(work["item"].map(real), work["annotator"], strict=True))


@pytest.mark.parametrize("is_sent_away", [False, True])
def test_someone_who_is_late_is_named_and_kept(office, is_sent_away):
    week(office, "one", late=["dee"])
    n_items = len(read_table("lists/one/dee.csv"))
    if is_sent_away:
        Path("lists/one/dee.csv").unlink()
    assert owed(office) == {("one", "dee"): n_items}
    assert f"dee owes {n_items} answers" in office.run("annotators", "--out", "next.csv").out
    week(office, "two", team="next.csv")
    assert office.people("two") == TEAM


@pytest.mark.parametrize("out", ["team.csv", "fresh.csv", "stale.csv"])
def test_a_leaver_stays_out_and_a_newcomer_stays_in(office, out):
    week(office, "one")
    office.run("annotators", "--out", "stale.csv")
    office.edit_team(add=["eve"], remove=["dee"])
    week(office, "two", late=["eve"])
    office.run("annotators", "--out", out)
    week(office, "three", team=out)
    assert office.people("three") == ["ann", "bob", "cyd", "eve"]


def test_edits_since_the_last_plan_and_own_columns_survive_new_records(office):
    week(office, "one")
    team = {"annotator": ["Ann", "bob", "cyd", "eve"], "rate": ["09", "12", "", "7"]}
    pd.DataFrame(team).assign(active=["", "yes", "no", ""]).to_csv("team.csv", index=False)
    assert "not in the table: dee" in office.run("annotators", "--out", "team.csv").out
    table = read_table("team.csv").set_index("annotator")
    assert table["rate"].dropna().to_dict() == {"Ann": "09", "bob": "12", "eve": "7"}
    assert table["accuracy"].notna().to_dict() == {"Ann": 1, "bob": 1, "cyd": 1, "eve": 0}
    ran = office.plan(office.tasks("two"), "--json").json
    assert [one["annotator"] for one in ran["annotators"]] == ["Ann", "bob", "eve"]


def test_a_batch_for_a_few_people_takes_nobody_off_the_team(office):
    week(office, "one")
    Path("experts.csv").write_text("annotator\nann\nbob\n")
    week(office, "hard", "--per-task", 2, team="experts.csv")
    office.run("annotators", "--out", "team.csv")
    week(office, "two")
    assert office.people("two") == TEAM


def test_an_unfinished_batch_is_never_ok(office):
    week(office, "one", "--gold-items", 100)
    week(office, "two", late=TEAM)
    assert office.statuses() == {"one": "ok", "two": "unsure"}
    assert (office.run("monitor").code, office.run("monitor", "--strict").code) == (0, 1)
    office.fill("two", late=["bob"])
    assert office.statuses() == {"one": "ok", "two": "unsure"}
    assert office.reassign("--owed-by", "bob", "--drop").code == 0
    assert (office.statuses(), owed(office)) == ({"one": "ok", "two": "ok"}, {})


def test_a_missing_vote_raises_no_false_alert_and_hides_no_certain_one(office):
    office.edit_team(remove=["dee"])
    week(office, "one", "--gold-items", 100, late=["bob", "cyd"])
    office.fill("one", late=["cyd"], wrong_on=["cat"])  # ties on a quarter of the gold
    assert office.statuses() == {"one": "unsure"}
    week(office, "two", "--gold-items", 100, late=TEAM)
    office.fill("two", late=["cyd"], wrong_on=["cat"])
    ran = office.run("monitor")
    assert (ran.code, "even if all that is out comes back right" in ran.out) == (1, True)


def test_an_alert_on_a_person_leaves_with_them(office):
    week(office, "one", "--gold-items", 100, late=["dee"])
    office.fill("one", wrong_on=["cat", "dog"])
    office.edit_team(remove=["dee"])
    week(office, "two", "--gold-items", 100)
    assert office.statuses("--min-annotator-accuracy", 0.8) == {"one": "alert", "two": "ok"}


def test_only_unanswered_items_are_handed_over_and_to_people_new_to_them(office):
    week(office, "one")
    dee = read_table("lists/one/dee.csv").assign(notes="my guess")
    dee.assign(label=dee["label"][:20]).to_csv("lists/one/dee.csv", index=False)
    assert "--owed-by dee" in office.reassign("--team", "team.csv").err
    assert office.reassign("--owed-by", "dee", "--team", "team.csv").code == 0
    handed = pd.concat(read_tables("lists/handover-1"))
    assert sorted(handed["item"]) == sorted(dee["item"][20:])
    assert list(handed) == ["item", "annotator", "label", "text", "allowed_labels"]
    assert not set(pairs("one")) & set(pairs("handover-1"))
    assert sum(owed(office).values()) == len(handed)
    assert "everyone else" in office.reassign("--owed-by", "ann", "--team", "team.csv").err
    office.fill("handover-1")
    assert (owed(office), list(office.statuses())) == ({}, ["one"])
    assert "handed over" in office.plan("one.csv", "--per-task", 2, "--replace").err

    office.edit_team(add=["eve"])
    office.plan("one.csv", "--batch", "again", "--gold-items", 0)
    assert not set(pairs("one", "handover-1")) & set(pairs("again"))


def test_a_second_opinion_comes_from_someone_new_until_nobody_is(office):
    week(office, "one", "--per-task", 2, "--gold-items", 0)
    office.plan("one.csv", "--batch", "two", "--per-task", 1, "--gold-items", 0)
    ran = office.plan("one.csv", "--batch", "three", "--gold-items", 0)
    assert "Too few people are new" in ran.out
    assert len(pairs("one", "two", "three")) == len(set(pairs("one", "two", "three"))) == 4 * 40
    assert "Everyone on the team has had" in office.plan("one.csv", "--batch", "four").err
    assert office.plan("one.csv", "--batch", "four", "--instructions", "v2").code == 0


def test_lists_offer_the_classes(office):
    office.plan(office.tasks("one"), "--format", "xlsx", "--classes", "cat,dog,fox,owl,elk")
    (rule,) = load_workbook("lists/batch-1/ann.xlsx").active.data_validations.dataValidation
    assert (rule.formula1, str(rule.sqref)[:2]) == ('"cat,dog,fox,owl,elk"', "C2")
    office.plan(office.tasks("two"))
    assert set(read_table("lists/batch-2/ann.csv")["allowed_labels"]) == {
        "cat | dog | fox | owl | elk"
    }
    many = ["cat", "dog", "fox", "owl", *(f"class {number}" for number in range(100))]
    office.plan(office.tasks("three"), "--classes", ",".join(many))
    assert Path("lists/batch-3/classes.txt").read_text().splitlines() == many


def test_plans_at_once_take_turns(office):
    flags = ["--gold", "gold.csv", "--team", "team.csv", "--out-dir", "lists"]
    runs = [
        subprocess.Popen([sys.executable, "-m", "labnoise", "plan", office.tasks(name), *flags])
        for name in "abc"
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    batches = json.loads(Path("gold-private/ledger.json").read_text())["batches"]
    assert [one["name"] for one in batches] == ["batch-1", "batch-2", "batch-3"]
    tasks = [item for item, _ in pairs("batch-1", "batch-2", "batch-3") if item[0] != "g"]
    assert (len(tasks), len(set(tasks))) == (3 * 120, 120)


def test_a_programme_of_format_1_carries_on(cli, tmp_path, monkeypatch):
    """The files are as release 0.1.0 wrote them."""
    shutil.copytree(Path(__file__).parents[1] / "labelling/released", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("private").rename("gold-private")
    plan = ("--gold", "gold.csv", "--team", "team.csv", "--out-dir", "lists", "--per-task", 2)
    before = json.loads(Path("gold-private/ledger.json").read_text())["batches"]
    assert cli("plan", "t.csv", *plan, "--gold-items", 8).out.startswith("Same plan")
    for path in Path("lists").glob("*/*.csv"):
        if path != Path("lists/batch-2/a4.csv"):
            read_table(path).assign(label="cat").to_csv(path, index=False)
    found = cli("monitor", "lists", *KEY, "--json").json
    assert found["owed"] == [{"batch": "batch-2", "annotator": "a4", "answers": 10}]
    assert found["batches"][0]["n_gold"] == 8

    assert cli("plan", "u.csv", *plan, "--gold-items", 0, "--batch", "again").code == 0
    assert not set(pairs("batch-2")) & set(pairs("again"))
    after = json.loads(Path("gold-private/ledger.json").read_text())["batches"]
    assert all(old.items() <= new.items() for old, new in zip(before, after[:2], strict=True))
    drop = ("--out-dir", "lists", "--owed-by", "a4", "--batch", "batch-2", "--drop")
    assert cli("reassign", "lists", *KEY, *drop).code == 0
    assert {one["batch"] for one in cli("monitor", "lists", *KEY, "--json").json["owed"]} == {
        "again"
    }


def rewrite(path, to=None, **columns):
    read_table(path).assign(**columns).to_csv(to or path, index=False)


def test_lists_without_gold_still_know_their_classes(office):
    week(office, "one", "--gold-items", 0, "--per-task", 1)
    rewrite("lists/one/ann.csv", label=lambda work: ["ask Maria", *work["label"][1:]])
    found = office.run("consensus", "--json").json
    assert (found["n_unlabelled"], found["input"]["strays"][0]["label"]) == (1, "ask Maria")


def test_a_tasks_own_status_is_not_the_answers(office):
    for name in ("gold.csv", office.tasks("one")):
        rewrite(name, status="skipped")
    office.plan("one.csv")
    office.fill("batch-1")
    assert office.run("consensus", "--json").json["input"]["n_answers"] == 3 * 90


def test_a_batch_does_not_borrow_an_ok_that_its_answers_belie(office):
    week(office, "one", "--gold-items", 100)
    week(office, "unusable")
    week(office, "random", "--gold-items", 0)
    for name, label in zip(TEAM, ["cat", "dog", "fox", "owl"], strict=True):
        rewrite(f"lists/unusable/{name}.csv", label="?")
        rewrite(f"lists/random/{name}.csv", label=label)
    assert office.statuses() == {"one": "ok", "unusable": "unsure", "random": "unsure"}


def test_the_team_file_survives_a_run_without_the_key(office, cli):
    week(office, "one")
    office.edit_team(add=["eve"], remove=["dee"])
    cli("annotators", "lists", "--out", "team.csv")
    assert sorted(read_table("team.csv")["annotator"]) == ["ann", "bob", "cyd", "eve"]
    with pd.ExcelWriter("team.xlsx") as book:
        pd.read_csv("team.csv").to_excel(book, sheet_name="Team", index=False)
        pd.DataFrame({"note": ["ask about rates"]}).to_excel(book, sheet_name="Notes", index=False)
    assert "several sheets" in office.run("annotators", "--out", "team.xlsx").err


def test_a_list_sent_again_under_another_name_is_no_second_vote(office):
    week(office, "one")
    rewrite("lists/one/dee.csv", "lists/one/again.csv", annotator="Dee Smith")
    assert office.run("consensus", "--json").json["input"]["n_answers"] == 3 * 90
    rewrite("lists/one/dee.csv", "lists/one/again.csv", annotator="D. S.")
    assert "may or may not be one person" in office.run("consensus").err
    merged = office.run("consensus", "--json", "--spellings", "merge").json
    assert merged["input"]["n_answers"] == 3 * 90


def test_a_preferred_list_can_withdraw_an_answer(office):
    week(office, "one", "--per-task", 1, "--gold-items", 0)
    rewrite("lists/one/dee.csv", "lists/one/dee_v2.csv", label=lambda x: ["?", *x["label"][1:]])
    found = office.run("consensus", "--json", "--prefer", "*_v2*").json
    assert (found["n_unlabelled"], len(found["input"]["strays"])) == (1, 1)


def test_edits_to_one_list_get_a_way_out(office):
    week(office, "one")
    work = read_table("lists/one/dee.csv")
    work.rename(columns={"label": "Category"}).to_csv("lists/one/dee.csv", index=False)
    assert office.run("monitor", "--label", "Category", "--json").json["owed"] == []
    for item in (None, "changed"):
        work.assign(item=[item, *work["item"][1:]]).to_csv("lists/one/dee.csv", index=False)
        assert "lists/one/dee.csv" in office.run("monitor").err
