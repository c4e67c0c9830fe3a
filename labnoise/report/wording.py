"""Numbers in words, the same way in every report."""

from collections.abc import Callable, Sequence
from math import isnan

from labnoise.stats.estimate import Estimate

DASH = "–"  # a cell that has no figure
MAX_LETTERS = 160


def percent(share: float) -> str:
    return f"{share:.1%}"


def rate_name(rate: float) -> str:
    """A share that the user chose, with no needless decimals: `95%`, `2.5%`."""
    return f"{100 * rate:g}%"


def points(difference: float) -> str:
    """A difference of two shares, in percentage points."""
    return f"{100 * difference:z.1f}"


def decimal(value: float) -> str:
    return f"{value:z.2f}"


def whole(value: float) -> str:
    return f"{value:z,.0f}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(parts: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`; past `most` parts, `a, b and 5 more`. A single one left over is named."""
    if most is not None and len(parts) > most + 1:
        parts = [*parts[:most], f"{len(parts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def one_line(text: str) -> str:
    """The start of a user's text, for a table."""
    line = " ".join(text.split())
    return line if len(line) <= MAX_LETTERS else f"{line[: MAX_LETTERS - 1]}…"


def with_interval(estimate: Estimate, show: Callable[[float], str] = percent) -> str:
    """`93.1% (91.0% to 95.2%)`, or why there is no figure."""
    if estimate.value is None:
        return f"undefined: {estimate.reason}"
    if estimate.low is None or estimate.high is None:
        return show(estimate.value)
    return f"{show(estimate.value)} ({show(estimate.low)} to {show(estimate.high)})"


def cell(figure: float | Estimate | None, show: Callable[[float], str] = percent) -> str:
    """A figure in a table, with its interval if it has one; a dash if it is undefined."""
    if isinstance(figure, Estimate):
        return DASH if figure.value is None else with_interval(figure, show)
    return DASH if figure is None or isnan(figure) else show(figure)
