"""legivec power"""

import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import Encoding
from study.errors import UserError
from study.io.terminal import say, say_next
from study.records import Layout
from study.tasks import TASKS, TaskName
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import Subject


def run(
    source: Annotated[
        Path | None, typer.Argument(metavar="[STUDY|TABLE]", help="A study, or a pilot's judgment table.")
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(help="The smallest difference worth finding, in points. Default: 5; for intrusion, 10."),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(min=0, help="The most to pay judges, before any fees.")
    ] = None,
    hourly_pay: Annotated[float, typer.Option(min=0, help="Pay per hour, in the budget's currency.")] = 12,
    power: Annotated[float, typer.Option(min=0.5, max=0.99, help="The wanted chance of finding it.")] = 0.8,
    conditions: Annotated[
        int | None, typer.Option(min=2, max=20, help="Conditions in the study. Default: 4; for intrusion, 2.")
    ] = None,
    layout: Annotated[Layout, typer.Option(help="As for `design`.")] = Layout.LIST,
    task: Annotated[
        TaskName | None, typer.Option(help="As for `design`. Default: the pilot's task, or relatedness.")
    ] = None,
    dimensions: Annotated[
        int, typer.Option(min=2, max=20_000, help="For intrusion: how many dimensions each method has.")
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
    from analysis.power.advice import PAPER_JUDGES, PAPER_TEXTS, Plan, Question, as_precise_as, options
    from analysis.power.forecast import plan_table, power_chart, unit
    from analysis.power.pilot import informed_by, with_best_model
    from analysis.report.loading import load_inputs
    from analysis.statistics.judgments import counted
    from study.folder import SETTINGS_FILE
    from study.io.files import write_text
    from study.io.spreadsheet import write_csv
    from study.records import Source

    if effect is not None and not 0 < effect < 100:
        raise UserError("--effect is a difference in points, above 0 and below 100.")
    if not 0 < hourly_pay < math.inf:
        raise UserError("--hourly-pay must be above 0, as designs are ranked by cost. For volunteers, use 1.")
    if plot and plot.suffix.lower() != ".svg":
        raise UserError("The figure is SVG. Give --plot a name that ends in .svg.")
    study = pilot = judge = None
    if source:
        inputs = load_inputs(
            source, encoding, task if source.is_file() and source.name != SETTINGS_FILE else None
        )
        study = inputs.study
        pilot = counted(inputs.judgments, Source.HUMAN if study else None)
    piloted = None if pilot is None else next(iter(pilot["task"]), None)
    planned = TASKS[task or piloted or RELATEDNESS.name]
    if not planned.judges_methods:
        raise UserError(f"--task {planned} compares no conditions, so there is no difference to find.")
    question = Question(power=power, layout=layout, hourly_pay=hourly_pay, model_texts=model_texts)
    if study:
        question = replace(question, settings=study.settings.design)
    if planned.subject is Subject.DIMENSIONS:
        question = question.about_dimensions(dimensions)
    share = question.effect if effect is None else effect if effect < 1 else effect / 100
    question = replace(question, effect=share, conditions=conditions or question.conditions)
    if pilot is None or (study and piloted != planned.name):
        say(f"With no pilot, the variation between {unit(question)} and judges is assumed.")
    else:
        question, compared = informed_by(question, pilot)
        say(f"Variation is estimated from {pilot['source'].iloc[0]} judgments of {' and '.join(compared)}.")
        if model_texts and pilot["source"].iloc[0] == Source.HUMAN:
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
        paper = Plan(replace(question, layout=Layout.LIST, model_texts=0), PAPER_TEXTS, PAPER_JUDGES)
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
        print(
            table.rename(columns={"word_judgments": "words", "interval_points": "± points"}).to_string(
                index=False
            )
        )
    reached = table["power"].iloc[0]
    say(f"The advised design found a {100 * share:g}-point difference in {reached:.0%} of simulated studies.")
    if question.conditions > 3:
        say("That holds if just two conditions are this close. If more are, Holm's correction lowers it.")
    if advised.rough_power < power:
        remedy = "raise the budget" if budget is not None else f"judge more {unit(question)}"
        say(f"That is short of {power:.0%}: {remedy}, or look for a larger difference.")
    figure = plot or (study.path if study else Path()) / "power.svg"
    write_text(figure, power_chart(advised))
    say(f"Wrote {figure}")
    chosen = (
        f"--{unit(question)}",
        advised.texts,
        "--judges",
        advised.judges,
        "--people",
        advised.load.people,
    )
    say_next(
        "design",
        study.path if study else "STUDY",
        *chosen,
        *(("--task", planned) if question.dimensions else ("--layout", layout)),
        *(("--model-texts", model_texts) if advised.model_only_share else ()),
    )
