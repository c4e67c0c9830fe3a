"""From verdicts on the drawn rows to the audit's figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from labnoise.cleaning.audit.design import Design
from labnoise.cleaning.audit.measures import UNKNOWN, Measure, estimate, measure, rows_to_settle
from labnoise.cleaning.audit.merge_verdicts import Settled, settle
from labnoise.cleaning.audit.predictions import Predictions
from labnoise.cleaning.sheets import BLANK, UNSURE
from labnoise.stats.arrays import Ints
from labnoise.stats.estimate import Z95, Estimate

MIN_VERDICTS = 20
MAX_SKIPPED = 0.1


@dataclass(frozen=True)
class Score:
    """`measured` is against the old labels, `accuracy` against the truth."""

    measured: float
    accuracy: Estimate


@dataclass(frozen=True)
class Comparison:
    """The accuracy of `first` less that of `second`. `first` is the one that seems better.

    Attributes:
        is_settled: The interval shows that `first` is better on this test set.
        rows_to_settle: About how many more verdicts would, if the gap is as it seems.
        is_slight: The gap is within the luck of which rows are in the test set.
    """

    first: str
    second: str
    measured: float
    difference: Estimate
    is_settled: bool
    rows_to_settle: int | None
    is_slight: bool


@dataclass(frozen=True)
class Reviewer:
    n_verdicts: int
    agreement_with_labels: Estimate


class Evidence:
    """Estimates from the rows that people have reached, or the reason that there are none."""

    def __init__(self, design: Design, key: Ints, rows: Ints, sheets: Sequence[Ints]) -> None:
        self.design, self.key, self.rows, self.sheets = design, key, rows, sheets
        self.settled = settle(sheets)
        self._key_is_right = measure(design, key, key)

    def ceiling(self) -> Estimate:
        """The share of old labels that are right, which is what a perfect model would score."""
        return self._estimate(self._key_is_right, self.settled)

    def scores(self, predictions: Predictions) -> Mapping[str, Score]:
        return {
            name: Score(
                self._measured(codes),
                self._estimate(measure(self.design, self.key, codes), self.settled),
            )
            for name, codes in zip(predictions.names, predictions.codes, strict=True)
        }

    def comparisons(self, predictions: Predictions, ranked: Sequence[str]) -> list[Comparison]:
        """Every pair, in the order of `ranked`."""
        codes = dict(zip(predictions.names, predictions.codes, strict=True))
        return [self._compare(a, b, codes[a], codes[b]) for a, b in combinations(ranked, 2)]

    def reviewer(self, person: int) -> Reviewer:
        codes = self.sheets[person]
        agreement = self._estimate(self._key_is_right, settle([codes]))
        return Reviewer(int((codes != BLANK).sum()), agreement)

    def mutual_agreement(self) -> Estimate:
        """How often the first two people would give the same label, over the whole test set."""
        if len(self.sheets) < 2:
            return Estimate.undefined("only one person gave verdicts")
        first, second = self.sheets[:2]
        # Posed as a question about the key: a row they agree on has it, any other has no class.
        as_key = np.where(first == second, self.key[self.rows], np.iinfo(np.int32).max)
        codes = np.where((first < 0) | (second < 0), UNSURE, as_key)
        shared = settle([np.where((first == BLANK) | (second == BLANK), BLANK, codes)])
        return self._estimate(self._key_is_right, shared)

    def _compare(self, first: str, second: str, gains: Ints, loses: Ints) -> Comparison:
        lead = measure(self.design, self.key, gains, loses)
        gap, more, is_slight = self._estimate(lead, self.settled), None, False
        is_settled = gap.low is not None and gap.low > 0
        if gap.value is not None:
            n_differing = ((gains != loses) & (self.key >= 0)).sum()
            is_slight = bool(abs(gap.value) * lead.sizes.sum() <= Z95 * np.sqrt(n_differing))
            if not is_settled:
                more = rows_to_settle(lead, *self._sampled(self.settled))
        measured = self._measured(gains) - self._measured(loses)
        return Comparison(first, second, measured, gap, is_settled, more, is_slight)

    def _measured(self, codes: Ints) -> float:
        return float(np.mean((codes == self.key)[self.key >= 0]))

    def _sampled(self, settled: Settled) -> tuple[Ints, Ints]:
        return self.rows[settled.reached], settled.truths[:, settled.reached]

    def _estimate(self, of: Measure, settled: Settled) -> Estimate:
        n_reached, n_skipped = int(settled.reached.sum()), int(settled.skipped.sum())
        n_labelled = int((settled.truths != UNKNOWN).all(axis=0).sum())
        if not n_reached:
            return Estimate.undefined("there are no verdicts yet")
        if n_skipped > MAX_SKIPPED * n_reached:
            return Estimate.undefined(
                f"{n_skipped:,} of the {n_reached:,} rows reached are blank, and the rows that "
                "people pick out are not a fair sample"
            )
        if n_labelled < (needed := min(MIN_VERDICTS, of.sizes.sum() / 2)):
            return Estimate.undefined(
                f"{np.ceil(needed):.0f} verdicts must name a label, and so far {n_labelled} do"
            )
        return estimate(of, *self._sampled(settled))
