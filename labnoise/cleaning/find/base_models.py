"""Several models' held-out scores. No one model suits all data, so the blend picks among them."""

from dataclasses import dataclass

import numpy as np

from labnoise.cleaning.find.folds import Folds
from labnoise.cleaning.find.forest import forest_views
from labnoise.cleaning.find.relearning import relearnt
from labnoise.cleaning.find.smoothers import gaussian_ridge, graph_walk, held_out, linear_ridge
from labnoise.cleaning.find.text_models import term_views
from labnoise.data.dataset.encoder import Embedding
from labnoise.data.dataset.neighbours import nearest
from labnoise.stats.arrays import Floats

REFITS = 5
NEIGHBOURS = 7
BROAD = {"sharpness": 2.0, "penalty": 3.0}
NARROW = {"sharpness": 4.0, "penalty": 0.5}
MAX_CLASSES_RELEARNT = 120
MAX_COLUMNS_LINEAR = 2_048


@dataclass(frozen=True, eq=False)
class Views:
    """Each is rows × classes. `relearnt` ones were taught corrected labels, `plain` the given."""

    relearnt: list[Floats]
    plain: list[Floats]


def held_out_views(embedding: Embedding, folds: Folds) -> Views:
    spaces = [embedding.points, embedding.ranked()] if embedding.n_numbers else [embedding.points]
    broad = [gaussian_ridge(space, folds, **BROAD) for space in spaces]
    plain = [held_out(smoother, folds) for smoother in broad]
    best = np.argmin([folds.weights @ ((view - folds.targets) ** 2).sum(axis=1) for view in plain])

    guides = [broad[best], graph_walk(nearest(spaces[best], NEIGHBOURS), folds)]
    del broad  # a smoother of many rows is large
    others = [gaussian_ridge(spaces[best], folds, **NARROW)]
    if (n_columns := embedding.points.shape[1]) <= MAX_COLUMNS_LINEAR:
        others.append(linear_ridge(embedding.points, folds, penalty=n_columns))
    plain += [held_out(smoother, folds) for smoother in (guides[1], *others)]
    corrected = []
    if folds.n_classes <= MAX_CLASSES_RELEARNT:
        corrected = relearnt(guides, guides + others, folds)
    del guides, others

    if embedding.n_topics < n_columns:  # topics alone have no thresholds for trees to find
        plain += forest_views(spaces[-1], folds.merged(REFITS))
    if embedding.terms is not None:
        plain += term_views(embedding.terms, folds, folds.merged(REFITS))
    return Views(corrected, plain)
