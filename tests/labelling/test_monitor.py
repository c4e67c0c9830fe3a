import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

from labnoise import InputError, monitor
from tests.support.answers import annotator_names, answered, batches, items


def watched(misses, size=50, pool=None, **options):
    answers, gold = batches(misses, size, pool)
    return monitor(answers, gold=gold, config=False, **options)


def statuses(*arguments, **options):
    return " ".join(watched(*arguments, **options).frame["status"])


def crowd(accuracies, size=120, seed=0):
    """A batch for each list of the people's accuracies. Everyone answers everything."""
    rng, truth = np.random.default_rng(seed), items("g", size * len(accuracies))
    truth["batch"] = np.arange(len(truth)) // size + 1
    answers = [
        truth.assign(
            annotator=name, label=answered(truth["label"], rng.random(len(truth)) < own, rng)
        )
        for name, own in zip(
            annotator_names(9), np.repeat(accuracies, size, axis=0).T, strict=False
        )
    ]
    return pd.concat(answers), truth[["item", "label"]]


def test_ok_takes_pooled_evidence():
    assert statuses([0, 0, 1]) == "unsure ok ok"


def test_the_same_gold_again_is_no_new_evidence():
    assert statuses([0] * 8, pool=50) == " ".join(["unsure"] * 8)
    assert "alert" not in statuses([5] * 8, pool=50)
    assert statuses([5] * 4).endswith("alert")


def test_a_good_past_does_not_carry_a_poor_batch():
    assert statuses([0] * 10 + [6]).endswith("ok unsure")


def test_ok_lapses_without_gold():
    assert statuses([0, 0] + [None] * 7).endswith("ok unsure")


def test_an_alert_stands_until_evidence_clears_it():
    assert statuses([12] + [None] * 40).endswith("alert")
    assert statuses([12, None, 2, 0, 0, 0]) == "alert alert alert unsure ok ok"


def test_later_batches_change_no_earlier_status():
    misses = [1, 4, 7, 6, 2, 0, 0, 3, 9]
    assert all(statuses(misses).startswith(statuses(misses[:end])) for end in (2, 4, 7))


def test_one_class_alerts_though_the_mean_is_fine_and_can_recover():
    gold = items("g", 300)[["item", "label"]]
    gold.loc[:7, "label"] = "elk"
    right = gold.assign(annotator="a1", batch=2)
    wrong = right.assign(batch=1, label=right["label"].replace("elk", "cat"))
    result = monitor(pd.concat([wrong, right]), gold=gold, min_recall=0.7, config=False)
    assert result.frame["status"].tolist() == ["alert", "ok"]
    assert result.frame["reason"][0].startswith("recall of 'elk' was 0.0%")
    assert result.frame["label_pairs"][0] == "elk as cat"


def test_scores_match_scikit_learn():
    answers, gold = crowd([[0.7]])
    result = monitor(answers, gold=gold, config=False)
    for name, oracle in (("precision", precision_score), ("recall", recall_score)):
        expected = oracle(gold["label"], answers["label"], average=None)
        assert result.classes[name].to_numpy() == pytest.approx(expected)
        assert result.frame[name][0] == pytest.approx(expected.mean())
    assert result.annotators["accuracy"][0] == result.frame["accuracy"][0]


@pytest.mark.parametrize("method", ["vote", "auto"])
def test_gold_never_helps_the_consensus_that_it_scores(method):
    assert watched([10, 10], method=method).frame["accuracy"].tolist() == [0.8, 0.8]


def test_a_tie_is_a_miss():
    answers = pd.DataFrame({"item": "g", "annotator": annotator_names(2), "label": ["cat", "dog"]})
    assert monitor(answers, gold={"g": "cat"}, config=False).frame["accuracy"][0] == 0


@pytest.mark.parametrize(
    "bar", [{"min_kappa": 0.75}, {"max_disagreement": "25%"}, {"min_annotator_accuracy": 0.85}]
)
def test_a_fall_alerts_and_names_the_person(bar):
    answers, gold = crowd([[0.98] * 3] * 2 + [[0.98, 0.4, 0.98]])
    gold = gold if "min_annotator_accuracy" in bar else None
    frame = monitor(answers, gold=gold, config=False, **bar).frame
    assert frame["status"].tolist()[1:] == ["ok", "alert"]
    assert frame["annotators"].tolist() == ["", "", "a2"]
    assert frame["disputed_items"][2]


def test_tiny_batches_do_not_drag_kappa_down():
    answers, _ = crowd([[0.95] * 3] * 100, size=2)
    frame = monitor(answers, min_kappa=0.7, config=False).frame
    assert "alert" not in set(frame["status"])


def test_an_undefined_measure_never_passes():
    answers, _ = batches([0, 0])
    result = monitor(answers.assign(label="cat"), min_kappa=0.6, config=False)
    assert not result
    assert "cannot be measured" in str(result)
    with pytest.raises(InputError, match="Give --gold"):
        monitor(answers, min_accuracy=0.9, config=False)


def test_timestamps_make_batches():
    answers, gold = batches([0] * 13 + [15])
    answers["time"] = pd.Timestamp("2026-03-01") + pd.to_timedelta(answers.pop("batch"), "D")
    by_day = monitor(answers, gold=gold, config=False)
    assert (len(by_day.frame), by_day.status) == (14, "alert")
    assert len(monitor(answers, gold=gold, batch="week", config=False).frame) == 2


def dated(answers):
    day = pd.to_timedelta(answers["batch"], "D")
    return answers.drop(columns="batch").assign(time=pd.Timestamp("2026-03-01") + day)


@pytest.mark.parametrize("batch", [None, "day"])
def test_answers_that_trickle_in_over_days_make_one_vote(batch):
    answers, gold = crowd([[0.92] * 3] * 20, size=50)
    answers["batch"] += np.random.default_rng(0).integers(3, size=len(answers))
    result = monitor(dated(answers.query("batch <= 20")), gold=gold, batch=batch, config=False)
    assert "alert" not in set(result.frame["status"])
    complete = answers.groupby("item").filter(lambda one: one["batch"].max() <= 20)
    whole = monitor(complete.drop(columns="batch"), gold=gold, config=False).frame
    assert result.frame["n_gold"].sum() == whole["n_gold"][0]
    right = result.frame["n_gold"] * result.frame["accuracy"]
    assert right.sum() == pytest.approx(whole["n_gold"][0] * whole["accuracy"][0])


@pytest.mark.parametrize("mishap", ["instructions", "no time"])
def test_days_stay_apart_so_that_a_fall_shows(mishap):
    answers, gold = batches([0] * 13 + [15])
    answers = dated(answers).assign(instructions="v1" if mishap == "instructions" else None)
    if mishap == "no time":
        answers.loc[3, "time"] = None
    assert monitor(answers, gold=gold, config=False).status == "alert"


def test_gold_met_again_on_a_later_day_leaves_the_earlier_day_alone():
    answers, gold = batches([15, 0, 0], pool=50)
    frame = monitor(dated(answers), gold=gold, config=False).frame
    assert frame["accuracy"].tolist() == [0.7, 1, 1]


def test_a_smaller_crew_on_gold_does_not_wait_for_the_next_serving():
    answers, gold = batches([0, 0, 0, 15], pool=150)
    answers["annotator"] += answers["batch"].astype(str)
    work = items("t", 400).assign(batch=np.arange(400) % 4 + 1)
    work = work.merge(pd.DataFrame({"annotator": annotator_names(6)}), how="cross")
    result = monitor(dated(pd.concat([answers, work])), gold=gold, config=False)
    assert (result.status, result.frame["n_gold"].tolist()) == ("alert", [50] * 4)


def test_gold_with_answers_still_out_is_named():
    answers, gold = batches([None, 10])
    answers = answers.assign(batch=1)[
        ~answers["item"].isin(gold["item"][:20]) | (answers["annotator"] == "a1")
    ]
    assert "behind 20 of the 50 gold items" in str(monitor(answers, gold=gold, config=False))


def test_the_assertion():
    assert watched([2])
    assert not watched([2], strict=True)
    watched([0, 0], strict=True).assert_passed()
    with pytest.raises(AssertionError, match=r"gold accuracy was 76\.0%"):
        watched([12]).assert_passed()


def test_thresholds_come_from_pyproject_unless_given(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text('[tool.labnoise]\nmin-accuracy = "60%"\n')
    (tmp_path / "tests").mkdir()
    monkeypatch.chdir(tmp_path / "tests")
    answers, gold = batches([12, 12])
    assert monitor(answers, gold=gold).status == "ok"
    assert monitor(answers, gold=gold, min_accuracy=0.95).status == "alert"
    (tmp_path / "pyproject.toml").write_text("[tool.labnoise]\nmin-acuracy = 0.6\n")
    with pytest.raises(InputError, match="Did you mean 'min-accuracy'"):
        monitor(answers, gold=gold)


def pilots(misses, **options):
    answers, gold = batches(misses, **options)
    answers["instructions"] = "v" + answers.pop("batch").astype(str)
    return monitor(answers, gold=gold, config=False).pilots


def test_pilots_on_the_same_items_are_paired():
    first, second, third, fourth = pilots([20, 6, 0, 1], size=100, pool=100)
    assert [one.verdict for one in (first, second, third)] == ["below", "needs more", "above"]
    assert (second.change.verdict, second.change.n_fixed) == ("better", 14)
    assert fourth.change.verdict == "unclear"
    assert [one.item for one in second.failing_items] == [f"g{at}" for at in range(6)]
    assert [one.label for one in second.failing_classes] == ["cat", "dog"]


def test_pilots_on_other_items_and_the_items_still_needed():
    first, second = pilots([0, 12])
    assert first.more_items == 23
    assert pilots([0], size=73)[0].verdict == "above"
    assert (second.change.verdict, second.change.paired) == ("worse", False)
    assert pilots([5], size=100)[0].more_items is None


def test_the_interval_of_pooled_kappa_covers():
    accuracy, covered = 0.9, []
    agreeing = accuracy**2 + (1 - accuracy) ** 2 / 3
    for seed in range(100):
        answers, _ = crowd([[accuracy] * 3] * 4, size=40, seed=seed)
        pooled = monitor(answers, min_kappa=0.3, config=False).batches[-1].findings[0].estimate
        covered.append(pooled.low <= (agreeing - 0.25) / 0.75 <= pooled.high)
    assert np.mean(covered) >= 0.9
