"""Hand out the rows to check next, and say what the verdicts so far show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from labnoise.cleaning.find.find import Findings, find
from labnoise.cleaning.review.finder_output import FinderOutput, from_findings
from labnoise.cleaning.review.forecast import expected_yield, is_time_to_stop
from labnoise.cleaning.review.inference import Inference, infer_labels
from labnoise.cleaning.review.posterior import fit_posterior
from labnoise.cleaning.review.remaining import pool_facts, remaining_wrong
from labnoise.cleaning.review.scope import scope_of
from labnoise.cleaning.review.selection import select_rows, sheet_lines, unasked
from labnoise.cleaning.sheets.asking import ask, with_lost_rounds
from labnoise.cleaning.sheets.checks import Checks, as_checks
from labnoise.cleaning.sheets.ids import as_drawn, id_order, with_row_index
from labnoise.cleaning.sheets.sheet import Verdicts
from labnoise.cleaning.sheets.words import BLANK
from labnoise.data.dataset.arguments import as_dataset
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.giveaways import giveaways_in, without_giveaways
from labnoise.data.dataset.readable import readable_columns
from labnoise.data.tables.coded import GAP
from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError
from labnoise.result import Result
from labnoise.stats.arrays import Ints
from labnoise.stats.estimate import Estimate
from labnoise.threads import one_thread

USUAL_ROUND = 10
FINDER_OPTIONS = ("model", "rule", "count")  # the other keywords of `find` go to `as_dataset`


@dataclass(frozen=True, eq=False, repr=False)
class Review(Result):
    """The state of a review. Pass it back to `review` or `apply` in place of the data.

    Attributes:
        verdicts: The sheet, with the `n_added` new rows at its end. Each line has its row's
            pandas index.
        checks: The verdicts as they were read, before those rows were added.
        waiting: The positions of the rows on the sheet that have no verdict yet, new ones too.
        remaining_wrong: In rows, among those that no verdict has settled.
        n_random: The random rows with a verdict that it rests on.
        n_uncovered: Rows that `remaining_wrong` says nothing about, because they were added or
            relabelled after its random rows were drawn.
        n_left: Unchecked rows that were removed or relabelled since. They widen the interval.
        next_yield: The mistakes to expect in the next `next_size` rows: those that are waiting,
            or else another round like the last.
        stop: Whether further checks would find too little to be worth making.
        inference: What `apply(infer=True)` would do now.
    """

    page = "review"

    finder_output: FinderOutput
    verdicts: Verdicts
    checks: Checks
    n_added: int
    waiting: Ints
    remaining_wrong: Estimate
    n_random: int
    n_uncovered: int
    n_left: int
    next_size: int
    next_yield: Estimate
    stop: bool
    inference: Inference

    def __repr__(self) -> str:
        return f"<Review: {self.n_found} wrong labels found, {self.n_waiting} rows waiting>"

    @property
    def dataset(self) -> Dataset:
        return self.finder_output.dataset

    @property
    def n_waiting(self) -> int:
        return len(self.waiting)

    @property
    def frame(self) -> pd.DataFrame:
        return self.verdicts.sheet

    @property
    def n_found(self) -> int:
        """Rows whose verdict overrules the label that they had, or removes the row."""
        return int(self.checks.entries.is_wrong.sum())


def review(
    data: Any,
    label: Any = None,
    *,
    verdicts: Any = None,
    next: int = 0,
    random: float | str | None = None,
    show: Sequence[str] = (),
    seed: int = 0,
    **options: Any,
) -> Review:
    """Learn from the verdicts so far, and add the `next` rows to the sheet.

    Args:
        data: What `find` takes. An earlier `Review`, or `Findings`, saves finding again.
        verdicts: The last result's `.verdicts`, filled in. With a `Review` as `data`, the edited
            sheet or a mapping from id to verdict will do.
        random: The share of the new rows to draw at random. More narrow `remaining_wrong` and
            find fewer mistakes. By default a fifth of the first 100 rows, then a twentieth.
        show: The columns that the reviewer sees, if not the features.
        options: Any keyword of `find`, and so of `as_dataset`.
    """
    if not isinstance(next, Integral) or next < 0:
        raise InputError(f"--next must be a number of rows, such as 10, but is {next!r}.")
    share = None if random is None else parse_share(random, "share for --random")
    dataset, verdicts = resume(data, label, verdicts, options)
    checks = as_checks(verdicts, dataset, "review")
    content = readable_columns(dataset, [show] if isinstance(show, str) else show)
    found = find_or_reuse(data, dataset, options)
    with one_thread():
        posterior = fit_posterior(found, checks)
        lines = partial(sheet_lines, found, content, posterior)
        asked, is_random = checks.rows, checks.is_random
        checks = with_lost_rounds(checks, dataset, lambda lost: lines(asked[lost], is_random[lost]))

        # Without `next`, a round is still selected, to forecast what it would find.
        last_size = int((checks.rounds == max(checks.n_rounds, 1)).sum()) or USUAL_ROUND
        size = next or last_size
        rows, drawn = select_rows(found, posterior, checks, size, random=share, seed=seed)
        sheet, added = checks.verdicts, rows[:next]
        if next:
            shown, facts = lines(rows, ~np.isnan(drawn)), pool_facts(checks)
            sheet = ask(checks, dataset, rows, shown=shown, probabilities=drawn, facts=facts)

        blank = checks.rows[(checks.codes == BLANK) & (found.given[checks.rows] != GAP)]
        blank = blank[~np.isin(blank, [*checks.absent, *checks.set_aside])]
        waiting = np.concatenate([blank, added])
        upcoming = waiting if len(waiting) else rows
        scope = scope_of(dataset, checks)
        remaining = remaining_wrong(checks, scope, posterior.wrong)
        p_wrong = posterior.wrong[np.concatenate([blank, unasked(found, checks)])]
        return Review(
            finder_output=found,
            verdicts=with_row_index(sheet, dataset),
            checks=checks,
            n_added=len(added),
            waiting=waiting,
            remaining_wrong=remaining,
            n_random=int((scope.sampled & checks.entries.is_answered).sum()),
            n_uncovered=scope.n_uncovered,
            n_left=scope.n_left,
            next_size=len(upcoming),
            next_yield=expected_yield(found, posterior, checks, upcoming),
            stop=is_time_to_stop(checks, remaining, p_wrong),
            inference=infer_labels(found, posterior, checks),
        )


def resume(data: Any, label: Any, verdicts: Any, options: Mapping[str, Any]) -> tuple[Dataset, Any]:
    """The dataset and the verdicts, where `data` may be an earlier result that holds both."""
    reading = {name: value for name, value in options.items() if name not in FINDER_OPTIONS}
    if isinstance(verdicts, Review):
        verdicts = verdicts.verdicts
    if not isinstance(data, Review | Findings | FinderOutput):
        dataset = as_dataset(data, label, **reading)
        if dataset.ids is None and dataset.table is not None and "id" in dataset.table:
            raise InputError(
                "Row numbers would be mistaken for the column 'id'. Name it with --id."
            )
        return as_drawn(dataset, verdicts), verdicts
    if isinstance(data, Review) and not isinstance(verdicts, Verdicts):
        verdicts = data.verdicts if verdicts is None else data.verdicts.filled(verdicts)
    return as_drawn(as_dataset(data.dataset, label, **reading), verdicts), verdicts


def find_or_reuse(data: Any, dataset: Dataset, options: Mapping[str, Any]) -> FinderOutput:
    """What `data` already holds, unless `options` say how to run `find`."""
    finder = {name: value for name, value in options.items() if name in FINDER_OPTIONS}
    if finder or not isinstance(data, Review | Findings | FinderOutput):
        data = find(dataset, **finder)
    if isinstance(data, Findings):
        with one_thread():
            return from_findings(
                replace(data, dataset=without_giveaways(dataset, giveaways_in(data.dataset)))
            )
    found = data.finder_output if isinstance(data, Review) else data
    if found.dataset.by_position != dataset.by_position:
        return replace(found, dataset=dataset, order=id_order(dataset))
    return found
