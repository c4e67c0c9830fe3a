"""The same draws, judged by Evidently's default data-drift tests.

`python -m benchmarks.gate.peer` prints the tables. Evidently 0.7.23 cannot be imported beside
pandas 3.1, so give it an environment of its own, without labnoise:
`pip install evidently==0.7.23 "pandas<3"`.
"""

import os
import warnings
from functools import partial

import pandas as pd

from benchmarks.gate.projects import LABEL
from benchmarks.gate.results import harmless_and_faults, main, share, table_by

# The preset makes both sorts of test. Its verdict on a whole data set is the first.
RULES = {"dataset": "half of the columns drift", "column": "any column drifts"}


def sides_of(project):
    """The columns that the model is given, and the labels. An array's go by position."""
    sides = {}
    for side, rows in (("training", project.train), ("test", project.test)):
        if rows is not None:
            frame = pd.DataFrame(project.features(rows))
            frame = frame.add_prefix("column ") if project.form == "array" else frame
            sides[side] = frame.assign(**{LABEL: rows[LABEL]})
    return sides


def judge(project, recorded):
    """A test that cannot run, as when a column is gone or empty, fails under either rule."""
    found, lines = dict.fromkeys(["error", *RULES], False), []
    for side, rows in sides_of(project).items():
        try:
            whole, columns = drift(rows, recorded[side], project.form == "texts")
        except (ValueError, KeyError) as error:
            return dict.fromkeys(found, True) | {"lead": f"{type(error).__name__}: {error}"}
        found["dataset"] |= whole
        found["column"] |= bool(columns)
        if columns:
            lines.append(f"Drift in {side}: {', '.join(columns)}")
    return found | {"lead": "\n".join(lines)}


def drift(current, reference, is_text):
    """Whether the test of the whole data set fails, and the columns whose own tests do."""
    os.environ["DO_NOT_TRACK"] = "1"
    from evidently import DataDefinition, Dataset, Report
    from evidently.presets import DataDriftPreset

    # Declared once from the recorded rows, so a new column is no alarm. Dates are never tested.
    numbers = [name for name in reference.select_dtypes("number") if name != LABEL]
    texts = ["message"] if is_text else []
    others = reference.select_dtypes(exclude="datetime").columns.difference(numbers + texts)
    definition = DataDefinition(
        numerical_columns=numbers, categorical_columns=list(others), text_columns=texts
    )
    with warnings.catch_warnings(action="ignore"):
        both = [Dataset.from_pandas(rows, definition) for rows in (current, reference)]
        tests = Report([DataDriftPreset()], include_tests=True).run(*both).dict()["tests"]
    failed = [test["metric_config"]["params"] for test in tests if test["status"] == "FAIL"]
    columns = [settings["column"] for settings in failed if "column" in settings]
    return len(failed) > len(columns), columns


def alarms(results, rule):
    return share(results, lambda result: result["verdict"][rule])


def named(results):
    """Generous: the lead lists every drifted column, and a fault of the labels may name theirs."""

    def is_named(result):
        return result["named"] or (
            "labels" in result["names"] and LABEL in result["verdict"]["lead"]
        )

    return share([result for result in results if result["verdict"]["column"]], is_named)


def report(results):
    harmless, faults = harmless_and_faults(results)
    false, caught = (
        {f"{title}: {words}": partial(alarms, rule=rule) for rule, words in RULES.items()}
        for title in ("False alarms", "Caught")
    )
    for key in ("project", "kind", "batch"):
        yield table_by(key, harmless, false)
    for key in ("project", "kind", "rows", "batch"):
        yield table_by(key, faults, caught | {"Named": named})


if __name__ == "__main__":
    main(__doc__, sides_of, judge, report)
