"""The public sets with several answers per item, and how results on them are scored."""

from functools import cache

import numpy as np
import pandas as pd

CATEGORICAL = (
    "adult_content", "bluebirds", "dog", "face", "fact_eval", "leaves16", "product",
    "reuters", "rte", "sentiment_amt", "trec", "weather_amt", "web", "zencrowd",
)  # fmt: skip
NUMERIC = ("affect_emotions", "movie_ratings")
# These played no part in the design of the default.
HELD_OUT = ("amazon_isbook", "leaves6", "music_genre", "sentiment_polarity")
MAX_BELOW_VOTE = 0.015
MIN_TO_RANK = 10


@cache
def read(data, name):
    """The answers, and the true label by item."""
    if name in HELD_OUT:
        folder = data / "features" / name
        truth = pd.read_parquet(folder / "data.parquet", columns=["id", "truth"]).set_index("id")
    else:
        folder = data / "crowd" / name
        truth = pd.read_csv(folder / "truth.csv.gz", index_col="item")
    return pd.read_csv(folder / "annotations.csv.gz"), truth.iloc[:, 0]


def peers_vote(data):
    """The accuracy of crowd-kit's majority vote on each set."""
    return pd.read_csv(data / "peers-consensus.tsv", sep="\t", index_col="name")["majority"]


def scores(labels, confidence, truth):
    """Accuracy, and the expected calibration error over ten equal bins. Series are by item."""
    items = truth.index.intersection(labels.index)
    right, sure = labels[items] == truth[items], confidence[items].to_numpy()
    bins = np.minimum((sure * 10).astype(int), 9)
    return right.mean(), abs(np.bincount(bins, sure - right)).sum() / len(items)


def ranking(skills, answers, truth):
    """Spearman's correlation with true accuracy, among people with enough answers to know it."""
    known = answers[answers["item"].isin(truth.index)]
    right = (known["label"] == known["item"].map(truth)).groupby(known["annotator"])
    return right.mean()[right.size() >= MIN_TO_RANK].corr(skills, method="spearman")
