import pandas as pd
import pytest

from labnoise import InputError, agreement, as_annotations, monitor
from tests.support.answers import batches

OVER_NEW_YEAR = [
    [51, 52, 1, 2],
    ["W51", "W52", "W01", "W02"],
    ["11/25", "12/25", "01/26", "02/26"],
    ["21/12", "28/12", "04/01", "11/01"],
    ["Nov", "Dec", "Jan", "Feb"],
    [11, 12, 1, 2],
    ["1221", "1228", "0104", "0111"],
    ["21122026", "28122026", "04012027", "11012027"],
    ["b_21-12-26", "b_28-12-26", "b_04-01-27", "b_11-01-27"],
]
NO_ORDER = [["pilot", "main", "extra", "last"], [1, 2, 3, None]]


def falling(names, *, timed=False):
    """The last of four batches is poor. Rows are sorted by name, as a folder of files is."""
    answers, gold = batches([0, 0, 0, 20])
    if timed:
        answers["time"] = pd.Timestamp("2026-12-10") + pd.to_timedelta(answers["batch"] * 7, "D")
    answers["batch"] = pd.Series(names, dtype=object).to_numpy()[answers["batch"] - 1]
    return answers.sort_values("batch", key=lambda cells: cells.map(str)), gold


@pytest.mark.parametrize("names", OVER_NEW_YEAR + NO_ORDER + [[4, 3, 2, 1]])
def test_timestamps_come_before_names(names):
    answers, gold = falling(names, timed=True)
    statuses = monitor(answers, gold=gold, config=False).frame["status"]
    assert statuses.tolist() == ["unsure", "ok", "ok", "alert"]


@pytest.mark.parametrize("names", OVER_NEW_YEAR + NO_ORDER)
def test_doubtful_names_get_a_question_where_the_order_matters(names):
    answers, gold = falling(names)
    with pytest.raises(InputError, match="--batch-order"):
        monitor(answers, gold=gold, config=False)
    assert agreement(answers).krippendorff_alpha.value == 1
    stated = ["(none)" if name is None else name for name in names]
    assert monitor(answers, gold=gold, batch_order=stated, config=False).status == "alert"


@pytest.mark.parametrize(
    "names",
    [
        [9, 10, 11, 12],
        [1, 2, 30, 100],
        [1001, 1002, 1003, 1004],
        [20261221, 20261228, 20270104, 20270111],
        ["2026-W51", "2026-W52", "2027-W01", "2027-W02"],
        ["W51 2026", "W52 2026", "W1 2027", "W2 2027"],
        ["Q3 2026", "Q4 2026", "Q1 2027", "Q2 2027"],
        ["Nov 2026", "Dec 2026", "Jan 2027", "Feb 2027"],
        ["March", "April", "May", "June"],
        ["batch-1", "batch-2", "batch-11", "batch-12"],
        ["round a", "round b", "round c", "round d"],
    ],
)
def test_clear_names_need_nothing_more(names):
    answers, gold = falling(names)
    assert monitor(answers, gold=gold, config=False).frame["batch"].tolist() == names


def test_a_late_list_moves_no_batch():
    answers, _ = falling([51, 52, 1, 2], timed=True)
    late = (answers["batch"] == 51) & (answers["annotator"] == "a1")
    answers.loc[late, "time"] = pd.Timestamp("2027-03-01")
    assert as_annotations(answers).batch.names.tolist() == [51, 52, 1, 2]


def test_an_order_that_lacks_a_batch_is_refused():
    with pytest.raises(InputError, match="--batch-order lacks 'pilot'"):
        as_annotations(falling(NO_ORDER[0])[0], batch_order="main,extra,last")


def test_quarters_start_again_at_new_year():
    answers, gold = falling(["Q4", "Q4", "Q4", "Q1"])
    with pytest.raises(InputError, match="--batch-order Q4,Q1"):
        monitor(answers, gold=gold, config=False)
