"""The `legivec` command."""

import sys
from collections.abc import Iterable
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from legivec import __version__
from study.io.terminal import run_program

# What `--help` lists: each stage's module in legivec.commands, and its commands, which are functions there.
STAGES = {
    "A first study": ("first_study", ["demo", "init", "train", "design", "serve", "report"]),
    "Texts and methods": (
        "methods",
        ["texts", "suggest", "explain", "weights", "name", "vectors", "evaluate"],
    ),
    "Planning a round": ("planning", ["power", "wording", "preview", "judge"]),
    "Collecting judgments": ("collecting", ["export", "import", "links", "status", "erase"]),
    "Results": ("results", ["judgments", "labels", "release"]),
    "Analysing posts": ("analysing", ["concepts", "explore", "rank"]),
}
COMMANDS = {name: module for module, names in STAGES.values() for name in names}


class _ByStage(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for stage, (_, names) in STAGES.items():
            rows = [(name.ljust(width), self.commands[name].get_short_help_str(80)) for name in names]
            with formatter.section(stage):
                formatter.write_dl(rows)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"legivec {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Measure whether people can read an embedding."""


def make_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="legivec",
        cls=_ByStage,
        callback=_program,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in commands:
        module = import_module(f"legivec.commands.{COMMANDS[name]}")
        app.command(name)(getattr(module, f"{name}_" if iskeyword(name) else name))
    return app


def main() -> None:
    # Setting up the other commands would only delay the one that was asked for.
    app = make_app(COMMANDS.keys() & sys.argv[1:2] or COMMANDS)
    run_program(lambda: app(prog_name="legivec"))
