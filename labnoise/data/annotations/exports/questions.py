"""What all exports share: one question at a time, and one label to an answer."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from labnoise.data.tables.columns import folded_name
from labnoise.errors import InputError, listed, unknown_name


def one_question(questions: Sequence[str], asked: str | None) -> str:
    """The question that `--label` names, or the only one."""
    if not questions:
        raise InputError("The export holds no answers to a classification or rating question.")
    if asked is not None:
        alike = [name for name in questions if folded_name(name) == folded_name(asked)]
        if asked not in questions and len(alike) != 1:
            raise unknown_name("--label question", asked, questions)
        return asked if asked in questions else alike[0]
    if len(questions) > 1:
        raise InputError(
            f"The export holds several questions: {listed(questions)}. Choose one with --label."
        )
    return questions[0]


def refuse_several_questions(questions: pd.Series) -> None:
    """Files that each hold one question must all hold the same one."""
    names = {folded_name(name): name for name in questions.dropna().unique()}
    if len(names) > 1:
        raise InputError(
            f"The exports answer different questions: {listed(names.values())}."
            " Pass the files of one question at a time."
        )


def one_label(chosen: Any, item: Any) -> Any:
    """The label in a list of choices; None if the list is empty."""
    if not isinstance(chosen, list):
        return chosen
    if len(chosen) > 1:
        raise InputError(
            f"An answer to item {item} has several labels ({listed(chosen)}), and multi-label"
            " answers are not supported. Ask one yes/no question for each label instead."
        )
    return chosen[0] if chosen else None
