"""Small tables of tasks, gold and answers, built to order."""

import numpy as np
import pandas as pd

from tests.support.teams import wrong_labels

CLASSES = np.array(["cat", "dog", "fox", "owl"])
WORDS = np.array(["red", "old", "big", "shy", "wet", "odd", "calm", "quick", "small", "loud"])


def items(prefix, count, seed=0):
    """`item`, the true `label`, and a `text` that says nothing of either."""
    rng = np.random.default_rng([seed, *prefix.encode()])
    text = [" ".join(words) for words in rng.choice(WORDS, (count, 7))]
    ids = [f"{prefix}{number}" for number in range(count)]
    return pd.DataFrame({"item": ids, "label": np.resize(CLASSES, count), "text": text})


def tasks(count=200, prefix="t"):
    return items(prefix, count).drop(columns="label")


def annotator_names(count):
    return [f"a{number}" for number in range(1, count + 1)]


def answered(truth, right, rng=None):
    """Class names: `truth` where `right`, and otherwise the next class or any other."""
    codes = np.searchsorted(CLASSES, np.asarray(truth, str))
    return CLASSES[np.where(right, codes, wrong_labels(codes, len(CLASSES), rng))]


def batches(misses, size=50, pool=None):
    """Answers and gold. Three annotators agree on everything, and miss so many gold items a batch.

    None stands for a batch without gold. With a `pool`, gold items come round again.
    """
    gold = items("g", pool or size * len(misses))
    parts, start = [], 0
    for batch, missed in enumerate(misses, 1):
        if missed is None:
            part = items(f"t{batch}-", size)
        else:
            part = gold.iloc[(start + np.arange(size)) % len(gold)]
            part = part.assign(label=answered(part["label"], np.arange(size) >= missed))
            start += size
        parts.append(part[["item", "label"]].assign(batch=batch))
    team = pd.DataFrame({"annotator": annotator_names(3)})
    return pd.concat(parts).merge(team, how="cross"), gold[["item", "label"]]


def fill_in(plan, truth, accuracy, rng):
    """A plan's lists with answers. `truth` is by real id, and `accuracy` by annotator."""
    work = pd.concat(plan.lists.values(), ignore_index=True)
    real = work["item"].map(plan.key.set_index("item")["original"])
    right = rng.random(len(work)) < work["annotator"].map(accuracy).to_numpy()
    return work.assign(label=answered(real.map(truth), right, rng))


def long_table(rows, annotators=None):
    """Items × annotators, with None for a gap, as a table of answers."""
    annotators = annotators or [f"a{column + 1}" for column in range(len(rows[0]))]
    answers = [
        (item, name, label)
        for item, row in enumerate(rows)
        for name, label in zip(annotators, row, strict=True)
        if label is not None
    ]
    return pd.DataFrame(answers, columns=["item", "annotator", "label"])


def disguised(answers, seed=0):
    """The same answers in another order, under names that sort otherwise; and the names."""
    rng = np.random.default_rng(seed)
    annotators = answers["annotator"].unique()
    names = dict(zip(annotators, (f"z{n}" for n in rng.permutation(len(annotators))), strict=True))
    shuffled = answers.sample(frac=1, random_state=seed, ignore_index=True)
    return shuffled.assign(annotator=shuffled["annotator"].map(names)), names
