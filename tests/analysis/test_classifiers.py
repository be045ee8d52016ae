import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support
from statsmodels.stats.contingency_tables import mcnemar

from analysis.statistics.classifiers import comparisons, scores
from analysis.statistics.contrasts import Undefined
from study.corpus.scores import polarity_f


def test_scores_equal_scikit_learns(predictions):
    table = predictions({"seeded-dm": 0.7}, classes=3)
    (score,) = scores(table)
    names = ["positive", "negative", "neutral"]
    expected = precision_recall_fscore_support(table["label"], table["predicted"], labels=names)[:3]
    assert (
        pytest.approx(np.array(expected))
        == np.array([list(score.per_class[name].values()) for name in names]).T
    )
    assert score.f_score == pytest.approx(expected[2][:2].mean())
    assert score.confusion["neutral"]["positive"] == len(
        table.query("label == 'neutral' and predicted == 'positive'")
    )
    assert score.low < score.f_score < score.high
    assert score.sd is None


def test_the_paired_bootstrap_equals_resampling_texts(predictions):
    table = predictions({"seeded-dm": 0.8, "random-dm": 0.6}, classes=3)
    (test,) = comparisons(table)
    labels, a, b = table["label"].to_numpy(str)[:300], *table["predicted"].to_numpy(str).reshape(2, 300)
    draws = np.random.default_rng(5).integers(300, size=(1500, 300))
    plain = [polarity_f(labels[rows], a[rows]) - polarity_f(labels[rows], b[rows]) for rows in draws]
    assert [test.low, test.high] == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.01)
    assert 0 < test.p < 0.05
    assert test.only_a_right == np.sum((a == labels) & (b != labels))
    assert test.p_mcnemar == pytest.approx(mcnemar([[0, test.only_a_right], [test.only_b_right, 0]]).pvalue)
    assert comparisons(table.sample(frac=1, random_state=0)) == [test]


def test_seeds_give_a_mean_and_a_spread(predictions):
    table = predictions({"seeded-dm": 0.7}, seeds=3)
    each = [polarity_f(run["label"], run["predicted"]) for _, run in table.groupby("seed")]
    (score,) = scores(table)
    assert (score.f_score, score.sd) == pytest.approx((np.mean(each), np.std(each, ddof=1)))


def test_identical_models_have_no_p_value(predictions):
    (test,) = comparisons(predictions({"seeded-dm": 1, "random-dm": 1}))
    assert (test.difference, test.p, test.p_mcnemar, test.undefined) == (
        0,
        None,
        None,
        Undefined.SAME_PREDICTIONS,
    )


@pytest.mark.parametrize("texts", [4, 100])
def test_four_differing_texts_are_never_significant(predictions, texts):
    table = predictions({"seeded-dm": 1, "random-dm": 1}, texts=texts)
    wrong = (table["model"] == "random-dm") & table["text_id"].isin(["t0", "t1", "t2", "t3"])
    opposite = table["label"].map({"positive": "negative", "negative": "positive"})
    table["predicted"] = np.where(wrong, opposite, table["label"])
    assert comparisons(table)[0].p == 0.125


def test_a_score_that_cannot_vary_has_no_interval(predictions):
    (score,) = scores(predictions({"seeded-dm": 1}, texts=40))
    assert (score.f_score, score.low, score.high) == (1, None, None)
