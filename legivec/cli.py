"""The `legivec` command."""

from importlib import import_module
from importlib.util import find_spec

import typer

from study.terminal import run_program

COMMANDS = (
    "demo init texts train explain design power preview serve status links erase export import judgments labels "
    "evaluate report explore rank vectors"
).split()

app = typer.Typer(
    help="Measure whether people can read an embedding.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name in COMMANDS:
    if find_spec(f"legivec.commands.{name}"):
        app.command(name)(import_module(f"legivec.commands.{name}").run)


@app.callback()
def _options() -> None:
    pass


def main() -> None:
    run_program(app)
