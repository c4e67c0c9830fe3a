"""Scores that are not shares, such as a log loss, in their own units."""

from labnoise.lab.results import LabResults
from labnoise.report.blocks import Block, Heading, Table
from labnoise.report.pages.lab import damage
from labnoise.report.pages.lab.cells import (
    metric_name,
    over_seeds,
    rate_name,
    records,
)
from labnoise.report.wording import joined

HEADINGS = {"damage": "Damage to training", "repair": "Repairs", "key": "Wrong test labels"}


def finding(results: LabResults) -> str:
    scores = damage.summary(results)
    if scores.empty:
        return ""
    rate = scores["rate"].max()
    if rate == 0:
        clean = [f"{model} scores {score:.4g}" for model, score in results.clean.items()]
        return f"On clean labels, {joined(clean)}."
    worst = scores.loc[scores.loc[scores["rate"] == rate, "lost"].idxmax()]
    return (
        f"With {rate_name(rate)} of the training labels wrong, {metric_name(results)} moves from "
        f"{results.clean[worst['model']]:.4g} to {worst['mean']:.4g} at worst ({worst['model']}, "
        f"{worst['kind']} noise). Higher is better."
    )


def blocks(results: LabResults) -> list[Block]:
    found: list[Block] = []
    for experiment, heading in HEADINGS.items():
        scores = over_seeds(results, experiment)
        if scores.empty:
            continue
        rows = [
            [
                f"{row.model} {row.method}".strip(),
                row.kind,
                rate_name(row.rate),
                f"{row.mean:.4g} ({row.lowest:.4g} to {row.highest:.4g})",
                f"{results.clean.get(row.model, row.mean) - row.mean:z.3g}",
            ]
            for row in records(scores)
        ]
        title = f"Mean {metric_name(results)} (lowest to highest), and the loss from clean labels"
        found += [
            Heading(heading),
            Table(title, ["model", "noise", "wrong", "score", "lost"], rows),
        ]
    return [*found, *damage.charts(results)]
