import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler, scale

from labnoise import Dataset, Lab

ROWS = np.random.default_rng(0).normal(3, 2, size=(150, 8))
LABELS = np.arange(150) % 2
TRAIN, TEST = ROWS[:100], ROWS[100:]


def leaks(features=ROWS, *steps):
    dataset = Dataset.from_split(features[:100], LABELS[:100], features[100:], LABELS[100:])
    lab = Lab(dataset, models={"mine": make_pipeline(*steps, LogisticRegression())}, rates=[0])
    return " ".join(lab.run_case(lab.cases()[0]).leaks)


@pytest.mark.parametrize(
    ("features", "named"),
    [
        (scale(ROWS), "standardised over"),
        (scale(ROWS).astype(np.float32), "standardised over"),
        (pd.DataFrame(ROWS).pipe(lambda rows: (rows - rows.mean()) / rows.std()), "standardised"),
        (StandardScaler().fit(TEST).transform(ROWS), "test rows' own mean"),
        (np.vstack([scale(TRAIN), scale(TEST)]), "separately"),
        (MinMaxScaler().fit_transform(ROWS), "from 0 to 1"),
        (np.vstack([TRAIN, TRAIN[:10], TEST[10:]]), "10 of 50 test rows are copies"),
    ],
)
def test_features_prepared_with_the_test_rows_are_a_leak(features, named):
    assert named in leaks(features)


@pytest.mark.parametrize(
    "features",
    [
        ROWS,
        StandardScaler().fit(TRAIN).transform(ROWS),
        MinMaxScaler().fit(TRAIN).transform(ROWS),
        np.c_[ROWS, 2.0 * LABELS - 1],
    ],
)
def test_features_prepared_on_the_training_rows_are_not(features):
    assert not leaks(features)


@pytest.mark.parametrize(
    "step",
    [
        lambda rows: FrozenEstimator(StandardScaler().fit(rows)),
        lambda rows: FrozenEstimator(make_pipeline(PCA(3)).fit(rows)),
        lambda rows: FunctionTransformer(StandardScaler().fit(rows).transform),
    ],
    ids=["frozen", "inside a frozen pipeline", "bound method"],
)
def test_a_step_that_stays_fitted_is_a_leak_only_if_it_saw_test_rows(step):
    assert "all 150 rows" in leaks(ROWS, step(ROWS))
    assert "as many as the test set" in leaks(ROWS, step(TEST))
    assert not leaks(ROWS, step(TRAIN))


def test_a_fitted_step_that_cloning_resets_is_no_leak():
    assert not leaks(ROWS, StandardScaler().fit(ROWS))


def test_people_of_the_same_age_and_sex_are_not_copies():
    rng = np.random.default_rng(0)
    people = np.c_[rng.integers(18, 70, 150), rng.integers(0, 2, (150, 2))].astype(float)
    assert not leaks(people)
    assert not leaks(people / 70)


def test_a_fixed_divisor_is_not_min_max_scaling():
    marks = np.random.default_rng(0).integers(0, 11, (150, 8))
    marks[:100, 0] = marks[:100, 0].clip(max=9)  # only a test row has full marks
    assert not leaks(marks / 10)


def test_a_row_count_that_is_not_a_number_is_passed_over():
    step = StandardScaler().fit(TRAIN)
    step.n_samples_ = None
    assert not leaks(ROWS, FrozenEstimator(step))


def test_a_frozen_step_that_keeps_no_count_is_told_by_fitting_it_again():
    gappy = np.where(np.arange(1200).reshape(150, 8) % 11 == 0, np.nan, ROWS)

    def frozen(rows):
        return FrozenEstimator(SimpleImputer().fit(rows))

    assert "Step `frozenestimator` was fitted beforehand on all rows" in leaks(gappy, frozen(gappy))
    assert not leaks(gappy, frozen(gappy[:100]))
    assert not leaks(gappy, frozen(gappy + 1))


def test_scaling_is_seen_through_gaps_and_names_a_column():
    gappy = pd.DataFrame(ROWS).add_prefix("f").mask(np.arange(1200).reshape(150, 8) % 11 == 0)
    assert "together (`f0` and 7 more)" in leaks(
        (gappy - gappy.mean()) / gappy.std(), SimpleImputer()
    )
