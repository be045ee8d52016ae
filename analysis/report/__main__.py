"""The one definition of `legivec report` and `python -m analysis.report`."""

from pathlib import Path
from typing import Annotated

import typer

from study.errors import UserError
from study.io.terminal import leaving_garbage_to_exit, run_program, say, say_next
from study.tasks import TaskName


@leaving_garbage_to_exit()
def report_command(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="STUDY|TABLE", help="A study folder, a release, or a file with a judgment table."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: STUDY/report, or NAME-report."),
    ] = None,
    round_: Annotated[
        str | None,
        typer.Option(
            "--round",
            metavar="N",
            help="Lead with this round and the earlier ones that match it. Default: the latest judged.",
        ),
    ] = None,
    task: Annotated[
        TaskName | None, typer.Option(help="What a table's judges were asked. Default: relatedness.")
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION=NAME", help="A display name, beyond those in [report]. Repeatable."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="en|ja", help="Language of the report. Default: the study's, or en.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Encoding of the table, such as cp932. Default: detect.")
    ] = None,
) -> None:
    """Write the report, with its tables and figures."""
    from analysis.report.render import print_first_page
    from analysis.report.writeup import report

    names = dict(map(_display_name, name or ()))
    result = report(source, out=out, round=round_, task=task, name=names, lang=lang, encoding=encoding)
    print_first_page(result.document)
    for warning in result.warnings:
        say(warning)
    if missing := result.data["missing"]:
        say(f"Wrote {result.path}")
        say_next(missing[0], source)
    else:
        say(f"Next: open {result.path}")


def _display_name(option: str) -> tuple[str, str]:
    condition, _, shown = (part.strip() for part in option.partition("="))
    if not (condition and shown):
        raise UserError(f"--name takes CONDITION=NAME, such as seeded-dbow=Ours, and not {option[:40]}.")
    return condition, shown


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command()(report_command)
    run_program(app)
