"""The table that `--by` adds to a report."""

from collections.abc import Iterable, Iterator
from math import isnan

import pandas as pd

from labnoise.report.blocks import Block, Table
from labnoise.report.wording import DASH, cell, decimal, percent, whole
from labnoise.stats.estimate import Estimate

TERMINAL_ROWS = 30
COEFFICIENTS = ("alpha", "kappa", "gap")
TOO_WIDE = 0.5  # a share's interval, past which the figure says next to nothing


def subsets_table(
    title: str, table: pd.DataFrame | None, terminal_rows: int = TERMINAL_ROWS
) -> Iterator[Block]:
    """A column `x` that has `x_low` and `x_high` beside it is shown with that interval."""
    if table is None:
        return
    columns: dict[str, Iterable[str]] = {}
    for name in map(str, table.columns):
        cells, heading = table[name], name.removeprefix("n_").replace("_", " ")
        if name.endswith(("_low", "_high")):
            continue
        if f"{name}_low" in table:
            figures = table[[name, f"{name}_low", f"{name}_high"]].to_numpy(float)
            columns[heading] = [_with_interval(name, *row) for row in figures]
        elif name in ("subset", "annotator"):
            columns[heading] = map(str, cells)
        elif cells.dtype.kind == "f":
            columns[heading] = [
                cell(x, decimal if name in COEFFICIENTS else percent) for x in cells
            ]
        else:
            columns[heading] = map(whole, cells)
    yield Table.of(title, columns, terminal_rows)


def _with_interval(name: str, value: float, low: float, high: float) -> str:
    if isnan(value):
        return DASH
    is_coefficient = name in COEFFICIENTS
    text = cell(Estimate.of(value, low, high), decimal if is_coefficient else percent)
    return text + ", too few to judge" * bool(high - low > TOO_WIDE * (1 + is_coefficient))
