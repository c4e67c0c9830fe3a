"""Tables of independent rows that look alike, and rows with true near copies."""

import numpy as np


def _one_hot(rng, n, levels):
    return np.hstack([np.eye(k)[rng.integers(k, size=n)] for k in levels])


def _grades(rng, n, k, correlation):
    shared = np.sqrt(correlation) * rng.normal(size=(n, 1))
    return (1.2 * (shared + np.sqrt(1 - correlation) * rng.normal(size=(n, k)))).round().clip(-2, 2)


def _clusters(rng, n, k, d, spread):
    return rng.normal(size=(k, d))[rng.integers(k, size=n)] + spread * rng.normal(size=(n, d))


def _with_grades(rng, measures, k):
    return np.c_[measures, rng.integers(5, size=(len(measures), k))]


def _derived(rng, n):
    area = rng.uniform(20, 120, n)
    return np.c_[area, area * 10.76, np.log(area), area + rng.normal(0, 0.1, n)]


def _places(rng, n):
    town = rng.integers(n // 4, size=n)
    return np.c_[town // 10, rng.random((n, 2))[town], rng.normal(size=(n, 2))]


INDEPENDENT = {
    "area and rooms": lambda r, n: _with_grades(r, r.uniform(20, 120, n).round(2), 1),
    "a measure and 3 grades": lambda r, n: _with_grades(r, r.normal(size=n), 3),
    "two measures and 2 grades": lambda r, n: _with_grades(r, r.normal(size=(n, 2)), 2),
    "derived measures and grades": lambda r, n: _with_grades(r, _derived(r, n), 3),
    "a measure and flags": lambda r, n: np.c_[r.normal(size=n), r.random((n, 8)) < 0.3],
    "a measure and one-hot": lambda r, n: np.c_[r.normal(size=n), _one_hot(r, n, (4, 8, 6))],
    "one-hot": lambda r, n: _one_hot(r, n, (10, 10, 10)),
    "one-hot pairs": lambda r, n: _one_hot(r, n, (2,) * 10),
    "wide one-hot": lambda r, n: _one_hot(r, n, (150, 60, 5, 3)),
    "grades": lambda r, n: r.integers(8, size=(n, 5)),
    "correlated grades": lambda r, n: _grades(r, n, 10, 0.7),
    "many correlated grades": lambda r, n: _grades(r, n, 30, 0.8),
    "flags": lambda r, n: r.random((n, 14)) < 0.5,
    "rare flags": lambda r, n: r.random((n, 60)) < 0.04,
    "mostly zeros": lambda r, n: r.exponential(size=(n, 12)) * (r.random((n, 12)) < 0.15),
    "counts": lambda r, n: r.poisson(r.gamma(0.5, 1, (n, 1)), (n, 15)),
    "rounded": lambda r, n: r.normal(size=(n, 3)).round(1),
    "one dimension": lambda r, n: r.normal(size=(n, 1)),
    "two dimensions": lambda r, n: r.random((n, 2)),
    "heavy tails": lambda r, n: r.standard_cauchy((n, 4)),
    "gaps": lambda r, n: np.where(r.random((n, 6)) < 0.5, np.nan, r.normal(size=(n, 6))),
    "a curve": lambda r, n: np.sin(r.random((n, 1)) * np.arange(1, 40, 3)),
    "a plane": lambda r, n: r.normal(size=(n, 2)) @ r.normal(size=(2, 30)),
    "clusters": lambda r, n: _clusters(r, n, 5, 10, 0.05),
    "many clusters": lambda r, n: _clusters(r, n, n // 40, 20, 0.1),
    "rounded clusters": lambda r, n: (3 * _clusters(r, n, 6, 8, 0.1)).round(),
    "blurred grades": lambda r, n: (
        _with_grades(r, r.normal(size=n), 3) + r.normal(0, 0.005, (n, 4))
    ),
    "places": _places,
}


def jittered(sources, copies, jitter):
    """The rows, and the source of each. `jitter` is in standard deviations of a column."""
    source = np.repeat(np.arange(len(sources)), copies)
    noise = np.random.default_rng(1).normal(size=(len(source), sources.shape[1]))
    return sources[source] + jitter * sources.std(axis=0) * noise, source


def prose(n_texts, n_words, seed=0):
    """Texts whose words follow Zipf's law."""
    rng = np.random.default_rng(seed)
    words = np.array(["".join(word) for word in rng.choice(list("abcdefghijklm"), (20_000, 6))])
    shares = 1 / np.arange(1, len(words) + 1)
    return [" ".join(row) for row in rng.choice(words, (n_texts, n_words), p=shares / shares.sum())]


def edited(text, rng, share=0.1):
    """Some words misspelt, the last dropped, and other case and punctuation."""
    words = text.split()
    for at in rng.choice(len(words), max(1, int(share * len(words))), replace=False):
        words[at] += "x"
    return " ".join(words[:-1]).capitalize() + "!"


def share_with_copies(sets):
    return np.mean(np.bincount(sets)[sets] > 1)


def recall_and_precision(sets, source):
    """Over pairs of rows."""

    def pairs(codes):
        sizes = np.unique(codes, return_counts=True)[1]
        return sizes @ (sizes - 1)

    both = pairs(sets * (source.max() + 1) + source)
    return both / pairs(source), both / max(pairs(sets), 1)
