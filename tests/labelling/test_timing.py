import numpy as np
import pandas as pd
import pytest

from labnoise import InputError, timing
from tests.support.teams import sound_annotators, timed_team


@pytest.fixture(scope="module")
def team():
    rng = np.random.default_rng(0)
    return timed_team(rng, {f"a{number}": (0.85, 10) for number in range(6)}, n_items=3000)


def test_hard_items_make_slow_answers_look_worse_but_not_on_the_same_item(team):
    result = timing(team[0], gold=team[1])
    assert result.overall.accuracy.high < 0 < result.overall.differing.low
    assert result.same_item.accuracy.low < 0 < result.same_item.accuracy.high
    assert result.shortest_limit is None
    assert "cannot show what more or less time would do" in " ".join(str(result).split())


def test_bands_hold_every_timed_answer_with_its_plain_accuracy(team):
    answers, gold = team
    answers = answers.assign(seconds=answers["seconds"].mask(answers.index % 7 == 0))
    right = answers["label"] == gold["label"].to_numpy()[answers["item"]]
    result = timing(answers, gold=gold)
    assert sum(band.n_answers for band in result.bands) == answers["seconds"].count()
    for band in result.bands:
        inside = answers["seconds"].between(band.shortest, band.longest)
        assert band.accuracy.value == pytest.approx(right[inside].mean())


def test_equal_times_give_one_band_and_no_comparison(team):
    result = timing(team[0].assign(seconds=10))
    assert len(result.bands) == 1
    assert "no different times" in result.overall.accuracy.reason


def test_a_time_that_most_answers_share_still_leaves_a_comparison(team):
    result = timing(team[0].assign(seconds=team[0]["seconds"].clip(upper=7)))
    assert result.bands[-1].shortest == 7
    assert result.overall.accuracy.value is not None


def test_row_order_changes_nothing(team):
    assert str(timing(team[0].sample(frac=1, random_state=0))) == str(timing(team[0]))


def test_the_overall_contrast_covers_zero_when_time_is_unrelated():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        answers, _ = timed_team(rng, sound_annotators(rng, 6), n_items=100, per_item=5)
        # One time for the whole item, so that its answers all fall on one side.
        overall = timing(answers.assign(seconds=rng.random(100).repeat(5))).overall
        covered += [each.low <= 0 <= each.high for each in (overall.accuracy, overall.differing)]
    assert np.mean(covered) >= 0.92


def test_numeric_ratings_are_right_within_a_tolerance():
    answers = pd.DataFrame(
        {"item": [1, 1, 1, 2, 2, 2], "annotator": [*"abcabc"], "label": [1.1, 1.2, 5, 7, 7.1, 9]}
    ).assign(seconds=range(1, 7))
    gold = pd.DataFrame({"item": [1, 2], "label": [1.0, 9.05]})
    answers, gold = (
        pd.concat(t.assign(item=t["item"] + 2 * n) for n in range(5)) for t in (answers, gold)
    )
    frame = timing(answers, gold=gold, scale="interval", tolerance=0.1).frame
    frame = frame.set_index("annotator").sort_index()
    assert list(frame["accuracy"]) == [0.5, 0, 0.5]
    assert list(frame["differing"]) == [0.5, 0.5, 1]
    assert timing(answers, scale="interval").tolerance == pytest.approx(
        answers["label"].std(ddof=0) / 2
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"allowed": 0}, "--allowed must be"),
        ({"hourly_rate": float("nan")}, "--hourly-rate must be"),
        ({"tolerance": 1}, "--scale interval"),
        ({"tolerance": -1, "scale": "interval"}, "0 or more"),
        ({"min_accuracy": 95}, "accuracy threshold"),
        ({"time_limit": "taken"}, "different values"),
        ({"time_limit": "zero"}, "above 0"),
        ({"time_limit": "thirty", "allowed": 30}, "drop --allowed"),
        ({"time_limit": "absent"}, "absent"),
    ],
)
def test_bad_options_name_their_cause(team, options, message):
    answers = team[0].assign(taken=team[0]["seconds"], zero=0, thirty=30)
    with pytest.raises(InputError, match=message):
        timing(answers, **options)


def test_answers_without_times_are_refused(team):
    with pytest.raises(InputError, match="`seconds` column"):
        timing(team[0].drop(columns="seconds"))
