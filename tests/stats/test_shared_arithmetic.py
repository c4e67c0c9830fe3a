import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from labnoise.stats.exact import sign_test
from labnoise.stats.intervals import proportion, wilson_bounds
from labnoise.stats.seeding import seed_for


@given(st.integers(0, 60), st.integers(1, 60))
def test_sign_test_and_wilson_match_scipy(wins, losses):
    exact = binomtest(wins, wins + losses)
    greater = binomtest(wins, wins + losses, alternative="greater")
    assert sign_test(wins, losses) == pytest.approx(exact.pvalue)
    assert sign_test(wins, losses, two_sided=False) == pytest.approx(greater.pvalue)
    estimate = proportion(wins, wins + losses)
    assert (estimate.low, estimate.high) == pytest.approx(exact.proportion_ci(method="wilson"))


def test_sign_test_gives_the_published_p_values():
    assert sign_test(20, 0) == pytest.approx(1.9e-06, abs=0.05e-06)
    assert 1 / sign_test(17, 2) == pytest.approx(1372, abs=0.5)
    assert sign_test(0, 0) == 1


@pytest.mark.parametrize("trials", [20, 50, 200])
def test_wilson_covers_95_percent_on_average(trials):
    hits, truth = np.arange(trials + 1), np.linspace(0.01, 0.99, 99)[:, None]
    low, high = wilson_bounds(hits, trials)
    covered = (binom.pmf(hits, trials, truth) * ((low <= truth) & (truth <= high))).sum(axis=1)
    assert covered.mean() == pytest.approx(0.95, abs=0.01)


def test_nothing_to_count_is_undefined():
    assert proportion(0, 0, if_empty="no gold").reason == "no gold"


def test_seeds_depend_on_each_part():
    assert len({seed_for("a", "bc"), seed_for("ab", "c"), seed_for("a", "bc", 0)}) == 3
