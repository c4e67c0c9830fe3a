"""`Annotations` from whatever a public function was given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from labnoise.data.annotations.accounts import with_team_names
from labnoise.data.annotations.annotations import MIN_TO_BE_ODD, Annotations
from labnoise.data.annotations.gold import check_gold_labels, with_gold
from labnoise.data.annotations.gold_tables import (
    as_item_tables,
    gold_and_keys,
    gold_in,
    task_columns,
    without_missing,
)
from labnoise.data.annotations.ids import with_ids_matched
from labnoise.data.annotations.joining import (
    as_tables,
    chosen_rows,
    join_tables,
    refuse_other_readings,
    refuse_unowned,
)
from labnoise.data.annotations.keys import apply_keys
from labnoise.data.annotations.progress import progress_of
from labnoise.data.annotations.repeats import drop_repeats, with_preferred
from labnoise.data.annotations.roles import (
    EMPTY,
    PERIODS,
    Roles,
)
from labnoise.data.annotations.scales import (
    NUMERIC,
    Scale,
    chosen_scale,
    on_scale,
    refuse_scores_as_classes,
)
from labnoise.data.annotations.strays import NO_STRAYS, declared_classes, set_strays_aside
from labnoise.data.annotations.votes import Setting, code_votes, without_decisions
from labnoise.data.tables.cells import recoded
from labnoise.data.tables.coded import GAP
from labnoise.data.tables.columns import as_list
from labnoise.data.tables.missing import AND_OTHERS
from labnoise.data.tables.numbers import NO_CLUE, DecimalMark
from labnoise.data.tables.origin import naming, origin_of, source_of
from labnoise.errors import InputError, flags, listed


def as_annotations(
    answers: Any,
    *,
    gold: Any = None,
    key: Any = None,
    scale: str | None = None,
    order: Sequence[Any] | None = None,
    batch: str | None = None,
    instructions: str | None = None,
    time_limit: str | None = None,
    keep_repeats: bool = False,
    item: str | Sequence[str] | None = None,
    annotator: str | None = None,
    label: str | None = None,
    layout: str | None = None,
    columns: str | Sequence[Any] | None = None,
    where: str | None = None,
    gold_column: str | None = None,
    classes: str | Sequence[Any] | None = None,
    missing: Any = None,
    blank: Any = None,
    spellings: str | None = None,
    batch_order: str | Sequence[Any] | None = None,
    prefer: Any = (),
    by: str | None = None,
    show: str | Sequence[str] | None = None,
    tasks: Any = None,
) -> Annotations:
    """What the public functions take: `Annotations`, a long or wide frame, or items × annotators.

    An export as `read_table` gives it will do too, and so will a list of frames, or a mapping
    from each person's name to theirs.

    Args:
        gold: A frame of `item`, `label`, a mapping from item to label, or a plan's key. With a
            column `instructions`, each label holds from that version on. Beside a `key`, it marks
            the key's batches again.
        key: A plan's key, which maps work-list ids back to items, batches and gold.
        batch: A column, or `day` or `week` to cut batches from timestamps.
        keep_repeats: Count each of an annotator's repeated answers to an item, not just the latest.
        item: A column, or several that together name the item.
        annotator: A column; or `file`, `folder` or `sheet`, if each is one person's work.
        label: The column of labels, or the question in an export.
        layout: `long`, `wide`, `transposed`, `counts`, `one-hot`, `lists` or `crosstab`.
        columns: Those that hold the answers: names, a pattern such as `r*`, or `first..last`.
        where: `column=value`, to read only those rows.
        classes: The labels that may occur, with `...` for any others. Other answers are set aside.
        missing: The labels that stand for no answer.
        blank: The label that an empty cell stands for, as where people tick or leave it.
        spellings: `merge` or `keep`, for labels such as `a` and `A`.
        batch_order: The batches, or versions of the instructions, earliest first.
        prefer: Files, or patterns, whose answers beat the same person's in other files.
        by: A column, to get figures for each of its values.
        show: The columns that reports show of an item, if not those that look like its text.
        tasks: A frame of `item` and those columns, if the answers lack them.
    """
    named = {"item": item, "annotator": annotator, "label": label, "batch": batch}
    named |= {"instructions": instructions, "time_limit": time_limit, "gold": gold_column, "by": by}
    trusted, keys = gold_and_keys(gold, key, Roles.of(named))
    roles = Roles.of(named, layout=layout, columns=columns, where=where, blank=blank, show=show)
    if isinstance(answers, Annotations):
        late = {"classes": classes, "missing": missing, "batch_order": batch_order, "tasks": tasks}
        _check_ready(answers, roles, key=keys, prefer=prefer or None, **late)
        if order is None and scale in (None, Scale.ORDINAL) and answers.scale == Scale.ORDINAL:
            order = answers.label.names.tolist() if trusted else None
        if trusted:
            answers = with_gold(answers, trusted, must_match=True)
        return _on_scale(answers, scale, order, NO_CLUE, is_new_gold=bool(trusted))
    contents = [task_columns(table, roles) for table in as_item_tables(tasks)]
    roles = replace(roles, has_key=keys is not None, has_tasks=bool(contents))
    tables = chosen_rows(as_tables(answers), roles)
    notes = [note for table in trusted for note in origin_of(table).notes]
    must_match = bool(trusted) and keys is None
    long, mark = join_tables(tables, roles, notes, spellings)
    if must_match:
        long, *trusted = with_ids_matched([long, *trusted], spellings, ["item"])
    if batch in PERIODS and "batch" in long:
        batch = None  # a column of that very name
    files = [source_of(table) or f"table {at}" for at, table in enumerate(tables, 1)]
    if keys is not None:
        if long["item"].hasnans:
            refuse_unowned(tables, roles, "item")
        long = apply_keys(
            long, keys, files, own_batches="batch" in long and batch not in (None, "batch")
        )
    long = with_preferred(with_team_names(long, keys, notes, spellings), files, prefer)
    setting = Setting(
        batch=batch,
        batch_order=as_list(batch_order or []),
        by=by,
        keys=keys,
        progress=progress_of(long, keys, is_whole=where is None),
        tasks=[*contents, *(trusted if show is None else ())],
        files=files,
    )
    trusted = without_missing([*trusted, *gold_in(long, notes)], missing)
    source = tables[0] if len(tables) == 1 else None
    strays = NO_STRAYS
    if classes is not None or (order is None and chosen_scale(scale, order) not in NUMERIC):
        known = [table["label"] for table in [*trusted, *([keys.table] if keys else [])]]
        with naming(source):
            long, strays = set_strays_aside(long, classes, missing, keys, known)
    if order is None and scale == Scale.ORDINAL and getattr(long["label"].dtype, "ordered", False):
        order = long["label"].cat.categories.tolist()
    labels = {"mark": mark, "missing": missing}
    labels |= _for_scale(scale, order, declared_classes(classes, keys), spellings)
    with naming(source):
        annotations = code_votes(long, setting, notes, label, **labels)
        if layout is None and columns is None:
            people = without_decisions(long, annotations.annotator.names)
            annotations = (
                annotations
                if people is None
                else code_votes(people, setting, notes, label, **labels)
            )
    for role in ("item", "annotator"):
        if getattr(annotations, role).codes.min() == GAP:
            refuse_unowned(tables, roles, role)
    annotations = replace(
        annotations if keep_repeats else drop_repeats(annotations),
        strays=strays,
        keeps_repeats=keep_repeats,
        n_classes=_n_classes(order if classes is None else classes),
    )
    if annotations.has_many_repeats or annotations.is_unanimous:
        refuse_other_readings(tables, roles, repeats=annotations.has_many_repeats)
    with naming(source):
        if classes is None and keys is None:
            _refuse_ticks(annotations, is_wide="wide" in long)
        if scale is None and order is None:
            refuse_scores_as_classes(annotations.label.names)
        if trusted or keys:
            annotations = with_gold(annotations, trusted, must_match=must_match)
        return _on_scale(annotations, scale, order, mark, is_new_gold=True)


def _n_classes(classes: Any) -> int | None:
    names = as_list([] if classes is None else classes)
    return len(names) if names and AND_OTHERS not in names and ... not in names else None


def _refuse_ticks(annotations: Annotations, *, is_wide: bool) -> None:
    """With one label and many empty cells, leaving a cell empty may be the other answer."""
    n_cells = annotations.item.n_names * annotations.annotator.n_names
    n_empty = n_cells - annotations.n_answers if is_wide else annotations.set_aside.get(EMPTY, 0)
    if annotations.label.n_names == 1 and n_empty >= MIN_TO_BE_ODD:
        raise InputError(
            f"The only label is {listed(annotations.label.names)}, beside {n_empty:,} empty cells.",
            {
                "--blank unticked": "an empty cell is an answer too",
                flags(classes=annotations.label.names.tolist()): "it is no answer",
            },
        )


def _for_scale(
    scale: str | None, order: Sequence[Any] | None, classes: Any, spellings: str | None
) -> dict[str, Any]:
    """Keywords of `code_given_labels`. A scale settles some of what that would ask."""
    chosen = chosen_scale(scale, order)
    if classes is None and order is not None:
        classes = [*as_list(order), AND_OTHERS]
    elif classes is None and chosen == Scale.RATIO:
        classes = [-1, AND_OTHERS]  # which the scale itself then refuses
    if spellings is None and order is None and chosen != Scale.NOMINAL:
        spellings = "merge"  # 2.5 and 2.50 are one number
    return {"classes": classes, "spellings": spellings, "nominal": chosen == Scale.NOMINAL}


def _on_scale(
    annotations: Annotations,
    scale: str | None,
    order: Sequence[Any] | None,
    mark: DecimalMark,
    *,
    is_new_gold: bool,
) -> Annotations:
    """Code all labels, gold's too, in the order of their scale."""
    if not is_new_gold and order is None and scale in (None, annotations.scale):
        return annotations
    chosen = chosen_scale(scale or (annotations.scale if order is None else None), order)
    notes = list(annotations.notes)
    if is_new_gold and annotations.gold is not None and chosen == Scale.NOMINAL:
        check_gold_labels(annotations.label, annotations.gold, notes)
    label, new_codes, values = on_scale(annotations.label, chosen, order, mark)
    gold, earlier = (
        None if codes is None else recoded(codes, new_codes)
        for codes in (annotations.gold, annotations.earlier_gold)
    )
    return replace(
        annotations,
        label=label,
        gold=gold,
        earlier_gold=earlier,
        scale=chosen,
        values=values,
        notes=tuple(notes),
    )


def _check_ready(annotations: Annotations, roles: Roles, **others: Any) -> None:
    fields = {role: "subset" if role == "by" else role for role in roles.named}
    late = [role for role, name in fields.items() if getattr(annotations, name) is None]
    others |= {
        "layout": roles.layout,
        "columns": roles.columns,
        "where": roles.where,
        "blank": roles.blank,
        "show": roles.show,
    }
    late += [name for name, given in others.items() if given is not None]
    if late:
        raise InputError(f"{listed(late)} cannot be added to Annotations. Pass the table instead.")
