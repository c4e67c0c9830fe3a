"""Answers that are no class: typing errors, and ways of saying "I cannot tell"."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from labnoise.data.annotations.keys import Keys
from labnoise.data.tables.cells import as_text, distinct, is_nested, is_text, recoded, trimmed
from labnoise.data.tables.coded import GAP, Coded, code_ids, count_codes
from labnoise.data.tables.columns import as_list
from labnoise.data.tables.labels import among, code_labels
from labnoise.data.tables.missing import AND_OTHERS, MAYBE_A_CLASS, NEVER_A_CLASS, not_a_class
from labnoise.data.tables.spellings import folded
from labnoise.stats.arrays import Bools

NOT_A_CLASS = "not a class"
NO_STRAYS = pd.DataFrame(columns=["annotator", "label", "item", "nearest"])
CANNOT_TELL = re.compile(
    r"(i )?(can ?(no|['’])?t|do ?n(o|['’])?t) (tell|say|decide|know)|not sure|unsure|unclear"
    r"|no idea|idk|dunno"
)
MIN_ITEMS_FOR_A_CLASS = 3
MIN_GOLD = 10  # items; fewer say little about which classes there are
MANY = 0.1  # of the answers
MIN_LETTERS = 4  # in shorter words, one letter is the meaning
MAX_LABELS_COMPARED = 500


def declared_classes(classes: Any, keys: Keys | None) -> Any:
    """For `code_given_labels`: the user's, or else those that any plan offered."""
    return [*keys.offered, AND_OTHERS] if classes is None and keys and keys.offered else classes


def set_strays_aside(
    answers: pd.DataFrame, classes: Any, missing: Any, keys: Keys | None, gold: Sequence[pd.Series]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The answers with a status for each stray; and the strays that nobody has corrected since.

    The classes are those that were named, or that a plan was given. Failing both, gold and the
    answers themselves show them.
    """
    if is_nested(answers["label"]):
        return answers, NO_STRAYS
    status = answers.get("status")
    codes, names = distinct(answers["label"])
    is_gap = among(names, as_list([] if missing is None else missing))
    if is_text(names):
        is_gap = is_gap | (trimmed(names).isna() | trimmed(names).isin(NEVER_A_CLASS)).to_numpy()
    counted = recoded(codes, (~is_gap).astype(int)) == 1
    if status is not None:
        counted &= status.isna().to_numpy()
    named = as_list([] if classes is None else classes)
    known = [name for name in named if name not in (AND_OTHERS, ...)]
    stray = np.zeros(len(answers), bool)
    if named:
        if len(known) == len(named):
            stray = counted & ~among(names, known)[codes]
            _refuse_a_forgotten_class(answers, stray, counted, named, missing)
    else:
        for offered, rows in _by_classes_offered(answers, keys):
            stray |= counted & rows & ~among(names, offered)[codes]
            counted, known = counted & ~rows, [*known, *offered]
        # In a tool, people choose from a menu.
        if is_text(names) and "question" not in answers and counted.any():
            spelt = code_labels(names.mask(is_gap), spellings="merge")
            label = Coded(np.where(counted, recoded(codes, spelt.codes), GAP), spelt.names)
            stray |= (
                _unlike_the_classes(answers, label, gold, keys.offered if keys else [])[label.codes]
                & counted
            )
            if stray.any():
                known += spelt.names[np.unique(label.codes[counted & ~stray])].tolist()
    if not stray.any():
        return answers, NO_STRAYS
    status = pd.Series(index=answers.index) if status is None else status
    answers = answers.assign(status=status.astype(object).mask(stray, NOT_A_CLASS))
    return answers, _still_standing(answers, stray, list(map(str, known)))


def _by_classes_offered(answers: pd.DataFrame, keys: Keys | None) -> list[tuple[list[str], Bools]]:
    if keys is None:
        return []
    batches: dict[tuple[str, ...], list[str]] = {}
    for batch, offer in keys.offers.items():
        if offer.are_all:
            batches.setdefault(tuple(offer.classes), []).append(batch)
    rows = answers["key_row"].to_numpy()
    return [
        (list(offered), np.append(keys.batch.isin(names), False)[rows])
        for offered, names in batches.items()
    ]


def _refuse_a_forgotten_class(
    answers: pd.DataFrame, stray: Bools, counted: Bools, classes: list[Any], missing: Any
) -> None:
    """If a team gives one such answer this often, the mistake is more likely in --classes."""
    if stray.sum() < MANY * counted.sum():
        return
    label = code_ids(answers["label"].where(stray))
    is_common = count_codes(label.codes, label.n_names) >= MANY * counted.sum()
    forgotten = is_common & _usage(answers, label)["is_shared"].to_numpy()
    if stray.sum() > counted.sum() / 2:
        forgotten[:] = True
    if forgotten.any():
        raise not_a_class(label.names[forgotten].tolist(), classes, as_list(missing or []))


def _unlike_the_classes(
    answers: pd.DataFrame, label: Coded, gold: Sequence[pd.Series], offered: list[str]
) -> Bools:
    """For each label, and a last False for a gap. Gold may lack a class, so evidence is needed."""
    stray = np.zeros(label.n_names + 1, bool)
    if not is_text(label.names) or (label.n_names > MAX_LABELS_COMPARED and not offered):
        return stray
    names, counts = pd.Series(label.names), count_codes(label.codes, label.n_names)
    trusted = pd.concat([as_text(part) for part in gold]).dropna() if gold else names[:0]
    in_gold = among(names, [*trusted.unique(), *offered])
    words = [folded(name) for name in names]
    nearest = {
        code: words.index(meant)
        for code in np.flatnonzero(~in_gold & (counts > 0))[:MAX_LABELS_COMPARED].tolist()
        if (meant := _misspelt(words[code], np.array(words)[in_gold | (counts > counts[code])]))
    }
    has_classes = bool(offered) or (len(trusted) >= MIN_GOLD and in_gold.sum() > 1)
    outside = ~in_gold & (counts > 0) & has_classes
    if not nearest and not outside.any():
        return stray
    usage = _usage(answers, label)
    is_shared = usage["is_shared"].to_numpy()
    for code, near in nearest.items():
        same, instead = (_beside(answers, label, code, other) for other in (code, near))
        if in_gold[near] and has_classes:
            stray[code] = instead > same or not is_shared[code]
        else:
            stray[code] = usage["people"][code] == 1 and instead > 0 and is_shared[near]
    no_answer = np.array(
        [bool(MAYBE_A_CLASS.fullmatch(x) or CANNOT_TELL.fullmatch(x)) for x in words]
    )
    stray[:-1] |= outside & no_answer & (bool(offered) | (counts < MANY * counts.sum()))
    rest = outside & ~stray[:-1]
    is_rare = rest & (usage["items"] < MIN_ITEMS_FOR_A_CLASS).to_numpy()
    # Once gold has missed one class that people share, it may have missed rare ones too.
    if offered or (not (rest & is_shared).any() and counts[is_rare].sum() < MANY * counts.sum()):
        stray[:-1] |= rest & ~is_shared
    return stray


def _usage(answers: pd.DataFrame, label: Coded) -> pd.DataFrame:
    """For each label, how many `people` gave it, and whether the team `is_shared` in using it."""
    person, item = (code_ids(answers[role]) for role in ("annotator", "item"))
    given = pd.DataFrame({"people": person.codes, "items": item.codes})
    usage = given.groupby(label.codes).nunique().reindex(range(label.n_names), fill_value=0)
    is_shared = usage["people"] >= min(2, person.n_names)
    return usage.assign(is_shared=is_shared & (usage["items"] >= MIN_ITEMS_FOR_A_CLASS))


def _beside(answers: pd.DataFrame, label: Coded, code: int, other: int) -> int:
    """How many answers with one label have a second answer on their item with the `other`."""
    items = answers["item"]
    others = items[label.codes == code].map(items[label.codes == other].value_counts())
    return int((others > (code == other)).sum())


def _misspelt(text: str, classes: Any) -> str | None:
    """The class that differs from `text` by a slip in one long word."""
    parts = re.split(r"([\W\d_]+)", text)
    for near in get_close_matches(text, list(classes), cutoff=0.75):
        theirs = re.split(r"([\W\d_]+)", near)
        differing = [pair for pair in zip(parts, theirs, strict=False) if pair[0] != pair[1]]
        if len(parts) == len(theirs) and len(differing) == 1:
            typed, meant = differing[0]
            is_slip = abs(len(typed) - len(meant)) <= 1 and get_close_matches(
                typed, [meant], 1, 0.8
            )
            if is_slip and meant.isalpha() and len(meant) >= MIN_LETTERS:
                return str(near)
    return None


def _still_standing(answers: pd.DataFrame, stray: Bools, classes: list[str]) -> pd.DataFrame:
    rows = answers[answers["item"].isin(answers["item"][stray])]
    subject = rows.filter(["item", "annotator", "batch"]).apply(as_text)
    is_answer = rows["status"].isna() & trimmed(rows["label"]).notna()
    is_mended = is_answer.groupby([x for _, x in subject.items()], dropna=False).transform("any")
    standing = (rows["status"] == NOT_A_CLASS) & ~is_mended
    strays = subject.assign(label=trimmed(rows["label"]))[standing].drop_duplicates()
    nearest = {
        typed: next(iter(get_close_matches(typed, classes, 1, 0.7)), "")
        for typed in strays["label"].unique()[:MAX_LABELS_COMPARED]
    }
    strays = strays.assign(nearest=strays["label"].map(nearest).fillna(""))
    return strays[NO_STRAYS.columns].reset_index(drop=True)
