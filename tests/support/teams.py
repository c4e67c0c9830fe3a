"""Simulated teams, for tests and benchmarks. The scenarios differ in how mistakes arise.

Published figures rest on these very draws, so changing their order means measuring again.
"""

import numpy as np
import pandas as pd

CONCERNS = {
    "random": "answers at random",
    "constant": "always the same answer",
    "fast": "far too fast",
    "worsening": "getting worse",
}
# Each sort of team suits another way to combine answers. These are arguments of `team_of_sort`.
SORTS = {
    "equals": {"low": 0.8, "high": 0.8, "n_annotators": 60, "n_items": 300},
    "unequal": {},
    "one expert": {"low": 0.55, "high": 0.55, "expert": True, "n_annotators": 5, "per_item": 5},
    "half spammers": {"spammers": 0.5, "per_item": 5},
    "92% in one class": {"shares": (0.92, 0.08)},
    "own confusions": {"low": 0.45, "high": 0.45, "own": True, "n_annotators": 10},
    "mild own confusions": {"low": 0.6, "high": 0.8, "own": True, "per_item": 5},
    "own confusions, 40 classes": {
        "shares": (1 / 40,) * 40, "low": 0.4, "high": 0.4, "own": True,
        "n_annotators": 6, "n_items": 4000,
    },
    "shared mistakes": {"misleading": 0.2, "per_item": 7},
}  # fmt: skip
ACCURACY_BY_LIMIT = {5: 0.7, 10: 0.88, 20: 0.98, 40: 0.985}


def simulate(accuracies, *, faults=(), shares=(0.25,) * 4, each=200, per_item=3, seed=0):
    """Answers, and the true labels. `a000` has the first fault, `a001` the second, and so on.

    Some items are harder and take longer, and sound annotators differ in pace. A worsening one
    falls to 40% for the last quarter of the work.
    """
    rng = np.random.default_rng(seed)
    n_annotators, n_classes = len(accuracies), len(shares)
    n_items = n_annotators * each // per_item
    truth = rng.choice(n_classes, n_items, p=shares)
    item, annotator = _assign(rng, n_items, n_annotators, per_item)
    fault = np.array([*faults, *[""] * (n_annotators - len(faults))])[annotator]

    hardness = rng.uniform(0.4, 1.6, n_items)[item]
    error = (1 - np.asarray(accuracies))[annotator] * hardness
    error[(fault == "worsening") & (item >= 0.75 * n_items)] = 0.6
    mistake = wrong_labels(truth[item], n_classes, rng)
    label = np.where(rng.random(len(item)) < error, mistake, truth[item])
    label = np.where(fault == "random", rng.integers(n_classes, size=len(item)), label)
    label[fault == "constant"] = np.argmax(shares)

    pace = np.where(fault == "fast", 0.2, rng.lognormal(0, 0.25, n_annotators)[annotator])
    answers = _table(item, annotator, label).assign(
        seconds=20 * hardness * pace * rng.lognormal(0, 0.5, len(item)),
        time=pd.Timestamp("2026-01-05") + pd.to_timedelta(item, unit="min"),
    )
    return answers, truth


def simulate_numbers(biases, deviations, *, n_items=400, per_item=3, seed=0):
    """Ratings of values spread around 50 ± 15, and those values."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(50, 15, n_items)
    item, annotator = _assign(rng, n_items, len(biases), per_item)
    error = rng.normal(np.asarray(biases)[annotator], np.asarray(deviations)[annotator])
    return _table(item, annotator, truth[item] + error), truth


def wrong_labels(truth, n_classes, rng=None):
    """Any class but the true one; without `rng`, the next."""
    return (truth + (1 if rng is None else rng.integers(1, n_classes, len(truth)))) % n_classes


def team_of_sort(
    seed,
    shares=(0.2,) * 5,
    n_annotators=20,
    n_items=2000,
    per_item=3,
    low=0.55,
    high=0.95,
    expert=False,
    spammers=0.0,
    own=False,
    misleading=0.0,
):
    """A confusion matrix per annotator. Errors are independent, unless items are `misleading`."""
    rng, n_classes = np.random.default_rng(seed), len(shares)
    right, accuracy = np.eye(n_classes), rng.uniform(low, high, (n_annotators, 1, 1))
    if expert:
        accuracy[0] = 0.97
    slips = (1 - right) / (n_classes - 1)
    if own:
        slips = rng.dirichlet([1.5 / n_classes] * n_classes, (n_annotators, n_classes))
    matrices = accuracy * right + (1 - accuracy) * slips
    matrices[: int(spammers * n_annotators) : 2] = 1 / n_classes
    matrices[1 : int(spammers * n_annotators) : 2] = right[0]

    truth = rng.choice(n_classes, n_items, p=shares)
    item, annotator = _assign(rng, n_items, n_annotators, per_item)
    cumulative = matrices.cumsum(axis=2)[annotator, truth[item]]
    label = (cumulative > rng.random((len(item), 1))).argmax(1)
    if misleading:
        pull = rng.beta(0.5, 0.5 / misleading - 0.5, n_items)
        decoy = rng.integers(n_classes, size=n_items)
        label = np.where(rng.random(len(item)) < pull[item], decoy[item], label)
    return _table(item, annotator, label), truth


def timed_team(rng, annotators, *, n_items=600, per_item=3, limit=np.inf):
    """Answers and gold. `annotators` maps a name to (accuracy, usual seconds).

    A fifth of the items take twice as long and draw most of the mistakes.
    """
    item, annotator = _assign(rng, n_items, len(annotators), per_item)
    accuracy, usual = np.array(list(annotators.values()))[annotator].T
    truth, hard = rng.integers(4, size=n_items), (rng.random(n_items) < 0.2)[item]
    share_of_mistakes = np.where(accuracy < 2 / 3, 1, np.where(hard, 3, 0.5))
    wrong = rng.random(len(item)) < (1 - accuracy) * share_of_mistakes
    seconds = usual * (1 + hard) * rng.lognormal(0, 0.4, len(item))
    label = np.where(wrong, wrong_labels(truth[item], 4, rng), truth[item])
    answers = _table(item, annotator, label, list(annotators))
    answers["seconds"] = np.minimum(seconds, limit).round(1)
    return answers, gold_of(truth, range(n_items))


def sound_annotators(rng, count, accuracy=0.88):
    return {f"a{number}": (accuracy, 10 * rng.lognormal(0, 0.2)) for number in range(count)}


def experiment(rng, accuracy_by_limit=ACCURACY_BY_LIMIT, n_items=300):
    """The same six annotators work under each limit, on items of its own."""
    answers, gold = [], []
    for number, (limit, accuracy) in enumerate(accuracy_by_limit.items()):
        annotators = {f"a{at}": (accuracy, 10) for at in range(6)}
        given, truth = timed_team(rng, annotators, n_items=n_items, limit=limit)
        answers.append(given.assign(item=given["item"] + number * n_items, limit=limit))
        gold.append(truth.assign(item=truth["item"] + number * n_items))
    return pd.concat(answers, ignore_index=True), pd.concat(gold, ignore_index=True)


def gold_of(truth, items):
    return pd.DataFrame({"item": list(items), "label": truth[list(items)]})


def _assign(rng, n_items, n_annotators, per_item):
    """Each answer's item and annotator."""
    annotator = np.argsort(rng.random((n_items, n_annotators)), axis=1)[:, :per_item].ravel()
    return np.repeat(np.arange(n_items), per_item), annotator


def _table(item, annotator, label, names=None):
    names = np.array(names or [f"a{number:03}" for number in range(annotator.max() + 1)])
    return pd.DataFrame({"item": item, "annotator": names[annotator], "label": label})
