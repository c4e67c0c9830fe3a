"""Every case of the digits study, refitted and compared with its stored baseline."""

import pytest

from labnoise.lab.running.outcomes import Outcome
from labnoise.lab.study import study

lab = study()


def is_quick(case):
    """Noisy logistic cases show a wrong scaling, which clean ones hide."""
    logistic = (case.experiment, case.model) == ("damage", "logistic")
    return logistic and case.rate in (0, 0.2, 0.4) and case.seed < 3


def marks(case):
    return [pytest.mark.quick] * is_quick(case) + [pytest.mark.later_seed] * (case.seed >= 8)


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=marks(case)) for case in lab.cases()], ids=str
)
def test_study(case, baseline, record_outcome):
    result = lab.run_case(case)
    record_outcome(Outcome.of(result))
    baseline.check(result)
