"""More changes that should fail, written after the gate's checks and without sight of them."""

from base64 import b64encode

import numpy as np
import pandas as pd
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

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
    with_gaps,
    with_steps,
)
from benchmarks.gate.faults import anywhere, measured
from benchmarks.gate.projects import ALL, LABEL, MIXED, NUMERIC, TABLES

# Parsing and storage


def sentinel_for_gaps(project, rng):
    column, code = pick(rng, with_gaps(project)), pick(rng, [-999, -1, 9999, 999_999])
    coded, where = anywhere(project, rng, lambda rows: rows.fillna({column: code}))
    return noted(coded, f"gaps are {code} in {where}", column)


def decimal_mark_lost(project, rng):
    """One source writes 12,5 and the reader takes the comma for a thousands mark."""
    fractional = [name for name in measured(project) if (project.train[name] % 1 > 0).any()]
    column, share = pick(rng, fractional), log_uniform(rng, 0.03, 0.4)

    def misread(value):
        return float(f"{value:.10g}".replace(".", ""))

    edit = in_a_share(rng, share, column, misread)
    return noted(everywhere(project, edit), f"in {share:.0%} of the rows", column)


def integer_overflow(project, rng):
    limits = [
        (name, limit)
        for name in project.numbers
        for limit in (2**7, 2**15)
        if (project.train[name] >= limit).mean() > 0.03 and (project.train[name] < limit).any()
    ]
    column, limit = pick(rng, limits)
    wrap = setting([column], lambda values: (np.trunc(values) + limit) % (2 * limit) - limit)
    return noted(everywhere(project, wrap), f"wraps round at {limit}", column)


def zeros_read_as_gaps(project, rng):
    """As `value or None` does. Where the median is zero, the imputer would put them back."""
    rows = project.train
    options = [
        name
        for name in project.numbers
        if (rows[name] == 0).mean() > 0.05 and rows[name].median() > 0
    ]
    column = pick(rng, options)
    blank = setting([column], lambda values: values.mask(values == 0))
    return noted(everywhere(project, blank), "zeros are gaps", column)


def dates_misread(project, rng):
    hours = pick(rng, [1, 5, 8])

    def day_first(dates):
        parts = {"year": dates.dt.year, "month": dates.dt.day.clip(upper=12), "day": dates.dt.month}
        return dates.mask(dates.dt.day <= 12, pd.to_datetime(pd.DataFrame(parts)))

    ways = {
        # Dates are stored as midnight, so any zone to the west puts them on the day before.
        f"read {hours} hour(s) to the west": lambda dates: dates - pd.Timedelta(hours=hours),
        "day and month swapped": day_first,
    }
    way = pick(rng, ways)
    edit = setting(["ordered_on"], lambda frame: frame.apply(ways[way]))
    changed, where = anywhere(project, rng, edit)
    return noted(changed, f"{way} in {where}", "ordered_on", "weekend")


def text_left_encoded(project, rng):
    ways = {
        "UTF-16 read as Latin-1": lambda text: text.encode("utf-16").decode("latin-1"),
        "left in base64": lambda text: b64encode(text.encode()).decode(),
        "left URL-encoded": lambda text: text.replace(" ", "%20").replace(",", "%2C"),
    }
    way, share = pick(rng, ways), log_uniform(rng, 0.05, 0.5)
    changed, where = anywhere(project, rng, in_a_share(rng, share, "message", ways[way]))
    return noted(changed, f"{way} in {share:.0%} of {where}", "message")


# Joins and filters


def incomplete_rows_dropped(project, rng):
    columns = some(rng, with_gaps(project), rng.integers(1, 3))
    joined = everywhere(project, lambda rows: rows.dropna(subset=columns))
    return noted(joined, "an inner join drops the rows with gaps", "rows", *columns)


def filter_left_in(project, rng):
    column, share = pick(rng, varied(project)), rng.uniform(0.1, 0.35)
    sign = pick(rng, [1, -1])

    def size(rows):
        if project.form == "array":
            return sign * rows[project.columns].sum(axis=1)
        return sign * (rows[column].str.len() if project.form == "texts" else rows[column])

    limit = size(project.train).quantile(1 - share)
    fewer = in_training(project, lambda rows: rows[~(size(rows) > limit)])
    names = project.columns if project.form == "array" else [column]
    end = "highest" if sign > 0 else "lowest"
    return noted(fewer, f"the {end} {share:.0%} filtered out", "rows", *names)


def class_mostly_lost(project, rng):
    """Its rows come from a source of their own, which was only partly read."""
    lost, share = pick(rng, classes(project)), rng.uniform(0.4, 0.85)

    def thinned(rows):
        return rows[(rows[LABEL] != lost) | (rng.random(len(rows)) > share)]

    return noted(in_training(project, thinned), f"{share:.0%} of {lost} lost", "labels", "rows")


def probe_rows_let_in(project, rng):
    """A monitor sends the same few records again and again, and they are no longer left out."""
    share, probes = log_uniform(rng, 0.03, 0.25), project.train.sample(3, random_state=rng)
    probes = probes.assign(**{LABEL: project.train[LABEL].mode()[0]})
    extra = probes.sample(round(share * len(project.train)), replace=True, random_state=rng)
    if project.id:
        extra[project.id] = [f"QA-{number:06}" for number in range(len(extra))]
    mixed = in_training(project, lambda rows: pd.concat([rows, extra]))
    return noted(mixed, f"{share:.0%} more rows, all probes", "rows")


def stale_values(project, rng):
    """A cache with too coarse a key gives a run of rows the values of its first."""
    columns, run = one_or_all(project, rng), pick(rng, [2, 5, 20, 60])
    stale = setting(columns, lambda values: values.to_numpy()[np.arange(len(values)) // run * run])
    changed, where = in_serving(project, rng, stale)
    return noted(changed, f"refreshed every {run} rows in {where}", *columns)


def column_overwritten(project, rng):
    lost, source = some(rng, project.numbers, 2)
    changed, where = anywhere(project, rng, lambda rows: rows.assign(**{lost: rows[source]}))
    return noted(changed, f"a copy of {source} in {where}", lost)


# Serving code that differs from training code


def scale_reversed(project, rng):
    """White on black, or a score that now counts from the other end."""
    columns = one_or_all(project, rng)
    values = project.train[columns]
    ends = values.min().min() + values.max().max()
    changed, where = in_serving(project, rng, setting(columns, lambda values: ends - values))
    return noted(changed, f"reversed in {where}", *columns)


def curve_applied_in_serving(project, rng):
    columns = one_or_all(project, rng)
    curve = np.sqrt if project.form == "array" else pick(rng, [np.log1p, np.sqrt])
    bent = setting(columns, lambda values: np.sign(values) * curve(values.abs()))
    changed, where = in_serving(project, rng, bent)
    return noted(changed, f"{curve.__name__} in {where}", *columns)


def images_laid_out_wrongly(project, rng):
    ways = {
        "transposed": lambda images: images.transpose(0, 2, 1),
        "upside down": lambda images: images[:, ::-1],
        "mirrored": lambda images: images[:, :, ::-1],
        "one pixel to the right": lambda images: np.roll(images, 1, axis=2),
    }
    way = pick(rng, ways)

    def laid_out(values):
        return ways[way](values.to_numpy().reshape(-1, 8, 8)).reshape(-1, 64)

    changed, where = in_serving(project, rng, setting(project.columns, laid_out))
    return noted(changed, f"{way} in {where}", *project.columns)


def categories_decoded_wrongly(project, rng):
    """The two sides number the categories differently."""
    column = pick(rng, project.categories)
    names = sorted(set(project.train[column]))
    turn = rng.integers(1, len(names))
    mapping = dict(zip(names, names[turn:] + names[:turn], strict=True))
    changed, where = in_serving(project, rng, lambda rows: rows.replace({column: mapping}))
    return noted(changed, f"codes off by {turn} in {where}", column)


def quoted_thread_left_in(project, rng):
    """The code that cut off quoted mail is gone, so other tickets' words come along."""
    share = rng.uniform(0.3, 1)
    others = project.train["message"].to_numpy()
    quoted = in_a_share(rng, share, "message", lambda text: f"{text}\n> {rng.choice(others)}")
    changed, where = anywhere(project, rng, quoted)
    return noted(changed, f"in {share:.0%} of {where}", "message")


# Steps and settings


def clipped_too_tightly(project, rng):
    columns, share = one_or_all(project, rng), rng.uniform(0.1, 0.35)
    values = project.train[columns].to_numpy()
    cap = np.nanquantile(values, 1 - share)
    capped = everywhere(project, setting(columns, lambda values: values.clip(upper=cap)))
    return noted(capped, f"capped at {cap:.3g}", *columns)


def tokeniser_misconfigured(project, rng):
    settings = [
        {"analyzer": "char"},
        {"ngram_range": (2, 2)},
        {"token_pattern": r"\b\w{7,}\b"},
        {"max_df": 0.01},
        {"min_df": 0.02},
    ]
    values = pick(rng, settings)
    tfidf = step_of(project, "tfidf").set_params(**values)
    return noted(with_steps(project, "tfidf", ("tfidf", tfidf)), f"{values}", "tfidf")


def too_few_features_kept(project, rng):
    name, key = ("pca", "n_components") if project.form == "array" else ("select_best", "k")
    step = step_of(project, name)
    count = max(1, round(step.get_params()[key] * log_uniform(rng, 0.08, 0.4)))
    narrow = with_steps(project, name, (name, step.set_params(**{key: count})))
    return noted(narrow, f"{key}={count}", name)


def wrong_step_in_a_branch(project, rng):
    if project.name == "churn" and rng.random() < 0.5:
        # Below one deviation under the mean there is no logarithm.
        logs = "take_logs", step_of(project, "take_logs")
        early = with_steps(project, "take_logs", ("standardise", StandardScaler()), logs)
        return noted(early, "standardised before the logs", "standardise", "take_logs")
    if project.name == "deliveries" and rng.random() < 0.5:
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        ranked = with_steps(project, "one_hot", ("one_hot", encoder))
        return noted(ranked, "categories as ranks in a linear model", "one_hot")
    column = pick(rng, measured(project))

    def moved(branch, columns):
        return [name for name in columns if name != column] + [column] * (branch == "one_hot")

    return noted(selecting(project, moved), "a number is one-hot encoded", column, "one_hot")


# Labels and leaks


def classes_merged(project, rng):
    lost, other = some(rng, classes(project), 2)
    merged = everywhere(project, lambda rows: rows.replace({LABEL: {lost: other}}))
    return noted(merged, f"{lost} mapped to {other}", "labels")


def label_codes_differ_by_source(project, rng):
    first, second = some(rng, classes(project), 2)
    mapping = {LABEL: {first: second, second: first}}
    changed, where = in_serving(project, rng, lambda rows: rows.replace(mapping))
    return noted(changed, f"{first} and {second} exchanged in {where}", "labels")


def missing_outcomes_defaulted(project, rng):
    """The newest rows have no outcome yet, and a left join gives them the commonest."""
    share, default = rng.uniform(0.1, 0.4), project.train[LABEL].mode()[0]

    def defaulted(rows):
        known = np.arange(len(rows)) < len(rows) * (1 - share)
        return rows.assign(**{LABEL: rows[LABEL].where(known, default)})

    return noted(in_training(project, defaulted), f"the last {share:.0%} are {default}", "labels")


def gaps_filled_by_class(project, rng):
    """Each filled value gives its row's label away."""
    column, average = pick(rng, with_gaps(project)), pick(rng, ["mean", "median"])
    fills = project.rows.groupby(LABEL)[column].agg(average)
    filled = everywhere(project, lambda rows: rows.fillna({column: rows[LABEL].map(fills)}))
    return noted(filled, f"with the {average} of the row's class", column, "fill_gaps")


def classes(project):
    return sorted(set(project.train[LABEL]))


def varied(project):
    """The columns that are more than flags and small counts."""
    return [name for name in project.numbers or ["message"] if project.train[name].nunique() > 12]


def one_or_all(project, rng):
    """An image's pixels are all treated alike."""
    return project.columns if project.form == "array" else [pick(rng, varied(project))]


def in_a_share(rng, share, column, change):
    """An edit that applies `change(value)` to this share of a column, at random."""

    def edit(rows):
        hit = rng.random(len(rows)) < share
        return rows.assign(**{column: rows[column].mask(hit, rows[column].map(change))})

    return edit


KINDS = [
    Kind(sentinel_for_gaps, TABLES, "later"),
    Kind(decimal_mark_lost, TABLES, "later"),
    Kind(integer_overflow, TABLES, "later"),
    Kind(zeros_read_as_gaps, ("churn", "fraud"), "later"),
    Kind(dates_misread, ("deliveries",), "later"),
    Kind(text_left_encoded, ("tickets",), "later"),
    Kind(incomplete_rows_dropped, TABLES, "later"),
    Kind(filter_left_in, ALL, "later"),
    Kind(class_mostly_lost, ALL, "later"),
    Kind(probe_rows_let_in, ALL, "later"),
    Kind(stale_values, ALL, "later"),
    Kind(column_overwritten, TABLES, "later"),
    Kind(scale_reversed, NUMERIC, "later"),
    Kind(curve_applied_in_serving, NUMERIC, "later"),
    Kind(images_laid_out_wrongly, ("digits",), "later"),
    Kind(categories_decoded_wrongly, MIXED, "later"),
    Kind(quoted_thread_left_in, ("tickets",), "later"),
    Kind(clipped_too_tightly, NUMERIC, "later"),
    Kind(tokeniser_misconfigured, ("tickets",), "later"),
    Kind(too_few_features_kept, ("tickets", "fraud", "digits"), "later"),
    Kind(wrong_step_in_a_branch, MIXED, "later"),
    Kind(classes_merged, ("tickets", "digits"), "later"),
    Kind(label_codes_differ_by_source, ALL, "later"),
    Kind(missing_outcomes_defaulted, ALL, "later"),
    Kind(gaps_filled_by_class, TABLES, "later"),
]
