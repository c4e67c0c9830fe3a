"""Who is named for their pace, and who is not."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from labnoise import timing
from labnoise.labelling.timing.concerns import RUSHES, SLOW, TOO_FAST, USES_UP
from tests.support.teams import sound_annotators, timed_team

ODD_ANNOTATORS = {"rusher": (0.6, 2), "idler": (0.88, 60), "careful": (0.99, 60)}


def named_shares(runs, with_gold):
    """How often each kind of person is named, with about 200 answers each."""
    rng, named = np.random.default_rng(0), Counter()
    for _ in range(runs):
        answers, gold = timed_team(
            rng, sound_annotators(rng, 9) | ODD_ANNOTATORS, n_items=800, limit=45
        )
        concerns = timing(answers, gold=gold if with_gold else None, allowed=45).concerns
        named.update(name if name in ODD_ANNOTATORS else "sound" for name in concerns)
    return {kind: named[kind] / runs for kind in ODD_ANNOTATORS} | {
        "sound": named["sound"] / runs / 9
    }


@pytest.mark.parametrize("with_gold", [True, False])
@pytest.mark.parametrize("runs", [40, pytest.param(300, marks=pytest.mark.slow)])
def test_rushers_and_idlers_are_named_and_others_are_not(runs, with_gold):
    shares = named_shares(runs, with_gold)
    assert shares["rusher"] >= 0.95
    assert shares["idler"] >= 0.85
    assert shares["careful"] <= 0.05
    assert shares["sound"] <= 0.02


def test_each_concern_has_its_own_words():
    rng = np.random.default_rng(0)
    people = sound_annotators(rng, 6) | ODD_ANNOTATORS | {"expert": (0.99, 2), "hasty": (0.6, 4.2)}
    answers, gold = timed_team(rng, people, n_items=2000, limit=45)
    expected = {"rusher": RUSHES, "hasty": RUSHES, "expert": TOO_FAST}
    assert timing(answers, gold=gold, allowed=45).concerns == expected | {"idler": USES_UP}
    assert timing(answers, gold=gold).concerns == expected | {"idler": SLOW}


def test_nobody_is_blamed_for_a_limit_that_everyone_runs_into():
    rng = np.random.default_rng(0)
    answers, gold = timed_team(rng, sound_annotators(rng, 6), limit=6)
    assert timing(answers, gold=gold, allowed=6).concerns == {}


def test_a_few_answers_name_nobody():
    rng = np.random.default_rng(0)
    answers, gold = timed_team(rng, sound_annotators(rng, 6) | ODD_ANNOTATORS)
    few = answers.groupby("annotator").cumcount() < 4
    kept = answers[few | ~answers["annotator"].isin(ODD_ANNOTATORS)]
    assert timing(kept, gold=gold).concerns == {}


def test_two_answers_an_item_cannot_show_that_slow_work_is_no_better():
    rng = np.random.default_rng(0)
    people = {"a1": (0.88, 10), "a2": (0.88, 10), "a3": (0.88, 10), "careful": (0.99, 60)}
    result = timing(timed_team(rng, people, per_item=2)[0])
    assert result.concerns == {}
    assert result.frame["lead"].isna().all()


def test_one_annotator_has_no_accuracy_without_gold():
    answers, gold = timed_team(np.random.default_rng(0), {"a1": (0.9, 10)}, per_item=1)
    assert timing(answers).frame["accuracy"].isna().all()
    assert "cannot be set against accuracy" in " ".join(str(timing(answers)).split())
    right = (answers["label"] == gold["label"]).mean()
    assert timing(answers, gold=gold).frame["accuracy"][0] == pytest.approx(right)


def test_a_persons_intervals_cover():
    rng, frames = np.random.default_rng(0), []
    for _ in range(40):
        answers, gold = timed_team(rng, sound_annotators(rng, 12), n_items=200)
        # Shuffled times bear no relation to accuracy.
        frames.append(
            timing(answers.assign(seconds=rng.permutation(answers["seconds"])), gold=gold).frame
        )
    frame = pd.concat(frames)
    for prefix, truth in (("", 0.88), ("lead_", 0), ("slower_gain_", 0)):
        covered = (frame[f"{prefix}low"] <= truth) & (truth <= frame[f"{prefix}high"])
        assert 0.925 <= covered.mean() <= 0.995, prefix
