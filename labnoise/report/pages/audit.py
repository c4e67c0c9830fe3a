"""The audit's summary."""

from dataclasses import replace
from typing import Any

from labnoise.cleaning.audit.audit import Audit
from labnoise.cleaning.audit.estimator import ModelComparison, Score
from labnoise.cleaning.audit.scope import UNFAIR
from labnoise.cleaning.sheets.words import special_words
from labnoise.errors import listed
from labnoise.report.blocks import Block, Interval, IntervalChart, Report, Table, Text
from labnoise.report.inputs import dataset_blocks, dataset_json
from labnoise.report.row_content import SEE_PICTURES, waiting_gallery
from labnoise.report.wording import cell, counted, joined, percent, points, with_interval

TITLE = "Test set audit"
MAX_PAIRS_PRINTED = 6
MAX_CLASSES_PRINTED = 12
MAX_WEAK_NAMED = 3


def build(result: Audit) -> Report:
    # No model is fitted, so how a model would use the columns is beside the point.
    read = dataset_blocks(replace(result.dataset, columns=()))
    pictures = waiting_gallery(result.dataset, result.verdicts, result.waiting, blind=True)
    notes = [*pictures, *(Text(note, "warning") for note in result.notes), *read]
    if result.ceiling.value is None:
        rows = [(name, percent(score.measured)) for name, score in result.models.items()]
        table = Table("Scores against the old labels", ("model", "measured"), rows)
        tables = [] if list(result.models) == [result.old_labels] else [table]
        return Report(TITLE, _not_yet(result), [*tables, *notes], _next_step(result))
    blocks = [*_models(result), *_classes(result), *_comparisons(result), *_people(result), *notes]
    return Report(TITLE, _finding(result), blocks, _next_step(result))


def as_json(result: Audit) -> dict[str, Any]:
    return {
        "models": result.models,
        "comparisons": result.comparisons,
        "label_error": result.label_error,
        "ceiling": result.ceiling,
        "agreement": result.agreement,
        "reviewers": [
            {"sheet": name, **vars(reviewer)}
            for name, reviewer in zip(_sheet_names(result), result.reviewers, strict=True)
        ],
        "sample": result.sample,
        **{name: getattr(result, name) for name in ("n_rows", "n_drawn", "n_reached", "n_added")},
        **{name: getattr(result, name) for name in ("n_uncovered", "set_aside")},
        **{name: getattr(result, name) for name in ("skipped", "unsure", "disputed", "notes")},
        "input": dataset_json(result.dataset),
    }


def _not_yet(result: Audit) -> str:
    if result.n_added and not result.n_reached:
        return (
            f"Drew {result.n_added:,} of {counted(result.n_rows, 'row')} for a blind check. "
            "True accuracies need their verdicts."
        )
    return f"No true accuracy yet: {result.ceiling.reason}."


def _finding(result: Audit) -> str:
    called = {name: name for name in result.models} | {result.old_labels: "the old labels"}
    rows = (
        f"the {result.n_rows:,} rows that were there at the draw" if result.n_uncovered else "rows"
    )
    if (name := _best_model(result)) is None:
        return f"The old labels are right on {with_interval(result.ceiling)} of {rows}."
    best = result.models[name]
    sentences = [
        f"{name} is really right on {with_interval(best.accuracy)} of {rows}; "
        f"the old labels say {percent(best.measured)}."
    ]
    own = [pair for pair in result.comparisons if name in (pair.first, pair.second)]
    for pair in own[:1] + [p for p in own[1:] if result.old_labels in (p.first, p.second)]:
        gap, other = f"{with_interval(pair.difference, points)} points", called[pair.second]
        if pair.first != name:
            verb = "are better than it by" if pair.is_settled else "lead, too closely to call, by"
            sentences.append(f"The old labels {verb} {gap}.")
        elif pair.is_settled:
            sentences.append(f"It is better than {other} by {gap}.")
        elif _is_tie(pair):
            sentences.append(f"It is exactly as accurate as {other}.")
        else:
            sentences.append(f"Against {other} it is too close to call: {gap}.")
    if best.weak_classes:
        sentences.append(f"It is weak on {_weak_classes(best)}.")
    return " ".join(sentences)


def _best_model(result: Audit) -> str | None:
    return next((name for name in result.models if name != result.old_labels), None)


def _weak_classes(score: Score) -> str:
    weak = score.weak_classes
    named = [
        f"{c!r}, at {with_interval(score.by_class[c].accuracy)}" for c in weak[:MAX_WEAK_NAMED]
    ]
    rest = [f"{len(weak) - len(named):,} more"] * (len(weak) > len(named))
    return "; ".join(named + rest)


def _classes(result: Audit) -> list[Block]:
    name = _best_model(result)
    shown = result.models[name or next(iter(result.models))].by_class
    # Weak classes first, and those with no figure last.
    order = sorted(shown, key=lambda c: (not shown[c].is_weak, shown[c].accuracy.value is None))
    rows = [(c, *(cell(s.by_class[c].accuracy) for s in result.models.values())) for c in order]
    table = Table("True accuracy by class", ("class", *result.models), rows, MAX_CLASSES_PRINTED)
    weak = [
        Text(f"{other} is weak on {_weak_classes(score)}.", "warning")
        for other, score in result.models.items()
        if other != name and score.weak_classes
    ]
    return [table, *weak]


def _models(result: Audit) -> list[Block]:
    scores, beside = result.models.items(), "measured on the old labels"
    errors = Text(
        f"{with_interval(result.label_error)} of the old labels are wrong, so a perfect model "
        f"would score {with_interval(result.ceiling)} against them."
    )
    accuracies = [Interval(name, *s.accuracy.figures, beside=s.measured) for name, s in scores]
    title = "Measured against true accuracy"
    charts = [IntervalChart(title, "true accuracy", accuracies, beside_label=beside)]
    if pairs := result.comparisons[: len(scores) - 1]:
        leads = [
            Interval(f"{c.first} − {c.second}", *c.difference.figures, beside=c.measured)
            for c in pairs
        ]
        title, axis = "Lead of one model over another", "true difference in accuracy"
        charts.append(IntervalChart(title, axis, leads, beside_label=beside, bar=0))
    table = Table(
        f"From {result.n_reached:,} of {counted(result.n_rows, 'row')}, with 95% intervals",
        ("model", "measured", "true accuracy"),
        [(name, percent(s.measured), with_interval(s.accuracy)) for name, s in scores],
    )
    return [errors, *charts, table]


def _comparisons(result: Audit) -> list[Block]:
    if not result.comparisons:
        return []
    rows = [
        (c.first, c.second, points(c.measured), with_interval(c.difference, points), _call(c))
        for c in result.comparisons
    ]
    header = ("model", "against", "measured", "true lead", "call")
    blocks: list[Block] = [Table("Paired differences, in points", header, rows, MAX_PAIRS_PRINTED)]
    top = result.comparisons[0]
    if top.is_settled and top.is_slight:
        luck = f"{top.first} leads on these rows, but by so few that another test set could differ."
        blocks.append(Text(luck, "warning"))
    return blocks


def _people(result: Audit) -> list[Block]:
    rows = [
        (name, f"{reviewer.n_verdicts:,}", cell(reviewer.agreement_with_labels))
        for name, reviewer in zip(_sheet_names(result), result.reviewers, strict=True)
    ]
    header = ("sheet", "verdicts", "agrees with the old labels")
    blocks: list[Block] = [Table("Reviewers, scaled to the whole test set", header, rows)]
    if len(rows) == 1:
        blocks.append(Text("One person's verdicts are taken to be right.", "note"))
    elif result.agreement.value is None:
        blocks.append(Text("The reviewers share too few rows to measure their agreement.", "note"))
    else:
        pair = joined(_sheet_names(result)[:2])
        blocks.append(Text(f"{pair} agree on {with_interval(result.agreement)} of rows."))
    open_rows = {
        "reviewers disagree": result.disputed,
        "can't tell, or remove": result.unsure,
        "left blank": result.skipped,
    }
    if parts := [f"{why} ({listed(ids, 5)})" for why, ids in open_rows.items() if ids]:
        count = counted(sum(map(len, open_rows.values())), "row")
        blocks.append(
            Text(
                f"The intervals allow for any outcome on {count} not settled, so go by them "
                f"rather than by the central figures: {'; '.join(parts)}.",
                "warning",
            )
        )
    return blocks


def _next_step(result: Audit) -> str:
    sheets, unsure = joined(_sheet_names(result)), special_words(result.dataset.labels)[0]
    how = f'type the right label, or "{unsure}", under verdict'
    top = result.comparisons[0] if result.comparisons else None
    if result.ceiling.reason == UNFAIR:
        return "use the data as it was drawn, or name a new file with --verdicts."
    if result.skipped:
        return f"fill in the blank rows of {sheets}: {how}. Sort by sheet_no to find them."
    if waiting := result.n_drawn - result.n_reached:
        rows = counted(waiting, "empty row") if _are_level(result) else "empty rows"
        step = f"work down the {rows} of {sheets} without skipping: {how}. Then run this again."
        return step + SEE_PICTURES * (result.dataset.images is not None)
    if result.disputed:
        third = ", or add a third sheet" if len(result.sheets) == 2 else ""
        return f"have the reviewers settle the rows they disagree on{third}."
    if top and top.rows_to_settle:
        pair = f"{top.first} from {top.second}"
        return f"add --next {top.rows_to_settle}, enough to tell {pair} if the gap holds."
    if result.ceiling.value is None:
        return "draw more rows with --next."
    if result.n_reached == result.n_rows:
        return "every row is checked; `labnoise apply` writes one sheet's verdicts into the labels."
    return "quote the true accuracy with its interval; --next draws more rows to narrow it."


def _are_level(result: Audit) -> bool:
    return len({reviewer.n_verdicts for reviewer in result.reviewers}) == 1


def _call(comparison: ModelComparison) -> str:
    if comparison.is_settled:
        return "better"
    if comparison.rows_to_settle:
        return f"about {counted(comparison.rows_to_settle, 'more row')} to settle"
    return "equal" if _is_tie(comparison) else "too close for more rows to settle"


def _is_tie(comparison: ModelComparison) -> bool:
    return comparison.difference.low == comparison.difference.high == 0


def _sheet_names(result: Audit) -> list[str]:
    names = [sheet.name for sheet in result.sheets]
    return names if len(set(names)) == len(names) else [f"sheet {n + 1}" for n in range(len(names))]
