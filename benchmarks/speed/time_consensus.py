"""`consensus` and `annotators` beside crowd-kit's Dawid-Skene, and with 1,000 classes."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import labnoise
from benchmarks.speed.timing import Row, command, seconds
from labnoise.labelling.consensus.sorted_answers import TOLERANCE

PEER = "crowd-kit's Dawid-Skene"
COMMANDS = [["consensus"], ["consensus", "--method", "dawid-skene"], ["annotators"]]


def answers(n_items, n_people, n_classes, per_item=5):
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(n_items), per_item)
    steps = rng.integers(1, n_people // per_item + 1, (n_items, per_item)).cumsum(axis=1)
    person = ((rng.integers(n_people, size=(n_items, 1)) + steps) % n_people).ravel()
    slips = rng.random(len(item)) > rng.uniform(0.5, 0.95, n_people)[person]
    truth = rng.integers(n_classes, size=n_items)[item]
    label = (truth + slips * rng.integers(1, n_classes, len(item))) % n_classes
    return pd.DataFrame({"item": item, "annotator": person, "label": label})


def peer_seconds(table):
    try:
        from crowdkit.aggregation import DawidSkene
    except ImportError:
        return None
    renamed = table.rename(columns={"item": "task", "annotator": "worker"})
    with warnings.catch_warnings(action="ignore"):
        return seconds(lambda: DawidSkene(n_iter=100, tol=TOLERANCE).fit_predict(renamed))


def python_rows(size, table, targets):
    peer = peer_seconds(table)
    for method, target in zip(["dawid-skene", "auto"], targets, strict=True):
        ours = seconds(partial(labnoise.consensus, table, method=method), repeats=2)
        yield Row(f"consensus(method={method!r}), {size}", ours, PEER, peer, target)
    yield Row(f"annotators(), {size}", seconds(partial(labnoise.annotators, table), repeats=2))


def command_rows(size, table, limit=""):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "answers.csv"
        table.to_csv(path, index=False)
        for name, *flags in COMMANDS:
            elapsed, megabytes = command(name, path, *flags, "--out", Path(folder) / "out.csv")
            work = f"`labnoise {' '.join([name, *flags])}`, {size}"
            yield Row(work, elapsed, note=f"{megabytes:,.0f} MB{limit}")


def rows():
    small, large = answers(2_000, 30, 4), answers(200_000, 1_000, 10)
    yield from python_rows("10,000 answers", small, [2, 2])
    yield from python_rows("1M answers", large, [10, 3])
    yield from command_rows("10,000 answers", small)
    yield from command_rows("1M answers", large)
    many = answers(200_000, 1_000, 1_000)
    yield from command_rows("1M answers in 1,000 classes", many, " (limit 1,500)")
