"""How often concerns are right in simulated teams, and how well real annotators are ranked."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import crowd_sets
from labnoise import annotators
from tests.support.teams import CONCERNS, gold_of, simulate

# The better of crowd-kit's skills, as `python -m benchmarks.compare_crowd_kit` measures them.
PEERS_RANKING = 0.6101
TEAMS = {
    "2 classes": {"shares": (0.5, 0.5)},
    "2 classes, 90% in one": {"shares": (0.9, 0.1)},
    "4 classes": {},
    "10 classes": {"shares": (0.1,) * 10},
    "5 answers an item": {"per_item": 5},
    "a fifth is gold": {"gold": True},
}


def judged_team(seed, gold=False, **design):
    """Twelve people, 75% to 97% accurate, of whom four have one fault each."""
    skill = np.random.default_rng([seed, 1]).uniform(0.75, 0.97, 12)
    answers, truth = simulate(skill, faults=list(CONCERNS), seed=seed, **design)
    known = gold_of(truth, range(0, len(truth), 5)) if gold else None
    frame = annotators(answers, gold=known).frame.sort_values("annotator")
    faults = [*CONCERNS.values(), *["sound"] * 8]
    named = [
        bool(concern) if fault == "sound" else fault in concern
        for fault, concern in zip(faults, frame["concern"], strict=True)
    ]
    covered = (frame["low"] <= skill) & (skill <= frame["high"])
    return pd.DataFrame({"fault": faults, "named": named, "covered": covered.to_numpy()})


@pytest.mark.parametrize("n_teams", [12, pytest.param(100, marks=pytest.mark.slow)])
def test_concerns_and_coverage(n_teams):
    people = pd.concat(
        judged_team(1000 * (number + 1) + seed, **design).assign(team=name)
        for number, (name, design) in enumerate(TEAMS.items())
        for seed in range(n_teams)
    )
    sound = people[people["fault"] == "sound"]
    table = people.pivot_table("named", "team", "fault", margins=True).drop(columns="All")
    print(table.round(3).to_string(), sound.groupby("team")["covered"].mean(), sep="\n")
    assert people.loc[people["fault"] != "sound", "named"].mean() >= 0.95
    if n_teams >= 100:
        assert table.loc["All"].drop("sound").min() >= 0.95
    assert sound["named"].mean() <= 0.02
    assert sound["covered"].mean() >= 0.95


def test_ranking_real_annotators(real_data, baseline):
    correlations = []
    for name in crowd_sets.CATEGORICAL:
        answers, truth = crowd_sets.read(real_data, name)
        accuracy = annotators(answers).frame.set_index("annotator")["accuracy"]
        correlations.append(crowd_sets.ranking(accuracy, answers, truth))
        baseline.check_value(f"annotators/{name}/ranking", correlations[-1], tolerance=0.01)
    assert np.mean(correlations) >= PEERS_RANKING
