"""Check `legivec power` against an independent simulation.

`power` simulates list scores from variance components. Here every tick is simulated from a logistic model,
and the judgment table goes through the report's own code.

    python benchmarks/power.py
"""

import argparse
from dataclasses import replace

import numpy as np

from analysis.power.advice import PAPER_JUDGES, PAPER_TEXTS, Question, SizePlan, as_precise_as, options
from analysis.power.forecast import forecast
from analysis.power.variation import estimate_variation
from analysis.statistics.contrasts import ALPHA, contrasts_of
from analysis.statistics.simulation import Effects, Simulator, latin_square
from analysis.statistics.tallies import PRIMARY_TOP, Tallies
from study.records import Layout

RATES = {"a": 0.50, "b": 0.45, "control": 0.15}
# Unlike the assumed effects: texts matter less, and workers' tastes more.
OTHER_EFFECTS = Effects(worker=1.0, text_by_condition=0.3, worker_by_condition=0.3, word_in_text=0.6)


def simulate(plan: SizePlan, effects: Effects, studies: int) -> tuple[float, float]:
    simulator, rng = Simulator(RATES, effects, words=PRIMARY_TOP), np.random.default_rng(1)
    tests = [
        contrasts_of(Tallies(simulator.run(plan.assignment(), rng).judgments), PRIMARY_TOP, list(RATES))[0]
        for _ in range(studies)
    ]
    found = np.mean([(test.p_adjusted or 1) < ALPHA and (test.difference or 0) > 0 for test in tests])
    return float(found), float(np.mean([(test.high or 0) - (test.low or 0) for test in tests]) / 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies

    question = Question(conditions=len(RATES))
    paper = SizePlan(question, PAPER_TEXTS, PAPER_JUDGES)
    pilot = Simulator({"a": 0.50, "b": 0.45}, OTHER_EFFECTS).run(
        latin_square(40, 100, 2, 50), np.random.default_rng(2)
    )
    informed = replace(question, variation=estimate_variation(pilot.judgments))
    cases = [
        ("the paper's", paper, Effects()),
        ("as precise as the paper's", as_precise_as(paper, question), Effects()),
        ("advised for a third of its cost", options(question, paper.cost / 3)[0], Effects()),
        ("advised", options(question)[0], Effects()),
        ("advised, pooled", options(replace(question, layout=Layout.POOLED))[0], Effects()),
        ("advised from a pilot, other effects", options(informed)[0], OTHER_EFFECTS),
    ]
    print("| Design | Texts × judges | Word judgments | ± points | Predicted power | Simulated power |")
    print("|---|---|---|---|---|---|")
    for name, plan, effects in cases:
        power, half_width = simulate(plan, effects, studies)
        print(
            f"| {name} | {plan.texts} × {plan.judges} | {plan.word_judgments:,} | {100 * half_width:.1f} "
            f"| {forecast(plan).power:.0%} | {power:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
