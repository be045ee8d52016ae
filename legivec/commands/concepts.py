"""legivec concepts"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from legivec.commands.options import StudyPath
from legivec.commands.rank import MethodName, ReadoutName
from study.errors import plural
from study.io.terminal import progress_bars, say, say_next


def run(
    path: StudyPath,
    by: Annotated[
        str,
        typer.Option(metavar="COLUMN", help="sentiment, or a column of the corpus's file: a brand, a date."),
    ] = "sentiment",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: concepts/ in the study.")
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
    """Find the concepts that set groups of posts apart, and write a page to send on."""
    from analysis.concepts.differences import find_differences
    from analysis.concepts.files import PAGE, Heading, write_files
    from analysis.concepts.findings import Findings
    from embeddings.axes.mentions import find_evaluations, mentions, most_per_kind, named_evaluations
    from embeddings.axes.space import chosen_method, open_space
    from study.corpus.groups import Period, group_by, named_column
    from study.corpus.storage import load_other_columns
    from study.folder import Study
    from study.text.language import Language
    from study.wording import worker_translator

    study = Study(path)
    name = chosen_method(study, model, readout)
    language = Language(lang) if lang else study.language
    corpus = study.corpus()
    cells = named_column(corpus, load_other_columns(study.corpus_path, corpus["text_id"]), by)
    groups = group_by(cells, Period(period) if period else None, day_first)
    with progress_bars() as progress:
        space = open_space(study, name, progress=progress)
    concepts = space.feature_words.names
    is_evaluation = (
        named_evaluations(space, evaluation) if evaluation else find_evaluations(concepts, study.language)
    )
    mentioned = mentions(space, is_evaluation)
    differences = find_differences(mentioned, groups, corpus)
    was_judged = study.settings.database_url or (study.path / "study.db").is_file()
    reported = study.ledger().reported_texts if was_judged else ()
    findings = Findings(differences, concepts, is_evaluation, mentioned, corpus, reported)
    direction_of = worker_translator(study).direction_of
    heading = Heading(study.path.resolve().name, name, most_per_kind(len(concepts)), language, direction_of)
    out = out or study.path / "concepts"
    write_files(findings, heading, out)

    posts = differences.posts
    compared = plural(len(differences.compared), groups.period or "group")
    say(f"Compared {compared} ({groups.column}) with {name}: {plural(len(posts.rows), 'distinct post')}.")
    if posts.ungrouped:
        say(
            f"Left out {plural(posts.ungrouped, 'row')} with no {'date' if groups.period else 'value'} there."
        )
    if posts.unread:
        say(f"Left out {plural(posts.unread, 'row')} that {name} gives no concept.")
    say(f"Found {plural(len(findings.significant), 'difference')}. Open {out / PAGE}.")
    say_next("explore", path)
