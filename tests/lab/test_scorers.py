import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, fbeta_score, get_scorer, make_scorer
from sklearn.svm import LinearSVC

from labnoise import Dataset, InputError, Lab
from labnoise.lab.limits import jackknife_draws
from labnoise.lab.running.outcomes import Outcome
from tests.lab.small import FEATURES, LABELS, small_lab

ROWS = FEATURES + np.random.default_rng(0).normal(0, 1.5, FEATURES.shape)
TWO = (LABELS == 3).astype(int)


def measured(labels, model, metric, **options):
    dataset = Dataset.from_split(ROWS[:150], labels[:150], ROWS[150:], labels[150:])
    lab = small_lab(dataset, models={"m": model}, metric=metric, **options)
    return lab.run_case(lab.cases()[0]).measures[lab.metric].value


def by_hand(labels, model, scorer):
    return get_scorer(scorer)(model.fit(ROWS[:150], labels[:150]), ROWS[150:], labels[150:])


def profit(model, features, labels):
    """Reads the features, the model's attributes, and its answers on other rows."""
    large = features[:, 0] > 0
    return (model.predict(features[large]) == labels[large]).sum() - model.coef_[0, 0]


@pytest.mark.parametrize(
    ("labels", "model", "metric"),
    [
        (TWO, LogisticRegression(), "roc_auc"),
        (TWO, LinearSVC(), "roc_auc"),
        (TWO, LinearSVC(), "average_precision"),
        (TWO, LogisticRegression(), "f1"),
        (TWO, LogisticRegression(), "neg_brier_score"),
        (TWO, LogisticRegression(), make_scorer(fbeta_score, beta=2, pos_label=0)),
        (TWO, LogisticRegression(), profit),
        (LABELS, LogisticRegression(), "roc_auc_ovr"),
        (LABELS, LogisticRegression(), "neg_log_loss"),
        (LABELS, LogisticRegression(), "average_precision"),
        (LABELS, LinearSVC(), "top_k_accuracy"),
        (LABELS, LinearSVC(), "matthews_corrcoef"),
    ],
)
def test_a_scorer_gives_what_scikit_learn_gives(labels, model, metric):
    assert measured(labels, model, metric) == pytest.approx(by_hand(labels, model, metric))


def test_the_positive_class_is_worked_out_or_asked_for():
    model, expected = LogisticRegression(), by_hand(TWO, LogisticRegression(), "f1")
    assert measured(np.where(TWO, "Yes", "No"), model, "f1") == pytest.approx(expected)
    words = np.where(TWO, "fraud", "ok")
    with pytest.raises(InputError, match="--positive 'fraud' or --positive 'ok'"):
        measured(words, model, "f1")
    for metric in ("f1", "average_precision"):
        expected = by_hand(TWO, model, metric)
        assert measured(words, model, metric, positive="fraud") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "message"), [(f1_score, "make_scorer"), ("f1", "f1 cannot score these labels")]
)
def test_a_metric_that_cannot_work_is_refused_before_any_fit(metric, message):
    with pytest.raises(InputError, match=message):
        small_lab(metric=metric)


def test_a_loss_is_reported_in_its_own_units():
    results = small_lab(models=["logistic"], metric="neg_log_loss", repairs=["remove"]).run(jobs=1)
    text = " ".join(str(results).split())
    assert f"neg log loss moves from {results.clean['logistic']:.4g} to" in text
    assert "points" not in text
    assert "<svg" in results.to_html()


def test_a_scorer_that_is_a_share_gets_its_limits_also_after_a_journal():
    lab = small_lab(models=["knn1"], kinds=["random"], metric="f1_weighted")
    assert all(limit.rate.low < limit.rate.high for limit in lab.run(jobs=1).limits)
    outcome = Outcome.of(lab.run_case(lab.cases()[-1]))
    assert Outcome.from_json(outcome.to_json()).deviations == outcome.deviations != ()


def test_the_jackknifes_interval_covers_the_true_score():
    """The model ranks by a feature that is one standard deviation apart, so its AUC is 0.760."""
    covered = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        labels = rng.integers(2, size=330)
        features = rng.normal(labels)[:, None]
        features[:30] = labels[:30, None]
        dataset = Dataset.from_split(features[:30], labels[:30], features[30:], labels[30:])
        lab = Lab(dataset, models=["logistic"], metric="roc_auc", rates=[0], seeds=1)
        outcome = Outcome.of(lab.run_case(lab.cases()[0]))
        draws = jackknife_draws(outcome.values["roc_auc"], outcome.deviations)
        covered.append(np.quantile(draws, 0.025) <= 0.7602 <= np.quantile(draws, 0.975))
    # 95%, less two standard errors of 150 trials
    assert np.mean(covered) >= 0.914
