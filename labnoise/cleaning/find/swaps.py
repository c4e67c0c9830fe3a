"""The pairs of labels that flags fall between."""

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


def count_swaps(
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
            swaps.append(
                Swap(
                    label=names[one],
                    suggested=names[other],
                    count=len(found),
                    reverse=reverse,
                    examples=tuple(found[:EXAMPLES]),
                )
            )
    return sorted(swaps, key=lambda swap: -swap.count - swap.reverse)
