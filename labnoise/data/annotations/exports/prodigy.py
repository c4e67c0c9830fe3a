"""Prodigy's JSON Lines, from `db-out`."""

import pandas as pd

from labnoise.data.annotations.exports.interface import Export, one_label, one_question
from labnoise.data.annotations.roles import REJECTED, SKIPPED, Roles, as_ids
from labnoise.data.tables.cells import TEXT, as_series, as_text
from labnoise.data.tables.columns import find_column
from labnoise.errors import InputError, listed

REVIEWED = "review decisions"
OTHER_QUESTIONS = "other questions"
ANONYMOUS = "unnamed"
BY_SESSION = "session"
START_TIME = r"(.*-)?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d"


def recognises(table: pd.DataFrame) -> bool:
    return "_input_hash" in table and "answer" in table


def read(table: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    def column(name: str) -> pd.Series:
        return table.get(name, pd.Series(index=table.index, dtype=TEXT))

    about = table
    if "meta" in table:
        meta = [cell if isinstance(cell, dict) else {} for cell in table["meta"]]
        about = pd.DataFrame(meta, dtype=object).assign(**table)
    items = as_ids(about[roles.item_columns(about, "_input_hash")])
    sessions = as_text(column("_annotator_id")).fillna(as_text(column("_session_id")))
    annotators = _annotators(about, sessions, items, roles, notes)
    reply = as_text(column("answer"))
    status = reply.map({"ignore": SKIPPED}).astype(TEXT)
    status = status.mask(column("versions").notna(), REVIEWED)
    questions = as_text(column("label"))
    typed = find_column(table, roles.named.get("label", "user_input"))
    if typed not in (None, "label", "answer", "accept") and (
        "label" in roles.named or "accept" not in table
    ):
        labels, question = table[typed], typed
        notes.append(f"Read what was typed into {typed!r} in a Prodigy export.")
    elif "accept" in table:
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
    elif (column("_view_id") == "text_input").any():
        raise InputError(f"Name the typed field with --label. There are {listed(table.columns)}.")
    elif questions.isna().all() and column("spans").notna().any():
        raise InputError("The answers are spans. Only choice and yes/no tasks can be read.")
    else:  # a yes/no task, where `reject` is the answer no
        questions = questions.fillna("answer")
        question = one_question(sorted(set(questions)), roles.named.get("label"))
        labels, status = reply, status.mask(questions != question, OTHER_QUESTIONS)
        notes.append(f"Read accept or reject for the question {question!r} of a Prodigy export.")
    long = pd.DataFrame(
        {**roles.optional(about), "item": items, "annotator": annotators, "label": labels}
    ).assign(status=status, question=question, session=sessions, **roles.about_items(about))
    tasks = as_text(column("_task_hash"))
    _refuse_several_tasks(long.assign(task=tasks)[status.isna()])
    if "_timestamp" in table:
        stamps = table["_timestamp"]
        long = long.assign(time=stamps, record=tasks + " " + as_text(stamps))
    return long


def check(answers: pd.DataFrame, roles: Roles) -> None:
    """An id is the dataset's name, a hyphen and the session's name."""
    ids = as_text(answers["session"]).dropna().drop_duplicates()
    ids = ids[ids.str.contains(r"-[^-]*[^\W\d][^-]*$") & ~ids.str.fullmatch(START_TIME)]
    if "annotator" not in roles.named and (twice := _sessions(ids).duplicated(keep=False)).any():
        raise InputError(
            f"{listed(ids[twice], 4)} may be the same people at work on several datasets.",
            {
                f"--annotator {BY_SESSION}": "the name after the last hyphen is the person",
                "--annotator _annotator_id": "each id is another person",
            },
        )


def _sessions(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"^.*-", "", regex=True)


def _annotators(
    about: pd.DataFrame, ids: pd.Series, items: pd.Series, roles: Roles, notes: list[str]
) -> pd.Series:
    asked = roles.named.get("annotator")
    if asked in (BY_SESSION, "_annotator_id") and BY_SESSION not in about:
        return _sessions(ids) if asked == BY_SESSION else ids
    # Without a named session, the id is the time at which Prodigy was started.
    is_unnamed = ids.str.fullmatch(START_TIME, na=True).all()
    if asked is None and is_unnamed and ids.groupby(as_text(items)).nunique().gt(1).mean() < 0.1:
        notes.append("The Prodigy export names no annotators, so each file counts as one person.")
        return pd.Series(roles.source or ANONYMOUS, ids.index, TEXT)
    return roles.annotators(about, ids)


def _refuse_several_tasks(answers: pd.DataFrame) -> None:
    """Other options or another span make another question, not a correction of the first."""
    item = as_text(answers["item"])
    n_tasks = answers.groupby([item, as_text(answers["annotator"])])["task"].transform("nunique")
    if len(items := item[n_tasks > 1]):
        raise InputError(
            f"One person was asked several questions about item {items.iloc[0]}. Export each"
            " question on its own.",
            {"--item _task_hash": "each question is an item"},
        )


EXPORT = Export((), recognises, read, check)
