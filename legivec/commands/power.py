"""legivec power"""

import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding
from study.errors import UserError, plural
from study.io.terminal import say, say_next
from study.records import Layout
from study.tasks import TASKS, TaskName
from study.tasks.relatedness import RELATEDNESS


def run(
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
        int,
        typer.Option(min=2, max=20_000, help="For intrusion and fit: how many dimensions each method has."),
    ] = 264,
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
    """Advise how many texts and judges a study needs, and what it will cost."""
    from analysis.power.advice import PAPER_JUDGES, PAPER_TEXTS, Question, SizePlan, as_precise_as, options
    from analysis.power.forecast import plan_table, power_chart, unit
    from analysis.power.pilot import informed_by, pilot_rows, with_best_model
    from analysis.report.inputs import load_inputs
    from legivec.designing import compared_groups, planned_round
    from study.design.context import RoundRequest
    from study.design.lineup import split_names
    from study.folder import SETTINGS_FILE
    from study.io.files import write_outputs
    from study.io.spreadsheet import write_csv
    from study.records import Source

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
    if planned.dimension_sample:
        question = question.about_dimensions(dimensions, planned.dimension_sample)
    shape, request, basis = planned_round(asked, study, inputs.designs if inputs else (), pilot)
    share = question.effect if effect is None else effect if effect < 1 else effect / 100
    question = replace(question, effect=share, shape=shape)
    say(f"Planned for {plural(shape.methods, 'method')} and {plural(shape.controls, 'control')}{basis}.")
    if inputs is None or pilot is None:
        say(f"With no pilot, the variation between {unit(question)} and judges is assumed.")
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
        if layout is Layout.LIST and shape.distinct_share < 1:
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
        remedy = "raise the budget" if budget is not None else f"judge more {unit(question)}"
        say(f"That is short of {power:.0%}: {remedy}, or look for a larger difference.")
    figure = plot or (study.path if study else Path()) / "power.svg"
    write_outputs(figure.parent, {figure.name: power_chart(advised)}, writer=f"power {figure.name}")
    say(f"Wrote {figure}")
    say_next(
        "design",
        study.path if study else "STUDY",
        *(f"--{unit(question)}", advised.texts, "--judges", advised.judges, "--people", advised.load.people),
        *(("--task", planned) if question.dimensions else ("--layout", layout)),
        *(("--conditions", ",".join(request.conditions)) if request.conditions else ()),
        *(part for group in request.compare for part in ("--compare", ",".join(group))),
        *(("--model-texts", model_texts) if advised.model_only_share else ()),
    )
