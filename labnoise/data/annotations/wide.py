"""A row per item and a column per annotator."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.roles import NO_ANSWER, Roles
from labnoise.data.annotations.times import with_times_read
from labnoise.data.tables.cells import is_text
from labnoise.data.tables.coded import code_ids
from labnoise.data.tables.columns import find_column, folded_name
from labnoise.data.tables.numbers import GAP_WORDS, decimal_mark
from labnoise.data.tables.origin import renumbered
from labnoise.data.tables.spellings import folded
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, listed

ITEM_NAME = re.compile(r"(?i)unnamed: 0|index|unit|subject|target|(.*[\W_])?id")
NOT_AN_ANNOTATOR = re.compile(
    r"(gold|truth|groundtruth|true|consensus|majority|final|prediction)(label|vote)?"
    r"|id|text|notes?|comments?|total|mean|average|agreement|unnamed:\d+"
)
SCORE = re.compile(r"[-+−]?[\d.,]+(e[-+]?\d+)?%?")
UNFILLED = ("NA", "NaN", "nan")  # what R and NumPy write where an annotator gave no answer
MIN_SHARED = 0.2
ROWS_SAMPLED = 500
MIN_ROWS_TO_TELL = 6

Samples = dict[Any, list[str]]  # some of each column's labels


def from_columns(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    if isinstance(table.columns, pd.RangeIndex):
        return _melt(table, table.index.to_series(), {})  # a bare matrix
    optional = roles.optional(table)
    item = roles.find(table, "item")
    samples = {name: _sample(column) for name, column in table.items()}
    item = _item_column(table, samples) if item is None else item
    taken = [item, *(column.name for column in optional.values())]
    rest = [name for name in table.columns if name not in taken]
    candidates = [name for name in rest if not NOT_AN_ANNOTATOR.fullmatch(folded_name(name))]
    annotators = _annotators({name: samples[name] for name in candidates})
    items = table.index.to_series() if item is None else table[item]
    rounds = [optional[role] for role in ("batch", "instructions") if role in optional]
    repeated = pd.DataFrame(
        dict(enumerate(code_ids(x).codes for x in (items, *rounds)))
    ).duplicated()
    if len(annotators) < 2 or repeated.mean() > 0.25 or _has_role_names(annotators):
        raise InputError(
            "Expected the columns item, annotator and label, or a row per item with a column per"
            f" annotator, but found {listed(table.columns)}."
            " Name the columns with --item, --annotator and --label."
        )
    notes.append(f"Read a column per annotator: {listed(annotators, 6)}.")
    if left_out := [name for name in rest if name not in annotators]:
        notes.append(f"Left out {listed(left_out, 6)}: not an annotator's answers.")
    optional.pop("seconds", None)  # a time per row belongs to no single annotator
    per_row = renumbered(table)[[column.name for column in optional.values()]]
    per_row = per_row.set_axis(list(optional), axis=1)
    per_row = with_times_read(per_row, decimal_mark(table), notes)
    long = _melt(table[annotators], items, dict(per_row.items()))
    if is_text(long["label"]) and (unfilled := long["label"].isin(UNFILLED)).any():
        notes.append(f"Read {listed(long['label'][unfilled].unique())} as no answer.")
        long["label"] = long["label"].mask(unfilled)
    return long


def _melt(table: pd.DataFrame, items: pd.Series, optional: dict[Any, pd.Series]) -> pd.DataFrame:
    """Only the filled cells, and one row for each item that has none."""
    if table.empty:
        raise InputError("There are no answers.")
    filled = table.notna().to_numpy(copy=True)
    unanswered = filled.sum(axis=1) == 0
    filled[unanswered, 0] = True
    if set(table.dtypes) <= {np.dtype(float), np.dtype(np.int64)}:
        rows, annotators = np.nonzero(filled)
        labels = pd.Series(table.to_numpy()[rows, annotators])
    else:
        annotators, rows = np.nonzero(filled.T)
        parts = [table.iloc[filled[:, at], at].to_frame("label") for at in range(table.shape[1])]
        numeric = all(dtype.kind in "iuf" for dtype in table.dtypes)
        labels = (pd.concat(parts, ignore_index=True) if numeric else stacked(parts))["label"]
    if labels.dtype.kind == "f" and not filled.all() and (labels.dropna() % 1 == 0).all():
        labels = labels.astype("Int64")  # the gaps are what made them floats
    long = pd.DataFrame({"item": items.array[rows], "annotator": table.columns[annotators]})
    return long.assign(
        label=labels,
        status=pd.Categorical.from_codes(unanswered[rows] - 1, pd.Index([NO_ANSWER])),
        **{role: column.array[rows] for role, column in optional.items()},
    )


def _item_column(table: pd.DataFrame, samples: Samples) -> Any:
    """`id`, or a first column that names or numbers the rows; None to use the frame's index."""
    if (name := find_column(table, "id")) is not None:
        return name
    first = table.iloc[:, 0]
    if ITEM_NAME.fullmatch(str(first.name)):
        return first.name
    if code_ids(first).n_names < len(first):
        return None
    apart = first.name not in _sharing_labels(samples)
    if not _are_scores(samples[first.name]):
        return first.name if apart else None
    if first.dtype.kind != "i" or len(first) < MIN_ROWS_TO_TELL:
        return None
    counts_up = (np.diff(first) == 1).all()
    return first.name if counts_up or (apart and len(first) > 3 * MIN_ROWS_TO_TELL) else None


def _annotators(samples: Samples) -> list[Any]:
    """The columns that share labels with another one; or all that hold numeric scores."""
    scores = [name for name, sample in samples.items() if _are_scores(sample)]
    sharing = _sharing_labels(samples)
    if len(scores) > 1 and set(sharing) <= set(scores):
        varied = [len(set(samples[name])) > len(samples[name]) / 2 for name in scores]
        return scores if sum(varied) > len(scores) / 2 or len(sharing) < 2 else sharing
    return sharing


def _sharing_labels(samples: Samples) -> list[Any]:
    n_users = Counter(label for sample in samples.values() for label in set(sample))
    return [
        name
        for name, sample in samples.items()
        if sample and sum(n_users[label] > 1 for label in sample) >= MIN_SHARED * len(sample)
    ]


def _are_scores(sample: list[str]) -> bool:
    return bool(sample) and all(SCORE.fullmatch(label) for label in set(sample))


def _sample(column: pd.Series) -> list[str]:
    cells = column.array[column.notna().to_numpy()]
    texts = [str(cell) for cell in cells[:: max(1, len(cells) // ROWS_SAMPLED)].tolist()]
    meaning = {text: folded(text) for text in set(texts)}
    labels = [meaning[text] for text in texts if meaning[text]]
    return [label for label in labels if label not in GAP_WORDS] or labels


def _has_role_names(annotators: list[Any]) -> bool:
    """`rater` beside `score` is a long table, even if each item has one row."""
    roles = {"rater", "judge", "coder", "user", "reviewer", "labeler", "labeller", "userid"}
    return any(folded_name(name) in roles for name in annotators)
