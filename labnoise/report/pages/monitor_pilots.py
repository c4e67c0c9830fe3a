"""The part of `monitor`'s report on versions of the instructions."""

from collections.abc import Iterator, Sequence

from labnoise.labelling.monitor.pilots import Change, Pilot
from labnoise.report.blocks import Block, Text
from labnoise.report.items import items_table
from labnoise.report.wording import counted, joined, rate_name, with_interval

MAX_NAMED = 3


def pilot_blocks(pilots: Sequence[Pilot]) -> Iterator[Block]:
    for pilot in pilots:
        sentences = [_verdict(pilot), _change(pilot.change) if pilot.change else ""]
        if pilot.failing_classes:
            worst = [
                f"'{one.label}' ({one.n_missed:,} of {one.n_gold:,} missed)"
                for one in pilot.failing_classes
            ]
            sentences.append(f"Classes under the threshold: {joined(worst, MAX_NAMED)}.")
        yield Text(" ".join(filter(None, sentences)))
        shown = MAX_NAMED if pilot is pilots[-1] else 0
        yield items_table(f"Gold that fails under '{pilot.version}'", pilot.failing_items, shown)


def _verdict(pilot: Pilot) -> str:
    threshold = rate_name(pilot.bar)
    name = f"Version '{pilot.version}'"
    more = counted(pilot.more_items or 0, "more gold item")
    if not pilot.n_gold:
        return f"{name} has had no gold." + (f" It needs at least {more}." * bool(pilot.more_items))
    figure = f"{with_interval(pilot.accuracy)} on {counted(pilot.n_gold, 'gold item')}"
    if pilot.verdict != "needs more":
        return f"{name} is {pilot.verdict} {threshold}: {figure}."
    if pilot.more_items is None:
        return f"{name} is too near {threshold} for more items to settle it soon: {figure}."
    return f"{name} needs about {more} to tell it from {threshold}, at this rate: {figure}."


def _change(change: Change) -> str:
    verdict = {
        "better": "It beat",
        "worse": "It did worse than",
        "unclear": "It is not clearly different from",
    }[change.verdict]
    p_value = "p < 0.001" if change.p_value < 0.001 else f"p = {change.p_value:.2g}"
    if not change.paired:
        return f"{verdict} '{change.previous}', on mostly different items ({p_value})."
    return (
        f"{verdict} '{change.previous}': of {counted(change.n_shared, 'shared item')} it fixed"
        f" {change.n_fixed:,} and broke {change.n_broken:,} ({p_value})."
    )
