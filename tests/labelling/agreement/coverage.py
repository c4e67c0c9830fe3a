"""How often each interval holds the value of the population that the items were drawn from.

`python -m tests.labelling.agreement.coverage` prints the table.
"""

from functools import cache

import numpy as np
import pandas as pd

from labnoise import Annotations, agreement
from labnoise.data.tables.coded import Coded
from labnoise.stats.seeding import rng_for

POPULATION = 20_000


def classes(rng, shares, skill, people, gaps=0.0):
    """A fifth of the items are hard. Who does not know an answer guesses by the class shares."""
    shape = (POPULATION, people)
    truth = rng.choice(len(shares), (POPULATION, 1), p=shares)
    knows = rng.random(shape) < np.where(rng.random((POPULATION, 1)) < 0.2, skill**3, skill)
    given = np.where(knows, truth, rng.choice(len(shares), shape, p=shares))
    return np.where(rng.random(shape) < gaps, np.nan, given)


def scores(rng, people, noise, skewed=False, gaps=0.0):
    """Each person has a small steady bias. Skewed scores have heavy-tailed errors too."""
    shape = (POPULATION, people)
    truth = rng.exponential(size=POPULATION) if skewed else rng.normal(size=POPULATION)
    error = rng.laplace(size=shape) / np.sqrt(2) if skewed else rng.normal(size=shape)
    given = truth[:, None] + noise * error + np.linspace(-0.1, 0.1, people)
    return np.where(rng.random(shape) < gaps, np.nan, given)


SCENARIOS = {
    "2 even classes, 2 people": ("nominal", lambda rng: classes(rng, [0.5, 0.5], 0.85, 2)),
    "95:5 classes, 2 people": ("nominal", lambda rng: classes(rng, [0.95, 0.05], 0.85, 2)),
    "80:15:5 classes, half missing": (
        "nominal",
        lambda rng: classes(rng, [0.8, 0.15, 0.05], 0.8, 5, gaps=0.5),
    ),
    "4 classes, nearly unanimous": ("nominal", lambda rng: classes(rng, [0.25] * 4, 0.99, 3)),
    "3 classes, near chance": ("nominal", lambda rng: classes(rng, [0.5, 0.3, 0.2], 0.3, 4)),
    "5 skewed grades, 2 people": (
        "ordinal",
        lambda rng: scores(rng, 2, 0.4, skewed=True).round().clip(0, 4),
    ),
    "normal scores, 3 people": ("interval", lambda rng: scores(rng, 3, 0.6)),
    "skewed scores, 2 people": ("interval", lambda rng: scores(rng, 2, 0.5, skewed=True)),
    "amounts, a third missing": ("ratio", lambda rng: np.exp(scores(rng, 4, 0.5, gaps=0.33))),
}


def measure(ratings, scale, values):
    """Every estimate, and the textbook intervals. `ratings` holds codes into `values`."""
    item, person = np.nonzero(ratings >= 0)
    codes = ratings[item, person]
    if scale in ("interval", "ratio"):
        used, codes = np.unique(codes, return_inverse=True)
        values = values[used]
    result = agreement(
        Annotations(
            Coded(item, pd.RangeIndex(len(ratings))),
            Coded(person, pd.RangeIndex(ratings.shape[1])),
            Coded(codes, pd.Index(values)),
            scale,
            values=None if scale == "nominal" else values,
        )
    )
    names = ["krippendorff_alpha"]
    if result.has_classes:
        names += ["disagreement", "raw_agreement", "fleiss_kappa", "gwet_ac1"]
    found = {name: getattr(result, name) for name in names} | dict(result.icc)
    weights = [name for name in result.cohen_kappas if result.has_classes or name != "unweighted"]
    found |= {f"cohen_{name}": result.cohen_kappas[name] for name in weights}
    found |= {f"class_{label:.0f}": kappa for label, kappa in result.kappa_per_class.items()}
    return {name: each for name, each in found.items() if each.value is not None}, result.textbook


@cache
def population(scenario):
    scale, make = SCENARIOS[scenario]
    ratings = make(rng_for("population", scenario))
    codes, values = pd.factorize(ratings.ravel(), sort=True)
    codes = codes.reshape(ratings.shape)
    return codes, values, measure(codes, scale, values)[0]


def coverage(scenario, n_items, runs):
    """Per statistic, over the runs where it is defined. A width of 1 is 3.92 true errors."""
    codes, values, truths = population(scenario)
    rng, rows = rng_for("samples", scenario, n_items), []
    for _ in range(runs):
        sample = codes[rng.integers(POPULATION, size=n_items)]
        found, textbook = measure(sample, SCENARIOS[scenario][0], values)
        for name in found.keys() & truths.keys():
            truth, each, plain = truths[name].value, found[name], textbook.get(name)
            plain_covers = plain.low <= truth <= plain.high if plain else np.nan
            covers = each.low <= truth <= each.high
            rows.append((name, each.value, each.high - each.low, covers, float(plain_covers)))
    table = pd.DataFrame(rows, columns=["statistic", "value", "width", "covers", "textbook"])
    summary = table.groupby("statistic").agg(
        runs=("covers", "size"),
        covers=("covers", "mean"),
        textbook=("textbook", "mean"),
        width=("width", "median"),
        spread=("value", "std"),
    )
    return summary.assign(width=summary["width"] / (2 * 1.96 * summary.pop("spread")))


if __name__ == "__main__":
    cases = {(name, n): coverage(name, n, 1000) for name in SCENARIOS for n in (10, 30, 200)}
    print(pd.concat(cases).round(3).to_string())
