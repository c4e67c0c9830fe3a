"""The options that `review` and `apply` share."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from labnoise.cli.find import CountOption, RuleOption
from labnoise.cli.inputs import DataSource
from labnoise.errors import InputError

if TYPE_CHECKING:
    from labnoise.data.dataset.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class ReviewSource(DataSource):
    # A list, or a second --verdicts would silently replace the first.
    sheets: Annotated[
        list[Path], typer.Option("--verdicts", metavar="FILE", help="The reviewer's sheet.")
    ]
    rule: RuleOption = "posterior"
    count: CountOption = None

    @property
    def verdicts(self) -> Path:
        if len(self.sheets) > 1:
            raise InputError(
                f"--verdicts takes one sheet here, not {len(self.sheets)}. Settle any "
                "disagreements on one of them, and name that one."
            )
        return self.sheets[0]

    @property
    def paths(self) -> list[Path]:
        from labnoise.cleaning.sheets.files import record_path

        return [self.data, self.verdicts, record_path(self.verdicts)]

    @property
    def finder(self) -> dict[str, Any]:
        return {"rule": self.rule, "count": self.count}

    def cache_key(self, dataset: "Dataset") -> str:
        from labnoise.cleaning.review.finder_output import cache_key

        return cache_key(self.data, dataset.images, replace(self, data=Path(), sheets=[]))

    def load(self) -> "Dataset":
        dataset = super().load()
        # Without ids rows go by position, and an image's digest shows if they have moved.
        if dataset.ids is None and dataset.images is None:
            raise InputError("Verdicts refer to rows by id. Name the column of ids with --id.")
        return dataset
