"""Which of a table's columns say most about the label, and what each class usually has in them."""

import numpy as np
import pandas as pd
from sklearn.metrics import mutual_info_score

from labnoise.data.dataset.readable import as_numbers
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Ints
from labnoise.stats.seeding import rng_for

ROWS_SAMPLED, BINS = 5_000, 8


def most_telling_first(table: pd.DataFrame, codes: Ints) -> list[str]:
    """By mutual information with the label, less what shuffled labels give."""
    rows = _sample(codes != GAP)
    given = codes[rows]
    shuffled = rng_for("columns").permutation(given)

    def information(name: str) -> float:
        cells = table[name].iloc[rows]
        if (numbers := as_numbers(cells)) is not None:
            cells = (numbers.rank(pct=True) * BINS).round()
        values = pd.factorize(cells)[0]
        return mutual_info_score(given, values) - mutual_info_score(shuffled, values)

    return sorted(table.columns, key=information, reverse=True)


def usual_values(table: pd.DataFrame, is_member: np.ndarray) -> dict[str, object]:
    """The median of each column of numbers, or else a value in a third of the rows."""
    usual: dict[str, object] = {}
    for name, column in table.iloc[_sample(is_member)].items():
        if not len(cells := column.dropna()):
            continue
        if (numbers := as_numbers(cells)) is not None:
            usual[str(name)] = cells.iloc[int(np.argsort(numbers.to_numpy())[len(cells) // 2])]
        elif 3 * (counts := cells.value_counts()).iloc[0] >= len(cells):
            usual[str(name)] = counts.index[0]
    return usual


def _sample(is_wanted: np.ndarray) -> Ints:
    rows = np.flatnonzero(is_wanted)
    return rows[:: len(rows) // ROWS_SAMPLED + 1]
