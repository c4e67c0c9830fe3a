import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labnoise import InputError, as_annotations, plan, reassign
from tests.support.answers import annotator_names, items, tasks

GOLD = items("g", 300)


def planned(work=None, **options):
    options = {"gold": GOLD, "team": annotator_names(8), **options}
    return plan(tasks() if work is None else work, **options)


def everything(result):
    work = pd.concat(
        [one.assign(place=np.linspace(0, 1, len(one))) for one in result.lists.values()]
    )
    return work.merge(result.key.rename(columns={"label": "gold"}), on="item")


def series(count, names=None, **options):
    ledger = None
    for number in range(count):
        batch = names and names[number]
        result = planned(tasks(60, f"t{number}-"), ledger=ledger, batch=batch, **options)
        ledger = result.ledger
        yield result


@settings(max_examples=15)
@given(
    st.integers(1, 60), st.integers(0, 30), st.integers(1, 4), st.integers(0, 9), st.integers(0, 9)
)
def test_each_item_goes_to_different_people_within_the_cap(n_tasks, n_gold, each, spare, slack):
    size = each + spare
    cap = -(-(n_tasks + n_gold) * each // size) + slack
    accuracy = [None, *np.linspace(0.5, 1, size - 1)]
    team = pd.DataFrame({"annotator": annotator_names(size), "accuracy": accuracy})
    work = everything(planned(tasks(n_tasks), team=team, per_task=each, gold_items=n_gold, cap=cap))
    crews = work.groupby("original")["annotator"].agg(["size", "nunique"])
    assert crews.shape == (n_tasks + n_gold, 2)
    assert (crews == each).all(axis=None)
    assert work["annotator"].value_counts().max() <= cap


@pytest.mark.parametrize("cap", ["14%", 0.14, 105, "105"])
def test_a_cap_is_a_count_or_a_share(cap):
    assert planned(cap=cap).cap == 105


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cap": 60}, "needs 5 more people"),
        ({"team": annotator_names(2)}, "needs 1 more person"),
        ({"cap": "many"}, "count, such as 200"),
        ({"per_task": 0}, "--per-task"),
        ({"gold": GOLD[["item", "label"]]}, "stand out as blank"),
        ({"gold": items("t", 30, seed=1)}, "share ids but differ"),
        ({"gold": pd.concat([GOLD, GOLD[:1].assign(label="dog")])}, "share a 'item': 'g0'"),
        ({"team": pd.DataFrame({"name": annotator_names(5)})}, "needs a column 'annotator'"),
        ({"out_dir": "lists"}, "private"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        planned(**options)


def test_records_route_work_and_newcomers_can_be_judged():
    team = pd.DataFrame(
        {
            "annotator": annotator_names(8),
            "accuracy": [0.98, 0.94, 0.9, 0.9, 0.7, 0.9, None, 1.0],
            "low": [0.95, 0.9, 0.85, 0.85, 0.63, 0.85, None, 0.44],
            "high": [0.99, 0.97, 0.93, 0.93, 0.76, 0.93, None, 1.0],
            "concern": [""] * 5 + ["getting worse", "", ""],
        }
    )
    result = planned(tasks(600), team=team)
    load, gold = (result.frame[name].tolist() for name in ("n_items", "n_gold"))
    assert load[0] > load[1] > load[2] > load[4] > load[5] > 0
    assert min(load[6:]) >= sum(load) // 8
    assert min(gold[6:]) > max(gold[:6])
    assert min(gold) >= 10
    doubted = everything(result).query("annotator in ['a5', 'a6']")
    assert not doubted["item"].duplicated().any()


def test_everyone_works_beside_everyone():
    work = everything(planned(tasks(3000)))
    together = pd.crosstab(work["item"], work["annotator"])
    pairs = (together.T @ together).to_numpy()[np.triu_indices(8, 1)]
    assert pairs.min() > 0.6 * pairs.mean()


def test_ids_and_places_say_nothing():
    results = list(series(6))
    work = pd.concat(map(everything, results))
    is_gold = work["gold"].notna()
    assert list(results[0].lists["a1"]) == ["item", "annotator", "label", "text", "allowed_labels"]
    assert work["label"].isna().all()
    assert work["item"].str.fullmatch("[a-z]{14}").all()
    assert work.groupby("item")["batch"].nunique().max() == 1
    assert work["place"][is_gold].mean() == pytest.approx(0.5, abs=0.03)
    assert work["item"].rank(pct=True)[is_gold].mean() == pytest.approx(0.5, abs=0.04)


def test_ids_cannot_be_recomputed_without_the_gold_labels():
    other = GOLD.assign(label=["dog", *GOLD["label"][1:]])
    assert not set(planned().key["item"]) & set(planned(gold=other).key["item"])


@pytest.mark.parametrize(
    ("of_tasks", "of_gold"),
    [
        ("web", None),
        ("web", "gold"),
        (np.arange(1000, 1200), np.arange(300)),
        (
            pd.date_range("2026-03-01", periods=200, freq="h"),
            pd.date_range("2024-01-01", periods=300),
        ),
        (["True", "False"] * 100, ["TRUE", "FALSE"] * 150),
    ],
)
def test_a_column_that_sets_gold_apart_is_left_out(of_tasks, of_gold):
    result = planned(tasks().assign(extra=of_tasks), gold=GOLD.assign(extra=of_gold, why="hard"))
    assert list(result.left_out) == ["extra"]
    assert list(result.lists["a1"])[3:-1] == ["text"]


def test_a_column_that_both_have_alike_is_shown():
    rng = np.random.default_rng(0)
    work, gold = (
        table.assign(tongue=rng.choice(["en", "de"], len(table)), time=rng.random(len(table)))
        for table in (tasks(), GOLD)
    )
    result = planned(work, gold=gold)
    assert list(result.lists["a1"])[3:-1] == ["text", "tongue", "task_time"]
    assert not result.warnings


def test_content_that_sets_gold_apart_stops_the_plan():
    work, gold = (
        table.assign(text=[f"{folder}/{number}.png" for number in range(len(table))])
        for table, folder in ((tasks(), "new"), (GOLD, "gold"))
    )
    with pytest.raises(InputError, match=r"'text' would give gold away: 300 of 300 .* 'gold'"):
        planned(work, gold=gold)
    assert "text" in planned(work, gold=gold, reveal="text").lists["a1"]


def test_a_column_named_task_may_be_the_text():
    work, gold = (one.rename(columns={"item": "id", "text": "task"}) for one in (tasks(), GOLD))
    assert list(planned(work, gold=gold).lists["a1"])[3:-1] == ["task_task"]


def test_numbers_are_written_alike():
    gold = GOLD.assign(stars=["1.0", "2.50", "10.0"] * 100)
    work = everything(planned(tasks(210).assign(stars=["1", "2.5", "10"] * 70), gold=gold))
    assert set(work["stars"]) == {"1", "2.5", "10"}


def test_gold_takes_its_content_from_the_tasks():
    result = planned(pd.concat([tasks(), GOLD]), gold=GOLD[["item", "label"]])
    assert (result.n_tasks, result.n_gold) == (200, 50)
    assert everything(result)["text"].notna().all()
    assert everything(result)["label"].isna().all()


def test_gold_is_spread_and_rotates_until_it_is_worn_out():
    results = list(series(20))
    assert all(one.gold_by_class["batch"].between(10, 15).all() for one in results[:5])
    served = pd.concat(one.key.dropna() for one in results[:6])
    assert served["original"].is_unique
    assert (
        not everything(results[6])
        .merge(pd.concat(map(everything, results[:6])), on=["original", "annotator"])
        .size
    )
    assert not any(one.warnings for one in results[:12])
    assert "worn out" in results[-1].warnings[0]


def test_a_rare_class_is_always_there_and_a_missing_one_is_named():
    gold = GOLD.assign(label=["cat"] * 297 + ["owl"] * 3)
    for result in series(3, gold=gold, classes=["Cat", "owl", "fox"]):
        assert result.gold_by_class["batch"].tolist() == [47, 3]
        assert "misses a class: 'fox'" in result.warnings[0]


def test_daily_batches_get_gold_weekly_or_as_set():
    days = pd.bdate_range("2026-03-02", periods=25)
    with_gold = days[[one.n_gold > 0 for one in series(25, list(days.strftime("%Y-%m-%d")))]]
    assert with_gold.isocalendar()["week"].tolist() == [10, 11, 12, 13, 14]
    assert with_gold.day_of_week.nunique() > 1
    assert all(one.n_gold for one in series(3, ["2026-03-02", "2026-03-09", "2026-03-16"]))
    assert [one.n_gold for one in series(4, gold_every=3)] == [50, 0, 0, 50]


def test_task_ids_that_come_back_are_noticed():
    ledger = planned(tasks(100)).ledger
    assert "in 'batch-1', go out again (20)" in planned(tasks()[80:], ledger=ledger).warnings[0]
    with pytest.raises(InputError, match=r"Other tasks had the ids 't80'.* in batch-1"):
        planned(items("t", 200, seed=1)[80:], ledger=ledger)


def test_planning_again_gives_the_same_and_counts_nothing_twice():
    first, _, last = series(3)
    shuffled = {"gold": GOLD[::-1], "team": annotator_names(8)[::-1]}
    again = planned(tasks(60, "t0-")[::-1], ledger=last.ledger, **shuffled)
    assert (again.again, again.batch, again.ledger) == (True, "batch-1", last.ledger)
    pd.testing.assert_frame_equal(everything(again), everything(first))


@pytest.mark.parametrize("usual", [0, 1, 3, 6])
@pytest.mark.parametrize("beside", [[], [20]])
def test_one_miss_in_thirty_hardly_moves_the_work(usual, beside):
    misses = np.array([usual + 1, *[usual] * 4, max(usual - 1, 0), *beside])
    team = {"annotator": annotator_names(len(misses)), "accuracy": 1 - misses / 30, "judged": 30}
    load = planned(team=pd.DataFrame(team), per_task=2).frame["n_items"]
    assert load[1] / load[0] < 1.15
    assert load[5] / load[1] < 1.15


def test_work_is_handed_over_without_files():
    first = planned(gold_items=10)
    returned = [work.assign(label="cat") for name, work in first.lists.items() if name != "a1"]
    given = {"key": first.key, "ledger": first.ledger, "lists": first.lists}
    handed = reassign(returned, owed_by="a1", team=annotator_names(8), **given)
    work = pd.concat(handed.lists.values())
    assert sorted(work["item"]) == sorted(first.lists["a1"]["item"])
    done = as_annotations([*returned, work.assign(label="cat")], key=[first.key, handed.key])
    assert done.progress.owed.empty
    assert set(np.bincount(done.item.codes)) == {3}
