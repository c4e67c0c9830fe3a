import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

from labnoise import Dataset, InputError
from labnoise.lab.copies import copies_of
from labnoise.lab.split import split_dataset
from tests.lab.small import FEATURES, LABELS, small_lab


def first_column(split):
    return set(split.features.train[:, 0]), set(split.features.test[:, 0])


def test_a_third_of_each_class_is_held_out_and_another_number_draws_other_rows():
    dataset = Dataset.from_arrays(FEATURES, LABELS)
    split = split_dataset(dataset, 0)
    assert np.bincount(split.test_labels) == pytest.approx(np.bincount(LABELS) / 3, abs=1)
    assert first_column(split) != first_column(split_dataset(dataset, 1))


def test_groups_stay_whole():
    groups = np.arange(240) // 6
    features = np.c_[groups, FEATURES]
    train, test = first_column(
        split_dataset(Dataset.from_arrays(features, LABELS, groups=groups), 0)
    )
    assert test
    assert not train & test


def test_copies_of_a_row_stay_on_one_side():
    dataset = Dataset.from_arrays(np.repeat(FEATURES, 3, axis=0), np.repeat(LABELS, 3))
    train, test = first_column(split_dataset(dataset, 0))
    assert not train & test


def test_rows_that_repeat_by_nature_are_split_freely():
    features = np.random.default_rng(0).integers(0, 2, (240, 2))
    assert len(split_dataset(Dataset.from_arrays(features, LABELS), 0).test_labels) == 80


@pytest.mark.parametrize("seed", range(6))
def test_a_class_with_one_row_is_learnt_not_tested(seed):
    labels = np.r_[LABELS[:-3], 4, 5, 6]
    assert {4, 5, 6} <= set(split_dataset(Dataset.from_arrays(FEATURES, labels), seed).train_labels)


def test_rows_without_a_label_are_left_out_and_counted():
    labels = np.where(np.arange(240) < 30, np.nan, LABELS)
    results = small_lab(Dataset.from_arrays(FEATURES, labels), seeds=1).run()
    assert len(results.setup.split.train_labels) + len(results.setup.split.test_labels) == 210
    assert "no label: 30" in str(results.setup.notes)


def test_one_group_cannot_be_split():
    with pytest.raises(InputError, match="more groups"):
        split_dataset(Dataset.from_arrays(FEATURES, LABELS, groups=np.zeros(240)), 0)


@pytest.mark.parametrize("seed", range(6))
def test_uneven_groups_still_hold_out_about_a_third(seed):
    groups = np.repeat(range(13), [120] + [10] * 12)
    split = split_dataset(Dataset.from_arrays(FEATURES, LABELS, groups=groups), seed)
    assert 40 <= len(split.test_labels) <= 100


@pytest.mark.parametrize(
    "rows",
    [
        FEATURES[:, :1],
        FEATURES.round(1),
        sparse.csr_array(FEATURES),
        sparse.random(240, 500, density=0.02, random_state=0, format="csr"),
        np.array([f"review number {row}" for row in range(240)]),
    ],
    ids=["one measurement", "rounded", "sparse", "wide and sparse", "texts"],
)
def test_copies_are_recognised(rows):
    copies = copies_of(rows[np.r_[:240, :30]])
    assert np.array_equal(copies[240:], copies[:30])


def test_any_sparse_format_can_be_split():
    assert (
        len(split_dataset(Dataset.from_arrays(sparse.coo_matrix(FEATURES), LABELS), 0).test_labels)
        == 80
    )


def test_near_copies_stay_on_one_side():
    rows = np.repeat(FEATURES, 3, axis=0)
    near = rows + np.random.default_rng(0).normal(0, 0.01, rows.shape)
    split = split_dataset(Dataset.from_arrays(near, np.repeat(LABELS, 3)), 0)
    assert not set(split.train_rows // 3) & set(split.test_rows // 3)


def with_ids(rows):
    ids = [f"r{row}" for row in rows]
    return Dataset.from_arrays(FEATURES[rows], LABELS[rows], ids=ids)


def test_with_ids_a_row_keeps_its_side_as_others_come_and_go():
    before, after = np.arange(200), np.random.default_rng(0).permutation(np.arange(40, 240))
    tested = [set(rows[split_dataset(with_ids(rows), 0).test_rows]) for rows in (before, after)]
    assert tested[0] & set(after) == tested[1] & set(before)
    assert 50 <= len(tested[0]) <= 85


def test_with_ids_a_few_copies_move_no_row_but_many_stay_together():
    def split_with(n_copies):
        rows = np.r_[:n_copies, :n_copies, 2 * n_copies : 240]
        return split_dataset(Dataset.from_arrays(FEATURES[rows], LABELS[rows], ids=range(240)), 0)

    assert np.array_equal(split_with(3).test_rows, split_with(0).test_rows)
    train, test = first_column(split_with(60))
    assert not train & test


def test_with_ids_a_new_row_follows_its_group():
    def groups_tested(rows):
        dataset = Dataset.from_arrays(FEATURES[rows], rows % 2, ids=rows, groups=rows % 80)
        return set(rows[split_dataset(dataset, 0).test_rows] % 80)

    assert groups_tested(np.arange(80, 240)) == groups_tested(np.arange(80))


@pytest.mark.parametrize("seed", range(8))
def test_with_ids_a_small_class_is_still_tested_and_learnt(seed):
    dataset = Dataset.from_arrays(FEATURES, np.r_[[9] * 6, LABELS[6:]], ids=range(240))
    assert np.sum(split_dataset(dataset, seed).test_labels == 4) in (2, 3)


@pytest.mark.parametrize("kind", ["random", "lookalike"])
def test_with_ids_a_row_keeps_its_mistake_and_the_count_is_exact(kind):
    def mistakes(rows):
        given = {}

        def train(features, labels):
            given.update(zip(features[:, 0], labels, strict=True))
            return GaussianNB().fit(features, labels)

        pairs = [(0, 1), (2, 3)] if kind == "lookalike" else None
        options = {"kinds": [kind], "pairs": pairs, "rates": [0.3], "seeds": 2}
        lab = small_lab(with_ids(rows), models={"m": train}, **options)
        lab.run_case(lab.cases()[1])
        wrong = {
            (row, given[x])
            for row in rows
            if given.get(x := FEATURES[row, 0], LABELS[row]) != LABELS[row]
        }
        assert len(wrong) == round(0.3 * len(given))
        return wrong

    before, after = mistakes(np.arange(220)), mistakes(np.arange(240)[::-1])
    assert len(before & after) >= len(before) - 4
