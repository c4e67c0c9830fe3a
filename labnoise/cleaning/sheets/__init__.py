"""The verdict sheet that `review`, `apply` and `audit` share, and the record kept beside it.

A user holds `Verdicts`. `as_checks` lines them up with a dataset for the computing code, and `ask`
adds a round.
"""

from labnoise.cleaning.sheets.asking import ask, with_lost_rounds
from labnoise.cleaning.sheets.checks import Checks, as_checks, notes_on
from labnoise.cleaning.sheets.files import load_verdicts, record_path, save_verdicts
from labnoise.cleaning.sheets.ids import id_order
from labnoise.cleaning.sheets.sheet import Verdicts
from labnoise.cleaning.sheets.words import BLANK, REMOVE, UNSURE, special_words

__all__ = [
    "BLANK",
    "REMOVE",
    "UNSURE",
    "Checks",
    "Verdicts",
    "as_checks",
    "ask",
    "id_order",
    "load_verdicts",
    "notes_on",
    "record_path",
    "save_verdicts",
    "special_words",
    "with_lost_rounds",
]
