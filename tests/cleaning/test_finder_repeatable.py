"""The same flags on every processor, and for any order of the columns."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from labnoise import find
from labnoise.cleaning.find import blend
from labnoise.cleaning.review.graph import build_graph
from labnoise.data.dataset import neighbours, text
from tests.cleaning.suspect_data import blobs, with_mistakes

# Names that NumPy does not know, or that the processor lacks, only bring a warning.
NO_AVX512 = "X86_V4 AVX512_ICL AVX512_SPR AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL"
POINTS, TRUTH = blobs(300, apart=2.5)
LABELS = with_mistakes(TRUTH, 30)[0]


def texts():
    rng = np.random.default_rng(0)
    return [" ".join(f"w{word}" for word in rng.integers(60, size=6) + 25 * c) for c in TRUTH]


def save_results(path):
    """Data full of ties, with limits so low that cells are cut and terms are dropped."""
    neighbours.MAX_ROWS_EXACT, neighbours.CELL_ROWS, text.MAX_TERMS = 100, 80, 150
    results = {}
    mixed = pd.DataFrame(POINTS.round(1)).assign(note=texts())
    for name, data in {"grades": POINTS.round(), "texts": texts(), "mixed": mixed}.items():
        found = find(data, LABELS)
        results[f"{name} score"] = found.score
        results[f"{name} flags"] = found.flagged
        results[f"{name} neighbours"] = neighbours.nearest(found.embedding, 7).rows
        results[f"{name} links"] = build_graph(found.embedding, np.arange(300)).links
    np.savez(path, **results)


def results_with(path, **environment):
    code = f"from {__name__} import save_results; save_results({str(path)!r})"
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", code], env=os.environ | environment, cwd=root, check=True)
    with np.load(path) as results:
        return dict(results)


def test_another_processor_gives_the_same_results(tmp_path):
    here = results_with(tmp_path / "here.npz")
    there = results_with(
        tmp_path / "there.npz", NPY_DISABLE_CPU_FEATURES=NO_AVX512, OPENBLAS_CORETYPE="Sandybridge"
    )
    for name, values in here.items():
        if name.endswith("score"):
            assert there[name] == pytest.approx(values, abs=2e-3), name
        else:
            assert np.array_equal(there[name], values), name


def test_tied_neighbours_are_exactly_as_near_as_the_true_ones():
    points = POINTS.round() + 1e6
    near, between = neighbours.nearest(points, 7), cdist(points, points)
    np.fill_diagonal(between, np.inf)
    assert near.distances == pytest.approx(np.sort(between, axis=1)[:, :7])
    assert near.distances == pytest.approx(np.take_along_axis(between, near.rows, axis=1))


ONE_HOT = np.eye(6)[np.random.default_rng(0).permutation(300) % 6]


@pytest.mark.parametrize(
    "features",
    [
        pd.DataFrame(POINTS).assign(
            note=texts(), title=texts()[::-1], town=list("abcde") * 60, shop=list("xyz") * 100
        ),
        POINTS,
        np.c_[POINTS.argsort(axis=0).argsort(axis=0) / 300, ONE_HOT],
        sparse.csr_array(np.c_[POINTS > 1, ONE_HOT]),
    ],
    ids=["table", "array", "columns with the same values", "sparse"],
)
def test_column_order_changes_nothing(features):
    order = np.random.default_rng(0).permutation(features.shape[1])
    shuffled = features.iloc[:, order] if isinstance(features, pd.DataFrame) else features[:, order]
    assert (find(features, LABELS).score == find(shuffled, LABELS).score).all()


def test_the_blend_is_fitted_to_its_optimum(monkeypatch):
    """Base models that nearly repeat each other, as the finder's do, once ended the fit early."""
    slopes = []

    def watched(*arguments, bounds, **options):
        fit = minimize(*arguments, bounds=bounds, **options)
        slopes.append(np.abs(fit.jac[fit.x > bounds.lb + blend.MAX_SLOPE]).max())
        return fit

    monkeypatch.setattr(blend, "minimize", watched)
    points, truth = blobs(3000, n_columns=3, apart=3)
    scores = points + np.random.default_rng(1).normal(0, 0.2, (11, 3000, 3))
    blend.fit_blend(list(scores), with_mistakes(truth, 300)[0], np.ones(3000))
    assert slopes[0] <= blend.MAX_SLOPE
