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
        help="A seeded model, lookup, encoder or your own matrix. Default: seeded-dbow:blended.",
    ),
]
ReadoutName = Annotated[str | None, typer.Option(help="How a model is read, as for `explain`.")]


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
    from embeddings.axes.space import chosen_method, open_space
    from embeddings.methods import open_method
    from study.folder import Study
    from study.io.spreadsheet import write_csv

    study = Study(path)
    model = chosen_method(study, model, readout)
    say(f"Method: {model}")
    if not axis:
        words = open_method(study, model).feature_words
        print(plain("\n".join(words)))
        say_next("rank", path, words[0], "--model", model)
        return
    with progress_bars() as progress:
        open_space(study, model, progress)
    table = rank_texts(
        study,
        " ".join(axis),
        top=top or None,
        sentiment=sentiment or (),
        containing=containing or (),
        where=parse_where(where or ()),
        lowest=lowest,
        model=model,
    )
    if sys.stdout.isatty():
        table[["text_id", "text"]] = table[["text_id", "text"]].map(plain)
    write_csv(table, sys.stdout)
    if table.empty:
        say("No text passes these filters.")
    say_next("explore", path)
