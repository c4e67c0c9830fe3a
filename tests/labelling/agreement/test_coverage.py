"""The intervals cover as often as they claim, and are not needlessly wide."""

import numpy as np
import pytest
from scipy.stats import binom

from labnoise import agreement
from labnoise.data.tables.coded import code_ids
from labnoise.labelling.agreement.kappa import grouped_agreement
from labnoise.labelling.label_counts import count_labels
from tests.labelling.agreement.coverage import SCENARIOS, coverage
from tests.labelling.agreement.tables import from_ratings

# No interval on a few discrete outcomes is exact: Wilson's own dips to about 92%.
MIN_ON_ONE = 0.92


def check(table):
    chance = 3 * np.sqrt(0.05 * 0.95 / table["runs"])
    assert (table["covers"] >= MIN_ON_ONE - chance).all(), table
    assert table["covers"].mean() >= 0.95 - chance.min(), table


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_thirty_items(scenario):
    check(coverage(scenario, 30, runs=200))


@pytest.mark.slow
@pytest.mark.parametrize("n_items", [10, 30, 200])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_at_length(scenario, n_items):
    table = coverage(scenario, n_items, runs=1000)
    check(table)
    if n_items == 200:
        assert table["width"].max() < 1.4


def test_the_check_rejects_the_textbook_interval_on_skewed_classes():
    table = coverage("95:5 classes, 2 people", 30, runs=100).dropna()
    with pytest.raises(AssertionError):
        check(table.assign(covers=table["textbook"]))


@pytest.mark.parametrize("common", [0.5, 0.9])
@pytest.mark.parametrize("n_items", [20, 200])
def test_batch_kappa_covers_its_known_value(common, n_items):
    # Each answer is the truth, or else an independent draw, so kappa is skill squared.
    rng, runs, skill = np.random.default_rng(0), 2000, 0.85
    shape = (runs * n_items, 3)
    truth = rng.random((shape[0], 1)) < common
    label = np.where(rng.random(shape) < skill, truth, rng.random(shape) < common).astype(int)
    item = np.repeat(np.arange(shape[0]), 3)
    batches = grouped_agreement(
        count_labels(code_ids(item), code_ids(label.ravel())), item[::3] // n_items, runs
    )
    kappas = [batch.kappa for batch in batches if batch.kappa.value is not None]
    assert 0.94 <= np.mean([each.low <= skill**2 <= each.high for each in kappas]) <= 0.99


@pytest.mark.parametrize("n_items", [10, 30, 200])
def test_the_share_of_disputed_items_covers_at_every_share(n_items):
    disputed = np.arange(n_items + 1)
    second = np.arange(n_items) < disputed[:, None]
    label = np.stack([np.zeros_like(second), second], axis=-1).ravel().astype(int)
    item = np.arange(len(label)) // 2
    found = grouped_agreement(
        count_labels(code_ids(item), code_ids(label)), item[::2] // n_items, len(disputed)
    )
    low, high = np.array([(one.disagreement.low, one.disagreement.high) for one in found]).T
    share = np.linspace(0.001, 0.999, 500)[:, None]
    covered = binom.pmf(disputed, n_items, share) * ((low <= share) & (share <= high))
    assert covered.sum(axis=1).min() >= 0.95


def test_absolute_agreement_covers_when_the_annotators_are_a_sample_too():
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        ratings = rng.normal(size=(30, 1)) + rng.normal(0, 0.5, 5) + rng.normal(0, 0.5, (30, 5))
        icc = agreement(from_ratings(ratings), scale="interval").icc["icc_2_1"]
        covered.append(icc.low <= 1 / 1.5 <= icc.high)
    assert np.mean(covered) >= 0.92
