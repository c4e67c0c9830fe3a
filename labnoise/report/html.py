"""Draw a report as one self-contained page. Users' text stays text, and nothing is fetched."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from labnoise.data.images.images import Source
from labnoise.report.blocks import Block, HeatMap, IntervalChart, LineChart, Picker, Report, Table
from labnoise.report.pages import report_of
from labnoise.report.pictures import picture_file
from labnoise.report.terminal import FIGURE, visible
from labnoise.result import Result
from labnoise.stats.arrays import Floats

MAX_TABLE_ROWS = 2_000
PICTURE_SIDE = 320
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]+(?: [\u0590-\u08ff]+)*")
# A frame keeps the notebook's styles out and ours in. Its text is for viewers that drop frames.
CELL = Markup(
    '<iframe title="{title}" srcdoc="{page}" style="width:100%;height:640px;border:0">'
    "{finding}</iframe>"
)


def as_page(result: Result) -> str:
    return render(report_of(result))


def as_notebook_cell(result: Result) -> str:
    report = report_of(result)
    return str(CELL.format(title=report.title, page=render(report), finding=report.finding))


def render(report: Report) -> str:
    return _template().render(report=report).lstrip()


@cache
def _template() -> Template:
    def source(name: str) -> str:
        return (files("labnoise.report") / "templates" / name).read_text(encoding="utf-8")

    script = source("page.js")
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_one_line,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared = {
        "style": Markup(source("page.css")),
        "script": Markup(script),
        "script_hash": _base64(hashlib.sha256(script.encode()).digest()),
        "most_rows": MAX_TABLE_ROWS,
        "kind": lambda block: type(block).__name__,
        "runs": _runs,
        "drawing": _drawing,
        "figure_columns": _figure_columns,
        "choices": _choices,
        "picture": _picture,
    }
    return environment.from_string(source("page.html"), shared)


def _one_line(value: Any) -> Any:
    """Escaping leaves the characters that reorder a line, so those are spelt out."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    text = visible(" ".join(value.replace("\t", " ").splitlines()))
    if not text.isascii() and re.search("[a-z×]", text):
        # Within our own wording, an Arabic or Hebrew label would pull the next count before it.
        text = RIGHT_TO_LEFT.sub("\\g<0>\u200e", text)
    return text


def _runs(blocks: Sequence[Block]) -> list[tuple[bool, list[Block]]]:
    """Consecutive blocks, and whether they are charts and tables, which go side by side."""
    shown = [block for block in blocks if not isinstance(block, Table) or len(block.rows)]
    runs = groupby(shown, lambda b: isinstance(b, Table | LineChart | IntervalChart | HeatMap))
    return [(are_cards, list(run)) for are_cards, run in runs]


def _drawing(chart: LineChart | IntervalChart | HeatMap) -> Any:
    from labnoise.report.charts import draw  # matplotlib is slow to load

    return draw(chart)


def _figure_columns(table: Table) -> list[bool]:
    """Columns of figures go to the right, unlike sentences that begin with a number."""
    columns = zip(*table.rows[:MAX_TABLE_ROWS], strict=True)
    return [all(FIGURE.match(cell) and len(cell) < 40 for cell in cells) for cells in columns]


def _choices(picker: Picker) -> list[list[str]]:
    """What each menu offers."""
    return [list(dict.fromkeys(options)) for options in zip(*picker.views, strict=True)]


def _picture(image: Floats | Source) -> str | None:
    """As an address that holds the image itself; None if it cannot be read."""
    found = picture_file(image, PICTURE_SIDE)
    return found and f"data:{found[0]};base64,{_base64(found[1])}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
