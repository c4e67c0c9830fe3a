"""One split into training and test rows, used by every case of a lab."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from labnoise.data.dataset.copies.detect import copies_in, exact_copies, joined_sets
from labnoise.data.dataset.dataset import UNGROUPED, Dataset
from labnoise.data.dataset.given import given_features
from labnoise.data.tables.cells import as_text, trimmed
from labnoise.data.tables.coded import GAP, code_ids
from labnoise.errors import InputError, listed
from labnoise.lab.holdout import hold_out_by_key, hold_out_by_position
from labnoise.models.predictions import n_rows
from labnoise.stats.arrays import Ints
from labnoise.stats.seeding import keys_of

MIN_ROWS = 20
# Fewer copies than this hardly move a score, but each would move the split as the data changes.
MIN_SHARE_VOUCHING = 0.02


@dataclass(frozen=True, eq=False)
class Features:
    train: Any
    test: Any


@dataclass(frozen=True, eq=False)
class Split:
    """The labels are class codes, and are taken as true.

    Attributes:
        features: As in `Dataset.features`, for the built-in models.
        given: As the user gave them, for the user's own models.
        train_rows: Where each training row stands in the data set. Rows with ids go by their ids.
        train_units: Rows of one group, and copies of one row, share a number.
        train_id_hashes: A hash of each training row's id, if there are ids.
    """

    features: Features
    given: Features
    train_labels: Ints
    test_labels: Ints
    train_rows: Ints
    test_rows: Ints
    train_units: Ints
    test_units: Ints
    train_id_hashes: Ints | None
    test_id_hashes: Ints | None
    notes: tuple[str, ...]


def split_dataset(dataset: Dataset, seed: int) -> Split:
    """The user's own test set, or else a third of each class, with units kept whole."""
    codes, notes = dataset.labels.codes, []
    order = np.arange(len(codes))
    if dataset.ids is not None:  # so that the order of the input changes no fit
        order = np.argsort(code_ids(dataset.ids).codes)
    rows = order[codes[order] != GAP]
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"The lab needs at least {MIN_ROWS} labelled rows, but there are {len(rows)}."
        )
    if unlabelled := len(codes) - len(rows):
        lack = "no label or no readable image" if dataset.images else "no label"
        notes.append(f"Left out, for having {lack}: {unlabelled:,} of the rows.")
    given = given_features(dataset)
    keys = None if dataset.ids is None else _keys(dataset.ids)
    units, remarks = _units(dataset)
    if dataset.is_test is not None:
        is_test = dataset.is_test[rows]
    elif keys is None:
        is_test = hold_out_by_position(codes[rows], units[rows], seed)
    else:
        is_test = hold_out_by_key(codes[rows], units[rows], _group_keys(dataset, keys)[rows], seed)
    train, test = rows[~is_test], rows[is_test]
    if len(np.unique(codes[train])) < 2:
        raise InputError("The lab needs at least two classes among the training rows.")
    if len(test) == 0:
        raise InputError("No labelled row is left to test on. Give more groups, or --test.")
    for side, own in (("training", train), ("test", test)):
        if len(absent := np.setdiff1d(codes[rows], codes[own])):
            remarks.append(f"The {side} rows have no {listed(dataset.labels.names[absent])}.")
    if keys is not None:  # numbered by their first row in the order of the ids
        units[rows] = pd.factorize(units[rows])[0]
    features = _sides((dataset.features,), train, test)
    return Split(
        features=features,
        given=_sides(given, train, test) if dataset.given else features,
        train_labels=codes[train],
        test_labels=codes[test],
        train_rows=train,
        test_rows=test,
        train_units=units[train],
        test_units=units[test],
        train_id_hashes=None if keys is None else keys[train],
        test_id_hashes=None if keys is None else keys[test],
        notes=(*notes, *remarks),
    )


def _units(dataset: Dataset) -> tuple[Ints, list[str]]:
    """A number for each row, shared by rows that must stay together; and notes."""
    has_columns = getattr(dataset.features, "shape", ())[1:2] != (0,)
    copies = exact_copies(dataset.features) if has_columns else np.arange(dataset.n_rows)
    units = copies if dataset.groups is None else joined_sets(copies, dataset.groups.codes)
    if dataset.is_test is not None or not has_columns:
        return units, []
    codes, notes = dataset.labels.codes, []
    alone = np.arange(dataset.n_rows)
    # Ids should hold every row in place, so with them a few exact copies are let be too.
    if dataset.ids is not None:
        units = alone if dataset.groups is None else joined_sets(alone, dataset.groups.codes)
    joined = joined_sets(joined_sets(units, copies), copies_in(dataset))
    # Copies that chain most rows together would leave nothing to split.
    can_split = np.bincount(joined).max() <= len(units) / 2
    if can_split and _vouching(joined, codes) - _vouching(units, codes) >= MIN_SHARE_VOUCHING:
        near = len(np.unique(joined_sets(units, copies))) - len(np.unique(joined))
        notes += [f"Near copies of a row ({near:,}) stay on its side of the split."] * (near > 0)
        units = joined
    elif dataset.ids is not None:
        return units, []
    if repeats := len(copies) - len(np.unique(copies)):
        notes.insert(0, f"Copies of a row ({repeats:,} in all) stay on its side of the split.")
    return units, notes


def _vouching(units: Ints, codes: Ints) -> float:
    """The share of rows whose label another row of their unit gives away, beyond chance."""
    units, codes = units[codes != GAP], codes[codes != GAP]
    sizes = np.bincount(units)[units]
    alike = pd.Series(codes).groupby([units, codes]).transform("size").to_numpy()
    chance = np.mean(np.bincount(codes)[codes] / len(codes))
    # The first row of a unit has nothing to be given away by.
    return float(np.mean((alike - 1 - chance * (sizes - 1)) / sizes) / (1 - chance or 1))


def _keys(names: pd.Series) -> Ints:
    return keys_of(trimmed(as_text(names)).tolist())


def _group_keys(dataset: Dataset, row_keys: Ints) -> Ints:
    """A group goes by its own name, so that a new row of it follows the old ones."""
    if (groups := dataset.groups) is None:
        return row_keys
    names = as_text(pd.Series(groups.names))
    unnamed = names.str.fullmatch(UNGROUPED, na=False).to_numpy()
    return np.where(unnamed[groups.codes], row_keys, _keys(names)[groups.codes])


def _sides(parts: tuple[Any, ...], train: Ints, test: Ints) -> Features:
    """`parts` is all the rows, or the user's training rows and their test rows."""
    offset = n_rows(parts[0]) if len(parts) > 1 else 0
    return Features(_taken(parts[0], train), _taken(parts[-1], test - offset))


def _taken(features: Any, rows: Ints) -> Any:
    if sparse.issparse(features) and features.format not in ("csr", "csc"):
        features = features.tocsr()  # not every format can be indexed
    return _safe_indexing(features, rows)
