"""What kinds of change are made of. Nothing here alters the project that it is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline


@dataclass(frozen=True)
class Kind:
    """`apply(project, rng)` gives the changed project; `batch` says when the kind was written."""

    apply: Callable
    projects: tuple[str, ...]
    batch: str

    @property
    def name(self):
        return self.apply.__name__


def noted(project, change, *names):
    """Say what was drawn and, for a fault, what a failure should name."""
    return replace(project, change=change, names=names)


def pick(rng, options):
    return list(options)[rng.integers(len(options))]


def some(rng, options, count):
    return [options[position] for position in rng.permutation(len(options))[:count]]


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def everywhere(project, edit):
    """Apply `edit(rows) -> rows` to the training rows, and then to any test rows."""
    train = edit(project.train).reset_index(drop=True)
    test = None if project.test is None else edit(project.test).reset_index(drop=True)
    return replace(project, train=train, test=test)


def in_training(project, edit):
    """If the lab does the splitting, that is the whole table."""
    return replace(project, train=edit(project.train).reset_index(drop=True))


def in_serving(project, rng, edit):
    """The edited project, and where: in the test rows, or else in the end of the table."""
    if project.test is not None:
        return replace(project, test=edit(project.test)), "the test rows"
    rows, share = project.train, rng.uniform(0.15, 0.5)
    cut = round(len(rows) * (1 - share))
    edited = pd.concat([rows.iloc[:cut], edit(rows.iloc[cut:])], ignore_index=True)
    return replace(project, train=edited), f"the last {share:.0%} of the rows"


def setting(columns, values):
    """An edit that replaces these columns by `values(frame of them)`."""

    def edit(rows):
        new = pd.DataFrame(values(rows[list(columns)]), index=rows.index, columns=list(columns))
        return rows.assign(**dict(new.items()))

    return edit


def with_gaps(project):
    return [name for name in project.numbers if project.train[name].isna().any()]


def steps_of(model):
    """Every step by name, nested ones included, with the list that holds it."""
    held = model.steps if isinstance(model, Pipeline) else model.transformers
    found = {}
    for name, step, *_ in held:
        found[name] = step, held
        if isinstance(step, Pipeline | ColumnTransformer):
            found |= steps_of(step)
    return found


def step_of(project, name):
    return clone(steps_of(project.model)[name][0])


def with_steps(project, name, *steps):
    """Put these (name, step) pairs in the place of one step. With none, it is deleted."""
    model = clone(project.model)
    held = steps_of(model)[name][1]
    position = [entry[0] for entry in held].index(name)
    columns = held[position][2:]
    held[position : position + 1] = [(*step, *columns) for step in steps]
    return replace(project, model=model)


def with_first_step(project, name, step):
    return replace(project, model=Pipeline([(name, step), *clone(project.model).steps]))


def selecting(project, edit):
    """Apply `edit(branch, columns) -> columns` where the model picks its columns by name."""
    if "prepare" not in steps_of(project.model):
        return project
    branches = step_of(project, "prepare").transformers
    edited = [(name, step, edit(name, columns)) for name, step, columns in branches]
    return with_steps(project, "prepare", ("prepare", ColumnTransformer(edited)))
