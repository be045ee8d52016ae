"""The statistics behind `legivec concepts`."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control, fisher_exact
from statsmodels.stats.proportion import confint_proportions_2indep

from analysis.concepts.differences import TREND, find_differences
from study.corpus.groups import group_by
from study.errors import UserError


def differences(mentioned, cells, copy_sets=None):
    """A last concept is in every post, so that none is left out for having no concept."""
    copy_sets = np.arange(len(cells)) if copy_sets is None else copy_sets
    groups = group_by(pd.Series(cells, name="column", dtype=str))
    return find_differences(csr_array(np.column_stack([mentioned, np.ones(len(cells))])), groups, copy_sets)


def test_every_figure_matches_the_textbook_one():
    rng = np.random.default_rng(1)
    cells = rng.choice(["a", "b", "c", ""], 300)
    mentioned = rng.random((300, 4)) < 0.2 + 0.3 * np.outer(cells == "a", [1, 0, 0, 0])
    found = differences(mentioned, cells)
    for row in found.table.query("concept < 4").itertuples():
        inside = cells == found.groups.names[row.group]
        own, rest = mentioned[inside, row.concept], mentioned[~inside & (cells != ""), row.concept]
        counts = [[own.sum(), (~own).sum()], [rest.sum(), (~rest).sum()]]
        tail = min(fisher_exact(counts, side).pvalue for side in ("less", "greater"))
        interval = confint_proportions_2indep(own.sum(), len(own), rest.sum(), len(rest), method="newcomb")
        assert (row.share, row.difference, row.p, row.difference_low, row.difference_high) == pytest.approx(
            (own.mean(), own.mean() - rest.mean(), min(1, 2 * tail), *interval)
        )
    assert found.table["p_adjusted"].to_numpy() == pytest.approx(false_discovery_control(found.table["p"]))


def test_a_much_copied_post_is_one_post():
    mentioned = np.zeros((300, 1), bool)
    mentioned[:103] = mentioned[-3:] = True
    cells, copy_sets = ["a"] * 200 + ["b"] * 100, np.array([*[0] * 100, *range(100, 300)])
    assert differences(mentioned, cells).table["p_adjusted"].min() < 0.001
    found = differences(mentioned, cells, copy_sets)
    assert found.table["p_adjusted"].min() == 1 and found.posts.copies == 99


def test_shuffled_groups_seldom_differ_even_with_copies():
    rng = np.random.default_rng(2)
    originals = np.concatenate([np.arange(400), rng.integers(0, 20, 400)])
    mentioned = rng.random((400, 20)) < np.linspace(0.02, 0.4, 20)
    mentioned[:20, 0] = True
    cells = np.array(["large"] * 740 + ["small"] * 60)
    runs = (differences(mentioned[originals], rng.permutation(cells), originals) for _ in range(60))
    assert sum(found.table["p_adjusted"].min() < 0.05 for found in runs) <= 4


def test_a_slow_rise_is_a_trend():
    rng = np.random.default_rng(3)
    days = pd.date_range("2024-01-01", "2024-12-31").repeat(4)
    mentioned = rng.random((len(days), 2)) < 0.1 + np.outer(np.linspace(0, 0.2, len(days)), [0, 1])
    found = differences(mentioned, days.strftime("%Y-%m-%d"))
    trends = found.table[found.table["group"] == TREND]
    assert found.groups.names[found.first_later] == "2024-07"
    assert (trends["p_adjusted"] < 0.05).tolist() == [False, True, False] and trends["difference"].iloc[1] > 0


@pytest.mark.parametrize(
    ("cells", "message"), [(["a", "", "a"], "only a"), ([f"user {n}" for n in range(70)], "of its own")]
)
def test_a_column_that_makes_no_groups_is_refused(cells, message):
    with pytest.raises(UserError, match=message):
        differences(np.ones((len(cells), 1)), cells)
