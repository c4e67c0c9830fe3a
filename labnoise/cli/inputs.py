"""The options that say what to read, shared by the commands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from labnoise import progress
from labnoise.errors import InputError

if TYPE_CHECKING:
    from labnoise.data.annotations.annotations import Annotations
    from labnoise.data.dataset.dataset import Dataset

TEAM_HEADERS = [["annotator"], ["worker"]]

GoldOption = Annotated[
    list[Path] | None, typer.Option(help="Trusted labels (item, label), or a plan's key.")
]


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """Flags that settle an ambiguous file."""

    sheet: Annotated[
        str | None, _option("NAME", "The sheet, if a workbook has several; or a,b or *.")
    ] = None
    encoding: Annotated[
        str | None, _option("NAME", "For text that is not Unicode, such as cp1251.")
    ] = None
    decimal: Annotated[str | None, _option("point|comma", "The decimal mark in 1,234.")] = None
    dates: Annotated[str | None, _option("day-first|month-first", "How to read 01/02/2024.")] = None
    spellings: Annotated[
        str | None, _option("merge|keep", "Whether labels such as a and A are one class.")
    ] = None

    def read(self, path: Path, *, headers: Sequence[Sequence[str]] = ()) -> Any:
        return self.settle(self.read_as_written(path, headers=headers))

    def read_as_written(self, path: Path, *, headers: Sequence[Sequence[str]] = ()) -> Any:
        """For cells that are copied or shown to people."""
        from labnoise.data.tables.reading import read_table

        return read_table(path, headers=headers, sheet=self.sheet, encoding=self.encoding)

    def settle(self, table: Any) -> Any:
        from labnoise.data.tables.columns import find_column
        from labnoise.data.tables.settle import settle

        roles = ("id", "group", "item", "annotator", "image")
        named = [getattr(self, role, None) for role in roles]
        ids = [find_column(table, name) for name in (*named, "id", "item") if name]
        return settle(table, decimal=self.decimal, dates=self.dates, keep=ids)

    def read_all(self, paths: list[Path] | None, **options: Any) -> list[Any]:
        """A table for each file, and for each table in a folder. `options` are `read_tables`'s."""
        from labnoise.data.tables.reading import read_tables

        options = {"sheet": self.sheet, "encoding": self.encoding, **options}
        return [self.settle(table) for table in read_tables(paths or (), **options)]


@dataclass(frozen=True, kw_only=True)
class LabelledFile(FileFormat):
    """Flags that say what the labels in a file mean."""

    classes: Annotated[
        str | None, _option("A,B,C", "The labels that may occur; end in ... to allow others.")
    ] = None
    missing: Annotated[
        list[str] | None, _option("A,B", "Labels that stand for no answer, such as N/A or -1.")
    ] = None

    @property
    def labels(self) -> dict[str, Any]:
        """As keywords."""
        missing = ",".join(self.missing) if self.missing else None
        return {"spellings": self.spellings, "classes": self.classes, "missing": missing}


@dataclass(frozen=True, kw_only=True)
class EncodedFile(LabelledFile):
    """Flags for images, and for pretrained encoders."""

    image: Annotated[str | None, _option("COL", "A column of images' paths or bytes.")] = None
    embed: Annotated[
        bool, typer.Option("--embed", help="Add a pretrained encoder's vectors of the text.")
    ] = False
    encoder: Annotated[
        list[str] | None, _option("MODEL", "Another encoder: a name on the hub, or a folder.")
    ] = None

    @property
    def encoders(self) -> dict[str, Any]:
        """As keywords."""
        return {"embed": self.embed, "encoder": self.encoder or ()}

    def is_folder_of_images(self, path: Path, label: str | None) -> bool:
        """If it is not, its column of labels must have been named."""
        from labnoise.data.images.folder import holds_images

        if self.image is None and holds_images(path):
            return True
        if label is None:
            raise InputError(f"Name the column of labels in {path} with --label.")
        return False


@dataclass(frozen=True, kw_only=True)
class DataSource(EncodedFile):
    data: Annotated[
        Path, typer.Argument(help="A table with a row per example, or a folder for each class.")
    ]
    label: Annotated[str | None, _option("COL", "The column of labels.")] = None
    annotator: Annotated[str | None, _option("COL", "The column of who gave each label.")] = None
    id: Annotated[str | None, _option("COL", "The column that names each row.")] = None
    group: Annotated[str | None, _option("COL", "Rows that belong together.")] = None
    ignore: Annotated[list[str] | None, _option("COL", "A column to leave out.")] = None
    use: Annotated[
        list[str] | None, _option("COL", "A column to learn from, though it would be left out.")
    ] = None
    probabilities: Annotated[
        str | None, _option("PREFIX", "Prefix of your own out-of-fold probability columns.")
    ] = None

    @property
    def paths(self) -> list[Path]:
        return [self.data]

    def load(self) -> "Dataset":
        from labnoise.data.dataset.dataset import Dataset

        options: dict[str, Any] = {
            "id": self.id,
            "group": self.group,
            "ignore": self.ignore or (),
            "use": self.use or (),
            "probabilities": self.probabilities,
            "annotator": self.annotator,
            **self.encoders,
            **self.labels,
        }
        progress.report("Reading the data")
        if self.is_folder_of_images(self.data, self.label):
            return Dataset.from_folder(self.data, self.label, **options)
        label = str(self.label)
        table = self.read_as_written(self.data, headers=[[label]])
        dataset = Dataset.from_table(self.settle(table), label, image=self.image, **options)
        return replace(dataset, table=table)


@dataclass(frozen=True, kw_only=True)
class AnnotationSource(LabelledFile):
    annotations: Annotated[
        list[Path], typer.Argument(help="Tables of answers, exports, or folders of them.")
    ]
    item: Annotated[str | None, _option("COL", "The column of items, or several: a,b.")] = None
    annotator: Annotated[
        str | None, _option("COL", "The column of annotators; or file, folder or sheet.")
    ] = None
    label: Annotated[
        str | None, _option("COL", "The column of labels, or the question in an export.")
    ] = None
    layout: Annotated[
        str | None, _option("NAME", "long, wide, transposed, counts, one-hot, lists or crosstab.")
    ] = None
    columns: Annotated[
        str | None, _option("A,B,C", "The columns of answers; also as r* or first..last.")
    ] = None
    where: Annotated[str | None, _option("COL=VALUE", "Read only those rows.")] = None
    blank: Annotated[str | None, _option("LABEL", "What an empty answer means.")] = None
    gold_column: Annotated[str | None, _option("COL", "A column of trusted labels.")] = None
    scale: Annotated[str | None, _option("SCALE", "nominal, ordinal, interval or ratio.")] = None
    order: Annotated[str | None, _option("A,B,C", "Ordinal labels, lowest first.")] = None
    key: Annotated[
        list[Path] | None, _option("FILE", "A plan's key, or the folder of its keys.")
    ] = None
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Count a person's every answer to an item.")
    ] = False
    prefer: Annotated[
        list[str] | None, _option("FILE", "A corrected list, whose answers beat the first one's.")
    ] = None
    batch_order: Annotated[
        str | None, _option("A,B,C", "Batches or versions, earliest first, if nothing else says.")
    ] = None

    @property
    def paths(self) -> list[Path]:
        return [*self.annotations, *(self.key or ())]

    def load(self, gold: list[Path] | None = None, **reading: Any) -> "Annotations":
        """`reading` has further keywords of `as_annotations`."""
        from labnoise.data.annotations.arguments import as_annotations
        from labnoise.data.annotations.gold_tables import GOLD_HEADERS
        from labnoise.data.annotations.layouts.choose import answer_headers, used_columns
        from labnoise.data.annotations.roles import Roles

        named = {"item": self.item, "annotator": self.annotator, "label": self.label}
        layout = {"layout": self.layout, "columns": self.columns, "where": self.where}
        read = partial(
            self.read_all,
            self.annotations,
            headers=answer_headers(**named),
            sheet=self.sheet or ("*" if self.annotator == "sheet" else None),
        )
        convert: Callable[..., Annotations] = partial(
            as_annotations,
            gold=self.read_all(gold, headers=GOLD_HEADERS),
            key=self.read_all(self.key, headers=GOLD_HEADERS),
            scale=self.scale,
            order=self.order or None,
            keep_repeats=self.keep_repeats,
            gold_column=self.gold_column,
            blank=self.blank,
            prefer=self.prefer or (),
            batch_order=self.batch_order,
            **named,
            **layout,
            **self.labels,
            **reading,
        )
        about = {"show": reading.pop("show", None), "has_tasks": bool(reading.pop("tasks", None))}
        about["has_key"] = bool(self.key)
        roles = Roles.of({**named, **reading, "gold": self.gold_column}, **layout, **about)
        annotations = convert(read(wanted=partial(used_columns, roles=roles)))
        # One of the columns that were skipped may explain either.
        looks_odd = annotations.has_many_repeats or annotations.is_unanimous
        return convert(read()) if looks_odd else annotations


@dataclass(frozen=True, kw_only=True)
class ReportedSource(AnnotationSource):
    """For the commands that list items, and give figures by subset."""

    by: Annotated[str | None, _option("COL", "Give figures for each value of this column.")] = None
    show: Annotated[
        list[str] | None, _option("COL", "What to show of an item, if not its likely text.")
    ] = None
    tasks: Annotated[
        list[Path] | None, _option("FILE", "The items' text or subsets, if the answers lack them.")
    ] = None

    @property
    def paths(self) -> list[Path]:
        return [*super().paths, *(self.tasks or ())]

    def load(self, gold: list[Path] | None = None, **reading: Any) -> "Annotations":
        tasks = self.read_all(self.tasks, headers=[[self.item or "item"]])
        return super().load(gold, by=self.by, show=self.show, tasks=tasks or None, **reading)
