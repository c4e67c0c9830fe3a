import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from labnoise import InputError, annotators, consensus
from labnoise.labelling.consensus import confusions
from tests.support.answers import disguised, long_table
from tests.support.teams import SORTS, gold_of, simulate, simulate_numbers, team_of_sort

FOR_CLASSES = ["auto", "majority", "dawid-skene"]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def accuracy(answers, truth, **options):
    return (consensus(answers, **options).frame["label"] == truth).mean()


@pytest.mark.parametrize("method", FOR_CLASSES)
def test_a_tie_is_marked_and_survives_reordering_and_renaming(method):
    answers = long_table([["x", "y"], ["y", "x"], ["x", "x"], ["y", "y"]])
    frame = consensus(answers, method=method).frame
    assert frame["tied"].tolist() == [True, True, False, False]
    for seed in range(4):
        assert consensus(disguised(answers, seed)[0], method=method).frame.equals(frame)


@pytest.mark.parametrize("n_classes", [3, 40])
@pytest.mark.parametrize("method", FOR_CLASSES)
def test_order_and_names_change_no_digit(method, n_classes):
    answers, _ = simulate([0.6] * 9, shares=[1 / n_classes] * n_classes, each=40, per_item=2)
    frame = consensus(answers, method=method).frame
    assert consensus(disguised(answers)[0], method=method).frame.equals(frame)


@pytest.mark.parametrize(
    ("scale", "method"),
    [*(("nominal", name) for name in FOR_CLASSES), ("ordinal", "auto"), ("ratio", "auto")],
)
def test_an_item_without_answers_stays_unlabelled(scale, method):
    answers = pd.DataFrame(
        {"item": [0, 0, 1, 1, 2, 2], "annotator": [*"ababab"], "label": [1, 1, None, None, 2, 2]}
    )
    result = consensus(answers, method=method, scale=scale)
    assert result.frame["label"].isna().tolist() == [False, True, False]
    assert result.frame["confidence"].isna().tolist() == [False, True, False]
    assert "unlabelled" in str(result)


def test_the_median_is_for_ordered_scales_only():
    answers = long_table([[0, 0, 1, 2, 2]])
    for method in ("median", "auto"):
        assert consensus(answers, method=method, scale="ordinal").frame["label"][0] == 1
    assert consensus(answers).frame[["label", "tied"]].iloc[0].tolist() == [0, True]
    with pytest.raises(InputError, match="--scale ordinal"):
        consensus(answers, method="median")


def test_the_median_of_words_follows_their_order():
    answers = long_table([["low", "high", "mid"], ["low", "high", None]])
    frame = consensus(answers, method="median", scale="ordinal", order=["low", "mid", "high"]).frame
    assert frame[["label", "tied"]].to_numpy().tolist() == [["mid", False], ["low", True]]


@pytest.mark.parametrize("n_classes", [4, 50])
def test_the_default_sees_through_spammers(n_classes):
    answers, truth = simulate(
        [0.85] * 10,
        faults=["constant", "constant", "random", "random"],
        shares=[1 / n_classes] * n_classes,
        per_item=4,
    )
    assert accuracy(answers, truth) > accuracy(answers, truth, method="majority") + 0.05


def test_confidence_separates_right_from_wrong():
    answers, truth = simulate(np.linspace(0.55, 0.9, 12), each=500)
    frame = consensus(answers).frame
    right = frame["label"] == truth
    assert right[frame["confidence"] > 0.9].mean() > 0.9
    assert right[frame["confidence"] < 0.5].mean() < 0.65


def test_lone_answers_have_no_confidence():
    result = consensus(long_table([["x"], ["y"], ["x"]]))
    assert result.frame["label"].tolist() == ["x", "y", "x"]
    assert result.frame["confidence"].isna().all()
    assert "unknown" in str(result)
    assert "record" not in str(result)


def test_the_summary_explains_a_label_that_nobody_gave():
    result = consensus(team_of_sort(0, **SORTS["own confusions"])[0])
    ungiven = (result.frame["votes"] == 0).sum()
    assert f"{ungiven} items got a label that nobody gave" in str(result)


def test_ratings_read_as_classes_get_a_hint():
    answers = long_table([[1, 2], [3, 3], [4, 5]])
    assert "unordered classes" in str(consensus(answers))
    assert "unordered classes" not in str(consensus(answers, scale="ordinal"))


@pytest.mark.parametrize("method", ["auto", "dawid-skene"])
def test_gold_overturns_a_wrong_majority_and_is_not_scored_on_its_own_fit(method):
    answers, truth = simulate([0.95, 0.95, 0.05, 0.05, 0.05], shares=(0.5, 0.5), per_item=5)
    result = consensus(answers, method=method, gold=gold_of(truth, range(20)))
    assert (result.frame["label"] == truth)[20:].mean() > 0.9
    assert (result.frame["confidence"][:20] == 1).all()
    assert result.gold_accuracy.value < 0.2


@pytest.mark.parametrize("method", FOR_CLASSES)
def test_gold_may_name_a_class_that_nobody_gave(method):
    frame = consensus(long_table([["x", "x"], ["x", "y"]]), method=method, gold={1: "z"}).frame
    assert frame[["label", "tied"]].to_numpy().tolist() == [["x", False], ["z", False]]


@pytest.mark.parametrize("n_items", [2, 3, 5, 10, 100])
def test_one_gold_item_does_not_overturn_unanimous_votes(n_items):
    frame = consensus(long_table([["dog", "dog"]] * n_items), gold={0: "cat"}).frame
    assert frame["label"].tolist() == ["cat", *["dog"] * (n_items - 1)]


def test_plain_averages():
    answers = long_table([[1, 2, 9], [4, 4, None]])
    for method, expected in {"mean": [4, 4], "median": [2, 4]}.items():
        assert consensus(answers, method=method, scale="ratio").frame["label"].tolist() == expected


def test_weighting_beats_the_mean_and_the_intervals_cover():
    answers, truth = simulate_numbers([0, 4, -4, 0, 0, 0], [2, 2, 3, 5, 10, 15], n_items=3000)
    errors = {}
    for method in ("auto", "mean", "median"):
        frame = consensus(answers, method=method, scale="interval").frame
        errors[method] = abs(frame["label"] - truth).mean()
        covered = ((frame["low"] < truth) & (truth < frame["high"])).mean()
        assert covered > 0.94
        # The plain methods know nobody's noise, so on a mixed team their intervals run wide.
        assert covered < 0.985 or method != "auto"
    assert errors["auto"] < 0.6 * errors["mean"]


def test_gold_corrects_a_bias_that_everyone_shares():
    answers, truth = simulate_numbers([10] * 4, [2] * 4)
    frame = consensus(answers, scale="interval", gold=gold_of(truth, range(30))).frame
    assert abs((frame["label"] - truth)[30:].mean()) < 1


def test_a_fit_that_did_not_settle_says_so(monkeypatch):
    monkeypatch.setattr(confusions, "MAX_ITERATIONS", 2)
    assert "still moving" in str(consensus(simulate([0.7] * 5)[0]))


def test_memory_does_not_grow_with_items_times_classes():
    answers, _ = simulate([0.8] * 30, shares=[1 / 2000] * 2000, each=1000)
    tracemalloc.start()
    consensus(answers), consensus(answers, method="dawid-skene"), annotators(answers)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # items × classes alone would be 160 MB


def test_the_command(cli, tmp_path):
    path, out = tmp_path / "in.csv", tmp_path / "out.csv"
    long_table([["x", "x", "y"], ["y", "x", None]]).to_csv(path, index=False)
    found = cli("consensus", path, "--json", "--out", out).json
    assert (found["n_tied"], found["input"]["n_items"]) == (1, 2)
    assert list(pd.read_csv(out))[:4] == ["item", "label", "confidence", "tied"]
    mistyped = cli("consensus", path, "--method", "majorty")
    assert mistyped.code == 2
    assert "Did you mean 'majority'" in mistyped.err


def test_scikit_learn_stays_unloaded():
    script = (
        "import sys, labnoise; rows = [[1, 1], [1, 2], [2, 2]];"
        "str(labnoise.consensus(rows)), str(labnoise.annotators(rows));"
        "sys.exit('sklearn' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
