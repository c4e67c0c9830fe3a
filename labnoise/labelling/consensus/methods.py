"""The methods by name, and the scales on which each makes sense."""

from dataclasses import replace

import numpy as np

from labnoise.data.annotations.annotations import Annotations
from labnoise.data.annotations.scales import NUMERIC, Scale
from labnoise.errors import InputError, listed, unknown_name
from labnoise.labelling.consensus.blend import blend
from labnoise.labelling.consensus.dawid_skene import fit_dawid_skene
from labnoise.labelling.consensus.sorted_answers import sort_answers
from labnoise.labelling.consensus.vote import (
    Labels,
    pick_largest,
    plain_median,
    plain_vote,
    preferred_classes,
)

SCALES = {
    "auto": tuple(Scale),
    "majority": tuple(Scale),
    "dawid-skene": (Scale.NOMINAL, Scale.ORDINAL),
    "median": (Scale.ORDINAL, *NUMERIC),
    "mean": NUMERIC,
    "weighted-mean": NUMERIC,
}
OTHER_NAMES = {"vote": "majority", "majority-vote": "majority", "weighted": "weighted-mean"}


def method_named(given: str) -> str:
    name = str(given).strip().casefold().replace("_", "-").replace(" ", "-")
    name = OTHER_NAMES.get(name, name)
    if name not in SCALES:
        raise unknown_name("method", given, SCALES)
    return name


def method_on(scale: Scale, method: str) -> str:
    """Refuse a method that the scale does not allow, and say what `auto` stands for."""
    if scale not in SCALES[method]:
        allowed = [name for name, scales in SCALES.items() if scale in scales]
        raise InputError(
            f"The method {method!r} needs --scale {' or '.join(SCALES[method])}, but the labels are"
            f" read as {scale}. Give that scale if it fits them, or choose from {listed(allowed)}."
        )
    if method == "auto":
        return "weighted-mean" if scale in NUMERIC else "blend"
    return method


def labels_by(method: str, annotations: Annotations, *, use_gold: bool) -> Labels:
    """Gold guides a fit here; the caller puts the gold labels themselves in place."""
    if method == "blend":
        return blend(annotations, use_gold=use_gold)
    if method == "median":
        return plain_median(annotations)
    vote = plain_vote(annotations)
    if method == "majority":
        return vote
    answers = sort_answers(annotations, use_gold=use_gold)
    if not answers.checked[answers.item].any():
        return replace(vote, confidence=np.full(answers.n_items, np.nan))
    fit = fit_dawid_skene(answers)
    labels = pick_largest(fit.posterior, preferred_classes(annotations))
    return replace(labels, tied=labels.tied | vote.tied, converged=fit.converged)
