import numpy as np
import pytest
from scipy import stats

from labnoise.stats.exact import fisher_test, probability_at_least, probability_at_most
from labnoise.stats.intervals import effective_trials, mean_of_shares, wilson_bounds


def test_tails_match_scipy():
    hits = np.arange(51)
    assert probability_at_most(hits, 50, 0.9) == pytest.approx(stats.binom.cdf(hits, 50, 0.9))
    assert probability_at_least(hits, 50, 0.9) == pytest.approx(stats.binom.sf(hits - 1, 50, 0.9))
    one_sided = stats.fisher_exact([[40, 10], [78, 2]], alternative="less").pvalue
    assert fisher_test(40, 50, 78, 80) == pytest.approx(2 * one_sided)


def test_an_interval_gives_back_its_trials():
    assert effective_trials(*wilson_bounds([0, 7, 200], [3, 10, 200])) == pytest.approx(
        [3, 10, 200]
    )


@pytest.mark.parametrize(
    ("shares", "sizes"),
    [
        ([0.97] * 4, [12] * 4),
        ([0.9] * 10, [5] * 10),
        ([0.99] * 9 + [0.5], [50] * 9 + [5]),
        ([0.95, 0.7], [200, 15]),
    ],
)
def test_the_interval_of_a_mean_of_shares_covers(shares, sizes):
    trials = np.tile(np.array(sizes)[:, None], 4000)
    hits = np.random.default_rng(0).binomial(trials, np.array(shares)[:, None])
    low, high = wilson_bounds(*mean_of_shares(hits.astype(float), trials.astype(float)))
    assert np.mean((low <= np.mean(shares)) & (np.mean(shares) <= high)) >= 0.93
