"""How far annotators agree, and on which items and labels they do not."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.arguments import as_annotations
from labnoise.data.annotations.scales import NUMERIC, Scale
from labnoise.labelling.agreement import kappa
from labnoise.labelling.agreement.alpha import alpha_distance, alpha_terms, krippendorff_alpha
from labnoise.labelling.agreement.by_annotator import by_annotator
from labnoise.labelling.agreement.cohen import cohen_kappas
from labnoise.labelling.agreement.disputes import disputed_pairs, item_table, most_disputed
from labnoise.labelling.agreement.interval import estimate, textbook_estimate
from labnoise.labelling.agreement.intraclass import FORMS, intraclass
from labnoise.labelling.agreement.units import Units, comparison_units
from labnoise.labelling.label_counts import LabelCounts, count_labels
from labnoise.labelling.to_read import ItemToRead, items_to_read
from labnoise.result import Result
from labnoise.stats.arrays import Floats, Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.intervals import figures_of, interval_columns

MAX_LISTED = 20
# More labels than this are scores or free text, where single classes and pairs say nothing.
MAX_CLASSES = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Agreement(Result):
    """Each estimate has a 95% interval over items, or the reason that it is undefined.

    Attributes:
        n_usable: The items with two or more answers.
        disagreement: The share of those whose answers are not all the same.
        raw_agreement: The probability that two answers on one item match.
        krippendorff_alpha: On the annotations' scale. Kappa and AC1 count exact matches only.
        cohen_kappas: By weights: `unweighted`, and on ordered scales `linear` and `quadratic`.
            Empty unless there are two annotators.
        icc: `icc_1_1` to `icc_3_k`. Empty unless the scale is interval or ratio.
        textbook: The standard errors and intervals that other programs print.
    """

    page: ClassVar[str] = "agreement"

    annotations: Annotations
    units: Units
    counts: LabelCounts
    item_distance: Floats
    n_usable: int
    n_disputed: int
    disagreement: Estimate
    raw_agreement: Estimate
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate
    cohen_kappas: Mapping[str, Estimate] = field(default_factory=dict)
    icc: Mapping[str, Estimate] = field(default_factory=dict)
    textbook: Mapping[str, Estimate] = field(default_factory=dict)

    @property
    def cohen_weights(self) -> str:
        return "unweighted" if self.annotations.scale == Scale.NOMINAL else "quadratic"

    @property
    def cohen_kappa(self) -> Estimate:
        """Weighted by the squared gap between the labels, on any scale but nominal."""
        if not self.cohen_kappas:
            return Estimate.undefined("it is for exactly two annotators")
        return self.cohen_kappas[self.cohen_weights]

    @property
    def has_classes(self) -> bool:
        few = self.annotations.label.n_names <= MAX_CLASSES
        return few and self.annotations.scale not in NUMERIC

    @cached_property
    def kappa_per_class(self) -> dict[Any, Estimate]:
        """Fleiss' kappa of each label against all the others. Empty on a numeric scale."""
        if not self.has_classes or self.fleiss_kappa.value is None:
            return {}
        return dict(
            zip(self.annotations.label.names, kappa.kappa_per_class(self.counts), strict=True)
        )

    @cached_property
    def disputed_pairs(self) -> pd.DataFrame:
        """Two labels, the `items` that got both, and their `share` of all the disagreement."""
        names = self.annotations.label.names
        pairs = disputed_pairs(self.counts, MAX_LISTED) if self.has_classes else []
        return pd.DataFrame(
            [(names[pair.first], names[pair.second], pair.n_items, pair.share) for pair in pairs],
            columns=["first", "second", "items", "share"],
        )

    @cached_property
    def disputed_items(self) -> pd.DataFrame:
        """The top of `frame`."""
        return item_table(self.annotations, self.units, self.counts, self._most_disputed)

    @cached_property
    def to_read(self) -> tuple[ItemToRead, ...]:
        """The same items, with who answered what."""
        by_unit = self.annotations.regrouped(self.units.of_answer, self.units.item)
        return items_to_read(by_unit, self._most_disputed)

    @cached_property
    def _most_disputed(self) -> Ints:
        return most_disputed(self.counts, self.item_distance)[: min(MAX_LISTED, self.n_disputed)]

    @cached_property
    def annotators(self) -> pd.DataFrame | None:
        """Each annotator's agreement with the others. None if the answers name nobody."""
        if self.annotations.anonymous:
            return None
        return by_annotator(self.annotations, self.units, self.counts)

    @cached_property
    def subsets(self) -> pd.DataFrame | None:
        """A row for each value of `by`: its items with two or more answers, and their figures."""
        if (subset := self.annotations.subset) is None:
            return None
        codes, sizes = np.unique(subset.codes, return_counts=True)
        groups = np.split(np.argsort(subset.codes, kind="stable"), sizes.cumsum()[:-1])
        parts = [_measure(_only(self.annotations, rows)) for rows in groups]
        return pd.DataFrame(
            {
                "subset": subset.names[codes],
                "n_items": [part.n_usable for part in parts],
                **interval_columns("alpha", figures_of(x.krippendorff_alpha for x in parts)),
                **interval_columns("raw_agreement", figures_of(x.raw_agreement for x in parts)),
            }
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Every item with its answers, the most disputed first."""
        rows = most_disputed(self.counts, self.item_distance)
        return item_table(self.annotations, self.units, self.counts, rows)


def agreement(answers: Any, **reading: Any) -> Agreement:
    """Measure how far annotators agree. Gaps and unequal numbers of answers are fine.

    Args:
        answers: A frame of `item`, `annotator` and `label`, an items × annotators table, or
            `Annotations`.
        reading: Any keyword of `as_annotations`. `scale` sets how much a near miss counts:
            `nominal` for classes, `ordinal` for grades, `interval` for scores, `ratio` for amounts.
            `order` lists the labels of an ordinal scale, lowest first. `by` names a column of
            subsets.
    """
    return _measure(as_annotations(answers, **reading))


def _only(annotations: Annotations, rows: Ints) -> Annotations:
    part = annotations.take(rows)
    items, unit = np.unique(part.item.codes, return_inverse=True)
    return replace(part.regrouped(unit, items), annotator=part.annotator.without_unused())


def _measure(annotations: Annotations) -> Agreement:
    units = comparison_units(annotations)
    counts = count_labels(units.coded, annotations.label, units.units_per_item)
    fleiss = kappa.kappa_terms(counts, np.zeros(counts.n_items, np.intp), 1)
    (overall,) = kappa.agreement_of(counts, fleiss)
    reason = overall.kappa.reason

    terms = {"raw_agreement": kappa.raw_terms(fleiss), "fleiss_kappa": fleiss}
    raw = estimate(terms["raw_agreement"], floor=0) if overall.n_usable else overall.disagreement
    found = dict.fromkeys(("fleiss_kappa", "krippendorff_alpha", "gwet_ac1"), overall.kappa)
    found["raw_agreement"] = raw
    textbook, distance = {}, counts.pairs_differing
    n_labels = annotations.n_classes or int(np.count_nonzero(np.bincount(counts.cell_label)))
    if reason == kappa.ONE_LABEL and n_labels > 1:  # people could have chosen otherwise
        found["gwet_ac1"] = estimate(kappa.ac1_terms(fleiss, n_labels))
    if not reason:
        alpha = alpha_terms(counts, alpha_distance(counts, annotations.scale, annotations.values))
        ac1 = kappa.ac1_terms(fleiss, n_labels)
        found["krippendorff_alpha"] = krippendorff_alpha(counts, alpha)
        found["gwet_ac1"] = estimate(ac1)
        terms |= {"krippendorff_alpha": alpha, "gwet_ac1": ac1}
        n_answered = int(np.count_nonzero(counts.answers))
        textbook = {name: textbook_estimate(found[name], terms[name], n_answered) for name in terms}
        distance = alpha.within

    icc = dict.fromkeys(FORMS, overall.kappa) if annotations.scale in NUMERIC else {}
    if icc and not reason:
        icc, assuming_normal = intraclass(annotations, units, counts.usable)
        textbook |= assuming_normal
    return Agreement(
        annotations=annotations,
        units=units,
        counts=counts,
        item_distance=distance,
        n_usable=overall.n_usable,
        n_disputed=overall.n_disputed,
        disagreement=overall.disagreement,
        cohen_kappas=cohen_kappas(annotations, units, counts.usable, reason),
        icc=icc,
        textbook=textbook,
        **found,
    )
