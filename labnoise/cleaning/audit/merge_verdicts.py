"""What the people's verdicts, taken together, say about each drawn row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labnoise.cleaning.audit.measures import UNKNOWN
from labnoise.cleaning.sheets import BLANK
from labnoise.stats.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Settled:
    """One entry per drawn row, in the order drawn.

    Attributes:
        reached: Between someone's first verdict and their last. The sheet is shuffled, so such a
            stretch is a random sample, while the rows that a person picks out are not.
        truths: People × rows: the labels that the row may have, or `UNKNOWN` for any.
        skipped: Reached, but left blank by everyone.
        unsure: Answered with "can't tell" or "remove".
        disputed: Answered differently, with no majority.
    """

    reached: Bools
    truths: Ints
    skipped: Bools
    unsure: Bools
    disputed: Bools

    @property
    def is_settled(self) -> Bools:
        return self.reached & ~(self.skipped | self.unsure | self.disputed)


def settle(sheets: Sequence[Ints]) -> Settled:
    """From each person's verdict codes. A majority of those who answered settles a row."""
    codes = np.array(sheets)
    answered = codes != BLANK
    since_first = np.logical_or.accumulate(answered, axis=1)
    until_last = np.logical_or.accumulate(answered[:, ::-1], axis=1)[:, ::-1]
    reached = np.logical_or.reduce(since_first & until_last)

    votes = ((codes[:, None] == codes) & answered).sum(axis=1)
    leading = np.take_along_axis(codes, votes.argmax(axis=0)[None], axis=0)
    has_majority = 2 * votes.max(axis=0) > answered.sum(axis=0)
    truths = np.where(has_majority | ~answered, leading, codes)
    blank = ~answered.any(axis=0)
    unsure = ~blank & (truths < 0).all(axis=0)
    return Settled(
        reached,
        np.maximum(truths, UNKNOWN),
        skipped=reached & blank,
        unsure=unsure,
        disputed=~blank & ~has_majority & ~unsure,
    )
