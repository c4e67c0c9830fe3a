"""The flags with which `review` and `audit` show their sheet in the browser."""

from typing import Annotated

import typer

from labnoise.errors import InputError

ServeOption = Annotated[bool, typer.Option("--serve", help="Give the verdicts in the browser.")]
PortOption = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, max=65535, help="For --serve; by default any free one."),
]


def check_port(serve: bool, port: int | None) -> None:
    if port is not None and not serve:
        raise InputError("--port is for the page. Add --serve.")
