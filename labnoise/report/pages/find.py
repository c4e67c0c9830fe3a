"""The flagged rows, the labels that get swapped, and how far to trust them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labnoise.cleaning.find.find import Findings
from labnoise.data.tables.coded import GAP
from labnoise.errors import listed
from labnoise.report.blocks import Block, HeatMap, Report, Table, Text
from labnoise.report.inputs import dataset_blocks, dataset_json
from labnoise.report.row_content import excerpts, gallery
from labnoise.report.wording import cell, counted, decimal, percent, whole
from labnoise.stats.arrays import Bools, Ints
from labnoise.stats.counts import confusion_counts

SUSPECTS_SHOWN = 40
IMAGES_SHOWN = 36
SWAPS_SHOWN = 20
TERMINAL_ROWS = 5
MAX_CLASSES_NAMED = 5


def build(found: Findings) -> Report:
    trust = f"Trust: {found.trust}. {' '.join(found.reasons)}"
    blocks: list[Block] = [Text(trust, "plain" if found.trust == "good" else "warning")]
    blocks += [*_suspects(found), *_no_class(found), *_conflicts(found), *_annotators(found)]
    if notes := [*_unjudged(found), *_copies(found), *found.notes]:
        blocks.append(Text(" ".join(notes), "note"))
    blocks += dataset_blocks(found.dataset)
    return Report("Wrong labels", _finding(found), blocks, _next_step(found))


def as_json(found: Findings) -> dict[str, Any]:
    unlabelled = int((found.dataset.labels.codes == GAP).sum())
    in_conflict = found.conflicts > 0
    return {
        "n_flagged": found.n_flagged,
        "trust": found.trust,
        "reason": " ".join(found.reasons),
        "rule": found.rule,
        "n_judged": found.judged.sum(),
        "n_unlabelled": unlabelled,
        "n_too_rare": _too_rare(found).sum(),
        "n_copies": found.n_copies,
        "blurred_pairs": found.blurred_pairs,
        "swaps": found.swaps,
        "flagged": found.ids.iloc[found.suspects],
        "no_class": found.ids[found.no_class],
        "conflicts": [
            ids for _, ids in found.ids[in_conflict].groupby(found.conflicts[in_conflict])
        ],
        "annotators": found.annotators,
        "notes": found.notes,
        "input": dataset_json(found.dataset),
    }


def _finding(found: Findings) -> str:
    judged = int(found.judged.sum())
    if found.trust == "none" and not found.n_flagged:
        return "These labels cannot be checked, so none is flagged. That does not make them right."
    if not found.n_flagged:
        return f"None of {counted(judged, 'label')} is flagged. Some may still be wrong."
    rule = "" if found.rule == "posterior" else f" by the {found.rule} rule"
    return (
        f"Flagged {whole(found.n_flagged)} of {counted(judged, 'label')}"
        f" ({percent(found.n_flagged / judged)}){rule}. That is a list to check, not a count of"
        " wrong labels: some flags are false, and mistakes that follow a pattern stay hidden."
    )


def _suspects(found: Findings) -> list[Block]:
    rows = found.suspects[~found.no_class[found.suspects]]
    if not len(rows):
        return []
    title = f"The most suspect of {counted(len(rows), 'flagged row')}"
    if found.no_class.any():
        title += f", besides {found.no_class.sum():,} of no class"
    rows = rows[:SUSPECTS_SHOWN]
    suggested = _texts(found.dataset.labels.decode(found.suggested[rows]))
    more = {"suggested": suggested, "score": [decimal(score) for score in found.score[rows]]}
    endings = [f" → {name}" for name in suggested]
    return [
        *_rows(found, rows, title, more, "Most suspect: label → suggested", endings),
        *_swaps(found),
    ]


def _no_class(found: Findings) -> list[Block]:
    rows = found.suspects[found.no_class[found.suspects]]
    title = (
        f"Flagged as belonging to no class (blank, junk or off topic): {counted(len(rows), 'row')}"
    )
    rows = rows[:SUSPECTS_SHOWN]
    return _rows(found, rows, title, {}, "Of no class", [""] * len(rows))


def _conflicts(found: Findings) -> list[Block]:
    rows = np.flatnonzero(found.conflicts)
    rows = rows[np.lexsort((found.dataset.labels.codes[rows], found.conflicts[rows]))][
        :SUSPECTS_SHOWN
    ]
    sets = _texts(found.conflicts[rows])
    title = f"Duplicates whose labels conflict: {counted(found.conflicts.max(), 'set')}"
    endings = [f" (set {number})" for number in sets]
    return _rows(found, rows, title, {"set": sets}, "Duplicates whose labels conflict", endings)


def _rows(
    found: Findings,
    rows: Ints,
    title: str,
    more: dict[str, list[str]],
    pictures_title: str,
    endings: list[str],
) -> list[Block]:
    """A table with `more` columns; and any pictures, whose captions have those `endings`."""
    if not len(rows):
        return []
    dataset = found.dataset
    ids, given = (
        _texts(found.ids.iloc[rows]),
        _texts(dataset.labels.decode(dataset.labels.codes[rows])),
    )
    header, columns = [str(found.ids.name), "label", *more], [ids, given, *more.values()]
    if lines := excerpts(dataset, rows):
        header, columns = [*header, "content"], [*columns, lines]
    captions = [f"{id}: {label}{end}" for id, label, end in zip(ids, given, endings, strict=True)]
    return [
        Table(title, header, list(zip(*columns, strict=True)), TERMINAL_ROWS),
        *gallery(pictures_title, dataset, rows[:IMAGES_SHOWN], captions[:IMAGES_SHOWN]),
    ]


def _annotators(found: Findings) -> list[Block]:
    if (table := found.annotators) is None:
        return []
    columns = {
        "annotator": _texts(table["annotator"]),
        "labels": map(whole, table["labels"]),
        "flagged": map(whole, table["flagged"]),
        "share": map(cell, table["flagged"] / table["labels"]),
    }
    return [Table.of("Flags by annotator, the most first", columns, TERMINAL_ROWS)]


def _swaps(found: Findings) -> list[Block]:
    swaps, labels = found.swaps, found.dataset.labels
    rows = [
        [
            *_texts((swap.label, swap.suggested)),
            whole(swap.count),
            whole(swap.reverse),
            ", ".join(_texts(swap.examples)),
        ]
        for swap in swaps[:SWAPS_SHOWN]
    ]
    header = ["labelled", "looks like", "rows", "the other way", "examples"]
    title = "The pairs most often swapped, which the labelling guide may not tell apart"
    flagged = found.flagged & ~found.no_class
    counts = confusion_counts(labels.codes[flagged], found.suggested[flagged], labels.n_names)
    names = _texts(labels.names)
    return [
        Table(title, header, rows, TERMINAL_ROWS),
        HeatMap("Flagged rows", "labelled", "looks like", names, counts.astype(float)),
    ]


def _unjudged(found: Findings) -> Iterator[str]:
    codes = found.dataset.labels.codes
    if unlabelled := int((codes == GAP).sum()):
        yield f"Not judged: {counted(unlabelled, 'row')} without a label; --out suggests one."
    if len(rare := codes[_too_rare(found)]):
        classes = listed(found.dataset.labels.names[np.unique(rare)], MAX_CLASSES_NAMED)
        yield (
            f"Cannot be judged: {counted(len(rare), 'row')} labelled {classes},"
            " with too few independent rows of the same class to compare with."
        )


def _too_rare(found: Findings) -> Bools:
    rare = ~found.judged & (found.dataset.labels.codes != GAP)
    rare[list(found.skipped)] = False
    return rare


def _copies(found: Findings) -> list[str]:
    if found.dataset.probabilities is not None and found.dataset.groups is not None:
        return ["Your probabilities are used as they are: their folds must keep each group whole."]
    if not found.n_copies or found.copies_limit_trust:
        return []
    return [f"Held out {counted(found.n_copies, 'row')} together with their copies or near copies."]


def _next_step(found: Findings) -> str:
    if found.trust == "none":
        return (
            "add columns that say what each row is, or pass a better model's --probabilities."
            " `labnoise review` can still estimate the wrong labels from a random sample."
        )
    if found.blurred_pairs:
        return (
            "run `labnoise review` to have a person settle a few rows of each such pair, and say"
            " in the labelling guide how the two differ."
        )
    return (
        "save every row's score with --out FILE, or run `labnoise review` to check the suspects"
        " and estimate how many labels are really wrong."
    )


def _texts(values: Any) -> list[str]:
    return [str(value) for value in values]
