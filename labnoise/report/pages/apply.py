"""The page of `labnoise apply`."""

from typing import Any

import numpy as np

from labnoise.cleaning.apply.apply import Corrected
from labnoise.cleaning.review.inference import Inference
from labnoise.cleaning.sheets.checks import notes_on, set_aside_ids
from labnoise.cleaning.sheets.words import BLANK, UNSURE
from labnoise.data.tables.cells import TEXT
from labnoise.errors import listed
from labnoise.report.blocks import Block, Report, Table, Text
from labnoise.report.inputs import dataset_blocks, dataset_json
from labnoise.report.row_content import gallery
from labnoise.report.wording import counted, joined

PICTURES = 60
PAIRS_IN_TERMINAL, CLASSES_IN_TERMINAL = 5, 10


def build(result: Corrected) -> Report:
    counts = _counts(result)
    blocks: list[Block] = []
    if result.inference:
        blocks.append(Text(_trial(result.inference)))
    if result.checks.purpose == "audit" and (counts["n_inferred"] or counts["n_removed_flagged"]):
        warning = "A model has changed this copy, so it is no fair test set. Use it only to train."
        blocks.append(Text(warning, "warning"))
    if result.trust not in (None, "good"):
        warning = f"Trust in the flags is '{result.trust}': many of those rows may be right."
        blocks.append(Text(warning, "warning"))
    unsettled = {"n_waiting": "with no verdict yet", "n_unsure": 'marked "can\'t tell"'}
    if parts := [f"{counted(counts[k], 'row')} {how}" for k, how in unsettled.items() if counts[k]]:
        blocks.append(Text(f"The sheet has {joined(parts)}."))
    if result.n_escaped:
        cells = counted(result.n_escaped, "cell")
        blocks.append(
            Text(f"{cells} that a spreadsheet would run gained an apostrophe.", "warning")
        )
    if stale := result.stale_columns:
        warning = (
            f"The column {listed(stale)} repeats the label, and still has the old one in the"
            " corrected rows. Update it, or drop it before training."
        )
        blocks.append(Text(warning, "warning"))
    if result.n_missing:
        missing = counted(result.n_missing, "image")
        blocks.append(Text(f"Not copied, for want of a file: {missing}.", "warning"))
    blocks += [_classes(result), _pairs(result), *_pictures(result)]
    blocks += [Text(note, "warning") for note in notes_on(result.checks, result.dataset)]
    blocks += dataset_blocks(result.dataset)
    return Report("Corrections", _finding(counts), blocks, _next_step(result, counts))


def as_json(result: Corrected) -> dict[str, Any]:
    trial = result.inference and {
        name: getattr(result.inference, name) for name in ("fixed", "broken", "p_value", "withheld")
    }
    return {
        **_counts(result),
        "n_escaped": result.n_escaped,
        "set_aside": set_aside_ids(result.checks),
        "by_class": result.by_class,
        "stale_columns": result.stale_columns,
        "inference": trial,
        "notes": notes_on(result.checks, result.dataset),
        "input": dataset_json(result.dataset),
    }


def _counts(result: Corrected) -> dict[str, int]:
    source, kept, codes = result.changes.source, result.changes.kept, result.checks.codes
    masks = {
        "n_rows": kept,
        "n_relabelled": kept & (source == "verdict"),
        "n_inferred": source == "inferred",
        "n_removed": ~kept & (source == "verdict"),
        "n_removed_flagged": source == "flagged",
        "n_unsure": codes == UNSURE,
        "n_waiting": codes == BLANK,
    }
    return {name: int(mask.sum()) for name, mask in masks.items()}


def _finding(counts: dict[str, int]) -> str:
    phrases = {
        "n_relabelled": ("label", "corrected by verdict"),
        "n_inferred": ("label", "corrected by inference"),
        "n_removed": ("row", "removed by verdict"),
        "n_removed_flagged": ("flagged row", "removed"),
    }
    done = [f"{counted(counts[k], noun)} {how}" for k, (noun, how) in phrases.items() if counts[k]]
    return f"{joined(done) or 'Nothing changed'}. The copy has {counted(counts['n_rows'], 'row')}."


def _next_step(result: Corrected, counts: dict[str, int]) -> str:
    if counts["n_waiting"] and not len(result.log):
        return f"fill in the verdicts of {result.checks.verdicts.name}, then run this again."
    check = "spot-check the rows that the log marks as inferred, then " * bool(counts["n_inferred"])
    return f"{check}use the copy."


def _trial(inference: Inference) -> str:
    trial = (
        "Tried on the checked rows, each without its own verdict, inference fixed "
        f"{inference.fixed:,} and broke {inference.broken:,}."
    )
    held_back = counted(inference.withheld, "correction")
    if len(inference.rows):
        risky = f" It held back {held_back} that could cost a class its right rows."
        return trial + risky * bool(inference.withheld)
    if inference.withheld:
        too_little = f"That is too little to back {held_back}; more verdicts may."
        return f"Nothing was inferred. {trial} {too_little}"
    return "Nothing was inferred: no unreviewed row is clearly of another class."


def _pictures(result: Corrected) -> list[Block]:
    if result.dataset.images is None:
        return []
    rows, log = np.flatnonzero(result.changes.source != "")[:PICTURES], result.log.head(PICTURES)
    after = log["new_label"].where(log["action"] != "removed", "removed")
    captions = [f"{old} → {new}" for old, new in zip(log["old_label"], after, strict=True)]
    return gallery("Changed", result.dataset, rows, captions)


def _classes(result: Corrected) -> Table:
    table = result.by_class
    changed = table[["gained", "lost", "removed"]].sum(axis=1) / table["before"].clip(lower=1)
    table = table.loc[changed[changed > 0].sort_values(ascending=False, kind="stable").index]
    headings = {
        "before": "Before",
        "gained": "Moved in",
        "lost": "Moved out",
        "removed": "Removed",
        "after": "After",
    }
    columns = {heading: table[name].map("{:,}".format) for name, heading in headings.items()}
    return Table.of(
        "Rows by class, the most changed first",
        {"Label": table["label"].map(str), **columns},
        CLASSES_IN_TERMINAL,
    )


def _pairs(result: Corrected) -> Table:
    log = result.log
    moves = log[log["action"] == "relabelled"].astype(TEXT).fillna("(empty)")
    counts = moves.value_counts(["old_label", "new_label"]).reset_index()
    rows = [[old, new, f"{count:,}"] for old, new, count in counts.itertuples(index=False)]
    return Table("Corrections", ["From", "To", "Rows"], rows, PAIRS_IN_TERMINAL)
