"""Give a tool's accounts the names that the work lists have for those people."""

import pandas as pd

from labnoise.data.annotations.column_names import words_of
from labnoise.data.annotations.ids import CHOICES
from labnoise.data.annotations.keys import Keys, assigned_in
from labnoise.data.annotations.roles import LISTED_FOR
from labnoise.data.tables.cells import as_text, distinct, recoded, trimmed
from labnoise.data.tables.coded import GAP, code_ids
from labnoise.data.tables.labels import match_labels
from labnoise.errors import InputError, listed

MOSTLY = 0.5
CLEARLY_MORE = 0.1  # of an account's answers, on one person's items than on anyone else's


def with_team_names(
    answers: pd.DataFrame, keys: Keys | None, notes: list[str], spellings: str | None
) -> pd.DataFrame:
    """An account is the person whose list it answered, so a stray answer stays its author's."""
    if LISTED_FOR in answers:
        answers = _by_lists(answers, notes)
    if keys is None or (assigned := assigned_in(keys.table)).empty:
        return answers
    team = code_ids(assigned["annotator"])
    codes, written = distinct(answers["annotator"])
    found = match_labels(written, team)
    names = as_text(written).mask(found != GAP, team.decode(found))
    answers = answers.assign(annotator=names.array.take(codes, allow_fill=True))
    unknown = recoded(codes, (found == GAP).astype(int)) == 1
    if LISTED_FOR in answers or not unknown.any():
        return answers
    rows = answers.loc[unknown & (answers["key_row"] != GAP), ["key_row", "annotator"]]
    rows = rows.set_axis(["row", "account"], axis=1)
    pairs = rows.merge(assigned.rename(columns={"annotator": "name"}))
    if "record" not in answers:
        return answers if spellings == "keep" else _resigned(answers, pairs, rows, notes, spellings)
    # A flat export overwrites the lists' names, but the key knows whose items each account did.
    shared = pairs[["account", "name"]].value_counts()
    matches = _clear_matches(shared, rows["account"], answers["annotator"][~unknown])
    return _renamed(answers, matches, rows["account"], notes)


def _by_lists(answers: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Each task says whose list it came from."""
    pairs = pd.DataFrame(
        {"account": as_text(answers["annotator"]), "name": trimmed(answers[LISTED_FOR])}
    )
    given = pairs.dropna()
    if given["account"].nunique() == 1:  # a shared login, or an installation for each person
        people = pairs["name"].where(pairs["account"].notna()).fillna(pairs["account"])
        return answers.assign(annotator=people)
    is_named = given["account"].isin(given["name"])
    free = given[~is_named]
    names = _clear_matches(free.value_counts(), free["account"], given["account"][is_named])
    if len(given) and (is_named | given["account"].isin(names)).mean() < MOSTLY:
        raise InputError(
            "The accounts did not keep to one person's list each.",
            {
                "--annotator completed_by": "each account is a person, and goes by its number",
                "--annotator annotator": "each list was answered by the person whom it names",
            },
        )
    return _renamed(answers, names, free["account"], notes)


def _resigned(
    answers: pd.DataFrame,
    pairs: pd.DataFrame,
    rows: pd.DataFrame,
    notes: list[str],
    spellings: str | None,
) -> pd.DataFrame:
    """A list under a name that no plan has: its owner's full name, or a stand-in's."""
    people, totals = answers["annotator"], rows["account"].value_counts()
    shared = pairs[["account", "name"]].value_counts().rename("n").reset_index()
    for written, found in shared[shared["n"] == shared["account"].map(totals)].groupby("account"):
        owners = found["name"].tolist()
        alike = [name for name in owners if set(words_of(name)) <= set(words_of(written))]
        is_same = len(alike) == 1 or (len(owners) == 1 and spellings == "merge")
        if len(owners) > 1 and not is_same:
            continue
        owner, rows_done = (alike or owners)[0], rows["row"][rows["account"] == written]
        has_answered = (
            (people == owner) & answers["key_row"].isin(rows_done) & answers["label"].notna()
        )
        if is_same:
            notes.append(f"Read {written!r}, who answered the list of {owner!r}, as that person.")
            people = people.mask(people == written, owner)
        elif has_answered.sum() > MOSTLY * len(rows_done):
            raise InputError(
                f"The list of {owner!r} was answered again under the name {written!r}, which no"
                " plan has. These may or may not be one person.",
                CHOICES,
            )
        else:
            notes.append(f"{written!r}, whom no plan has, stood in for {owner!r}.")
    return answers.assign(annotator=people)


def _clear_matches(shared: pd.Series, accounts: pd.Series, taken: pd.Series) -> dict[str, str]:
    """`shared` counts each account's answers on each person's items, the most first."""
    names: dict[str, str] = {}
    totals, used = accounts.value_counts(), set(taken.dropna().unique())
    for account, counts in shared.groupby(level="account", sort=False):
        best, second, *_ = [*(counts / totals[account]), 0]
        name = counts.index[0][1]
        if best > MOSTLY and best - second >= CLEARLY_MORE and name not in used:
            names[str(account)] = name
            used.add(name)
    return names


def _renamed(
    answers: pd.DataFrame, names: dict[str, str], accounts: pd.Series, notes: list[str]
) -> pd.DataFrame:
    if names:
        notes.append("Accounts are named after the work lists that they answered.")
    if others := sorted(set(accounts.unique()) - set(names)):
        advice = (
            "" if LISTED_FOR in answers else " A JSON export says whose list each task is from."
        )
        notes.append(f"No one list belongs to the account {listed(others, 5)}.{advice}")
    people = as_text(answers["annotator"])
    return answers.assign(annotator=people.map(names).fillna(people) if names else people)
