"""Put labels in the order of their scale, and find the number behind each."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.tables.cells import recoded
from labnoise.data.tables.coded import GAP, Coded
from labnoise.data.tables.columns import as_list
from labnoise.data.tables.labels import match_labels, with_labels
from labnoise.data.tables.numbers import DecimalMark, parse_numbers
from labnoise.errors import MAX_NAMES_LISTED, InputError, flags, listed, unknown_name
from labnoise.stats.arrays import Floats, Ints


class Scale(StrEnum):
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    INTERVAL = "interval"
    RATIO = "ratio"


NUMERIC = (Scale.INTERVAL, Scale.RATIO)
MAX_FRACTIONAL_CLASSES = 12


def chosen_scale(scale: str | None, order: Sequence[Any] | None) -> Scale:
    """An order alone means an ordinal scale."""
    if scale is None:
        return Scale.NOMINAL if order is None else Scale.ORDINAL
    if str(scale).lower() not in list(Scale):
        raise unknown_name("scale", scale, [one.value for one in Scale])
    return Scale(scale.lower())


def refuse_scores_as_classes(names: pd.Index) -> None:
    """Where no scale was named. As classes, 40.7 and 40.8 are as far apart as any two."""
    if len(names) <= MAX_FRACTIONAL_CLASSES or names.dtype.kind in "iub":
        return
    numbers = parse_numbers(pd.Series(names), DecimalMark(seen="point"))[0]
    if not np.isnan(numbers).any() and (numbers % 1).any():
        raise InputError(
            f"The labels are {len(names):,} different numbers, such as {listed(names[:3])}.",
            {"--scale interval": "they are scores", "--scale nominal": "they are codes of classes"},
        )


def on_scale(
    label: Coded, scale: Scale, order: Sequence[Any] | None, mark: DecimalMark
) -> tuple[Coded, Ints, Floats | None]:
    """The labels coded in the scale's order; the new code of each old one; and their numbers."""
    if order is not None:
        if scale in NUMERIC:
            raise InputError(f"--order is for an ordinal scale, not {scale}. Drop one of the two.")
        order = as_list(order)
        ordered = _in_order(label, order)
        new_codes = match_labels(label.names, ordered)
        ranks = np.arange(ordered.n_names, dtype=float)
        values = None if scale == Scale.NOMINAL else _numbers_or(ranks, ordered.names)
    elif scale == Scale.NOMINAL:
        return label, np.arange(label.n_names), None
    else:
        numbers = _numbers(label.names, scale, mark)
        values, first, new_codes = np.unique(numbers, return_index=True, return_inverse=True)
        names = label.names[first]
        if scale != Scale.ORDINAL and names.dtype.kind not in "iuf":
            names = pd.Index(values)
        ordered = Coded(recoded(label.codes, new_codes), names, label.notes)
    return ordered, new_codes, values


def _in_order(label: Coded, order: list[Any]) -> Coded:
    label = with_labels(label, order)
    codes = match_labels(order, label)
    if (codes == GAP).any() or len(set(codes)) < len(codes):
        raise InputError(f"--order must list each label once, but is {listed(order)}.")
    if len(missing := label.names.delete(codes)):
        raise InputError(
            f"--order lacks the label {listed(missing)}. List every label, lowest first."
        )
    return label.with_only(codes)


def _numbers_or(ranks: Floats, names: pd.Index) -> Floats:
    """The labels' own numbers if they rise with the order."""
    numbers = parse_numbers(pd.Series(names), DecimalMark(seen="point"))[0]
    return numbers if np.isfinite(numbers).all() and (np.diff(numbers) > 0).all() else ranks


def _numbers(names: pd.Index, scale: Scale, mark: DecimalMark) -> Floats:
    given = pd.Series(names.astype(int) if names.dtype.kind == "b" else names)
    numbers = parse_numbers(given, mark)[0]
    if len(words := names[~np.isfinite(numbers)]):
        if scale == Scale.ORDINAL:
            raise InputError(
                f"Words have no order of their own: {listed(words)}."
                " List every label with --order, lowest first, such as --order low,mid,high."
            )
        raise InputError(
            f"The {scale} scale needs numbers, but the labels include {listed(words, 4)}."
            " Correct them, or use --scale ordinal with --order."
        )
    if scale == Scale.RATIO and (numbers < 0).any():
        raise InputError(
            f"A ratio scale has no negative values, but the labels include {numbers.min():g}.",
            {
                "--scale interval": "in place of ratio",
                flags(missing=names[numbers < 0][:MAX_NAMES_LISTED].tolist()): "it is no answer",
            },
        )
    return numbers
