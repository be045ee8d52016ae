"""Commands that show the corpus, and what a method makes of it."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import legivec
from legivec.commands.options import Dask, Encoding, StudyPath, column_option, given
from study.errors import UserError, listed, plural
from study.io.spreadsheet import escape_formula, write_csv
from study.io.terminal import leaving_garbage_to_exit, plain, progress_bars, resumable, say, say_next
from study.methods.model_names import ModelName

if TYPE_CHECKING:
    from embeddings.readouts.rankings import Rankings
    from study.folder import Study

InputFile = Annotated[
    Path | None, typer.Option("--input", metavar="FILE", help="Texts, in any layout that init reads.")
]

_DRIVERS = 3
_METHOD_BATCH = 20_000
_SWITCH_SECONDS = 0.0002


def texts(
    study: StudyPath,
    format_: Annotated[
        Literal["csv", "jsonl"],
        typer.Option("--format", help="csv is safe to open in a spreadsheet; jsonl is exact, for programs."),
    ] = "csv",
) -> None:
    """Print the corpus, with ids, labels and splits."""
    from study.corpus.storage import load_other_columns

    opened = legivec.Study(study)
    corpus = opened.corpus()
    table = corpus.join(load_other_columns(opened.corpus_path, corpus["text_id"]))
    if format_ == "jsonl":
        sys.stdout.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_dict("records"))
    else:
        write_csv(table, sys.stdout)
        if escaped := sum(escape_formula(text) != text for text in corpus["text"]):
            say(
                f"Texts that got a leading ' for spreadsheets: {escaped:,}. --format jsonl leaves them as is."
            )
    say_next("design", study, "--scores", "NAME=FILE")


def suggest(
    study: StudyPath,
    top: Annotated[int, typer.Option(min=1, max=1000, help="Words to suggest for each concept.")] = 10,
) -> None:
    """Suggest corpus words to add to each concept.

    Prints CSV. Needs the extra `encoder`.
    """
    from embeddings.dictionary import EXTRA_WORDS
    from embeddings.dictionary.concepts import CONCEPT_WORDS
    from embeddings.encoder.linking import suggested_words

    opened = legivec.Study(study)
    write_csv(suggested_words(opened, top), sys.stdout)
    if (own := opened.path / CONCEPT_WORDS).is_file():
        say(f"Copy the rows that you agree with into {own}.")
    else:
        say(f"Write the words that you agree with into {opened.path / EXTRA_WORDS}, each with its concepts.")
    say_next("train", study)


def explain(
    study_path: StudyPath,
    texts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEXT]...", help="Texts, each in quotes. A single word also gets its neighbours."
        ),
    ] = None,
    input_file: InputFile = None,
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
        Literal["table", "csv"],
        typer.Option("--format", help="csv has the columns text_id, rank, word and weight."),
    ] = "table",
    drivers: Annotated[
        bool,
        typer.Option("--drivers", help="Add to the CSV the words of the text that drive each feature word."),
    ] = False,
    text_column: Annotated[str | None, column_option("the texts of --input")] = None,
    id_column: Annotated[str | None, column_option("their ids")] = None,
    encoding: Encoding = None,
) -> None:
    """Show the feature words of a text."""
    from embeddings.readouts import rankings
    from embeddings.readouts.reader import describe_word

    study = legivec.Study(study_path)
    if bool(texts) == bool(input_file):
        raise UserError("Give texts in quotes or --input FILE, one or the other.")
    if condition and (model or readout or drivers):
        raise UserError("--condition stands in place of --model and --readout, and has no --drivers.")
    as_table = output_format == "table"
    with nullcontext() if condition else _tuned_for_batches():
        reader = None if condition else legivec.open_reader(study, model, readout)
        if input_file:
            from study.corpus.reading import read_texts

            table = read_texts(input_file, study.language, encoding, text_column, id_column)
            text_ids, texts = table["text_id"].tolist(), table["text"].tolist()
        else:
            # Under an ASCII locale, Python hands over other characters as escaped bytes.
            texts = [text.encode(errors="surrogateescape").decode(errors="replace") for text in texts or ()]
            text_ids = [str(number) for number in range(1, len(texts) + 1)]
        name = reader.name if reader else str(condition)
        if reader:
            batches = reader.rankings(texts, top, _DRIVERS * (drivers or as_table), unknown=as_table)
        else:
            batches = _method_rankings(study, name, texts, top)
        if as_table:
            more_lines = partial(describe_word, reader, top) if reader else None
            unexplained = rankings.write_tables(text_ids, texts, batches, sys.stdout, more_lines)
        else:
            unexplained = rankings.write_csv(text_ids, batches, drivers, sys.stdout)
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


def weights(
    study_path: StudyPath,
    condition: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="MODEL, MODEL:READOUT, lookup, encoder, or a name from design --scores."
        ),
    ] = ModelName.SEEDED_DBOW.value,
    input_file: InputFile = None,
    text_column: Annotated[str | None, column_option("the texts of --input")] = None,
    id_column: Annotated[str | None, column_option("their ids")] = None,
    encoding: Encoding = None,
) -> None:
    """Print a method's matrix as CSV.

    Its rows are the corpus's texts, or those of --input.
    """
    from embeddings.methods import open_method
    from embeddings.methods.output import write_weights
    from study.corpus.reading import read_texts

    study = legivec.Study(study_path)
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


def name(
    context: typer.Context,
    study: StudyPath,
    condition: Annotated[
        str, typer.Option(metavar="NAME", help="A method of the study, or the name to give to --scores.")
    ],
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own matrix, as for `design`.")
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="A language model to name them. Default: typical words.")
    ] = "",
    url: Annotated[str, typer.Option(help="The model's server. It is sent training texts.")] = "",
    encoding: Encoding = None,
) -> None:
    """Name the dimensions of any matrix from training texts."""
    with progress_bars() as progress:
        table = legivec.name(**given(context), progress=progress)
    names, path = table.loc[table["name"] != "", "name"], table.attrs["path"]
    for note in table.attrs["notes"][:1]:
        say(note)
    say(f"Wrote {path}" if table.attrs["is_new"] else f"Kept {path} as it is. Delete it to start again.")
    say(f"It names {len(names):,} of {plural(len(table), 'dimension')}: {' | '.join(names[:3])} …")
    if shared := names.str.casefold().duplicated(keep=False).sum():
        say(f"{shared:,} share a name with another, and those that do are added up.")
    say("You can edit the column name. A dimension without a name is left out.")
    say_next("design", study, "--task", "fit", "--conditions", f"named:{condition}")


def vectors(
    study_path: StudyPath,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where to write; .bin is binary, .gz is compressed. Default: stdout."
        ),
    ] = None,
    model: Annotated[
        str, typer.Option(help="seeded-dbow, seeded-dm, random-dbow or random-dm.")
    ] = "seeded-dbow",
    binary: Annotated[
        bool, typer.Option("--binary", help="Use the binary format whatever the name.")
    ] = False,
    outputs: Annotated[
        bool, typer.Option("--outputs", help="Write output vectors, not word vectors.")
    ] = False,
) -> None:
    """Export a model's word vectors in word2vec's format."""
    from embeddings.models.files import save_vectors, write_vectors

    if out is None and sys.stdout.isatty():
        raise UserError("The vectors would flood the terminal. Pass --out FILE, or redirect the output.")
    loaded = legivec.load_model(study_path, model)
    vectors = loaded.output_vectors if outputs else loaded.word_vectors
    if out is None:
        write_vectors(sys.stdout.buffer, loaded.vocabulary, vectors, binary)
    else:
        save_vectors(out, loaded.vocabulary, vectors, binary or ".bin" in out.suffixes[-2:])
    say(f"Wrote {len(vectors):,} words of {model}, {vectors.shape[1]} dimensions each.")
    say_next("explore", study_path)


def evaluate(
    study_path: StudyPath,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Experiments to run: similarity, correlations, tradeoff, sentiment, tuning, summed. "
            "Default: the first four; the last two are slow.",
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Training seeds for the sentiment scores. Default: study.toml (3).")
    ] = None,
    similarity: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A word similarity set: word1, word2, score. May be repeated."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(help="Tune on the dev split until this many trials are done. Adds tuning.")
    ] = None,
    dimensions: Annotated[
        str | None, typer.Option(metavar="N,N", help="Sizes of the summed word vectors. Adds summed.")
    ] = None,
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="Cores to use. Default: all.")] = None,
    dask: Dask = None,
    encoding: Encoding = None,
) -> None:
    """Run the papers' experiments on the models."""
    from pydantic import ValidationError

    from embeddings.engine.runs import dask_cluster
    from embeddings.experiments.context import ExperimentContext
    from embeddings.experiments.running import evaluate

    study = legivec.Study(study_path)
    implied = {"sentiment": seeds, "similarity": similarity, "tuning": trials, "summed": dimensions}
    usual = study.settings.evaluate
    chosen = usual.experiments if only is None else _parts(only)
    options = {
        "experiments": [*chosen, *(name for name, option in implied.items() if option)],
        "seeds": usual.seeds if seeds is None else seeds,
        "trials": usual.trials if trials is None else trials,
        "dimensions": usual.dimensions if dimensions is None else _parts(dimensions),
    }
    try:
        settings = usual.model_validate(dict(usual) | options)
    except ValidationError as error:
        problem = error.errors()[0]
        option = str(problem["loc"][0]).replace("experiments", "only")
        raise UserError(f"--{option} {problem['input']}: {problem['msg']}.") from error
    outcomes: list[tuple[str, str | UserError]] = []  # printed once the progress bars are gone
    try:
        with (
            resumable("Finished experiments, seeds and trials are stored."),
            dask_cluster(dask),
            progress_bars() as progress,
        ):
            context = ExperimentContext(study, settings, threads, progress)
            outcomes.extend(evaluate(context, similarity or [], encoding))
    finally:
        for experiment, outcome in outcomes:
            if isinstance(outcome, str):
                print(plain(outcome), end="\n\n", flush=True)
            else:
                say(f"Left out {experiment}: {outcome}")
    say_next("report", study_path)


def _parts(option: str) -> list[str]:
    return option.lower().replace("trade-off", "tradeoff").replace(",", " ").split()
