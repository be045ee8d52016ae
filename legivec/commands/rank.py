"""legivec rank"""

import sys
from typing import Annotated

import typer

from legivec.commands.options import StudyPath
from study.io.terminal import plain, progress_bars, say, say_next

MethodName = Annotated[
    str | None,
    typer.Option(
        "--model",
        "--condition",
        metavar="NAME",
        help="A seeded model, lookup, encoder or a matrix of your own. Default: seeded-dbow, once trained.",
    ),
]
ReadoutName = Annotated[str | None, typer.Option(help="As for `explain`. Default: the study's.")]


def run(
    path: StudyPath,
    axis: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[AXIS]",
            help='A feature word or a combination, such as "food + 0.5*drink - price". '
            "Without one, the feature words are listed.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="How many texts to print; 0 for all.")] = 20,
    sentiment: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Keep only these of positive, negative, neutral and other."),
    ] = None,
    containing: Annotated[
        list[str] | None,
        typer.Option(metavar="WORDS", help='Keep texts with all of: word, "a phrase", start*, -absent.'),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Keep texts with this value in one of the file's columns."),
    ] = None,
    lowest: Annotated[bool, typer.Option("--lowest", help="Start from the other end of the axis.")] = False,
    model: MethodName = None,
    readout: ReadoutName = None,
) -> None:
    """Print the corpus's texts as CSV, ranked along a feature word or a combination of them."""
    from embeddings.axes import rank_texts
    from embeddings.axes.columns import parse_where
    from embeddings.axes.opening import default_method, full_name, open_space
    from embeddings.methods import open_method
    from study.folder import Study
    from study.io.spreadsheet import write_csv

    study = Study(path)
    model = model or default_method(study)
    say(f"Method: {full_name(study, model, readout)}")
    if not axis:
        words = open_method(study, full_name(study, model, readout)).feature_words
        print(plain("\n".join(words)))
        say_next("rank", path, words[0], "--model", model)
        return
    with progress_bars() as progress:
        open_space(study, model, readout, progress)
    table = rank_texts(
        study,
        " ".join(axis),
        top=top or None,
        sentiment=sentiment or (),
        containing=containing or (),
        where=parse_where(where or ()),
        lowest=lowest,
        model=model,
        readout=readout,
    )
    if sys.stdout.isatty():
        table[["text_id", "text"]] = table[["text_id", "text"]].map(plain)
    write_csv(table, sys.stdout)
    if table.empty:
        say("No text passes these filters.")
    say_next("explore", path)
