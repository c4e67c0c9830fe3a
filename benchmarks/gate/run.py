"""How often the gate fails a harmless change, catches a fault, and names its cause.

`python -m benchmarks.gate.run` prints the tables.
"""

from dataclasses import asdict
from functools import partial

from benchmarks.gate import verdict
from benchmarks.gate.projects import lab_of
from benchmarks.gate.results import harmless_and_faults, main, share, table, table_by

LAYERS = {
    "error": "Running it at all",
    "clean": "+ an equally strict clean test",
    "leak": "+ the leak checks",
    "profile": "+ the profiles",
    "noisy": "+ the noisy cases",
}
# Almost any failure has one of these words in it, so such faults are also shown left out.
COMMON_NAMES = {"rows", "labels"}


def record(project):
    return verdict.record(lab_of(project))


def judge(project, recorded):
    return asdict(verdict.judge(partial(lab_of, project), recorded))


def failed(result, layers=LAYERS):
    return any(result["verdict"][layer] for layer in layers)


def named(results):
    return share(list(filter(failed, results)), lambda result: result["named"])


def named_column_or_step(results):
    return named([result for result in results if not COMMON_NAMES & set(result["names"])])


def layers(harmless, faults):
    lines = []
    for depth, title in enumerate(LAYERS.values(), 1):
        so_far = partial(failed, layers=list(LAYERS)[:depth])
        lines.append([title, share(faults, so_far), share(harmless, so_far)])
    return table(["Layer", "Faults caught", "False alarms"], lines)


def report(results):
    harmless, faults = harmless_and_faults(results)
    for key in ("project", "kind", "batch"):
        yield table_by(key, harmless, {"False alarms": partial(share, test=failed)})
    columns = {
        "Faults caught": partial(share, test=failed),
        "Named": named,
        "Named, of faults in a column or step": named_column_or_step,
    }
    for key in ("project", "kind", "rows", "batch"):
        yield table_by(key, faults, columns)
    yield layers(harmless, faults)


if __name__ == "__main__":
    main(__doc__, record, judge, report)
