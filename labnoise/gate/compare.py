"""Compare one check's measures with its baseline."""

from dataclasses import dataclass

from labnoise.gate.checks import SIGNIFICANT_DIGITS, Check, Comparison
from labnoise.gate.store import Entry

ROUNDING = 10.0 ** (1 - SIGNIFICANT_DIGITS)


@dataclass(frozen=True)
class Difference:
    """One measure out of tolerance. None marks a measure that is new, or has vanished."""

    measure: str
    expected: float | None
    obtained: float | None


def differences(check: Check, stored: Entry) -> list[Difference]:
    if check.comparison is Comparison.OTHER_PAIRS:
        return []
    found = []
    for measure in {**stored.values, **({} if is_outdated(check, stored) else check.entry.values)}:
        expected, obtained = stored.values.get(measure), check.entry.values.get(measure)
        if (
            expected is None
            or obtained is None
            or not _within(expected, obtained, check.tolerances[measure])
        ):
            found.append(Difference(measure, expected, obtained))
    return found


def is_outdated(check: Check, stored: Entry) -> bool:
    """A case in format 1 has no profile, and is compared on the measures that it holds."""
    return stored.profile is None and check.entry.profile is not None


def _within(expected: float, obtained: float, tolerance: float) -> bool:
    # Both values were rounded, which must not tip a difference of exactly the tolerance.
    exact = isinstance(expected, int) and isinstance(obtained, int)
    slack = ROUNDING * (tolerance if exact else max(abs(expected), abs(obtained), tolerance))
    return abs(obtained - expected) <= tolerance + slack
