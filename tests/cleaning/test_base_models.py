"""The finder's models never see the labels of the rows that they score."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from labnoise.cleaning.find import smoothers
from labnoise.cleaning.find.base_models import fit_base_models
from labnoise.cleaning.find.blend import fit_blend
from labnoise.cleaning.find.rows import Folds
from labnoise.data.dataset import neighbours
from labnoise.data.dataset.encoder import Embedding
from tests.cleaning.suspect_data import blobs

POINTS, TRUTH = blobs(200, apart=3)
FOLDS = Folds(TRUTH, 3, np.arange(200) % 10, np.ones(200))


@pytest.mark.parametrize("most_rows_exact", [3000, 100], ids=["exact", "landmarks"])
def test_a_folds_scores_ignore_its_own_labels(most_rows_exact, monkeypatch):
    monkeypatch.setattr(smoothers, "MAX_ROWS_EXACT", most_rows_exact)
    monkeypatch.setattr(smoothers, "LANDMARKS", 50)
    points = POINTS.astype(np.float32)
    content = Embedding(points, 0, 0, sparse.csr_array(np.maximum(points, 0)))
    own = FOLDS.fold == 0
    before = fit_base_models(content, FOLDS)
    after = fit_base_models(content, replace(FOLDS, codes=np.where(own, (TRUTH + 1) % 3, TRUTH)))
    for one, other in zip(
        before.relearnt + before.plain, after.relearnt + after.plain, strict=True
    ):
        assert one[own] == pytest.approx(other[own], abs=1e-3)
        assert one[~own] != pytest.approx(other[~own], abs=1e-3)


def test_the_kernel_shortcut_equals_a_refit():
    scores = smoothers.held_out(smoothers.gaussian_ridge(POINTS, FOLDS, 2, 3), FOLDS)
    squares = cdist(POINTS, POINTS, "sqeuclidean")
    kernel, own = np.exp(-2 * squares / squares.mean()) + 1, FOLDS.fold == 0
    refit = KernelRidge(3, kernel="precomputed").fit(kernel[~own][:, ~own], FOLDS.targets[~own])
    assert scores[own] == pytest.approx(refit.predict(kernel[own][:, ~own]), abs=1e-4)


def test_searching_in_cells_finds_most_neighbours(monkeypatch):
    exact = neighbours.nearest(POINTS, 5)
    assert (exact.rows == cdist(POINTS, POINTS).argsort(axis=1)[:, 1:6]).all()
    monkeypatch.setattr(neighbours, "MAX_ROWS_EXACT", 100)
    monkeypatch.setattr(neighbours, "CELL_ROWS", 50)
    rough = neighbours.nearest(POINTS, 5)
    assert all(len(set(row)) == 5 for row in rough.rows)
    assert np.mean(rough.rows[:, 0] == exact.rows[:, 0]) > 0.9


def test_the_blend_recovers_a_noise_matrix_and_ignores_a_useless_model():
    rng = np.random.default_rng(0)
    noise = np.array([[0.7, 0.3, 0], [0.1, 0.9, 0], [0, 0, 1]])
    points, truth = blobs(3000, n_columns=3, apart=4)
    given = (rng.random((3000, 1)) > noise[truth].cumsum(axis=1)).sum(axis=1)
    blend = fit_blend([points, rng.normal(size=(3000, 3))], given, np.ones(3000))
    assert blend.noise == pytest.approx(noise, abs=0.04)
    assert blend.weights[1] < 0.1 * blend.weights[0]
