"""Changes that should fail. Each is a real change, but none was chosen for being easy to catch."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from benchmarks.gate.edits import (
    Kind,
    everywhere,
    in_serving,
    in_training,
    log_uniform,
    noted,
    pick,
    selecting,
    setting,
    some,
    step_of,
    with_first_step,
    with_gaps,
    with_steps,
)
from benchmarks.gate.projects import ALL, LABEL, MIXED, NUMERIC, OWN_TEST, SCALED, TABLES

# Scaling


def wrong_divisor(project, rng):
    by = pick(rng, [1, 4, 8, 32, 255])
    wrong = everywhere(project, setting(project.columns, lambda values: values * 16 / by))
    return noted(wrong, f"divided by {by}, not 16", *project.columns)


def left_unscaled(project, rng):
    if project.form == "texts":
        tfidf = step_of(project, "tfidf").set_params(norm=None)
        return noted(with_steps(project, "tfidf", ("tfidf", tfidf)), "not normalised", "tfidf")
    return noted(with_steps(project, "standardise"), "scaler deleted", "standardise")


def another_scaler(project, rng):
    if project.form == "array":
        scaler = pick(rng, [StandardScaler(), RobustScaler()])
        return noted(with_first_step(project, "standardise", scaler), f"{scaler}", "standardise")
    scaler = pick(rng, [MinMaxScaler(), MaxAbsScaler(), RobustScaler()])
    swapped = with_steps(project, "standardise", ("standardise", scaler))
    return noted(swapped, f"{scaler}", "standardise")


def unit_skew(project, rng):
    columns = project.columns if project.form == "array" else [pick(rng, measured(project))]
    factor = pick(rng, [0.001, 0.01, 0.1, 0.454, 1.609, 12, 100, 1000])
    skewed, where = in_serving(project, rng, setting(columns, lambda values: values * factor))
    return noted(skewed, f"× {factor} in {where}", *columns)


# Columns


def truncated(project, rng):
    if project.form == "texts":
        length = pick(rng, [32, 64, 128, 255])
        cut = everywhere(project, lambda rows: rows.assign(message=rows["message"].str[:length]))
        return noted(cut, f"cut to {length} characters", "message")
    # Losing the pennies of a large amount would hardly be a fault.
    small = [name for name in measured(project) if project.train[name].std() < 2]
    columns = project.columns if project.form == "array" else [pick(rng, small)]
    return noted(everywhere(project, setting(columns, np.trunc)), "cut to integers", *columns)


def rounded(project, rng):
    if project.form == "array":
        columns, step = project.columns, pick(rng, [0.25, 0.5])
    else:
        columns = [pick(rng, measured(project))]
        step = float(f"{project.train[columns[0]].std() * rng.uniform(0.5, 2):.1g}")
    coarse = everywhere(project, setting(columns, lambda values: (values / step).round() * step))
    return noted(coarse, f"rounded to steps of {step:g}", *columns)


def columns_dropped(project, rng):
    if project.form == "array" and rng.random() < 0.5:
        gone = project.columns[-rng.integers(3, 9) :]
    else:
        gone = some(rng, used(project), pick(rng, [1, 1, 2]))
    kept = selecting(project, lambda _, columns: [name for name in columns if name not in gone])
    # A model that picks its columns by name can lose one that is still in the data.
    if kept is not project and rng.random() < 0.5:
        return noted(kept, "dropped from the model", *gone)
    return noted(everywhere(kept, lambda rows: rows.drop(columns=gone)), "dropped", *gone)


def columns_swapped(project, rng):
    pair = some(rng, project.numbers, 2)
    swap = setting(pair, lambda values: values.to_numpy()[:, ::-1])
    swapped, where = in_serving(project, rng, swap)
    return noted(swapped, f"swapped in {where}", *pair)


def column_empty(project, rng):
    column = pick(rng, used(project))

    def emptied(rows):
        blank = "" if project.form == "texts" else rows[column].where(np.zeros(len(rows), bool))
        return rows.assign(**{column: blank})

    changed, where = anywhere(project, rng, emptied)
    return noted(changed, f"empty in {where}", column)


def column_constant(project, rng):
    column = pick(rng, used(project))
    value = pick(rng, project.train[column].dropna())
    if column in project.numbers and rng.random() < 0.5:
        value = 0.0
    changed, where = anywhere(project, rng, lambda rows: rows.assign(**{column: value}))
    return noted(changed, f"{value!s:.20} in {where}", column)


def replaced_by_noise(project, rng):
    """Either the same values in other rows, which no histogram shows, or other values."""
    every = [name for name in project.columns if name != "ordered_on"]
    columns = every if rng.random() < 0.5 else [pick(rng, used(project))]
    shuffled = project.form == "texts" or rng.random() < 0.5

    def noise(values):
        if shuffled or values.dtype.kind not in "if":
            return rng.permutation(values.to_numpy())
        return rng.uniform(*project.train[values.name].quantile([0.01, 0.99]), len(values))

    noisy = everywhere(project, setting(columns, lambda frame: frame.apply(noise)))
    return noted(noisy, "shuffled values" if shuffled else "uniform noise", *columns)


def padded_categories(project, rng):
    # Padding in every row would only rename the categories.
    column, width = pick(rng, project.categories), pick(rng, [10, 12, 20])
    side = pick(rng, ["left", "right"])
    pad = setting([column], lambda values: values[column].str.pad(width, side).to_frame())
    padded, where = in_serving(project, rng, pad)
    return noted(padded, f"padded on the {side} in {where}", column)


def category_lost(project, rng):
    # Leaving it blank would only rename it, since the encoder takes a gap for a category.
    column = pick(rng, project.categories)
    lost, other = some(rng, sorted(set(project.train[column])), 2)
    ways = {
        "filtered out": lambda rows: rows[rows[column] != lost],
        f"read as {other}": lambda rows: rows.replace({column: {lost: other}}),
    }
    way = pick(rng, ways)
    return noted(everywhere(project, ways[way]), f"{lost} {way}", column)


def imputer_deleted(project, rng):
    return noted(with_steps(project, "fill_gaps"), "deleted", "fill_gaps", *with_gaps(project))


# Labels and whole rows


def labels_slipped(project, rng):
    labels = project.train[LABEL].to_numpy()
    slipped = labels
    while (slipped == labels).all():  # a short run may hold only one class
        count = round(len(labels) * min(1, log_uniform(rng, 0.02, 2)))
        slipped = np.r_[labels[:-count], np.roll(labels[-count:], 1)]
    late = in_training(project, lambda rows: rows.assign(**{LABEL: slipped}))
    return noted(late, f"the last {count} one row late", "labels")


def rows_doubled(project, rng):
    share = min(1, log_uniform(rng, 0.1, 2))
    times = 1 + (rng.random(len(project.train)) < share)
    doubled = in_training(project, lambda rows: rows.loc[rows.index.repeat(times)])
    return noted(doubled, f"{share:.0%} doubled by a join", "rows", *filter(None, [project.id]))


def rows_lost(project, rng):
    share, n = log_uniform(rng, 0.1, 0.4), len(project.train)
    ways = {"from the start": np.arange(n) / n, "at random": rng.random(n)}
    way = pick(rng, ways)
    fewer = in_training(project, lambda rows: rows[ways[way] >= share])
    return noted(fewer, f"{share:.0%} lost {way}", "rows")


# Leaks


def trained_on_test_rows(project, rng):
    share = log_uniform(rng, 0.05, 0.5)
    copies = project.test.sample(frac=share, random_state=rng)
    leaky = in_training(project, lambda rows: pd.concat([rows, copies]))
    return noted(leaky, f"{share:.0%} of the test rows", "rows", *filter(None, [project.id]))


def label_copied(project, rng):
    # An exact copy upsets the F-test by which `fraud` selects columns, and may go unused.
    share = pick(rng, [0.98, 0.9] if project.name == "fraud" else [1, 1, 0.98, 0.9])
    classes = sorted(set(project.rows[LABEL]))
    name = {"texts": "message", "array": f"column {len(project.columns)}"}.get(
        project.form, "status_code"
    )

    def copied(rows):
        known = rng.random(len(rows)) < share
        if project.form == "texts":
            return rows.assign(
                message=rows[name].mask(known, "[" + rows[LABEL] + "] " + rows[name])
            )
        return rows.assign(**{name: pd.Index(classes).get_indexer(rows[LABEL]) * known})

    taken = selecting(project, lambda branch, columns: columns + [name] * (branch == "numeric"))
    return noted(everywhere(taken, copied), f"in {share:.0%} of the rows", name)


def standardised_before_the_split(project, rng):
    return scaled_on_loading(project, StandardScaler(), project.rows)


def min_max_before_the_split(project, rng):
    return scaled_on_loading(project, MinMaxScaler(), project.rows)


def scaler_refitted_on_test_rows(project, rng):
    return scaled_on_loading(project, StandardScaler(), None)


def scaled_on_loading(project, scaler, fitted_on):
    """With no rows to fit on, each side is scaled by its own."""
    columns = list(project.train[project.columns].select_dtypes("number"))

    def scaled(values):
        return scaler.fit(values if fitted_on is None else fitted_on[columns]).transform(values)

    changed, names = everywhere(project, setting(columns, scaled)), columns
    if project.name in SCALED:
        changed, names = with_steps(changed, "standardise"), ["standardise", *columns]
    return noted(changed, f"{scaler} outside the pipeline", *names)


def step_frozen_on_all_rows(project, rng):
    steps = [name for name, _ in project.model.steps]
    name = pick(rng, steps[:-1])
    fitted = clone(project.model)[: steps.index(name) + 1]
    fitted.fit(project.features(project.rows), project.rows[LABEL])
    if name == "select_best" and project.form == "texts":
        # Its columns are those of a vocabulary, so that has to be frozen too.
        frozen = [(each, FrozenEstimator(step)) for each, step in fitted.steps]
        both = with_steps(with_steps(project, name), "tfidf", *frozen)
        return noted(both, "fitted beforehand", "tfidf", name)
    frozen = with_steps(project, name, (name, FrozenEstimator(fitted[name])))
    return noted(frozen, "fitted beforehand", name)


def gaps_filled_from_all_rows(project, rng):
    columns = some(rng, with_gaps(project), rng.integers(1, 3))
    medians = project.rows[columns].median()  # as the imputer does, so the leak is all that is new
    filled = everywhere(project, lambda rows: rows.fillna(medians))
    return noted(filled, "with the median", "fill_gaps", *columns)


def selected_using_all_rows(project, rng):
    fitted = clone(project.model)[:-1].fit(project.features(project.rows), project.rows[LABEL])
    chosen, unselective = list(fitted.get_feature_names_out()), with_steps(project, "select_best")
    if project.form == "texts":
        tfidf = step_of(project, "tfidf").set_params(vocabulary=chosen)
        fixed = with_steps(unselective, "tfidf", ("tfidf", tfidf))
        return noted(fixed, "words chosen beforehand", "select_best", "tfidf")
    gone = [name for name in project.columns if name not in chosen]
    narrow = replace(unselective, train=project.train.drop(columns=gone))
    return noted(narrow, "columns chosen beforehand", "select_best", *gone)


def used(project):
    return ["message"] if project.form == "texts" else [*project.numbers, *project.categories]


def measured(project):
    """The numbers that have a unit, unlike counts and flags."""
    return [name for name in project.numbers if project.train[name].dtype.kind == "f"]


def anywhere(project, rng, edit):
    """In all rows, or only in the project's own test rows."""
    if project.test is not None and rng.random() < 0.5:
        return in_serving(project, rng, edit)
    return everywhere(project, edit), "all rows"


KINDS = [
    Kind(wrong_divisor, ("digits",), "first"),
    Kind(left_unscaled, (*SCALED, "tickets"), "first"),
    Kind(another_scaler, (*SCALED, "digits"), "first"),
    Kind(unit_skew, NUMERIC, "first"),
    Kind(truncated, ALL, "first"),
    Kind(rounded, NUMERIC, "first"),
    Kind(columns_dropped, NUMERIC, "first"),
    Kind(columns_swapped, NUMERIC, "first"),
    Kind(column_empty, ALL, "first"),
    Kind(column_constant, ALL, "first"),
    Kind(replaced_by_noise, ALL, "first"),
    Kind(padded_categories, MIXED, "first"),
    Kind(category_lost, MIXED, "first"),
    Kind(imputer_deleted, TABLES, "first"),
    Kind(labels_slipped, ALL, "first"),
    Kind(rows_doubled, ALL, "first"),
    Kind(rows_lost, ALL, "first"),
    Kind(trained_on_test_rows, OWN_TEST, "first"),
    Kind(label_copied, ALL, "first"),
    Kind(standardised_before_the_split, (*SCALED, "digits"), "first"),
    Kind(min_max_before_the_split, (*SCALED, "digits"), "first"),
    Kind(scaler_refitted_on_test_rows, ("deliveries", "digits"), "first"),
    Kind(step_frozen_on_all_rows, ALL, "first"),
    Kind(gaps_filled_from_all_rows, TABLES, "first"),
    Kind(selected_using_all_rows, ("fraud", "tickets"), "first"),
]
