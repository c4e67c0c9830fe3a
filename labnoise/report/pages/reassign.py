"""The report of `reassign`. It never says which items are gold."""

from typing import Any

from labnoise.labelling.reassign.reassign import Reassignment
from labnoise.report.blocks import Block, Report, Table, Text
from labnoise.report.wording import counted, joined, whole

TERMINAL_ROWS = 12
MAX_NAMED = 5


def build(result: Reassignment) -> Report:
    frame = result.frame
    late = joined(frame["owed"].unique().tolist(), MAX_NAMED)
    work = f"{counted(frame['answers'].sum(), 'answer')} from {late}"
    blocks: list[Block] = [
        Text(
            f"Still owed: {counted(count, 'answer')}, since {why}. --drop ends the wait.", "warning"
        )
        for why, count in result.stuck.items()
    ]
    columns = {"batch": frame["batch"], "from": frame["owed"]}
    if result.lists:
        columns["to"] = frame["annotator"]
    table = Table.of("Work", {**columns, "answers": map(whole, frame["answers"])}, TERMINAL_ROWS)
    blocks.append(table)
    if result.files:
        blocks.append(Text(f"Keep private, with the other keys: {result.files.key}.", "note"))
    if not result.lists:
        finding = f"No longer waiting for {work}. Any that still come will count."
        return Report("Hand-over", finding, blocks, "run `labnoise monitor` again.")
    source = f"file from {result.files.folder}" if result.files else "`.lists` entry"
    next_step = f"send each person their own {source}. The answers count towards their old batch."
    finding = f"Handed {work} to {joined(list(result.lists), MAX_NAMED)}."
    return Report("Hand-over", finding, blocks, next_step)


def as_json(result: Reassignment) -> dict[str, Any]:
    return {"name": result.name, "work": result.frame, "stuck": result.stuck, "files": result.files}
