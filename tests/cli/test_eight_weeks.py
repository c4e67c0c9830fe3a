"""One team, from the last weeks of a year into the next, with all that goes wrong in between."""

from pathlib import Path

import pandas as pd

from labnoise import read_table
from tests.support.office import Office

WEEKS = ["49", "50", "51", "52", "1", "2", "3", "4"]


def test_eight_weeks(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    office, right_labels = Office(cli, ["ann", "bob", "cyd", "dee"], n_gold=200), {}

    def plan(week, *more, tasks=None):
        if week != WEEKS[0]:
            assert office.run("annotators", "--out", "team.csv").code == 0
        tasks = tasks or office.tasks(f"w{week}")
        ran = office.plan(tasks, "--batch", week, "--gold-items", 100, *more)
        assert ran.code == 0, ran.err
        table = pd.read_csv(tasks)
        right_labels.update(zip(table["item"], office.right_labels(table), strict=True))

    # Week 49: dee is late. She is named, and stays on the team.
    plan("49", "--classes", "cat,dog,fox,owl", "--instructions", "v1")
    office.fill("49", late=["dee"])
    ran = office.run("monitor", "--strict")
    assert (ran.code, "dee owes 105 answers in 49" in ran.out) == (1, True)
    assert office.statuses() == {"49": "unsure"}

    # Week 50: her list comes in.
    plan("50")
    assert office.people("50") == ["ann", "bob", "cyd", "dee"]
    office.fill("50")
    assert office.statuses() == {"49": "unsure", "50": "ok"}
    assert office.run("monitor", "--strict").code == 1
    office.fill("49")
    assert office.run("monitor", "--strict").code == 0

    # Week 51: she leaves with a list undone, which goes to the others and a newcomer.
    plan("51")
    office.fill("51", late=["dee"])
    office.edit_team(add=["eve"], remove=["dee"])
    assert office.reassign("--owed-by", "dee", "--team", "team.csv").code == 0
    assert "dee" not in {one["annotator"] for one in office.run("monitor", "--json").json["owed"]}
    office.fill("handover-1")
    assert office.statuses()["51"] == "ok"

    # Week 52: bob corrects his list in a spreadsheet, and both copies are kept. ann mistypes.
    plan("52")
    assert office.people("52") == ["ann", "bob", "cyd", "eve"]
    office.fill("52")
    bob, ann = read_table("lists/52/bob.csv"), read_table("lists/52/ann.csv")
    bob.assign(label="cat").to_csv("lists/52/bob.csv", index=False)
    bob.sort_values("text").to_csv("lists/52/bob (1).csv", sep=";", index=False, encoding="utf-16")
    ann.assign(label=["dgo", *ann["label"][1:]]).to_csv("lists/52/ann.csv", index=False)
    ran = office.run("monitor")
    assert (ran.code, "'lists/52/bob (1).csv', 'lists/52/bob.csv'" in ran.err) == (2, True)
    assert office.statuses("--prefer", "bob (1).csv")["52"] == "ok"
    Path("lists/52/bob.csv").unlink()
    strays = office.run("monitor", "--json").json["input"]["strays"]
    assert [(one["annotator"], one["label"]) for one in strays] == [("ann", "dgo")]

    # Week 1: a slip spoils some gold, which everyone then contradicts.
    spoilt = office.gold.index[office.gold["label"] == "cat"][:40]
    gold = office.gold.assign(
        label=office.gold["label"].mask(office.gold.index.isin(spoilt), "dog")
    )
    gold.to_csv("gold.csv", index=False)
    plan("1")
    office.fill("1")
    found = office.run("monitor", "--json").json
    served = set(read_table("gold-private/keys/1.csv")["original"]) & set(gold["item"][spoilt])
    assert {one["item"] for one in found["doubtful_gold"]} == served
    assert [one["status"] for one in found["batches"]] == ["ok"] * 4 + ["alert"]
    office.gold.to_csv("gold.csv", index=False)
    assert office.statuses()["1"] == "alert"
    assert office.statuses("--gold", "gold.csv")["1"] == "ok"

    # Week 2: under new instructions foxes are dogs, and the tasks of week 49 are labelled again.
    office.changes = {"fox": "dog"}
    newer = office.gold.query("label == 'fox'").assign(label="dog", instructions="v2")
    pd.concat([office.gold.assign(instructions="v1"), newer]).to_csv("gold.csv", index=False)
    plan("2", "--instructions", "v2", "--classes", "cat,dog,owl", tasks="w49.csv")
    office.fill("2")
    plan("3")
    office.fill("3")
    assert office.statuses("--gold", "gold.csv") == dict.fromkeys(WEEKS[:7], "ok")
    assert office.run("consensus", "--out", "labels.csv").code == 0
    labels = read_table("labels.csv").set_index("item")
    assert labels["label"][list(right_labels)].tolist() == list(right_labels.values())
    assert labels["answers"].max() <= 5
    people = office.run("annotators", "--gold", "gold.csv", "--json").json["annotators"]
    assert {one["annotator"]: (one["accuracy"]["value"], one["active"]) for one in people} == {
        name: (1, name != "dee") for name in ("ann", "bob", "cyd", "dee", "eve")
    }

    # Week 4: the whole team falls, which the names of the weeks would hide.
    plan("4")
    assert office.people("4") == ["ann", "bob", "cyd", "eve"]
    office.fill("4", wrong_on=["cat"])
    ran = office.run("monitor", "--gold", "gold.csv", "--json")
    assert (ran.code, ran.json["owed"]) == (1, [])
    assert [str(one["batch"]) for one in ran.json["batches"]] == WEEKS
    assert [one["status"] for one in ran.json["batches"]] == ["ok"] * 7 + ["alert"]
