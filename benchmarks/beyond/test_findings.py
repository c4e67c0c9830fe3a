"""The findings that docs/study.md reports beyond the study, against the stored baselines."""

import pytest

from benchmarks.stored import stored


def by(column, suite, experiment="damage", measure="accuracy", **where):
    return 100 * stored(suite, experiment, **where).groupby(column)[measure].mean()


@pytest.mark.parametrize("model", ["logistic", "forest", "knn15"])
def test_voting_does_not_protect_against_similar_noise(model):
    scores = by("kind", "digits-shared-key", model=model, rate=0.2)
    assert scores["similar"] < scores["lookalike"] < scores["random"]


@pytest.mark.parametrize("rate", [0.2, 0.4])
def test_a_key_with_the_same_similar_noise_flatters_the_model_that_memorises(rate):
    true = by("model", "digits-shared-key", kind="similar", rate=rate)
    measured = by("model", "digits-shared-key", "key", kind="similar", rate=rate)
    assert true["knn1"] < true["logistic"]
    assert measured["knn1"] > measured["logistic"]


@pytest.mark.parametrize("kind", ["random", "lookalike"])
def test_a_key_with_noise_by_class_still_picks_a_good_model(kind):
    true = by("model", "digits-shared-key", kind=kind, rate=0.2)
    measured = by("model", "digits-shared-key", "key", kind=kind, rate=0.2)
    assert true[measured.idxmax()] > true.max() - 1


def test_a_careless_rechecker_is_no_better_than_removing():
    careful, careless = (
        by("method", f"digits-checker-{error}", "repair", kind="random", rate=0.2)
        for error in (10, 30)
    )
    assert careful["fix-flagged"] > careful["remove"] > careless["fix-flagged"]


@pytest.mark.parametrize("split", [1, 2, 3, 4])
def test_the_studys_lessons_hold_on_other_splits(split):
    suite = f"digits-split-{split}"
    random = by("model", suite, kind="random", rate=0.4)
    assert min(random["forest"], random["knn15"]) > random["logistic"] > random["knn1"] + 20
    assert by("model", suite, kind="lookalike", rate=0.4).max() < 65


@pytest.mark.parametrize("suite", ["wine", "breast-cancer"])
def test_knn1_sinks_first_on_other_data(suite):
    scores = by("model", suite, measure="balanced_accuracy", rate=0.2)
    assert scores["knn1"] < scores.drop("knn1").min() - 10


def test_early_stopping_saves_a_network_from_random_noise_only():
    random = by("model", "digits-network", kind="random", rate=0.4)
    assert random["network_early"] > random["network"] + 25
    assert by("model", "digits-network", kind="lookalike", rate=0.4).max() < 65


@pytest.mark.parametrize("kind", ["random", "lookalike"])
@pytest.mark.parametrize("rate", [0.2, 0.3])
def test_find_beats_the_disagree_rule(kind, rate):
    f1 = {
        rule: stored("digits-find", "finder", method=rule, kind=kind, rate=rate)
        .eval("2 * found / (flagged + wrong)")
        .mean()
        for rule in ("find", "disagree")
    }
    assert f1["find"] > f1["disagree"]


@pytest.mark.parametrize(("suite", "target"), [("review", 97), ("review-checker-5", 96.5)])
def test_60_checks_repair_40_percent_lookalike_noise(suite, target):
    scores = stored(f"digits-{suite}", "repair", method="review")["accuracy"]
    assert len(scores) == 20
    assert 100 * scores.mean() >= target


def test_60_checks_with_slips_still_beat_the_studys_479():
    reviewed = stored("digits-review-checker-5", "repair", method="review")["accuracy"]
    studys = stored("digits", "repair", kind="lookalike", rate=0.4)["accuracy"]
    assert reviewed.min() > studys.max()
