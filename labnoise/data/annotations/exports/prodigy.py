"""Prodigy's JSON Lines, from `db-out`."""

import pandas as pd

from labnoise.data.annotations.exports.questions import one_label, one_question
from labnoise.data.annotations.roles import REJECTED, SKIPPED, Roles
from labnoise.data.tables.cells import TEXT, as_series, as_text
from labnoise.data.tables.columns import column_named
from labnoise.data.tables.origin import origin_of
from labnoise.errors import InputError

REVIEWED = "review decisions"
OTHER_QUESTIONS = "other questions"
ANONYMOUS = "unnamed"


def is_export(table: pd.DataFrame) -> bool:
    return "_input_hash" in table and "answer" in table


def from_rows(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    def column(name: str) -> pd.Series:
        return table.get(name, pd.Series(index=table.index, dtype=TEXT))

    about = table
    if "meta" in table:
        meta = [cell if isinstance(cell, dict) else {} for cell in table["meta"]]
        about = pd.DataFrame(meta, dtype=object).assign(**table)
    items = about[column_named(about, roles.named.get("item", "_input_hash"), "--item")]
    annotators = as_text(column("_annotator_id")).fillna(as_text(column("_session_id")))
    if "annotator" in roles.named:
        annotators = about[column_named(about, roles.named["annotator"], "--annotator")]
    elif annotators.isna().all():
        annotators = annotators.fillna(origin_of(table).path or ANONYMOUS)
        notes.append("The Prodigy export names no annotators, so each file counts as one person.")
    reply = as_text(column("answer"))
    status = reply.map({"ignore": SKIPPED}).astype(TEXT)
    status = status.mask(column("versions").notna(), REVIEWED)
    questions = as_text(column("label"))
    if "accept" in table:
        if (questions.notna() & table["accept"].isna() & (reply != "ignore")).any():
            raise InputError("The export mixes choice and yes/no tasks. Export each on its own.")
        status = status.mask(reply == "reject", REJECTED)
        question = None
        if questions.notna().any():  # a heading above the choices
            question = one_question(sorted(set(questions.dropna())), roles.named.get("label"))
            status = status.mask(questions != question, OTHER_QUESTIONS)
        cells = zip(table["accept"], items, status.isna(), strict=True)
        labels = as_series([one_label(cell, item) if kept else None for cell, item, kept in cells])
        notes.append("Read the choices of a Prodigy export.")
    elif questions.isna().all() and column("spans").notna().any():
        raise InputError("The answers are spans. Only choice and yes/no tasks can be read.")
    else:  # a yes/no task, where `reject` is the answer no
        questions = questions.fillna("answer")
        question = one_question(sorted(set(questions)), roles.named.get("label"))
        labels, status = reply, status.mask(questions != question, OTHER_QUESTIONS)
        notes.append(f"Read accept or reject for the question {question!r} of a Prodigy export.")
    long = pd.DataFrame(
        {**roles.optional(about), "item": items, "annotator": annotators, "label": labels}
    ).assign(status=status, question=question)
    tasks = as_text(column("_task_hash"))
    _refuse_several_tasks(long.assign(task=tasks)[status.isna()])
    if "_timestamp" in table:
        stamps = table["_timestamp"]
        long = long.assign(time=stamps, record=tasks + " " + as_text(stamps))
    return long


def _refuse_several_tasks(answers: pd.DataFrame) -> None:
    """Other options or another span make another question, not a correction of the first."""
    item = as_text(answers["item"])
    n_tasks = answers.groupby([item, as_text(answers["annotator"])])["task"].transform("nunique")
    if len(items := item[n_tasks > 1]):
        raise InputError(
            f"One person was asked several questions about item {items.iloc[0]}. Export each"
            " question on its own, or make each an item with --item _task_hash."
        )
