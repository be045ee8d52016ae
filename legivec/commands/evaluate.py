"""legivec evaluate"""

from pathlib import Path
from typing import Annotated, Any

import typer

from legivec.commands.options import Encoding, StudyPath
from study.errors import UserError
from study.io.terminal import plain, progress_bars, say, say_next


def run(
    study_path: StudyPath,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Experiments to run: similarity, correlations, tradeoff, sentiment, tuning, summed. "
            "Default: the first four; the last two are slow.",
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Training seeds for the sentiment scores. Default: study.toml (3).")
    ] = None,
    similarity: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A word similarity set: word1, word2, score. May be repeated."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(help="Tune on the dev split until this many trials are done. Adds tuning.")
    ] = None,
    dimensions: Annotated[
        str | None, typer.Option(metavar="N,N", help="Sizes of the summed word vectors. Adds summed.")
    ] = None,
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="Cores to use. Default: all.")] = None,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster that has this scheduler.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Run the sentiment, correlation, similarity and trade-off experiments, for the report."""
    from embeddings.engine.runs import dask_cluster
    from embeddings.experiments.context import ExperimentContext
    from embeddings.experiments.running import evaluate, summary
    from study.folder import Study

    study = Study(study_path)
    implied = {"sentiment": seeds, "similarity": similarity, "tuning": trials, "summed": dimensions}
    chosen = study.settings.evaluate.experiments if only is None else _parts(only)
    given = {
        "experiments": [*chosen, *(name for name, option in implied.items() if option)],
        "seeds": seeds,
        "trials": trials,
        "dimensions": None if dimensions is None else _parts(dimensions),
    }
    settings, outcomes = _with_options(study.settings.evaluate, given), []
    try:
        with dask_cluster(dask), progress_bars() as progress:
            for outcome in evaluate(
                ExperimentContext(study, settings, threads, progress), similarity or [], encoding
            ):
                outcomes.append(outcome)
    except KeyboardInterrupt:
        say("Stopped. Finished experiments, seeds and trials are stored.")
        raise typer.Exit(130) from None
    finally:
        for outcome in outcomes:
            if outcome.table is None:
                say(f"Left out {outcome.experiment}: {outcome.why_skipped}")
            else:
                print(plain(summary(outcome.experiment, outcome.table)), end="\n\n", flush=True)
    say_next("report", study_path)


def _parts(option: str) -> list[str]:
    return option.lower().replace("trade-off", "tradeoff").replace(",", " ").split()


def _with_options(settings: Any, given: dict[str, Any]) -> Any:
    from pydantic import ValidationError

    try:
        return settings.model_validate(
            {**dict(settings), **{k: v for k, v in given.items() if v is not None}}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        option = str(problem["loc"][0]).replace("experiments", "only")
        raise UserError(f"--{option} {problem['input']}: {problem['msg']}.") from error
