"""A failure leads with what to fix."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder

from labnoise import Dataset, Lab
from labnoise.gate.store import read_entries, write_entries
from labnoise.lab.profile import profile_from
from tests.gate.churn import NUMBERS, customers, judge, lab_of, pipeline, record


def sides(seed):
    table = customers(seed=seed)
    return table[:1000], table[1000:]


@cache
def recorded():
    return record(lab_of(*sides(0)))


def in_test(**changes):
    return lambda train, test: (train, test.assign(**changes))


def everywhere(**changes):
    return lambda *both: [side.assign(**changes) for side in both]


FAULTS = {
    "`debt` is 100 times larger in the test rows than in training.": in_test(
        debt=lambda rows: rows["debt"] * 100
    ),
    "`plan` has values in the test rows that the training rows lack, such as 'month '": in_test(
        plan=lambda rows: rows["plan"] + " "
    ),
    "`calls` is empty in 5": in_test(calls=lambda rows: rows["calls"].mask(rows.index % 2 == 0)),
    "`calls` holds text in the test rows": in_test(calls=lambda rows: rows["calls"].astype(str)),
    "`tenure` goes with the labels differently": in_test(
        tenure=lambda rows: rows["tenure"].to_numpy()[::-1]
    ),
    "`calls` has gone empty in the test rows.": in_test(calls=np.nan),
    "`calls` has gone constant.": everywhere(calls=0.0),
    "`plan` has lost 'two years'": everywhere(
        plan=lambda rows: rows["plan"].replace("two years", "year")
    ),
    "`calls` gives the label away.": everywhere(calls=lambda rows: (rows["churn"] == "yes") * 1.0),
    "`closed` is new, and gives the label away.": everywhere(closed=lambda rows: rows["churn"]),
    "`debt` no longer says anything": everywhere(debt=lambda rows: rows["debt"].to_numpy()[::-1]),
    "`debt` is empty in 50% of the rows": everywhere(debt=lambda rows: rows["debt"][::2]),
    "`debt` has values far beyond": everywhere(
        debt=lambda rows: rows["debt"].mask(rows.index % 20 == 0, -99_999)
    ),
    "The labels have changed ('": everywhere(
        churn=lambda rows: rows["churn"].mask(rows.index % 3 > 0, "no")
    ),
    "The labels no longer go with any column": everywhere(
        churn=lambda rows: np.roll(rows["churn"], 1)
    ),
    "`debt` has lost detail": everywhere(debt=lambda rows: rows["debt"].round(-3)),
    "`calls` has had its gaps": everywhere(calls=lambda rows: rows["calls"].fillna(0)),
    "Rows are duplicated: 18% of the training rows": lambda train, test: (
        pd.concat([train, train[:100]]),
        test,
    ),
}


@pytest.mark.parametrize("seed", [0, 1], ids=["same rows", "other rows"])
@pytest.mark.parametrize("lead", FAULTS)
def test_a_fault_in_the_data_fails_and_is_named_first(lead, seed):
    verdict = judge(lab_of(*FAULTS[lead](*sides(seed))), recorded())
    assert "whatever the scores do" in verdict.lines[0]
    assert verdict.lead.startswith((lead, "Labels have moved" if "labels no" in lead else lead))


def test_a_new_week_in_another_unit_fails_where_the_lab_draws_the_split():
    week = customers(400, seed=1)
    table = pd.concat([customers(), week.assign(calls=week["calls"] * 60)])
    verdict = judge(lab_of(table), record(lab_of(customers())))
    assert verdict.lead.startswith("`calls` has changed in one stretch of the rows")


@pytest.mark.parametrize(
    ("kept", "lead"),
    [
        (lambda rows: rows["tenure"] > 20, "% of the rows are gone, and `tenure` changed"),
        (lambda rows: rows["calls"].notna(), "`calls` has had its gaps"),
    ],
    ids=["a filter", "an inner join"],
)
def test_fewer_rows_fail_only_if_a_column_chose_them(kept, lead):
    table, before = customers(), record(lab_of(customers()))
    assert lead in judge(lab_of(table[kept(table)]), before).lead
    assert judge(lab_of(table.sample(frac=0.7, random_state=0)), before).passed


def test_outcomes_that_default_in_the_latest_rows_fail():
    table = customers()
    late = table.assign(churn=table["churn"].mask(table.index >= 1200, "no"))
    assert "labels have changed in one stretch" in judge(lab_of(late), record(lab_of(table))).lead


def test_lost_training_rows_fail_when_the_test_rows_stay():
    train, test = sides(0)
    assert judge(lab_of(train[20:], test), recorded()).passed
    assert judge(lab_of(train[200:], test), recorded()).lead.startswith("20% of the training rows")


def test_a_changed_step_is_named():
    verdict = judge(
        lab_of(*sides(0), model=pipeline(scale=FunctionTransformer(np.sin))), recorded()
    )
    assert verdict.lead.startswith("The output of step `prepare__numeric__scale` changed")


def test_a_step_that_treats_batches_differently_is_a_skew():
    by_batch = FunctionTransformer(lambda rows: rows / len(rows) ** 2)
    verdict = judge(lab_of(*sides(0), model=pipeline(scale=by_batch)), recorded())
    assert any("differs between the training and the test rows" in line for line in verdict.lines)


def test_a_rescaled_input_is_not_waved_through_on_other_rows():
    verdict = judge(lab_of(*sides(1), model=pipeline(scale=MinMaxScaler())), recorded())
    assert "StandardScaler -> MinMaxScaler" in verdict.lead


def test_a_column_that_no_longer_reaches_the_model_is_named():
    verdict = judge(lab_of(*sides(1), model=pipeline(["tenure", "calls"])), recorded())
    assert verdict.lead == "`debt` no longer reaches the model."
    assert "prepare__numeric columns: ['tenure', 'debt', 'calls'] ->" in verdict.lines[2]


HARMLESS = {
    "a unit changed ahead of the scaler": everywhere(debt=lambda rows: rows["debt"] / 1000),
    "an unused column that differs by side": everywhere(exported=lambda rows: len(rows)),
    "categories as a categorical": everywhere(plan=lambda rows: rows["plan"].astype("category")),
    "the cents dropped": everywhere(debt=lambda rows: rows["debt"].round()),
    "labels as booleans": everywhere(churn=lambda rows: rows["churn"] == "yes"),
    "columns reversed": lambda *both: [side[side.columns[::-1]] for side in both],
}


@pytest.mark.parametrize("seed", [0, 1], ids=["same rows", "other rows"])
@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_passes(change, seed):
    assert judge(lab_of(*HARMLESS[change](*sides(seed))), recorded()).passed


def test_dropping_the_column_that_told_rows_apart_is_no_duplication():
    table = customers().assign(
        tenure=lambda rows: rows["tenure"] // 24, note=lambda rows: rows.index.map(hex)
    )
    table, model = table.drop(columns=["debt", "calls"]), pipeline(["tenure"])
    before = record(lab_of(table, model=model))
    assert judge(lab_of(table.drop(columns="note"), model=model), before).passed


@pytest.mark.parametrize("seed", [0, 1], ids=["same rows", "other rows"])
def test_a_pipeline_nested_behind_an_idle_step_passes(seed):
    nested = make_pipeline(FunctionTransformer(), pipeline())
    assert judge(lab_of(*sides(seed), model=nested), recorded()).passed


def test_a_renamed_column_is_the_same_column():
    renamed = [side.rename(columns={"debt": "owed"}) for side in sides(0)]
    assert judge(lab_of(*renamed, model=pipeline(["tenure", "owed", "calls"])), recorded()).passed


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array], ids=["wide", "sparse"])
def test_one_column_among_very_many_is_found(form):
    rng = np.random.default_rng(0)
    labels, features = rng.integers(2, size=900), rng.random((900, 400))

    def lab(features):
        train, test = form(features[:600]), form(features[600:])
        dataset = Dataset.from_split(train, labels[:600], test, labels[600:])
        return Lab(dataset, models={"m": DummyClassifier()}, rates=[0], seeds=1)

    before, skewed, leaky = record(lab(features)), features.copy(), features.copy()
    skewed[600:, 321] *= 3
    leaky[:, 123] = labels
    assert "column 321" in " ".join(judge(lab(skewed), before).lines)
    assert "Column 123 of the input's numbers gives" in " ".join(judge(lab(leaky), before).lines)


def test_rare_positives_do_not_blind_the_gate():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(6000, 4))
    labels = rng.logistic(size=6000) < features[:, 0] - 4.2

    def lab(step):
        model = make_pipeline(FunctionTransformer(step), LogisticRegression())
        return Lab(Dataset.from_arrays(features, labels), models={"m": model}, rates=[0], seeds=1)

    verdict = judge(lab(lambda rows: np.sin(1000 * rows)), record(lab(np.asarray)))
    assert not verdict.passed
    (moved,) = [line for line in verdict.lines if line.startswith("m-random")]
    assert "roc_auc" in moved
    assert "accuracy" not in moved


def texts(seed=0, n=600):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=n)
    words = (rng.zipf(1.3, rng.integers(8, 30)) % 500 * (1 + label / 9) // 1 for label in labels)
    return pd.Series(
        [" ".join(f"w{word:.0f}" for word in row) for row in words], name="note"
    ), labels


def text_lab(notes, labels):
    dataset = Dataset.from_split(notes[:400], labels[:400], notes[400:], labels[400:])
    model = make_pipeline(TfidfVectorizer(), MultinomialNB())
    return Lab(dataset, models={"m": model}, rates=[0], seeds=1)


def test_texts_are_profiled_by_their_length_and_their_words():
    before, (notes, labels) = record(text_lab(*texts())), texts(1)
    assert judge(text_lab(notes, labels), before).passed
    served = notes.index >= 400
    faults = {
        "`note` has a mean length": notes.mask(served, notes.str[:30]),
        "`note` has other words": notes.mask(served, notes.str.upper()),
        "`note` gives the label away": notes + np.where(labels, " refund", ""),
    }
    for lead, faulty in faults.items():
        assert judge(text_lab(faulty, labels), before).lead.startswith(lead)


def test_a_baseline_holds_no_rare_value(tmp_path):
    table = customers(300).assign(
        email=lambda rows: rows["customer"] + "@example.org",
        note=lambda rows: "please call the customer " + rows["customer"].str.replace("-", "x"),
        bonus=[987654.0] + [np.nan] * 299,
    )
    table.loc[:2, "plan"] = "witness protection"
    table.loc[3, "debt"] = 123456789.0
    model = pipeline()
    model.set_params(prepare__plan=OneHotEncoder(categories=[sorted(set(table["plan"]))]))
    entries = record(lab_of(table, model=model, ids=True))
    write_entries(tmp_path / "churn.jsonl", entries)
    stored = (tmp_path / "churn.jsonl").read_text()
    assert '"month"' in stored
    for rare in ("witness", "c0-0", "c0x0", "example.org", "98765", "988000", "1234567", "123000"):
        assert rare not in stored
    assert read_entries(tmp_path / "churn.jsonl") == entries


def test_odd_columns_are_profiled_and_survive_json():
    table = customers(90).assign(
        when=pd.date_range("2026-01-01", periods=90, tz="Europe/Paris"),
        until=np.array(["9999-12-31", "2026-01-01"] * 45, "datetime64[s]"),
        wait=pd.to_timedelta(range(90), "h"),
        tags=[["a", "b"][: row % 3] for row in range(90)],
        mixed=[1, "a", None] * 30,
        flag=pd.array([True, None, False] * 30),
        huge=[np.inf, 1e300, -1e300] * 30,
        nothing=None,
    )
    profile = next(iter(record(lab_of(table)).values())).profile
    assert [column.name for column in profile.columns] == [
        *NUMBERS,
        *table.columns[4:].drop("churn"),
    ]
    assert profile_from(json.loads(json.dumps(profile.plain, allow_nan=False))) == profile
