import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from labnoise import InputError, find
from labnoise.cleaning.find import learning, smoothers
from labnoise.data.dataset import neighbours
from tests.cleaning.suspect_data import blobs, customers, f1, with_mistakes

FEATURES, TRUTH = blobs()
LABELS, WRONG = with_mistakes(TRUTH)
NAMES = np.array(["cat", "dog", "eel"])


def table(**columns):
    return pd.DataFrame(FEATURES).add_prefix("x").assign(kind=NAMES[LABELS], **columns)


def sentences():
    rng = np.random.default_rng(0)
    words = [[f"{stem}{end}" for end in "abcdefgh"] for stem in ("purr", "woof", "swim")]
    filler = [f"w{number}" for number in range(40)]
    return [" ".join([*rng.choice(words[code], 3), *rng.choice(filler, 4)]) for code in TRUTH]


def confident(codes, n_classes=3):
    scatter = np.random.default_rng(0).dirichlet(np.ones(n_classes), len(codes))
    return 0.8 * np.eye(n_classes)[codes] + 0.2 * scatter


def test_wrong_labels_are_flagged_and_put_right():
    found = find(table(key=[f"r{row}" for row in range(150)]), "kind", id="key")
    frame = found.frame
    assert " ".join(frame) == "key label suggested score flagged judged finding conflict"
    assert frame["flagged"].tolist() == WRONG.tolist()
    assert frame["suggested"].tolist() == NAMES[TRUTH].tolist()
    assert found.trust == "good"
    assert found.posterior.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert found.score == pytest.approx(1 - found.posterior[np.arange(150), LABELS], abs=1e-5)
    swaps = {(swap.label, swap.suggested, swap.count, swap.reverse) for swap in found.swaps}
    assert swaps == {("dog", "cat", 5, 0), ("eel", "dog", 5, 0), ("cat", "eel", 5, 0)}


@pytest.mark.parametrize(
    "features",
    [
        sentences(),
        sparse.csr_matrix(TfidfVectorizer().fit_transform(sentences())),
        FEATURES.reshape(150, 2, 3),
        np.where(np.random.default_rng(0).random(FEATURES.shape) < 0.05, np.nan, FEATURES),
        np.r_[FEATURES[:-1], [[0, 0, 1e30, 0, 0, 0]]] * [1, 1e200, 1, 1e-9, 1, 1],
        pd.DataFrame({"note": [None, *sentences()[1:]], "size": FEATURES[:, 0], "day": "Monday"}),
    ],
    ids=["texts", "sparse", "images", "gaps", "extremes", "mixed"],
)
def test_every_kind_of_feature_is_checked(features):
    assert f1(WRONG, find(features, LABELS).flagged) >= 0.85


def test_a_rule_among_idle_columns_is_learnt():
    features = np.exp(np.random.default_rng(0).normal(size=(500, 20)))
    labels, wrong = with_mistakes((features[:, 3] > 1).astype(int), 40)
    assert f1(wrong, find(features, labels).flagged) >= 0.9


@pytest.mark.parametrize("options", [{}, {"rule": "disagree"}], ids=["blend", "disagree"])
def test_row_order_changes_nothing(options):
    features, truth = blobs(apart=2)
    data = pd.DataFrame(features).assign(kind=truth, note=sentences())
    data = pd.concat([data, data[:20]], ignore_index=True)
    order = np.random.default_rng(0).permutation(len(data))
    shuffled = find(data.iloc[order], "kind", **options)
    assert (find(data, "kind", **options).score[order] == shuffled.score).all()


def test_row_order_changes_nothing_in_many_tied_probabilities():
    truth = np.arange(40_000) % 3
    labels, wrong = with_mistakes(truth, 4_000)
    chances, order = np.eye(3)[truth], np.random.default_rng(0).permutation(len(truth))
    found = find(None, labels, probabilities=chances)
    assert (found.flagged == wrong).all()
    assert (
        found.score[order] == find(None, labels[order], probabilities=chances[order]).score
    ).all()


@pytest.mark.parametrize("size", [1, 2, 3])
def test_rows_of_a_tiny_class_cannot_be_judged(size):
    names = NAMES[LABELS].copy()
    names[-size:] = "yak"
    found = find(FEATURES, names)
    assert (~found.judged).sum() == size
    assert not found.flagged[-size:].any()
    assert found.frame["suggested"].iloc[-1] == "yak"
    assert f"Cannot be judged: {size} row" in str(found)


def test_right_labels_of_a_rare_overlapping_class_are_not_flagged_for_being_rare():
    rng = np.random.default_rng(0)
    rare = np.arange(2_000) < 80
    found = find(rng.normal(size=(2_000, 4)) + 1.8 * np.eye(4)[0] * rare[:, None], rare)
    assert found.trust == "limited"
    assert found.flagged[rare].mean() < 0.1


def test_a_plain_mistake_is_still_flagged_in_a_rare_class():
    truth = np.arange(1_000) < 40
    features = np.random.default_rng(0).normal(size=(1_000, 4)) + 3 * truth[:, None]
    assert find(features, truth | (np.arange(1_000) == 500)).suspects.tolist() == [500]


def test_a_small_class_is_not_mistaken_for_noise():
    rare = np.random.default_rng(1).normal(size=(5, 6)) + 5 * np.eye(6)[4]
    found = find(np.r_[FEATURES, rare], np.r_[LABELS, [3] * 5])
    assert found.judged.all()
    assert not found.flagged[-5:].any()


@pytest.mark.parametrize("options", [{}, {"rule": "disagree"}, {"probabilities": confident(TRUTH)}])
def test_empty_labels_stay_unjudged_and_get_a_suggestion(options):
    labels = NAMES[LABELS].astype(object)
    labels[-10:] = None
    found = find(FEATURES, labels, **options)
    last = found.frame[-10:]
    assert last["label"].isna().all()
    assert not (last["judged"] | last["flagged"]).any()
    assert last["suggested"].tolist() == NAMES[TRUTH[-10:]].tolist()
    assert "10 rows without a label" in str(found)


@pytest.mark.parametrize("jitter", [0, 0.1])
def test_copies_never_vouch_for_each_other(jitter):
    features, labels, wrong, _ = customers(jitter)
    found = find(features, labels)
    assert f1(wrong, found.flagged) >= 0.9
    assert found.trust == "limited"
    assert "leak" in found.reasons[0]


@pytest.mark.parametrize("options", [{}, {"model": LogisticRegression()}])
def test_groups_never_vouch_for_each_other(options):
    features, labels, wrong, customer = customers(jitter=0.6)
    assert f1(wrong, find(features, labels, group=customer, **options).flagged) >= 0.9


def test_a_label_that_only_names_the_group_is_no_signal():
    features, _, _, customer = customers(jitter=0.6)
    labels = np.random.default_rng(2).integers(3, size=80)[customer]
    assert find(features, labels, group=customer).trust == "none"


def test_copies_that_chain_all_groups_together_are_a_leak():
    found = find(np.r_[FEATURES, FEATURES], np.r_[LABELS, LABELS], group=np.arange(300) // 150)
    assert found.trust == "limited"
    assert "copy in another group" in found.reasons[0]


def test_rows_that_repeat_by_chance_still_teach_each_other():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({name: rng.choice(["x", "y"], 200) for name in "abc"})
    labels, wrong = with_mistakes((data["a"] != data["b"]).to_numpy(int))
    found = find(data, labels)
    assert (found.flagged == wrong).all()
    assert found.n_copies == 0


@pytest.mark.parametrize("decimals", [1, 6])
def test_rows_that_share_their_categories_are_not_copies(decimals):
    features, truth = blobs(400, n_classes=2, n_columns=2)
    towns = np.random.default_rng(0).choice(
        [f"town {letter}" for letter in "abcdefghijklmnop"], 400
    )
    found = find(pd.DataFrame(features.round(decimals)).assign(town=towns), with_mistakes(truth)[0])
    assert found.n_copies < 20
    assert found.trust == "good"


@pytest.mark.parametrize(("n_classes", "n_columns"), [(2, 5), (5, 300), (20, 10)])
def test_useless_features_flag_nothing_and_say_so(n_classes, n_columns):
    rng = np.random.default_rng(0)
    found = find(rng.normal(size=(200, n_columns)), rng.integers(n_classes, size=200))
    assert (found.trust, found.n_flagged) == ("none", 0)
    assert "no usable signal" in str(found)


def test_right_labels_on_a_hard_task_limit_trust():
    found = find(*blobs(400, apart=1.5))
    assert found.trust == "limited"
    assert "Many flagged labels may be right" in str(found)


def test_a_row_number_and_a_copy_of_the_label_are_left_out_and_named():
    in_a_table = find(table(line=np.arange(150), code=LABELS), "kind")
    assert "line (a row number); code (a copy of the label)" in str(in_a_table)
    in_an_array = find(np.c_[FEATURES, LABELS, np.arange(150)], LABELS)
    assert "column 6: a copy of the label" in str(in_an_array)
    assert (in_a_table.flagged == WRONG).all()
    assert (in_an_array.flagged == WRONG).all()


def test_probabilities_are_matched_by_name():
    chances = pd.DataFrame(confident(TRUTH), columns=["p_cat", "p_dog", "p_eel"])
    data = chances.iloc[:, ::-1].assign(p_ant=0.0, kind=NAMES[LABELS])
    found = find(data, "kind", probabilities="p_")
    assert found.frame["suggested"].tolist() == NAMES[TRUTH].tolist()
    with pytest.raises(InputError, match="'dog' has no column"):
        find(data.drop(columns="p_dog"), "kind", probabilities="p_")


def test_probabilities_from_the_training_rows_are_suspected():
    labels = np.arange(600) % 3
    found = find(None, labels, probabilities=confident(labels))
    assert found.trust == "limited"
    assert "out of fold" in found.reasons[0]


@pytest.mark.parametrize(
    ("data", "model"),
    [
        (FEATURES, LinearSVC()),
        (table(note=sentences()).drop(columns="kind"), LogisticRegression()),
        (sentences(), make_pipeline(TfidfVectorizer(), MultinomialNB())),
        (pd.DataFrame({"note": sentences()}), make_pipeline(TfidfVectorizer(), MultinomialNB())),
    ],
    ids=["no probabilities", "mixed table", "texts", "a column of text"],
)
def test_any_classifier_serves(data, model):
    assert f1(WRONG, find(data, NAMES[LABELS], model=model).flagged) >= 0.85
    assert not hasattr(model, "classes_")


def test_the_simple_rules_follow_the_probabilities_as_given():
    chances = np.array([[0.9, 0.1], [0.45, 0.55], [0.2, 0.8], [0.7, 0.3], [0.4, 0.6]])
    labels = [0, 0, 1, 1, 1]
    disagree = find(None, labels, probabilities=chances, rule="disagree")
    assert disagree.flagged.tolist() == [False, True, False, True, False]
    assert disagree.score == pytest.approx([0.1, 0.55, 0.2, 0.7, 0.4])
    top = find(None, labels, probabilities=chances, rule="top-k", count=3)
    assert top.suspects.tolist() == [3, 1, 4]


def test_large_data_in_shards_keeps_its_rare_class(monkeypatch):
    monkeypatch.setattr(learning, "SHARD_ROWS", 400)
    monkeypatch.setattr(smoothers, "MAX_ROWS_EXACT", 200)
    monkeypatch.setattr(smoothers, "LANDMARKS", 100)
    monkeypatch.setattr(neighbours, "MAX_ROWS_EXACT", 200)
    monkeypatch.setattr(neighbours, "CELL_ROWS", 128)
    features, truth = blobs(1100)
    labels, wrong = with_mistakes(truth, 100)
    rare = np.random.default_rng(1).normal(size=(6, 6)) + 6 * np.eye(6)[4]
    found = find(np.r_[features, rare], np.r_[labels, [3] * 6])
    assert f1(wrong, found.flagged[:-6]) >= 0.97
    assert not found.flagged[-6:].any()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((FEATURES, ["cat"] * 150), {}, "Every label is 'cat'"),
        ((np.ones((150, 2)), LABELS), {}, "no column to learn from"),
        ((None, LABELS), {}, "no features"),
        ((FEATURES, LABELS), {"group": LABELS}, "No label can be judged"),
        ((FEATURES, LABELS), {"rule": "topk"}, "Did you mean 'top-k'"),
        ((FEATURES, LABELS), {"rule": "top-k"}, "--count"),
        ((FEATURES, LABELS), {"count": 5}, "--rule top-k"),
        ((FEATURES, LABELS), {"rule": "top-k", "count": 151}, "only 150 rows"),
        ((FEATURES, LABELS), {"model": "forest"}, "scikit-learn classifier"),
        ((FEATURES, LABELS), {"model": MultinomialNB()}, "could not be fitted"),
    ],
)
def test_a_check_that_cannot_run_fails(arguments, options, message):
    with pytest.raises(InputError, match=message):
        find(*arguments, **options)
