import numpy as np
import pandas as pd
import pytest

from labnoise import InputError
from labnoise.data.tables.dates import counted_times, parse_dates
from labnoise.data.tables.numbers import DecimalMark, decimal_mark, parse_numbers
from labnoise.data.tables.origin import set_origin
from labnoise.data.tables.settle import settle


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", " 2 ", "1e3", "1.234"], [1.5, 2, 1000, 1.234]),
        (["1,5", "1,234", "1.234,5"], [1.5, 1.234, 1234.5]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1\xa0234\xa0567,5", "1'000"], [1234567.5, 1000]),
        (["−3", "(3)", "3-", "$3", "3 €", "30%", "\uff11\uff12"], [-3, -3, -3, 3, 3, 0.3, 12]),
        (["1", "n/a", "#DIV/0!", None], [1, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers(cells, numbers):
    read, unread = parse_numbers(pd.Series(cells))
    np.testing.assert_allclose(read, numbers)
    assert not unread.any()


def test_a_thousand_or_a_fraction_is_never_guessed():
    column = pd.Series(["1,234", "12"], name="size")
    with pytest.raises(InputError, match=r"'1,234' in column 'size'.*--decimal"):
        parse_numbers(column)
    assert parse_numbers(column, DecimalMark("comma"))[0][0] == 1.234
    assert parse_numbers(column, DecimalMark("point"))[0][0] == 1234


def test_the_other_columns_show_the_decimal_mark():
    table = pd.DataFrame({"size": ["1.234", "12"], "weight": ["1,5", "2"]})
    set_origin(table, separator=";")
    assert parse_numbers(table["size"], decimal_mark(table))[0][0] == 1234
    with pytest.raises(InputError, match="--decimal"):
        parse_numbers(table["size"], decimal_mark(table[["size"]]))


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01 09:30", "2024-01-31"],
        ["2024-02-01T09:30:00Z", "2024-01-31T01:00:00+01:00"],
        ["2024-02-01T09:30:00.000Z", "2024-01-31"],
        ["01/02/2024 09:30", "31/01/2024"],
        ["2/1/24 9:30 AM", "1/31/24"],
        ["01.02.2024 09:30", "31.01.2024"],
        ["2024/02/01 09:30", "2024/01/31"],
        ["1 Feb 2024 09:30", "January 31, 2024"],
        ["Thu Feb 01 01:30:00 PST 2024", "Tue Jan 30 17:00:00 PDT 2024"],
    ],
)
def test_dates(cells):
    times, unread = parse_dates(pd.Series([*cells, None, "soon"]))
    assert times.astype("datetime64[m]").astype(str).tolist() == [
        "2024-02-01T09:30",
        "2024-01-31T00:00",
        "NaT",
        "NaT",
    ]
    assert unread.tolist() == [False, False, False, True]


def test_day_or_month_is_never_guessed():
    column = pd.Series(["01/02/2024", "03/04/2024"], name="when")
    with pytest.raises(InputError, match=r"'01/02/2024' in column 'when'.*--dates"):
        parse_dates(column)
    settled = settle(column.to_frame(), decimal=None, dates="day-first")["when"]
    assert parse_dates(settled)[0][0] == np.datetime64("2024-02-01")
    settled = settle(column.to_frame(), decimal=None, dates="month-first")["when"]
    assert parse_dates(settled)[0][0] == np.datetime64("2024-01-02")


def test_a_date_against_the_columns_order_is_not_read():
    assert parse_dates(pd.Series(["31/01/2024", "01/31/2024"]))[1].tolist() == [False, True]


@pytest.mark.parametrize("count", [45322.5, 1706702400, 1706702400000])
def test_counted_times(count):
    assert counted_times(np.array([count], float))[0] == np.datetime64("2024-01-31T12:00")
