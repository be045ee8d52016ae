"""legivec train"""

from typing import Annotated

import typer

from legivec.commands.options import StudyPath
from study.io.terminal import progress_bars, say, say_next
from study.methods.model_names import EngineName, Preset


def run(
    study_path: StudyPath,
    preset: Annotated[
        Preset | None,
        typer.Option(
            help="auto fits the settings to the corpus; paper has the paper's. Default: study.toml."
        ),
    ] = None,
    engine: Annotated[
        EngineName | None, typer.Option(help="gensim is the slower reference. Default: study.toml.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Cores to use. 1 repeats bit for bit. Default: all.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="Seed. Default: study.toml.")] = None,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train on the Dask cluster that has this scheduler.")
    ] = None,
) -> None:
    """Train seeded-dbow, seeded-dm, random-dbow and random-dm. After a break, run it again to go on."""
    from embeddings.training import train

    try:
        with progress_bars() as progress:
            train(
                study_path,
                preset=preset,
                engine=engine,
                threads=threads,
                seed=seed,
                dask=dask,
                progress=progress,
            )
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to go on from the last checkpoint.")
        raise typer.Exit(130) from None
    say_next("design", study_path)
