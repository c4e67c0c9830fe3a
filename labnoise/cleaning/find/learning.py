"""Learn the `Evidence` from the features: with the built-in blend, or with one classifier."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import _safe_indexing

from labnoise import progress
from labnoise.cleaning.find.base_models import REFITS, fit_base_models, with_best_view
from labnoise.cleaning.find.blend import fit_blend
from labnoise.cleaning.find.evidence import (
    Evidence,
    check_judged,
    evenly_sampled,
    from_probabilities,
)
from labnoise.cleaning.find.rows import Folds, SortedRows, arrange
from labnoise.data.dataset.column_kinds import LeftOut
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.encoder import Embedding, TableEncoder
from labnoise.data.dataset.given import given_features
from labnoise.data.dataset.own_test_set import joined_features
from labnoise.data.dataset.vector_columns import with_vector_columns
from labnoise.errors import InputError, listed
from labnoise.models.folds import deal_folds, folds_of, out_of_fold
from labnoise.models.inputs import encoded_dtype, text_column
from labnoise.models.interface import Model, as_model, class_values
from labnoise.models.structure import has_frozen_classifier, is_bare
from labnoise.models.warned import warnings_of
from labnoise.stats.arrays import Bools, Floats, Ints
from labnoise.stats.counts import sparse_counts
from labnoise.stats.seeding import rng_for
from labnoise.threads import one_thread

# Past this many rows, five folds do about as well as ten, in half the time.
MANY_ROWS = 12_000
MIN_ROWS_TO_LEARN_A_CLASS = 3
SHARD_ROWS = 50_000
SHARED_ROWS_PER_CLASS = 30
MAX_THREADS = 2  # each holds about a gigabyte
# Base models fitted to the given labels learn their noise too. They join the blend only if they
# add this much log likelihood each.
PENALTY_PER_PLAIN_MODEL = 2.0


def from_features(dataset: Dataset) -> Evidence:
    with one_thread():
        progress.report("Comparing rows")
        rows, n_classes = arrange(dataset), dataset.labels.n_names
        n_folds = REFITS if dataset.n_rows > MANY_ROWS else 2 * REFITS
        fold = deal_folds(rows.codes, rows.blocks, n_folds, rng_for("folds"))
        folds = Folds(codes=rows.codes, n_classes=n_classes, fold=fold, weights=rows.weights)
        judged = _can_be_judged(folds.merged(REFITS))
        check_judged(judged)
        rows = replace(rows, embedding=with_best_view(rows.embedding, folds))
        progress.report("Fitting models")
        probabilities, noise = _learn_in_shards(rows.embedding, folds, judged)
    sample = evenly_sampled(np.flatnonzero(judged), n_classes)
    evidence = Evidence(
        probabilities=rows.in_input_order(_average_identical(probabilities, rows)),
        noise=noise,
        judged=rows.in_input_order(judged),
        sample=rows.order[sample],
    )
    return _add_row_facts(evidence, rows, dataset)


def _add_row_facts(evidence: Evidence, rows: SortedRows, dataset: Dataset) -> Evidence:
    groups = rows.order if dataset.groups is None else dataset.groups.codes[rows.order]
    shape = (rows.copies.max() + 1, groups.max() + 1)
    groups_in_set = np.diff(sparse_counts(rows.copies, groups, shape).indptr)
    return replace(
        evidence,
        blocks=rows.in_input_order(rows.blocks),
        embedding=rows.in_input_order(rows.embedding.points),
        conflicts=rows.in_input_order(rows.conflicts),
        n_copies=int((groups_in_set[rows.copies] > 1).sum()),
        copies_apart=rows.copies_apart,
    )


def _can_be_judged(folds: Folds) -> Bools:
    labelled = folds.codes >= 0
    shape = (folds.fold.max() + 1, folds.n_classes)
    in_fold = sparse_counts(folds.fold[labelled], folds.codes[labelled], shape).toarray()
    elsewhere = (in_fold.sum(axis=0) - in_fold)[folds.fold, folds.codes]
    return labelled & (elsewhere >= MIN_ROWS_TO_LEARN_A_CLASS)


def _learn_in_shards(embedding: Embedding, folds: Folds, judged: Bools) -> tuple[Floats, Floats]:
    """Large data is learnt in random shards, which keeps time linear and memory level.

    Each shard also gets a few rows of every class, so that none lacks a rare one.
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
    quota = max(SHARED_ROWS_PER_CLASS, SHARD_ROWS if (codes >= 0).sum() <= SHARD_ROWS / 2 else 0)
    shared_rows = by_class[(codes >= 0) & (place < quota)]
    probabilities = np.zeros((n_rows, folds.n_classes), np.float32)

    def learn_shard(own: Ints) -> Floats:
        rows = np.r_[own, np.setdiff1d(shared_rows, own)]
        learnt, noise = _learn(embedding.take(rows), folds.take(rows), judged[rows])
        probabilities[own] = learnt[: len(own)]
        return noise

    in_threads = Parallel(min(cpu_count(), MAX_THREADS), require="sharedmem", return_as="generator")
    noises = []
    for noise in in_threads(map(delayed(learn_shard), np.array_split(shuffled, n_shards))):
        noises.append(noise)
        progress.report("Fitting models to parts of the data", len(noises), n_shards)
    return probabilities, np.mean(noises, axis=0)


def _learn(embedding: Embedding, folds: Folds, judged: Bools) -> tuple[Floats, Floats]:
    scores = fit_base_models(embedding, folds)
    sample = evenly_sampled(np.flatnonzero(judged), folds.n_classes)
    options = [(scores.relearnt + scores.plain, PENALTY_PER_PLAIN_MODEL * len(scores.plain))]
    if scores.relearnt:
        options.append((scores.relearnt, 0))
    fits = [
        fit_blend([one[sample] for one in used], folds.codes[sample], folds.weights[sample])
        for used, _ in options
    ]
    best = np.argmin([fit.loss + penalty for fit, (_, penalty) in zip(fits, options, strict=True)])
    return fits[best].predict(options[best][0]), fits[best].noise


def _average_identical(probabilities: Floats, rows: SortedRows) -> Floats:
    """Identical rows get the mean of their results, or the order of the input would matter."""
    sizes = np.bincount(rows.identical)
    if len(sizes) == len(probabilities):
        return probabilities
    sums = np.add.reduceat(probabilities, np.cumsum(sizes) - sizes, dtype=float)
    return (sums / sizes[:, None]).astype(probabilities.dtype)[rows.identical]


def from_classifier(dataset: Dataset, typed: Dataset, given: Any, as_given: Any) -> Evidence:
    """From the model `given`, or from logistic regression if that is None.

    Args:
        typed: `dataset` with its columns typed and screened, as the built-in models get it.
        as_given: The features as the caller passed them, if that was apart from the labels.
    """
    chosen = as_model(LogisticRegression(max_iter=2000) if given is None else given)
    if has_frozen_classifier(chosen.source):
        raise InputError(
            "The model is frozen, so it cannot be fitted afresh without each row. Pass it unfrozen."
            " If it never saw these rows, pass its predictions as probabilities."
        )
    with one_thread():
        rows = arrange(typed)
    n_classes, fold = dataset.labels.n_names, folds_of(rows.codes, rows.blocks, 0)
    judged = _can_be_judged(Folds(rows.codes, n_classes, fold, rows.weights))
    check_judged(judged)
    if _gets_encoded(chosen, dataset, built_in=given is None):
        numbers = with_vector_columns(typed)
        model, features, doubts = _behind_encoder(chosen, numbers), numbers.features, []
    else:
        model, features, doubts = chosen, _own_input(chosen, dataset, as_given), _leaks_in(typed)
    classes = class_values(dataset.labels.names)
    progress.report("Fitting the model")
    try:
        features = _safe_indexing(features, rows.order)
        with warnings_of("The model") as said:
            probabilities = out_of_fold(model, features, rows.codes, classes, 0, rows.blocks)
    except Exception as error:  # the user's model may raise anything
        raise InputError(f"The model could not be fitted to these rows: {error}") from error
    probabilities = rows.in_input_order(_average_identical(probabilities, rows))
    codes, judged = dataset.labels.codes, rows.in_input_order(judged)
    evidence = from_probabilities(probabilities, codes, None, judged)
    return _add_row_facts(replace(evidence, doubts=tuple(doubts), notes=tuple(said)), rows, dataset)


def _gets_encoded(model: Model, dataset: Dataset, *, built_in: bool) -> bool:
    """A bare estimator gets a table's columns encoded. Any other model prepares its own input."""
    features = dataset.features
    if built_in:
        return not sparse.issparse(features)
    has_gaps = isinstance(features, np.ndarray) and features.dtype.kind == "f"
    has_gaps = has_gaps and not np.isfinite(features).all()
    is_table = bool(dataset.columns) or isinstance(features, pd.DataFrame)
    return is_bare(model.source) and (is_table or has_gaps)


def _behind_encoder(model: Model, typed: Dataset) -> Model:
    cast = FunctionTransformer(np.asarray, kw_args={"dtype": encoded_dtype(model)})
    return as_model(make_pipeline(TableEncoder(typed.columns), cast, model.source))


def _own_input(model: Model, dataset: Dataset, as_given: Any) -> Any:
    if is_bare(model.source):
        return dataset.features
    if as_given is not None and not isinstance(as_given, pd.DataFrame):
        return as_given
    parts = given_features(dataset)
    features = parts[0] if len(parts) == 1 else joined_features(*parts)
    name = text_column(model, features, dataset.columns)
    return features if name is None else features[name]


def _leaks_in(typed: Dataset) -> list[str]:
    """The user's own model gets every column, also those that the built-in ones go without."""
    leaks = [c.name for c in typed.columns if c.reason in (LeftOut.GIVEAWAY, LeftOut.LABEL_COPY)]
    if not leaks:
        return []
    return [
        f"Your model gets every column, so {listed(leaks)} can still give it the label and hide"
        " the wrong ones. Leave that out with --ignore."
    ]
