"""Commands for collecting judgments."""

import csv
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import legivec
from exports.options import Blank, UploadEncoding
from exports.platforms import ExportPlatform, ImportPlatform, platform_named
from legivec.commands.options import Encoding, StudyPath, column_option, given
from study.errors import UserError, plural
from study.io.spreadsheet import escape_formula, write_csv
from study.io.terminal import plain, say, say_next
from study.records import Source


def export(
    context: typer.Context,
    study: StudyPath,
    platform: Annotated[
        ExportPlatform, typer.Option(case_sensitive=False, help="Where the tasks will be done.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder to write. No file in it is overwritten.")
    ],
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="yahoo: the template TSV downloaded from your task.")
    ] = None,
    encoding: Annotated[
        UploadEncoding, typer.Option(help="yahoo, lancers, crowdworks: the encoding of the upload files.")
    ] = UploadEncoding.UTF8,
    bonus: Annotated[
        float | None, typer.Option(metavar="AMOUNT", help="prolific: a bonus for each worker who finished.")
    ] = None,
    pay_per_screen: Annotated[
        float | None,
        typer.Option(metavar="AMOUNT", help="prolific: pay per screen for those who did not finish."),
    ] = None,
    cancel_bonus: Annotated[
        int | None,
        typer.Option(metavar="N", help="prolific: list again what is on bonus-N.csv, which was never paid."),
    ] = None,
    paid: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="prolific: a bonus list that you paid before upgrading legivec, or `none`. May be repeated.",
        ),
    ] = None,
) -> None:
    """Write the tasks and steps for a crowd platform."""
    legivec.export(**given(context))
    if platform_named(platform).shows_tasks:
        say_next("import", study, "RESULTS", "--platform", platform)
    else:
        say_next("serve", study)


def import_(
    context: typer.Context,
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
    """Read a crowd platform's results.

    Each file is stored whole or not at all, and may be read again.
    """
    from exports.importing import import_table

    if (show_list and files) or (undo and not files):
        raise UserError("Give either files, or --undo with files or numbers, or --list alone.")
    if not files:
        write_csv(import_table(legivec.Study(study)), sys.stdout)
        say_next("import", study, "FILE")
        return
    del context.params["show_list"]
    legivec.import_results(**given(context))
    say_next("report", study)


def links(
    path: StudyPath,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Workers' names. They appear in the judgments."),
    ] = None,
    count: Annotated[
        int,
        typer.Option(min=0, max=10_000, help="Make links for this many workers, named judge-1, judge-2, ..."),
    ] = 0,
    url: Annotated[
        str,
        typer.Option(help="The address that workers use. Default: public_url, or http://127.0.0.1:8000/."),
    ] = "",
) -> None:
    """Print a personal link for each worker, as CSV.

    A name keeps its link. Without names, all links are printed.
    """
    from study.folder.links import worker_links

    numbered = (f"judge-{n + 1}" for n in range(count))
    links = worker_links(legivec.Study(path), [*(names or []), *numbered], url)
    rows = [("name", "link"), *((escape_formula(name), link) for name, link in links.items())]
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    say_next("serve", path)


def status(
    path: StudyPath,
    state: Annotated[
        Literal["open", "paused", "closed"] | None,
        typer.Option("--set", help="paused: nobody new starts. closed: all at work stop and get their code."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORKER", help="Leave out this name's or code's answers, and let them start no more."
        ),
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="WORKER", help="Take back an --exclude.")
    ] = None,
) -> None:
    """Show progress, live rates, flags and completion codes."""
    from annotate.judge.services import open_running_study
    from annotate.owner.overview import overview
    from annotate.owner.status import status_text
    from study.store.collection import State
    from study.store.service import SessionService
    from study.store.workers import find_worker, set_excluded

    study, problem = open_running_study(path)
    if state:
        SessionService(study.database, study.settings.serve).set_state(State(state))
    for names, excluded in ((exclude, True), (include, False)):
        for worker in [find_worker(study.database, name) for name in names or ()]:
            set_excluded(study.database, worker, excluded)
    seen = overview(study, problem)
    print(status_text(seen))
    if not seen.progress.total.counted:
        say_next("serve", path)
    else:
        say_next("report" if seen.design.task.judges_methods else "labels", path)


def erase(
    path: StudyPath,
    worker: Annotated[str, typer.Argument(help="The worker's name, platform id or completion code.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a worker and their answers, for good."""
    from study.store.workers import erase_worker, find_worker

    study = legivec.Study(path)
    found = find_worker(study.database, worker)
    answers = plural(found.answers, "answer")
    if any(
        one.worker == found.worker and one.submission and one.rewarded and one.review in ("", "pending")
        for one in study.ledger().sittings
    ):
        say("Approve their submission on Prolific yourself: once erased, they are on no pay list.")
    if not yes:
        typer.confirm(plain(f"Erase {found.worker} and their {answers}?"), abort=True, err=True)
    erase_worker(study.database, found)
    say(f"Erased {found.worker} and {answers}. Earlier reports and downloads still hold them.")
    if found.worker in study.settings.report.exclude_workers:
        say("Remove the name from exclude_workers in study.toml as well.")
    say_next("report", path)
