"""Rows with features and one label each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.dataset.column_kinds import Column, LeftOut, choose_features
from labnoise.data.dataset.measurements import refuse_measurement
from labnoise.data.dataset.own_test_set import aligned, check_test_columns, joined_features, without
from labnoise.data.dataset.pretrained import Pretrained
from labnoise.data.dataset.probabilities import from_array, from_columns
from labnoise.data.dataset.row_index import index_of, joined_index
from labnoise.data.images.folder import ID, LABEL, holds_images, read_folder
from labnoise.data.images.images import Images, read_images
from labnoise.data.tables.cells import as_series, as_text, is_text
from labnoise.data.tables.class_labels import as_whole_numbers
from labnoise.data.tables.coded import GAP, Coded, code_ids, code_names, refuse_rounded
from labnoise.data.tables.columns import check_distinct_names, column_named
from labnoise.data.tables.decoding import refuse_damaged
from labnoise.data.tables.frames import as_pandas
from labnoise.data.tables.labels import code_given_labels
from labnoise.data.tables.numbers import decimal_mark
from labnoise.data.tables.origin import first_cell, naming, origin_of
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, listed
from labnoise.stats.arrays import Bools, Floats

UNGROUPED = r"\(row \d+\)"  # how a row with no group is named


@dataclass(frozen=True, eq=False)
class Dataset:
    """Build one with `from_arrays`, `from_split`, `from_table` or `from_folder`.

    Attributes:
        features: Rows × columns. Arrays, sparse matrices and frames given to `from_arrays` or
            `from_split` stay exactly as given, for the user's own pipeline. From a table, a typed
            frame of the columns in use. polars, Arrow and Hugging Face tables become pandas ones.
        labels: The given labels, which may have gaps.
        columns: How each column of a table is used. Empty for features that stay as given.
        ids: One id per row, unique, named after the user's id column; None if there is none.
        groups: Rows of one group are always on the same side of a split or a fold.
        probabilities: Rows × classes, out of fold, in the order of `labels.names`.
        is_test: The user's own test rows.
        table: The table as it was read, every column intact.
        label_column: The name of the label column in `table`.
        given: What the user's own model gets, where that is not `features`: one part, or the
            training rows and then the test rows. From a table, every column without a role.
        index: That of pandas input. Results keep it, and without `ids` verdicts go by it. The lab
            never looks at it.
        by_position: Verdicts go by position instead, as on a sheet of format 1.
        use: Columns to learn from, even if they look like ids or give the label away.
        images: Among the `features`, each stands as the digest of its bytes.
        annotators: Who gave each label, with gaps where that is unknown.
        embed, encoders: As in `from_table`.
        pretrained: The vectors, once a model has needed them.
    """

    features: Any
    labels: Coded
    columns: tuple[Column, ...] = ()
    ids: pd.Series | None = None
    groups: Coded | None = None
    probabilities: Floats | None = None
    is_test: Bools | None = None
    table: pd.DataFrame | None = None
    label_column: str | None = None
    notes: tuple[str, ...] = ()
    given: tuple[Any, ...] = ()
    index: pd.Index | None = None
    by_position: bool = False
    use: tuple[str, ...] = ()
    images: Images | None = None
    annotators: Coded | None = None
    embed: bool = False
    encoders: tuple[str, ...] = ()
    pretrained: Pretrained | None = None

    @property
    def n_rows(self) -> int:
        return len(self.labels.codes)

    @classmethod
    def from_arrays(
        cls,
        features: Any,
        labels: Any,
        *,
        ids: Any = None,
        groups: Any = None,
        spellings: str | None = None,
        classes: Any = None,
        missing: Any = None,
    ) -> "Dataset":
        """Rows are matched by position.

        Args:
            spellings: `merge` or `keep`, for labels such as `a` and `A`.
            classes: The labels that may occur, with `...` for any others.
            missing: The labels that stand for none, such as -1.
        """
        index, features = index_of(features, labels), as_pandas(features)
        labels = as_series(labels)
        coded = _classes(labels, spellings=spellings, classes=classes, missing=missing)
        check_length("features", features, len(coded.codes))
        if classes is None and features is not None:
            refuse_measurement(coded, labels, features)
        return with_arrays(cls(features, coded, index=index), ids, groups, None)

    @classmethod
    def from_split(
        cls,
        train_features: Any,
        train_labels: Any,
        test_features: Any,
        test_labels: Any,
        *,
        train_ids: Any = None,
        test_ids: Any = None,
        spellings: str | None = None,
        classes: Any = None,
        missing: Any = None,
    ) -> "Dataset":
        """The user's own training and test rows."""
        sides = ((train_features, train_labels), (test_features, test_labels))
        index = joined_index([index_of(*side) for side in sides])
        train_features, test_features = as_pandas(train_features), as_pandas(test_features)
        labels = as_whole_numbers(
            [as_series(part).to_frame("label") for part in (train_labels, test_labels)]
        )
        check_length("training features", train_features, len(labels[0]))
        check_length("test features", test_features, len(labels[1]))
        if labels[0].empty or labels[1].empty:
            raise InputError("The training set and the test set each need at least one row.")
        numeric = all(part["label"].dtype.kind in "iuf" for part in labels)
        joined = pd.concat(labels) if numeric else stacked(labels)
        features = joined_features(train_features, test_features)
        ids = _joined_ids(train_ids, test_ids, len(labels[0]))
        whole = cls.from_arrays(
            features,
            joined["label"],
            ids=ids,
            spellings=spellings,
            classes=classes,
            missing=missing,
        )
        is_test = np.arange(whole.n_rows) >= len(labels[0])
        return replace(whole, is_test=is_test, given=(train_features, test_features), index=index)

    @classmethod
    def from_table(
        cls,
        table: Any,
        label: str,
        *,
        id: str | None = None,
        group: str | None = None,
        ignore: Sequence[str] = (),
        use: Sequence[str] = (),
        probabilities: str | None = None,
        test: Any = None,
        image: str | None = None,
        annotator: str | None = None,
        embed: bool = False,
        encoder: str | Path | Sequence[str | Path] = (),
        spellings: str | None = None,
        classes: Any = None,
        missing: Any = None,
    ) -> "Dataset":
        """Every column that has no other role is a feature.

        The user's own model gets those columns as they are. For built-in models they are typed,
        and some are left out with a reason.

        Args:
            table: From pandas, polars, Arrow or Hugging Face `datasets`.
            id: A complete column named `id` with no repeats is used unasked; or else such a
                column of images' paths.
            use: Columns to learn from, even if they look like ids or give the label away.
            probabilities: The prefix of columns such as `p_cat` and `p_dog`.
            test: The user's own test rows, which follow those of `table`.
            image: A column of paths, which start at the table's folder, or of images' bytes.
            annotator: The column of who gave each label.
            embed: Give the built-in models a pretrained encoder's vectors of the text too.
            encoder: A model's name on the Hugging Face hub, or its folder, in place of the default
                one. A list may have one for the images and one for the text.
        """
        index = joined_index([index_of(part) for part in (table, test) if part is not None])
        table, test = as_pandas(table), as_pandas(test)
        for given in (table, test):
            if given is not None and not isinstance(given, pd.DataFrame):
                kind = f"{type(given).__module__.partition('.')[0]}.{type(given).__name__}"
                raise InputError(f"Expected a table, not {kind}. Convert it to a DataFrame first.")
        with naming(table):
            check_distinct_names(map(str, table.columns))
            label = column_named(table, label, "--label")
            image = None if image is None else column_named(table, image, "--image")
            who = None if annotator is None else column_named(table, annotator, "--annotator")
            id = _own_id(table, label, image) if id is None else column_named(table, id, "--id")
            group = None if group is None else column_named(table, group, "--group")
            ignore = [ignore] if isinstance(ignore, str) else ignore
            ignored = [column_named(table, name, "--ignore") for name in ignore]
            insisted = _insisted(table, use, taken=[label, id, group, image, who, *ignored])
            if label in (id, group, image, who):
                raise InputError(f"Column {label!r} holds the labels, and can have no other role.")
            if id is not None and id == image and not is_text(table[id]):
                raise InputError(f"Column {id!r} holds the images themselves. Leave out --id.")
            if id is not None:
                _check_ids(table[id])
        n_train, notes = len(table), list(origin_of(table).notes)
        whole = table if test is None else stacked(as_whole_numbers([table, aligned(test, table)]))
        with naming(table):
            labels = _classes(
                whole[label],
                mark=decimal_mark(whole),
                spellings=spellings,
                classes=classes,
                missing=missing,
            )
            rest = whole.drop(
                columns=[n for n in {label, id, group, image, who, *ignored} if n is not None]
            )
            matrix = None
            if probabilities is not None:
                labels, matrix, used = from_columns(rest, probabilities, labels)
                rest = rest.drop(columns=used)
            features, columns, feature_notes = choose_features(rest, labels, n_train, insisted)
            if classes is None and matrix is None:
                refuse_measurement(labels, whole[label], features)
        if test is not None:
            with naming(test):
                check_test_columns(
                    test, [label, group, image, *(n for n in rest if str(n) in features)]
                )
        images = None
        if image is not None:
            with naming(table):
                images = read_images(
                    [table, *([] if test is None else [aligned(test, table)])], image
                )
            features[str(image)] = images.digests.fillna("")
            columns.append(Column(str(image), "image"))
        columns += [Column(str(name), "left out", LeftOut.ASKED) for name in dict.fromkeys(ignored)]
        ids = None if id is None else whole[id].reset_index(drop=True)
        if ids is not None and test is not None and not _are_ids(ids):
            ids = None
            notes.append("The test rows have no ids of their own, so all rows go by position.")
        roles = [name for name in whole.columns if name not in [*rest.columns, image]]
        return cls(
            features=features,
            labels=labels,
            columns=tuple(columns),
            ids=ids,
            groups=None if group is None else _groups(whole[group]),
            probabilities=matrix,
            is_test=None if test is None else np.arange(len(whole)) >= n_train,
            table=whole,
            label_column=label,
            notes=(*notes, *feature_notes),
            given=tuple(without(part, roles) for part in (table, test) if part is not None),
            index=index,
            use=insisted,
            images=images,
            annotators=None if who is None else code_names(whole[who]),
            embed=bool(embed),
            encoders=tuple(map(str, [encoder] if isinstance(encoder, str | Path) else encoder)),
        )

    @classmethod
    def from_folder(
        cls, folder: str | Path, label: int | str | None = None, *, test: Any = None, **options: Any
    ) -> "Dataset":
        """Images, in a subfolder for each class. An image's id is its path within the folder.

        Args:
            label: The level of the classes' folders, from 1, where that is in doubt.
            test: Another such folder, of the user's own test images.
            options: Keywords of `from_table`.
        """
        level = None if label is None else str(label)
        for path in filter(None, (folder, test)):
            if not holds_images(path):
                raise InputError(
                    f"{path} is no folder of images. To read a file, use labnoise.read_table."
                )
        table, depth = read_folder(Path(folder), level)
        test = test and read_folder(Path(test), level)[0]
        dataset = cls.from_table(table, LABEL, test=test, **{**options, "id": ID, "image": ID})
        return replace(
            dataset, images=dataset.images and replace(dataset.images, class_depth=depth)
        )


def with_use(dataset: Dataset, use: Any) -> Dataset:
    """For features that are not from a table. The columns of an array go by position."""
    features = dataset.features
    if not isinstance(features, pd.DataFrame):
        features = pd.DataFrame(
            columns=range(np.shape(features)[1] if np.ndim(features) == 2 else 0)
        )
    return replace(dataset, use=_insisted(features, use, taken=[]))


def _insisted(table: pd.DataFrame, use: Any, taken: list[Any]) -> tuple[str, ...]:
    given = [use] if isinstance(use, str | int) else use
    names = [column_named(table, name, "--use") for name in given]
    if clashes := [name for name in names if name in taken]:
        raise InputError(
            f"--use names {listed(clashes)}, but the label, the id, the group and the columns in"
            " --ignore cannot be learnt from. Give each column one role."
        )
    return tuple(map(str, names))


def with_arrays(dataset: Dataset, ids: Any, groups: Any, probabilities: Any) -> Dataset:
    ids, groups, probabilities = as_pandas(ids), as_pandas(groups), as_pandas(probabilities)
    check_length("ids", ids, dataset.n_rows)
    check_length("groups", groups, dataset.n_rows)
    if ids is not None:
        ids = as_series(ids)
        _check_ids(ids := ids.rename(ids.name or "id"))
        dataset = replace(dataset, ids=ids)
    if groups is not None:
        dataset = replace(dataset, groups=_groups(groups))
    if probabilities is not None:
        labels, matrix = from_array(probabilities, dataset.labels)
        dataset = replace(dataset, labels=labels, probabilities=matrix)
    return dataset


def _joined_ids(train: Any, test: Any, n_train: int) -> pd.Series | None:
    if (train is None) != (test is None):
        raise InputError("Give both train_ids and test_ids, or neither.")
    if train is None:
        return None
    check_length("training ids", as_pandas(train), n_train)
    return stacked([as_series(part).to_frame("id") for part in (train, test)])["id"]


def _classes(values: pd.Series, **options: Any) -> Coded:
    refuse_damaged(values)
    labels = code_given_labels(values, **options)
    if not labels.n_names:
        where = "" if values.name is None else f" in column {str(values.name)!r}"
        raise InputError(f"There are no labels{where}. At least some rows need one.")
    return labels


def _groups(values: Any) -> Coded:
    """A row with no group is a group of its own."""
    groups = code_ids(values)
    alone = np.flatnonzero(groups.codes == GAP)
    if not len(alone):
        return groups
    codes = groups.codes.copy()
    codes[alone] = groups.n_names + np.arange(len(alone))
    names = [*as_text(pd.Series(groups.names)), *(f"(row {row + 1})" for row in alone)]
    return Coded(codes, pd.Index(names))


def _own_id(table: pd.DataFrame, label: Any, image: Any) -> Any:
    paths = image if image is not None and is_text(table[image]) else None
    name = next((name for name in table.columns if str(name).lower() == "id"), paths)
    return name if name not in (None, label) and _are_ids(table[name]) else None


def _are_ids(column: pd.Series) -> bool:
    return code_ids(column).n_names == len(column)


def _check_ids(column: pd.Series) -> None:
    refuse_damaged(column)
    refuse_rounded(ids := code_ids(column))
    codes = ids.codes
    if (codes == GAP).any():
        raise InputError(f"{first_cell(column, codes == GAP)}. Give every row an id.")
    if (again := pd.Series(codes).duplicated()).any():
        raise InputError(
            f"{first_cell(column, again)}, as an earlier row does. Each row needs an id of its"
            " own; for rows that belong together, use --group."
        )


def check_length(what: str, values: Any, n_labels: int) -> None:
    if values is None:
        return
    shape = getattr(values, "shape", None)
    if shape == () or not (shape or pd.api.types.is_list_like(values)):
        raise InputError(f"Expected {what} with a row per label, not {type(values).__name__}.")
    if (n_rows := shape[0] if shape else len(values)) != n_labels:
        raise InputError(f"There are {n_rows:,} rows of {what} but {n_labels:,} labels.")
