"""A figure with its 95% interval, or the reason that there is none."""

from dataclasses import dataclass, field
from math import isfinite, nan

Z95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """An undefined estimate holds None, never NaN, so comparing it with a threshold raises.

    `standard_error` is set only where the interval is built from one.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    standard_error: float | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls, value: float, low: float, high: float, *, if_empty: str | None = None
    ) -> "Estimate":
        """With `if_empty`, a value that is not finite is undefined for that reason."""
        if if_empty and not isfinite(value):
            return cls.undefined(if_empty)
        return cls(float(value), float(low), float(high))

    @classmethod
    def undefined(cls, reason: str) -> "Estimate":
        return cls(None, reason=reason)

    @property
    def figures(self) -> tuple[float, float, float]:
        """The value, low and high, with NaN for None: for arithmetic and tables."""
        value, low, high = (nan if x is None else x for x in (self.value, self.low, self.high))
        return value, low, high
