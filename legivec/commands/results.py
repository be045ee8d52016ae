"""Commands that give out what was collected."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import legivec
from legivec.commands.options import Encoding, LabelMap, StudyPath, column_option
from study.errors import UserError
from study.io.spreadsheet import write_csv
from study.io.terminal import leaving_garbage_to_exit, say, say_next


def judgments(study: StudyPath) -> None:
    """Print the judgment table, a row per word judged."""
    table = legivec.judgments(study)
    write_csv(table, sys.stdout)
    if table.empty:
        say("There are no judgments yet.")
    say_next("serve" if table.empty else "report", study)


def labels(
    source: Annotated[
        Path, typer.Argument(metavar="STUDY|TABLE", help="A study to label, or a table of votes to count.")
    ],
    votes: Annotated[
        Path | None,
        typer.Option(help="Votes from elsewhere (worker,text_id,vote), in place of the study's own."),
    ] = None,
    method: Annotated[
        Literal["majority", "dawid-skene"], typer.Option(help="How votes become one label.")
    ] = "majority",
    replace: Annotated[
        bool, typer.Option("--replace", help="Let votes overrule the corpus's own labels.")
    ] = False,
    item_column: Annotated[str | None, column_option("the text's id")] = None,
    worker_column: Annotated[str | None, column_option("the worker's id")] = None,
    answer_column: Annotated[str | None, column_option("the vote")] = None,
    status_column: Annotated[str | None, column_option("approved or rejected")] = None,
    label_map: LabelMap = None,
    encoding: Encoding = None,
) -> None:
    """Turn sentiment votes into labels.

    Prints them as CSV, and puts them in the study's corpus.
    """
    from exports.votes import read_votes
    from legivec.labelling import count_table, label_from_file, label_from_own_votes
    from study.corpus.labels import parse_label_map

    columns = {
        "text_id": item_column,
        "worker": worker_column,
        "vote": answer_column,
        "status": status_column,
    }
    if source.is_dir() and not votes:
        if label_map or any(columns.values()):
            raise UserError("--label-map and the column options describe a file of votes. Pass --votes FILE.")
        label_from_own_votes(legivec.Study(source), method, replace)
        return
    study, mapping = legivec.Study(source) if votes else None, parse_label_map(label_map or "")
    cast = read_votes(votes or source, encoding, columns)
    say(cast.attrs["reading"])
    if study:
        label_from_file(study, cast, mapping, method, replace)
    else:
        count_table(source, cast, mapping, method)


@leaving_garbage_to_exit()
def release(
    study: StudyPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier release.")],
    ids_only: Annotated[
        bool,
        typer.Option("--ids-only", help="Give the texts' ids without the texts, as some sources require."),
    ] = False,
    lang: Annotated[
        str | None,
        typer.Option(metavar="en|ja", help="Language of the datasheet. Default: the study's, or en."),
    ] = None,
) -> None:
    """Write the data to publish, with a datasheet."""
    from analysis.report.release import write_release

    opened = legivec.Study(study)
    write_release(opened, out, ids_only, lang)
    opened.database.dispose()
    say_next("report", out)
