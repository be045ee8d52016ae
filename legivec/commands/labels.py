"""legivec labels"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding, LabelMap, column_option
from study.errors import UserError
from study.io.terminal import say


class VoteCounting(StrEnum):
    MAJORITY = "majority"
    DAWID_SKENE = "dawid-skene"


def run(
    source: Annotated[
        Path, typer.Argument(metavar="STUDY|TABLE", help="A study to label, or a table of votes to count.")
    ],
    votes: Annotated[
        Path | None,
        typer.Option(help="Votes from elsewhere (worker,text_id,vote), in place of the study's own."),
    ] = None,
    method: Annotated[VoteCounting, typer.Option(help="How votes become one label.")] = VoteCounting.MAJORITY,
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
    """Turn sentiment votes into labels, print them as CSV, and put them in the study's corpus."""
    from exports.votes import read_votes
    from legivec.labelling import count_table, label_from_file, label_from_own_votes
    from study.corpus.labels import parse_label_map
    from study.folder import Study

    columns = {
        "text_id": item_column,
        "worker": worker_column,
        "vote": answer_column,
        "status": status_column,
    }
    if source.is_dir() and not votes:
        if label_map or any(columns.values()):
            raise UserError("--label-map and the column options describe a file of votes. Pass --votes FILE.")
        label_from_own_votes(Study(source), method.value, replace)
        return
    study, mapping = Study(source) if votes else None, parse_label_map(label_map or "")
    cast = read_votes(votes or source, encoding, columns)
    say(cast.attrs["reading"])
    if study:
        label_from_file(study, cast, mapping, method.value, replace)
    else:
        count_table(source, cast, mapping, method.value)
