"""legivec import"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from exports.options import Blank
from exports.platforms import ImportPlatform
from legivec.commands.options import Encoding, StudyPath, column_option
from study.errors import UserError
from study.io.terminal import say_next
from study.records import Source


def run(
    study: StudyPath,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Results as downloaded or filled in.")
    ] = None,
    platform: Annotated[
        ImportPlatform | None,
        typer.Option(case_sensitive=False, help="Where they come from. Default: by the header."),
    ] = None,
    item_column: Annotated[str | None, column_option("the item's id")] = None,
    worker_column: Annotated[str | None, column_option("the worker's id")] = None,
    answer_column: Annotated[
        str | None, column_option("the ticks, or the NAME of columns NAME.1, NAME.2")
    ] = None,
    status_column: Annotated[str | None, column_option("approved or rejected")] = None,
    seconds_column: Annotated[str | None, column_option("the seconds taken")] = None,
    worker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who gave all of a file's answers.")
    ] = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Take each row without a worker for a different person.")
    ] = False,
    server: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keeps a second server's workers apart from the first's."),
    ] = None,
    blank: Annotated[
        Blank | None, typer.Option(help="What an empty answer means. Default: what it does on the platform.")
    ] = None,
    skip_unclear: Annotated[
        bool, typer.Option("--skip-unclear", help="Store answers that contradict themselves as skipped.")
    ] = False,
    tick: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MARK", help="The mark that is a tick, where several are used. May be repeated."
        ),
    ] = None,
    source: Annotated[
        Source | None,
        typer.Option(case_sensitive=False, help="Who answered. Default: the column `source`, or else human."),
    ] = None,
    corrected: Annotated[
        bool, typer.Option("--corrected", help="These ticks and reviews replace those imported before.")
    ] = False,
    another_person: Annotated[
        bool, typer.Option("--another-person", help="The file only looks like one that was imported before.")
    ] = False,
    encoding: Encoding = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back each FILE, or the import with that number in --list.")
    ] = False,
    show_list: Annotated[bool, typer.Option("--list", help="Print what was imported, as CSV.")] = False,
) -> None:
    """Read results from a crowd platform. Each file is stored whole or not at all, and may be read again."""
    from exports.importing import import_results, import_table
    from study.folder import Study
    from study.io.spreadsheet import write_csv

    if (show_list and files) or (undo and not files):
        raise UserError("Give either files, or --undo with files or numbers, or --list alone.")
    if not files:
        write_csv(import_table(Study(study)), sys.stdout)
        say_next("import", study, "FILE")
        return
    import_results(
        study,
        files,
        platform=platform,
        item_column=item_column,
        worker_column=worker_column,
        answer_column=answer_column,
        status_column=status_column,
        seconds_column=seconds_column,
        worker=worker,
        anonymous=anonymous,
        server=server,
        blank=blank,
        skip_unclear=skip_unclear,
        tick=tick or (),
        source=source,
        corrected=corrected,
        another_person=another_person,
        encoding=encoding,
        undo=undo,
    )
    say_next("report", study)
