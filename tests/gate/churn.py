"""A made-up churn table, its pipeline, and the gate's verdict on a change, without a process."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from labnoise import Dataset, Lab
from labnoise.gate import summary
from labnoise.gate.checks import case_check
from labnoise.gate.resampling import allowing_for_rows
from labnoise.gate.review import review

NUMBERS = ["tenure", "debt", "calls"]


def customers(n=1500, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "customer": [f"c{seed}-{row:05}" for row in range(n)],
            "tenure": rng.uniform(0, 72, n).round(2),
            "debt": rng.gamma(3, 400, n).round(2),
            "calls": np.where(rng.random(n) < 0.1, np.nan, rng.gamma(2, 2, n).round(3)),
            "plan": rng.choice(["month", "year", "two years"], n, p=[0.5, 0.35, 0.15]),
        }
    )
    odds = -0.06 * table["tenure"] + table["debt"] / 900 + (table["plan"] == "month")
    return table.assign(churn=np.where(rng.logistic(size=n) < odds, "yes", "no"))


def pipeline(numbers=NUMBERS, scale=None, classifier=None):
    classifier = LogisticRegression() if classifier is None else classifier
    numeric = Pipeline([("fill", SimpleImputer()), ("scale", scale or StandardScaler())])
    branches = [
        ("numeric", numeric, numbers),
        ("plan", OneHotEncoder(handle_unknown="ignore"), ["plan"]),
    ]
    steps = [("prepare", ColumnTransformer(branches)), ("fit", classifier)]
    return Pipeline(steps)


def lab_of(table, test=None, *, model=None, ids=False, **options):
    roles = {"id": "customer"} if ids else {"ignore": ["customer"]}
    dataset = Dataset.from_table(table, "churn", test=test, **roles)
    return Lab(
        dataset, models={"m": model or pipeline()}, **{"rates": [0, 0.2], "seeds": 3} | options
    )


def checks_of(lab, recorded):
    results = map(lab.run_case, lab.cases())
    return [allowing_for_rows(case_check(each, None), each, recorded) for each in results]


def record(lab):
    return {check.name: check.entry for check in checks_of(lab, {})}


@dataclass(frozen=True)
class Verdict:
    passed: bool
    comparisons: set
    lines: list

    @property
    def lead(self):
        return self.lines[1]


def judge(lab, recorded):
    checks = checks_of(lab, recorded)
    found = review(checks, recorded, None, whole_run=False)
    return Verdict(
        passed=not (found.moved or found.shifts or found.faulty),
        comparisons={check.comparison.value for check in checks},
        lines=[line.strip() for line in summary.failures("churn", found)],
    )
