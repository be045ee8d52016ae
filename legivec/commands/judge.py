"""legivec judge"""

from typing import Annotated

import typer

from annotate.model_judges import JudgeKind
from annotate.model_judges.judge import JudgeOptions
from legivec.commands.options import StudyPath
from study.errors import UserError, plural
from study.io.terminal import plain, progress_bars, say, say_next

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
    from annotate.model_judges.judging import Judging
    from study.folder import Study
    from study.store.designs import all_designs, current_design

    study = Study(path)
    latest = current_design(study.database)
    designs = {None: latest} | {design.id: design for design in all_designs(study.database)}
    if round_number not in designs:
        raise UserError(f"There is no round {round_number}. The latest is round {latest.id}.")
    options = JudgeOptions(model, url, temperature, max_tokens, parallel, timeout)
    judging = Judging(study, designs[round_number], kind, options, name)
    missing = judging.missing(retry=retry, most=screens)
    say(f"Round {judging.record.design_id}: {plural(len(missing), 'screen')} to ask {judging.record.worker}.")
    if missing and (cost := judging.judge.describe_cost(missing)):
        say(cost)
    if dry_run:
        print(plain(judging.record.prompt))
        say("Nothing was sent. Next: the same command without --dry-run.")
        return
    try:
        with progress_bars() as progress:
            judging.answer(missing, progress)
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to ask for the rest.")
        raise typer.Exit(_INTERRUPTED) from None
    finally:
        say(f"{judging.answered:,} of the round's {len(judging.screens):,} screens have a model-made answer.")
    if unanswered := len(judging.ticks) - judging.answered:
        say(f"{unanswered:,} are recorded as unanswered, and give no judgment. --retry asks for them again.")
    if left := len(missing.keys() - judging.ticks.keys()):
        say(f"{left:,} got no complete reply and stay missing. The same command asks for them again.")
    for problem, count in judging.problems.most_common(3):
        say(f"  {count:,}: {problem}")
    if caveat := judging.judge.describe_caveat():
        say(caveat)
    say_next("report", path)
