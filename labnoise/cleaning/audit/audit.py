"""How accurate is a model really, when the test labels are wrong too?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from labnoise.cleaning.audit.blinding import blind_columns
from labnoise.cleaning.audit.design import draw, plain_design, stratified_design
from labnoise.cleaning.audit.estimator import Estimator, ModelComparison, Reviewer, Score
from labnoise.cleaning.audit.predictions import (
    Predictions,
    changed_models,
    column_names,
    is_unset,
    read_predictions,
)
from labnoise.cleaning.audit.scope import Scope, scope_of
from labnoise.cleaning.audit.sheets import catch_up, drawn_codes, read_sheets
from labnoise.cleaning.sheets.asking import ask
from labnoise.cleaning.sheets.checks import Checks, notes_on
from labnoise.cleaning.sheets.ids import as_drawn, id_order, ids_of, with_row_index
from labnoise.cleaning.sheets.sheet import Verdicts
from labnoise.cleaning.sheets.words import BLANK
from labnoise.data.dataset.arguments import as_dataset
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.readable import readable_columns
from labnoise.data.dataset.row_index import index_of
from labnoise.data.tables.coded import GAP, Coded
from labnoise.data.tables.columns import column_named, find_column
from labnoise.data.tables.frames import as_pandas
from labnoise.errors import InputError, listed, unknown_name
from labnoise.result import Result
from labnoise.stats.arrays import Ints
from labnoise.stats.estimate import Estimate
from labnoise.stats.seeding import rng_for

FIRST_ROUND = 200
SAMPLES = ("stratified", "random")


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Result):
    """Every estimate is about the whole test set, and takes settled verdicts to be right.

    Where the data has changed, that means the `n_rows` of the first draw that are still there, and
    the old labels are those that they had then.

    Attributes:
        models: By name, the one that seems best first.
        ceiling: What a perfect model would score against the old labels.
        agreement: Between the first two people.
        sheets: Each person's sheet, with any new rows appended. Each line has its row's pandas
            index.
        skipped, unsure, disputed: Ids of the rows that widen the intervals.
        set_aside: Ids of the drawn rows whose content has changed. They widen the intervals too.
        classes: Those that a verdict may name: the labels', and any that only a model has.
        waiting: The positions of the drawn rows on which someone has no verdict yet.
        n_added: Rows drawn by this call.
        n_uncovered: Labelled rows that came after the first draw, and are in no figure.
        old_labels: The name under which the old labels are among the `models`, if they are.
    """

    page: ClassVar[str] = "audit"

    models: Mapping[str, Score]
    comparisons: tuple[ModelComparison, ...]
    ceiling: Estimate
    reviewers: tuple[Reviewer, ...]
    agreement: Estimate
    sheets: tuple[Verdicts, ...]
    classes: Coded
    sample: str
    n_rows: int
    n_drawn: int
    n_reached: int
    waiting: Ints
    n_added: int
    n_uncovered: int
    old_labels: str | None
    set_aside: tuple[Any, ...]
    skipped: tuple[Any, ...]
    unsure: tuple[Any, ...]
    disputed: tuple[Any, ...]
    dataset: Dataset
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Audit: {self.n_reached} of {self.n_drawn} rows checked>"

    @property
    def label_error(self) -> Estimate:
        """The share of the old labels that are wrong."""
        right = self.ceiling
        if right.value is None or right.low is None or right.high is None:
            return right
        return Estimate.of(1 - right.value, 1 - right.high, 1 - right.low)

    @property
    def verdicts(self) -> Verdicts:
        """The first person's sheet. Pass `verdicts.filled(answers)` to the next call."""
        return self.sheets[0]

    @property
    def frame(self) -> pd.DataFrame:
        return self.verdicts.sheet


def audit(
    data: Any,
    label: Any = None,
    *,
    prediction: Any = None,
    verdicts: Any = None,
    next: int | None = None,
    sample: str | None = None,
    show: Sequence[str] = (),
    ignore: Sequence[str] = (),
    seed: int = 0,
    **reading: Any,
) -> Audit:
    """Draw a blind sheet of test rows, and estimate true accuracies from the verdicts on it.

    Args:
        data: A frame, a folder of images, a `Dataset`, or None when `label` is an array.
        prediction: Column names, a mapping from model name to predictions, or one array.
            Name the label column too, to compare the models with the old labels.
        verdicts: `result.verdicts.filled(answers)`, or a list of those, one for each person.
        next: Rows to add: by default 200 to a new sheet, and none after that.
        sample: `stratified` (the default) or `random`. A sheet keeps the one that it began with.
        show: The columns that reviewers see; a name may hold `*` and `?`. It is needed unless the
            data has images, or only one text, or nothing, beside its ids, labels and predictions.
        reading: Any keyword of `as_dataset`, such as `id`. Any one model's `probabilities` narrow
            the intervals, and favour no model.
    """
    if sample not in (None, *SAMPLES):
        raise unknown_name("sample", sample, SAMPLES)
    if next is not None and (not isinstance(next, int | np.integer) or next < 0):
        raise InputError(f"--next must be a whole number from 0 up, but is {next!r}.")
    show, ignore = column_names(show), column_names(ignore)
    table = as_pandas(data)
    if isinstance(table, pd.DataFrame):
        # Predictions are no features, and may change without changing the data.
        own = find_column(table, label) if isinstance(label, str | int) else None
        named = [column_named(table, name, "--prediction") for name in column_names(prediction)]
        ignore += [name for name in named if name != own]
    dataset = as_dataset(table, label, ignore=ignore, **reading)
    if table is not data:  # the converted table's index is not the user's
        dataset = replace(dataset, index=index_of(label))
    dataset = as_drawn(dataset, *(verdicts if isinstance(verdicts, list | tuple) else [verdicts]))
    if dataset.images and dataset.images.class_depth is not None and is_unset(prediction):
        prediction = dataset.label_column  # a folder has no column to hold a model's
    predictions = read_predictions(dataset, prediction)
    people = read_sheets(verdicts, dataset, predictions.classes)
    longest = max(people, key=lambda checks: checks.n_rounds)
    order = id_order(dataset)
    scope = _scope(dataset, predictions, people, longest, sample)
    if predictions.old_labels:
        codes = np.where(predictions.is_model[:, None], predictions.codes, scope.given)
        predictions = replace(predictions, codes=codes)

    drawn = longest.rows[(longest.rounds > 0) & (scope.given[longest.rows] != GAP)]
    wanted = (0 if longest.n_rounds else FIRST_ROUND) if next is None else int(next)
    rng = rng_for("audit", seed, longest.n_rounds)
    new, probabilities = draw(scope.design, drawn, wanted, order, rng)
    notes = [*predictions.notes, *_notes(people, scope, dataset, wanted - len(new))]
    if changed := changed_models(dataset, predictions, longest.verdicts.record):
        notes.append(
            f"The predictions of {listed(changed)} have changed since the rows were drawn. The "
            "figures hold for the new ones, unless the model was tuned on these verdicts."
        )

    record = longest.verdicts.record
    if len(new) or any(c.n_rounds < longest.n_rounds or len(c.absent) for c in people):
        names, hides_ids, said = blind_columns(dataset, predictions, longest, order, show)
        content = readable_columns(dataset, names)[names]
        if len(new):
            facts = {"models": predictions.digests(order), "shown": names}
            facts |= {} if record else scope.design.as_facts(order)
            unasked = replace(longest, rows=drawn)
            record = ask(
                unasked, dataset, new, probabilities=probabilities, facts=facts, hide_ids=hides_ids
            ).record
            notes += said
        if record:
            people = [catch_up(c, dataset, predictions.classes, content, record) for c in people]
    for checks in people:  # a blind verdict holds whatever the label has become
        entries = replace(checks.entries, is_relabelled=np.zeros(len(checks.entries.ids), bool))
        notes += notes_on(replace(checks, entries=entries), dataset)
    return _result(dataset, predictions, scope, people, len(new), notes)


def _scope(
    dataset: Dataset,
    predictions: Predictions,
    people: list[Checks],
    longest: Checks,
    sample: str | None,
) -> Scope:
    given = dataset.labels.codes
    if not longest.n_rounds:
        if sample == "random":
            return Scope(plain_design(given), given)
        models = predictions.codes[predictions.is_model]
        models = models if len(models) else predictions.codes
        return Scope(stratified_design(given, models, dataset.probabilities), given)
    sheets = [drawn_codes(checks, int((longest.entries.rounds > 0).sum())) for checks in people]
    scope = scope_of(dataset, predictions.classes, longest, sheets)
    if sample not in (None, began := SAMPLES[scope.design.is_plain]):
        raise InputError(
            f"This sheet began as a {began} sample, and must go on as one. "
            "Leave out --sample, or name a new file with --verdicts."
        )
    return scope


def _notes(people: list[Checks], scope: Scope, dataset: Dataset, n_short: int) -> list[str]:
    notes = []
    if n_unlabelled := int(((scope.given == GAP) & (dataset.labels.codes == GAP)).sum()):
        notes.append(f"Rows with no label are left out of every figure ({n_unlabelled:,}).")
    if scope.n_new:
        notes.append(
            f"Rows that came after the first draw are left out of every figure ({scope.n_new:,}). "
            "To cover them, start a new sheet."
        )
    if scope.n_gone:
        notes.append(f"Rows removed since the first draw are in no figure ({scope.n_gone:,}).")
    if n_lost := len(scope.design.lost_strata):
        notes.append(
            f"Checked rows seem to have been removed for their verdicts ({n_lost:,}), while "
            "unchecked rows like them remain. The intervals allow for that, so go by them rather "
            "than by the central figures."
        )
    if scope.n_relabelled:
        notes.append(
            f"Labels have changed since the first draw ({scope.n_relabelled:,}). In every figure, "
            "the old labels are those of that draw."
        )
    if n_unasked := sum(int((checks.rounds == 0).sum()) for checks in people):
        notes.append(f"Rows added by hand are no random sample, and not used ({n_unasked:,}).")
    if n_short:
        notes.append(f"Every {'other' if scope.n_new else 'labelled'} row is now on the sheet.")
    return notes


def _result(
    dataset: Dataset,
    predictions: Predictions,
    scope: Scope,
    people: list[Checks],
    n_added: int,
    notes: list[str],
) -> Audit:
    entries, design = max(people, key=lambda checks: checks.n_rounds).entries, scope.design
    rows = entries.rows[entries.rounds > 0]
    is_covered = np.append(scope.given, GAP)[rows] != GAP
    drawn, is_changed = rows[is_covered], entries.is_changed[entries.rounds > 0][is_covered]
    verdicts = [drawn_codes(checks, len(rows))[is_covered] for checks in people]
    estimator = Estimator(scope, drawn, verdicts)
    scores, settled, ids = estimator.scores(predictions), estimator.settled, ids_of(dataset)
    ranked = sorted(
        scores, key=lambda n: (-(scores[n].accuracy.value or 0), -scores[n].measured, n)
    )
    return Audit(
        models={name: scores[name] for name in ranked},
        comparisons=tuple(estimator.comparisons(predictions, ranked)),
        ceiling=estimator.ceiling(),
        reviewers=tuple(estimator.reviewer(person) for person in range(len(people))),
        agreement=estimator.mutual_agreement(),
        sheets=tuple(with_row_index(checks.verdicts, dataset) for checks in people),
        sample=SAMPLES[design.is_plain],
        classes=predictions.classes,
        n_rows=int(design.sizes.sum()),
        n_drawn=len(drawn),
        n_reached=int(settled.reached.sum()),
        waiting=drawn[(np.array(verdicts) == BLANK).any(axis=0)],
        n_added=n_added,
        n_uncovered=scope.n_new,
        old_labels=predictions.old_labels,
        set_aside=tuple(ids.iloc[drawn[is_changed]]),
        skipped=tuple(ids.iloc[drawn[settled.skipped]]),
        unsure=tuple(ids.iloc[drawn[settled.unsure & ~is_changed]]),
        disputed=tuple(ids.iloc[drawn[settled.disputed]]),
        dataset=dataset,
        notes=tuple(dict.fromkeys(notes)),
    )
