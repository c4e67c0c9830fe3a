"""The options that say where a result goes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from labnoise.errors import InputError
from labnoise.result import Result


@dataclass(frozen=True)
class Output:
    out: Annotated[
        Path | None, typer.Option(help="Write the main table here; the extension is the format.")
    ] = None
    html: Annotated[Path | None, typer.Option(help="Write a self-contained report here.")] = None
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False

    def check(self, inputs: Iterable[Path]) -> None:
        """Call before the work starts, so that a bad destination wastes no time."""
        from labnoise.data.tables.writing import check_destination, check_table_format

        sources = list(inputs)
        if self.out and self.html and self.out.resolve() == self.html.resolve():
            raise InputError("--out and --html name the same file. Give each its own.")
        if self.out:
            check_table_format(self.out)
        for path in filter(None, (self.out, self.html)):
            check_destination(path, inputs=sources)

    def emit(self, result: Result, table: Any = None) -> None:
        """Write the files and print the summary. `table` is `result.frame` unless given."""
        from labnoise.data.tables.writing import replacing, write_table
        from labnoise.report.json import as_json_text
        from labnoise.report.terminal import show

        if self.out:
            write_table(result.frame if table is None else table, self.out)  # type: ignore[attr-defined]
            typer.echo(f"Wrote {self.out}", err=True)
        if self.html:
            with replacing(self.html) as draft:
                draft.write_text(result.to_html(), encoding="utf-8")
            typer.echo(f"Wrote {self.html}", err=True)
        if self.json:
            print(as_json_text(result))
        else:
            show(result)
