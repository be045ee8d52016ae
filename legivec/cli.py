"""The `legivec` command."""

from importlib import import_module

import typer

from study.io.terminal import run_program

COMMANDS = (
    *("demo", "init", "texts", "suggest", "train", "explain", "vectors", "weights", "evaluate"),
    *(
        "power",
        "name",
        "design",
        "wording",
        "preview",
        "judge",
        "serve",
        "status",
        "links",
        "erase",
        "export",
        "import",
    ),
    *("judgments", "labels", "report", "release", "explore", "rank", "concepts"),
)

app = typer.Typer(
    help="Measure whether people can read an embedding.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name in COMMANDS:
    app.command(name)(import_module(f"legivec.commands.{name}").run)


def main() -> None:
    run_program(app)
