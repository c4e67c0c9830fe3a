"""What the reviewer sees of each row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from labnoise.cleaning.review.posterior import Belief
from labnoise.cleaning.review.selection import Batch
from labnoise.data.dataset.column_kinds import LeftOut
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.readable import asked_for, content_table, readable
from labnoise.data.tables.coded import GAP

OWN_COLUMNS = ("label", "suggested", "verdict")


def content_of(dataset: Dataset, show: Sequence[str]) -> pd.DataFrame:
    """The columns in `show`, or else the features, with words before numbers."""
    table = content_table(dataset)
    if show:
        return table[asked_for(table, show)]
    if dataset.table is None:
        return table[readable(table, list(table.select_dtypes("number")))]
    # File names and links are no use to the finder, but may be just what a reviewer needs.
    uses = {c.name: c.use for c in dataset.columns if c.reason in (None, LeftOut.ID)}
    names = [name for name in table if name in uses]
    return table[readable(names, [name for name in names if uses[name] == "numeric"])]


def lines_for(
    dataset: Dataset, content: pd.DataFrame, belief: Belief, batch: Batch
) -> pd.DataFrame:
    """The sheet's columns for a batch. A random row gets no suggestion to sway its verdict."""
    labels = dataset.labels
    suggested = np.where(np.isnan(batch.chances), belief.chances[batch.rows].argmax(axis=1), GAP)
    cells = (labels.decode(labels.codes[batch.rows]), labels.decode(suggested), None)
    own = pd.DataFrame(dict(zip(OWN_COLUMNS, cells, strict=True)))
    theirs = content.iloc[batch.rows].reset_index(drop=True)
    theirs = theirs.rename(columns=lambda n: f"{n} (data)" if n in OWN_COLUMNS else n)
    return pd.concat([own, theirs], axis=1)
