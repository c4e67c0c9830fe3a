"""Text as numbers: weighted counts of words and of pieces of words, and their main directions."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from labnoise.stats.arrays import Floats

# A word, or one character of a script that puts no spaces between words.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
TOKEN = rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[\U0001f300-\U0001faff]"
# Character n-grams survive typos and endings, but are costly: long texts give only their start.
MAX_LETTERS_IN_PIECES = 6_000_000
MIN_LETTERS_IN_PIECES_PER_ROW = 60
MAX_TERMS = 200_000
TOPICS = 100
TOPIC_STEP = 2.0**-16


def term_weights(columns: Sequence[Sequence[str]]) -> sparse.csr_array | None:
    """Rows × terms, TF-IDF of words, word pairs and pieces of three to five letters, if any."""
    parts = []
    for texts in columns:
        letters = max(MAX_LETTERS_IN_PIECES // len(texts), MIN_LETTERS_IN_PIECES_PER_ROW)
        parts.append(_tf_idf(texts, ngram_range=(1, 2), token_pattern=TOKEN))
        starts = [text[:letters] for text in texts]
        parts.append(_tf_idf(starts, ngram_range=(3, 5), analyzer="char_wb"))
    if not any(part.shape[1] for part in parts):
        return None
    return sparse.csr_array(sparse.hstack(parts, format="csr") / np.float32(len(parts) ** 0.5))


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

    Worked out in double precision and then rounded, since the last bits differ between
    processors, and would change the splits of trees and the order of neighbours.
    """
    n_topics = min(TOPICS, *terms.shape)
    left, sizes, _ = randomized_svd(terms.astype(float), n_topics, n_iter=1, random_state=0)
    left *= sizes
    left[np.abs(left) < 1e-9] = 0  # or a row without terms would be rounding error, scaled up
    return (np.rint(normalize(left, copy=False) / TOPIC_STEP) * TOPIC_STEP).astype(np.float32)
