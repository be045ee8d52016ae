"""legivec explore"""

from functools import partial
from typing import Annotated

import typer

from legivec.commands.options import Host, StudyPath
from legivec.commands.rank import MethodName
from study.io.terminal import progress_bars, say, say_next


def run(
    path: StudyPath,
    model: MethodName = None,
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help="Port to listen on. Default: 8000, or any free one if that is taken."
        ),
    ] = None,
) -> None:
    """Serve the owner's page for reading texts, and for ranking and plotting them along concepts."""
    from annotate.explorer.app import create_explorer
    from annotate.server import run_server
    from embeddings.axes.space import chosen_method, open_space
    from study.folder import Study
    from study.folder.links import study_links

    study = Study(path)
    model = chosen_method(study, model)
    with progress_bars() as progress:
        open_space(study, model, progress=progress)

    def announce(address: str) -> None:
        print(f"Explorer: {study_links(study, address).owner}", flush=True)
        say("Serving until Ctrl+C. The link holds the owner's secret: keep it to yourself.")
        say_next("design", path)

    run_server(partial(create_explorer, first_method=model), study, host, port, announce)
