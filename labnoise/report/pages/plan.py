"""The report of `plan`. It never says which items are gold."""

import shlex
from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from labnoise.labelling.plan.content import GIVES_GOLD_AWAY
from labnoise.labelling.plan.plan import Plan
from labnoise.report.blocks import Block, Report, Table, Text
from labnoise.report.wording import counted, joined, percent

ANNOTATORS_SHOWN = 12
CLASSES_SHOWN = 8


def build(result: Plan) -> Report:
    gold = counted(result.n_gold, "gold item") if result.n_gold else "no gold this time"
    finding = (
        f"{'Same plan as before for' if result.again else 'Planned'} {result.batch}:"
        f" {counted(result.n_tasks, 'task')} and {gold} in {counted(len(result.lists), 'list')},"
        f" {counted(result.per_task, 'person', 'people')} to an item."
    )
    pool = result.gold_by_class
    blocks: list[Block] = [
        *(Text(warning, "warning") for warning in _warnings(result)),
        Text(" ".join(_rules_and_team(result))),
        _load_table(result),
        Table(
            "Gold by class",
            ["class", "in this batch", "in the pool", "never served"],
            [[str(label), *(f"{n:,}" for n in counts)] for label, *counts in pool.to_numpy(object)],
            terminal_rows=0,
        ),
        Text(" ".join(_notes(result)), "note"),
    ]
    return Report("Work plan", finding, blocks, _next_step(result))


def as_json(result: Plan) -> dict[str, Any]:
    return {
        "batch": result.batch,
        "n_tasks": result.n_tasks,
        "n_gold": result.n_gold,
        "per_task": result.per_task,
        "cap": result.cap,
        "again": result.again,
        "instructions": result.instructions,
        "classes": result.classes,
        "joined": result.joined,
        "left": result.left,
        "annotators": result.frame,
        "gold_by_class": result.gold_by_class,
        "warnings": list(_warnings(result)),
        "notes": list(_notes(result)),
        "files": result.files,
        "input": {
            "n_tasks": result.n_tasks,
            "n_gold": int(result.gold_by_class["pool"].sum()),
            "n_annotators": len(result.frame),
            "left_out": result.left_out,
            "notes": list(result.notes),
        },
    }


def _load_table(result: Plan) -> Table:
    annotators = result.frame.sort_values("n_items", ascending=False, kind="stable")
    if len(annotators) > ANNOTATORS_SHOWN:
        annotators = annotators.sort_values("concern", key=lambda words: words == "", kind="stable")
    rows = [_load_row(row) for row in annotators.to_dict("records")]
    header = ["annotator", "items", "of which gold", "share", "record"]
    return Table(f"Work, at most {result.cap:,} each", header, rows, ANNOTATORS_SHOWN)


def _load_row(row: dict[Hashable, Any]) -> list[str]:
    accuracy = "" if pd.isna(row["accuracy"]) else percent(row["accuracy"])
    record = "new" if row["new"] else ", ".join(filter(None, [accuracy, row["concern"]]))
    counts = [f"{row[name]:,}" for name in ("n_items", "n_gold")]
    return [row["annotator"], *counts, percent(row["share"]), record]


def _rules_and_team(result: Plan) -> Iterator[str]:
    if result.instructions:
        yield f"Instructions: {result.instructions}."
    if not result.classes:
        yield "The lists offer no classes; name them with --classes."
    else:
        source = "" if result.classes_named else ", as in the gold; --classes names others"
        yield f"The lists offer {joined(result.classes, CLASSES_SHOWN)}{source}."
    if result.joined:
        yield f"New on the team: {joined(result.joined, ANNOTATORS_SHOWN)}."
    if result.left:
        yield f"Off the team, or not active: {joined(result.left, ANNOTATORS_SHOWN)}."


def _warnings(result: Plan) -> Iterator[str]:
    if result.left_out:
        columns = [f"{name!r} ({why})" for name, why in result.left_out.items()]
        leaks = any(why.startswith(GIVES_GOLD_AWAY) for why in result.left_out.values())
        advice = " If people need such a column, --reveal shows it all the same." * leaks
        yield f"Left out of the lists: {joined(columns)}.{advice}"
    yield from result.warnings


def _notes(result: Plan) -> Iterator[str]:
    pool = result.gold_by_class
    yield (
        f"The gold pool has {counted(pool['pool'].sum(), 'item')} in"
        f" {counted(len(pool), 'class', 'classes')}, {pool['unseen'].sum():,} of them never served."
    )
    if files := result.files:
        started = ", a new one" if len(result.ledger.batches) == 1 and not result.again else ""
        yield f"Keep private: the key {files.key} and the ledger {files.ledger}{started}."
        if files.replaced:
            yield f"The files that this plan replaces are in {files.replaced}."
    yield from result.notes


def _next_step(result: Plan) -> str:
    if result.files is None:
        return "hand each person their `.lists` entry, then give the answers and `.key` to monitor."
    lists, keys = result.files.folder, result.files.key.parent
    command = shlex.join(["labnoise", "monitor", str(lists.parent), "--key", str(keys)])
    return f"send each person their own file from {lists}. With the labels filled in: {command}"
