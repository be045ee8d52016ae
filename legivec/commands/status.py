"""legivec status"""

from enum import StrEnum
from typing import Annotated

import typer

from legivec.commands.options import StudyPath


class NewState(StrEnum):
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


def run(
    path: StudyPath,
    state: Annotated[
        NewState | None,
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
    """Show progress, live rates, and workers with their flags and completion codes."""
    from annotate.judge.services import open_running_study
    from annotate.owner.overview import overview
    from annotate.owner.status import status_text
    from study.io.terminal import say_next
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
