"""Weigh each label by its annotator's record, where the records are shown to differ."""

import numpy as np
import pandas as pd

from labnoise.cleaning.find.evidence import Evidence
from labnoise.data.tables.coded import GAP, Coded, count_codes
from labnoise.models.annotator_noise import fit_annotator_noise
from labnoise.stats.arrays import Bools, Floats, Ints

MIN_GAIN = 6.0  # in log likelihood of held-out labels
# Some of what sets an annotator apart is the rows that they were given, and not their skill.
BELIEF = 0.75
NO_DIFFERENCE = (
    "The annotators' records were not used: they differ too little, or each gave too few labels"
    " to show it."
)
WEIGHED = "Each label was weighed by its annotator's record on their other labels."


def doubt_from_annotators(evidence: Evidence, codes: Ints, annotators: Coded) -> tuple[Floats, str]:
    """Log odds to add that each label is wrong, and a note."""
    rows, shift = np.flatnonzero(evidence.judged & (annotators.codes != GAP)), np.zeros(len(codes))
    if len(np.unique(annotators.codes[rows])) < 2:
        return shift, NO_DIFFERENCE
    probabilities, given = evidence.probabilities[rows].astype(float), codes[rows]
    fit = fit_annotator_noise(probabilities, evidence.noise, given, annotators.codes[rows])
    if fit.gain < MIN_GAIN:
        return shift, NO_DIFFERENCE

    def log_odds_wrong(likelihoods: Floats) -> Floats:
        joint, own = probabilities * likelihoods, (np.arange(len(rows)), given)
        right = joint[own]
        joint[own] = 0
        return np.log(joint.sum(axis=1) / right)

    shift[rows] = BELIEF * (
        log_odds_wrong(fit.likelihoods) - log_odds_wrong(evidence.noise.T[given])
    )
    return shift, WEIGHED


def annotator_table(annotators: Coded, judged: Bools, flagged: Bools) -> pd.DataFrame:
    """`annotator`, their judged `labels`, and how many are `flagged`, with the most first."""
    counts = {
        name: count_codes(annotators.codes[rows], annotators.n_names)
        for name, rows in (("labels", judged), ("flagged", flagged))
    }
    table = pd.DataFrame({"annotator": annotators.names, **counts})
    return table.sort_values("flagged", ascending=False, kind="stable", ignore_index=True)
