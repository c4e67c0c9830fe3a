"""How the input was read, in the same words in every report."""

from typing import Any

import pandas as pd

from labnoise.cleaning.sheets.ids import ids_of
from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.gold import ChangedGold
from labnoise.data.annotations.progress import UNKNOWN
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.vector_columns import VECTOR_NAMES
from labnoise.data.tables.coded import count_codes
from labnoise.errors import listed
from labnoise.report.blocks import Block, Table, Text
from labnoise.report.wording import counted, joined

MAX_COLUMNS_NAMED = 5
MAX_PEOPLE_NAMED = 8
MAX_ITEMS_NAMED = 3
STRAYS_IN_TERMINAL = SKIPPED_IN_TERMINAL = 10
USES = {
    "numeric": "numbers",
    "category": "categories",
    "date": "dates",
    "text": "text",
    "image": "images",
}


def dataset_blocks(dataset: Dataset) -> list[Block]:
    """One note: the size, how each column was used or why it was not, and what was merged."""
    classes = counted(dataset.labels.n_names, "class", "classes")
    sentences = [f"Read {counted(dataset.n_rows, 'row')} in {classes}."]
    if empty := _empty_classes(dataset):
        sentences.append(f"No row is labelled {listed(empty, MAX_COLUMNS_NAMED)}.")
    used: dict[str, list[str]] = {}
    left_out: dict[str, list[str]] = {}
    is_folder = dataset.images is not None and dataset.images.class_depth is not None
    for column in () if is_folder else dataset.columns:
        if column.is_among(VECTOR_NAMES):
            continue
        if column.reason:
            left_out.setdefault(column.reason, []).append(str(column.name))
        else:
            used.setdefault(USES[column.use], []).append(str(column.name))
    if used:
        parts = [f"as {use}: {joined(names, MAX_COLUMNS_NAMED)}" for use, names in used.items()]
        sentences.append(f"Used {'; '.join(parts)}.")
    if left_out:
        parts = [
            f"{joined(names, MAX_COLUMNS_NAMED)} ({reason})" for reason, names in left_out.items()
        ]
        sentences.append(f"Left out: {'; '.join(parts)}.")
    note = Text(" ".join([*sentences, *_notes(dataset.labels.notes, dataset.notes)]), "note")
    if not (skipped := _skipped(dataset)):
        return [note]
    title = f"Skipped {counted(len(skipped), 'image')} that cannot be read"
    rows = [[str(one["id"]), one["reason"]] for one in skipped]
    return [Table(title, ["id", "because"], rows, SKIPPED_IN_TERMINAL), note]


def _skipped(dataset: Dataset) -> list[dict[str, Any]]:
    skipped = dataset.pretrained.skipped if dataset.pretrained else {}
    ids = ids_of(dataset).iloc[list(skipped)]
    return [{"id": id, "reason": why} for id, why in zip(ids, skipped.values(), strict=True)]


def annotations_blocks(annotations: Annotations) -> list[Block]:
    """What needs the user's eye; then a note on the size, the non-votes and what was merged."""
    people = counted(annotations.annotator.n_names, "annotator")
    sentences = [
        f"Read {counted(annotations.n_answers, 'answer')}"
        f" on {counted(annotations.item.n_names, 'item')}"
        f" from {'annotators who are not named' if annotations.anonymous else people}."
    ]
    if annotations.set_aside:
        parts = [f"{reason} ({count:,})" for reason, count in annotations.set_aside.items()]
        sentences.append(f"Not counted as votes: {joined(parts)}.")
    notes = _notes(annotations.label.notes, annotations.notes)
    warnings: list[str] = [note for note in notes if isinstance(note, ChangedGold)]
    if len(owed := annotations.progress.owed):
        warnings.insert(0, f"Work is {still_out(annotations, owed)}.")
    plain = [note for note in notes if note not in warnings]
    return [
        *_stray_blocks(annotations.strays),
        *(Text(warning, "warning") for warning in warnings),
        Text(" ".join([*sentences, *plain]), "note"),
    ]


def still_out(annotations: Annotations, owed: pd.DataFrame) -> str:
    """`still out: ann owes 20 answers in batch-2, and bob …`, for some rows of `Progress.owed`."""
    parts, roster = [], annotations.progress.roster
    counts = (
        owed["annotator"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    for name in counts.index[: MAX_PEOPLE_NAMED + 1]:
        batches = owed["batch"][owed["annotator"] == name].dropna().unique().tolist()
        where = f" in {joined(batches, MAX_ITEMS_NAMED)}" if batches else ""
        who = (
            "someone"
            if name == UNKNOWN
            else name + " (who has left)" * (not roster.get(name, True))
        )
        parts.append(f"{who} owes {counted(counts[name], 'answer')}{where}")
    parts += [""] * (len(counts) - len(parts))
    return f"still out: {joined(parts, MAX_PEOPLE_NAMED)}"


def _stray_blocks(strays: pd.DataFrame) -> list[Block]:
    if strays.empty:
        return []
    groups = strays.groupby(["annotator", "label", "nearest"])["item"].agg(list)
    groups = groups.sort_values(key=lambda items: -items.map(len), kind="stable")
    rows = [
        [name, label, f"{len(items):,}", nearest, joined(items, MAX_ITEMS_NAMED)]
        for (name, label, nearest), items in zip(groups.index, groups, strict=True)
    ]
    warning = (
        f"{counted(len(strays), 'answer is', 'answers are')} not among the classes, and set aside."
        " Have them corrected; or, if one is a class after all, name every class with --classes."
    )
    header = ["annotator", "typed", "times", "perhaps", "items"]
    return [Text(warning, "warning"), Table("Set aside", header, rows, STRAYS_IN_TERMINAL)]


def dataset_json(dataset: Dataset) -> dict[str, Any]:
    return {
        "n_rows": dataset.n_rows,
        "classes": dataset.labels.names.tolist(),
        "empty_classes": _empty_classes(dataset),
        "skipped": _skipped(dataset),
        "columns": [
            {"name": str(column.name), "use": column.use, "reason": str(column.reason or "")}
            for column in dataset.columns
        ],
        "notes": _notes(dataset.labels.notes, dataset.notes),
    }


def annotations_json(annotations: Annotations) -> dict[str, Any]:
    return {
        "n_answers": annotations.n_answers,
        "n_items": annotations.item.n_names,
        "n_annotators": None if annotations.anonymous else annotations.annotator.n_names,
        "n_labels": annotations.label.n_names,
        "set_aside": dict(annotations.set_aside),
        "strays": annotations.strays,
        "owed": annotations.progress.owed_by_person,
        "notes": _notes(annotations.label.notes, annotations.notes),
    }


def _empty_classes(dataset: Dataset) -> list[Any]:
    """Those that only a column of probabilities names."""
    labels = dataset.labels
    sizes = count_codes(labels.codes, labels.n_names)
    return list(labels.names[sizes == 0].tolist())


def _notes(*groups: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(note for group in groups for note in group))
