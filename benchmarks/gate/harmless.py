"""Changes that a team makes every week, and that should pass."""

from dataclasses import replace

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from benchmarks.gate.edits import (
    Kind,
    everywhere,
    noted,
    pick,
    setting,
    some,
    step_of,
    steps_of,
    with_first_step,
    with_steps,
)
from benchmarks.gate.projects import ALL, MIXED, NUMERIC, SCALED, over


def shuffled_rows(project, rng):
    shuffled = everywhere(project, lambda rows: rows.iloc[rng.permutation(len(rows))])
    return noted(shuffled, "rows shuffled")


def new_week(project, rng):
    weeks, count = project.weeks, pick(rng, [1, 1, 2, 3, 4])
    return noted(over(project, range(weeks.start, weeks.stop + count)), f"{count} more week(s)")


def rolling_window(project, rng):
    weeks, count = project.weeks, int(rng.integers(1, 9))
    moved = over(project, range(weeks.start + count, weeks.stop + count))
    return noted(moved, f"window {count} week(s) later")


def fresh_sample(project, rng):
    other = replace(project, seed=int(rng.integers(10**6, 10**7)))
    return noted(over(other, project.weeks), "other rows from the same weeks")


def columns_reordered(project, rng):
    order = some(rng, list(project.train), project.train.shape[1])
    return noted(everywhere(project, lambda rows: rows[order]), "columns reordered")


def float32(project, rng):
    columns = list(project.train.select_dtypes("float"))
    if project.form == "table":  # an array has only one type
        columns = some(rng, columns, rng.integers(1, len(columns) + 1))
    narrow = everywhere(project, lambda rows: rows.astype(dict.fromkeys(columns, np.float32)))
    return noted(narrow, f"{len(columns)} column(s) as float32")


def step_renamed(project, rng):
    name = pick(rng, steps_of(project.model))
    new = pick(rng, [f"{name}_v2", f"my_{name}", "stage"])
    return noted(with_steps(project, name, (new, step_of(project, name))), f"{name} is now {new}")


def unused_column(project, rng):
    makers = {
        "export_version": lambda n: np.full(n, 3),
        "survey_score": lambda n: np.where(rng.random(n) < 0.6, np.nan, rng.integers(11, size=n)),
        "handled_by": lambda n: rng.choice(["ana", "ben", "chi", "dev"], n),
        "trace": lambda n: [f"{number:x}" for number in rng.integers(2**48, size=n)],
    }
    name = pick(rng, makers)
    wider = everywhere(project, lambda rows: rows.assign(**{name: makers[name](len(rows))}))
    return noted(wider, f"{name} added")


def unit_changed_before_a_scaler(project, rng):
    measured = [name for name in project.numbers if project.train[name].nunique() > 20]
    column, factor = pick(rng, measured), pick(rng, [0.001, 0.01, 0.621, 2.205, 100, 1000])
    converted = everywhere(project, setting([column], lambda values: values * factor))
    return noted(converted, f"{column} × {factor} in all rows")


def steps_regrouped(project, rng):
    name = pick(rng, [name for name, _ in project.model.steps[:-1]])
    step = name, step_of(project, name)
    ways = {
        "nested in a pipeline": [("features", Pipeline([step]))],
        "followed by a step that does nothing": [step, ("hook", FunctionTransformer())],
        "after a passthrough": [("spare", "passthrough"), step],
    }
    way = pick(rng, ways)
    return noted(with_steps(project, name, *ways[way]), f"{name} {way}")


def work_moved(project, rng):
    """Between the loading code and the pipeline. The classifier gets the same numbers."""
    if project.form == "texts":
        lower = everywhere(project, lambda rows: rows.assign(message=rows["message"].str.lower()))
        tfidf = step_of(project, "tfidf").set_params(lowercase=False)
        return noted(with_steps(lower, "tfidf", ("tfidf", tfidf)), "lower-cased on loading")
    by = pick(rng, [16, 255])
    raw = everywhere(project, setting(project.columns, lambda values: values * by))
    step = FunctionTransformer(divided, kw_args={"by": by})
    return noted(with_first_step(raw, "to_unit", step), f"÷{by} moved into the pipeline")


def divided(values, by):
    return values / by


LIVING = (shuffled_rows, new_week, rolling_window)
KINDS = [
    Kind(shuffled_rows, ALL, "first"),
    Kind(new_week, ALL, "first"),
    Kind(rolling_window, ALL, "first"),
    Kind(fresh_sample, ALL, "first"),
    Kind(columns_reordered, NUMERIC, "first"),
    Kind(float32, NUMERIC, "first"),
    Kind(step_renamed, ALL, "first"),
    Kind(unused_column, MIXED, "first"),
    Kind(unit_changed_before_a_scaler, SCALED, "first"),
    Kind(steps_regrouped, ALL, "first"),
    Kind(work_moved, ("tickets", "digits"), "first"),
]
