import re
import subprocess
import sys
from html import unescape

import matplotlib
import numpy as np
import pytest

from labnoise.report.blocks import (
    HeatMap,
    Interval,
    IntervalChart,
    Line,
    LineChart,
    Report,
    Table,
    Text,
)
from labnoise.report.charts import draw
from labnoise.report.html import MAX_TABLE_ROWS, render
from tests.report.every_block import SHORT_NAMES, report_with

pytestmark = pytest.mark.filterwarnings("error")
NAN = float("nan")


def page_of(*blocks):
    return render(Report("Title", "The finding.", blocks, "act."))


def texts_in(svg):
    return [unescape(text) for text in re.findall(r"<text[^>]*>([^<]*)</text>", svg)]


def test_the_finding_comes_first_and_the_next_step_last():
    page = page_of(Text("Detail."))
    assert page.startswith("<!doctype html>")
    assert page.index("The finding.") < page.index("Detail.") < page.index("act.")


def test_users_text_is_neither_markup_nor_mathematics():
    page = render(report_with("<script>alert(1)</script>", SHORT_NAMES[:4]))
    assert page.count("<script") == 1
    charts = re.findall(r"<svg.*?</svg>", page, re.DOTALL)
    assert len(charts) == 3
    for chart in charts:
        assert set(SHORT_NAMES[:4]) <= set(texts_in(chart))


def test_characters_that_reorder_a_line_are_spelt_out():
    page = render(report_with("a\u202eb\x00", ["c\u202ed", "e\x1b"]))
    assert not re.search("[\u202e\x00\x1b]", page)
    assert "a\\u202eb" in page


def test_a_count_stays_after_a_right_to_left_label():
    assert "قطة\u200e ×2" in page_of(Text("dog ×1, قطة ×2"))
    assert "قطة 2 قطة" in page_of(Text("قطة 2 قطة"))


def test_the_users_matplotlib_settings_and_ours_stay_apart():
    report = report_with("x", ["a", "b"])
    plain = render(report)
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black", "font.size": 30}):
        before = dict(matplotlib.rcParams.copy())
        assert render(report) == plain
        assert dict(matplotlib.rcParams.copy()) == before


def test_drawing_needs_no_pyplot_and_a_page_without_charts_no_matplotlib():
    script = """
import sys
from labnoise.report.blocks import *
from labnoise.report.html import render
render(Report("", "", [Text("")], ""))
assert "matplotlib" not in sys.modules
render(Report("", "", [LineChart("", "", "", [Line("", [0, 1], [0, 1])])], ""))
assert "matplotlib" in sys.modules and "matplotlib.pyplot" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_heat_map_of_many_classes_keeps_both_sides_of_the_largest_confusions():
    counts = np.eye(100) * 500 + 1
    counts[97, 42] = 33
    drawing = draw(HeatMap("", "", "", [f"c{n}" for n in range(100)], counts))
    assert {"c97", "c42", "33"} <= set(texts_in(drawing.svg))
    assert "16 of 100" in drawing.note


def test_a_long_interval_chart_keeps_the_marked_rows():
    rows = [Interval(f"a{n}", 0.9, 0.8, 1, marked=n == 199) for n in range(200)]
    drawing = draw(IntervalChart("", "", rows))
    assert "a199" in texts_in(drawing.svg)
    assert "30 of 200" in drawing.note


def test_a_table_that_is_cut_says_so():
    page = page_of(Table("", ["n"], [[str(n)] for n in range(MAX_TABLE_ROWS + 5)]))
    assert page.count("<td") == MAX_TABLE_ROWS
    assert "The first 2,000 of 2,005 rows" in page


@pytest.mark.parametrize(
    ("chart", "is_drawn"),
    [
        (LineChart("", "", "", []), False),
        (LineChart("", "", "", [Line("", [1, 2], [NAN, NAN])]), False),
        (LineChart("", "", "", [Line("", [0], [1], [1], [1])], y_range=(1, 1)), True),
        (LineChart("", "", "", [Line("", [5], [7])], y_percent=False), True),
        (LineChart("", "", "", [Line("", list("abc"), [0, NAN, 0], [0, NAN, 0], [1] * 3)]), True),
        (IntervalChart("", "", []), False),
        (IntervalChart("", "", [Interval("", 1, 1, 1), Interval("", NAN, NAN, NAN)]), True),
        (HeatMap("", "", "", ["a", "b"], np.zeros((2, 2))), False),
        (HeatMap("", "", "", ["a"], np.ones((1, 1))), True),
    ],
)
def test_charts_with_little_or_no_data(chart, is_drawn):
    page = page_of(chart)
    assert ("<svg" in page, "Nothing to show" in page) == (is_drawn, not is_drawn)
