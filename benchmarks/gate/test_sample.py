"""A quick sample of the draws. `python -m benchmarks.gate.run` makes them all."""

from collections import Counter

import pytest

from benchmarks.gate import run
from benchmarks.gate.draws import KINDS, Draw, changed, parse, plan
from benchmarks.gate.results import harmless_and_faults, is_named, results_of


@pytest.fixture(scope="module")
def results():
    return results_of(plan(25, samples=1), run.record, run.judge)


def test_no_harmless_change_fails(results):
    harmless, _ = harmless_and_faults(results)
    assert not [result["draw"] for result in harmless if run.failed(result)]


def test_as_many_faults_are_caught_and_named_as_were(results, baseline):
    _, faults = harmless_and_faults(results)
    caught = list(filter(run.failed, faults))
    baseline.check_value("gate/caught", len(caught), tolerance=1)
    baseline.check_value("gate/named", sum(result["named"] for result in caught), tolerance=1)
    assert len(caught) >= 0.8 * len(faults)


def test_the_tables_are_made(results):
    assert all(table.startswith("| ") for table in run.report(results))


def test_a_full_run_is_spread_evenly():
    draws = plan(300)
    assert set(Counter((draw.project, draw.is_fault) for draw in draws).values()) == {60}
    assert {draw.kind for draw in draws} == set(KINDS)
    assert sum(draw.rows == "living" for draw in draws) == pytest.approx(150, abs=5)
    assert all(parse(str(draw)) == draw for draw in draws)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_builds_and_only_a_fault_has_names(kind):
    for project in KINDS[kind].projects:
        draw = Draw(project, 0, kind, "unchanged", 0)
        assert bool(changed(draw).names) == draw.is_fault


def test_a_name_counts_only_as_a_whole_word():
    assert is_named(["column 2"], "column `2` is empty")
    assert is_named(["pca"], "pca__whiten: unset -> True")
    assert not is_named(["column 2", "debt"], "column 27 and `debt_share` are empty")
