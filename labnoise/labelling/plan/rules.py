"""The rules of a batch: its version of the instructions, their gold, and the classes on offer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.batch_order import version_ranks
from labnoise.data.tables.cells import as_series, trimmed
from labnoise.data.tables.coded import Coded
from labnoise.data.tables.columns import as_list
from labnoise.data.tables.labels import among
from labnoise.data.tables.missing import AND_OTHERS
from labnoise.errors import InputError, flags, listed
from labnoise.labelling.plan.ledger import Ledger

MAX_RATINGS = 12


@dataclass(frozen=True)
class Rules:
    """
    Attributes:
        versions: Of the instructions, so far. The last is this batch's.
        classes: Those that the user named, now or for an earlier batch.
    """

    versions: tuple[str, ...]
    classes: tuple[str, ...]

    @property
    def instructions(self) -> str | None:
        return self.versions[-1] if self.versions else None


def rules_of(past: Ledger, instructions: object, classes: Any) -> Rules:
    """What is not given stays as in the last batch."""
    if instructions is not None and not str(instructions).strip():
        raise InputError("--instructions is empty. Name the version, or leave the flag out.")
    versions = [batch.instructions for batch in past.batches if batch.instructions]
    versions += [] if instructions is None else [str(instructions).strip()]
    named = trimmed(as_series(as_list(classes))).dropna().unique().tolist()
    if not named and past.batches:
        named = list(past.batches[-1].classes)
    latest_first = dict.fromkeys(reversed(versions))
    return Rules(tuple(reversed(latest_first)), () if AND_OTHERS in named else tuple(named))


def gold_in_force(gold: pd.DataFrame, ids: str, column: str, rules: Rules) -> pd.DataFrame:
    """Each item's rows from the latest version that is no newer than the batch's."""
    written = trimmed(gold[column])
    names = written.dropna().unique().tolist()
    if names and not rules.versions:
        raise InputError(
            f"The gold has labels by version of the instructions ({listed(names, 5)}).",
            {flags(instructions=name): "this batch is under it" for name in names[:5]},
        )
    ranks = dict(zip(names, version_ranks(names, rules.versions), strict=True))
    since = written.map(ranks).astype(float).fillna(-np.inf)
    since = since.where(since <= len(rules.versions) - 1)
    kept = since == since.groupby(trimmed(gold[ids]), dropna=False).transform("max")
    if not kept.any():
        raise InputError(
            f"All the gold is for later instructions than {rules.instructions!r}:"
            f" {listed(names, 5)}. Name this batch's version with --instructions."
        )
    return gold[kept].drop(columns=column)


def classes_on_offer(rules: Rules, gold: Coded) -> tuple[str, ...]:
    """Those that were named; else the gold's, if it looks as though it has them all."""
    names = pd.Series(gold.names.astype(str))
    if rules.classes:
        return (*rules.classes, *names[~among(names, list(rules.classes))])
    numbers = pd.to_numeric(names, errors="coerce").to_numpy(float)
    has_gaps = not np.isnan(numbers).any() and (
        len(names) > MAX_RATINGS or (np.diff(numbers) != 1).any()
    )
    return () if has_gaps or not 1 < len(names) <= len(gold.codes) / 2 else tuple(names)
