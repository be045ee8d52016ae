"""legivec import"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from exports.options import Blank, ImportOptions
from exports.platforms import ImportPlatform
from legivec.commands.options import Encoding, StudyPath
from study.errors import UserError
from study.io.terminal import say, say_next
from study.records import Source

_Outcome = TypeVar("_Outcome")


def _column(role: str) -> object:
    return typer.Option(metavar="COLUMN", help=f"Name or number of the column with {role}.")


def run(
    study: StudyPath,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Results as downloaded or filled in.")
    ] = None,
    platform: Annotated[
        ImportPlatform | None,
        typer.Option(case_sensitive=False, help="Where they come from. Default: by the header."),
    ] = None,
    item_column: Annotated[str | None, _column("the item's id")] = None,
    worker_column: Annotated[str | None, _column("the worker's id")] = None,
    answer_column: Annotated[str | None, _column("the ticks, or the NAME of columns NAME.1, NAME.2")] = None,
    status_column: Annotated[str | None, _column("approved or rejected")] = None,
    seconds_column: Annotated[str | None, _column("the seconds taken")] = None,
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
    from exports.importing import describe_imports, describe_round, import_results
    from exports.undoing import import_table, undo_import
    from study.folder import Study
    from study.io.spreadsheet import write_csv

    opened = Study(study)
    if (show_list and files) or (undo and not files):
        raise UserError("Give either files, or --undo with files or numbers, or --list alone.")
    if not files:
        write_csv(import_table(opened), sys.stdout)
        say_next("import", study, "FILE")
        return
    if undo:
        undone, refusals = _each_file(files, lambda path: undo_import(opened, path))
        lines = [f"{path}: {effect}" for path, effect in undone]
        lines += [describe_round(opened, opened.ledger())] if undone else []
    else:
        columns = item_column, worker_column, answer_column, status_column, seconds_column
        options = ImportOptions(
            platform,
            *columns,
            worker,
            anonymous,
            server,
            blank,
            skip_unclear,
            corrected,
            encoding,
            source,
            tuple(tick or ()),
            another_person,
        )
        received, refusals = _each_file(files, lambda path: import_results(opened, path, options))
        lines = describe_imports(opened, received)
    for line in lines:
        say(line)
    if refusals:
        tally = [f"Refused {len(refusals)} of {len(files)} files."] if len(files) > 1 else []
        raise UserError("\n".join([*tally, *refusals]))
    say_next("report", study)


def _each_file(
    files: list[Path], act: Callable[[Path], _Outcome]
) -> tuple[list[tuple[Path, _Outcome]], list[str]]:
    """The outcomes and the refusals. One refused file does not hold up the others."""
    outcomes, refusals = [], []
    for path in files:
        try:
            outcomes.append((path, act(path)))
        except UserError as error:
            refusals.append(str(error))
        except OSError as error:
            refusals.append(f"{path}: {error.strerror}.")
    return outcomes, refusals
