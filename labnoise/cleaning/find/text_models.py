"""Text as counts of words and of pieces of words, and the models that suit such counts."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from labnoise.cleaning.find.folds import Folds
from labnoise.data.dataset.encoder import TOKEN
from labnoise.stats.arrays import Floats

# Pieces survive typos, endings and scripts without spaces, but a text has several per letter.
MAX_LETTERS_IN_PIECES = 6_000_000
MIN_LETTERS_IN_PIECES_PER_ROW = 60
MAX_TERMS = 200_000
TOPICS = 100
TOPIC_STEP = 2.0**-16
SMOOTHINGS = (0.1, 0.5)
RIDGE_PENALTY = 1.5
MAX_CLASSES_FOR_RIDGE = 200


def term_weights(columns: Sequence[Sequence[str]]) -> sparse.csr_array | None:
    """Rows × terms, TF-IDF of words, word pairs and pieces of three to five letters, if any."""
    parts = []
    for texts in columns:
        letters = _letters_to_read(texts)
        parts.append(_tf_idf(texts, ngram_range=(1, 2), token_pattern=TOKEN))
        starts = [text[:letters] for text in texts]
        parts.append(_tf_idf(starts, ngram_range=(3, 5), analyzer="char_wb"))
    if not any(part.shape[1] for part in parts):
        return None
    return sparse.csr_array(sparse.hstack(parts, format="csr") / np.float32(len(parts) ** 0.5))


def _letters_to_read(texts: Sequence[str]) -> int:
    return max(MAX_LETTERS_IN_PIECES // len(texts), MIN_LETTERS_IN_PIECES_PER_ROW)


def _tf_idf(texts: Sequence[str], **terms: object) -> sparse.csr_array:
    try:
        counts = CountVectorizer(min_df=2, dtype=float, **terms).fit_transform(texts)
    except ValueError:  # no term occurs in two rows
        return sparse.csr_array((len(texts), 0), dtype=np.float32)
    if counts.shape[1] > MAX_TERMS:
        # `max_features` would leave the choice among equally common terms to the processor.
        commonest = np.argsort(-np.ravel(counts.sum(axis=0)), kind="stable")[:MAX_TERMS]
        counts = counts[:, np.sort(commonest)]
    weights = TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)
    return weights.astype(np.float32)


def topics(terms: sparse.csr_array) -> Floats:
    """Rows × at most `TOPICS`, of unit length: latent semantic analysis.

    Worked out in double precision and then rounded, since trees and neighbours would make much
    of last bits that differ between processors.
    """
    n_topics = min(TOPICS, *terms.shape)
    left, sizes, _ = randomized_svd(terms.astype(float), n_topics, n_iter=1, random_state=0)
    left *= sizes
    left[np.abs(left) < 1e-9] = 0  # or a row without terms would be rounding error, scaled up
    return (np.rint(normalize(left, copy=False) / TOPIC_STEP) * TOPIC_STEP).astype(np.float32)


def term_views(terms: sparse.csr_array, folds: Folds, merged: Folds) -> list[Floats]:
    """Held-out scores of naive Bayes, and of ridge regression on the `merged` folds."""
    views = _naive_bayes(abs(terms), folds)
    if folds.n_classes <= MAX_CLASSES_FOR_RIDGE:
        views.append(_ridge(terms, merged))
    return views


def _naive_bayes(terms: sparse.csr_array, folds: Folds) -> list[Floats]:
    views = [np.zeros_like(folds.targets) for _ in SMOOTHINGS]
    taught = sparse.csr_array(folds.targets * folds.weights[:, None])
    everyone = (terms.T @ taught).toarray()
    for rows in folds.held:
        held = terms[rows]
        counts = np.maximum(everyone - (held.T @ taught[rows]).toarray(), 0)
        # As if classes were of one size, or smoothing would drown the small ones.
        sizes = counts.sum(axis=0) + 1
        counts *= sizes.mean() / sizes
        for view, smoothing in zip(views, SMOOTHINGS, strict=True):
            view[rows] = held @ np.log1p(counts / smoothing)
    return views


def _ridge(terms: sparse.csr_array, folds: Folds) -> Floats:
    view = np.zeros_like(folds.targets)
    for rows in folds.held:
        weights = folds.weights_without(rows)
        if len(taught := np.flatnonzero(weights)):
            model = Ridge(RIDGE_PENALTY, solver="sparse_cg", tol=1e-2)
            model.fit(terms[taught], folds.targets[taught], weights[taught])
            view[rows] = model.predict(terms[rows])
    return view
