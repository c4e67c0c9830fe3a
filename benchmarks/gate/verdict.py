"""The benchmark's one contact with the gate."""

from dataclasses import dataclass

from labnoise import InputError
from labnoise.gate import summary
from labnoise.gate.checks import case_check, failure_check
from labnoise.gate.resampling import allowing_for_rows
from labnoise.gate.review import review
from labnoise.lab.fitting import error_line

LEAD_LINES = 2


@dataclass(frozen=True)
class Verdict:
    """Which layers of the gate object.

    Attributes:
        error: The dataset, the lab or the model raised.
        clean: A case at rate 0 is out of tolerance: a clean test as strict as the gate.
        leak: A structural leak check fails.
        profile: A check of the profiles fails.
        noisy: A noisy case is out of tolerance, or a setting has shifted.
        lead: The first lines of the explanation.
    """

    error: bool = False
    clean: bool = False
    leak: bool = False
    profile: bool = False
    noisy: bool = False
    lead: str = ""


def record(lab):
    checks = checks_of(lab)
    if leaks := [leak for check in checks for leak in check.leaks]:
        raise ValueError(f"The sound project {lab.name} cannot be recorded. {leaks[0]}")
    return {check.name: check.entry for check in checks}


def judge(build_lab, recorded):
    try:
        checks = checks_of(build_lab(), recorded)
    except InputError as error:
        return Verdict(error=True, lead=lead_of(str(error).splitlines()))
    except Exception as error:  # a faulty model may raise anything
        if not hasattr(error, "labnoise_failure"):
            raise  # a fault of labnoise's own is no catch
        check = failure_check(error.labnoise_failure, error_line(error))
        _, *said = summary.errors("", [check], recorded)
        return Verdict(error=True, lead=lead_of(said))
    found = review(checks, recorded, None, whole_run=False)
    leaks = list(dict.fromkeys(leak for check in checks for leak in check.leaks))
    _, *said = [*summary.failures("", found)] or [""]
    rates = [check.entry.case[-2] for check in found.moved]
    return Verdict(
        clean=0 in rates,
        leak=bool(leaks),
        profile=bool(found.faulty),
        noisy=any(rates) or bool(found.shifts),
        lead=lead_of([*leaks, *said]),
    )


def checks_of(lab, recorded=None):
    results = map(lab.run_case, lab.cases())
    return [allowing_for_rows(case_check(each, None), each, recorded or {}) for each in results]


def lead_of(lines):
    return "\n".join(line.strip() for line in lines[:LEAD_LINES])
