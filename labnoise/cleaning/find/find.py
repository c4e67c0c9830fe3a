"""Find the rows whose labels are probably wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from labnoise import progress
from labnoise.cleaning.find.by_annotator import annotator_table, doubt_from_annotators
from labnoise.cleaning.find.evidence import Evidence, from_probabilities
from labnoise.cleaning.find.no_class import chance_of_no_class, doubt_from_neighbours
from labnoise.cleaning.find.scoring import (
    best_other,
    flag_disagreements,
    flag_least_likely,
    measure_disagreement,
    score_labels,
    with_doubt,
)
from labnoise.cleaning.find.swaps import Swap, count_swaps
from labnoise.cleaning.find.trust import (
    Level,
    assess_trust,
    copies_limit_trust,
    with_swallowed_classes,
)
from labnoise.cleaning.sheets.ids import ids_of
from labnoise.data.dataset.arguments import as_dataset
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.row_index import with_index
from labnoise.data.dataset.vector_columns import without_skipped
from labnoise.data.tables.coded import GAP
from labnoise.data.tables.frames import as_pandas
from labnoise.errors import InputError, unknown_name
from labnoise.result import Result
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.threads import one_thread

MAX_CLASSES = 5_000  # fitting the noise matrix of so many takes over 10 GB
RULES = ("posterior", "disagree", "top-k")
OWN_COLUMNS = ("label", "suggested", "score", "flagged", "judged", "finding", "conflict")
SUREST = 1e-12  # the least that a score differs from 0 and 1, where doubt is added to it


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Result):
    """Arrays are in input order, and classes in the order of `dataset.labels.names`.

    Attributes:
        score: From 0 to 1; higher is more suspect. It is 0 where a row cannot be judged.
        flagged: The rows worth checking. Their count is not the number of wrong labels.
        suggested: A class code: the likeliest other class for a flagged row, the likeliest class
            for a row without a label, `GAP` for one of no class, and else the given one.
        judged: False for a row without a label or a readable image, or whose class has too few
            other rows.
        no_class: The flagged rows that look like no class at all: blank, junk or off topic.
        conflicts: For duplicates whose labels differ, the number of their set, from 1; else 0.
        doubt: The log odds that `score` has from the row's annotator, and from signs of junk.
        evidence: Rows × classes: probabilities of the true class, from fits that saw neither the
            row's label nor those of its group and its copies.
        posterior: The same, once the given label is weighed in.
        noise: Classes × classes: how often true class `row` is given as `column`, as fitted.
        embedding: Rows × dimensions, in which like rows are near; None with `probabilities`.
        trust: `good`, `limited` or `none`, for the `reasons` given.
        blurred_pairs: Pairs of labels that cannot be told apart.
        n_copies: How many rows have a copy or a near copy outside their own group.
        copies_limit_trust: Whether those are among the `reasons`.
    """

    page = "find"

    dataset: Dataset
    rule: str
    score: Floats
    flagged: Bools
    suggested: Ints
    judged: Bools
    no_class: Bools
    conflicts: Ints
    doubt: Floats
    evidence: Floats
    posterior: Floats
    noise: Floats
    embedding: Floats | None
    trust: Level
    reasons: tuple[str, ...]
    blurred_pairs: tuple[tuple[Any, Any], ...]
    n_copies: int
    copies_limit_trust: bool
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Findings: {self.n_flagged} of {len(self.score)} rows flagged, trust {self.trust}>"

    @property
    def n_flagged(self) -> int:
        return int(self.flagged.sum())

    @property
    def ids(self) -> pd.Series:
        """The user's ids, or else what `review` and `apply` go by: index labels or positions."""
        if (ids := self.dataset.ids) is None:
            return ids_of(self.dataset).rename("row")
        return ids.rename(f"{ids.name} (id)") if ids.name in OWN_COLUMNS else ids

    @property
    def frame(self) -> pd.DataFrame:
        """The id and the `OWN_COLUMNS`, with the input's index."""
        labels = self.dataset.labels
        names = (labels.decode(labels.codes), labels.decode(self.suggested))
        sets = pd.Series(self.conflicts, dtype="Int64").mask(self.conflicts == 0).array
        cells = (*names, self.score, self.flagged, self.judged, self.findings, sets)
        table = self.ids.to_frame().assign(**dict(zip(OWN_COLUMNS, cells, strict=True)))
        return with_index(table, self.dataset.index)

    @property
    def skipped(self) -> Mapping[int, str]:
        """The positions of the rows whose image cannot be read, each with the reason."""
        return self.dataset.pretrained.skipped if self.dataset.pretrained else {}

    @property
    def findings(self) -> Any:
        """For each row, the first that applies; a gap if none does."""
        kinds = {
            "unreadable": np.isin(np.arange(len(self.score)), list(self.skipped)),
            "no class": self.no_class,
            "wrong label": self.flagged,
            "conflict": self.conflicts > 0,
        }
        codes = np.select(list(kinds.values()), list(range(len(kinds))), GAP)
        return pd.Categorical.from_codes(codes, pd.Index(list(kinds)))

    @property
    def annotators(self) -> pd.DataFrame | None:
        """Each `annotator`'s judged `labels`, and how many are `flagged`."""
        people = self.dataset.annotators
        return None if people is None else annotator_table(people, self.judged, self.flagged)

    @property
    def suspects(self) -> Ints:
        """The positions of the flagged rows, most suspect first."""
        rows = np.flatnonzero(self.flagged)
        return rows[np.argsort(-self.score[rows], kind="stable")]

    @property
    def swaps(self) -> list[Swap]:
        """The pairs of labels that the flags fall between, commonest first."""
        rows, labels = self.suspects[~self.no_class[self.suspects]], self.dataset.labels
        ids = self.ids.iloc[rows].tolist()
        return count_swaps(labels.codes[rows], self.suggested[rows], ids, labels.names.tolist())


def find(
    data: Any,
    label: Any = None,
    *,
    model: Any = None,
    rule: str = "posterior",
    count: int | None = None,
    **reading: Any,
) -> Findings:
    """Score and flag each row's label, and suggest a better one.

    Args:
        data: A table from pandas, polars, Arrow or Hugging Face, an array, a sparse matrix, texts,
            a folder of images or a `Dataset`. None with `probabilities`.
        label: The column of labels, or the labels themselves.
        model: Any model that the lab takes, to use in place of the built-in blend.
        rule: `posterior` flags the labels that are more likely wrong than right. `disagree` flags
            those that the model does not predict, and `top-k` the `count` least likely; both use
            logistic regression unless there is a `model` or `probabilities`.
        reading: Any keyword of `as_dataset`. `id` and `group` are given as `label` is; rows of one
            group share a source, such as a customer, and are held out together. `ignore` lists
            columns to leave out, and `use` those to learn from though they look like ids or
            give the label away. `probabilities` are your own, out of fold: a prefix of columns, a
            frame with a column per class, or an array as from `predict_proba`. `spellings`,
            `classes` and `missing` say what the labels mean, as in `Dataset.from_arrays`.
            `image`, `embed`, `encoder` and `annotator` are as in `Dataset.from_table`.
    """
    dataset = as_dataset(data, label, **reading)
    _check(dataset, model, rule, count)
    as_given = None if isinstance(data, Dataset) else data
    dataset, evidence = _gather_evidence(dataset, model, rule, as_given)
    codes, names = dataset.labels.codes, dataset.labels.names.tolist()
    found = measure_disagreement(evidence, codes)
    trust = assess_trust(dataset, evidence, found)
    posterior, score = score_labels(evidence, codes, found)
    if rule == "posterior" and trust.level != "none":
        trust, swallowed = with_swallowed_classes(trust, dataset, score > 0.5)
        if swallowed.any():
            evidence = replace(evidence, judged=evidence.judged & ~swallowed)
            posterior, score = score_labels(evidence, codes, found)
    doubt: Floats = np.zeros(len(codes))
    no_class, notes = np.zeros(len(codes), bool), evidence.notes
    if rule == "posterior" and trust.level != "none":
        doubt, no_class, notes = _further_doubt(dataset, evidence, score)
        posterior = with_doubt(posterior, codes, doubt)
        score = np.where(doubt != 0, expit(_log_odds(score) + doubt), score)
    probabilities, flagged = posterior, (score > 0.5) & (trust.level != "none")
    if rule != "posterior":
        assert evidence.model_probabilities is not None
        probabilities = evidence.model_probabilities
        score, flagged = _by_simple_rule(probabilities, codes, evidence.judged, count)
    suggested, doubted = codes.copy(), np.flatnonzero(flagged | (codes == GAP))
    suggested[doubted] = best_other(probabilities[doubted], codes[doubted])
    suggested[no_class] = GAP
    return Findings(
        dataset=dataset,
        rule=rule,
        score=score,
        flagged=flagged,
        suggested=suggested,
        judged=evidence.judged,
        no_class=no_class,
        conflicts=_real_conflicts(evidence, no_class),
        doubt=doubt,
        evidence=evidence.probabilities,
        posterior=posterior,
        noise=evidence.noise,
        embedding=evidence.embedding,
        trust=trust.level,
        reasons=trust.reasons,
        blurred_pairs=tuple((names[one], names[other]) for one, other in trust.blurred_pairs),
        n_copies=evidence.n_copies,
        copies_limit_trust=copies_limit_trust(dataset, evidence),
        notes=notes,
    )


def _further_doubt(
    dataset: Dataset, evidence: Evidence, score: Floats
) -> tuple[Floats, Bools, tuple[str, ...]]:
    """Log odds to add to each score; the rows of no class; and all notes."""
    progress.report("Scoring the labels")
    doubt: Floats = np.zeros(len(score))
    notes = evidence.notes
    with one_thread():
        if dataset.annotators is not None:
            doubt, note = doubt_from_annotators(evidence, dataset.labels.codes, dataset.annotators)
            notes += (note,)
        if dataset.images is not None:
            doubt += doubt_from_neighbours(evidence, score)
        junk = chance_of_no_class(dataset, evidence)
    rows = np.flatnonzero(junk)
    doubt[rows] = np.maximum(doubt[rows], _log_odds(junk[rows]) - _log_odds(score[rows]))
    return doubt, junk > 0, notes


def _real_conflicts(evidence: Evidence, no_class: Bools) -> Ints:
    """Blank rows are all alike, and no label of theirs is the right one."""
    sets = np.zeros(len(no_class), int) if evidence.conflicts is None else evidence.conflicts
    return sets * np.isin(sets, sets[~no_class])


def _log_odds(score: Floats) -> Floats:
    return logit(score.clip(SUREST, 1 - SUREST))


def _check(dataset: Dataset, model: Any, rule: str, count: int | None) -> None:
    if rule not in RULES:
        raise unknown_name("rule", rule, RULES)
    if (rule == "top-k") != (count is not None):
        raise InputError("--rule top-k and --count N go together: N is how many rows to flag.")
    if count is not None and (not isinstance(count, int | np.integer) or count < 0):
        raise InputError(f"--count must be a whole number of rows, not {count!r}.")
    if (dataset.embed or dataset.encoders) and dataset.probabilities is not None:
        raise InputError(
            "With --probabilities no model is fitted. Leave out --embed and --encoder."
        )
    if dataset.annotators is not None and rule != "posterior":
        raise InputError(f"The rule {rule} takes no account of annotators. Leave out --annotator.")
    if model is not None and dataset.probabilities is not None:
        raise InputError("Pass a model or probabilities, not both.")
    if dataset.labels.n_names > MAX_CLASSES:
        raise InputError(
            f"There are {dataset.labels.n_names:,} classes, and at most {MAX_CLASSES:,} can be"
            " checked at once. Merge some, or check a part of them at a time."
        )
    if dataset.labels.n_names < 2:
        raise InputError(
            f"Every label is {str(dataset.labels.names[0])!r}, so there is no other class to"
            " suggest. Check --label."
        )


def _gather_evidence(
    dataset: Dataset, model: Any, rule: str, as_given: Any
) -> tuple[Dataset, Evidence]:
    """Also gives the dataset, with the columns of a table marked if they were left out."""
    if dataset.probabilities is not None:
        groups = None if dataset.groups is None else dataset.groups.codes
        with one_thread():
            return dataset, from_probabilities(dataset.probabilities, dataset.labels.codes, groups)
    # Imported late: scikit-learn takes a second to load, and probabilities do not need it.
    from labnoise.cleaning.find.leaks import screen_columns
    from labnoise.cleaning.find.learning import from_classifier, from_features
    from labnoise.models.pretrained.encoding import with_pretrained

    dataset = with_pretrained(dataset)
    readable = without_skipped(dataset)
    screened = screen_columns(readable)
    if model is None and rule == "posterior":
        evidence = screened.evidence or from_features(screened.dataset)
    else:
        evidence = from_classifier(readable, screened.dataset, model, as_pandas(as_given))
    if dataset.columns:
        dataset = replace(dataset, columns=screened.dataset.columns)
    notes, doubts = screened.notes + evidence.notes, screened.doubts + evidence.doubts
    return dataset, replace(evidence, notes=notes, doubts=doubts)


def _by_simple_rule(
    probabilities: Floats, codes: Ints, judged: Bools, count: int | None
) -> tuple[Floats, Bools]:
    flagged = np.zeros(len(codes), bool)
    if count is None:
        flagged[judged] = flag_disagreements(probabilities[judged], codes[judged])
    elif count > judged.sum():
        raise InputError(f"--count is {count:,}, but only {judged.sum():,} rows can be judged.")
    else:
        flagged[judged] = flag_least_likely(probabilities[judged], codes[judged], count)
    return np.where(judged, 1 - probabilities[np.arange(len(codes)), codes], 0), flagged
