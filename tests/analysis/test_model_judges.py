import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multinomial
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score

from analysis.power.advice import Question
from analysis.power.pilot import with_best_model, with_model_foresight
from analysis.statistics.agreement import _p_within_allowance, model_agreement, vote_agreement
from analysis.statistics.assisted import assisted_estimates, why_unassisted
from analysis.statistics.contrasts import Undefined, compare
from analysis.statistics.judgments import REQUIRED, counted
from benchmarks.simulation import Simulator, latin_square

CONDITIONS = ["a", "b"]


def study(seed=0, texts=400, people_texts=60, workers=12, judges=2, model_errs=0.05):
    """A word fits its text or not. People err on 15% of the words, and the model on `model_errs`."""
    rng = np.random.default_rng(seed)
    fits = rng.random((texts, 2, 5)) < rng.beta(1, 1, (texts, 2, 1))
    text, condition, rank = np.indices(fits.shape).reshape(3, -1)

    def answers(worker, errs):
        related = fits.ravel() ^ (rng.random(fits.size) < errs)
        columns = worker, text, np.array(CONDITIONS)[condition], rank + 1, 5 * condition + rank, 1 * related
        return pd.DataFrame(dict(zip(REQUIRED, columns, strict=True)))

    people = pd.concat(answers((text + condition * judges + n) % workers, 0.15) for n in range(judges))
    return people[people["text_id"] < people_texts], answers("model:m", model_errs)


def estimates(people, model):
    return assisted_estimates(counted(people), counted(model), 5, CONDITIONS)


def test_the_estimate_follows_the_formula_and_stands_beside_the_reports_figure():
    people, model = study()
    *_, found = estimates(people, model)

    def difference(rows):
        return -rows.groupby("condition")["related"].mean().diff().iloc[1]

    easier = difference(model[model["text_id"] < 60]) - difference(model)
    assert found.estimate == pytest.approx(difference(people) - found.weight * easier)
    test = compare(people, "a", "b")
    assert (found.people_estimate, found.people_low) == pytest.approx((test.difference, test.low))
    assert found.high - found.low < 0.8 * (test.high - test.low)
    assert estimates(people.sample(frac=1, random_state=1), model[::-1]) == estimates(people, model)


def test_no_model_can_shift_or_widen_the_estimate():
    outcomes, (people, good) = [], map(counted, study(texts=200, people_texts=40))
    for seed in range(30):
        # Only the ticks differ between studies, so the tables are checked once.
        ticks = (table["related"].to_numpy() for table in study(seed, texts=200, people_texts=40))
        people, good = people.assign(related=next(ticks)), good.assign(related=next(ticks))
        of_a = good["condition"] == "a"
        liked = good.groupby(["text_id", "condition"])["related"].transform("mean") > 0.3
        models = (
            good,
            good.assign(related=good["related"] | (of_a & (good["rank"] < 3))),
            good.assign(related=np.random.default_rng(seed).integers(2, size=len(good))),
            good[liked | ~of_a],  # it skips what it dislikes
        )
        found = [assisted_estimates(people, model, 5, CONDITIONS) for model in models]
        assert all(one.high - one.low <= one.people_high - one.people_low for own in found for one in own)
        outcomes.append([(own[-1].estimate, own[-1].p < 0.05) for own in found])
    errors, rejected = np.mean(outcomes, axis=0).T
    assert abs(errors).max() < 0.015 and rejected.max() <= 0.1


def test_agreement_equals_scikit_learns_on_the_pairs():
    people, model = study()
    found = model_agreement(counted(people), counted(model), 5)
    with_model = people.merge(model, on=["text_id", "word"])
    with_people = people.merge(people, on=["text_id", "word"]).query("worker_x != worker_y")
    for pair, rows in ((found.with_people, with_model), (found.among_people, with_people)):
        answers = rows["related_x"], rows["related_y"]
        assert (pair.f_score, pair.kappa) == pytest.approx((f1_score(*answers), cohen_kappa_score(*answers)))
    assert found.words == 600


@pytest.mark.parametrize(("errs", "passed"), [(0.02, True), (0.4, False)])
def test_only_a_good_model_can_stand_in(errs, passed):
    people, model = study(people_texts=100, workers=8, judges=3, model_errs=errs)
    test = model_agreement(counted(people), counted(model), 5).alternative_annotator
    assert (test.passed, test.workers, test.advantage > 0.6) == (passed, 8, passed)


@pytest.mark.parametrize("chances", [(0, 0), (1, 1), (0.02, 0.02), (0.2, 0.2), (0.3, 0.08)])
def test_no_answerer_that_ignores_the_text_can_stand_in_where_ticks_are_rare(chances):
    simulator, rng = Simulator({"a": 0.3, "b": 0.08}), np.random.default_rng(0)
    for _ in range(4):
        people = simulator.run(latin_square(6, 100, 2), rng).judgments.assign(item_id="")
        model = people.drop_duplicates(["text_id", "condition", "rank"])
        model = model.assign(related=rng.random(len(model)) < np.array(chances)[model["condition"].cat.codes])
        assert not model_agreement(people, model, 5).alternative_annotator.passed


def test_always_voting_for_the_commonest_class_wins_against_workers_but_does_not_pass():
    rng, texts = np.random.default_rng(0), np.arange(600)
    people = pd.DataFrame({"worker": texts % 4, "text_id": texts // 4})
    people["vote"] = rng.choice(["neutral", "positive"], 600, p=[0.9, 0.1])
    test = vote_agreement(people, people[::4].assign(vote="neutral")).alternative_annotator
    assert (test.winning_rate, test.beats_chance, test.passed) == (1, False, False)


def test_a_models_rate_counts_each_list_once_however_many_people_judged_it():
    people, model = study(judges=3)
    people = people[(people["text_id"] < 10) | ~people.duplicated(["text_id", "word"])]
    rates = model[model["text_id"] < 60].groupby("condition")["related"].mean().to_dict()
    assert model_agreement(counted(people), counted(model), 5).ranking.model == pytest.approx(rates)


def test_one_unanswered_text_does_not_remove_the_estimate():
    people, model = study()
    model = model[model["text_id"] != 3]
    assert why_unassisted(people, model) is None and estimates(people, model)[-1].weight > 0
    assert why_unassisted(people, model[model["text_id"] < 60]) is Undefined.NO_FURTHER_TEXTS
    assert why_unassisted(people, model[model["text_id"] > 50]) is Undefined.FEW_SHARED_TEXTS


@pytest.mark.parametrize("screens", [10, 20, 29])
@pytest.mark.parametrize("losing", [0, 0.1, 0.3])
def test_a_model_that_is_just_too_far_behind_seldom_wins_on_few_screens(screens, losing):
    chances = [losing + 0.1, losing, 0.9 - 2 * losing]
    counts = [
        (won, lost, screens - won - lost) for won in range(screens + 1) for lost in range(screens - won + 1)
    ]
    wins = [row for row in counts if _p_within_allowance(np.repeat([1, -1, 0], row)) < 0.05]
    assert wins and multinomial.pmf(wins, screens, chances).sum() < 0.075


def test_votes_agree_as_scikit_learn_says_and_only_a_good_model_can_stand_in():
    rng, labels = np.random.default_rng(0), np.array(["positive", "negative", "neutral"])
    truth = rng.integers(3, size=120)

    def votes(worker, errs):
        said = np.where(rng.random(120) < errs, rng.integers(3, size=120), truth)
        return pd.DataFrame({"worker": worker, "text_id": range(120), "vote": labels[said]})

    people, model = pd.concat([votes(name, 0.3) for name in "abcd"], ignore_index=True), votes("m", 0)
    found = vote_agreement(people, model)
    with_people = people.merge(people, on="text_id").query("worker_x != worker_y")
    for pair, rows in (
        (found.with_people, people.merge(model, on="text_id")),
        (found.among_people, with_people),
    ):
        answers = rows["vote_x"], rows["vote_y"]
        assert (pair.observed, pair.kappa) == pytest.approx(
            (accuracy_score(*answers), cohen_kappa_score(*answers))
        )
    assert found.alternative_annotator.passed
    assert not vote_agreement(people, votes("m", 0.8)).alternative_annotator.passed
    assert vote_agreement(people[:120], model).among_people is None


def test_power_plans_for_the_best_model_and_not_for_their_average():
    people, model = study()
    models = pd.concat([model, study(model_errs=0.5)[1].assign(worker="model:a-coin")])
    assert with_best_model(Question(), people, models) == (
        with_model_foresight(Question(), people, model),
        "model:m",
    )


def test_a_model_that_shares_few_texts_with_people_gets_no_weight():
    people, model = study()
    assert {found.weight for found in estimates(people, model[model["text_id"] >= 45])} == {0}


def test_a_model_that_reverses_the_conditions_is_found_out():
    people, model = study(judges=1)
    people, model = (
        people.assign(related=people["condition"] == "a"),
        model.assign(related=model["condition"] == "b"),
    )
    found = model_agreement(counted(people), counted(model), 5)
    assert (list(found.ranking.people), list(found.ranking.model)) == (["a", "b"], ["b", "a"])
    assert (found.ranking.pairs_alike, found.among_people, found.alternative_annotator) == (0, None, None)


@pytest.mark.usefixtures("without_figures")
def test_the_report_sets_the_assisted_estimate_beside_peoples(legivec, tmp_path):
    people, model = study()
    pd.concat([people.assign(source="human"), model.assign(source="model")]).to_csv(
        tmp_path / "t.csv", index=False
    )
    done = legivec("report", tmp_path / "t.csv", "--out", tmp_path / "report")
    assert done.code == 0
    assert "[Model-assisted]" in (tmp_path / "report" / "report.html").read_text("utf-8")
    findings = json.loads((tmp_path / "report" / "report.json").read_bytes())
    (checked,) = findings["models_against_people"]
    primary = next(test for test in findings["contrasts"] if test["top"] == 5)
    assert checked["assisted"][-1]["people_estimate"] == pytest.approx(primary["difference"])
    assert (checked["assisted"][-1]["people_texts"], checked["assisted"][-1]["model_texts"]) == (60, 400)
