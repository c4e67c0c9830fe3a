"""The pairs of labels that get swapped: pointers to holes in the labelling guide."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from labnoise.stats.arrays import Ints

EXAMPLES = 3


@dataclass(frozen=True)
class Swap:
    """A pair of labels, written in its commoner direction.

    Attributes:
        count: Flagged rows that have `label` and look like `suggested`.
        reverse: Flagged rows that have `suggested` and look like `label`.
        examples: The ids of the most suspect among the `count`.
    """

    label: Any
    suggested: Any
    count: int
    reverse: int
    examples: tuple[Any, ...]


def swaps_among(
    given: Ints, suggested: Ints, ids: Sequence[Any], names: Sequence[Any]
) -> list[Swap]:
    """Commonest pair first, from the flagged rows, which come most suspect first."""
    rows: defaultdict[tuple[int, int], list[Any]] = defaultdict(list)
    for one, other, row in zip(given.tolist(), suggested.tolist(), ids, strict=True):
        rows[one, other].append(row)
    swaps = []
    for (one, other), found in sorted(rows.items()):
        reverse = len(rows.get((other, one), ()))
        if (len(found), other) > (reverse, one):
            examples = tuple(found[:EXAMPLES])
            swaps.append(Swap(names[one], names[other], len(found), reverse, examples))
    return sorted(swaps, key=lambda swap: -swap.count - swap.reverse)
