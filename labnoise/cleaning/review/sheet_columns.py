"""What the reviewer sees of each row."""

import numpy as np
import pandas as pd

from labnoise.cleaning.review.posterior import Belief
from labnoise.cleaning.review.selection import Batch
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.tables.coded import GAP

OWN_COLUMNS = ("label", "suggested", "verdict")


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
