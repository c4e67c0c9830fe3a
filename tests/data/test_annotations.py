import subprocess
import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from labnoise import InputError
from labnoise.data.annotations.arguments import as_annotations
from labnoise.report.inputs import annotations_blocks
from tests.data.votes import gold_of, named, votes

VOTES = [("i1", "a1", "cat"), ("i1", "a2", "dog"), ("i2", "a1", "dog"), ("i3", "a2", "cat")]


def long(rows=VOTES, *extra, **columns):
    return pd.DataFrame(rows, columns=["item", "annotator", "label", *extra]).assign(**columns)


WIDE = pd.DataFrame({"a1": ["cat", "dog", None], "a2": ["dog", None, "cat"]}, ["i1", "i2", "i3"])


@pytest.mark.parametrize(
    "answers",
    [
        long().set_axis(["task", "Worker", "LABEL "], axis=1),
        long().set_index("item"),
        long().astype("category"),
        long().to_dict("records"),
        long().to_dict("list"),
        [long(VOTES[:1]), long(VOTES[1:]), long([])],
        WIDE,
        WIDE.reset_index(names="picture"),
        WIDE.reset_index(names="item").assign(caption=["one", "two", "three"], truth="cat"),
    ],
)
def test_every_layout_gives_the_same_votes(answers):
    assert votes(as_annotations(answers)) == VOTES


def test_other_columns_can_be_named_and_are_never_guessed():
    table = long().set_axis(["picture", "rater", "animal"], axis=1)
    assert votes(as_annotations(table, item="picture", annotator="rater", label="animal")) == VOTES
    for unnamed in (table, table[1:]):
        with pytest.raises(InputError, match="--item, --annotator and --label"):
            as_annotations(unnamed)
    with pytest.raises(InputError, match=r"Did you mean 'anotator'.*--annotator"):
        as_annotations(long().rename(columns={"annotator": "anotator"}))


@pytest.mark.parametrize("build", [list, pd.DataFrame, lambda rows: np.array(rows, float)])
def test_a_gap_in_a_matrix_is_not_a_label_and_its_item_stays(build):
    read = as_annotations(build([[0, 0, None], [None, None, None], [1, None, 1]]))
    assert votes(read) == [(0, 0, 0), (0, 1, 0), (2, 0, 1), (2, 2, 1)]
    assert (read.item.n_names, read.label.names.dtype.kind, read.set_aside) == (3, "i", {})


def test_every_column_of_scores_is_an_annotator():
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "c"])
    assert as_annotations(scores, scale="interval").n_answers == 90
    assert as_annotations(scores.reset_index(names="essay"), scale="interval").n_answers == 90
    with pytest.raises(InputError, match="--scale interval"):
        as_annotations(scores)


def test_empty_answers_are_counted_and_keep_their_time_limit():
    read = as_annotations(long([*VOTES, ("i4", "a3", " ")], time_limit=[5, 5, 5, 5, 10]))
    assert (votes(read), read.set_aside) == (VOTES, {"empty": 1})
    assert (read.item.n_names, read.annotator.n_names) == (4, 2)
    assert (read.unanswered.item.tolist(), read.unanswered.time_limit.tolist()) == ([3], [10])
    assert "Not counted as votes: empty (1)" in annotations_blocks(read)[0].text


def test_an_annotators_name_may_change_case():
    assert named(as_annotations(long(annotator=["ann", "bo", "Ann", "bo"])).annotator)[2] == "Ann"
    assert as_annotations(long(annotator=["ann", "bo", "Ann", "bo"])).annotator.n_names == 2


@pytest.mark.parametrize(
    ("times", "labels", "kept", "set_aside"),
    [
        ([1, 3, 2], "xyx", ["y"], {"replaced by a later answer": 2}),
        ([None] * 3, "xxx", ["x"], {"repeated": 2}),
        ([None] * 3, "xyx", [], {"conflicting repeats": 3}),
        ([1, 2, 2], "xyx", [], {"replaced by a later answer": 1, "conflicting repeats": 2}),
        ([1, None, 1], "xyx", [], {"conflicting repeats": 3}),
    ],
)
def test_repeats_are_never_settled_by_row_order(times, labels, kept, set_aside):
    days = [day and f"2024-01-0{day}" for day in times]
    repeated = [("i", "a1", label, day) for label, day in zip(labels, days, strict=True)]
    for rows in permutations(repeated):
        read = as_annotations(long([*rows, ("i", "a2", "z", None)], "time"))
        assert [label for _, person, label in votes(read) if person == "a1"] == kept
        assert read.set_aside == set_aside
    assert as_annotations(long(repeated, "time"), keep_repeats=True).n_answers == 3


@pytest.mark.parametrize("column", ["batch", "instructions", "time_limit"])
def test_an_answer_in_another_round_is_a_new_answer(column):
    assert as_annotations(long([("i", "a", "x", 1), ("i", "a", "y", 2)], column)).n_answers == 2


@pytest.mark.parametrize(
    "names",
    [
        ["batch 2", "batch 9", "Batch 10"],
        ["v1.2", "v1.9", "v1.10"],
        [2, 9, 10],
        ["31/12/2023", "02/01/2024", "01/02/2024"],
        ["Jan", "February", "Apr"],
    ],
)
def test_batches_run_from_the_earliest(names):
    assert as_annotations(long(VOTES[:3], batch=names[::-1])).batch.names.tolist() == names


def test_batches_from_timestamps():
    days = ["2024-12-29 23:00", "2024-12-30", "2025-01-05", "2025-01-06"]
    table = long(time=days, batch=["pilot", "main", "main", "extra"])
    assert as_annotations(table).batch.names.tolist() == ["pilot", "main", "extra"]
    weeks = named(as_annotations(table, batch="week").batch)
    assert weeks == ["2024-W52", "2025-W01", "2025-W01", "2025-W02"]
    assert named(as_annotations(table, batch="day").batch) == [day[:10] for day in days]


def test_seconds_as_people_write_them():
    read = as_annotations(long(seconds=["12 s", "1:05", "n/a", "-3"]))
    np.testing.assert_array_equal(read.seconds, [12, 65, np.nan, np.nan])


def test_words_take_the_order_given_and_numbers_their_own():
    table = long(label=["high", "low", "Low", "low"])
    read = as_annotations(table, order=["low", "mid", "HIGH"], gold={"i1": "mid"})
    assert (read.scale, read.label.names.tolist()) == ("ordinal", ["low", "mid", "high"])
    assert (read.label.codes.tolist(), gold_of(read)) == ([2, 0, 0, 0], {"i1": "mid"})
    read = as_annotations(long(label=["10", "2,5", "2,50", "NA"]), scale="interval")
    assert read.values[read.label.codes].tolist() == [10, 2.5, 2.5]


@pytest.mark.parametrize(
    "gold",
    [
        {"i1": "ant", "i2": "DOG", "i9": "cow"},
        pd.Series({"i1": "ant", "i2": "dog", "i3": None}),
        pd.DataFrame({"Task": ["i1", "i2", "i2"], "label": ["ant", "dog", "Dog"]}),
    ],
)
def test_gold_may_hold_a_label_that_nobody_gave(gold):
    for answers in (long(), as_annotations(long())):
        read = as_annotations(answers, gold=gold)
        assert (votes(read), gold_of(read)) == (VOTES, {"i1": "ant", "i2": "dog"})
        assert read.label.names.tolist() == ["ant", "cat", "dog"]


KEYS = [
    pd.DataFrame({"item": ["x", "y"], "original": [7, 8], "label": ["cat", None], "batch": 9}),
    pd.DataFrame({"item": ["z"], "original": [7], "label": ["cat"], "batch": 10}),
]
FILLED = long([("z", "a1", "dog"), ("x", "a1", "cat"), ("y", "a1", "dog")], text="content")


@pytest.mark.parametrize("role", ["key", "gold"])
def test_a_key_supplies_ids_batches_and_gold(role):
    read = as_annotations([FILLED[:1], FILLED[1:]], **{role: [*KEYS, KEYS[0]]})
    assert (named(read.item), named(read.batch)) == ([7, 7, 8], [10, 9, 9])
    assert gold_of(read) == {7: "cat"}


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (long(), {"scale": "ordinal"}, "no order of their own.*--order"),
        (long(), {"order": ["cat"]}, "lacks the label 'dog'"),
        (long(), {"order": ["cat", "dog", "cat"]}, "each label once"),
        (long(), {"scale": "interval"}, "needs numbers"),
        (long(), {"scale": "nomnal"}, "Did you mean 'nominal'"),
        (long(label=[1, -1, 2, 3]), {"scale": "ratio"}, "ratio scale has no negative"),
        (long(), {"gold": {"other": "cat"}}, "No gold item has answers"),
        (long(), {"gold": {"i1": 0, "i2": 1}}, "none in common"),
        (long(), {"gold": long()}, "item 'i1' the labels 'cat', 'dog'"),
        (FILLED, {"key": KEYS[0]}, "No key has the item 'z'"),
        (FILLED, {"key": [*KEYS, KEYS[1].assign(original=8)]}, "keys disagree"),
        (long(), {"batch": "week"}, "needs a timestamp"),
        (long(), {"batch": "round"}, "--batch column 'round'"),
        (long(seconds=[1, "ten", 2, 3]), {}, "'seconds' holds 'ten' in data row 2"),
        (long(time=["2024-01-01", "soon", None, None]), {}, "'time' holds 'soon' in data row 2"),
        (long(item=["i1", None, "i2", "i3"]), {}, "'item' is empty in data row 2"),
        (long(annotator=["a", "b", " ", "b"]), {}, "'annotator' is empty in data row 3"),
        (long(label=None), {}, "no answers to count"),
        (long(item=["1.23457E+18", "1.23457E+18", "a", "b"]), {}, "was rounded"),
        (long(item=[2.0**60, 1, 2, 3]), {}, "was rounded"),
        (long([]), {}, "no answers"),
        (long([("i", "a", "x"), ("i", "a", "y")]), {}, "--keep-repeats"),
        ("answers.csv", {}, "read_table"),
    ],
)
def test_bad_input_is_named(answers, options, message):
    with pytest.raises(InputError, match=message):
        as_annotations(answers, **options)


def test_reading_answers_needs_no_scikit_learn():
    code = (
        "import sys, labnoise.data.annotations.arguments, labnoise.data.tables.writing;"
        "import labnoise.report.inputs;"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_na_in_a_wide_table_is_no_answer():
    wide = pd.DataFrame({"item": [1, 2, 3], "a": ["cat", "dog", "NA"], "b": ["cat", "NA", "None"]})
    read = as_annotations(wide)
    assert (read.label.names.tolist(), read.set_aside) == (["cat", "dog", "None"], {"empty": 2})


def test_a_keys_positions_order_its_batches():
    keys = [
        pd.DataFrame({"item": [name], "original": at, "label": None, "batch": name, "position": at})
        for name, at in (("main", 2), ("unanswered", 3), ("batch-3", 10), ("pilot", 1))
    ]
    answers = pd.DataFrame({"item": ["main", "batch-3", "pilot"], "annotator": "a", "label": "x"})
    read = as_annotations(answers, key=keys)
    assert (read.batch.names.tolist(), read.notes) == (
        ["pilot", "main", "unanswered", "batch-3"],
        (),
    )
    earlier = pd.DataFrame({"item": [99], "annotator": "a", "label": "x", "batch": "old"})
    mixed = as_annotations([earlier, answers], key=keys)
    assert mixed.batch.names.drop("old").tolist() == ["pilot", "main", "unanswered", "batch-3"]


def test_a_file_whose_ids_became_floats_joins_the_others():
    first = pd.DataFrame({"item": [7, 8], "annotator": "a", "label": "cat"})
    read = as_annotations([first, first.assign(item=["7.0", "8.0"], annotator="b")])
    assert read.item.names.tolist() == ["7", "8"]


def test_corrected_gold_overrides_earlier_keys():
    key = pd.DataFrame({"item": ["x", "y"], "original": "g", "label": ["dog", "cat"]})
    key = key.assign(batch=[2, 1], position=[2, 1])
    answers = pd.DataFrame({"item": ["x", "y"], "annotator": "a", "label": ["cat", "dog"]})
    assert gold_of(as_annotations(answers, key=key)) == {"g": "dog"}
    read = as_annotations(answers, key=key, gold={"g": "cat"})
    assert gold_of(read) == {"g": "cat"}
    assert "'g' were marked again" in read.notes[0]
