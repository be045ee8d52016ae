"""The one definition of `legivec report` and `python -m analysis.report`."""

from pathlib import Path
from typing import Annotated

import typer

from study.errors import listed
from study.io.terminal import leaving_garbage_to_exit, say, say_next
from study.tasks import TaskName


@leaving_garbage_to_exit()
def run(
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
    """Write report.html, report.json, tables and figures, and print the main results."""
    from analysis.report.composing import Report
    from analysis.report.files import write_report
    from analysis.report.loading import load_inputs
    from analysis.report.names import check_names, paper_names, parse_names
    from analysis.report.terminal import print_summary
    from analysis.report.wording import Wording, report_language

    inputs = load_inputs(source, encoding, task)
    language = report_language(lang, inputs.language)
    names = inputs.settings.names | parse_names(name or ())
    report = Report.of(inputs, round_)
    if inputs.study:
        inputs.study.database.dispose()
    conditions = report.findings.condition_names
    check_names(names, conditions)
    document = report.document(language, names)
    for_paper = paper_names(names, conditions, Wording(language))
    paper = report.document(language, for_paper)
    page = write_report(report.stored(), document, paper, out or inputs.folder)
    print_summary(document)
    if unknown := sorted(names.keys() - {*conditions, *paper_names({}, (), Wording(language))}):
        say(f"No condition is called {listed(unknown)}, so its display name is not used.")
    if undrawn := sorted(set().union(*(figure.chart.wide.undrawn for figure in paper.figures))):
        say(
            f"The PDF figures show a box for {listed(undrawn, 8)}, as matplotlib knows no font with them. "
            "Install one, such as Noto Sans CJK, and delete matplotlib's fontlist file so that it is found."
        )
    # Only here: the files are meant to be passed on, so they name no worker.
    if len(flagged := inputs.quality.loc[inputs.quality["flags"] != "", "worker"]):
        say(f"Flagged workers: {listed(flagged)}")
    if report.findings.missing:
        say(f"Wrote {page}")
        say_next(report.findings.missing[0], source)
    else:
        say(f"Next: open {page}")
