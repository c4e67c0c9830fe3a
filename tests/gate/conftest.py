import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from labnoise.gate.checks import case_check
from labnoise.gate.store import read_entries, write_entries
from tests.gate import results

LAB_TEST = """
import os
import pytest
from results import cases, result

GRID = cases({grid})

@pytest.mark.parametrize("case", GRID, ids=str)
def test_case(case, baseline):
    {before}
    baseline.check(result(case, {change}, grid=GRID), {options})
"""


@dataclass(frozen=True)
class Project:
    """A user's project, in which pytest runs as a process of its own."""

    pytester: pytest.Pytester

    @property
    def file(self):
        return self.pytester.path / "baselines" / "churn.jsonl"

    def lab(self, change="0", *, grid="", before="", options="", module="test_lab"):
        """Write a test for each case. Each argument is a piece of its source."""
        source = LAB_TEST.format(grid=grid, change=change, before=before, options=options)
        self.pytester.makepyfile(**{module: source})

    def record(self, **grid):
        """Store what an update would, without the cost of a process."""
        checks = [case_check(results.result(case), None) for case in results.cases(**grid)]
        write_entries(self.file, {check.name: check.entry for check in checks})
        return self.file.read_bytes()

    def stored(self, suite="churn"):
        return read_entries(self.file.with_stem(suite))

    def run(self, *arguments):
        return self.pytester.runpytest_subprocess("-q", *arguments)

    def update(self, *arguments):
        return self.run("--labnoise-update", *arguments)


@pytest.fixture
def project(pytester, monkeypatch):
    shutil.copy(Path(results.__file__), pytester.path)
    # Other plugins only cost time. Ours is found through its entry point, as a user's would be.
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest")
    for variable in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(variable, raising=False)
    return Project(pytester)
