"""A table with ids, whose split the first release drew by position."""

import numpy as np
import pandas as pd
import pytest

from labnoise import Dataset, Lab

rng = np.random.default_rng(0)
table = pd.DataFrame({"id": range(600), "x": rng.normal(size=600), "z": rng.normal(size=600)})
table["y"] = np.where(table["x"] + rng.normal(size=600) > 0, "yes", "no")
lab = Lab(Dataset.from_table(table, "y"), name="table", models=["knn15"], rates=[0, 0.2], seeds=3)


@pytest.mark.parametrize("case", lab.cases(), ids=str)
def test_case(case, baseline):
    baseline.check(lab.run_case(case))
