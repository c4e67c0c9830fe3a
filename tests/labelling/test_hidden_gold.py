import numpy as np
import pandas as pd
import pytest

from labnoise import InputError, plan
from labnoise.data.tables.cells import TEXT
from labnoise.labelling.plan.gold_leaks import describe_leak
from tests.support.answers import annotator_names, items, tasks


def planned(of_tasks, of_gold, n_gold=60, **options):
    work = tasks().assign(extra=np.resize(np.array(of_tasks, object), 200))
    gold = items("g", n_gold).assign(extra=np.resize(np.array(of_gold, object), n_gold))
    return plan(work, gold=gold, team=annotator_names(3), **options)


def paths(pattern, count=200):
    return [pattern.format(number) for number in range(count)]


@pytest.mark.parametrize(
    ("of_tasks", "of_gold", "n_gold"),
    [
        (["mail", "web"], ["gold"], 8),
        (["mail", "web"], ["gold", "gold", "web"], 60),
        (["mail", "web"], ["audit", *["mail", "web"] * 3], 60),
        (["blurry", *[None] * 199], ["expert: clearly cat", None, "expert: a dog", None, None], 60),
        (paths("T-{}"), paths("G-{}"), 60),
        (paths("c{}"), [*paths("c{}", 30), *[None] * 30], 60),
    ],
)
def test_a_column_that_marks_some_of_the_gold_is_left_out(of_tasks, of_gold, n_gold):
    result = planned(of_tasks, of_gold, n_gold)
    assert "gives gold away" in result.left_out["extra"]
    assert "extra" not in result.lists["a1"]
    with pytest.raises(InputError, match="'extra' would give gold away"):
        planned(of_tasks, of_gold, n_gold, show=["text", "extra"])


@pytest.mark.parametrize(
    "of_gold",
    [
        paths("data/gold/{}/a.jpg"),
        paths("data/new/{}/a_gold.jpg"),
        paths("data/new/{}/a.png"),
        [*paths("data/new/{}/a.jpg", 48), *paths("data/checked/{}/a.jpg", 12)],
    ],
)
def test_files_that_give_gold_away_stop_the_plan(of_gold):
    with pytest.raises(InputError, match="'extra' would give gold away") as raised:
        planned(paths("data/new/{}/a.jpg"), of_gold)
    assert list(raised.value.choices) == ["--show text", "--reveal extra"]


@pytest.mark.parametrize(
    "change",
    [lambda text: "[QA] " + text, str.capitalize, lambda text: text + ".", lambda text: text * 3],
)
def test_prose_that_is_written_otherwise_stops_the_plan(change):
    gold = items("g", 60)
    with pytest.raises(InputError, match="'text' would give gold away"):
        plan(tasks(), gold=gold.assign(text=gold["text"].map(change)), team=annotator_names(3))


def honest_columns(rng, classes):
    """What the cells hold goes with the class, and not with being gold."""
    size = len(classes)
    words = rng.zipf(1.5, (size, 8)) % 500
    return {
        "prose": [
            f"topic{'abcd'[c]} " + " ".join(f"w{chr(97 + w % 26)}{chr(97 + w // 26)}" for w in row)
            for c, row in zip(classes, words, strict=True)
        ],
        "path": [f"img/{number}.jpg" for number in rng.integers(10**6, size=size)],
        "amount": (rng.lognormal(0, 1, size) * 100 ** (classes == 3)).round(2).astype(str),
        "deck": np.where(classes == 3, "B", rng.choice(["C", "D"], size)),
        "country": [f"c{number}" for number in rng.zipf(2, size) % 30],
        "note": rng.choice(np.array(["urgent", "seen twice", None]), size, p=[0.05, 0.02, 0.93]),
    }


def test_honest_columns_are_seldom_taken_for_leaks():
    rng, found = np.random.default_rng(0), []
    for n_tasks, n_gold in [(20, 20), (50, 300), (300, 40), (500, 200)] * 10:
        skewed, balanced = rng.choice(4, n_tasks, p=[0.7, 0.2, 0.09, 0.01]), np.arange(n_gold) % 4
        work, gold = (
            pd.DataFrame(honest_columns(rng, one), dtype=TEXT) for one in (skewed, balanced)
        )
        found += [describe_leak(work[name], gold[name], balanced) for name in work]
    assert len(list(filter(None, found))) <= 0.01 * len(found), list(filter(None, found))
