"""legivec weights"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding, StudyPath, column_option
from study.errors import plural
from study.io.terminal import say, say_next
from study.methods.model_names import ModelName


def run(
    study_path: StudyPath,
    condition: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="MODEL, MODEL:READOUT, lookup, encoder, or a name from design --scores."
        ),
    ] = ModelName.SEEDED_DBOW.value,
    input_file: Annotated[
        Path | None,
        typer.Option(
            "--input", metavar="FILE", help="Other texts, in any layout that init reads. Default: the corpus."
        ),
    ] = None,
    text_column: Annotated[str | None, column_option("the texts of --input")] = None,
    id_column: Annotated[str | None, column_option("their ids")] = None,
    encoding: Encoding = None,
) -> None:
    """Print a method's matrix as CSV: text_id, then a column for each feature word."""
    from embeddings.methods import open_method
    from embeddings.methods.output import write_weights
    from study.corpus.reading import read_texts
    from study.folder import Study

    study = Study(study_path)
    method = open_method(study, condition)
    if input_file:
        texts = read_texts(input_file, study.language, encoding, text_column, id_column)
    else:
        texts = study.corpus()
    empty = write_weights(method, texts, in_corpus=not input_file, target=sys.stdout)
    readout = f", readout {method.condition.readout}" if method.condition.model else ""
    size = f"{plural(len(texts), 'text')} × {plural(len(method.feature_words), 'feature word')}"
    say(f"{condition}{readout}: {size}.")
    if empty:
        say(f"Rows without a word: {empty:,}.")
    say_next("design", study_path, "--conditions", f"{condition},control")
