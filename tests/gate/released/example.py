"""A regression gate to copy into your project: put in your own data and pipeline.

Record the baselines with `pytest --labnoise-update`, commit them, and run `pytest` in CI.
"""

import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from labnoise import Dataset, Lab

features, labels = load_breast_cancer(return_X_y=True)

lab = Lab(
    Dataset.from_arrays(features, labels),
    name="tumours",  # stored in baselines/tumours.jsonl
    models={"mine": make_pipeline(StandardScaler(), LogisticRegression())},
    kinds=["random"],
    rates=[0, 0.2],
    seeds=10,
)


@pytest.mark.parametrize("case", lab.cases(), ids=str)
def test_accuracy(case, baseline):
    baseline.check(lab.run_case(case))


def test_class_balance(baseline):
    baseline.check_value("tumours/share benign", labels.mean(), tolerance=0.01)
