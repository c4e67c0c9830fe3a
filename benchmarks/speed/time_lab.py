"""The lab beside the study as a plain serial script, which LABNOISE_PLAIN_LAB names."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.speed.timing import Row, command, seconds
from labnoise import Dataset, Lab, inject

ROOT = Path(__file__).parents[2]


def timed(*line):
    return seconds(lambda: subprocess.run(line, cwd=ROOT, check=True, capture_output=True))


def rows():
    script = os.environ.get("LABNOISE_PLAIN_LAB")
    plain = timed(sys.executable, script) if script else None
    study, _ = command("lab")
    yield Row("`labnoise lab`, the study", study, "plain script", plain, 2)
    yield Row("`make lab`", timed("make", "lab"), "`labnoise lab`", study, 1 / 1.15)
    quick = timed(sys.executable, "-m", "pytest", "-m", "quick")
    yield Row("`pytest -m quick`", quick, "plain script", plain, 20)
    yield Row("`lab`, one setting", command("lab", "--model", "knn15", "--rate", "5%")[0])
    yield Row("`labnoise --help`", min(command("--help")[0] for _ in range(5)))
    yield from on_texts()
    for size in (10_000, 100_000):
        yield from on_a_table(size)


def on_texts():
    """Twenty cases of TF-IDF and naive Bayes, beside a loop that fits the pipeline for each."""
    rng = np.random.default_rng(0)
    model = make_pipeline(TfidfVectorizer(), MultinomialNB())
    for n_texts, length in ((2_000, 100), (20_000, 20), (10_000, 200)):
        labels = rng.integers(4, size=n_texts)
        words = rng.zipf(1.2, (n_texts, length)) % 30_000
        words += labels[:, None] * (rng.random(words.shape) < 0.1)
        texts = np.array([" ".join(f"w{word}" for word in row) for row in words], object)
        yield text_row(
            f"20 cases of TF-IDF, {n_texts:,} texts of {length} words", model, texts, labels
        )


def text_row(work, model, texts, labels):
    options = {"models": {"mine": model}, "kinds": ["random"], "rates": [0.1, 0.2], "seeds": 10}
    split = Lab(Dataset.from_arrays(texts, labels), **options).setup.split
    train, test, scores = split.train_rows, split.test_rows, {}

    def in_the_lab():
        lab = Lab(Dataset.from_arrays(texts, labels), **options)
        scores["lab"] = lab.run(jobs=1).frame["score"].tolist()

    def in_a_loop():
        scores["loop"] = [
            clone(model)
            .fit(texts[train], inject(labels[train], "random", rate, seed=seed).labels)
            .score(texts[test], labels[test])
            for rate in options["rates"]
            for seed in range(options["seeds"])
        ]

    row = Row(work, seconds(in_the_lab), "plain loop", seconds(in_a_loop), 5)
    assert scores["lab"] == scores["loop"]
    return row


def on_a_table(size):
    features, labels = make_classification(size, 20, n_informative=10, n_classes=5, random_state=0)
    work = f"logistic, {size:,} × 20"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pd.DataFrame(features).add_prefix("f").assign(y=labels).to_csv(path, index=False)
        elapsed, megabytes = command("lab", path, "--label", "y", "--model", "logistic")
    yield Row(f"`lab DATA`, {work}", elapsed, note=f"{megabytes:,.0f} MB")
    dataset = Dataset.from_arrays(features, labels)
    yield Row(f"`Lab.run()`, {work}", seconds(lambda: Lab(dataset, models=["logistic"]).run()))
