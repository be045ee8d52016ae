"""legivec concepts"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from legivec.commands.options import StudyPath
from legivec.commands.rank import MethodName, ReadoutName
from study.errors import plural
from study.io.terminal import progress_bars, say, say_next

if TYPE_CHECKING:
    from analysis.concepts.findings import Findings
    from embeddings.axes.space import Space
    from study.corpus.groups import Groups, Period
    from study.folder import Study


def run(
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
    """Find the concepts that set groups of posts apart, and write a page to send on."""
    from analysis.concepts import PAGE, Provenance, concept_files
    from embeddings.axes.mentions import most_per_kind
    from embeddings.axes.space import chosen_method, open_space
    from study.corpus.groups import SENTIMENT, Period
    from study.folder import Study
    from study.io.files import write_outputs
    from study.text.language import Language
    from study.wording import worker_translator

    study = Study(path)
    name = chosen_method(study, model, readout)
    language = Language(lang) if lang else study.language
    groups = column_groups(study, by, Period(period) if period else None, day_first)
    with progress_bars() as progress:
        space = open_space(study, name, progress=progress)
    findings = compare_groups(space, groups, evaluation)
    differences, most = findings.differences, most_per_kind(len(findings.concepts))
    sizes, direction_of = space.group_sizes(groups), worker_translator(study).direction_of
    provenance = Provenance(study.path.resolve().name, name, most, sizes, language, direction_of)
    folder = "" if groups.column == SENTIMENT else "by-" + re.sub(r"[^\w-]", "_", groups.column)[:60]
    out = out or study.path / "concepts" / folder
    write_outputs(out, concept_files(findings, provenance), writer=f"concepts by {groups.column}")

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


def column_groups(
    study: "Study", column: str, period: "Period | None" = None, day_first: bool | None = None
) -> "Groups":
    from study.corpus.groups import group_by, named_column
    from study.corpus.storage import load_other_columns

    corpus = study.corpus()
    others = load_other_columns(study.corpus_path, corpus["text_id"])
    return group_by(named_column(corpus, others, column), period, day_first)


def compare_groups(space: "Space", groups: "Groups", evaluations: list[str] | None = None) -> "Findings":
    from analysis.concepts.differences import find_differences
    from analysis.concepts.findings import Findings
    from embeddings.axes import mentions

    study, corpus, concepts = space.study, space.study.corpus(), space.feature_words.names
    if evaluations:
        is_evaluation = mentions.named_evaluations(space, evaluations)
    else:
        is_evaluation = mentions.find_evaluations(concepts, study.language)
    texts = mentions.without_own_names(corpus["text"], groups)
    mentioned = mentions.mentions(space, is_evaluation, texts[texts != corpus["text"]])
    differences = find_differences(mentioned, groups, mentions.copy_sets(space, corpus["text"]))
    was_judged = study.settings.database_url or (study.path / "study.db").is_file()
    reported = study.ledger().reported_texts if was_judged else ()
    return Findings(differences, concepts, is_evaluation, mentioned, corpus, texts, space.tokenizer, reported)
