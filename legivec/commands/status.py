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
) -> None:
    """Show progress, live rates, and workers with their flags and completion codes."""
    from annotate.owner.overview import overview
    from annotate.owner.status import status_text
    from study.folder import Study
    from study.io.terminal import say_next
    from study.store.collection import State
    from study.store.service import SessionService

    study = Study(path)
    if state:
        SessionService(study.database, study.settings.serve).set_state(State(state))
    seen = overview(study)
    print(status_text(seen))
    if not seen.progress.total.counted:
        say_next("serve", path)
    else:
        say_next("report" if seen.design.task.judges_methods else "labels", path)
