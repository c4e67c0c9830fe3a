"""Other libraries' models. `make frameworks` installs them."""

import numpy as np
import pandas as pd
import pytest

from labnoise import Dataset, find
from tests.lab.small import FEATURES, LABELS, small_lab

WORDS = np.array(["ant", "bee", "cat", "dog"])[LABELS]
SINGLE = FEATURES.astype(np.float32)


def xgboost():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=5, subsample=0.7)


def lightgbm():
    return pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=10, verbose=-1)


def catboost(**options):
    quiet = {"verbose": 0, "allow_writing_files": False}
    return pytest.importorskip("catboost").CatBoostClassifier(20, depth=3, **quiet, **options)


def skorch():
    torch, library = pytest.importorskip("torch"), pytest.importorskip("skorch")
    shape = {"module__in_features": 6, "module__out_features": 4}
    options = {"criterion": torch.nn.CrossEntropyLoss, "train_split": None, "verbose": 0}
    return library.NeuralNetClassifier(torch.nn.Linear, lr=0.3, **shape, **options)


def pytorch():
    pytest.importorskip("torch")
    return Network


class Network:
    def fit(self, features, labels):
        import torch

        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.layer = torch.nn.Linear(6, len(self.classes_))
        optimiser = torch.optim.SGD(self.layer.parameters(), 0.3)
        for _ in range(15):
            optimiser.zero_grad()
            scores = self.decision_function(features)
            torch.nn.functional.cross_entropy(scores, torch.tensor(codes)).backward()
            optimiser.step()

    def decision_function(self, features):
        import torch

        return self.layer(torch.tensor(features))

    def predict(self, features):
        return self.classes_[self.decision_function(features).argmax(1)]


MAKERS = [xgboost, lightgbm, catboost, skorch, pytorch]


def test_results_are_the_same_on_one_job_and_on_two():
    models = {make.__name__: make() for make in MAKERS}
    lab = small_lab(Dataset.from_arrays(SINGLE, WORDS), models=models, kinds=["random"], seeds=2)
    alone, shared = lab.run(jobs=1), lab.run(jobs=2)
    assert not alone.failures
    assert min(alone.clean.values()) > 0.75
    pd.testing.assert_frame_equal(alone.frame, shared.frame)


@pytest.mark.parametrize("make", MAKERS)
def test_find_takes_it_with_any_labels_and_a_class_of_one_row(make):
    labels = np.where(LABELS == 1, 0, LABELS) + 1
    labels[np.argmax(LABELS == 1)] = 2
    found = find(SINGLE, labels, model=make())
    assert (found.evidence.argmax(axis=1) + 1 == labels).mean() > 0.7


def test_catboost_reads_its_own_categories_and_true_and_false():
    table = pd.DataFrame({"size": FEATURES[:, 0], "kind": WORDS, "y": LABELS > 1})
    model = catboost(cat_features=["kind"])
    lab = small_lab(Dataset.from_table(table, "y"), models={"m": model}, encode="bare", seeds=1)
    assert lab.run(jobs=1).clean == {"m": 1}


def test_a_booster_that_predicts_probabilities_is_understood():
    library = pytest.importorskip("lightgbm")

    def train(features, labels):
        options = {"objective": "binary", "verbose": -1, "num_threads": 1}
        return library.train(options, library.Dataset(features, labels), 20)

    lab = small_lab(Dataset.from_arrays(FEATURES, LABELS % 2), models={"m": train})
    measures = lab.run_case(lab.cases()[0]).measures
    assert min(measures["accuracy"].value, measures["roc_auc"].value) > 0.8
