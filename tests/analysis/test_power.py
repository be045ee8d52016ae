from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.power.advice import Question, SizePlan, Variation, as_precise_as, options
from analysis.power.forecast import forecast
from analysis.power.pilot import estimate_variation, informed_by, with_model_foresight
from analysis.statistics.judgments import counted
from benchmarks.simulation import Effects, Simulator, crossed, latin_square
from legivec.designing import planned_round
from study.design.context import RoundRequest
from study.design.workload import RoundShape, screen_seconds
from study.errors import UserError
from study.tasks.intrusion import INTRUSION
from study.tasks.relatedness import RELATEDNESS


@pytest.fixture
def few_simulations(monkeypatch):
    monkeypatch.setattr("analysis.power.forecast._MOST_STUDIES", 100)


def pilot(effects, workers=40, texts=150):
    assignment = latin_square(workers, texts, 2, 50)
    return Simulator({"a": 0.5, "b": 0.45}, effects).run(assignment, np.random.default_rng(3)).judgments


@pytest.mark.parametrize("effect", [0.1, 0.12])
def test_the_advised_plan_comes_within_five_points_of_its_power_in_simulation(effect):
    assert forecast(options(Question(effect=effect))[0]).power == pytest.approx(0.8, abs=0.05)


def test_the_default_round_costs_at_most_15_percent_more_than_one_without_lift():
    without = options(Question(shape=RoundShape(controls=1, close_contrasts=1)))[0]
    default = options(Question())[0]
    assert without.texts <= default.texts and default.minutes <= 1.15 * without.minutes


def test_a_smaller_family_needs_fewer_texts():
    def texts(*compare):
        request = RoundRequest(conditions=[*"abcde", "shuffled"], compare=compare)
        return options(Question(shape=planned_round(request, None, (), None)[0]))[0].texts

    assert texts(("a", "b")) < texts() < texts(("a", "shuffled:a"))


def test_the_assumed_variation_is_that_of_the_simulated_ticks():
    study = Simulator({"a": 0.5, "b": 0.45}, words=5).run(crossed(300, 1500, 2, 30), np.random.default_rng(0))
    assert vars(estimate_variation(study.judgments)) == pytest.approx(vars(Variation()), rel=0.02)


def test_two_methods_with_the_same_lists_do_not_flatter_a_third_or_the_lifts():
    rates = {"a": 0.5, "c": 0.3, "shuffled:a": 0.2}
    table = Simulator(rates).run(crossed(12, 60, 3, 20), np.random.default_rng(0)).judgments
    table = pd.concat([table, table[table["condition"] == "a"].assign(condition="b")])
    twins, _ = informed_by(Question(), counted(table.query("condition in ['a', 'b']")), RELATEDNESS)
    question, compared = informed_by(Question(), counted(table), RELATEDNESS)
    assert compared == ("a", "c") and options(question)[0].texts > 1.5 * options(twins)[0].texts
    assert SizePlan(twins, 90, 2).lift_half_width == SizePlan(Question(), 90, 2).lift_half_width
    lift_only = Question(shape=RoundShape(against_controls=True))
    assert informed_by(lift_only, counted(table), RELATEDNESS)[1] == ("a", "shuffled:a")


def test_the_suggested_command_designs_the_round_that_was_planned_for(legivec, make_study, few_simulations):
    study = make_study()
    legivec(
        "design",
        study.path,
        "--conditions",
        "lookup,shuffled,control",
        "--compare",
        "lookup,shuffled",
        "--texts",
        5,
        "--pilot",
    )
    told = legivec("power", study.path, "--effect", 30).err
    assert told.strip().endswith("--conditions lookup,shuffled,control --compare lookup,shuffled")


def test_a_models_pilot_informs_about_lists_but_not_about_people():
    def informed(effects):
        table = pilot(effects).assign(source="model", seconds=0.1)
        return informed_by(Question(), counted(table), RELATEDNESS)[0]

    even, uneven = (informed(Effects(0, 0, 0, size, 0, 0, 0)) for size in (0, 2))
    assert even.variation.text_by_condition < uneven.variation.text_by_condition
    assert (even.pace, even.variation.worker) == (1, Question().variation.worker)


def test_without_an_effect_almost_nothing_is_found():
    assert forecast(SizePlan(Question(effect=0), 30, 4)).power < 0.05


def test_a_budget_is_kept_and_one_too_small_is_named():
    assert all(plan.cost <= 40 for plan in options(Question(), budget=40))
    with pytest.raises(UserError, match="--budget"):
        options(Question(), budget=0.5)


def test_the_papers_precision_takes_under_a_third_of_its_judgments():
    paper = SizePlan(Question(), 30, 30)
    cheaper = as_precise_as(paper, Question())
    assert cheaper.word_judgments <= paper.word_judgments / 3
    assert forecast(cheaper).half_width <= forecast(paper).half_width


def test_a_pilot_shows_where_the_variation_is():
    quiet = Effects(0, 0, 0, 0, 0, 0, 0)
    lenient = estimate_variation(pilot(replace(quiet, worker=1)))
    uneven = estimate_variation(pilot(replace(quiet, text_by_condition=1)))
    assert lenient.worker > 0.025 > 0.005 > lenient.text_by_condition
    assert uneven.text_by_condition > 0.025 > 0.005 > uneven.worker


def test_the_command_plans_from_a_pilot_table(legivec, tmp_path, few_simulations):
    pilot(Effects(), workers=6, texts=50).to_csv(tmp_path / "pilot.csv", index=False)
    done = legivec("power", tmp_path / "pilot.csv", "--effect", 20, "--csv", "--plot", tmp_path / "power.svg")
    assert done.out.splitlines()[1].endswith(",advised")
    assert "simulated judgments of" in done.err
    assert "2 judges" in (tmp_path / "power.svg").read_text(encoding="utf-8")


def test_a_table_of_several_tasks_is_a_pilot_for_each(legivec, tmp_path, few_simulations):
    rows = pilot(Effects(), workers=6, texts=20)
    both = pd.concat([rows.assign(design_id=1, task="relatedness"), rows.assign(design_id=2, task="fit")])
    both.to_csv(tmp_path / "pilot.csv", index=False)
    command = "power", tmp_path / "pilot.csv", "--effect", 30, "--plot", tmp_path / "power.svg", "--task"
    assert "simulated judgments of" in legivec(*command, "relatedness").err
    assert "that it is not intrusion" in legivec(*command, "intrusion").err


def test_no_more_dimensions_are_advised_than_a_method_has(
    legivec, designed_study, store_conditions, few_simulations
):
    study = designed_study(conditions=("lda", "nmf"))
    store_conditions(study, 1, {"name": "lda", "vocabulary": 8}, {"name": "nmf", "vocabulary": 40})
    told = legivec("power", study.path, "--task", "fit", "--conditions", "lda,nmf").err
    assert "--dimensions 8 " in told and "That is short of 80%" in told


def test_a_pilot_of_identical_answers_is_refused():
    with pytest.raises(UserError, match="varied answers"):
        estimate_variation(pilot(Effects()).assign(related=1))


def test_a_pilot_without_words_keeps_its_pace():
    table = pilot(Effects(), workers=6, texts=20).assign(seconds=screen_seconds(10), word="")
    question, _ = informed_by(Question(), counted(table), RELATEDNESS)
    assert question.pace == 1


def test_no_pay_is_refused(legivec):
    assert "--hourly-pay must be above 0" in legivec("power", "--hourly-pay", 0).err


def test_intrusion_is_planned_within_the_dimensions_that_a_method_has():
    ample, scarce = (
        options(Question().about_dimensions(count, INTRUSION.dimension_sample))[0] for count in (1000, 25)
    )
    assert 0.76 < forecast(ample).power < 0.9
    assert (scarce.texts, scarce.judges) == (25, 10)
    assert forecast(scarce).power < 0.5


def test_a_model_that_foresees_the_lists_saves_texts_and_the_simulation_agrees():
    alone, assisted = (
        options(Question(effect=0.1, model_texts=texts, model_foresight=0.9))[0] for texts in (0, 900)
    )
    assert assisted.texts < 0.8 * alone.texts
    assert forecast(assisted).power == pytest.approx(assisted.rough_power, abs=0.06)


def test_a_pilot_measures_what_its_model_foresees():
    rng = np.random.default_rng(0)
    table = Simulator({"a": 0.5, "b": 0.4}, words=5).run(crossed(12, 150, 2), rng).judgments
    people = table[table["worker"].cat.codes < 3].assign(source="human")
    panel = table[table["worker"].cat.codes >= 3].groupby(
        ["text_id", "condition", "rank", "word"], observed=True
    )
    model = panel["related"].median().reset_index().assign(worker="m", source="model")
    question = informed_by(Question(), counted(people), RELATEDNESS)[0]
    good, random = (
        with_model_foresight(question, people, model.assign(related=answers)).model_foresight
        for answers in (model["related"], rng.integers(2, size=len(model)))
    )
    assert good > 0.5 and random < 0.1
    assert with_model_foresight(question, people, model[:0]) is None
