"""Run the review loop against a simulated reviewer."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labnoise.cleaning.find.find import find
from labnoise.cleaning.review.finder_output import FinderOutput, from_findings
from labnoise.cleaning.review.inference import infer_labels
from labnoise.cleaning.review.posterior import Posterior, fit_posterior
from labnoise.cleaning.review.selection import select_rows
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
        finder = from_findings(find(dataset))
        *_, (done, posterior) = simulate_rounds(finder, answers, checks, per_round, seed)
        inferred = infer_labels(finder, posterior, done)
    codes = finder.given.copy()
    codes[done.rows[done.is_decided]] = done.codes[done.is_decided]
    codes[inferred.rows] = inferred.codes
    return codes


def simulate_rounds(
    finder: FinderOutput, answers: Ints, checks: int, per_round: int, seed: int
) -> Iterator[tuple[Checks, Posterior]]:
    """The verdicts and the posterior at the start, and after each round. No sheet is kept."""
    done = as_checks(None, finder.dataset, "review")
    posterior = fit_posterior(finder, done)
    yield done, posterior
    for before in range(0, checks, per_round):
        selection = select_rows(finder, posterior, done, min(per_round, checks - before), seed=seed)
        done = replace(
            done,
            rows=np.append(done.rows, selection.rows),
            codes=np.append(done.codes, answers[selection.rows]),
            rounds=np.append(done.rounds, np.full(len(selection.rows), done.n_rounds + 1)),
            draw_probabilities=np.append(done.draw_probabilities, selection.draw_probabilities),
            facts=(*done.facts, {}),
        )
        posterior = fit_posterior(finder, done)
        yield done, posterior
