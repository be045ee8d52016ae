"""legivec explain"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from legivec.commands.options import Encoding, StudyPath, column_option
from study.errors import UserError, listed
from study.io.terminal import leaving_garbage_to_exit, say, say_next

if TYPE_CHECKING:
    from embeddings.readouts.rankings import Rankings
    from study.folder import Study

_DRIVERS = 3
_METHOD_BATCH = 20_000
_SWITCH_SECONDS = 0.0002


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"


def run(
    study_path: StudyPath,
    texts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEXT]...", help="Texts, each in quotes. A single word also gets its neighbours."
        ),
    ] = None,
    input_file: Annotated[
        Path | None,
        typer.Option("--input", metavar="FILE", help="A file of texts, in any layout that init reads."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A model, with or without a readout. Default: seeded-dbow:blended.")
    ] = None,
    readout: Annotated[
        str | None,
        typer.Option(help="blended, mapped, centred or paper. Default: the model's own."),
    ] = None,
    condition: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Any condition of a design, such as lookup or encoder, in place of a model.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Feature words for each text.")] = 10,
    output_format: Annotated[
        Format, typer.Option("--format", help="csv has the columns text_id, rank, word and weight.")
    ] = Format.TABLE,
    drivers: Annotated[
        bool,
        typer.Option("--drivers", help="Add to the CSV the words of the text that drive each feature word."),
    ] = False,
    text_column: Annotated[str | None, column_option("the texts of --input")] = None,
    id_column: Annotated[str | None, column_option("their ids")] = None,
    encoding: Encoding = None,
) -> None:
    """Show the feature words that a model gives for texts."""
    from embeddings.readouts.rankings import write_csv, write_tables
    from embeddings.readouts.reader import describe_word, open_reader
    from study.folder import Study

    study = Study(study_path)
    if bool(texts) == bool(input_file):
        raise UserError("Give texts in quotes or --input FILE, one or the other.")
    if condition and (model or readout or drivers):
        raise UserError("--condition stands in place of --model and --readout, and has no --drivers.")
    with nullcontext() if condition else _tuned_for_batches():
        reader = None if condition else open_reader(study, model, readout)
        if input_file:
            text_ids, texts = _read_input(input_file, study, encoding, text_column, id_column)
        else:
            text_ids, texts = _number_typed(texts or [])
        as_table = output_format is Format.TABLE
        if reader:
            name = reader.name
            batches = reader.rankings(texts, top, _DRIVERS * (drivers or as_table), unknown=as_table)
        else:
            name = str(condition)
            batches = _method_rankings(study, name, texts, top)
        if as_table:
            more_lines = partial(describe_word, reader, top) if reader else None
            unexplained = write_tables(text_ids, texts, batches, sys.stdout, more_lines)
        else:
            unexplained = write_csv(text_ids, batches, drivers, sys.stdout)
    if unexplained:
        say(f"No feature words for text {listed(unexplained)}: {name} knows none of the words.")
    say(f"Condition {name}.")
    say_next("design", study_path)


@contextmanager
def _tuned_for_batches() -> Iterator[None]:
    from threadpoolctl import threadpool_limits

    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)  # the threads that infer need Python's lock often but briefly
    try:
        # Batches make millions of lists and no cycles. BLAS's threads would only compete with ours.
        with leaving_garbage_to_exit(), threadpool_limits(1, "blas"):
            yield
    finally:
        sys.setswitchinterval(usual)


def _read_input(
    file: Path, study: "Study", encoding: str | None, text_column: str | None, id_column: str | None
) -> tuple[list[str], list[str]]:
    from study.corpus.reading import read_texts

    table = read_texts(file, study.language, encoding, text_column, id_column)
    return table["text_id"].tolist(), table["text"].tolist()


def _number_typed(texts: list[str]) -> tuple[list[str], list[str]]:
    # Under an ASCII locale, Python hands over other characters as escaped bytes.
    decoded = [text.encode(errors="surrogateescape").decode(errors="replace") for text in texts]
    return [str(number) for number in range(1, len(texts) + 1)], decoded


def _method_rankings(study: "Study", name: str, texts: list[str], top: int) -> Iterator["Rankings"]:
    from embeddings.methods import open_method
    from embeddings.readouts.rankings import Rankings
    from study.methods.method import top_columns

    method = open_method(study, name)
    top = min(top, len(method.feature_words))
    parts = (
        method.weights(texts[first : first + _METHOD_BATCH]) for first in range(0, len(texts), _METHOD_BATCH)
    )
    return (Rankings.of(top_columns(weights, top), weights, method.feature_words) for weights in parts)
