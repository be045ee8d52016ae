import gc

import numpy as np
import pandas as pd
import pytest
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from analysis.statistics.contrasts import compare, contrasts_of
from analysis.statistics.judgments import REQUIRED, counted
from analysis.statistics.lift import lift_differences, lifts_of, uncopied_rates
from analysis.statistics.tallies import Tallies
from benchmarks.simulation import latin_square

RATES = {"decoy": 0.8, "ours": 0.55, "shuffled:decoy": 0.8, "shuffled:ours": 0.15, "control": 0.1}


@pytest.fixture(scope="module")
def table(simulated):
    return simulated(latin_square(20, 40, len(RATES)), rates=RATES)


def test_the_highest_rate_need_not_have_lift(table):
    ours, decoy = lifts_of(Tallies(counted(table)), 5)
    assert (ours.condition, ours.is_shown, decoy.is_shown) == ("ours", True, False)
    assert decoy.rate > ours.rate
    assert ours.test == compare(table, "ours", "shuffled:ours")
    assert ours.test.difference == pytest.approx(ours.rate - ours.shuffled_rate)


def test_a_difference_of_lifts_is_statsmodels_interaction(table):
    (test,) = lift_differences(Tallies(counted(table)), 5)
    rows = table.query("rank <= 5 and condition != 'control'")
    own, decoy = ~rows["condition"].str.startswith("shuffled"), rows["condition"].str.endswith("decoy")
    fit = OLS(rows["related"].to_numpy(float), 1.0 * np.c_[own | True, own, decoy, own & decoy]).fit()
    clustered = cov_cluster_2groups(fit, *(pd.factorize(rows[name])[0] for name in ("worker", "text_id")))
    assert (test.a, test.b) == ("decoy", "ours")
    assert (test.difference, test.se**2) == pytest.approx((fit.params[-1], max(v[-1, -1] for v in clustered)))


def test_holm_runs_across_the_planned_contrasts_only(table):
    tests = contrasts_of(Tallies(counted(table)), 5)
    assert [test.b for test in tests] == ["ours", "shuffled:decoy", "control", "shuffled:ours", "control"]
    adjusted = multipletests([test.p for test in tests], method="holm")[1]
    assert [test.p_adjusted for test in tests] == pytest.approx(adjusted, rel=1e-9, abs=0)
    unplanned = compare(table, "shuffled:ours", "control")
    assert (unplanned.planned, unplanned.p_adjusted, unplanned.p > 0) == (False, None, True)


def test_lifts_outside_a_named_plan_are_corrected_among_themselves(table):
    tallies = Tallies(counted(table.assign(tested_against=table["condition"].map({"ours": "decoy"}))))
    (planned,) = contrasts_of(tallies, 5)
    assert (planned.a, planned.b, planned.p_adjusted) == ("decoy", "ours", planned.p)
    ours, _ = lifts_of(tallies, 5)
    assert (ours.test.planned, ours.test.p_adjusted) == (False, 2 * ours.test.p)


def test_shuffled_lists_of_no_named_method_serve_only_a_lone_one(table):
    bare = table.replace({"condition": {"shuffled:ours": "shuffled"}}).query("condition != 'shuffled:decoy'")
    assert lifts_of(Tallies(counted(bare)), 5) == []
    assert len(lifts_of(Tallies(counted(bare.query("condition != 'decoy'"))), 5)) == 1


def test_the_uncopied_rate_leaves_out_the_texts_own_words(table):
    marked = table.assign(copied=(table["rank"] == 1) | (table["condition"] == "decoy"))
    rates = {rate.condition: rate.rate for rate in uncopied_rates(counted(marked), 5)}
    assert rates["ours"] == table.query("condition == 'ours' and 1 < rank <= 5")["related"].mean()
    assert "decoy" not in rates
    assert uncopied_rates(counted(table), 5) == []


def test_compare_leaves_the_callers_frozen_objects_alone(table):
    gc.freeze()
    try:
        compare(table, "ours", "decoy")
        assert gc.get_freeze_count()
    finally:
        gc.unfreeze()


def test_a_control_with_no_tick_on_a_few_texts_does_not_make_rare_ticks_a_lift():
    """8 of 60 texts have a word that fits by chance. That none of 15 has one happens in a ninth of rounds."""
    rows = [
        (worker, text, condition, rank, f"w{rank}", condition == "a" and rank == 1 and text % 8 == 1)
        for worker in ("ann", "bob")
        for condition, texts in (("a", 60), ("shuffled:a", 15))
        for text in range(texts)
        for rank in range(1, 6)
    ]
    (lift,) = lifts_of(Tallies(counted(pd.DataFrame(rows, columns=REQUIRED))), 5)
    assert lift.test.low < 0 < lift.test.difference and lift.test.p > 0.1
