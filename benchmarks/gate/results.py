"""What the gate's run and the peer's share: options, a line for each draw, and tables."""

import argparse
import json
import re
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

from joblib import Parallel, delayed

from benchmarks.gate.draws import KINDS, changed, parse, plan
from benchmarks.gate.projects import sample


def main(description, record, judge, report):
    batches = sorted({kind.batch for kind in KINDS.values()})
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--draws", type=int, default=300, help="harmless ones, and as many faults")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0, help="of the samples and the changes")
    parser.add_argument("--batch", choices=batches, help="only the kinds of one batch")
    parser.add_argument("--kind", nargs="+", choices=KINDS, metavar="KIND", help="only these")
    parser.add_argument("--out", type=Path, help="write a JSON line for each draw")
    parser.add_argument("--draw", type=parse, help="show one draw, as --out calls it")
    options = parser.parse_args()
    if options.draw:
        print(json.dumps(results_of([options.draw], record, judge)[0], indent=2))
        return
    draws = plan(options.draws, options.seed, options.batch)
    draws = [draw for draw in draws if draw.kind in (options.kind or KINDS)]
    results = results_of(draws, record, judge, options.jobs)
    if options.out:
        options.out.write_text("".join(json.dumps(result) + "\n" for result in results))
    print("\n\n".join(report(results)))


def results_of(draws, record, judge, jobs=1):
    """`record(project)` runs once for each sample; `judge(project, recorded)` gives a dict."""
    by_sample = defaultdict(list)
    for draw in draws:
        by_sample[draw.project, draw.sample].append(draw)
    tasks = (delayed(of_one_sample)(group, record, judge) for group in by_sample.values())
    return [result for group in Parallel(jobs)(tasks) for result in group]


def of_one_sample(draws, record, judge):
    recorded, results = record(sample(draws[0].project, draws[0].sample)), []
    for draw in draws:
        # Outside the judge, so that a slip in a kind never counts as a catch.
        project = changed(draw)
        verdict = judge(project, recorded)
        facts = {
            "fault": draw.is_fault,
            "batch": KINDS[draw.kind].batch,
            "change": project.change,
            "names": project.names,
            "named": is_named(project.names, verdict["lead"]),
        }
        results.append({"draw": str(draw), **asdict(draw), **facts, "verdict": verdict})
    return results


def is_named(names, lead):
    """As a whole word: `column 2` is not in `column 27`, but `pca` is in `pca__whiten`."""
    words = re.sub("[`'\"]", "", lead).replace("__", " ")
    return any(re.search(rf"\b{re.escape(name)}\b", words, re.I) for name in names)


def share(results, test):
    count = sum(map(test, results))
    return f"{count} of {len(results)} ({count / len(results):.1%})" if results else "–"


def table(header, lines):
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *lines))


def table_by(key, results, columns):
    """A line for each value of `key`, and a total. `columns` maps headings to `cell(results)`."""
    values = sorted({result[key] for result in results})
    groups = {value: [result for result in results if result[key] == value] for value in values}
    lines = (
        [name, *(cell(group) for cell in columns.values())]
        for name, group in (groups | {"**all**": results}).items()
    )
    return table([key.capitalize(), *columns], lines)


def harmless_and_faults(results):
    return [[result for result in results if result["fault"] == fault] for fault in (False, True)]
