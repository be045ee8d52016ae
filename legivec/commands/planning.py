"""Commands for planning a round."""

import math
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import legivec
from annotate.model_judges import JudgeKind, JudgeOptions
from legivec.commands.options import Encoding, StudyPath, given
from study.errors import UserError, listed, plural
from study.io.files import write_outputs
from study.io.spreadsheet import write_csv
from study.io.terminal import plain, progress_bars, resumable, say, say_next
from study.records import Layout, Source
from study.tasks import TASKS, TaskName
from study.tasks.relatedness import RELATEDNESS

_PREVIEW_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DIMENSIONS = 264  # of the bundled dictionary


def power(
    source: Annotated[
        Path | None, typer.Argument(metavar="[STUDY|TABLE]", help="A study, or a pilot's judgment table.")
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(help="The least difference to find, in points. Default: 5; for intrusion and fit, 10."),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(min=0, help="The most to pay judges, before any fees.")
    ] = None,
    hourly_pay: Annotated[float, typer.Option(min=0, help="Pay per hour, in the budget's currency.")] = 12,
    power: Annotated[float, typer.Option(min=0.5, max=0.99, help="The wanted chance of finding it.")] = 0.8,
    conditions: Annotated[
        str,
        typer.Option(
            metavar="A,B,…|N",
            help="As for `design`, or their number, with all controls as one. Default: those of the "
            "latest round, or else of a default one.",
        ),
    ] = "",
    compare: Annotated[list[str] | None, typer.Option(metavar="A,B", help="As for `design`.")] = None,
    layout: Annotated[Layout, typer.Option(help="As for `design`.")] = Layout.LIST,
    task: Annotated[
        TaskName | None, typer.Option(help="As for `design`. Default: the pilot's task, or relatedness.")
    ] = None,
    dimensions: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=20_000,
            help="For intrusion and fit: how many each method has. Default: as its rounds show, or 264.",
        ),
    ] = None,
    model_texts: Annotated[
        int,
        typer.Option(
            min=0,
            max=100_000,
            help="Plan for the model-assisted estimate, with a model judging this many texts.",
        ),
    ] = 0,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where to write the figure. Default: STUDY/power.svg, or power.svg."
        ),
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print the table as CSV.")] = False,
    encoding: Encoding = None,
) -> None:
    """Advise on a study's size and cost."""
    from analysis.power.advice import PAPER_JUDGES, PAPER_TEXTS, Question, SizePlan, as_precise_as, options
    from analysis.power.forecast import plan_table, power_chart
    from analysis.power.pilot import informed_by, pilot_rows, with_best_model
    from analysis.report.inputs import load_inputs
    from legivec.designing import compared_groups, planned_round
    from study.design.context import RoundRequest
    from study.design.lineup import split_names
    from study.folder import SETTINGS_FILE

    if effect is not None and not 0 < effect < 100:
        raise UserError("--effect is a difference in points, above 0 and below 100.")
    if not 0 < hourly_pay < math.inf:
        raise UserError("--hourly-pay must be above 0, as designs are ranked by cost. For volunteers, use 1.")
    if plot and plot.suffix.lower() != ".svg":
        raise UserError("The figure is SVG. Give --plot a name that ends in .svg.")
    inputs = study = pilot = judge = None
    if source:
        is_table = source.is_file() and source.name != SETTINGS_FILE
        inputs = load_inputs(source, encoding, task if is_table else None)
        study, pilot = inputs.study, pilot_rows(inputs.judgments, task, with_simulated=not inputs.study)
    planned = TASKS[task or (RELATEDNESS.name if pilot is None else pilot["task"].iloc[0])]
    if not planned.judges_methods:
        raise UserError(f"--task {planned} compares no conditions, so there is no difference to find.")
    asked = RoundRequest(
        planned,
        layout=layout,
        model_texts=model_texts,
        conditions=split_names(conditions),
        compare=compared_groups(compare or ()),
    )
    question = Question(power=power, hourly_pay=hourly_pay, model_texts=model_texts)
    if study:
        question = replace(question, settings=study.settings.design)
    designs = inputs.designs if inputs else []
    shape, request, basis = planned_round(asked, study, designs, pilot)
    if planned.dimension_sample:
        sizes = {
            one.name: one.vocabulary for design in designs for one in design.conditions if one.vocabulary
        }
        known = (sizes.get(name, _DIMENSIONS) for name in request.conditions)
        question = question.about_dimensions(
            dimensions or max(2, min(known, default=_DIMENSIONS)), planned.dimension_sample
        )
    share = question.effect if effect is None else effect if effect < 1 else effect / 100
    question = replace(question, effect=share, shape=shape)
    say(f"Planned for {plural(shape.methods, 'method')} and {plural(shape.controls, 'control')}{basis}.")
    if inputs is None or pilot is None:
        say(f"With no pilot, the variation between {question.unit} and judges is assumed.")
    else:
        (question, compared), judged_by = informed_by(question, pilot, planned), pilot["source"].iloc[0]
        assumed = " That between people is assumed." if judged_by == Source.MODEL else ""
        say(f"Variation is estimated from {judged_by} judgments of {' and '.join(compared)}.{assumed}")
        if model_texts and judged_by == Source.HUMAN:
            models = inputs.counted_rows(Source.MODEL, pilot["design_id"].unique())
            question, judge = with_best_model(question, pilot[pilot["condition"].isin(compared)], models)
    if model_texts:
        basis = f"{judge} is measured" if judge else "The model is assumed"
        say(
            f"{basis} to explain {question.model_foresight:.0%} "
            "of the variation between lists. Its cost is not counted."
        )

    advised, *others = options(question, budget)
    remarks = {advised: "advised", **dict.fromkeys(others, "")}
    if not question.dimensions:
        if "layout" in planned.options and layout is Layout.LIST and shape.distinct_share < 1:
            pooled = options(replace(question, shape=replace(shape, layout=Layout.POOLED)), budget)[0]
            remarks[pooled] = f"shows {shape.distinct_share:.0%} of the lists' words"
        as_published = replace(shape, layout=Layout.LIST, controls=min(1, shape.controls))
        paper = SizePlan(replace(question, shape=as_published, model_texts=0), PAPER_TEXTS, PAPER_JUDGES)
        remarks[paper] = "the paper's"
        cheap = as_precise_as(paper, question)
        remarks.setdefault(cheap, "as precise as the paper's")
        say(
            f"For just the paper's precision, {cheap.texts} texts × {cheap.judges} judges take "
            f"{cheap.word_judgments / paper.word_judgments:.0%} of its word judgments."
        )
    table = plan_table(remarks)
    if csv:
        write_csv(table, sys.stdout)
    else:
        short = {"word_judgments": "words", "interval_points": "± points", "lift_points": "± lift"}
        print(table.rename(columns=short).to_string(index=False))
    reached, of = table["power"].iloc[0], "a method and its control" if shape.against_controls else "methods"
    say(
        f"The advised design found {100 * share:g} points between {of} in {reached:.0%} of simulated studies."
    )
    if shape.close_contrasts > 1:
        say(f"That allows for Holm's correction, with {shape.close_contrasts} planned contrasts this close.")
    if advised.rough_power < power:
        remedy = "raise the budget" if budget is not None else f"judge more {question.unit}"
        say(f"That is short of {power:.0%}: {remedy}, or look for a larger difference.")
    figure = plot or (study.path if study else Path()) / "power.svg"
    write_outputs(figure.parent, {figure.name: power_chart(advised)}, writer=f"power {figure.name}")
    say(f"Wrote {figure}")
    say_next(
        "design",
        study.path if study else "STUDY",
        *(f"--{question.unit}", advised.texts, "--judges", advised.judges, "--people", advised.load.people),
        *(("--task", planned) if planned is not RELATEDNESS else ("--layout", layout)),
        *(("--conditions", ",".join(request.conditions)) if request.conditions else ()),
        *(part for group in request.compare for part in ("--compare", ",".join(group))),
        *(("--model-texts", model_texts) if advised.model_only_share else ()),
    )


def wording(study: StudyPath) -> None:
    """Translate or reword what workers read, in wording.csv."""
    from study.wording import worker_translator
    from study.wording.messages import SHOWN, all_messages, own_messages, write_wording

    opened = legivec.Study(study)
    worker_translator(opened)  # refuses a file with a mistake, before it is rewritten
    path = write_wording(opened)
    say(f"Wrote {path}. {len(own_messages(opened))} of its {len(all_messages())} messages have a wording.")
    say(f"Write yours in the column “{SHOWN}”, and keep every %(name)s. An empty cell keeps the usual one.")
    say("Checks, practice and fixed choices are frozen by `design`; pages change when `serve` next starts.")
    say_next("design", study)


def preview(
    path: StudyPath,
    encoder: Annotated[
        str,
        typer.Option(metavar="NAME_OR_FOLDER", help="A sentence encoder on the model hub, or its folder."),
    ] = _PREVIEW_ENCODER,
) -> None:
    """Let a sentence encoder try the round for free.

    Needs the extra `encoder`.
    """
    import pandas as pd

    from analysis.statistics.judgments import ALL
    from annotate.model_judges.encoder import CHANCE
    from study.store.designs import current_design
    from study.store.judgments import judgment_table

    study = legivec.Study(path)
    design = current_design(study.database)
    judging = legivec.judge(study, encoder, kind=JudgeKind.ENCODER)
    done, known = judging.record, judging.known
    table = judgment_table(study.database)
    own = table[(table["worker"] == done.worker) & (table["design_id"] == done.design_id)]
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for rate in legivec.readability(own, source=Source.MODEL):
        if rate.group == ALL:
            cells[f"Top-{rate.top}"][rate.condition] = rate.in_percent
    print("Model-made judgments: words ticked, with 95% intervals over texts")
    print(plain(pd.DataFrame(cells).to_string(col_space=17)))
    added = judging.answered - known
    say(f"Round {done.design_id}, judged by {done.worker}: {added} added, {known} known.")
    say(f"It ticks {CHANCE:.0%} of everyday concepts by chance. People will differ: compare conditions only.")
    model = done.model.partition("@")[0]
    if own_lists := [one.name for one in design.conditions if one.origin.partition("@")[0] == model]:
        say(f"This encoder also chose the words of {listed(own_lists)}, and will favour them.")
    say_next("serve", path)


def judge(
    context: typer.Context,
    study: StudyPath,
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
    round: Annotated[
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
    """Let a language model answer a round.

    A second run asks only for what is missing.
    """
    with resumable("Run the same command again to ask for the rest."), progress_bars() as progress:
        judging = legivec.judge(**given(context), progress=progress)
    if dry_run:
        say("Nothing was sent. Next: the same command without --dry-run.")
    else:
        say(repr(judging))
        say_next("report", study)
