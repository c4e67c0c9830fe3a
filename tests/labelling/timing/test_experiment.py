"""Choosing a time limit from an experiment."""

import numpy as np
import pandas as pd
import pytest

from labnoise import timing
from tests.support.teams import ACCURACY_BY_LIMIT, experiment


@pytest.fixture(scope="module")
def trial():
    return experiment(np.random.default_rng(0))


def run(trial, **options):
    return timing(trial[0], gold=trial[1], time_limit="limit", **options)


def prose(result):
    return " ".join(str(result).split())


def test_the_shortest_limit_follows_the_goals(trial):
    result = run(trial)
    assert [limit.status for limit in result.limits] == ["misses", "misses", "meets", "meets"]
    assert result.shortest_limit == 20
    assert prose(result).startswith("The shortest limit that meets the thresholds")
    assert not result.confounders
    assert run(trial, min_accuracy="80%").shortest_limit == 10
    assert run(trial, min_accuracy="80%", max_disagreement="15%").shortest_limit == 20
    assert run(trial, min_accuracy=0.999).shortest_limit is None


def test_a_vote_can_make_do_with_less_time(trial):
    result = run(trial, min_accuracy=0.88)
    assert (result.shortest_limit_for_vote, result.shortest_limit) == (10, 20)
    assert "vote, 10 s is enough" in prose(result)


def test_without_gold_the_others_stand_in_and_the_summary_says_so(trial):
    result = timing(trial[0], time_limit="limit")
    assert [limit.status for limit in result.limits[:2]] == ["misses", "misses"]
    for limit in result.limits:
        assert limit.accuracy.low <= ACCURACY_BY_LIMIT[limit.seconds] <= limit.accuracy.high
    assert result.shortest_limit_for_vote is None
    assert "mistakes that people share" in prose(result)


def test_a_small_experiment_proves_nothing():
    result = run(experiment(np.random.default_rng(0), {10: 1, 20: 1}, n_items=8))
    assert [limit.status for limit in result.limits] == ["unsure", "unsure"]
    assert "No limit is shown to meet" in prose(result)


def small_experiment():
    rows = [
        (1, "a", "cat", 4, 5), (1, "b", "dog", 2, 5),
        (2, "a", "dog", 3, 5), (2, "b", "dog", 3, 5),
        (1, "a", "cat", 8, 10), (1, "b", "cat", 6, 10),
        (2, "a", "dog", 9, 10), (2, "b", "dog", 9, 10),
    ]  # fmt: skip
    answers = pd.DataFrame(rows, columns=["item", "annotator", "label", "seconds", "limit"])
    return answers, pd.DataFrame({"item": [1, 2], "label": ["cat", "dog"]})


def test_figures_worked_by_hand_with_the_same_items_under_each_limit():
    short, long = run(small_experiment()).limits
    assert (short.accuracy.value, short.disagreement.value) == pytest.approx((0.75, 0.5))
    assert (long.accuracy.value, long.disagreement.value) == (1, 0)
    assert short.seconds_per_right_answer.value == pytest.approx(12 / 3)
    assert long.seconds_per_right_answer.value == pytest.approx(32 / 4)
    assert long.seconds_per_right_vote.value == pytest.approx(32 / 2)


def test_running_out_of_time_counts_against_a_limit():
    answers, gold = small_experiment()
    answers.loc[1, ["label", "seconds"]] = [None, 5]
    short = run((answers, gold)).limits[0]
    assert (short.n_answers, short.n_unanswered, short.accuracy.value) == pytest.approx(
        (3, 1, 0.75)
    )
    assert short.seconds_per_right_answer.value == pytest.approx(15 / 3)
    answers.loc[0, "label"] = None
    assert run((answers, gold)).limits[0].vote_accuracy.value == 0.5
    answers.loc[:3, "label"] = None
    assert run((answers, gold)).limits[0].accuracy.value == 0


def test_without_times_an_answer_costs_its_whole_limit():
    answers, gold = small_experiment()
    result = run((answers.drop(columns="seconds"), gold))
    costs = [limit.seconds_per_right_answer.value for limit in result.limits]
    assert costs == pytest.approx([20 / 3, 10])
    assert "8 answers have no time" in prose(result)


def test_one_missing_time_is_taken_to_be_like_the_rest():
    answers, gold = small_experiment()
    answers.loc[4, "seconds"] = np.nan
    assert run((answers, gold)).limits[1].seconds_per_right_answer.value == pytest.approx(8)


def test_limits_that_went_to_different_people_are_called_out(trial):
    answers, gold = trial
    apart = answers.assign(annotator=answers["annotator"] + answers["limit"].astype(str))
    result = run((apart, gold))
    assert result.confounders == ("annotator",)
    assert "repeat the experiment" in prose(result)


def test_intervals_cover_and_a_limit_under_the_goal_is_seldom_chosen():
    rng, truths, covered, chosen = np.random.default_rng(0), {10: 0.94, 40: 0.8}, [], []
    whole = run(experiment(rng, truths, n_items=30_000)).limits
    names = ("accuracy", "disagreement", "seconds_per_right_answer")
    names += ("vote_accuracy", "seconds_per_right_vote")
    for _ in range(100):
        result = run(experiment(rng, truths, n_items=60))
        chosen.append(result.shortest_limit is not None)
        for limit, true in zip(result.limits, whole, strict=True):
            pairs = [(getattr(limit, name), getattr(true, name).value) for name in names]
            covered.append([each.low <= value <= each.high for each, value in pairs])
    assert np.mean(covered, axis=0).min() >= 0.91
    assert np.mean(covered) >= 0.94
    assert np.mean(chosen) <= 0.03
