"""What a report is made of. The terminal and the HTML page draw the same blocks.

All strings are plain text; whoever draws them escapes them. The terminal leaves out the charts.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from labnoise.stats.arrays import Floats


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Table:
    """Formatted cells. The terminal shows the first `terminal_rows` and counts the rest."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    terminal_rows: int | None = None

    @classmethod
    def of(
        cls, title: str, columns: Mapping[str, Iterable[str]], terminal_rows: int | None = None
    ) -> "Table":
        """From the cells of each column, by its heading."""
        rows = list(zip(*columns.values(), strict=True))
        return cls(title, list(columns), rows, terminal_rows)


@dataclass(frozen=True)
class Line:
    """One series, with an optional band, and the positions of points to mark as alerts."""

    name: str
    x: Sequence[float] | Sequence[str]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class LineChart:
    """`bar` draws a horizontal threshold. NaN leaves a gap in a line."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    x_percent: bool = False
    y_percent: bool = True
    y_range: tuple[float, float] | None = None
    bar: float | None = None


@dataclass(frozen=True)
class Interval:
    """`beside` is a second value to compare with, drawn hollow."""

    name: str
    value: float
    low: float
    high: float
    beside: float | None = None
    marked: bool = False


@dataclass(frozen=True)
class IntervalChart:
    title: str
    x_label: str
    intervals: Sequence[Interval]
    percent: bool = True
    beside_label: str = ""
    bar: float | None = None


@dataclass(frozen=True, eq=False)
class HeatMap:
    """Class × class counts. With many classes, the page shows those with the most counts."""

    title: str
    row_label: str
    column_label: str
    names: Sequence[str]
    counts: Floats


@dataclass(frozen=True, eq=False)
class Gallery:
    """Images, each with a caption: arrays of grey levels, or files, which only the page opens."""

    title: str
    images: Sequence[Floats | Path | bytes | None]
    captions: Sequence[str]


@dataclass(frozen=True)
class Picker:
    """A menu per name in `menus`; `views` holds the blocks for each combination. Page only."""

    title: str
    menus: Sequence[str]
    views: Mapping[tuple[str, ...], Sequence["Block"]]


Block = Heading | Text | Table | LineChart | IntervalChart | HeatMap | Gallery | Picker


@dataclass(frozen=True)
class Report:
    """Leads with the answer, and ends with what to do next."""

    title: str
    finding: str
    blocks: Sequence[Block]
    next_step: str
