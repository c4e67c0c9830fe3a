"""Tables of items to read, the same in every report on answers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from labnoise.labelling.to_read import ItemToRead
from labnoise.report.blocks import Block, Table, Text
from labnoise.report.wording import counted, one_line

LABELS_SHOWN, PEOPLE_SHOWN = 5, 4
GOLD_IN_TERMINAL, GOLD_IN_PAGE = 10, 200


def items_table(
    title: str,
    items: Sequence[ItemToRead],
    terminal_rows: int,
    more: Mapping[str, Iterable[str]] | None = None,
) -> Table:
    """`more` has further columns, which stand before the answers."""
    columns: dict[str, Iterable[str]] = {"item": [str(one.item) for one in items]}
    if any(one.text for one in items):
        columns["text"] = [one_line(one.text or "") for one in items]
    if any(one.gold is not None for one in items):
        columns["gold"] = ["" if one.gold is None else str(one.gold) for one in items]
    columns |= {**(more or {}), "answers": map(who_said_what, items)}
    return Table.of(title, columns, terminal_rows)


def who_said_what(item: ItemToRead) -> str:
    """`cat (ann, bob); dog (cyd)`, or with counts where there are many people."""
    parts = []
    for at, (label, count) in enumerate(item.votes[:LABELS_SHOWN]):
        names = item.people[at] if item.people and count <= PEOPLE_SHOWN else ()
        parts.append(f"{label} ({', '.join(map(str, names))})" if names else f"{label} ×{count}")
    return "; ".join(parts) + "; …" * (len(item.votes) > LABELS_SHOWN)


def doubtful_gold_blocks(items: Sequence[ItemToRead]) -> Iterator[Block]:
    if not items:
        return
    labels = counted(len(items), "gold label, which is", "gold labels, which are")
    yield Text(
        f"Everyone contradicts {labels} probably wrong. Check the gold first; where it is right,"
        " the whole team has misunderstood a rule.",
        "warning",
    )
    yield items_table("Gold to check", items[:GOLD_IN_PAGE], GOLD_IN_TERMINAL)
