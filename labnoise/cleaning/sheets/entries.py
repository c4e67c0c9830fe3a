"""All that a sheet says about its rows, whatever has become of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labnoise.cleaning.sheets.words import BLANK, UNSURE
from labnoise.data.tables.coded import GAP
from labnoise.stats.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Entries:
    """One entry per row asked, in the order asked, and then those that a reviewer added.

    Estimates need these: rows are often removed or corrected because of their verdicts, and the
    rest of the sample would then flatter the rows that nobody checked.

    Attributes:
        ids: As text.
        rows: Positions in the dataset; `GAP` for a row that is no longer there.
        codes: The verdicts as they were given, even those that are set aside.
        labels: As they were when handed out.
        is_listed: The row has a line on the sheet.
        is_changed: Its content is not what was handed out.
        is_relabelled: Its label is neither what it was nor its verdict.
        changed_columns: Those in which any row's content changed.
    """

    ids: NDArray[np.object_]
    rows: Ints
    codes: Ints
    labels: Ints
    rounds: Ints
    is_random: Bools
    is_listed: Bools
    is_changed: Bools
    is_relabelled: Bools
    changed_columns: tuple[str, ...] = ()

    @property
    def is_gone(self) -> Bools:
        return self.rows == GAP

    @property
    def is_answered(self) -> Bools:
        return self.codes != BLANK

    @property
    def is_reached(self) -> Bools:
        """Up to the last verdict of their round. Rounds are shuffled, so those are a fair draw."""
        position, last = np.arange(len(self.rows)), np.full(self.rounds.max(initial=0) + 1, -1)
        np.maximum.at(last, self.rounds[self.is_answered], position[self.is_answered])
        return position <= last[self.rounds]

    @property
    def is_wrong(self) -> Bools:
        """The verdict overruled the label that the row had, or removed the row."""
        is_open = np.isin(self.codes, (BLANK, UNSURE))
        return ~is_open & (self.codes != self.labels) & (self.labels != GAP)
