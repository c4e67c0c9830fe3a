"""What a reviewer may type as a verdict."""

import re

import numpy as np
import pandas as pd

from labnoise.cleaning.sheets.sheet import VERDICT, Verdicts, as_texts
from labnoise.cleaning.sheets.snapshot import class_codes
from labnoise.data.tables.coded import GAP, Coded
from labnoise.data.tables.labels import match_labels
from labnoise.errors import InputError, unknown_name
from labnoise.stats.arrays import Bools, Ints

BLANK, UNSURE, REMOVE = -1, -2, -3
MEANINGS = {
    "canttell": UNSURE,
    "cannottell": UNSURE,
    "unsure": UNSURE,
    "?": UNSURE,
    "remove": REMOVE,
}
MAX_LINES_LISTED = 10


def special_words(labels: Coded) -> tuple[str, str]:
    """How to say "can't tell" and "remove". A bare word means the class of that name, if any."""
    taken = {_bare(str(name)) for name in labels.names}
    unsure, remove = (f"({w})" if _bare(w) in taken else w for w in ("can't tell", "remove"))
    return unsure, remove


def words_for(classes: Coded) -> dict[int, str]:
    """How the sheet spells each verdict, by code."""
    unsure, remove = special_words(classes)
    return {**dict(enumerate(as_texts(classes.names))), UNSURE: unsure, REMOVE: remove}


def parse_verdicts(verdicts: Verdicts, labels: Coded, is_gone: Bools) -> Ints:
    """For each line of the sheet, a code in `labels`, or `BLANK`, `UNSURE` or `REMOVE`.

    A line whose row `is_gone` may name a class that went with it, which is coded by `class_codes`.
    """
    typed = as_texts(verdicts.sheet[VERDICT])
    codes = np.array(match_labels(verdicts.sheet[VERDICT].reset_index(drop=True), labels), np.int64)
    classes = {_bare(str(name)): code for code, name in enumerate(labels.names)}
    mistyped = []
    for position in np.flatnonzero((codes == GAP) & (typed != "").to_numpy()):
        word = _bare(typed[position])
        if word in MEANINGS:
            codes[position] = classes.get(word, MEANINGS[word])
        elif word.strip("()") in MEANINGS:
            codes[position] = MEANINGS[word.strip("()")]
        elif is_gone[position]:
            codes[position] = class_codes([typed[position]], labels)[0]
        else:
            mistyped.append(int(position))
    if mistyped:
        first, *others = mistyped
        choices = unknown_name("verdict", typed[first], [*special_words(labels), *labels.names])
        more = [f"line {p + 2} ({typed[p]!r})" for p in others[:MAX_LINES_LISTED]]
        more += [f"{len(others) - len(more):,} more"] * (len(others) > len(more))
        also = f" Also mistyped: {', '.join(more)}." if more else ""
        raise InputError(f"On {verdicts.line(first)}: {choices}{also}")
    return codes


def parse_verdict(verdict: object, labels: Coded) -> int:
    sheet = Verdicts(pd.DataFrame({VERDICT: [verdict]}))
    try:
        return int(parse_verdicts(sheet, labels, np.zeros(1, bool))[0])
    except InputError:
        raise unknown_name(
            "verdict", str(verdict), [*special_words(labels), *labels.names]
        ) from None


def _bare(word: str) -> str:
    return re.sub(r"[\s'’`_-]", "", word).casefold()
