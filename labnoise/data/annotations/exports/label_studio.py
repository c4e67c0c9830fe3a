"""Label Studio's JSON export, and its flat ones (CSV, TSV and JSON-MIN)."""

import json
from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from labnoise.data.annotations.exports.questions import one_label, one_question
from labnoise.data.annotations.roles import GROUND_TRUTH, NO_ANSWER, REJECTED, SKIPPED, Roles
from labnoise.data.tables.cells import as_series, as_text, is_nested, trimmed
from labnoise.data.tables.columns import column_named, find_column, folded_name
from labnoise.data.tables.origin import origin_of
from labnoise.errors import InputError, listed, unknown_name

FLAT_COLUMNS = ("id", "annotator", "annotation_id")
BOOKKEEPING = (*FLAT_COLUMNS, "created_at", "updated_at", "lead_time", "agreement", "history")
BY_FILE = "file"
KINDS = ("choices", "rating", "number", "taxonomy")
NOT_ANSWERS = {"drafts": "drafts", "predictions": "model predictions"}
FIELDS = ("task", "annotator", "label", "seconds", "time", "edited", "record", "status")

Record = dict[Hashable, Any]  # a JSON object


def is_nested_export(table: pd.DataFrame) -> bool:
    return any(name in table and is_nested(table[name]) for name in ("annotations", "completions"))


def is_flat_export(table: pd.DataFrame) -> bool:
    return all(find_column(table, name) is not None for name in (*FLAT_COLUMNS, "lead_time"))


def from_tasks(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    tasks = table.to_dict("records")
    try:
        question = _question(tasks, roles.named.get("label"))
        rows = [(at, *row) for at, task in enumerate(tasks) for row in _rows(task, question)]
    except (AttributeError, TypeError, KeyError):
        raise InputError(
            "The `annotations` are not laid out as in a Label Studio export. Export the project"
            " as JSON again, or give a table of item, annotator and label."
        ) from None
    long = pd.DataFrame(dict(zip(FIELDS, map(as_series, zip(*rows, strict=True)), strict=True)))
    # Label Studio marks all imported answers as ground truth. By hand, only one a task can be.
    marked = long["status"] == GROUND_TRUTH
    others = long["status"].isna() & long["label"].notna()
    if marked.any() and (long["task"][marked].duplicated().any() or not others.any()):
        long["status"] = long["status"].mask(marked)
        notes.append(
            f"Answers marked as ground truth ({marked.sum():,}) count as ordinary ones: they are"
            " the only answers, or a task has several, as happens after an import."
        )
    data: list[Any] = [task["data"] if isinstance(task.get("data"), dict) else {} for task in tasks]
    about = pd.DataFrame(data, dtype=object).assign(**table.filter(["id", "project"]))
    item = column_named(about, roles.named.get("item", "id"), "--item")
    per_task = {"item": about[item], **roles.optional(about)}
    notes.append(f"Read the question {question!r} of a Label Studio export.")
    return long.drop(columns="task").assign(
        question=question,
        annotator=_annotators(long["annotator"], table, roles),
        **{
            role: column.array[long["task"]]
            for role, column in per_task.items()
            if role not in long
        },
    )


def from_rows(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    own = {name: table[found] for name in BOOKKEEPING if (found := find_column(table, name))}
    optional = roles.optional(table)
    items = table[column_named(table, roles.named.get("item", "id"), "--item")]
    if "label" in roles.named:
        question = column_named(table, roles.named["label"], "--label")
    else:
        known = [column.name for column in (*own.values(), *optional.values(), items)]
        question = _flat_question(table.drop(columns=known), own["id"], own["annotation_id"])
    labels = table[question]
    if labels.dtype.kind not in "iufb":
        cells = zip(as_text(labels), items, strict=True)
        labels = as_series([_flat_label(cell, item) for cell, item in cells])
    notes.append(f"Read the question {question!r} of a Label Studio export.")
    times = {"seconds": "lead_time", "time": "created_at", "edited": "updated_at"}
    return pd.DataFrame(
        {
            **optional,
            **{role: own[name] for role, name in times.items() if name in own},
            "item": items,
            "annotator": _annotators(own["annotator"], table, roles),
            "question": question,
            "label": labels,
            "record": own["annotation_id"],
            "status": (own["annotator"].isna() & own["annotation_id"].isna()).map(
                {True: NO_ANSWER}
            ),
        }
    )


def _annotators(accounts: pd.Series, table: pd.DataFrame, roles: Roles) -> Any:
    """Those who each run their own Label Studio are all user 1, so their file names them."""
    asked = roles.named.get("annotator", "annotator")
    if asked == BY_FILE and (path := origin_of(table).path):
        return path
    if folded_name(asked) in ("annotator", "completedby"):
        return accounts
    if is_flat_export(table):
        return table[column_named(table, asked, "--annotator")]
    raise unknown_name("--annotator choice", asked, ["completed_by", BY_FILE])


def _list_in(holder: Record, *names: str) -> list[Any]:
    return next((holder[name] for name in names if isinstance(holder.get(name), list)), [])


def _question(tasks: list[Record], asked: str | None) -> str:
    kinds = {
        part.get("from_name", "label"): any(kind in part.get("value", {}) for kind in KINDS)
        for task in tasks
        for annotation in _list_in(task, "annotations", "completions")
        for part in _list_in(annotation, "result")
        if not _is_skipped(annotation)
    }
    if kinds and not any(kinds.values()):
        raise InputError(
            f"The answers to {listed(kinds)} are regions or free text. Only choices, ratings,"
            " numbers and taxonomies can be read."
        )
    return one_question(sorted(name for name, usable in kinds.items() if usable), asked)


def _rows(task: Record, question: str) -> Iterator[tuple[Any, ...]]:
    annotations = _list_in(task, "annotations", "completions")
    for annotation in annotations:
        status, annotator = _status(annotation), annotation.get("completed_by")
        if isinstance(annotator, dict):
            annotator = annotator.get("email") or annotator.get("id")
        chosen = [
            label
            for part in _list_in(annotation, "result")
            if part.get("from_name", "label") == question and status in (None, GROUND_TRUTH)
            for label in _chosen(part["value"])
        ]
        times = [annotation.get(name) for name in ("lead_time", "created_at", "updated_at")]
        yield annotator, one_label(chosen, task.get("id")), *times, annotation.get("id"), status
    for name, reason in NOT_ANSWERS.items():
        for position, _ in enumerate(_list_in(task, name)):
            yield None, None, None, None, None, f"{name} {position}", reason
    if not annotations:
        yield None, None, None, None, None, None, NO_ANSWER


def _is_skipped(annotation: Record) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _status(annotation: Record) -> str | None:
    if _is_skipped(annotation):
        return SKIPPED
    reviews = [review for review in _list_in(annotation, "reviews") if isinstance(review, dict)]
    if reviews and max(reviews, key=lambda review: review.get("id", 0)).get("accepted") is False:
        return REJECTED
    return GROUND_TRUTH if annotation.get("ground_truth") else None


def _chosen(value: Record) -> list[Any]:
    if "taxonomy" in value:
        return [" > ".join(path) for path in value["taxonomy"]]
    chosen: list[Any] = next((value[kind] for kind in KINDS if kind in value), [])
    return chosen if isinstance(chosen, list) else [chosen]


def _flat_question(rest: pd.DataFrame, tasks: pd.Series, records: pd.Series) -> str:
    """A flat export mixes the task's data with the questions. Data never varies within a task."""
    texts = pd.DataFrame({name: trimmed(column) for name, column in rest.items()}, rest.index)
    texts = texts.loc[:, texts.notna().any() & texts[records.isna()].isna().all()]
    if texts.shape[1] <= 1:
        return one_question(list(texts.columns), None)
    varies = texts.groupby(tasks.to_numpy()).nunique().gt(1).any()
    if varies.any():
        return one_question(list(texts.columns[varies]), None)
    repeats = [
        name
        for name in texts.columns
        if texts[name].nunique() < 0.9 * tasks[records.notna()].nunique()
    ]
    if len(repeats) != 1:
        raise InputError(f"The labels could be in {listed(texts)}. Name the column with --label.")
    return repeats[0]


def _flat_label(cell: Any, item: Any) -> Any:
    """One choice is bare text; anything else is JSON."""
    if not isinstance(cell, str) or not cell.startswith(('{"', '[{"', '["')):
        return cell
    try:
        parsed = json.loads(cell)
        parts = parsed if isinstance(parsed, list) else [parsed]
        chosen: list[Any] = [
            x for part in parts for x in (_chosen(part) if isinstance(part, dict) else [part])
        ]
    except (ValueError, TypeError, RecursionError):
        return cell
    if not chosen and not any(kind in cell for kind in KINDS):
        raise InputError(f"The answer to item {item} is a region or free text, not a choice.")
    return one_label(chosen, item)
