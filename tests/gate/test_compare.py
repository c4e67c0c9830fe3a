import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labnoise import InputError
from labnoise.gate import messages
from labnoise.gate.causes import causes
from labnoise.gate.checks import case_check, default_rows, value_check
from labnoise.gate.compare import differences
from labnoise.gate.review import plan_update, review
from labnoise.lab.cases import Measure
from tests.gate.results import cases, result

CASE = cases()[-1]


def check(case=CASE, moved=0, rows=None, **fields):
    return case_check(result(case, moved, **fields), rows)


def reviewed(moves, stored=None, *, rate=0.2, rows=None):
    grid = cases(rates=[rate], seeds=len(moves))
    stored = stored or {str(case): check(case).entry for case in grid}
    checks = [check(case, moved, rows) for case, moved in zip(grid, moves, strict=True)]
    return review(checks, stored, None, whole_run=False)


@given(size=st.integers(10, 10**6), share=st.floats(0, 1), rows=st.integers(0, 5))
def test_the_tolerance_is_exact_to_the_row(size, share, rows):
    def scoring(right):
        return check(measures={"accuracy": Measure(right / size, 1 / size)}, rows=rows)

    right = round(share * size)
    for sign in (-1, 1):
        assert not differences(scoring(right + sign * rows), scoring(right).entry)
        assert differences(scoring(right + sign * (rows + 1)), scoring(right).entry)


@pytest.mark.parametrize(
    ("stored", "obtained", "same"),
    [(0.3, 0.1 + 0.2, True), (10**12, 10**12 + 1, False), (1e-20, 2e-20, False), (1, 1.0, True)],
)
def test_no_tolerance_forgives_only_rounding(stored, obtained, same):
    found = differences(value_check("x", obtained, 0), value_check("x", stored, 0).entry)
    assert (not found) == same


def test_the_default_tolerance_grows_with_the_test_set():
    assert [default_rows(1 / size) for size in (5, 50, 200, 600, 10_000)] == [1, 1, 3, 5, 20]


def test_a_measure_that_vanishes_or_appears_fails():
    text = messages.mismatch(check(measures={"f1": Measure(0.5, 0.01)}), check().entry)
    assert "accuracy expected 0.848333, but is no longer measured" in text
    assert "f1 has no baseline" in text


@pytest.mark.parametrize("value", [np.nan, np.inf, None, "0.5", [0.5], np.ones(1), 1j])
def test_only_a_finite_number_can_be_checked(value):
    with pytest.raises(InputError, match="one finite number"):
        value_check("kappa", value, 0)
    with pytest.raises(InputError, match="one finite number"):
        check(measures={"accuracy": Measure(value, 0.01)})


@pytest.mark.parametrize("tolerance", [-1, np.nan, np.inf, "2"])
def test_a_tolerance_that_could_hide_anything_is_refused(tolerance):
    with pytest.raises(InputError, match="`tolerance`"):
        value_check("kappa", 1, tolerance)
    with pytest.raises(InputError, match="`rows`"):
        check(rows=tolerance)


def test_check_points_a_plain_number_to_check_value():
    with pytest.raises(InputError, match="check_value"):
        case_check(0.9, None)


@pytest.mark.parametrize(
    ("fingerprints", "named"),
    [
        ({}, []),
        ({"data": "d2", "noise": "other"}, ["the data"]),
        ({"noise": "other"}, ["the injected noise"]),
        ({"model": "m2"}, ["the preprocessing or model settings"]),
        ({"libraries": "numpy 2.0, scipy 2"}, ["library versions (scipy 1 -> scipy 2)"]),
    ],
)
def test_fingerprints_name_what_changed(fingerprints, named):
    assert causes(check().entry, check(fingerprints=fingerprints).entry) == named


@pytest.mark.parametrize(
    ("moves", "shifted"),
    [
        ([-1] * 6, True),
        ([1] * 10, True),
        ([-1] * 5, False),  # too few seeds to tell from chance
        ([-2, -2, -1, -1, -1, -1, 0, 0, 0, 0], True),
        ([-1] * 8 + [0] * 12, False),  # consistent, but no more than drift
        ([-2] * 7 + [1] * 3, False),  # large, but not consistent
    ],
)
def test_a_shift_must_be_both_consistent_and_larger_than_drift(moves, shifted):
    assert bool(reviewed(moves).shifts) == shifted


def test_identical_fits_count_once():
    assert not reviewed([-1] * 20, rate=0).shifts


def test_a_wider_tolerance_allows_more_drift():
    assert not reviewed([-2] * 10, rows=20).shifts
    assert reviewed([-3] * 10, rows=20).shifts


@given(st.lists(st.integers(-8, 2), min_size=1, max_size=20))
def test_after_an_update_the_same_results_pass_and_change_nothing(moves):
    entries = plan_update(reviewed(moves), force=False, prune=False).entries
    again = reviewed(moves, entries)
    assert (again.moved, again.missing, again.shifts) == ([], [], [])
    assert plan_update(again, force=False, prune=False).entries == entries
