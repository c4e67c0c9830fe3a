"""The `labnoise` command. Commands import their work when they run, to keep `--help` quick."""

import io
import sys
from importlib import import_module

import typer

from labnoise.cli.groups import with_groups
from labnoise.errors import InputError

COMMANDS = (
    "lab", "find", "review", "apply", "audit",
    "agreement", "consensus", "annotators", "plan", "monitor", "reassign", "timing",
)  # fmt: skip


def build_app(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_about)
    for name in commands:
        app.command(name)(with_groups(import_module(f"labnoise.cli.{name}").command))
    return app


def _about() -> None:
    """Make label quality something you test.

    Exit 0 is success, 1 a quality check that failed, 2 bad input or usage.
    """


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    named = tuple(name for name in arguments[:1] if name in COMMANDS)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app(named or COMMANDS)(arguments, prog_name="labnoise")
    except (InputError, OSError) as error:
        from labnoise.report.terminal import visible

        lines = error.lines if isinstance(error, InputError) else [str(error)]
        print("Error:", "\n".join(map(visible, lines)), file=sys.stderr)
        sys.exit(2)
