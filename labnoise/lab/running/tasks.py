"""A task is a few cases that share fits, and that one worker runs together."""

from itertools import groupby
from typing import Any

from sklearn import config_context

from labnoise.lab.cases import Case
from labnoise.lab.fitting import error_line
from labnoise.lab.prepared import PreparedLab
from labnoise.lab.running.outcomes import Outcome

Task = list[Case]


def run_task(lab: PreparedLab, task: Task) -> list[Outcome]:
    outcomes = []
    for case in task:
        try:
            outcomes.append(Outcome.of(lab.run_case(case)))
        except (Exception, SystemExit) as error:  # the user's model may raise anything
            outcomes.append(Outcome(case, error=error_line(error)))
    return outcomes


def run_task_with(config: dict[str, Any], lab: PreparedLab, task: Task) -> list[Outcome]:
    """For another process, which `sklearn.set_config` has not reached."""
    with config_context(**config):
        return run_task(lab, task)


def tasks_of(cases: list[Case], done: set[Case]) -> list[Task]:
    """One task for each run of cases that share fits: small, so that workers finish together."""

    def sharing(case: Case) -> tuple[int, float, str, str]:
        return case.seed, -case.rate, case.kind if case.rate else "", case.model

    waiting = sorted((case for case in cases if case not in done), key=sharing)
    return [list(task) for _, task in groupby(waiting, sharing)]
