"""The part of a case's result that a report needs, small enough to send and to keep."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field

import numpy as np

from labnoise.lab.cases import Case, CaseResult
from labnoise.lab.metrics import COUNT_METRICS
from labnoise.stats.arrays import Ints

JACKKNIFE_BLOCKS = 20


@dataclass(frozen=True, eq=False)
class Outcome:
    """A case that raised has an `error` and no values.

    `deviations` are as in `Measure`, for a metric that cannot be worked out from `predictions`.
    """

    case: Case
    values: Mapping[str, float] = field(default_factory=dict)
    predictions: Ints | None = None
    warnings: tuple[str, ...] = ()
    error: str = ""
    deviations: tuple[float, ...] = ()

    @classmethod
    def of(cls, result: CaseResult) -> "Outcome":
        values = {name: measure.value for name, measure in result.measures.items()}
        metric, measure = next(iter(result.measures.items()))
        deviations: tuple[float, ...] = ()
        if result.predictions is not None and metric not in COUNT_METRICS and measure.deviations:
            deviations = tuple(measure.deviations(JACKKNIFE_BLOCKS).tolist())
        said = result.warnings + result.leaks
        return cls(result.case, values, result.predictions, said, deviations=deviations)

    def to_json(self) -> str:
        predictions = None if self.predictions is None else self.predictions.tolist()
        parts = [astuple(self.case), self.values, predictions, self.warnings, self.error]
        return json.dumps([*parts, self.deviations], separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str) -> "Outcome":
        case, values, predictions, warnings, error, deviations = json.loads(line)
        codes = None if predictions is None else np.array(predictions)
        return cls(Case(*case), values, codes, tuple(warnings), error, tuple(deviations))
