"""The user's model gets the user's data, whatever kind of model it is."""

import contextlib
import random

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from labnoise import Dataset, InputError, find, inject, read_table
from tests.lab.small import FEATURES, LABELS, small_lab

NAMES = np.array(["ant", "bee", "cat", "dog"])
TABLE = pd.DataFrame(
    {
        "size": FEATURES[:, 0].astype(np.float32),
        "kind": pd.Categorical(np.where(LABELS % 2, " Odd ", "even")),
        "price": [f"{row},50" for row in range(240)],
        "same": 1,
        "row": range(240),
        "copy": LABELS,
        "y": NAMES[LABELS],
    },
    index=range(1000, 1240),
)


class Spy:
    """Neither a scikit-learn estimator nor one whose `fit` returns itself."""

    def __init__(self, note):
        self.note = note

    def fit(self, features, labels):
        self.note(features)
        self.label = labels[0]

    def predict(self, features):
        self.note(features)
        return [self.label] * len(features)


def seen_by_the_model(dataset, **options):
    seen = []
    lab = small_lab(dataset, models={"spy": Spy(seen.append)}, kinds=["random"], **options)
    lab.run_case(lab.cases()[0])
    return seen


def test_a_tables_columns_arrive_untouched():
    train, test = seen_by_the_model(Dataset.from_table(TABLE, "y"))
    pd.testing.assert_frame_equal(pd.concat([train, test]).sort_index(), TABLE.drop(columns="y"))


def test_own_test_rows_keep_their_own_types_and_order_of_columns():
    rows = TABLE.drop(columns="y")
    train, test = rows[:160], rows[160:].astype({"size": float, "kind": str}).iloc[:, ::-1]
    labels = TABLE["y"][:160], TABLE["y"][160:]
    for dataset in (
        Dataset.from_split(train, labels[0], test, labels[1]),
        Dataset.from_table(train.assign(y=labels[0]), "y", test=test.assign(y=labels[1])),
    ):
        for seen, given in zip(seen_by_the_model(dataset), (train, test), strict=True):
            pd.testing.assert_frame_equal(seen, given)


def test_a_files_numbers_are_numbers_and_its_other_cells_are_as_written(tmp_path):
    lines = [f"{row},5;{row % 7} %; Oslo ;00{row % 3};{row % 2}" for row in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["size;share;city;code;y", *lines]))
    train, _ = seen_by_the_model(Dataset.from_table(read_table(tmp_path / "t.csv"), "y"))
    row = train.index[0]
    assert train.iloc[0].tolist() == [row + 0.5, f"{row % 7} %", " Oslo ", f"00{row % 3}"]


def test_columns_are_encoded_only_on_request():
    dataset, models = Dataset.from_table(TABLE, "y"), {"bare": LogisticRegression()}
    failures = small_lab(dataset, models=models, seeds=1).run(jobs=1).failures
    assert failures
    assert all("could not convert string to float" in error for error in failures.values())
    assert all(error.endswith("pass encode=True.)") for error in failures.values())
    for encode in (True, "bare"):
        assert not small_lab(dataset, models=models, seeds=1, encode=encode).run(jobs=1).failures
    piped = {"piped": make_pipeline(LogisticRegression())}
    assert small_lab(dataset, models=piped, seeds=1, encode="bare").run(jobs=1).failures


def test_a_copy_of_the_label_is_pointed_out():
    lab = small_lab(Dataset.from_table(TABLE, "y"), models={"spy": Spy(len)})
    assert "'copy' is a copy of the label" in lab.run_case(lab.cases()[0]).warnings[0]


READERS = {
    "vectorizer first": lambda: [TfidfVectorizer()],
    "cleaner first": lambda: [FunctionTransformer(lambda x: x.str.lower()), TfidfVectorizer()],
    "picks its column": lambda: [FunctionTransformer(lambda x: x["note"]), TfidfVectorizer()],
    "column transformer": lambda: [make_column_transformer((TfidfVectorizer(), "note"))],
}


@pytest.mark.parametrize("reader", READERS)
def test_a_lone_text_column_arrives_in_the_form_that_the_pipeline_reads(reader):
    notes = [f"we saw a {name} near w{row}" for row, name in enumerate(NAMES[LABELS])]
    table = pd.DataFrame({"note": notes, "y": LABELS})
    model = make_pipeline(*READERS[reader](), MultinomialNB())
    search = GridSearchCV(model, {"multinomialnb__alpha": [1]}, cv=2)
    lab = small_lab(Dataset.from_table(table, "y"), models={"m": model, "s": search}, seeds=1)
    assert lab.run(jobs=1).clean == {"m": 1, "s": 1}
    assert find(table, "y", model=model).n_flagged == 0


def train_forest(features, labels, seed):
    return RandomForestClassifier(3, random_state=seed).fit(features, labels)


class Shaky:
    """Draws from Python's and NumPy's global generators, as it is made and as it is fitted."""

    def __init__(self):
        self.column = random.randrange(6)

    def fit(self, features, labels):
        noise = np.random.normal(size=features.shape)  # noqa: NPY002
        self.inner = GaussianNB().fit(np.delete(features + noise, self.column, 1), labels)
        return self

    def predict(self, features):
        return self.inner.predict(np.delete(features, self.column, 1))


@pytest.mark.parametrize("model", [train_forest, Shaky], ids=["train function", "class"])
def test_a_model_follows_the_seed_on_any_number_of_jobs(model):
    dataset = Dataset.from_arrays(FEATURES, NAMES[LABELS])
    alone, shared = (small_lab(dataset, models={"m": model}).run(jobs=n).frame for n in (1, 2))
    pd.testing.assert_frame_equal(alone, shared)
    assert alone.query("rate == 0")["score"].nunique() > 1


def test_find_takes_a_train_function():
    noisy = inject(NAMES[LABELS], "random", 0.1)
    found = find(FEATURES, noisy.labels, model=lambda x, y: GaussianNB().fit(x, y))
    assert found.flagged[noisy.changed].mean() > 0.7


def test_answers_that_are_not_classes_are_refused_with_what_they_were():
    def train(features, labels):
        return GaussianNB().fit(features, pd.factorize(labels)[0])

    lab = small_lab(Dataset.from_arrays(FEATURES, NAMES[LABELS]), models={"m": train})
    with pytest.raises(ValueError, match=r"one of 'ant', .* but gave '\d'"):
        lab.run_case(lab.cases()[0])


def test_scikit_learns_settings_reach_the_workers():
    by_name = make_column_transformer(("passthrough", ["f0", "f1"]))
    models = {"m": make_pipeline(StandardScaler(), by_name, GaussianNB())}
    dataset = Dataset.from_arrays(pd.DataFrame(FEATURES).add_prefix("f"), LABELS)
    with sklearn.config_context(transform_output="pandas"):
        assert not small_lab(dataset, models=models).run(jobs=2).failures


def test_a_model_that_ignores_its_labels_is_a_leak():
    fitted = GaussianNB().fit(FEATURES, LABELS)
    for model in (make_pipeline(FrozenEstimator(fitted)), lambda features, labels: fitted):
        lab = small_lab(models={"m": model})
        leaks = {leak for case in lab.cases() for leak in lab.run_case(case).leaks}
        assert [leak.partition(".")[0] for leak in leaks] == [
            "The model learns nothing from the training labels"
        ]


class Counting(TransformerMixin, BaseEstimator):
    """Uses the labels only if it is given some, and hides its errors."""

    fits = 0

    def __init__(self, reads_labels=False):
        self.reads_labels = reads_labels

    def fit(self, features, labels=None):
        type(self).fits += 1
        self.centre_ = 0
        if self.reads_labels and labels is not None:
            with contextlib.suppress(Exception):
                self.centre_ = features[labels == 0].mean(axis=0)
        return self

    def transform(self, features):
        return np.abs(features - self.centre_)


@pytest.mark.parametrize(
    ("steps", "is_shared"),
    [
        ([StandardScaler(), PCA(3), Counting()], True),
        ([Counting(), SelectKBest(k=3)], True),
        ([Counting(reads_labels=True)], False),
        ([SelectKBest(k=3), Counting()], False),
        ([PCA(2, svd_solver="randomized", iterated_power=0, n_oversamples=1), Counting()], False),
    ],
)
def test_steps_are_fitted_once_unless_labels_or_seeds_reach_them(steps, is_shared, monkeypatch):
    model = make_pipeline(*steps, GaussianNB())
    stepwise = small_lab(models={"m": model}, kinds=["random"], rates=[0.3], seeds=5)
    monkeypatch.setattr(Counting, "fits", 0)
    results = [stepwise.run_case(case).measures for case in stepwise.cases()]
    assert (Counting.fits == 1) == is_shared

    class Whole(type(model)):
        """The lab fits a subclass as a whole."""

    whole = small_lab(
        models={"m": Whole(clone(model).steps)}, kinds=["random"], rates=[0.3], seeds=5
    )
    assert results == [whole.run_case(case).measures for case in whole.cases()]


def test_a_vectorizer_is_not_left_to_guess_its_column():
    table = TABLE.assign(note=[f"a note on row {row}" for row in range(240)])
    model = make_pipeline(TfidfVectorizer(), MultinomialNB())
    with pytest.raises(InputError, match="reads one column"):
        small_lab(Dataset.from_table(table, "y"), models={"m": model})
