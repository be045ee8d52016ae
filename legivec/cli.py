"""The `legivec` command."""

import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from legivec import __version__
from study.io.terminal import run_program

# What `--help` lists. A command is the function `run` in the file of its name.
STAGES = {
    "A first study": {
        "demo": "Try a five-minute study on sample posts.",
        "init": "Make a study from a file of texts.",
        "train": "Train the seeded models and their random twins.",
        "design": "Sample texts and freeze what judges will see.",
        "serve": "Serve the judges' pages and your dashboard.",
        "report": "Write the report, with its tables and figures.",
    },
    "Texts and methods": {
        "texts": "Print the corpus.",
        "suggest": "Suggest corpus words to add to each concept.",
        "explain": "Show the feature words of a text.",
        "weights": "Print a method's matrix.",
        "name": "Name the dimensions of any matrix from the corpus.",
        "vectors": "Export a model's word vectors.",
        "evaluate": "Run the papers' experiments on the models.",
    },
    "Planning a round": {
        "power": "Advise on a study's size and cost.",
        "wording": "Translate or reword what workers read.",
        "preview": "Let a sentence encoder try the round for free.",
        "judge": "Let a language model answer a round.",
    },
    "Collecting judgments": {
        "export": "Write the tasks for a crowd platform.",
        "import": "Read a crowd platform's results.",
        "links": "Print a personal link for each worker.",
        "status": "Show progress, live rates and workers.",
        "erase": "Erase a worker and their answers.",
    },
    "Results": {
        "judgments": "Print the judgment table.",
        "labels": "Turn sentiment votes into labels.",
        "release": "Write the data to publish, with a datasheet.",
    },
    "Analysing posts": {
        "concepts": "Find what sets groups of posts apart.",
        "explore": "Read, rank and plot posts in the browser.",
        "rank": "Print posts ranked along a concept.",
    },
}
COMMANDS = {name: summary for stage in STAGES.values() for name, summary in stage.items()}


class _ByStage(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for stage, commands in STAGES.items():
            with formatter.section(stage):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])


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
        app.command(name, short_help=COMMANDS[name])(import_module(f"legivec.commands.{name}").run)
    return app


def main() -> None:
    # Setting up the other commands would only delay the one that was asked for.
    app = make_app(COMMANDS.keys() & sys.argv[1:2] or COMMANDS)
    run_program(lambda: app(prog_name="legivec"))
