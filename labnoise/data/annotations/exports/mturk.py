"""Amazon Mechanical Turk's batch results."""

import json
from typing import Any

import pandas as pd

from labnoise.data.annotations.exports.questions import one_label, one_question
from labnoise.data.annotations.roles import REJECTED, Roles
from labnoise.data.tables.cells import as_series, is_text, trimmed
from labnoise.data.tables.columns import column_named, find_column, folded_name
from labnoise.data.tables.origin import first_cell
from labnoise.errors import InputError

COLUMNS = ("HITId", "WorkerId")
OTHERS = {"seconds": "WorkTimeInSeconds", "time": "SubmitTime", "record": "AssignmentId"}
ANSWER, PACKED = "answer.", "taskanswers"
UNANSWERED = "{}"


def is_export(table: pd.DataFrame) -> bool:
    has_answers = any(str(name).lower().startswith(ANSWER) for name in table.columns)
    return has_answers and all(find_column(table, name) is not None for name in COLUMNS)


def from_rows(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    item = roles.named.get("item", "HITId")
    items = table[find_column(table, f"Input.{item}") or column_named(table, item, "--item")]
    rejected = pd.Series(False, index=table.index)
    if status := find_column(table, "AssignmentStatus"):
        rejected = trimmed(table[status]).str.lower() == "rejected"
    if reason := find_column(table, "Reject"):  # filled in to reject work, before uploading
        rejected |= trimmed(table[reason]).notna()
    questions = _questions(table)
    asked = roles.named.get("label")
    question = one_question(list(questions), asked and _question_name(asked))
    labels = questions[question]
    if isinstance(labels, pd.DataFrame):
        ticks = zip(labels.to_numpy(bool) & ~rejected.to_numpy()[:, None], items, strict=True)
        labels = as_series([one_label(list(labels.columns[row]), name) for row, name in ticks])
    elif is_text(labels):
        several = labels.str.contains("|", regex=False, na=False) & ~rejected
        if several.any():
            one_label(labels[several].iloc[0].split("|"), items[several].iloc[0])  # raises
    notes.append(f"Read the question {question!r} of Mechanical Turk results.")
    return pd.DataFrame(
        {
            **roles.optional(table),
            **{
                role: table[at] for role, name in OTHERS.items() if (at := find_column(table, name))
            },
            "item": items,
            "annotator": table[column_named(table, roles.named.get("annotator", "WorkerId"))],
            "label": labels,
            "question": question,
            "status": rejected.map({True: REJECTED}),
        }
    )


def _question_name(column: str) -> str:
    return (column[len(ANSWER) :] if column.lower().startswith(ANSWER) else column).removesuffix(
        ".label"
    )


def _questions(table: pd.DataFrame) -> dict[str, Any]:
    """Each question's labels; or, for a set of buttons, a true/false column for each label."""
    answers: dict[str, pd.Series] = {}
    for name in [name for name in table.columns if str(name).lower().startswith(ANSWER)]:
        if folded_name(_question_name(name)) == PACKED:
            answers |= {str(field): cells for field, cells in _unpack(table[name]).items()}
        else:
            answers[name[len(ANSWER) :]] = table[name]
    questions: dict[str, Any] = {}
    buttons: dict[str, dict[str, pd.Series]] = {}
    for name, column in answers.items():
        column = column.mask(column == UNANSWERED) if is_text(column) else column
        words = trimmed(column).str.lower()
        group, _, button = name.rpartition(".")
        if group and button != "label" and words.dropna().isin(["true", "false"]).all():
            buttons.setdefault(group, {})[button] = words == "true"
        elif words.notna().any():
            questions[_question_name(name)] = column
    for group, ticks in buttons.items():
        questions[group] = pd.DataFrame(ticks) if len(ticks) > 1 else next(iter(ticks.values()))
    return questions


def _unpack(column: pd.Series) -> pd.DataFrame:
    """`Answer.taskAnswers` holds all of a form's fields, as JSON."""
    forms = []
    for row, cell in enumerate(column):
        try:
            (form,) = [{}] if pd.isna(cell) else json.loads(cell)
            forms.append(dict(form))
        except (ValueError, TypeError, RecursionError):
            raise InputError(
                f"{first_cell(column, column.index == row)}, which is not a JSON list of one"
                " object. Download the results again."
            ) from None
    return pd.json_normalize(forms, max_level=1)
