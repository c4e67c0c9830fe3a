"""Shares as people type them."""

from labnoise.errors import InputError


def parse_share(given: str | float, what: str = "rate") -> float:
    """`0.2` or `20%` as 0.2."""
    text = str(given).strip().replace(",", ".")
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = float("nan")
    if not 0 <= share <= 1:
        raise InputError(
            f"The {what} must be from 0 to 1, such as 0.2 or 20%, but is {str(given)!r}."
        )
    return round(share, 12) + 0.0  # so that 7% equals 0.07, and -0 equals 0
