"""The finder with encoders and annotators, on real mistakes. The first run takes some minutes."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from benchmarks.test_finder import REAL_SETS
from labnoise import find
from labnoise.models.pretrained import encoding
from tests.support.pictures import need_model

pytestmark = pytest.mark.slow

TEXT_SETS = ("sentiment_polarity", "amazon_isbook", "noisy_agnews")
WITH_ANNOTATORS = ("music_genre", "leaves6", "sentiment_polarity", "amazon_isbook")
IMAGE_TARGETS = {"cifar10n": 0.92, "roman_numerals": 0.60}
TEXT_TARGET, ALL_TARGET, MAX_LOSS = 0.69, 0.75, 0.01


@cache
def on_features(folder, name, embed=False, annotator=False):
    """The findings, and which labels are wrong."""
    table = pd.read_parquet(folder / "features" / name / "data.parquet")
    wrong = table["label"] != table.pop("truth")
    options = {"probabilities": "p" if "p0" in table else None, "embed": embed}
    if embed:
        need_model(encoding.FOR_ENGLISH)
    if annotator:
        who = pd.read_csv(folder / "features" / name / "who.csv.gz", dtype=str, index_col="id")
        table["who"] = table["id"].astype(str).map(who["annotator"])
        options["annotator"] = "who"
    return find(table, "label", id="id", **options), wrong


@cache
def on_images(folder, name):
    need_model(encoding.FOR_IMAGES)
    table = pd.read_parquet(folder / "images" / name / "data.parquet")
    wrong = table["label"].astype(str) != table["truth"].astype(str)
    return find(table[["image", "label"]], "label", image="image"), wrong


def precision(found, wrong):
    return average_precision_score(wrong, found.score)


@pytest.mark.parametrize("name", sorted({*TEXT_SETS, *WITH_ANNOTATORS}))
def test_neither_flag_makes_a_set_worse(name, real_data):
    figures = {
        (embed, annotator): precision(*on_features(real_data, name, embed, annotator))
        for embed in {False, name in TEXT_SETS}
        for annotator in {False, name in WITH_ANNOTATORS}
    }
    print(name, {flags: round(figure, 3) for flags, figure in figures.items()})
    for (embed, annotator), figure in figures.items():
        assert figure >= max(figures[False, annotator], figures[embed, False]) - MAX_LOSS


def test_the_means(real_data):
    text = [precision(*on_features(real_data, name, True, False)) for name in TEXT_SETS]
    both = [
        precision(*on_features(real_data, name, name in TEXT_SETS, name in WITH_ANNOTATORS))
        for name in REAL_SETS
    ]
    print(f"text {np.mean(text):.3f}; all seven {np.mean(both):.3f}: {np.round(both, 3)}")
    assert np.mean(text) >= TEXT_TARGET
    assert np.mean(both) >= ALL_TARGET


@pytest.mark.parametrize("name", IMAGE_TARGETS)
def test_images(name, real_data):
    found, wrong = on_images(real_data, name)
    print(f"{name}: {precision(found, wrong):.3f}, {found.no_class.sum()} of no class")
    assert precision(found, wrong) >= IMAGE_TARGETS[name]


def cleanlab_precisions(vectors, codes, wrong):
    rank = pytest.importorskip("cleanlab.rank")
    centred = (StandardScaler(with_std=False), Normalizer())
    models = {
        **{f"logistic, C={C}": LogisticRegression(C=C, max_iter=500) for C in (1, 10)},
        "20 neighbours": KNeighborsClassifier(20),
    }
    figures, folds = {}, StratifiedKFold(5, shuffle=True, random_state=0)
    for name, model in models.items():
        pipeline = make_pipeline(*centred, model)
        chances = cross_val_predict(pipeline, vectors, codes, cv=folds, method="predict_proba")
        quality = rank.get_label_quality_scores(codes, chances)
        figures[name] = round(average_precision_score(wrong, -quality), 3)
    return figures


@pytest.mark.parametrize("name", [*TEXT_SETS, *IMAGE_TARGETS])
def test_beside_cleanlab_on_the_same_vectors(name, real_data):
    if name in TEXT_SETS:
        found, wrong = on_features(real_data, name, True, False)
        views = {"encoder": found.dataset.pretrained.meanings}
    else:
        found, wrong = on_images(real_data, name)
        vectors = found.dataset.pretrained
        views = {"encoder": vectors.looks, "with edges": np.hstack([vectors.looks, vectors.edges])}
    codes = found.dataset.labels.codes
    theirs = {
        view: cleanlab_precisions(vectors.astype(np.float32), codes, wrong)
        for view, vectors in views.items()
    }
    print(f"{name}: {precision(found, wrong):.3f}; cleanlab {theirs}")
    assert precision(found, wrong) >= max(max(one.values()) for one in theirs.values()) - MAX_LOSS
