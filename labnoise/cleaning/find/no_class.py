"""Rows that belong to no class: blank ones, strangers, and clumps that got labels at random."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from labnoise.cleaning.find.evidence import Evidence
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.neighbours import nearest, squared_distances
from labnoise.data.tables.coded import count_codes
from labnoise.stats.arrays import Bools, Floats, Ints

MIN_ROWS = 50
MOST_ANCHORS, FEWEST_ANCHORS, MANY_ROWS = 2_000, 400, 20_000
ROWS_AT_ONCE = 2_048
# A row's distance is to this share of the rows, so that a clump of junk cannot vouch for itself.
WIDE, MIN_WIDE, CLOSE = 0.04, 10, 4
# The robust z-scores at which a row is as likely junk as not. Measurements and counts of words have
# longer tails than a pretrained encoder's vectors.
FAR, FAR_IN_A_TABLE, CLUMPED, STEEPNESS = 2.6, 3.0, 4.0, 2.5
MOST_EXCUSED = 4.0  # log odds, for a row whose label the evidence confirms
# Neighbours' labels that differ, as a share of those that would by chance.
MIXED, USUALLY_SORTED = 0.75, 0.6
BLANK, IS_A_CLASS = 0.99, 0.25
JUNK_BELIEF = 0.4  # many an odd row has the right label, so it ranks below a clear mistake
NEIGHBOURS, FAINT_DOUBT = 10, 0.05


@dataclass(frozen=True, eq=False)
class _Surroundings:
    """For each row: its mean distance to many anchors and to the closest few; and their labels."""

    wide: Floats
    close: Floats
    differing: Floats


def chance_of_no_class(dataset: Dataset, evidence: Evidence) -> Floats:
    """For each row: over a half if it seems to belong to no class, and otherwise 0."""
    codes, chance = dataset.labels.codes, np.zeros(dataset.n_rows)
    if evidence.embedding is None:
        return chance
    if len(evidence.sample) >= MIN_ROWS:
        junk = _chance_of_junk(dataset, evidence, evidence.embedding)
        chance = np.where(junk > 0.5, 0.5 + JUNK_BELIEF * (junk - 0.5), 0)
    chance[_are_blank(dataset)] = BLANK
    # A class with many such rows is about them, as `other` or `empty` is.
    chance[pd.Series(chance > 0).groupby(codes).transform("mean").to_numpy() >= IS_A_CLASS] = 0
    return chance * evidence.judged


def _chance_of_junk(dataset: Dataset, evidence: Evidence, embedding: Floats) -> Floats:
    found, codes = dataset.pretrained, dataset.labels.codes
    # The embedding is centred and of unit length, which hides how far out a vector was.
    raw = None if found is None else found.meanings if found.looks is None else found.looks
    near = _surroundings(embedding if raw is None else raw, evidence.sample, codes)
    shares = count_codes(codes, dataset.labels.n_names) / len(codes)
    out = _z(near.wide, evidence.sample)
    # Every row of a rare class may be far from the crowd, so it is measured against its classmates.
    usual = pd.Series(out).groupby(codes).transform("median").to_numpy().clip(0)
    out -= usual * (shares[codes] < WIDE)
    far = STEEPNESS * (out - (FAR_IN_A_TABLE if raw is None else FAR))
    own = evidence.probabilities[np.arange(len(codes)), codes].astype(float)
    chance = expit(
        far - (logit(own) - logit(shares[codes].clip(1e-9, 1 - 1e-9))).clip(0, MOST_EXCUSED)
    )
    mixing = near.differing / (1 - shares @ shares)
    if raw is None or mixing[evidence.sample].mean() >= USUALLY_SORTED:
        return chance
    apart = STEEPNESS * (_z(near.wide / near.close, evidence.sample) - CLUMPED)
    return np.maximum(chance, expit(apart) * (mixing >= MIXED))


def doubt_from_neighbours(evidence: Evidence, score: Floats) -> Floats:
    """Log odds to add. Unreadable images look alike, so a row among suspects is suspect too.

    It counts as far as the scores of neighbours do go together.
    """
    rows, shift = np.flatnonzero(evidence.judged), np.zeros(len(score))
    if evidence.embedding is None or len(rows) < MIN_ROWS:
        return shift
    rows = rows[np.lexsort((score[rows], *evidence.embedding[rows, :2].T))]  # whatever their order
    near = rows[nearest(evidence.embedding[rows], NEIGHBOURS).rows]
    counts = (
        np.ones(near.shape)
        if evidence.blocks is None
        else evidence.blocks[near] != evidence.blocks[rows, None]
    )
    usual = score[rows].mean()
    around = ((score[near] * counts).sum(axis=1) + usual) / (counts.sum(axis=1) + 1)
    if around.std() and score[rows].std():
        weight = 2 * max(np.corrcoef(around, score[rows])[0, 1], 0)
        shift[rows] = weight * np.log((around + FAINT_DOUBT) / (usual + FAINT_DOUBT))
    return shift


def _surroundings(points: Floats, sample: Ints, codes: Ints) -> _Surroundings:
    size = min(len(sample), MOST_ANCHORS if len(points) <= MANY_ROWS else FEWEST_ANCHORS)
    chosen = sample[np.arange(size) * len(sample) // size]
    anchors, n_wide = points[chosen].astype(np.float32), max(int(WIDE * size), MIN_WIDE)
    figures = np.zeros((3, len(points)))
    for start in range(0, len(points), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        squares = squared_distances(points[rows].astype(np.float32), anchors)
        near = np.argpartition(squares, n_wide, axis=1)[:, : n_wide + 1]
        squares = np.take_along_axis(squares, near, axis=1)
        order = np.argsort(squares, axis=1, kind="stable")[:, 1:]  # the first may be the row itself
        distances = np.sqrt(np.take_along_axis(squares, order, axis=1)) + 1e-3
        labels = codes[chosen[np.take_along_axis(near, order[:, : 2 * CLOSE], axis=1)]]
        differing = (labels != codes[rows, None]).mean(axis=1)
        figures[:, rows] = distances.mean(axis=1), distances[:, :CLOSE].mean(axis=1), differing
    return _Surroundings(*figures)


def _z(values: Floats, sample: Ints) -> Floats:
    """Of the logarithms, by the spread of their upper half. It is wide if the rows are uneven."""
    logs = np.log(values)
    middle, high = np.quantile(logs[sample], [0.5, 0.9])
    return (logs - middle) / max((high - middle) / 1.28, 0.01)


def _are_blank(dataset: Dataset) -> Bools:
    """An image of one colour; or else, a row in which every column is empty."""
    if dataset.pretrained is not None and dataset.pretrained.is_blank is not None:
        return dataset.pretrained.is_blank
    features = dataset.features
    blank = np.full(dataset.n_rows, isinstance(features, pd.DataFrame))
    for _, cells in features.items() if blank.any() else ():
        blank &= (cells.isna() | (cells == "")).to_numpy(bool)
        if not blank.any():
            break
    return blank
