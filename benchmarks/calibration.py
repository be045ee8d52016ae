"""False positives, interval coverage and power of the report's tests, on simulated ticks.

    python benchmarks/calibration.py [PART ...] [--studies 1000]

`power` checks the advice of `legivec power`, which simulates whole lists, against studies in which every
tick is simulated and goes through the report's own code.
"""

import argparse
from dataclasses import replace
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from simulation import Assignment, Effects, Simulator, crossed, latin_square

from analysis.power.advice import PAPER_JUDGES, PAPER_TEXTS, Question, SizePlan, as_precise_as, options
from analysis.power.forecast import assignment, forecast
from analysis.power.pilot import estimate_variation
from analysis.statistics.agreement import model_agreement
from analysis.statistics.assisted import assisted_estimates
from analysis.statistics.clustering import MIN_WORKERS
from analysis.statistics.contrasts import ALPHA, contrasts_of
from analysis.statistics.fit import fit_tests
from analysis.statistics.lift import lift_differences, lifts_of
from analysis.statistics.rates import interval
from analysis.statistics.tallies import PRIMARY_TOP, TOPS, Tallies
from embeddings.dictionary import bundled_dictionary
from study.design.dimensions.fit_round import draw_names
from study.design.workload import RoundShape
from study.records import Layout
from study.tasks import TASKS
from study.tasks.task import meets
from study.text.language import Language
from study.wording import WorkerTranslator

CONDITIONS = ["a", "b", "c"]


def subset(plan, keep):
    return Assignment(*(column[keep] for column in plan))


def uneven(workers, texts, rng, skew=1.0):
    """Workloads are log-normal, as on a crowd platform: a few workers do much of the work."""
    full = latin_square(workers, texts, 3)
    load = rng.lognormal(0, skew, workers)
    screens = np.maximum(3, np.round(texts * load / load.max()))
    order = rng.random((workers, texts)).argsort().ravel()
    return subset(full, order < screens[full.worker])


def lopsided(workers, texts, rng):
    """Each worker gives half their time to one condition."""
    worker, text, _ = latin_square(workers, texts, 3)
    return Assignment(worker, text, (worker + rng.choice(3, len(worker), p=[0.6, 0.2, 0.2])) % 3)


def unpaired(workers, sizes):
    """Each text has one condition."""
    worker, text, _ = latin_square(workers, sum(sizes), 3)
    return Assignment(worker, text, np.repeat([0, 1, 2], sizes)[text])


def nearly_separate(workers, texts, shared_screens):
    """Each worker has one of two conditions, but the first did a few screens of the other."""
    worker, text, _ = latin_square(workers, texts, 3)
    return Assignment(worker, text, np.where((worker == 0) & (text < shared_screens), 1, worker % 2))


DESIGNS = {
    "30 x 30": lambda rng: latin_square(30, 30, 3),
    "12 x 100": lambda rng: latin_square(12, 100, 3),
    "10 x 30": lambda rng: latin_square(10, 30, 3),
    "30 x 30, pooled": lambda rng: crossed(30, 30, 3),
    "30 x 30, uneven workloads": lambda rng: uneven(30, 30, rng),
    "12 x 100, uneven workloads": lambda rng: uneven(12, 100, rng, 1.5),
    "30 x 30, lopsided": lambda rng: lopsided(30, 30, rng),
    "30 x 60, unpaired 6/24/30": lambda rng: unpaired(30, [6, 24, 30]),
    "1 x 30": lambda rng: latin_square(1, 30, 3),
    "2 x 30": lambda rng: latin_square(2, 30, 3),
    "5 x 30": lambda rng: latin_square(5, 30, 3),
    "2 x 30, pooled": lambda rng: crossed(2, 30, 3),
    "5 x 30, uneven workloads": lambda rng: uneven(5, 30, rng),
    "5 x 100, lopsided": lambda rng: lopsided(5, 100, rng),
    "4 x 30, separate judges but for 1 screen": lambda rng: nearly_separate(4, 30, 1),
    "6 x 30, separate judges but for 3 screens": lambda rng: nearly_separate(6, 30, 3),
    "8 x 100, separate judges but for 5 screens": lambda rng: nearly_separate(8, 100, 5),
}


def truth(study, plan, few):
    """The first two conditions' true rates and their difference: for anyone, or for these few workers."""
    if not few:
        return study.rates[:2, 0], study.rates[0, 0] - study.rates[1, 0]
    each = study.worker_rates[plan.worker, :, 0]
    return [each[plan.condition == n, n].mean() for n in (0, 1)], (each[:, 0] - each[:, 1]).mean()


def measure(design, studies, seed):
    """Shares of studies: false positives and coverage at each k; power at the primary k, after Holm."""
    rng = np.random.default_rng(seed)
    few = design(rng).worker.max() + 1 < MIN_WORKERS
    # A result for a few judges claims nothing about others, so their null is no effect for themselves.
    no_effect = Simulator(
        dict.fromkeys(CONDITIONS, 0.35), replace(Effects(), worker_by_condition=0) if few else None
    )
    effect = Simulator({"a": 0.50, "b": 0.15, "c": 0.45})
    results = {name: [] for name in ("false positives", "difference covered", "rate covered", "power")}
    for _ in range(studies):
        tallies = Tallies(no_effect.run(design(rng), rng).judgments)
        tests = [contrasts_of(tallies, top, CONDITIONS[:2])[0] for top in TOPS]
        results["false positives"].append([test.p is not None and test.p < ALPHA for test in tests])

        plan = design(rng)
        study = effect.run(plan, rng)
        tallies, (rates, difference) = Tallies(study.judgments), truth(study, plan, few)
        judged = [name for name in CONDITIONS if name in tallies.conditions]
        tests = [contrasts_of(tallies, top, judged)[0] for top in TOPS]
        results["difference covered"].append(
            [t.p is not None and t.low <= difference <= t.high for t in tests]
        )
        for condition, rate in zip(CONDITIONS[:2], rates, strict=False):
            intervals = [interval(tallies.of(condition, top)) for top in TOPS]
            results["rate covered"].append([low <= rate <= high for low, high in intervals])
        primary = tests[TOPS.index(PRIMARY_TOP)]
        results["power"].append(
            [primary.p is not None and primary.p_adjusted < ALPHA and primary.difference > 0]
        )
    return {name: np.mean(outcomes, axis=0) for name, outcomes in results.items()}


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def row(name, *cells):
    """An array is of shares, which are printed in percent."""
    texts = (
        cell if isinstance(cell, str) else " / ".join(f"{100 * share:.1f}" for share in np.ravel(cell))
        for cell in cells
    )
    print(f"| {name} | {' | '.join(texts)} |", flush=True)


def grid(studies):
    heading("Workers x texts", "False positives", "Difference covered", "Rate covered", "Power")
    for name, design in DESIGNS.items():
        row(name, *measure(design, studies, seed=7).values())


def default_rates(methods, shuffled):
    names = [*CONDITIONS, *(f"shuffled:{name}" for name in CONDITIONS), "control"]
    return dict(zip(names, [*methods, *shuffled, 0.07], strict=True))


def lift(studies):
    """Method a reads the text. The words of b fit anything, and those of c nothing."""
    rates = default_rates([0.55, 0.8, 0.1], [0.12, 0.8, 0.1])
    small = assignment(SizePlan(Question(), 60, 2))
    designs = {
        "default": assignment(options(Question())[0]),
        "16 x 60": small,
        "8 x 60, one judge": subset(small, small.worker < 8),
        "10 x 60, pooled": assignment(SizePlan(Question(shape=RoundShape(layout=Layout.POOLED)), 60, 2)),
    }
    heading(
        "Workers x texts", "Called readable: a / b / c", "Without Holm", "Lift covered", "Difference covered"
    )
    for name, plan in designs.items():
        rng, few, outcomes = np.random.default_rng(3), plan.worker.max() + 1 < MIN_WORKERS, []
        effects = replace(Effects(), worker_by_condition=0) if few else None
        simulator = Simulator(rates, effects, words=PRIMARY_TOP)
        for _ in range(studies):
            study = simulator.run(plan, rng)
            true = (study.worker_rates.mean(axis=0) if few else study.rates)[:, 0]
            true, tallies = dict(zip(CONDITIONS, true[:3] - true[3:6], strict=True)), Tallies(study.judgments)
            lifts = sorted(lifts_of(tallies, PRIMARY_TOP), key=lambda one: one.condition)
            outcomes.append(
                [
                    [one.is_shown for one in lifts],
                    [(one.test.p or 1) < ALPHA and one.test.difference > 0 for one in lifts],
                    [covers(one.test, true[one.condition]) for one in lifts],
                    [
                        covers(one, true[one.a] - true[one.b])
                        for one in lift_differences(tallies, PRIMARY_TOP)
                    ],
                ]
            )
        *by_method, differences = np.mean(outcomes, axis=0)
        row(name, *by_method, differences.mean())


def covers(test, true):
    """A study without an interval counts as a miss."""
    return test.p is not None and test.low <= true <= test.high


FIT_TEXTS, FIT_JUDGES = 1500, 2


class FitWorld(NamedTuple):
    dimensions: int  # all of which are judged
    workers: int
    right_names: float  # the share of dimensions whose name is right
    long_texts_weigh_more: bool = False
    rival: str = ""  # an equally good second method, with the "same" names or "other" ones


FIT_WORLDS = {
    "Most names right": FitWorld(100, 30, 0.7),
    "Nearly all names right, 30 dimensions": FitWorld(30, 12, 0.95),
    "Few names right, 30 dimensions": FitWorld(30, 12, 0.25),
    "Most names right, 10 dimensions, 3 workers": FitWorld(10, 3, 0.7),
    "Decoy: wrong names": FitWorld(30, 12, 0),
    "Decoy: wrong names, 10 dimensions, 3 workers": FitWorld(10, 3, 0),
    "Decoy: active in texts that fit any name": FitWorld(30, 12, 0, long_texts_weigh_more=True),
    "Difference of equal methods, same names": FitWorld(30, 12, 0.7, rival="same"),
    "Difference of equal methods, other names": FitWorld(30, 12, 0.7, rival="other"),
}


def fit_round(world, rng):
    """Texts, names and workers each differ in how readily they bring a tick, and workers in their care."""
    names = world.dimensions * (2 if world.rival == "other" else 1)
    length, topics = rng.normal(size=(FIT_TEXTS, 1)), rng.normal(size=(FIT_TEXTS, names))
    rightness = (rng.random(names) < world.right_names) * rng.uniform(1, 3, names)
    noise = rng.normal(-3, 1, names) + 0.8 * length + rng.normal(size=topics.shape)
    leniency, care = rng.normal(0, 0.7, world.workers), rng.uniform(0.5, 1.5, world.workers)
    first_judge = rng.integers(world.workers, size=FIT_TEXTS)
    luck = rng.random(
        (FIT_JUDGES, *topics.shape)
    )  # two methods that ask the same question get the same answer

    def judged(condition, first_name):
        own = topics[:, first_name : first_name + world.dimensions]
        weights = own + 0.5 * rng.normal(size=own.shape) + world.long_texts_weigh_more * length
        drawn, _ = draw_names(weights, range(world.dimensions), world.dimensions, rng)
        row, dimension, rank = np.tile(drawn.to_numpy().T, FIT_JUDGES)
        name, turn = first_name + dimension, np.arange(len(row)) // len(drawn)
        worker = (first_judge[row] + turn) % world.workers
        meant = care[worker] * rightness[name] * topics[row, name].clip(0)
        related = luck[turn, row, name] < expit(meant + noise[row, name] + leniency[worker])
        columns = {"worker": worker, "text_id": row, "word": name, "rank": rank, "related": related}
        return pd.DataFrame(columns | {"condition": condition})

    return pd.concat(
        [judged("a", 0), *([judged("b", names - world.dimensions)] if world.rival else [])], ignore_index=True
    )


def fit_row(name, tests, true):
    fitting = np.mean([(test.p or 1) < ALPHA and test.fit > 0 for test in tests])
    row(name, true, np.mean([test.fit for test in tests]), np.mean([covers(t, true) for t in tests]), fitting)


FIT_COLUMNS = "Case", "True fit", "Mean estimate", "Covered", "Called fitting"


def fit(studies):
    """The screens are drawn as `design` draws them. Holm's correction is left out."""
    heading(*FIT_COLUMNS)
    for name, world in FIT_WORLDS.items():
        rng = np.random.default_rng(0)
        tests = [fit_tests(fit_round(world, rng), [("a", "b")])[-1] for _ in range(studies)]
        # With right names, the truth is the mean over all the worlds that were drawn.
        fit_row(name, tests, np.mean([t.fit for t in tests]) if world.right_names and not world.rival else 0)


def power(studies):
    """Of a against b, after Holm's correction. Method c is as far below b."""
    rates, question = default_rates([0.5, 0.45, 0.4], [0.12] * 3), Question()
    # Unlike the assumed effects: texts matter less, and workers' tastes more.
    other = Effects(worker=1.0, text_by_condition=0.3, worker_by_condition=0.3, word_in_text=0.6)
    pilot = Simulator({"a": 0.5, "b": 0.45}, other).run(
        latin_square(40, 100, 2, 50), np.random.default_rng(2)
    )
    without_lift = Question(shape=RoundShape(controls=1))
    paper = SizePlan(without_lift, PAPER_TEXTS, PAPER_JUDGES)
    cases = [
        ("default", options(question)[0], None),
        ("no shuffled lists, 320 texts", SizePlan(without_lift, 320, 2), None),
        ("the paper's", paper, None),
        ("as precise as the paper's", as_precise_as(paper, question), None),
        ("from a pilot", options(Question(variation=estimate_variation(pilot.judgments)))[0], other),
    ]
    heading("Design", "Texts x judges", "Minutes", "± points", "Predicted power", "Simulated power")
    for name, plan, effects in cases:
        own = {one: rate for one, rate in rates.items() if plan.question.shape.controls > 1 or ":" not in one}
        simulator, rng = Simulator(own, effects, words=PRIMARY_TOP), np.random.default_rng(1)
        tests = [
            contrasts_of(Tallies(simulator.run(assignment(plan), rng).judgments), PRIMARY_TOP, CONDITIONS)[0]
            for _ in range(studies)
        ]
        found = np.mean([test.p_adjusted < ALPHA and test.difference > 0 for test in tests])
        half_width = np.mean([test.high - test.low for test in tests]) / 2
        row(
            name,
            f"{plan.texts} x {plan.judges}",
            f"{plan.minutes:.0f}",
            half_width,
            forecast(plan).power,
            found,
        )


# People, their texts, the model's texts and judges an item.
ASSISTED_DESIGNS = [(12, 30, 300, 2), (20, 100, 500, 2), (4, 60, 600, 2), (40, 300, 900, 2)]
MODELS = {
    "good": lambda ticks, condition, rng: ticks,
    "favours a": lambda ticks, condition, rng: ticks | ((condition == "a") & (rng.random(len(ticks)) < 0.4)),
    "random": lambda ticks, condition, rng: rng.random(len(ticks)) < 0.5,
}
_MODEL_PANEL = 3  # the good model is the majority of so many simulated workers


def with_model(simulator, design, rng):
    """People's rows, the good model's, and the true rates for anyone or for these few workers."""
    workers, texts, model_texts, judges = design
    people = latin_square(workers, texts, 2, screens=2 * judges * texts // workers)
    panel = crossed(_MODEL_PANEL, model_texts, 2)
    both = Assignment(
        *map(np.concatenate, zip(people, panel._replace(worker=panel.worker + workers), strict=True))
    )
    study = simulator.run(both, rng)
    rows, panel_rows = (
        study.judgments[: len(people.text) * PRIMARY_TOP],
        study.judgments[len(people.text) * PRIMARY_TOP :],
    )
    votes = panel_rows["related"].to_numpy().reshape(_MODEL_PANEL, -1)
    model = panel_rows[: votes.shape[1]].assign(related=2 * votes.sum(axis=0) > _MODEL_PANEL)
    return (
        rows,
        model,
        study.rates[:, 0] if workers >= 10 else study.worker_rates[:workers, :, 0].mean(axis=0),
    )


def assisted(studies):
    columns = "False positives", "Difference covered", "Rate covered", "Width ÷ people's", "Largest"
    heading("Workers x texts, model's texts", "Model", *columns)
    for design in ASSISTED_DESIGNS:
        rng = np.random.default_rng(11)
        effects = Effects() if design[0] >= 10 else replace(Effects(), worker_by_condition=0)
        simulator = Simulator(dict.fromkeys(CONDITIONS[:2], 0.35), effects, words=PRIMARY_TOP)
        outcomes = {name: [] for name in MODELS}
        for _ in range(studies):
            people, model, rates = with_model(simulator, design, rng)
            for name, answer in MODELS.items():
                said = model.assign(related=answer(model["related"], model["condition"], rng))
                *each, gap = found = assisted_estimates(people, said, PRIMARY_TOP, CONDITIONS[:2])
                covered = [rate.low <= true <= rate.high for rate, true in zip(each, rates, strict=True)]
                widths = [(one.high - one.low) / (one.people_high - one.people_low) for one in found]
                inside = gap.low <= rates[0] - rates[1] <= gap.high
                outcomes[name].append([gap.p < ALPHA, inside, np.mean(covered), widths[-1], max(widths)])
        for name, rows in outcomes.items():
            *shares, width, _ = np.mean(rows, axis=0)
            widths = f"{width:.2f}", f"{np.max(rows, axis=0)[-1]:.2f}"
            row(f"{design[0]} x {design[1]}, {design[2]}", name, *shares, *widths)


def stand_in(studies):
    """How often an answerer passes the alternative annotator test. People tick 30% and 8% of the words."""
    people, outcomes = latin_square(6, 100, 2), []
    panel = crossed(_MODEL_PANEL, 100, 2)
    plan = Assignment(*map(np.concatenate, zip(people, panel._replace(worker=panel.worker + 6), strict=True)))
    simulator, rng = Simulator({"a": 0.3, "b": 0.08}), np.random.default_rng(5)
    for _ in range(studies):
        table = simulator.run(plan, rng).judgments
        rows, panel_rows = table[: 10 * len(people.text)], table[10 * len(people.text) :]
        votes = panel_rows["related"].to_numpy().reshape(_MODEL_PANEL, -1)
        model, draws = panel_rows[: votes.shape[1]], rng.random(votes.shape[1])
        answerers = {
            "ticks nothing": draws < 0,
            "ticks everything": draws >= 0,
            "random, 2%": draws < 0.02,
            "random, 19%": draws < 0.19,
            "random, at each condition's rate": draws < np.where(model["condition"] == "a", 0.3, 0.08),
            "one more person": votes[0],
            "the majority of three more": 2 * votes.sum(axis=0) > _MODEL_PANEL,
        }
        found = [
            model_agreement(rows, model.assign(related=said), PRIMARY_TOP) for said in answerers.values()
        ]
        outcomes.append([one.alternative_annotator.passed for one in found])
    heading("Answerer", "Passes")
    for name, share in zip(answerers, np.mean(outcomes, axis=0), strict=True):
        row(name, share)


def checks(workers):
    """How often a worker who does not read fails one of two attention checks, which raises a flag."""
    rng, vocabulary = Random(0), bundled_dictionary(Language.EN).feature_words

    def each_at(chance):
        return lambda check: [word for word in check.words if rng.random() < chance]

    habits = {
        "one at random": lambda check: [rng.choice(check.words)],
        **{f"each word at {chance:.0%}": each_at(chance) for chance in (0, 0.3, 0.5, 0.7, 1)},
        "words in the text": lambda check: [word for word in check.words if word in check.text],
    }

    def is_flagged(task, habit):
        for check in islice(task.checks(WorkerTranslator(Language.EN, {}), vocabulary, 10, rng), 2):
            ticked = habit(check)
            if not meets(check.expected, "".join("01"[word in ticked] for word in check.words)):
                return True
        return False

    heading("Task and habit", "Flagged")
    for task in TASKS.values():
        for name, habit in islice(habits.items(), 1 if task.one_choice else None):
            row(f"{task}: {name}", np.mean([is_flagged(task, habit) for _ in range(workers)]))


PARTS = {
    part.__name__.replace("_", "-"): part for part in (grid, lift, fit, power, assisted, stand_in, checks)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--studies", type=int, default=1000)
    arguments = parser.parse_args()
    for name in arguments.parts:
        PARTS[name](arguments.studies)


if __name__ == "__main__":
    main()
