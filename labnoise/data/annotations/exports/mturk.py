"""Amazon Mechanical Turk's batch results."""

import json
from typing import Any

import pandas as pd

from labnoise.data.annotations.exports.interface import Export, one_label, one_question
from labnoise.data.annotations.roles import REJECTED, Roles, as_ids
from labnoise.data.tables.cells import as_series, is_text, trimmed
from labnoise.data.tables.columns import as_list, columns_named, find_column, folded_name
from labnoise.data.tables.origin import first_cell
from labnoise.data.tables.stacking import stacked
from labnoise.errors import InputError, flags, listed

HEADER = ("HITId", "WorkerId")
OTHERS = {"seconds": "WorkTimeInSeconds", "time": "SubmitTime", "record": "AssignmentId"}
INPUT, ANSWER, PACKED = "input.", "answer.", "taskanswers"
UNANSWERED = "{}"


def recognises(table: pd.DataFrame) -> bool:
    return bool(_part(table, ANSWER)) and all(find_column(table, x) is not None for x in HEADER)


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    rejected = pd.Series(False, index=table.index)
    if status := find_column(table, "AssignmentStatus"):
        rejected = trimmed(table[status]).str.lower() == "rejected"
    if reason := find_column(table, "Reject"):  # filled in to reject work, before uploading
        rejected |= trimmed(table[reason]).notna()
    inputs, questions = _part(table, INPUT), _questions(table)
    about = table.assign(**inputs)
    shared = {
        **roles.optional(about if roles.named.keys() & {"gold", "by"} else table),
        **roles.about_items(about, table.columns),
        **{role: table[at] for role, name in OTHERS.items() if (at := find_column(table, name))},
        "annotator": roles.annotators(table, table[find_column(table, "WorkerId")]),
        "status": rejected.map({True: REJECTED}),
    }
    pages = about[roles.item_columns(about, "HITId")]
    if roles.columns is None:
        asked = roles.named.get("label")
        name = one_question(list(questions), asked and _name(asked), _as_items(list(questions)))
        notes.append(f"Read the question {name!r} of Mechanical Turk results.")
        labels = _labels(questions[name], as_ids(pages), rejected)
        return pd.DataFrame({**shared, "item": as_ids(pages), "label": labels, "question": name})
    patterns = [_name(part) for part in as_list(roles.columns)]
    names = columns_named(pd.DataFrame(columns=list(questions)), patterns, "--columns")
    notes.append(f"Read {listed(names, 4)} of Mechanical Turk results as an item each.")
    parts = []
    for at, name in enumerate(names):
        if pages.shape[1] == len(names):
            items = pages.iloc[:, at]
        elif name in inputs and "item" not in roles.named:
            items = inputs[name]
        else:
            items = as_ids(pages.assign(question=name))
        labels = _labels(questions[name], items, rejected)
        parts.append(pd.DataFrame({**shared, "item": items, "label": labels}))
    # The time is that of the whole page.
    return stacked(parts).drop(columns="seconds", errors="ignore")


def _part(table: pd.DataFrame, prefix: str) -> dict[str, pd.Series]:
    names = [name for name in table.columns if str(name).lower().startswith(prefix)]
    return {name[len(prefix) :]: table[name] for name in names}


def _name(column: str) -> str:
    bare = column[len(ANSWER) :] if column.lower().startswith(ANSWER) else column
    return bare.removesuffix(".label")


def _as_items(questions: list[str]) -> dict[str, str]:
    """Numbered questions are often one question, asked about several items on a page."""
    patterns = pd.Series(questions, dtype=object).str.replace(r"\d+", "*", regex=True)
    repeated = patterns[patterns.duplicated()].unique()
    return {flags(columns=pattern): "one question, on an item each" for pattern in repeated}


def _labels(answers: Any, items: pd.Series, rejected: pd.Series) -> pd.Series:
    if isinstance(answers, pd.DataFrame):
        ticks = zip(answers.to_numpy(bool) & ~rejected.to_numpy()[:, None], items, strict=True)
        return as_series([one_label(list(answers.columns[row]), name) for row, name in ticks])
    if is_text(answers):
        several = answers.str.contains("|", regex=False, na=False) & ~rejected
        if several.any():
            one_label(answers[several].iloc[0].split("|"), items[several].iloc[0])  # raises
    return answers


def _questions(table: pd.DataFrame) -> dict[str, Any]:
    """Each question's labels; or, for a set of buttons, a true/false column for each label."""
    answers: dict[str, pd.Series] = {}
    for name, column in _part(table, ANSWER).items():
        is_packed = folded_name(name) == PACKED
        answers |= dict(_unpack(column)) if is_packed else {name: column}
    questions: dict[str, Any] = {}
    buttons: dict[str, dict[str, pd.Series]] = {}
    for name, column in answers.items():
        column = column.mask(column == UNANSWERED) if is_text(column) else column
        words = trimmed(column).str.lower()
        group, _, button = name.partition(".")
        if button not in ("", "label") and words.dropna().isin(["true", "false"]).all():
            buttons.setdefault(group, {})[button] = words == "true"
        elif words.notna().any():
            questions[_name(name)] = column
    questions |= {group: pd.DataFrame(ticks) for group, ticks in buttons.items() if len(ticks) > 1}
    return questions | _radio_groups({x: ticks for x, ticks in buttons.items() if len(ticks) == 1})


def _radio_groups(buttons: dict[str, dict[str, pd.Series]]) -> dict[str, Any]:
    """Buttons that each have a name of their own are one question if no two are ever both on."""
    ticks = pd.DataFrame({name: on for name, one in buttons.items() for on in one.values()})
    groups: list[list[str]] = []
    for name in sorted(buttons, key=lambda name: -ticks[name].sum()):
        free = (group for group in groups if not (ticks[group].any(axis=1) & ticks[name]).any())
        if (group := next(free, None)) is None:
            groups.append(group := [])
        group.append(name)
    questions: dict[str, Any] = {}
    for group in map(sorted, groups):
        if len(group) == 1 or ticks[group].any(axis=1).mean() < 0.9:  # check boxes
            questions |= {name: ticks[name] for name in group}
            continue
        values = [next(iter(buttons[name])) for name in group]
        labels = values if len(set(values)) == len(values) else group
        questions["/".join(labels)] = ticks[group].set_axis(labels, axis=1)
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


EXPORT = Export(HEADER, recognises, read)
