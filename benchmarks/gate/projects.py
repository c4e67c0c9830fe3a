"""Five unlike projects: their rows, their models and how they hand both to the lab."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.gate import simulate

LABEL = "label"
LATEST_WEEKS = 8


@dataclass(frozen=True, eq=False)
class Project:
    """Rows are kept as frames with a `label` column, whatever form the model takes them in.

    Attributes:
        source: Gives one week of rows.
        form: What the model gets: a `table`, an `array` or `texts`.
        held_out: Its own test rows: the `latest` weeks, a `third` of each week, or None.
        numbers: The numeric columns that matter to the model.
        categories: Likewise, but only those whose values are there all year.
        train: All the rows, if the lab is left to split them.
        change: What a drawn change did, in words.
        names: After a fault, what its failure should mention: any one will do.
    """

    name: str
    source: Callable
    model: Pipeline
    form: str = "table"
    held_out: str | None = None
    id: str | None = None
    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    seed: int = 0
    weeks: range = range(26)
    train: pd.DataFrame | None = None
    test: pd.DataFrame | None = None
    change: str = ""
    names: tuple[str, ...] = ()

    @property
    def rows(self):
        return pd.concat([self.train, self.test], ignore_index=True)

    @property
    def columns(self):
        return [name for name in self.train if name not in (LABEL, self.id)]

    def features(self, rows):
        """As the model takes them."""
        if self.form == "texts":
            return rows["message"]
        return rows[self.columns].to_numpy() if self.form == "array" else rows[self.columns]


def churn(seed):
    """A mixed table with boosting."""
    numbers = ("tenure", "income", "debt", "monthly_fee", "support_calls", "usage_share")
    categories = ("plan", "region", "payment")
    numeric = [
        ("fill_gaps", SimpleImputer(strategy="median")),
        ("take_logs", FunctionTransformer(np.log1p)),
    ]
    branches = [
        ("numeric", Pipeline(numeric), list(numbers)),
        ("one_hot", one_hot(), list(categories)),
    ]
    boost = HistGradientBoostingClassifier(max_iter=25, learning_rate=0.2, max_depth=3)
    model = Pipeline([("prepare", ColumnTransformer(branches)), ("boost", boost)])
    roles = {"id": "customer_id", "numbers": numbers, "categories": categories}
    return Project("churn", simulate.customers, model, seed=seed, **roles)


def tickets(seed):
    """Texts in five uneven classes."""
    steps = [
        ("tfidf", TfidfVectorizer(min_df=2)),
        ("select_best", SelectKBest(chi2, k=1000)),
        ("bayes", MultinomialNB(alpha=0.1)),
    ]
    return Project("tickets", simulate.tickets, Pipeline(steps), "texts", "third", seed=seed)


def fraud(seed):
    """Rare positives, and no ids."""
    steps = [
        ("fill_gaps", SimpleImputer(strategy="median")),
        ("standardise", StandardScaler()),
        ("select_best", SelectKBest(k=8)),
        ("logistic", LogisticRegression()),
    ]
    numbers = (
        *("amount", "account_days", "km_from_home", "tries_today"),
        *("device_trust", "merchant_risk", "is_abroad"),
    )
    return Project("fraud", simulate.payments, Pipeline(steps), numbers=numbers, seed=seed)


def deliveries(seed):
    """Time-ordered, with a trend and seasons."""
    numbers = ("price", "distance_km", "weight_kg", "temperature", "backlog")
    numeric = [("fill_gaps", SimpleImputer(strategy="median")), ("standardise", StandardScaler())]
    branches = [
        ("numeric", Pipeline(numeric), list(numbers)),
        ("one_hot", one_hot(), ["carrier", "depot", "promotion"]),
        ("weekend", FunctionTransformer(is_weekend), ["ordered_on"]),
    ]
    model = Pipeline([("prepare", ColumnTransformer(branches)), ("svm", LinearSVC())])
    roles = {"id": "order_id", "numbers": numbers, "categories": ("carrier", "depot")}
    start = 15 * seed % 52  # each sample is recorded at another time of year
    when = {"held_out": "latest", "weeks": range(start, start + 40)}
    return Project("deliveries", simulate.orders, model, seed=seed, **roles, **when)


def digits(seed):
    """A small network on an unnamed array, whose columns are called by their position from 0."""
    network = MLPClassifier((32,), learning_rate_init=0.02, tol=0.01)
    model = Pipeline([("pca", PCA(24, svd_solver="covariance_eigh")), ("mlp", network)])
    inked = simulate.bundled_digits()[0].std(axis=0) > 3
    numbers = tuple(name for name, used in zip(simulate.PIXELS, inked, strict=True) if used)
    return Project("digits", simulate.scans, model, "array", "third", numbers=numbers, seed=seed)


def one_hot():
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def is_weekend(dates):
    return (dates["ordered_on"].dt.day_of_week >= 5).to_frame().astype(float)


PROJECTS = {make.__name__: make for make in (churn, tickets, fraud, deliveries, digits)}
ALL = tuple(PROJECTS)
TABLES = ("churn", "fraud", "deliveries")
NUMERIC = (*TABLES, "digits")
# Those with categories, which also pick their columns by name.
MIXED = ("churn", "deliveries")
SCALED = ("fraud", "deliveries")
OWN_TEST = ("tickets", "deliveries", "digits")


@cache
def sample(name, seed):
    """The project as it stood when its baselines were recorded. Never change its frames."""
    project = PROJECTS[name](seed)
    return over(project, project.weeks)


def over(project, weeks):
    """The project with the rows of these weeks. A week's rows are the same every time."""
    parts = [week_of(project.source, project.id, project.seed, week) for week in weeks]
    train, test = parts, None
    if project.held_out == "latest":
        train, test = parts[:-LATEST_WEEKS], parts[-LATEST_WEEKS:]
    elif project.held_out == "third":
        train = [part[part.index % 3 > 0] for part in parts]
        test = [part[part.index % 3 == 0] for part in parts]
    train, test = (side and pd.concat(side, ignore_index=True) for side in (train, test))
    return replace(project, weeks=weeks, train=train, test=test)


def week_of(source, id, seed, week):
    rows = source(np.random.default_rng([seed, week]), week)
    if id:
        rows.insert(0, id, [f"K{seed}-{week:03}{row:03}" for row in range(len(rows))])
    return rows


def lab_of(project):
    # Imported here, so that the peer's environment does without labnoise's dependencies.
    from labnoise import Dataset, Lab

    train, test = project.train, project.test
    if project.form == "table":
        dataset = Dataset.from_table(train, LABEL, id=project.id, test=test)
    else:
        sides = project.features(train), train[LABEL], project.features(test), test[LABEL]
        dataset = Dataset.from_split(*sides)
    models = {"mine": project.model}
    return Lab(dataset, name=project.name, models=models, kinds=["random"], rates=[0, 0.2], seeds=6)
