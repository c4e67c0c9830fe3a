"""Answers from the small tables in which agreement data is usually written."""

from itertools import zip_longest

import numpy as np
import pandas as pd


def from_ratings(ratings):
    """Items × annotators, with None or NaN for a gap, as a long table."""
    table = np.array(list(zip_longest(*ratings)), object).T
    item, annotator = np.nonzero(pd.notna(table))
    label = pd.Series(table[item, annotator]).infer_objects()
    return pd.DataFrame({"item": item, "annotator": annotator, "label": label})


def from_counts(counts):
    """Items × classes of votes."""
    return from_ratings([np.repeat(np.arange(len(row)), row).tolist() for row in counts])
