"""`plan` and `monitor`, beside `consensus` on 1M answers, which they may take twice as long as."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.timing import Row, command, seconds
from labnoise import consensus, monitor, plan
from tests.support.answers import annotator_names, items

PEER, TARGET = "consensus, 1M answers", 0.5
BARS = {"min_recall": 0.8, "min_precision": 0.8, "min_accuracy": 0.95, "min_kappa": 0.5}
FLAGS = [part for name, bar in BARS.items() for part in (f"--{name.replace('_', '-')}", bar)]


def answers_in_batches(n_items, n_people, n_batches):
    """Five answers an item, ten classes, and 50 gold items in each batch."""
    rng = np.random.default_rng(0)
    truth, item = rng.integers(10, size=n_items), np.repeat(np.arange(n_items), 5)
    person = (rng.integers(n_people, size=n_items)[item] + np.arange(len(item)) % 5) % n_people
    right = rng.random(len(item)) < rng.uniform(0.6, 0.95, n_people)[person]
    label = np.where(right, truth[item], rng.integers(10, size=len(item)))
    answers = pd.DataFrame({"item": item, "annotator": person, "label": label})
    gold = pd.DataFrame({"item": np.arange(n_batches * 50), "label": truth[: n_batches * 50]})
    return answers.assign(batch=item % n_batches), gold


def saved(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


def rows():
    sizes = (4_000, 500, 10, 52), (200_000, 100_000, 1_000, 1_000)
    for n_items, n_tasks, n_people, n_batches in sizes:
        answers, gold = answers_in_batches(n_items, n_people, n_batches)
        tasks, pool = items("t", n_tasks).drop(columns="label"), items("g", 300)
        team = pd.DataFrame({"annotator": annotator_names(n_people)})
        watching = f"monitor, {len(answers):,} answers in {n_batches:,} batches"
        planning = f"plan, {n_tasks:,} tasks for {n_people:,} people"
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            files = saved(folder, answers=answers, gold=gold, tasks=tasks, pool=pool, team=team)
            to_plan = (
                files[2],
                "--gold",
                files[3],
                "--team",
                files[4],
                "--out-dir",
                folder / "out",
            )
            in_python = {
                watching: seconds(partial(monitor, answers, gold=gold, config=False, **BARS), 2),
                planning: seconds(partial(plan, tasks, gold=pool, team=team), 2),
            }
            in_shell = {
                watching: command("monitor", files[0], "--gold", files[1], *FLAGS)[0],
                planning: command("plan", *to_plan)[0],
            }
            peers = [(), ()]
            if len(answers) == 1_000_000:
                times = seconds(partial(consensus, answers), 2), command("consensus", files[0])[0]
                peers = [(PEER, time, TARGET) for time in times]
        for how, timed, peer in zip(
            ("Python", "command"), (in_python, in_shell), peers, strict=True
        ):
            for work, time in timed.items():
                yield Row(f"{work} ({how})", time, *peer)
