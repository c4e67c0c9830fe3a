"""The lines and the progress, as the page gets them."""

from typing import Any

from labnoise.cleaning.live.live_sheet import LiveSheet
from labnoise.cleaning.review.review import Review
from labnoise.cleaning.sheets.words import UNSURE
from labnoise.report.pages.review import DISTRUST, forecast, what_remains
from labnoise.report.wording import counted


def state_of(sheet: LiveSheet) -> dict[str, Any]:
    """An audit's has no figure but a count, since any other would show the label."""
    lines, result = sheet.lines, sheet.result
    answered = [line for line in lines if line.verdict is not None]
    state: dict[str, Any] = {
        "lines": [[line.number, line.verdict, line.label, line.suggested] for line in lines],
        "note": sheet.note,
    }
    if not isinstance(result, Review):
        return state | {"found": f"{len(answered):,} of {counted(len(lines), 'row')} checked."}
    right = (None, sheet.words[UNSURE])
    n_found = sum(x.label is not None and x.verdict not in (x.label, *right) for x in answered)
    found = f"{counted(len(answered), 'check')} found {counted(n_found, 'wrong label')}."
    outlook = (
        [what_remains(result, "wrong labels remain"), forecast(result)] if result.n_random else []
    )
    return state | {
        "found": found if answered else "No verdicts yet.",
        "outlook": " ".join(filter(None, outlook)),
        "note": sheet.note or DISTRUST * (result.finder_output.trust == "none"),
        "random": [line.number for line in lines if line.is_random],
        "stop": result.stop and len(answered) < len(lines),
        "more": bool(result.next_size),
        "inferable": len(result.inference.rows),
    }
