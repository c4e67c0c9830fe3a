"""Work lists that went through Label Studio, where people are account numbers."""

import pandas as pd
import pytest

from labnoise import InputError, as_annotations, plan
from tests.support.answers import items, tasks

ACCOUNTS = {"ann": 5, "bob": 3, "cyd": 2, "dee": 4}
PLAN = plan(tasks(60), gold=items("g", 40), team=list(ACCOUNTS), gold_items=10)
WORK = pd.concat(PLAN.lists.values(), ignore_index=True)


def as_json(work, accounts):
    result = [{"from_name": "answer", "value": {"choices": ["cat"]}}]
    return pd.DataFrame(
        {"id": at, "data": row, "annotations": [{"id": at, "completed_by": who, "result": result}]}
        for at, (row, who) in enumerate(zip(work.to_dict("records"), accounts, strict=True))
    )


def people(annotations):
    return pd.Series(annotations.annotator.decode(annotations.annotator.codes)).value_counts()


@pytest.mark.parametrize("accounts", [WORK["annotator"].map(ACCOUNTS), [1] * len(WORK)])
def test_people_keep_the_names_on_their_lists(accounts):
    read = as_annotations(as_json(WORK, accounts), key=PLAN.key)
    assert people(read).to_dict() == WORK["annotator"].value_counts().to_dict()
    assert read.progress.owed.empty
    assert set(read.texts) == set(WORK["text"])


def test_an_answer_to_a_colleagues_task_stays_its_authors():
    accounts = WORK["annotator"].map(ACCOUNTS)
    stray = WORK.index[~WORK["item"].isin(PLAN.lists["dee"]["item"])][0]
    accounts[stray] = ACCOUNTS["dee"]
    read = as_annotations(as_json(WORK, accounts), key=PLAN.key)
    assert people(read)["dee"] == len(PLAN.lists["dee"]) + 1
    assert read.progress.owed.empty


def test_tasks_that_the_export_leaves_out_are_owed():
    work = WORK[WORK["annotator"] != "dee"]
    read = as_annotations(as_json(work, work["annotator"].map(ACCOUNTS)), key=PLAN.key)
    assert read.progress.owed["annotator"].tolist() == ["dee"] * len(PLAN.lists["dee"])


def test_accounts_that_took_any_task_get_a_question():
    export = as_json(WORK, WORK.index % 4)
    with pytest.raises(InputError, match="did not keep to one person's list"):
        as_annotations(export, key=PLAN.key)
    read = as_annotations(export, key=PLAN.key, annotator="annotator")
    assert sorted(read.annotator.names) == list(ACCOUNTS)


def test_the_key_restores_the_names_that_a_flat_export_overwrites():
    flat = WORK.assign(id=WORK.index, annotation_id=WORK.index, lead_time=3.0)
    flat = flat.assign(
        annotator=WORK["annotator"].map(ACCOUNTS), answer=["dog", *["cat"] * (len(WORK) - 1)]
    )
    read = as_annotations(flat, key=PLAN.key)
    assert people(read).to_dict() == WORK["annotator"].value_counts().to_dict()
