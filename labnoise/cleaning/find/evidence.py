"""Out-of-fold probabilities of each row's true class, and how to get them from a model's."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from labnoise.cleaning.find.blend import fit_blend
from labnoise.data.tables.coded import count_codes
from labnoise.errors import InputError
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.seeding import rng_for

MAX_ROWS_FITTED = 15_000
MAX_CELLS_FITTED = 2_000_000
ROWS_AT_ONCE = 8_192  # so that the work stays in the processor's cache
MIN_PROBABILITY = 1e-6
# A class this small may have been missing from the training folds, and so get probability 0.
MAX_ROWS_UNSEEN = 4


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the features say about each row, in input order.

    Attributes:
        probabilities: Rows × classes, for the true class, from fits that left the row's block out.
        noise: Classes × classes: the probability that true class `row` is given as class `column`.
        judged: Rows with a label whose class was there to be learnt from other rows.
        sample: Judged rows to take statistics on, chosen and ordered by content.
        blocks: Each row's block of rows that are not independent; None if all are.
        model_probabilities: Those of the user's model or of a simple rule, if there are any.
        conflicts: For copies whose labels differ, the number of their set, from 1; otherwise 0.
        n_copies: How many rows have a copy or near copy outside their own group.
        copies_apart: Whether some copies had to go in different folds.
        doubts: Reasons to trust it less that only the fitting could see, as sentences.
    """

    probabilities: Floats
    noise: Floats
    judged: Bools
    sample: Ints
    blocks: Ints | None = None
    model_probabilities: Floats | None = None
    embedding: Floats | None = field(default=None, repr=False)
    conflicts: Ints | None = None
    n_copies: int = 0
    copies_apart: bool = False
    doubts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def from_probabilities(
    probabilities: Floats, codes: Ints, blocks: Ints | None, judged: Bools | None = None
) -> Evidence:
    """The model learnt the given labels, noise and all, so its probabilities are recalibrated.

    `judged` is for a caller that knows the folds, and so which classes each of them saw.
    """
    n_classes = probabilities.shape[1]
    if judged is None:
        judged = _seems_learnt(probabilities, codes, blocks)
    check_judged(judged)

    # Sorted by label and content, the same rows are sampled whatever the order of the input.
    keys = codes + np.einsum("ij,j->i", probabilities, rng_for("keys").random(n_classes))
    # Rows with equal keys are interchangeable, unless they are in different blocks.
    order = np.argsort(keys) if blocks is None else np.lexsort((blocks, keys))
    sample = evenly_sampled(order[judged[order]], n_classes)
    blend = fit_blend(_base_scores(probabilities[sample]), codes[sample], np.ones(len(sample)))
    calibrated = np.empty(probabilities.shape, np.float32, order="F")
    for start in range(0, len(codes), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        calibrated[rows] = blend.predict(_base_scores(probabilities[rows]))
    return Evidence(
        probabilities=calibrated,
        noise=blend.noise,
        judged=judged,
        sample=sample,
        blocks=blocks,
        model_probabilities=probabilities,
    )


def _seems_learnt(probabilities: Floats, codes: Ints, blocks: Ints | None) -> Bools:
    """Rows whose class the model saw: it gives that class some probability, or could have."""
    n_classes = probabilities.shape[1]
    own = probabilities[np.arange(len(codes)), codes]
    sizes = count_codes(codes, n_classes)
    seen = np.bincount(codes + 1, own, minlength=n_classes + 1)[1:] > 0
    elsewhere = sizes[codes] - 1
    if blocks is not None:
        cell = pd.factorize(blocks.astype(np.int64) * (n_classes + 1) + codes)[0]
        elsewhere = sizes[codes] - np.bincount(cell)[cell]
    known = seen.copy()
    known[~seen] = probabilities[:, ~seen].any(axis=0)
    could_be_seen = known[codes] & (elsewhere >= MAX_ROWS_UNSEEN)
    return (codes >= 0) & (could_be_seen | (seen & (sizes > 1))[codes])


def _base_scores(probabilities: Floats) -> list[Floats]:
    plain = np.asfortranarray(probabilities, np.float32)
    return [plain, np.log(plain + MIN_PROBABILITY)]


def evenly_sampled(rows: Ints, n_classes: int) -> Ints:
    """As many of `rows` as a blend needs, evenly spaced."""
    wanted = min(len(rows), MAX_ROWS_FITTED, MAX_CELLS_FITTED // n_classes)
    return rows[np.arange(wanted) * len(rows) // wanted]


def check_judged(judged: Bools) -> None:
    if not judged.any():
        raise InputError(
            "No label can be judged: each row needs a few others of its class, outside its own"
            " group, to be compared with. Add rows, or check --label and --group."
        )
