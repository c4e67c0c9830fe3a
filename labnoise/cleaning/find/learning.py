"""Held-out chances of each row's true class, learnt from the features."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from joblib import Parallel, cpu_count, delayed

from labnoise.cleaning.find.base_models import REFITS, held_out_views
from labnoise.cleaning.find.blend import fit_blend
from labnoise.cleaning.find.evidence import (
    Evidence,
    check_judged,
    evenly_sampled,
    from_probabilities,
)
from labnoise.cleaning.find.folds import Folds
from labnoise.cleaning.find.rows import Rows, arrange
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.encoder import Embedding
from labnoise.models.folds import deal_folds
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.seeding import rng_for
from labnoise.threads import one_thread

# With this many rows, a tenth more to learn from no longer pays for twice the folds.
MANY_ROWS = 12_000
MIN_ROWS_TO_LEARN_A_CLASS = 3
SHARD_ROWS = 50_000
GUESTS_PER_CLASS = 30
MAX_THREADS = 2  # each holds about a gigabyte
# Views taught the given labels learn their noise too, so each must earn its place in the blend
# by this much log likelihood.
PRICE_OF_A_PLAIN_VIEW = 2.0


def from_features(dataset: Dataset) -> Evidence:
    with one_thread():
        rows, n_classes = arrange(dataset), dataset.labels.n_names
        n_folds = REFITS if dataset.n_rows > MANY_ROWS else 2 * REFITS
        fold = deal_folds(rows.codes, rows.blocks, n_folds, rng_for("folds"))
        folds = Folds(rows.codes, n_classes, fold, rows.weights)
        judged = _can_be_judged(folds.merged(REFITS))
        check_judged(judged)
        chances, noise = _learn_in_shards(rows.embedding, folds, judged)
    sample = evenly_sampled(np.flatnonzero(judged), n_classes)
    evidence = Evidence(
        rows.in_input_order(_shared_by_alike(chances, rows)),
        noise,
        rows.in_input_order(judged),
        rows.order[sample],
    )
    return _with_rows(evidence, rows, dataset)


def from_model(dataset: Dataset, predict: Callable[[Ints, Ints, Ints], Floats]) -> Evidence:
    """`predict(order, codes, blocks)` gives out-of-fold probabilities for the rows in `order`."""
    with one_thread():
        rows = arrange(dataset)
    probabilities = _shared_by_alike(predict(rows.order, rows.codes, rows.blocks), rows)
    evidence = from_probabilities(rows.in_input_order(probabilities), dataset.labels.codes, None)
    return _with_rows(evidence, rows, dataset)


def _with_rows(evidence: Evidence, rows: Rows, dataset: Dataset) -> Evidence:
    groups = rows.order if dataset.groups is None else dataset.groups.codes[rows.order]
    shape = (rows.copies.max() + 1, groups.max() + 1)
    groups_in_set = np.diff(sparse_counts(rows.copies, groups, shape).indptr)
    return replace(
        evidence,
        blocks=rows.in_input_order(rows.blocks),
        embedding=rows.in_input_order(rows.embedding.points),
        n_copies=int((groups_in_set[rows.copies] > 1).sum()),
        copies_apart=rows.copies_apart,
        notes=rows.notes,
    )


def _can_be_judged(folds: Folds) -> Bools:
    labelled = folds.codes >= 0
    shape = (folds.fold.max() + 1, folds.n_classes)
    in_fold = sparse_counts(folds.fold[labelled], folds.codes[labelled], shape).toarray()
    elsewhere = (in_fold.sum(axis=0) - in_fold)[folds.fold, folds.codes]
    return labelled & (elsewhere >= MIN_ROWS_TO_LEARN_A_CLASS)


def _learn_in_shards(embedding: Embedding, folds: Folds, judged: Bools) -> tuple[Floats, Floats]:
    """Large data is learnt in random shards, which keeps time linear and memory level.

    Each shard also hosts a few rows of every class, so that none lacks a rare one.
    """
    n_rows = len(judged)
    n_shards = -(-n_rows // SHARD_ROWS)
    if n_shards == 1:
        return _learn(embedding, folds, judged)
    shuffled = rng_for("shards").permutation(n_rows)
    by_class = shuffled[np.argsort(folds.codes[shuffled], kind="stable")]
    codes = folds.codes[by_class]
    place = np.arange(n_rows) - np.searchsorted(codes, codes)
    # Where few rows have labels, every shard needs them all.
    quota = max(GUESTS_PER_CLASS, SHARD_ROWS if (codes >= 0).sum() <= SHARD_ROWS / 2 else 0)
    guests = by_class[(codes >= 0) & (place < quota)]
    chances = np.zeros((n_rows, folds.n_classes), np.float32)

    def learn_shard(own: Ints) -> Floats:
        rows = np.r_[own, np.setdiff1d(guests, own)]
        learnt, noise = _learn(embedding.take(rows), folds.take(rows), judged[rows])
        chances[own] = learnt[: len(own)]
        return noise

    in_threads = Parallel(min(cpu_count(), MAX_THREADS), require="sharedmem")
    noises = in_threads(map(delayed(learn_shard), np.array_split(shuffled, n_shards)))
    return chances, np.mean(noises, axis=0)


def _learn(embedding: Embedding, folds: Folds, judged: Bools) -> tuple[Floats, Floats]:
    views = held_out_views(embedding, folds)
    sample = evenly_sampled(np.flatnonzero(judged), folds.n_classes)
    options = [(views.relearnt + views.plain, PRICE_OF_A_PLAIN_VIEW * len(views.plain))]
    if views.relearnt:
        options.append((views.relearnt, 0))
    fits = [
        fit_blend([view[sample] for view in used], folds.codes[sample], folds.weights[sample])
        for used, _ in options
    ]
    best = np.argmin([fit.loss + price for fit, (_, price) in zip(fits, options, strict=True)])
    return fits[best].chances(options[best][0]), fits[best].noise


def _shared_by_alike(chances: Floats, rows: Rows) -> Floats:
    """Rows that differ in nothing get one answer, since only their order could tell them apart."""
    sizes = np.bincount(rows.alike)
    if len(sizes) == len(chances):
        return chances
    sums = np.add.reduceat(chances, np.cumsum(sizes) - sizes, dtype=float)
    return (sums / sizes[:, None]).astype(chances.dtype)[rows.alike]
