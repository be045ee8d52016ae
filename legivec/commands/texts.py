"""legivec texts"""

import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from legivec.commands.options import StudyPath
from study.io.terminal import say, say_next


class TextsFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


def run(
    study: StudyPath,
    format_: Annotated[
        TextsFormat,
        typer.Option("--format", help="csv is safe to open in a spreadsheet; jsonl is exact, for programs."),
    ] = TextsFormat.CSV,
) -> None:
    """Print the corpus, with each text's id, label, split and other columns."""
    from study.corpus.storage import load_other_columns
    from study.folder import Study
    from study.io.spreadsheet import escape_formula, write_csv

    opened = Study(study)
    corpus = opened.corpus()
    table = corpus.join(load_other_columns(opened.corpus_path, corpus["text_id"]))
    if format_ is TextsFormat.JSONL:
        sys.stdout.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_dict("records"))
    else:
        write_csv(table, sys.stdout)
        if escaped := sum(escape_formula(text) != text for text in corpus["text"]):
            say(
                f"Texts that got a leading ' for spreadsheets: {escaped:,}. --format jsonl leaves them as is."
            )
    say_next("design", study, "--scores", "NAME=FILE")
