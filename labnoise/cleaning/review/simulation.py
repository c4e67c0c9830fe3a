"""Run the review loop against a simulated reviewer."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labnoise.cleaning.find.find import find
from labnoise.cleaning.review.finder_output import Clues, clues_from
from labnoise.cleaning.review.inference import infer_labels
from labnoise.cleaning.review.posterior import Belief, believe
from labnoise.cleaning.review.selection import next_batch
from labnoise.cleaning.sheets import Checks, as_checks
from labnoise.data.dataset.dataset import Dataset
from labnoise.stats.arrays import Ints
from labnoise.threads import one_thread


def simulate_review(
    dataset: Dataset, answers: Ints, *, checks: int = 60, per_round: int = 10, seed: int
) -> Ints:
    """The label codes after `checks` verdicts and `apply --infer`.

    Args:
        answers: The code that the reviewer would give for each row. Only checked rows are read.
    """
    with one_thread():
        clues = clues_from(find(dataset))
        *_, (done, belief) = simulate_rounds(clues, answers, checks, per_round, seed)
        inferred = infer_labels(clues, belief, done)
    codes = clues.given.copy()
    codes[done.rows[done.is_decided]] = done.codes[done.is_decided]
    codes[inferred.rows] = inferred.codes
    return codes


def simulate_rounds(
    clues: Clues, answers: Ints, checks: int, per_round: int, seed: int
) -> Iterator[tuple[Checks, Belief]]:
    """The verdicts and the belief at the start, and after each round. No sheet is kept."""
    done = as_checks(None, clues.dataset, "review")
    belief = believe(clues, done)
    yield done, belief
    for before in range(0, checks, per_round):
        batch = next_batch(clues, belief, done, min(per_round, checks - before), seed=seed)
        done = replace(
            done,
            rows=np.append(done.rows, batch.rows),
            codes=np.append(done.codes, answers[batch.rows]),
            rounds=np.append(done.rounds, np.full(len(batch.rows), done.n_rounds + 1)),
            chances=np.append(done.chances, batch.chances),
            facts=(*done.facts, {}),
        )
        belief = believe(clues, done)
        yield done, belief
