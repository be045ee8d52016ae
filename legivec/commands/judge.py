"""legivec judge"""

from typing import Annotated

import typer

from annotate.model_judges import JudgeKind
from annotate.model_judges.judge import JudgeOptions
from legivec.commands.options import StudyPath
from study.io.terminal import progress_bars, say, say_next

_INTERRUPTED = 130


def run(
    path: StudyPath,
    model: Annotated[str, typer.Option(metavar="NAME", help="The model, as its server names it.")],
    url: Annotated[
        str,
        typer.Option(
            "--url",
            metavar="URL",
            help="An OpenAI-compatible server, ending in /v1. The texts are sent there, with the key in "
            "OPENAI_API_KEY.",
        ),
    ] = "",
    round_number: Annotated[
        int | None, typer.Option("--round", metavar="N", help="Default: the latest round.")
    ] = None,
    screens: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Ask for only so many, to try a model out.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the prompt and the estimate of tokens, and send nothing.")
    ] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Ask again for the screens that were recorded as unanswered.")
    ] = False,
    name: Annotated[
        str,
        typer.Option("--name", metavar="NAME", help="The judge's name as a worker. Default: the model's."),
    ] = "",
    temperature: Annotated[
        float, typer.Option(min=0, max=2, help="Of the model.")
    ] = JudgeOptions.temperature,
    max_tokens: Annotated[
        int, typer.Option(min=1, help="Most tokens in a reply, reasoning included.")
    ] = JudgeOptions.max_tokens,
    parallel: Annotated[int, typer.Option(min=1, max=500, help="Requests at once.")] = JudgeOptions.parallel,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=3600, help="Seconds that a whole reply may take.")
    ] = JudgeOptions.timeout,
    kind: Annotated[JudgeKind, typer.Option(help="What --model is.")] = JudgeKind.LANGUAGE_MODEL,
) -> None:
    """Let a language model answer a round. A second run asks only for what is missing."""
    from annotate.model_judges.judging import judge

    try:
        with progress_bars() as progress:
            judging = judge(
                path,
                model,
                url=url,
                kind=kind,
                round=round_number,
                screens=screens,
                dry_run=dry_run,
                retry=retry,
                name=name,
                progress=progress,
                temperature=temperature,
                max_tokens=max_tokens,
                parallel=parallel,
                timeout=timeout,
            )
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to ask for the rest.")
        raise typer.Exit(_INTERRUPTED) from None
    if dry_run:
        say("Nothing was sent. Next: the same command without --dry-run.")
    else:
        say(repr(judging))
        say_next("report", path)
