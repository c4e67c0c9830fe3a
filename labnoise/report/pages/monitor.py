"""The report of `monitor`."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import pandas as pd

from labnoise.labelling.annotators.accuracy import ENOUGH_GOLD
from labnoise.labelling.monitor.batches import MonitoredBatch
from labnoise.labelling.monitor.causes import Causes
from labnoise.labelling.monitor.findings import batch_span
from labnoise.labelling.monitor.monitor import Monitoring, Recent
from labnoise.labelling.to_read import ItemToRead
from labnoise.report.blocks import (
    Block,
    Interval,
    IntervalChart,
    Line,
    LineChart,
    Report,
    Table,
    Text,
)
from labnoise.report.inputs import annotations_blocks, annotations_json
from labnoise.report.items import doubtful_gold_blocks, items_table
from labnoise.report.pages.monitor_pilots import pilot_blocks
from labnoise.report.subsets import subsets_table
from labnoise.report.wording import cell, counted, decimal, joined, percent, whole, with_interval
from labnoise.stats.estimate import Estimate

ROWS_SHOWN = 3
BATCHES_SHOWN = 6
MAX_NAMED = 5
MAX_CHARTED = 30
NOT_THE_REAL_MIX = (
    "Gold is chosen to cover every class and the borderline cases, so accuracy on gold is not"
    " accuracy on the real mix."
)
CHARTS = {
    "accuracy": ("Gold accuracy", "min_accuracy"),
    "precision": ("Mean precision", "min_precision"),
    "recall": ("Mean recall", "min_recall"),
    "disagreement": ("Disagreement", "max_disagreement"),
    "kappa": ("Kappa", "min_kappa"),
}


def build(result: Monitoring) -> Report:
    latest = result.batches[-1]
    blocks = [
        *(Text(warning, "warning") for warning in _warnings(result)),
        *doubtful_gold_blocks(result.doubtful_gold),
        *_charts(result),
        *pilot_blocks(result.pilots),
        *_cause_blocks(
            latest.causes, result.doubtful_gold, shown=ROWS_SHOWN if latest.status == "alert" else 0
        ),
        _batch_table(result.frame),
        *subsets_table("By subset, over all batches", result.subsets),
        *(_recent_blocks(result, result.recent) if result.recent else ()),
        *([Text(notes, "note")] if (notes := " ".join(_notes(result))) else []),
        *annotations_blocks(result.annotations),
    ]
    status = {"ok": "OK", "unsure": "Unsure", "alert": "Alert"}[latest.status]
    where = f" at {batch_span(latest.name)}" if len(result.batches) > 1 else ""
    finding = f"{status}{where}: {latest.reason}."
    if unfinished := [batch_span(batch.name) for batch in result.batches[:-1] if batch.owed]:
        finding += f" Still unfinished: {joined(unfinished, MAX_NAMED)}."
    return Report("Quality over batches", finding, blocks, _next_step(result))


def as_json(result: Monitoring) -> dict[str, Any]:
    names = [batch.name for batch in result.batches]
    recent = result.recent
    return {
        "status": result.status,
        "passed": result.passed,
        "reason": result.batches[-1].reason,
        "thresholds": result.bars,
        "batches": [_batch_json(batch, names) for batch in result.batches],
        "classes": _records(result.classes, "precision", "recall"),
        "annotators": _records(result.annotators, "accuracy"),
        "recent": recent
        and {
            "first": names[recent.first],
            "last": names[recent.last],
            "n_gold": recent.scores.n_gold,
            "accuracy": recent.scores.accuracy,
            "precision": recent.scores.precision,
            "recall": recent.scores.recall,
            "classes": _records(recent.classes, "precision", "recall"),
            "annotators": _records(recent.annotators, "accuracy"),
        },
        "pilots": result.pilots,
        "owed": result.owed,
        "doubtful_gold": result.doubtful_gold,
        "subsets": result.subsets,
        "warnings": list(_warnings(result)),
        "notes": list(_notes(result)),
        "input": annotations_json(result.annotations),
    }


def _batch_json(batch: MonitoredBatch, names: Sequence[Any]) -> dict[str, Any]:
    return {
        **batch.summary,
        **batch.estimates,
        "findings": [
            vars(one)
            | {"state": one.state.name.lower(), "first": names[one.first], "last": names[one.last]}
            for one in batch.findings
        ],
        "causes": batch.causes,
    }


def _records(table: pd.DataFrame, *shares: str) -> list[dict[Hashable, Any]]:
    """The rows, with each share's three columns as one estimate."""
    rows = table.to_dict("records")
    for row in rows:
        for name in shares:
            figures = row[name], row.pop(f"{name}_low"), row.pop(f"{name}_high")
            row[name] = Estimate.of(*figures, if_empty="never given")
    return rows


def _cause_blocks(causes: Causes, doubtful: Sequence[ItemToRead], shown: int) -> Iterator[Block]:
    missed = "missed {} of {}" if causes.on_gold else "was not in the majority on {} of {}"
    noun = "gold item" if causes.on_gold else "item"
    annotators = [
        f"{one.annotator} {missed.format(one.n_missed, counted(one.n_answers, noun))},"
        f" against {percent(one.others_missed)} for the others."
        for one in causes.annotators[:MAX_NAMED]
    ]
    if annotators:
        yield Text(" ".join(annotators), "warning")
    elif shown and causes.label_pairs:
        yield Text("No one annotator stands out.")
    pair = "'{}' taken for '{}'" if causes.on_gold else "'{}' against '{}'"
    pairs = [
        f"{pair.format(one.first, one.second)} ({counted(one.n_items, 'item')})"
        for one in causes.label_pairs[:3]
    ]
    if pairs and shown:
        yield Text(f"Most mixed up: {joined(pairs)}.")
    on_gold = shown if causes.on_gold else 0
    listed = {one.item for one in doubtful}
    missed_gold = [one for one in causes.missed_gold if one.item not in listed]
    yield items_table("Gold that the consensus missed", missed_gold, on_gold)
    yield items_table("Disputed items to read", causes.disputed_items, ROWS_SHOWN)


def _batch_table(frame: pd.DataFrame) -> Table:
    frame = frame[::-1]
    measured = [name for name in CHARTS if frame[name].notna().any()]
    columns = {
        "batch": map(str, frame["batch"]),
        "status": frame["status"],
        "items": map(whole, frame["n_items"]),
    }
    if frame["n_owed"].any():
        columns["still out"] = map(whole, frame["n_owed"])
    if "accuracy" in measured:
        columns["gold"] = map(whole, frame["n_gold"])
    for name in measured:
        columns[name] = [cell(x, decimal if name == "kappa" else percent) for x in frame[name]]
    return Table.of("Each batch on its own, newest first", columns, BATCHES_SHOWN)


def _charts(result: Monitoring) -> Iterator[Block]:
    frame = result.frame
    for name, (title, setting) in CHARTS.items():
        threshold = result.bars.get(setting)
        if frame[name].isna().all() or (name in ("precision", "recall") and threshold is None):
            continue
        marked = [at for at, batch in enumerate(result.batches) if batch.alerts_on(name)]
        y, low, high = (frame[name + end].tolist() for end in ("", "_low", "_high"))
        line = Line(title, [str(one) for one in frame["batch"]], y, low, high, marked)
        yield LineChart(
            f"{title} by batch",
            "batch",
            title.lower(),
            [line],
            y_percent=name != "kappa",
            bar=threshold.value if threshold else None,
        )


def _recent_blocks(result: Monitoring, recent: Recent) -> Iterator[Block]:
    first, last = result.batches[recent.first].name, result.batches[recent.last].name
    when = f" in {batch_span(first, last)}" if len(result.batches) > 1 else ""
    shown = 0 if result.status == "ok" else ROWS_SHOWN
    classes = _records(recent.classes.sort_values("recall", kind="stable"), "precision", "recall")
    yield Table(
        f"Classes on gold{when}, weakest first",
        ["class", "gold", "precision", "recall"],
        [
            [
                str(row["label"]),
                f"{row['n_gold']:,}",
                with_interval(row["precision"]),
                with_interval(row["recall"]),
            ]
            for row in classes
        ],
        shown,
    )
    # By the upper bound, so that one miss in two answers does not head the list.
    annotators = _records(recent.annotators.sort_values("accuracy_high", kind="stable"), "accuracy")
    yield Table(
        f"Annotators on gold{when}, weakest first",
        ["annotator", "gold", "accuracy"],
        [
            [str(row["annotator"]), f"{row['n_gold']:,}", with_interval(row["accuracy"])]
            for row in annotators
        ],
        shown,
    )
    named = {one.annotator for one in result.batches[-1].causes.annotators}
    intervals = [
        Interval(str(name), one.value, one.low, one.high, marked=name in named)
        for name, one in ((row["annotator"], row["accuracy"]) for row in annotators[:MAX_CHARTED])
    ]
    yield IntervalChart(f"Annotators on gold{when}", "accuracy", intervals)


def _warnings(result: Monitoring) -> Iterator[str]:
    """What could make the status wrong."""
    recent, roster = result.recent, result.annotations.progress.roster
    if "min_annotator_accuracy" in result.bars:
        counts = result.annotators.groupby("annotator")["n_gold"].sum()
        team = [name for name in roster if roster[name]] or result.annotations.annotator.names
        if thin := [str(name) for name in team if counts.get(name, 0) < ENOUGH_GOLD]:
            yield f"Too little gold to hold {joined(thin, MAX_NAMED)} to the annotators' threshold."
    if recent and result.status != "ok" and recent.n_short > recent.scores.n_gold / 10:
        yield (
            f"Fewer answers than usual stand behind {recent.n_short:,} of the"
            f" {counted(recent.scores.n_gold, 'gold item')}, which lowers the vote's accuracy."
            " Some may have been skipped, set aside or not returned."
        )


def _notes(result: Monitoring) -> Iterator[str]:
    if result.recent:
        yield NOT_THE_REAL_MIX
        if tied := result.recent.scores.n_tied:
            yield f"A tied vote counts as a miss ({counted(tied, 'item')} of the recent gold)."
    if result.annotations.keys is not None and result.recent:
        yield (
            "Each batch keeps the gold in its key, whatever the gold file says now. To mark"
            " batches again after a correction, add --gold."
        )
    is_one_gold = result.annotations.keys is None and result.annotations.earlier_gold is None
    if is_one_gold and any(pilot.n_failing for pilot in result.pilots[:-1]):
        yield (
            "Every version is marked against the same gold. If a rule changed, give the gold a"
            " column 'instructions' that says from which version each label holds."
        )
    by_source: dict[str, list[str]] = {}
    for name, threshold in result.bars.items():
        setting = f"{name.replace('_', '-')} {threshold.value:g}"
        by_source.setdefault(threshold.source, []).append(setting)
    for source, thresholds in by_source.items():
        origin = {"given": "as given", "default": "by default"}.get(source, f"from {source}")
        yield f"Thresholds {origin}: {', '.join(thresholds)}."
    if len(result.batches) == 1 and result.annotations.batch is None:
        yield "All answers are one batch: --batch names a column, or day or week."


def _next_step(result: Monitoring) -> str:
    latest = result.batches[-1]
    if result.doubtful_gold and latest.status != "ok":
        return "check the gold above. If it is wrong, correct it and run this again with --gold."
    if latest.status != "alert" and len(result.owed):
        handing = ", or hand it to others with `labnoise reassign`" * bool(result.annotations.keys)
        return f"collect the work that is still out{handing}."
    if latest.status == "unsure" and latest.doubt:
        return "read this batch's answers, and mix gold into the next."
    if not latest.findings:
        return "give --gold or --key, or set --min-kappa or --max-disagreement."
    worst = latest.findings[0]
    if latest.status == "ok":
        return "keep mixing in gold, and run this again after the next batch."
    if worst.estimate.value is None and worst.on_gold:
        return "mix gold into the next batch, and give its --key or --gold here."
    if worst.estimate.value is None:
        return "give the same items to two or more people, across more than one class."
    if latest.status == "unsure":
        fresh = "gold that has not been served lately" if worst.on_gold else "items"
        return f"collect answers on more {fresh}, and run this again."
    annotators = [str(one.annotator) for one in latest.causes.annotators[:3]]
    act = f"go through the items above with {joined(annotators)}"
    act = act if annotators else "read the items above against the instructions"
    return f"{act}. The alert stands until later batches clear it."
