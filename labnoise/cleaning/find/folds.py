"""Who may teach whom: a row is judged only by rows of other folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from labnoise.stats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Folds:
    """The labels, and how the rows are held out.

    Attributes:
        codes: Each row's given class, or `GAP`.
        fold: Each row's fold. Groups and copies share one.
        weights: How much each row teaches: nothing without a label, and copies share one vote.
    """

    codes: Ints
    n_classes: int
    fold: Ints
    weights: Floats

    @cached_property
    def targets(self) -> Floats:
        """Rows × classes: one for the given class."""
        return (self.codes[:, None] == np.arange(self.n_classes)).astype(np.float32)

    @cached_property
    def held(self) -> list[Ints]:
        """The rows of each fold."""
        return [np.flatnonzero(self.fold == fold) for fold in np.unique(self.fold)]

    def weights_without(self, rows: Ints) -> Floats:
        weights = self.weights.astype(np.float32)
        weights[rows] = 0
        return weights

    def merged(self, n_folds: int) -> "Folds":
        """Fewer and larger folds, for models that must be fitted afresh for each."""
        return replace(self, fold=self.fold % n_folds)

    def take(self, rows: Ints) -> "Folds":
        return Folds(self.codes[rows], self.n_classes, self.fold[rows], self.weights[rows])
