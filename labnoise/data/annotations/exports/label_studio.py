"""Label Studio's JSON export, and the files that it writes to a storage."""

from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from labnoise.data.annotations.exports.interface import Export, one_label, one_question
from labnoise.data.annotations.exports.label_studio_tasks import (
    DATA,
    KINDS,
    check_tasks,
    chosen_in,
    items_and_data,
    with_statuses,
)
from labnoise.data.annotations.roles import (
    DRAFTS,
    EDITED,
    GROUND_TRUTH,
    LISTED_FOR,
    NO_ANSWER,
    PREDICTIONS,
    REJECTED,
    SKIPPED,
    Roles,
)
from labnoise.data.tables.cells import as_series, as_text, is_nested
from labnoise.data.tables.columns import folded_name
from labnoise.errors import InputError, listed, unknown_name

ANSWERS = ("annotations", "completions")
FIELDS = ("task", "annotator", "label", "seconds", "time", "edited", "record", "status", "imported")

Record = dict[Hashable, Any]  # a JSON object


def recognises(table: pd.DataFrame) -> bool:
    if {"result", "completed_by", "task"} <= set(table.columns):
        return is_nested(table["result"])
    nested = [name for name in ANSWERS if name in table and is_nested(table[name].head(100))]
    return bool(nested) and (
        "data" in table or "'result'" in str(table[nested[0]].head(100).tolist())
    )


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    tasks = table.to_dict("records")
    try:
        if "result" in table:  # a row for each annotation, with its task inside
            tasks = [_task_of(annotation) for annotation in tasks]
        question = _question(tasks, roles.named.get("label"))
        rows = [(at, *row) for at, task in enumerate(tasks) for row in _rows(task, question)]
    except (AttributeError, TypeError, KeyError):
        raise InputError(
            "The `annotations` are not laid out as in a Label Studio export. Export the project"
            " as JSON again, or give a table of item, annotator and label."
        ) from None
    long = pd.DataFrame(dict(zip(FIELDS, map(as_series, zip(*rows, strict=True)), strict=True)))
    data: list[Any] = [task["data"] if isinstance(task.get("data"), dict) else {} for task in tasks]
    ids = as_series([task.get("id") for task in tasks])
    about = pd.DataFrame(data, dtype=object)
    if (
        "project" not in about
        and (projects := as_series([task.get("project") for task in tasks])).count()
    ):
        about[f"{DATA}project"] = projects
    per_task = items_and_data(about, ids, roles)
    per_answer = {name: x.array[long["task"]] for name, x in per_task.items() if name not in long}
    asked = folded_name(roles.named.get("annotator", ""))
    is_work_list = {"item", "annotator"} <= set(about.columns)
    if roles.is_by_source(table):
        long["annotator"] = roles.whole_table(long)
    elif asked not in ("", "annotator", "completedby"):
        raise unknown_name("--annotator choice", roles.named["annotator"], ["completed_by", "file"])
    elif is_work_list and asked != "completedby":
        names = pd.Series(as_text(about["annotator"]).array[long["task"]])
        long["annotator" if asked else LISTED_FOR] = names.where(long["annotator"].notna())
    notes.append(f"Read the question {question!r} of a Label Studio export.")
    return with_statuses(long.assign(question=question, **per_answer), notes).drop(columns="task")


def _task_of(annotation: Record) -> Record:
    task = annotation["task"]
    return {**(task if isinstance(task, dict) else {"id": task}), "annotations": [annotation]}


def _list_in(holder: Record, *names: str) -> list[Any]:
    return next((holder[name] for name in names if isinstance(holder.get(name), list)), [])


def _question(tasks: list[Record], asked: str | None) -> str:
    kinds = {
        part.get("from_name", "label"): any(kind in part.get("value", {}) for kind in KINDS)
        for task in tasks
        for annotation in _list_in(task, *ANSWERS)
        for part in _list_in(annotation, "result")
        if not _is_skipped(annotation)
    }
    if kinds and not any(kinds.values()):
        raise InputError(
            f"The answers to {listed(kinds)} are regions or free text. Only choices, ratings,"
            " numbers, taxonomies and pairwise choices can be read."
        )
    return one_question(sorted(name for name, usable in kinds.items() if usable), asked)


def _rows(task: Record, question: str) -> Iterator[tuple[Any, ...]]:
    annotations = _list_in(task, *ANSWERS)
    for annotation in annotations:
        status, annotator = _status(annotation), annotation.get("completed_by")
        if isinstance(annotator, dict):
            annotator = annotator.get("email") or annotator.get("id")
        chosen = [
            label
            for part in _list_in(annotation, "result")
            if part.get("from_name", "label") == question and status in (None, GROUND_TRUTH)
            for label in chosen_in(part["value"])
        ]
        times = [annotation.get(name) for name in ("lead_time", "created_at", "updated_at")]
        # Whatever is submitted in the editor has a duration and an editor.
        imported = (
            pd.isna(annotation.get("lead_time", 0)) and _user(annotation, "updated_by") is None
        )
        label = one_label(chosen, task.get("id"))
        yield annotator, label, *times, annotation.get("id"), status, imported
    for name, reason in (("drafts", DRAFTS), ("predictions", PREDICTIONS)):
        for position, _ in enumerate(_list_in(task, name)):
            yield None, None, None, None, None, f"{name} {position}", reason, False
    if not annotations:
        yield None, None, None, None, None, None, NO_ANSWER, False


def _user(annotation: Record, role: str) -> Any:
    user = annotation.get(role)
    return user.get("id") if isinstance(user, dict) else None if pd.isna(user) is True else user


def _is_skipped(annotation: Record) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _status(annotation: Record) -> str | None:
    if _is_skipped(annotation):
        return SKIPPED
    reviews = [review for review in _list_in(annotation, "reviews") if isinstance(review, dict)]
    if reviews and max(reviews, key=lambda review: review.get("id", 0)).get("accepted") is False:
        return REJECTED
    if annotation.get("ground_truth"):
        return GROUND_TRUTH
    users = [_user(annotation, role) for role in ("completed_by", "updated_by")]
    return EDITED if all(isinstance(user, int) for user in users) and users[0] != users[1] else None


EXPORT = Export((), recognises, read, check_tasks)
