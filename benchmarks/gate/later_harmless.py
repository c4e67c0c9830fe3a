"""More changes that should pass, written after the gate's checks and without sight of them."""

from io import StringIO

import numpy as np
import pandas as pd

from benchmarks.gate.edits import (
    Kind,
    everywhere,
    log_uniform,
    noted,
    pick,
    selecting,
    some,
    step_of,
    steps_of,
    with_steps,
)
from benchmarks.gate.harmless import new_week, rolling_window, step_renamed
from benchmarks.gate.projects import ALL, MIXED, TABLES

# Storage


def strings_stored_otherwise(project, rng):
    if project.form == "texts":
        columns, dtype = ["message"], "string"
    else:
        columns = some(rng, project.categories, rng.integers(1, len(project.categories) + 1))
        dtype = pick(rng, ["category", "category", "string"])
    stored = everywhere(project, lambda rows: rows.astype(dict.fromkeys(columns, dtype)))
    return noted(stored, f"{', '.join(columns)} as {dtype}")


def counts_stored_otherwise(project, rng):
    counts = list(project.train[project.columns].select_dtypes("integer"))
    columns = some(rng, counts, rng.integers(1, len(counts) + 1))
    dtype = pick(rng, ["int16", "int32", "Int64", "float64"])
    stored = everywhere(project, lambda rows: rows.astype(dict.fromkeys(columns, dtype)))
    return noted(stored, f"{', '.join(columns)} as {dtype}")


def saved_and_read_back(project, rng):
    form = pick(rng, ["CSV", "JSON"])

    def reread(rows):
        dates = list(rows.select_dtypes("datetime"))
        if form == "CSV":
            return pd.read_csv(StringIO(rows.to_csv(index=False)), parse_dates=dates)
        text = rows.to_json(orient="records", date_format="iso")
        read = pd.read_json(StringIO(text))
        return read.assign(**{name: pd.to_datetime(read[name]) for name in dates})

    return noted(everywhere(project, reread), f"through {form}")


def sorted_rows(project, rng):
    column, ascending = pick(rng, project.columns), bool(rng.integers(2))
    ordered = everywhere(
        project, lambda rows: rows.sort_values(column, ascending=ascending, kind="stable")
    )
    return noted(ordered, f"by {column}, {'ascending' if ascending else 'descending'}")


# Housekeeping


def ids_reformatted(project, rng):
    ways = {
        "with a prefix": lambda ids: "uk:" + ids,
        "in lower case": lambda ids: ids.str.lower(),
        "as integers": lambda ids: ids.str.replace(r"\D", "", regex=True).astype("int64"),
    }
    way, name = pick(rng, ways), project.id
    changed = everywhere(project, lambda rows: rows.assign(**{name: ways[way](rows[name])}))
    return noted(changed, f"{name} {way}")


def a_few_rows_erased(project, rng):
    """As when people ask for their data to be deleted."""
    share = log_uniform(rng, 0.001, 0.01)

    def erased(rows):
        return rows.drop(rng.choice(rows.index, max(1, round(share * len(rows))), replace=False))

    return noted(everywhere(project, erased), f"{share:.1%} of the rows erased")


def a_few_records_amended(project, rng):
    """Their owners put them right, so the new values are as ordinary as the old."""
    column, count = pick(rng, project.numbers or ["message"]), int(rng.integers(2, 11))

    def amended(rows):
        values, chosen = rows[column].copy(), rng.choice(rows.index, count, replace=False)
        if project.form == "texts":  # the last word is redacted
            values.loc[chosen] = values.loc[chosen].str.replace(r"\w+\W*$", "***", regex=True)
        else:
            values.loc[chosen] = rng.choice(values.dropna(), count)
        return rows.assign(**{column: values})

    return noted(everywhere(project, amended), f"{column} amended in {count} rows a side")


# Refactors


def column_renamed(project, rng):
    old = pick(rng, [*project.numbers, *project.categories])
    new = pick(rng, [old.upper(), f"{old}_value", f"src_{old}"])
    taken = selecting(project, lambda _, columns: [new if one == old else one for one in columns])
    renamed = everywhere(taken, lambda rows: rows.rename(columns={old: new}))
    return noted(renamed, f"{old} is now {new}, in the data and the model")


def branches_rearranged(project, rng):
    """The classifier gets the same columns in another order."""
    prepare = step_of(project, "prepare")
    branches = [
        (name, step, some(rng, columns, len(columns)))
        for name, step, columns in prepare.transformers
    ]
    turn = rng.integers(1, len(branches))
    prepare.set_params(transformers=branches[turn:] + branches[:turn])
    return noted(with_steps(project, "prepare", ("prepare", prepare)), "branches rearranged")


def equivalent_setting(project, rng):
    settings = [
        ("prepare", {"verbose_feature_names_out": False}),
        ("prepare", {"sparse_threshold": 0}),
        ("fill_gaps", {"keep_empty_features": True}),
        ("one_hot", {"dtype": np.float32}),
        ("tfidf", {"token_pattern": r"\b\w{2,}\b"}),
        ("tfidf", {"dtype": np.float32}),
        ("tfidf", {"decode_error": "replace"}),
        ("logistic", {"max_iter": 1000}),
        ("svm", {"max_iter": 5000}),
        ("pca", {"svd_solver": "full"}),
        ("mlp", {"max_iter": 500}),
    ]
    name, values = pick(rng, [each for each in settings if each[0] in steps_of(project.model)])
    step = step_of(project, name).set_params(**values)
    return noted(with_steps(project, name, (name, step)), f"{name} with {values}")


def busy_week(project, rng):
    """New rows and two chores in one commit."""
    chores = [saved_and_read_back, sorted_rows, a_few_rows_erased, equivalent_setting, step_renamed]
    # In the order listed, since a setting is looked up by its step's old name.
    chosen = sorted(some(rng, chores, 2), key=chores.index)
    changes = []
    for apply in (pick(rng, [new_week, rolling_window]), *chosen):
        project = apply(project, rng)
        changes.append(project.change)
    return noted(project, "; ".join(changes))


KINDS = [
    Kind(strings_stored_otherwise, (*MIXED, "tickets"), "later"),
    Kind(counts_stored_otherwise, TABLES, "later"),
    Kind(saved_and_read_back, ALL, "later"),
    Kind(sorted_rows, ALL, "later"),
    Kind(ids_reformatted, MIXED, "later"),
    Kind(a_few_rows_erased, ALL, "later"),
    Kind(a_few_records_amended, ALL, "later"),
    Kind(column_renamed, TABLES, "later"),
    Kind(branches_rearranged, MIXED, "later"),
    Kind(equivalent_setting, ALL, "later"),
    Kind(busy_week, ALL, "later"),
]
