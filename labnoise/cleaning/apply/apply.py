"""Make a corrected copy of the data from the verdicts, with a log of each change."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labnoise.cleaning.apply.corrections import Corrections, correct_table, decide_corrections
from labnoise.cleaning.apply.removal import rows_to_remove
from labnoise.cleaning.review.inference import Inference, infer_labels
from labnoise.cleaning.review.posterior import fit_posterior
from labnoise.cleaning.review.review import find_or_reuse, resume
from labnoise.cleaning.sheets.checks import Checks, as_checks
from labnoise.cleaning.sheets.ids import ids_of
from labnoise.data.dataset.column_kinds import LeftOut
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.row_index import with_index
from labnoise.data.tables.coded import count_codes
from labnoise.data.tables.shares import parse_share
from labnoise.errors import InputError
from labnoise.result import Result
from labnoise.threads import one_thread


@dataclass(frozen=True, eq=False, repr=False)
class Corrected(Result):
    """A corrected copy.

    Attributes:
        frame: The user's table in its own order and with its index, without the rows that were
            removed; always a pandas frame. For arrays, the id and the label of each row that was
            kept.
        inference: None unless it was asked for.
        trust: The finder's trust in its flags, if flagged rows were removed.
        n_escaped: The cells that gained an apostrophe, where a CSV copy was written.
        n_missing: The images that were not there to copy, where a folder was written.
    """

    page = "apply"

    dataset: Dataset
    frame: pd.DataFrame
    checks: Checks
    changes: Corrections
    inference: Inference | None
    trust: str | None
    n_escaped: int = 0
    n_missing: int = 0

    def __repr__(self) -> str:
        return f"<Corrected: {len(self.log)} changes, {len(self.frame)} rows>"

    @property
    def log(self) -> pd.DataFrame:
        """A line per change: the id, `old_label`, `new_label`, `action`, `source`, `confidence`."""
        labels, changes = self.dataset.labels, self.changes
        rows = np.flatnonzero(changes.source != "")
        lines = {
            "old_label": labels.decode(labels.codes[rows]),
            "new_label": labels.decode(changes.codes[rows]),
            "action": np.where(changes.kept[rows], "relabelled", "removed"),
            "source": changes.source[rows],
            "confidence": changes.confidence[rows].round(4),
        }
        ids = ids_of(self.dataset).iloc[rows].reset_index(drop=True)
        return with_index(pd.concat([ids, pd.DataFrame(lines)], axis=1), self.dataset.index, rows)

    @property
    def by_class(self) -> pd.DataFrame:
        """Each `label`'s rows `before` and `after`, and those `gained`, `lost` and `removed`."""
        given, new, kept = self.dataset.labels.codes, self.changes.codes, self.changes.kept
        moved = kept & (new != given)
        parts = {
            "before": given,
            "gained": new[moved],
            "lost": given[moved],
            "removed": given[~kept],
            "after": new,
        }
        n_classes = self.dataset.labels.n_names
        counts = {name: count_codes(codes, n_classes) for name, codes in parts.items()}
        return pd.DataFrame({"label": self.dataset.labels.names, **counts})

    @property
    def stale_columns(self) -> list[str]:
        """Those that copied the label, and still hold the old one where it was corrected."""
        has_moved = (self.changes.kept & (self.changes.source != "")).any()
        copies = [str(one.name) for one in self.dataset.columns if one.reason is LeftOut.LABEL_COPY]
        return copies if has_moved else []


def apply(
    data: Any,
    label: Any = None,
    *,
    verdicts: Any = None,
    infer: bool = False,
    remove_flagged: bool = False,
    max_class_loss: float | str | None = None,
    **options: Any,
) -> Corrected:
    """Correct a copy of the data. By default only verdicts change it.

    Args:
        data, verdicts, options: As for `review`. The verdicts may also be an audit's, or your own
            frame of ids and `verdict`, or a mapping from id to verdict.
        infer: Also correct unreviewed rows, if the verdicts show that this fixes more labels than
            it breaks.
        remove_flagged: Instead, remove the rows that `find` flags and no verdict has settled.
        max_class_loss: The largest share of a class that this may remove. Without it, a large
            loss in one class is refused.
    """
    if infer and remove_flagged:
        raise InputError("--infer corrects suspect rows and --remove-flagged drops them. Pick one.")
    limit = None if max_class_loss is None else parse_share(max_class_loss, "--max-class-loss")
    dataset, verdicts = resume(data, label, verdicts, options)
    if verdicts is None and not remove_flagged:
        raise InputError("There is nothing to apply. Give the sheet of a review as --verdicts.")
    # With no verdicts to match, an index may repeat its labels.
    checks = as_checks(
        verdicts, replace(dataset, index=None) if verdicts is None else dataset, None
    )
    inference, flagged, trust = None, None, None
    if infer or remove_flagged:
        found = find_or_reuse(data, dataset, options)
        dataset = replace(dataset, columns=found.dataset.columns)
        if remove_flagged:
            flagged, trust = rows_to_remove(found, checks, limit), found.trust
        else:
            with one_thread():
                inference = infer_labels(found, fit_posterior(found, checks), checks)
    changes = decide_corrections(dataset.labels.codes, checks, inference, flagged)
    return Corrected(
        dataset=dataset,
        frame=correct_table(dataset, changes),
        checks=checks,
        changes=changes,
        inference=inference,
        trust=trust,
    )
