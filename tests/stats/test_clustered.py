import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from labnoise.stats.intervals import clustered_shares, difference, proportion


def test_copies_within_a_cluster_add_no_evidence():
    outcome = np.repeat([1.0] * 17 + [0.0] * 3, 5)
    found = clustered_shares(outcome, np.arange(100) // 5, np.zeros(100, int), 2, if_empty="empty")
    alone, share = proportion(17, 20), found[0]
    assert (share.value, share.low, share.high) == pytest.approx(
        (alone.value, alone.low, alone.high)
    )
    assert found[1].reason == "empty"


def test_a_difference_is_newcombes():
    found = difference(proportion(56, 70), proportion(48, 80))
    peer = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert (found.low, found.high) == pytest.approx(peer)


@pytest.mark.parametrize("n_clusters", [15, 100])
@pytest.mark.parametrize("share", [0.6, 0.95])
@pytest.mark.parametrize("likeness", [0.5, 50])
def test_coverage(n_clusters, share, likeness):
    rng, runs = np.random.default_rng(0), 1500
    chance = rng.beta(share / likeness * 10, (1 - share) / likeness * 10, runs * n_clusters)
    cluster = np.repeat(np.arange(len(chance)), rng.integers(1, 8, len(chance)))
    outcome = (rng.random(len(cluster)) < chance[cluster]).astype(float)
    found = clustered_shares(outcome, cluster, cluster // n_clusters, runs)
    assert np.mean([one.low <= share <= one.high for one in found]) >= 0.93
