"""The work lists of a hand-over, with each item's content copied from the lists that it was on."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from labnoise.data.annotations.keys import Keys
from labnoise.data.tables.cells import as_text, trimmed
from labnoise.data.tables.columns import find_column, folded_name
from labnoise.data.tables.reading import read_tables
from labnoise.errors import InputError
from labnoise.labelling.plan.content import RENAMED
from labnoise.labelling.plan.files import batch_folder

OWN_COLUMNS = ("item", "annotator", "label")


def new_lists(
    moved: pd.DataFrame, keys: Keys, lists: Sequence[pd.DataFrame], out_dir: str | Path | None
) -> tuple[dict[str, pd.DataFrame], Sequence[str]]:
    """Each person's list, and the classes to offer. `moved` has `batch`, `row` and `to`."""
    if moved.empty:
        return {}, ()
    moved = moved.assign(id=as_text(keys.table["item"]).array[moved["row"].to_numpy()])
    parts = []
    for batch, rows in moved.groupby("batch", sort=False):
        folder = None if out_dir is None else batch_folder(Path(out_dir), str(batch))
        stored = read_tables(folder, headers=[OWN_COLUMNS]) if folder and folder.is_dir() else []
        content = _content([*lists, *stored], rows["id"])
        if n_lost := (~rows["id"].isin(content.index)).sum():
            raise InputError(
                f"No list in {folder or '`lists`'} has {n_lost:,} of the items of {batch}. Put its"
                " lists back, or run its `plan` again, which writes those that are missing."
            )
        own = pd.DataFrame({"item": rows["id"], "annotator": rows["to"], "label": None})
        parts.append(own.join(content, on="item"))
    # The ids are random, so this order says nothing of what is gold.
    work = pd.concat(parts).sort_values("item")
    by_person = {str(name): rows.reset_index(drop=True) for name, rows in work.groupby("annotator")}
    offer = keys.offers.get(moved["batch"].iloc[-1])
    return by_person, offer.classes if offer else ()


def _content(lists: Sequence[pd.DataFrame], ids: pd.Series) -> pd.DataFrame:
    """By id. Whatever a person has added to their list, such as notes, stays behind."""
    parts = []
    for table in lists:
        if (name := find_column(table, "item")) is not None:
            is_blank = trimmed(table.get(find_column(table, "label"), table[name])).isna().all()
            parts.append((is_blank, table.set_index(trimmed(table[name]))))
    parts = [(is_blank, table) for is_blank, table in parts if table.index.isin(ids).any()]
    if not parts:
        return pd.DataFrame()
    tables = [table for _, table in sorted(parts, key=lambda part: not part[0])]
    shown = [
        name
        for name in tables[0].columns
        if folded_name(name) not in (*OWN_COLUMNS, *RENAMED) and all(name in x for x in tables)
    ]
    content = pd.concat(
        [pd.DataFrame({x: as_text(one[x]) for x in shown}, one.index) for one in tables]
    )
    return content[~content.index.duplicated()]
