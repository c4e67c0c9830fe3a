"""Make a corrected copy of the data from the verdicts, with a log of each change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labnoise.cleaning.apply.corrections import Corrections, corrected_table, corrections
from labnoise.cleaning.review.inference import Inference, infer_labels
from labnoise.cleaning.review.posterior import believe
from labnoise.cleaning.review.review import clues_for, resumed
from labnoise.cleaning.sheets import Checks, as_checks
from labnoise.cleaning.sheets.ids import ids_of
from labnoise.data.dataset.dataset import Dataset
from labnoise.errors import InputError
from labnoise.result import Result
from labnoise.threads import one_thread


@dataclass(frozen=True, eq=False, repr=False)
class Corrected(Result):
    """A corrected copy.

    Attributes:
        frame: The user's table in its own order, without the rows that were removed. For arrays,
            the id and the label of each row that was kept.
        inference: None unless it was asked for.
        trust: The finder's trust in its flags, if flagged rows were removed.
    """

    page = "apply"

    dataset: Dataset
    frame: pd.DataFrame
    checks: Checks
    changes: Corrections
    inference: Inference | None
    trust: str | None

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
        return pd.concat([ids, pd.DataFrame(lines)], axis=1)


def apply(
    data: Any,
    label: Any = None,
    *,
    verdicts: Any = None,
    infer: bool = False,
    remove_flagged: bool = False,
    id: Any = None,
    group: Any = None,
    ignore: Sequence[str] = (),
    probabilities: Any = None,
    spellings: str | None = None,
    **finder: Any,
) -> Corrected:
    """Correct a copy of the data. By default only verdicts change it.

    Args:
        data, verdicts, finder: As for `review`. The verdicts may also be an audit's, or your own
            frame of ids and `verdict`, or a mapping from id to verdict.
        infer: Also correct unreviewed rows, if the verdicts show that this fixes more labels than
            it breaks.
        remove_flagged: Instead, remove the rows that `find` flags and no verdict has settled.
    """
    if infer and remove_flagged:
        raise InputError("--infer corrects suspect rows and --remove-flagged drops them. Pick one.")
    roles = {"id": id, "group": group, "ignore": ignore, "probabilities": probabilities}
    dataset, verdicts = resumed(data, label, verdicts, spellings=spellings, **roles)
    if verdicts is None and not remove_flagged:
        raise InputError("There is nothing to apply. Give the sheet of a review as --verdicts.")
    checks = as_checks(verdicts, dataset, None)
    inference, flagged, trust = None, None, None
    if infer or remove_flagged:
        clues = clues_for(data, dataset, finder)
        if remove_flagged:
            flagged, trust = clues.flagged, clues.trust
        else:
            with one_thread():
                inference = infer_labels(clues, believe(clues, checks), checks)
    changes = corrections(dataset.labels.codes, checks, inference, flagged)
    return Corrected(dataset, corrected_table(dataset, changes), checks, changes, inference, trust)
