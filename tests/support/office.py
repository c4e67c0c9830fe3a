"""A team's folder, run through the command line, with people who fill in their lists."""

from pathlib import Path

import pandas as pd

from labnoise import read_table
from tests.support.answers import answered, items

KEY = ("--key", "gold-private/keys")


class Office:
    """Works in the current folder. `truth` has each text's label, before any rule `changes` it."""

    def __init__(self, cli, team, n_gold=400):
        self.cli, self.gold = cli, _numbered(items("g", n_gold))
        self.truth = dict(zip(self.gold["text"], self.gold["label"], strict=True))
        self.changes = {}
        self.gold.to_csv("gold.csv", index=False)
        pd.DataFrame({"annotator": team}).to_csv("team.csv", index=False)

    def tasks(self, name, count=40):
        table = _numbered(items(f"{name}-", count))
        self.truth |= dict(zip(table["text"], table["label"], strict=True))
        table.drop(columns="label").to_csv(f"{name}.csv", index=False)
        return f"{name}.csv"

    def plan(self, tasks, *more, team="team.csv"):
        return self.cli(
            "plan", tasks, "--gold", "gold.csv", "--team", team, "--out-dir", "lists", *more
        )

    def run(self, command, *more):
        return self.cli(command, "lists", *KEY, *more)

    def reassign(self, *more):
        return self.run("reassign", "--out-dir", "lists", *more)

    def fill(self, batch, *, late=(), wrong_on=()):
        """Everyone but the `late` answers right, except on the labels `wrong_on`."""
        for path in sorted(Path("lists", batch).iterdir()):
            work = read_table(path)
            if path.stem not in late and work["label"].isna().all():
                truth = self.right_labels(work)
                work.assign(label=answered(truth, ~truth.isin(wrong_on))).to_csv(path, index=False)

    def right_labels(self, table):
        return table["text"].map(self.truth).replace(self.changes)

    def statuses(self, *more):
        batches = self.run("monitor", "--json", *more).json["batches"]
        return {str(one["batch"]): one["status"] for one in batches}

    def people(self, batch):
        return sorted(path.stem for path in Path("lists", batch).iterdir())

    def edit_team(self, add=(), remove=(), path="team.csv"):
        team = pd.concat([pd.read_csv(path), pd.DataFrame({"annotator": add}, dtype=object)])
        team[~team["annotator"].isin(remove)].to_csv(path, index=False)


def _numbered(table):
    """Each text is then the only one of its kind, without saying which table it is from."""
    codes = pd.util.hash_pandas_object(table["item"], index=False) % 10**9
    return table.assign(text=table["text"] + " " + codes.astype(str))
