"""Put tables from several files under one another."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from labnoise.data.tables.cells import TEXT, as_text
from labnoise.data.tables.origin import set_origin


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """All the rows. A column whose type differs by table becomes text, so no id is rounded."""
    if len(tables) == 1:
        return tables[0].reset_index(drop=True)
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table.columns):
        parts = [table.get(name, pd.Series(index=table.index, dtype=TEXT)) for table in tables]
        types: set[Any] = {part.dtype for part in parts if part.notna().any()} or {TEXT}
        if len(types) > 1 or any(dtype == "category" for dtype in types):
            parts = [as_text(part) for part in parts]
        else:
            (dtype,) = types
            if str(dtype).startswith(("int", "uint", "bool")) and any(p.hasnans for p in parts):
                dtype = object
            parts = [part.astype(dtype) for part in parts]
        columns[name] = pd.concat(parts, ignore_index=True)
    whole = pd.DataFrame(columns)
    set_origin(whole, tables[0], path=None, lines=None)
    return whole
