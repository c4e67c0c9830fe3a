"""What the page shows of a row. In an audit, that is no more than its sheet and its picture."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from labnoise.cleaning.find.rows import arrange
from labnoise.cleaning.live.lines import Line
from labnoise.cleaning.live.live_sheet import LiveSheet
from labnoise.cleaning.review.review import Review
from labnoise.cleaning.sheets.ids import ids_of
from labnoise.cleaning.sheets.sheet import NUMBER, VERDICT
from labnoise.data.dataset.readable import names_of_columns, readable_columns
from labnoise.data.dataset.vector_columns import without_skipped
from labnoise.data.tables.coded import GAP
from labnoise.models.pretrained.encoding import with_pretrained
from labnoise.report.pictures import picture_file
from labnoise.report.row_content import cell_text, pictures
from labnoise.report.wording import one_line
from labnoise.server.columns import most_telling_first, usual_values
from labnoise.stats.arrays import Floats, Ints

N_SIMILAR, CELLS_IN_A_LINE = 6, 4
LARGE_SIDE, SMALL_SIDE = 1_280, 240
LONG_TEXT = 60


class Cards:
    def __init__(self, sheet: LiveSheet) -> None:
        self._sheet, self._dataset = sheet, sheet.dataset
        self._ids = ids_of(sheet.dataset)
        self.has_pictures = pictures(sheet.dataset, np.zeros(1, int)) is not None
        self.has_similar = isinstance(sheet.result, Review) and bool(
            sheet.result.finder_output.graph
        )
        self._texts = [column.name for column in sheet.dataset.columns if column.use == "text"]
        self._table = self._blind_columns() if sheet.is_blind else self._telling_columns()
        self._usual: dict[str, dict[str, object]] = {}

    def card(self, line: Line) -> dict[str, Any]:
        cells = self._cells(line.row)
        texts = {n: cell for n, cell in cells.items() if n in self._texts or len(cell) > LONG_TEXT}
        words = list(self._sheet.words.values())[:-2]
        usual = {
            name: self._usual_of(name) for name in (line.label, line.suggested) if name in words
        }
        return {
            "id": None if self._sheet.is_blind else str(self._ids.iloc[line.row]),
            "texts": list(texts.items()),
            "compared": list(usual),
            "columns": [
                [name, cell, *(_text(values.get(name)) for values in usual.values())]
                for name, cell in cells.items()
                if name not in texts
            ],
        }

    def excerpt(self, row: int) -> str:
        cells = list(self._cells(row).items())[:CELLS_IN_A_LINE]
        return one_line(", ".join(x if n in self._texts else f"{n} {x}" for n, x in cells if x))

    def similar(self, line: Line) -> list[dict[str, Any]]:
        """The nearest labelled rows, each with its verdict if it has one."""
        points, codes = self._points_and_codes
        distances = np.einsum("ij,ij->i", points, points) - 2 * points @ points[line.row]
        distances[codes == GAP] = distances[line.row] = np.inf
        verdicts = {other.row: other.verdict for other in self._sheet.lines}
        return [
            {
                "row": row,
                "excerpt": self.excerpt(row),
                "label": self._sheet.words[int(codes[row])],
                "verdict": verdicts.get(row),
            }
            for row in np.argsort(distances, kind="stable")[:N_SIMILAR].tolist()
            if distances[row] < np.inf
        ]

    def picture(self, row: int, *, is_small: bool) -> tuple[str, bytes] | None:
        found = pictures(self._dataset, np.array([row]))
        return picture_file(found[0], SMALL_SIDE if is_small else LARGE_SIDE) if found else None

    @cached_property
    def _points_and_codes(self) -> tuple[Floats, Ints]:
        dataset = without_skipped(with_pretrained(self._dataset))
        rows = arrange(dataset)
        return rows.in_input_order(rows.embedding.points), dataset.labels.codes

    def _cells(self, row: int) -> dict[str, str]:
        return {str(name): _text(cells.iloc[row]) for name, cells in self._table.items()}

    def _usual_of(self, name: str) -> dict[str, object]:
        if name not in self._usual:
            code = next(code for code, word in self._sheet.words.items() if word == name)
            table = self._table.drop(columns=self._texts, errors="ignore")
            self._usual[name] = usual_values(table, self._dataset.labels.codes == code)
        return self._usual[name]

    def _telling_columns(self) -> pd.DataFrame:
        table, images = readable_columns(self._dataset, self._sheet.show), self._dataset.images
        if self._sheet.show:
            return table
        if self.has_pictures and images is None:  # the columns are its pixels
            return table[[]]
        texts = [name for name in table.columns if name in self._texts]
        others = most_telling_first(table.drop(columns=texts), self._dataset.labels.codes)
        return table[texts + others]

    def _blind_columns(self) -> pd.DataFrame:
        verdicts, images = self._sheet.verdicts, self._dataset.images
        assert verdicts.record is not None
        shown = verdicts.record.rounds[-1].facts.get("shown", verdicts.sheet.columns)
        there = names_of_columns(self._dataset)
        hidden = (
            self._ids.name,
            self._dataset.label_column,
            NUMBER,
            VERDICT,
            images and images.column,
        )
        names = [name for name in shown if name in there and name not in hidden]
        if names or self.has_pictures or verdicts.record.hides_ids:
            return readable_columns(self._dataset, names)[names]
        return self._ids.to_frame()  # by which the reviewer looks the row up


def _text(cell: Any) -> str:
    return "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else cell_text(cell)
