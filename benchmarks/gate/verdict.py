"""The benchmark's one contact with the gate."""

from dataclasses import dataclass

from labnoise.gate import messages
from labnoise.gate.checks import case_check
from labnoise.gate.review import review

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
    if leaks := checks[0].leaks:
        raise ValueError(f"The sound project {lab.name} cannot be recorded. {leaks[0]}")
    return {check.name: check.entry for check in checks}


def judge(build_lab, recorded):
    try:
        checks = checks_of(build_lab())
    except Exception as error:  # a faulty model may raise anything
        return Verdict(error=True, lead=first_lines(f"{type(error).__name__}: {error}"))
    found = review(checks, recorded, None, whole_run=False)
    leaky = [check for check in checks if check.leaks]
    said = [
        *map(messages.leaked, leaky),
        *(messages.mismatch(check, recorded[check.name]) for check in found.moved),
        *map(messages.shifted, found.shifts),
    ]
    rates = [check.entry.case[-2] for check in found.moved]
    return Verdict(
        clean=0 in rates,
        leak=bool(leaky),
        noisy=any(rates) or bool(found.shifts),
        lead=first_lines(said[0]) if said else "",
    )


def checks_of(lab):
    return [case_check(lab.run_case(case), None) for case in lab.cases()]


def first_lines(text):
    return "\n".join(text.splitlines()[:LEAD_LINES])
