"""Alert rates, and the whole loop of plan, answer and monitor, on simulated teams.

`python -m benchmarks.test_programme` prints the published tables.
"""

import numpy as np
import pandas as pd

from labnoise import annotators, consensus, monitor, plan
from labnoise.labelling.monitor.alerts import Outcomes, State, watch
from labnoise.stats.seeding import rng_for
from tests.support.answers import annotator_names, answered, fill_in, items

BAR, GOLD_PER_BATCH, YEAR = 0.95, 50, 52
FALL = [0.97] * 10 + [0.85] * 3
WEEKS, TASKS_PER_WEEK, DEGRADES_IN_WEEK = 8, 400, 3
TEAM = dict(zip(annotator_names(8), [0.95, 0.94, 0.93, 0.92, 0.91, 0.9, 0.88, 0.86], strict=True))
DEGRADED, DEGRADED_TO = "a4", 0.45


def alerts(accuracies, runs):
    """Runs × batches: whether an alert stands. Every gold item is new.

    This is `monitor`'s rule with a series per run, which makes 20,000 years affordable.
    """
    hits = rng_for("alerts", *accuracies).binomial(
        GOLD_PER_BATCH, accuracies, (runs, len(accuracies))
    )
    return alerts_on(hits)


def alerts_on(hits):
    run, batch = np.indices(hits.shape).reshape(2, -1, order="F")
    trials = np.full(hits.size, float(GOLD_PER_BATCH))
    outcomes = Outcomes(batch, np.arange(hits.size), run, hits[run, batch].astype(float), trials)
    return np.array([one.state == State.ALERT for one in watch(outcomes, BAR)]).T


def monitored(right, pool=None):
    """`monitor` itself on batches × gold items that are right or not: where an alert stands."""
    gold = items("g", pool or right.size)[["item", "label"]]
    served = gold.iloc[np.arange(right.size) % len(gold)]
    answers = served.assign(
        annotator="a1",
        label=answered(served["label"], right.ravel()),
        batch=np.arange(right.size) // GOLD_PER_BATCH,
    )
    return (monitor(answers, gold=gold, config=False).frame["status"] == "alert").to_numpy()


def test_the_simulated_rule_is_monitors():
    accuracies = np.repeat([0.97, 0.88, 0.99, 0.92], 13)[:, None]
    right = rng_for("same rule").random((3, YEAR, GOLD_PER_BATCH)) < accuracies
    expected = np.array([monitored(year) for year in right])
    assert 0.1 < expected.mean() < 0.9
    assert (alerts_on(right.sum(axis=2)) == expected).all()


def test_a_sound_team_is_left_in_peace(baseline):
    rate = alerts([0.97] * YEAR, 10_000).any(axis=1).mean()
    assert rate <= 0.01
    baseline.check_value("programme/years with a false alert at 97%", rate, tolerance=0.002)


def test_a_fall_is_caught_within_three_batches(baseline):
    rate = alerts(FALL, 20_000)[:, -3:].any(axis=1).mean()
    assert rate >= 0.97
    baseline.check_value("programme/falls to 85% caught in three batches", rate, tolerance=0.004)


def run_loop(seed, *, routed, degrades=True):
    """A row per week. Each plan after the first uses the records so far, if `routed`."""
    rng, gold = rng_for("loop", seed), items("g", 400, seed)
    team, ledger, answers, keys, weeks = list(TEAM), None, [], [], []
    for week in range(1, WEEKS + 1):
        work = items(f"t{week}-", TASKS_PER_WEEK, seed)
        planned = plan(work.drop(columns="label"), gold=gold, team=team, ledger=ledger)
        accuracy = TEAM | ({DEGRADED: DEGRADED_TO} if degrades and week >= DEGRADES_IN_WEEK else {})
        truth = pd.concat([work, gold]).set_index("item")["label"]
        answers.append(fill_in(planned, truth, accuracy, rng))
        keys.append(planned.key)
        ledger, so_far, key = planned.ledger, pd.concat(answers), pd.concat(keys)
        row = {
            "week": week,
            "answers": len(answers[-1]),
            "share": planned.frame.set_index("annotator")["share"][DEGRADED],
        }
        if routed:
            team = annotators(so_far, key=key)
            watched = monitor(so_far, key=key, min_annotator_accuracy=0.8, config=False)
            alerted = [
                one.member for one in watched.batches[-1].findings if one.state == State.ALERT
            ]
            row |= {
                "caught": DEGRADED in alerted,
                "wronged": bool(set(alerted) & set(TEAM) - {DEGRADED}),
            }
        for method in ("vote", "auto"):
            labels = consensus(answers[-1], key=planned.key, method=method).frame
            found = labels.set_index("item")["label"][work["item"]]
            row[method] = int((found.to_numpy() != work["label"].to_numpy()).sum())
        weeks.append(row)
    return pd.DataFrame(weeks).assign(seed=seed)


def compare(seeds):
    return [
        pd.concat(run_loop(seed, routed=routed) for seed in range(seeds))
        for routed in (False, True)
    ]


def test_the_loop_catches_a_fall_and_routing_saves_errors(baseline):
    even, routed = compare(seeds=2)
    assert (even["answers"] == routed["answers"]).all()
    later = routed["week"] > DEGRADES_IN_WEEK + 1
    assert routed["caught"][routed["week"] == WEEKS].all()
    assert not routed["caught"][routed["week"] < DEGRADES_IN_WEEK].any()
    assert routed["share"][later].mean() < even["share"].mean() / 2
    saved = 1 - routed["vote"].sum() / even["vote"].sum()
    assert saved > 0.2
    # Any change to a record redraws all later answers, so the tolerance is the sampling error's.
    baseline.check_value("programme/vote errors saved by routing, 2 seeds", saved, tolerance=0.15)


def reused_pool(accuracies, runs, pool=300):
    """Alerts when the pool comes round again, and each item keeps its own difficulty."""
    for run in range(runs):
        rng = rng_for("pool", run)
        hardness = np.resize(rng.random(pool), (len(accuracies), GOLD_PER_BATCH))
        yield monitored(hardness < np.array(accuracies)[:, None], pool)


def publish():
    print("| Team | Within 3 batches | In a year | Batches in alert |\n|---|---|---|---|")
    for percent in (85, 88, 90, 92, 93, 94, 95, 96, 97, 98, 99):
        found = alerts([percent / 100] * YEAR, 10_000)
        rates = found[:, :3].any(axis=1).mean(), found.any(axis=1).mean(), found.mean()
        print(f"| {percent}% | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |", flush=True)
    print(f"Fall to 85% caught: {alerts(FALL, 20_000)[:, -3:].any(axis=1).mean():.1%}")
    false = sum(year.any() for year in reused_pool([0.97] * 12, 200))
    caught = sum(year[-3:].any() for year in reused_pool(FALL, 200))
    print(f"Pool of 300, 200 runs each: {false} false alerts, {caught} falls caught", flush=True)
    for name, weeks in zip(("even", "routed"), compare(12), strict=True):
        print(name, weeks.drop(columns="seed").groupby("week").mean().round(3), sep="\n")
        print(weeks[["vote", "auto"]].sum().to_dict())


if __name__ == "__main__":
    publish()
