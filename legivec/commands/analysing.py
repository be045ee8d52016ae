"""Commands for analysing posts."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import legivec
from legivec.commands.options import FreePort, Host, StudyPath
from study.errors import plural
from study.io.spreadsheet import write_csv
from study.io.terminal import plain, progress_bars, say, say_next

if TYPE_CHECKING:
    from analysis.concepts.findings import GroupFindings
    from embeddings.axes.space import Space
    from study.corpus.groups import Groups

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


def concepts(
    path: StudyPath,
    by: Annotated[
        str,
        typer.Option(metavar="COLUMN", help="sentiment, or a column of the corpus's file: a brand, a date."),
    ] = "sentiment",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: in the study's concepts/.")
    ] = None,
    model: MethodName = None,
    readout: ReadoutName = None,
    period: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        typer.Option(help="How to group dates. Default: to suit the data."),
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read a date such as 03/04/2024."),
    ] = None,
    evaluation: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="The concepts that are evaluations, not topics. Default: found."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="Language of the page, en or ja. Default: the study's.")
    ] = None,
) -> None:
    """Write a page on what sets groups of posts apart."""
    from analysis.concepts import PAGE, concept_files
    from analysis.concepts.differences import compared_groups
    from embeddings.axes.columns import ColumnFilters
    from embeddings.axes.mentions import most_per_kind
    from embeddings.axes.space import chosen_method, open_space
    from study.corpus.groups import SENTIMENT, Period, group_by
    from study.io.files import write_outputs
    from study.text.language import Language
    from study.wording import worker_translator

    study = legivec.Study(path)
    name = chosen_method(study, model, readout)
    language = Language(lang) if lang else study.language
    groups = group_by(ColumnFilters(study).cells(by), Period(period) if period else None, day_first)
    compared_groups(groups, groups.codes)  # refuses a useless column before minutes of encoding
    with progress_bars() as progress:
        space = open_space(study, name, progress=progress)
    findings = compare_groups(space, groups, evaluation)
    files = concept_files(
        findings,
        language,
        study=study.path.resolve().name,
        method=name,
        sampled=space.sampled,
        most_per_kind=most_per_kind(len(findings.concepts)),
        sizes=space.group_sizes(groups),
        direction_of=worker_translator(study).direction_of,
    )
    folder = "" if groups.column == SENTIMENT else "by-" + re.sub(r"[^\w-]", "_", groups.column)[:60]
    out = out or study.path / "concepts" / folder
    write_outputs(out, files, writer=f"concepts by {groups.column}")

    differences = findings.differences
    compared = plural(len(differences.compared), groups.period or "group")
    posts = plural(len(differences.rows), "distinct post")
    say(f"Compared {compared} ({groups.column}) with {name}: {posts}.")
    if empty := differences.left_out["empty"]:
        say(f"Left out {plural(empty, 'row')} with no {'date' if groups.period else 'value'} there.")
    if (unread := differences.left_out["unread"]) and not space.sampled:
        say(f"Left out {plural(unread, 'row')} that {name} gives no concept.")
    say(f"Found {plural(len(findings.significant), 'difference')}. Open {out / PAGE}.")
    say_next("explore", path)


def compare_groups(space: "Space", groups: "Groups", evaluations: list[str] | None = None) -> "GroupFindings":
    import numpy as np

    from analysis.concepts.differences import find_differences
    from analysis.concepts.findings import GroupFindings
    from embeddings.axes import mentions
    from embeddings.axes.evaluations import find_evaluations

    study, corpus, concepts = space.study, space.study.corpus(), space.feature_words.names
    if named := [column for name in evaluations or () for column, _ in space.feature_words.terms(name)]:
        is_evaluation = np.isin(np.arange(len(concepts)), named)
    else:
        is_evaluation = find_evaluations(concepts, study.language)
    texts = mentions.without_own_names(corpus["text"], groups)
    mentioned = mentions.mentions(space, is_evaluation, texts[texts != corpus["text"]])
    is_read = space.usable[space.texts.originals]
    differences = find_differences(mentioned, is_read, groups, mentions.copy_sets(space, corpus["text"]))
    was_judged = study.settings.database_url or (study.path / "study.db").is_file()
    reported = study.ledger().reported_texts if was_judged else ()
    return GroupFindings(
        differences, concepts, is_evaluation, mentioned, corpus, texts, space.tokenizer, space.links, reported
    )


def explore(
    path: StudyPath,
    model: MethodName = None,
    host: Host = "127.0.0.1",
    port: FreePort = None,
) -> None:
    """Read, rank and plot posts in the browser."""
    from annotate.explorer import create_explorer
    from annotate.server import run_server
    from embeddings.axes.space import chosen_method, open_space
    from study.folder.links import study_links

    study = legivec.Study(path)
    model = chosen_method(study, model)
    with progress_bars() as progress:
        open_space(study, model, progress=progress)

    def announce(address: str) -> None:
        print(f"Explorer: {study_links(study, address).owner}", flush=True)
        say("Serving until Ctrl+C. The link holds the owner's secret: keep it to yourself.")
        say_next("design", path)

    run_server(partial(create_explorer, first_method=model), study, host, port, announce)


def rank(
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
    """Print posts ranked along a concept, as CSV."""
    from embeddings.axes.columns import parse_where
    from embeddings.axes.space import chosen_method, open_space
    from embeddings.methods import open_method

    study = legivec.Study(path)
    model = chosen_method(study, model, readout)
    say(f"Method: {model}")
    if not axis:
        words = open_method(study, model).feature_words
        print(plain("\n".join(words)))
        say_next("rank", path, words[0], "--model", model)
        return
    with progress_bars() as progress:
        open_space(study, model, progress)
    table = legivec.rank_texts(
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
