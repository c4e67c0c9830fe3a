"""The report of `labnoise agreement`."""

from typing import Any

import numpy as np
from pandas.api.types import is_numeric_dtype

from labnoise.data.annotations.scales import NUMERIC, Scale
from labnoise.labelling.agreement.agreement import MAX_CLASSES, Agreement
from labnoise.labelling.agreement.disputes import items_with_both
from labnoise.report.blocks import Block, HeatMap, Interval, IntervalChart, Report, Table, Text
from labnoise.report.inputs import annotations_blocks, annotations_json
from labnoise.report.items import items_table, who_said_what
from labnoise.report.subsets import subsets_table
from labnoise.report.wording import counted, decimal, percent, with_interval
from labnoise.stats.estimate import Estimate

# Alpha's customary thresholds are 0.8 to rely on the labels, and 0.667 for tentative conclusions.
READINGS = (
    (0.8, "good"),
    (2 / 3, "fair"),
    (0.4, "weak"),
    (0.1, "poor"),
    (-0.1, "about what chance gives"),
    (-np.inf, "worse than chance"),
)
FEW_ITEMS = 10
SKEWED_SHARE = 0.75
TERMINAL_ROWS = 5
MAX_CLASSES_SHOWN = 30


def build(result: Agreement) -> Report:
    measures = _measures(result)
    rows = [(name, with_interval(value, decimal)) for name, value in measures.items()]
    if rows and not result.icc:  # scores seldom match exactly, however close they are
        rows.insert(0, ("Pairs of answers that match", with_interval(result.raw_agreement)))
    blocks: list[Block] = [
        Table("Agreement, with 95% intervals", ("Measure", "Value"), rows),
        *_chart("Agreement beyond chance", measures),
        *_cautions(result),
        *_breakdowns(result),
        *_classes(result),
        *_disputes(result),
        *annotations_blocks(result.annotations),
    ]
    return Report("Agreement", _finding(result), blocks, _next_step(result))


def as_json(result: Agreement) -> dict[str, Any]:
    cohen = {"cohen_kappa": result.cohen_kappa, "cohen_weights": result.cohen_weights}
    cohen |= {f"cohen_kappa_{name}": value for name, value in result.cohen_kappas.items()}
    return {
        "finding": _finding(result),
        "scale": result.annotations.scale,
        "n_usable": result.n_usable,
        "n_disputed": result.n_disputed,
        "disagreement": result.disagreement,
        "raw_agreement": result.raw_agreement,
        "fleiss_kappa": result.fleiss_kappa,
        "krippendorff_alpha": result.krippendorff_alpha,
        "gwet_ac1": result.gwet_ac1,
        **(cohen if result.cohen_kappas else {}),
        **result.icc,
        "kappa_per_class": result.kappa_per_class,
        "disputed_pairs": result.disputed_pairs,
        "disputed_items": result.disputed_items.assign(
            answered=[*map(who_said_what, result.to_read)]
        ),
        "annotators": result.annotators,
        "subsets": result.subsets,
        "textbook": {
            name: {"low": one.low, "high": one.high, "standard_error": one.standard_error}
            for name, one in result.textbook.items()
        },
        "input": annotations_json(result.annotations),
    }


def _reading(alpha: float) -> str:
    # Judged as printed, so that 0.80 never reads as under the threshold.
    return next(words for threshold, words in READINGS if round(alpha, 2) >= threshold)


def _finding(result: Agreement) -> str:
    alpha = result.krippendorff_alpha
    if alpha.value is None:
        raw = result.raw_agreement.value
        if raw is None:
            return f"Agreement beyond chance is undefined: {alpha.reason}."
        shared = f"{result.n_usable:,} of the {counted(result.counts.n_items, 'item')}"
        if result.n_usable < FEW_ITEMS:
            return (
                f"There are too few items to judge agreement: only {shared} had two or more"
                f" answers, and the raw agreement of {percent(raw)} rests on those alone."
            )
        return (
            f"Agreement beyond chance is undefined: {alpha.reason}. Raw agreement is"
            f" {percent(raw)}, on the {shared} with two or more answers."
        )
    reading, worst, best = map(_reading, alpha.figures)
    lead = f"Agreement is {reading}"
    doubt = "" if worst == best else f" The interval allows anything from {worst} to {best}."
    if _too_wide(alpha) or result.n_usable < FEW_ITEMS:
        lead, doubt = "There are too few items to judge agreement", ""
    differ = (
        f" Answers differ on {result.n_disputed:,} of the {counted(result.n_usable, 'item')} with"
        f" two or more: {with_interval(result.disagreement)}."
    )
    return (
        f"{lead}: Krippendorff's alpha is {with_interval(alpha, decimal)}, where 0 is chance and"
        f" 0.80 is the usual threshold.{doubt}{'' if result.icc else differ}"
    )


def _too_wide(alpha: Estimate) -> bool:
    """Whether agreement may be acceptable, and may as well be poor."""
    return (alpha.low or 0) < 0.4 and (alpha.high or 0) >= 2 / 3


def _measures(result: Agreement) -> dict[str, Estimate]:
    """The defined coefficients that suit the scale. JSON has them all."""
    scale = result.annotations.scale
    measures = {f"Krippendorff's alpha, {scale}": result.krippendorff_alpha}
    if scale not in NUMERIC:
        exact = ", exact matches" if scale == Scale.ORDINAL else ""
        measures[f"Fleiss' kappa{exact}"] = result.fleiss_kappa
        measures[f"Gwet's AC1{exact}"] = result.gwet_ac1
    weights = "" if scale == Scale.NOMINAL else f", {result.cohen_weights} weights"
    measures[f"Cohen's kappa{weights}"] = result.cohen_kappa
    if icc := result.icc:
        model = "1" if icc["icc_2_1"].value is None else "2"
        measures[f"ICC({model},1), one person's rating"] = icc[f"icc_{model}_1"]
        measures[f"ICC({model},k), an item's mean rating"] = icc[f"icc_{model}_k"]
        measures["ICC(3,1), forgiving steady bias"] = icc["icc_3_1"]
    return {name: value for name, value in measures.items() if value.value is not None}


def _chart(title: str, estimates: dict[str, Estimate]) -> list[Block]:
    intervals = [
        Interval(name, each.value, max(each.low, min(each.value, -1)), each.high)
        for name, each in estimates.items()
        if each.value is not None and each.low is not None and each.high is not None
    ]
    label = "0 is chance, 1 is full agreement"
    return [IntervalChart(title, label, intervals, percent=False, bar=0.8)] if intervals else []


def _cautions(result: Agreement) -> list[Block]:
    annotations, totals = result.annotations, result.counts.label_totals
    cautions = []
    if (
        result.fleiss_kappa.value is not None
        and result.gwet_ac1.value is not None
        and totals.max() >= SKEWED_SHARE * totals.sum()
    ):
        cautions.append(
            f"The classes are skewed: {percent(totals.max() / totals.sum())} of the answers are"
            f" '{annotations.label.names[int(totals.argmax())]}'. Alpha and kappa mostly measure"
            " agreement on the rarer labels; raw agreement and AC1"
            f" ({decimal(result.gwet_ac1.value)}) mostly measure it on the common one."
        )
    names = annotations.label.names
    if annotations.scale == Scale.NOMINAL and len(names) > 2 and is_numeric_dtype(names):
        cautions.append(
            "The labels were taken as unordered classes. If they are grades or scores, add"
            " --scale ordinal or --scale interval, so that near misses count for less."
        )
    if annotations.scale not in NUMERIC and not result.has_classes:
        cautions.append(f"With over {MAX_CLASSES:,} labels, classes and pairs are not listed.")
    if result.units.units_per_item.max(initial=1) > 1:
        cautions.append(
            "Items that somebody answered again are compared within each batch, and count once"
            " for each. The intervals allow for the repeats."
        )
    if result.units.has_repeats:
        cautions.append(
            "A person's repeated answers to an item are compared with each other too"
            " (--keep-repeats), which tends to raise agreement."
        )
    return [Text(caution, "note") for caution in cautions]


def _breakdowns(result: Agreement) -> list[Block]:
    blocks = [*subsets_table("By subset, on items with two or more answers", result.subsets)]
    shown = 0 if result.subsets is None else 2 * TERMINAL_ROWS
    title = "Each annotator beside the others, the least agreeing first"
    return [*blocks, *subsets_table(title, result.annotators, shown)]


def _classes(result: Agreement) -> list[Block]:
    defined = [
        (str(name), kappa, total)
        for (name, kappa), total in zip(
            result.kappa_per_class.items(), result.counts.label_totals, strict=False
        )
        if kappa.value is not None
    ]
    if len(defined) < 3:  # with two classes, each has the overall kappa
        return []
    # By the upper bound, so that a class with a handful of answers does not lead by accident.
    weakest = sorted(defined, key=lambda row: row[1].high or 0)[:MAX_CLASSES_SHOWN]
    rows = [(name, f"{n:,.0f}", with_interval(kappa, decimal)) for name, kappa, n in weakest]
    of = f" ({len(weakest)} of {len(defined):,})" if len(weakest) < len(defined) else ""
    title = f"Kappa by class, the most clearly weak first{of}"
    return [
        Table(title, ("Label", "Answers", "Kappa"), rows, TERMINAL_ROWS),
        *_chart(title, {name: kappa for name, kappa, _ in weakest}),
    ]


def _disputes(result: Agreement) -> list[Block]:
    blocks: list[Block] = []
    names = result.annotations.label.names
    if len(result.disputed_pairs) and len(names) > 2:
        rows = [
            (f"{first} / {second}", f"{items:,}", percent(share))
            for first, second, items, share in result.disputed_pairs.itertuples(index=False)
        ]
        header = ("Labels", "Items", "Share of disagreement")
        blocks += [Table("Most disputed label pairs", header, rows, TERMINAL_ROWS), _mixed(result)]
    items = result.disputed_items.astype(object)
    context = {name: items[name].fillna("").map(str) for name in result.units.context}
    blocks.append(items_table("Most disputed items", result.to_read, TERMINAL_ROWS, context))
    return blocks


def _mixed(result: Agreement) -> HeatMap:
    both = items_with_both(result.counts)
    shown = np.sort(np.argsort(both.diagonal() - both.sum(axis=1), kind="stable")[:100])
    counts = both[shown][:, shown].toarray()
    np.fill_diagonal(counts, 0)
    names = [str(name) for name in result.annotations.label.names[shown]]
    return HeatMap("Items that got both labels", "One label", "The other", names, counts)


def _next_step(result: Agreement) -> str:
    alpha = result.krippendorff_alpha
    if result.n_usable < FEW_ITEMS:
        return "get more overlap: have at least two people answer the same items, 50 or more."
    if alpha.value is None or alpha.low is None:
        return "add items of the other classes, to see whether people can tell them apart."
    if _reading(alpha.low) == "good":
        return "get one label per item with `labnoise consensus`."
    if _reading(alpha.value) == "good" or _too_wide(alpha):
        return "have several people answer more items, rare labels too, to narrow the interval."
    where = "them"
    if len(pairs := result.disputed_pairs):
        where = f"'{pairs['first'][0]}' against '{pairs['second'][0]}'"
    return (
        f"read the disputed items (--out lists all) and settle {where} in the instructions."
        " `labnoise annotators` shows whether a few people cause the disagreement."
    )
