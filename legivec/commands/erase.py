"""legivec erase"""

from typing import Annotated

import typer

from legivec.commands.options import StudyPath


def run(
    path: StudyPath,
    worker: Annotated[str, typer.Argument(help="The worker's name, platform id or completion code.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a worker and all their answers, at their request. This cannot be undone."""
    from study.errors import plural
    from study.folder import Study
    from study.io.terminal import plain, say, say_next
    from study.store.workers import erase_worker, find_worker

    study = Study(path)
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
