from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from analysis.exclusions import judgments
from analysis.statistics.bootstrap import two_way_bootstrap
from analysis.statistics.contrasts import Undefined, compare, contrasts_of, holm
from analysis.statistics.judgments import REQUIRED, counted
from analysis.statistics.rates import readability
from analysis.statistics.tallies import Tallies
from benchmarks.simulation import Assignment, Simulator, crossed, latin_square
from study.errors import UserError
from study.records import Layout


def table_of(rows):
    return pd.DataFrame(rows, columns=REQUIRED)


def by_statsmodels(rows, predictors):
    """The last coefficient, its standard error and the degrees of freedom."""
    fit = OLS(rows["related"].to_numpy(float), np.column_stack([np.ones(len(rows)), *predictors])).fit()
    worker, text = (pd.factorize(rows[name])[0] for name in ("worker", "text_id"))
    both, by_worker, by_text = (covariance[-1, -1] for covariance in cov_cluster_2groups(fit, worker, text))
    if worker.max() + 1 < 10:
        return fit.params[-1], by_text**0.5, text.max()
    return fit.params[-1], max(both, by_worker, by_text) ** 0.5, min(worker.max(), text.max())


def assert_matches_statsmodels(table, a, b, top, tolerance=1e-9):
    rows = table[table["condition"].isin([a, b]) & (table["rank"] <= top)]
    difference, se, df = by_statsmodels(rows, [rows["condition"] == a])
    test = compare(table, a, b, top)
    assert test.difference == pytest.approx(difference)
    assert test.se == pytest.approx(se, rel=tolerance)
    assert test.p == pytest.approx(2 * stats.t.sf(abs(difference) / se, df), rel=10 * tolerance)


@pytest.mark.parametrize("workers", [3, 9, 12, 30])
@pytest.mark.parametrize("top", [1, 5, 10])
@pytest.mark.parametrize("design", [latin_square, crossed])
def test_paired_contrasts_equal_statsmodels(simulated, design, workers, top):
    assert_matches_statsmodels(simulated(design(workers, 18, 3), seed=workers), "dbow", "dm", top)


def test_unpaired_contrasts_equal_statsmodels(simulated):
    worker, text, _ = latin_square(15, 60, 1)
    table = simulated(Assignment(worker, text, text % 3))
    assert_matches_statsmodels(table, "dbow", "dm", 5, tolerance=0.02)
    assert compare(table, "dbow", "dm").shared_texts == 0


def test_a_pooled_tick_counts_for_each_list_that_holds_the_word(designed_study, answer_all):
    study = designed_study(texts=12, layout=Layout.POOLED)
    for worker in range(11):
        answer_all(study, f"w{worker}")
    table = judgments(study)
    assert table.groupby(["worker", "text_id", "word"], observed=True).size().max() > 1
    assert_matches_statsmodels(table, "alpha-model", "beta-model", 10)


def test_rates_are_counts_and_intervals_are_wilsons_on_the_effective_size(simulated):
    table = simulated()
    rates = readability(table)
    assert len(rates) == 3 * 3 * 3
    for rate in rates:
        rows = table[(table["condition"] == rate.condition) & (table["rank"] <= rate.top)]
        rows = rows if rate.group == "all" else rows[rows["group"] == rate.group]
        assert (rate.rate, rate.judgments) == (pytest.approx(rows["related"].mean()), len(rows))
        _, se, df = by_statsmodels(rows, [])
        size = min(len(rows), rate.rate * (1 - rate.rate) / se**2)
        alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, df))
        assert (rate.low, rate.high) == pytest.approx(
            proportion_confint(rate.rate * size, size, alpha, "wilson")
        )


def test_a_short_list_counts_the_words_it_has(simulated):
    table = simulated().query("condition != 'control' or rank <= 5")
    five, ten = (r for r in readability(table, (5, 10)) if (r.condition, r.group) == ("control", "all"))
    assert (five.rate, five.judgments) == (ten.rate, ten.judgments)
    assert_matches_statsmodels(table, "dm", "control", 10)


def test_row_order_changes_nothing(simulated):
    table = simulated().sample(frac=0.8, random_state=1)
    shuffled = table.sample(frac=1, random_state=2)
    assert readability(table) == readability(shuffled)
    assert compare(table, "dm", "dbow") == compare(shuffled, "dm", "dbow")
    assert two_way_bootstrap(Tallies(counted(table)), 5) == two_way_bootstrap(Tallies(counted(shuffled)), 5)


def test_compare_gives_the_reports_contrast_either_way_round(simulated):
    table = simulated()
    reported = contrasts_of(Tallies(counted(table)), 5)
    assert [(test.a, test.b) for test in reported] == [("dbow", "dm"), ("dbow", "control"), ("dm", "control")]
    assert compare(table, "dm", "control") == reported[2]
    turned = compare(table, "control", "dm")
    assert (turned.difference, turned.p_adjusted) == pytest.approx(
        (-reported[2].difference, reported[2].p_adjusted)
    )
    with pytest.raises(UserError, match=r"dbw \(found: dbow, dm, control"):
        compare(table, "dbw", "dm")


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_is_a_step_down(p_values):
    ordered = sorted(p_values)
    steps = [min(1, p * (len(ordered) - n)) for n, p in enumerate(ordered)]
    assert holm(p_values) == [max(steps[: ordered.index(p) + 1]) for p in p_values]


def test_holm_keeps_undefined_tests_in_the_family():
    assert holm([None, 0.02]) == [None, 0.04]


@pytest.mark.parametrize(
    ("workers", "texts", "related", "reason"),
    [
        (12, 5, lambda worker, text, condition: 0, Undefined.SAME_ANSWER),
        (12, 5, lambda worker, text, condition: 1, Undefined.SAME_ANSWER),
        (12, 1, lambda worker, text, condition: int(worker % 3 > (condition == "a")), Undefined.ONE_TEXT),
        (3, 5, lambda worker, text, condition: int(condition == "a"), Undefined.NO_VARIATION),
        (12, 7, lambda worker, text, condition: (worker + text) % 2, Undefined.NO_VARIATION),
    ],
)
def test_degenerate_studies_say_why(workers, texts, related, reason):
    rows = [(w, t, c, 1, "x", related(w, t, c)) for w in range(workers) for t in range(texts) for c in "ab"]
    test = compare(table_of(rows), "a", "b")
    assert (test.undefined, test.se, test.p, test.p_adjusted) == (reason, None, None, None)


def test_a_study_of_ten_still_speaks_of_others_when_one_misses_a_condition(simulated):
    table = simulated(latin_square(10, 18, 3)).query("worker != 'w000000' or condition == 'control'")
    test = compare(table, "dbow", "dm")
    assert (test.workers, test.few_workers) == (9, False)
    assert test.df <= 8
    assert compare(table.query("worker < 'w000003' or condition == 'control'"), "dbow", "dm").few_workers


def test_two_lone_workers_cannot_compare_two_conditions():
    rows = [(c, t, c, 1, "x", int(t % 5 < share)) for t in range(30) for c, share in (("a", 4), ("b", 1))]
    assert compare(table_of(rows), "a", "b").undefined is Undefined.SEPARATE_WORKERS


def test_a_lenient_worker_does_not_make_a_condition_win():
    rows = [
        (
            worker,
            text,
            "ab"[(text % 5 == 0) ^ lenient ^ 1],
            1,
            "x",
            int(text // 5 % 10 < (8 if lenient else 2)),
        )
        for worker, lenient in (("lenient", True), ("strict", False))
        for text in range(100)
    ]
    test = compare(table_of(rows), "a", "b")
    assert test.difference == pytest.approx(0.36)
    assert test.p > 0.05


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 12), st.integers(0, 4), st.sampled_from("abc"), st.integers(1, 7)),
        st.booleans(),
        max_size=60,
    )
)
def test_any_table_gives_finite_figures_in_range(answers):
    table = table_of([(*key, "x", related) for key, related in answers.items()])
    for rate in readability(table):
        assert 0 <= rate.low <= rate.rate <= rate.high <= 1
        assert rate.low < rate.high
    for test in contrasts_of(Tallies(counted(table)), 5):
        assert all(np.isfinite(value) for value in asdict(test).values() if isinstance(value, float))
        assert test.undefined or (0 < test.p <= test.p_adjusted <= 1 and test.se > 0)


@pytest.mark.parametrize("workers", [3, 30])
def test_the_bootstrap_agrees_with_the_clustered_error(simulated, workers):
    table = simulated(latin_square(workers, 30, 3))
    tallies = Tallies(counted(table))
    for drawn, test in zip(two_way_bootstrap(tallies, 5), contrasts_of(tallies, 5), strict=True):
        assert (drawn.a, drawn.b) == (test.a, test.b)
        assert drawn.low < test.difference < drawn.high
        assert 0.9 < drawn.se / test.se < 1.6


def test_simulated_studies_have_the_rates_they_claim():
    simulator, rng = Simulator({"a": [0.6, 0.3], "b": 0.1}, words=2), np.random.default_rng(0)
    study = simulator.run(latin_square(1500, 1500, 2, screens=20), rng)
    observed = study.judgments.groupby(["condition", "rank"])["related"].mean().to_numpy().reshape(2, 2)
    assert observed == pytest.approx(study.rates, abs=0.03)
    assert study.rates == pytest.approx(np.array([[0.6, 0.3], [0.1, 0.1]]), abs=0.02)
    assert study.worker_rates.mean(axis=0) == pytest.approx(study.rates, abs=0.01)


def test_few_false_positives_with_shared_workers_and_texts():
    simulator, rng = Simulator({"a": 0.35, "b": 0.35}), np.random.default_rng(0)
    studies = (Tallies(simulator.run(latin_square(16, 16, 2), rng).judgments) for _ in range(150))
    assert np.mean([contrasts_of(tallies, 5)[0].p < 0.05 for tallies in studies]) <= 0.08


@pytest.mark.parametrize(("few", "reason"), [(1, Undefined.LONE_WORKER), (2, None)])
def test_one_worker_cannot_stand_against_a_crowd(simulated, few, reason):
    worker, text = np.divmod(np.arange((few + 12) * 10), 10)
    table = simulated(Assignment(worker, text, 1 * (worker >= few)), rates={"a": 0.4, "b": 0.4})
    assert compare(table, "a", "b").undefined is reason


def test_a_small_separate_group_of_workers_sets_the_degrees_of_freedom(simulated):
    worker, text = np.divmod(np.arange(15 * 30), 30)
    for seed in range(5):
        table = simulated(Assignment(worker, text, 1 * (worker >= 3)), seed, {"a": 0.4, "b": 0.4})
        assert compare(table, "a", "b").df < 4


def test_a_result_from_python_names_its_source(simulated):
    table = simulated(latin_square(6, 6, 3)).assign(source="model")
    assert compare(table, "dbow", "dm").source == readability(table)[0].source == "model"


def test_a_few_screens_of_the_other_condition_do_not_vouch_for_separate_judges():
    worker, text, _ = latin_square(4, 30, 2)
    assignment = Assignment(worker, text, np.where((worker == 0) & (text < 2), 1, worker % 2))
    simulator, rng = Simulator({"a": 0.35, "b": 0.35}, words=5), np.random.default_rng(0)
    studies = (Tallies(simulator.run(assignment, rng).judgments) for _ in range(150))
    assert np.mean([contrasts_of(tallies, 5)[0].p < 0.05 for tallies in studies]) <= 0.05
