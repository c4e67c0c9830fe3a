"""The full report and the JSON report of Appen, formerly Figure Eight and CrowdFlower."""

import pandas as pd

from labnoise.data.annotations.exports.interface import Export, one_question, seconds_each
from labnoise.data.annotations.roles import Roles, as_ids
from labnoise.data.tables.cells import is_nested, narrowed, trimmed
from labnoise.data.tables.columns import column_named
from labnoise.data.tables.dates import parse_dates
from labnoise.data.tables.settle import settle
from labnoise.errors import InputError

HEADER = UNIT, WORKER = ("_unit_id", "_worker_id")
UNTRUSTED = "from untrusted contributors"
JUDGMENT = ("id", "unit_id", "worker_id", "tainted", "started_at", "created_at")


def recognises(table: pd.DataFrame) -> bool:
    is_json = {"results", "judgments_count"} <= set(table.columns) and is_nested(table["results"])
    return is_json or (UNIT in table and (WORKER in table or "_trusted_judgments" in table))


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    if UNIT not in table:
        table = _as_full_report(table)
    if WORKER not in table:
        raise InputError(
            "This is the aggregated report, which has nobody's answers. Download the full one."
        )
    if "label" in roles.named:
        question = column_named(table, roles.named["label"], "--label")
    else:
        question = one_question(_questions(table), None)
    long = {
        "item": as_ids(table[roles.item_columns(table, UNIT)]),
        "annotator": roles.annotators(table, table[WORKER]),
        "label": table[question],
        "question": question,
        "record": table.get("_id"),
    }
    if (gold := table.get(f"{question}_gold")) is not None:
        # A test question may accept several answers, and then has no one right label.
        long["gold"] = gold.mask(trimmed(gold).str.contains("\n", na=False))
    if "_tainted" in table:
        long["status"] = trimmed(table["_tainted"]).str.lower().map({"true": UNTRUSTED})
    times = settle(table.filter(["_started_at", "_created_at"]), decimal=None, dates="month-first")
    if times.shape[1] == 2:
        started, created = (parse_dates(column)[0] for _, column in times.items())
        page = [table[WORKER], table["_started_at"]]
        long |= {"time": created, "seconds": seconds_each(started, created, page)}
    notes.append(f"Read the question {question!r} of an Appen report.")
    named = {role: x for role, x in roles.optional(table).items() if role in roles.named}
    return pd.DataFrame({**long, **named, **roles.about_items(table, [question])})


def _questions(table: pd.DataFrame) -> list[str]:
    """Nothing marks the answers among the uploaded columns, but only answers vary within a unit."""
    names = [name for name in table.columns if not name.startswith(("_", "orig_"))]
    cells = pd.DataFrame({name: trimmed(table[name]) for name in names})
    varies = cells.groupby(table[UNIT].to_numpy()).nunique().gt(1).any()
    tested = [name for name in names if f"{name}_gold" in table and cells[name].notna().any()]
    found = [name for name in names if varies[name] or name in tested]
    return found or [name for name in names if cells[name].notna().any()]


def _as_full_report(units: pd.DataFrame) -> pd.DataFrame:
    try:
        rows = [
            {**data, **judgment["data"], **{f"_{name}": judgment.get(name) for name in JUDGMENT}}
            for data, results in zip(units["data"], units["results"], strict=True)
            for judgment in results["judgments"]
        ]
    except (KeyError, TypeError):
        raise InputError("The `results` are not laid out as in Appen's JSON report.") from None
    cells = pd.DataFrame(rows, dtype=object).map(_joined)
    return pd.DataFrame({name: narrowed(column) for name, column in cells.items()})


def _joined(cell: object) -> object:
    """Ticked boxes as the full report has them."""
    return "\n".join(sorted(map(str, cell))) if isinstance(cell, list) else cell


EXPORT = Export(HEADER, recognises, read)
