"""legivec design"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding, StudyPath
from study.errors import UserError
from study.io.terminal import command_line, progress_bars, say, say_next
from study.records import Layout
from study.tasks import TaskName
from study.tasks.relatedness import RELATEDNESS

_DEFAULT_TASK = TaskName(RELATEDNESS.name)


def run(
    study: StudyPath,
    texts: Annotated[
        int | None,
        typer.Option(
            "--texts",
            "--dimensions",
            min=1,
            help="Texts to sample. Default: as `power` advises. "
            "For intrusion, dimensions of each method. Default: 100.",
        ),
    ] = None,
    judges: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="Judges per item. Default: as `power` advises.")
    ] = None,
    people: Annotated[int | None, typer.Option(min=1, help="Fit the design to this many people.")] = None,
    conditions: Annotated[
        str,
        typer.Option(
            metavar="A,B,…",
            help="MODEL, MODEL:READOUT, lookup, encoder, control, shuffled, or a method of your own. "
            "Default: seeded-dbow,seeded-dm,lookup,shuffled,control.",
        ),
    ] = "",
    compare: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help="A planned test. Repeat it for several. Default: each method against its own controls "
            "and the other methods.",
        ),
    ] = None,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Keep this round out of the main result: it never pools.")
    ] = False,
    scores: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FILE",
            help="Your own matrix: text_id and a named column per dimension, as CSV, Parquet or .npz. "
            "Repeat it for several.",
        ),
    ] = None,
    lists: Annotated[
        Path | None, typer.Option(help="Your own word lists: text_id,condition,rank,word.")
    ] = None,
    topics: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FILE",
            help="For intrusion, your own topics: a table with topic and word. Repeat it for several.",
        ),
    ] = None,
    layout: Annotated[
        Layout, typer.Option(help="One list per screen, or all conditions' words pooled on one.")
    ] = Layout.LIST,
    task: Annotated[
        TaskName, typer.Option(help="Judge word lists, vote on sentiment, or find intruder words.")
    ] = _DEFAULT_TASK,
    same_texts: Annotated[
        bool, typer.Option("--same-texts", help="Take the latest round's texts instead of unused ones.")
    ] = False,
    model_texts: Annotated[
        int | None,
        typer.Option(min=2, help="Texts for a model judge, of which people judge a random --texts."),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Sample texts and freeze the items that judges will see."""
    from legivec.designing import design

    with progress_bars() as progress:
        frozen = design(
            study,
            scores=named_files(scores or (), "--scores"),
            lists=lists,
            topics=named_files(topics or (), "--topics"),
            conditions=conditions,
            texts=texts,
            judges=judges,
            people=people,
            layout=layout,
            task=task,
            same_texts=same_texts,
            model_texts=model_texts,
            compare=compare or (),
            pilot=pilot,
            encoding=encoding,
            progress=progress,
        )
    say(frozen.summary)
    say(f"For a crowd platform: {command_line('export', study, '--platform', 'csv', '--out', 'tasks')}")
    say_next("serve", study)


def named_files(values: Sequence[str], option: str) -> dict[str, Path]:
    """The files of a repeated NAME=FILE option. A file given without a name lends its own."""
    files: dict[str, Path] = {}
    for value in values:
        name, _, file = value.partition("=")
        if not file or Path(value).is_file():
            name, file = Path(value).name.partition(".")[0], value
        if (name := name.strip()) in files:
            raise UserError(f"{option} has two files for {name}. Give each a name of its own, as NAME=FILE.")
        # A shell leaves the ~ after an equals sign as it is.
        files[name] = Path(file).expanduser()
    return files
