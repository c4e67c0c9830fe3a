"""The page of `labnoise review`."""

from typing import Any

import numpy as np

from labnoise.cleaning.review.review import USUAL_ROUND, Review
from labnoise.cleaning.sheets.checks import notes_on, set_aside_ids
from labnoise.cleaning.sheets.words import BLANK, REMOVE, UNSURE, special_words
from labnoise.report.blocks import Block, Line, LineChart, Report, Table, Text
from labnoise.report.inputs import dataset_blocks, dataset_json
from labnoise.report.row_content import SEE_PICTURES, waiting_gallery
from labnoise.report.wording import DASH, counted, percent, whole, with_interval

ROUNDS_IN_TERMINAL = 5
DISTRUST = "The features say little about the labels, so distrust the suggestions."
MIN_FOR_A_GUESS = 20  # with fewer random rows, one verdict moves the guess by too much


def build(result: Review) -> Report:
    blocks: list[Block] = [Text(text) for text in _paragraphs(result) if text]
    if result.finder_output.trust == "none":
        blocks.append(Text(DISTRUST, "warning"))
    if rounds := _rounds(result):
        blocks += [_rounds_table(rounds), _progress(rounds)]
    blocks += waiting_gallery(result.dataset, result.verdicts, result.waiting, blind=False)
    blocks += [Text(note, "warning") for note in notes_on(result.checks, result.dataset)]
    blocks += dataset_blocks(result.dataset)
    return Report("Review", _finding(result), blocks, _next_step(result))


def as_json(result: Review) -> dict[str, Any]:
    codes = result.checks.entries.codes
    return {
        "remaining_wrong": result.remaining_wrong,
        "n_uncovered": result.n_uncovered,
        "set_aside": set_aside_ids(result.checks),
        "n_verdicts": _n_verdicts(result),
        "n_found": result.n_found,
        "n_unsure": int((codes == UNSURE).sum()),
        "n_to_remove": int((codes == REMOVE).sum()),
        "n_random": result.n_random,
        "n_added": result.n_added,
        "n_waiting": result.n_waiting,
        "next_size": result.next_size,
        "next_yield": result.next_yield,
        "stop": result.stop,
        "n_inferable": len(result.inference.rows),
        "trust": result.finder_output.trust,
        "rounds": _rounds(result),
        "notes": notes_on(result.checks, result.dataset),
        "input": dataset_json(result.dataset),
    }


def _n_verdicts(result: Review) -> int:
    return int(result.checks.entries.is_answered.sum())


def _finding(result: Review) -> str:
    if not _n_verdicts(result):
        waiting = f"{counted(result.n_waiting, 'row')} to check. " if result.n_waiting else ""
        return f"{waiting}There are no verdicts yet."
    found = (
        f"{counted(_n_verdicts(result), 'check')} found {counted(result.n_found, 'wrong label')}"
    )
    if n_unsure := int((result.checks.entries.codes == UNSURE).sum()):
        found += f" ({n_unsure:,} could not tell)"
    return f"{found}. {what_remains(result)}"


def what_remains(result: Review, remain: str = "remain") -> str:
    left = result.remaining_wrong
    if left.value is None or left.low is None or left.high is None:
        return f"How many remain is unknown: {left.reason}."
    count = f"Between {whole(left.low)} and {whole(left.high)}" if left.high else "None"
    if result.n_uncovered:
        newer = counted(result.n_uncovered, "row")
        return f"{count} {remain}, not counting {newer} added or relabelled since the draw."
    return f"{count} {remain}."


def forecast(result: Review) -> str:
    if result.next_yield.value is None:
        return ""
    return (
        f"Wrong labels to expect in the next {counted(result.next_size, 'row')}: "
        f"{with_interval(result.next_yield, whole)}."
    )


def _paragraphs(result: Review) -> list[str]:
    left, n_inferable = result.remaining_wrong, len(result.inference.rows)
    basis = inferable = ""
    if left.value is not None and left.high and result.n_random:
        guess = f"; the best guess is {whole(left.value)}"
        basis = (
            f"That is a 95% interval from {counted(result.n_random, 'row')} drawn at random"
            f"{guess if result.n_random >= MIN_FOR_A_GUESS else ''}. "
            "To narrow it, add rows with --random 100%."
        )
        entries = result.checks.entries
        if (np.isin(entries.codes, (UNSURE, BLANK)) & entries.is_reached).any():
            basis += " Rows that were skipped or could not be told widen it."
        if result.n_left:
            basis += (
                " The lower end allows for any number of mistakes among "
                f"{counted(result.n_left, 'unchecked row')} removed or relabelled since."
            )
    if n_inferable:
        inferable = (
            f"The verdicts back correcting {counted(n_inferable, 'unreviewed row')} too, "
            "with `labnoise apply --infer`."
        )
    return [basis, " ".join(filter(None, [forecast(result), inferable]))]


def _rounds(result: Review) -> list[dict[str, int]]:
    checks = result.checks.entries
    answered, wrong = checks.is_answered, checks.is_wrong
    masks = {
        "chosen": answered & ~checks.is_random,
        "chosen_wrong": wrong & ~checks.is_random,
        "random": answered & checks.is_random,
        "random_wrong": wrong & checks.is_random,
    }
    totals = {name: np.bincount(checks.rounds, mask) for name, mask in masks.items()}
    return [
        {"round": int(number), **{name: int(total[number]) for name, total in totals.items()}}
        for number in np.unique(checks.rounds[answered])
    ]


def _rounds_table(rounds: list[dict[str, int]]) -> Table:
    def share(wrong: int, checked: int) -> str:
        return f"{wrong:,} of {checked:,} ({percent(wrong / checked)})" if checked else DASH

    rows = [
        [
            str(line["round"] or "added"),
            share(line["chosen_wrong"], line["chosen"]),
            share(line["random_wrong"], line["random"]),
        ]
        for line in reversed(rounds)
    ]
    header = ["Round", "Chosen rows", "Random rows"]
    return Table("Wrong labels found, latest round first", header, rows, ROUNDS_IN_TERMINAL)


def _progress(rounds: list[dict[str, int]]) -> LineChart:
    checked = np.cumsum([0, *(line["chosen"] + line["random"] for line in rounds)])
    found = np.cumsum([0, *(line["chosen_wrong"] + line["random_wrong"] for line in rounds)])
    progress = [Line("found", checked.tolist(), found.tolist())]
    return LineChart("Progress", "Rows checked", "Wrong labels found", progress, y_percent=False)


def _next_step(result: Review) -> str:
    finish = "write the corrected copy with `labnoise apply`."
    if not result.next_size:
        return f"every labelled row has been handed out: {finish}"
    if result.stop:
        return (
            f"you can stop: fewer than one in ten more checks would find a mistake. Then {finish}"
        )
    if result.n_waiting:
        unsure, remove = special_words(result.dataset.labels)
        return (
            f"fill in the {counted(result.n_waiting, 'empty verdict')} in {result.verdicts.name}, "
            f'each with the right label, "{unsure}" or "{remove}". Then run this again. '
            "Or give them in the browser, with --serve."
        ) + SEE_PICTURES * (result.dataset.images is not None)
    if not _n_verdicts(result):
        return f"start {result.verdicts.name} with --next {USUAL_ROUND}."
    return f"go on with --next {result.next_size}, or {finish}"
