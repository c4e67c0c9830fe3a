"""Simulated teams whose answers take time."""

import numpy as np
import pandas as pd

ACCURACY_BY_LIMIT = {5: 0.7, 10: 0.88, 20: 0.98, 40: 0.985}


def timed_team(rng, people, *, n_items=600, per_item=3, limit=np.inf):
    """Answers and gold. `people` maps a name to (accuracy, usual seconds).

    A fifth of the items take twice as long and draw most of the mistakes.
    """
    names, (accuracy, usual) = np.array(list(people)), np.array(list(people.values())).T
    person = rng.random((n_items, len(names))).argsort(axis=1)[:, :per_item].ravel()
    item = np.repeat(np.arange(n_items), per_item)
    truth, hard = rng.integers(4, size=n_items), (rng.random(n_items) < 0.2)[item]
    share_of_mistakes = np.where(accuracy[person] < 2 / 3, 1, np.where(hard, 3, 0.5))
    wrong = rng.random(len(item)) < (1 - accuracy[person]) * share_of_mistakes
    seconds = usual[person] * (1 + hard) * rng.lognormal(0, 0.4, len(item))
    answers = pd.DataFrame(
        {
            "item": item,
            "annotator": names[person],
            "label": (truth[item] + wrong * rng.integers(1, 4, len(item))) % 4,
            "seconds": np.minimum(seconds, limit).round(1),
        }
    )
    return answers, pd.DataFrame({"item": np.arange(n_items), "label": truth})


def sound_people(rng, count, accuracy=0.88):
    return {f"a{number}": (accuracy, 10 * rng.lognormal(0, 0.2)) for number in range(count)}


def experiment(rng, accuracy_by_limit=ACCURACY_BY_LIMIT, n_items=300):
    """The same six people work under each limit, on items of its own."""
    answers, gold = [], []
    for number, (limit, accuracy) in enumerate(accuracy_by_limit.items()):
        people = {f"a{person}": (accuracy, 10) for person in range(6)}
        given, truth = timed_team(rng, people, n_items=n_items, limit=limit)
        answers.append(given.assign(item=given["item"] + number * n_items, limit=limit))
        gold.append(truth.assign(item=truth["item"] + number * n_items))
    return pd.concat(answers, ignore_index=True), pd.concat(gold, ignore_index=True)
