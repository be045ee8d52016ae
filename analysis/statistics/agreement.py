"""How far workers agree beyond chance, and whether a model judge answers as they do.

A model is compared on the lists that both judged, from the counted rows of people and of that one model.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from analysis.statistics.contrasts import ALPHA, Undefined
from analysis.statistics.judgments import combined
from study.errors import UserError

ALLOWANCE = 0.1
"""The alternative annotator test's epsilon for crowd workers: how far a cheaper judge may fall behind."""

MIN_SCREENS, MIN_TESTED_WORKERS = 10, 3
SCREENS_FOR_T = 30
_WORD = ["text_id", "condition", "rank", "word"]
_TICK = "tick"


@dataclass(frozen=True)
class Agreement:
    alpha: float | None
    observed: float | None  # the share of pairs of answers to one unit that agree
    units: int  # those with two answers or more
    undefined: Undefined | None = None


@dataclass(frozen=True)
class PairAgreement:
    """Over all pairs of answers to the same word. What is not defined is None."""

    observed: float
    f_score: float | None  # agreement on ticks, which the many unticked words cannot inflate
    kappa: float | None  # Cohen's, on the pooled pairs


@dataclass(frozen=True)
class Ranking:
    """The conditions' Top-k rates on the shared lists. Each judgment counts once, as in any other rate."""

    people: dict[str, float]
    model: dict[str, float]
    pairs: int
    pairs_alike: int  # pairs of conditions that both put in the same order


@dataclass(frozen=True)
class AlternativeAnnotatorTest:
    """Calderon, Reichart and Dror (2025). The model passes if it wins against half of the workers.

    Where one answer is rare, always giving the other agrees with people as often as they agree themselves.
    Answers are therefore scored by balanced accuracy, and the model must also beat chance.
    """

    workers: int  # those who share enough screens with the model and another person
    workers_with_few: int  # of those, with under SCREENS_FOR_T screens
    winning_rate: float
    advantage: float  # the chance that the model fits the other people at least as well as a worker does
    allowance: float
    beats_chance: bool
    passed: bool


@dataclass(frozen=True)
class ModelAgreement:
    words: int  # or texts, for votes
    with_people: PairAgreement
    among_people: PairAgreement | None  # None where no word has two people
    ranking: Ranking
    alternative_annotator: AlternativeAnnotatorTest | None


def krippendorff_alpha(units: ArrayLike, values: ArrayLike) -> Agreement:
    """Krippendorff's nominal alpha: 1 - observed disagreement / expected disagreement.

    Args:
        units: For each answer, the thing that was judged.
        values: The answers, in the same order. Missing ones are left out.

    Returns:
        Alpha and the observed agreement. Where alpha is not defined it is None, and `undefined` says why.

    >>> round(legivec.krippendorff_alpha([1, 1, 2, 2, 3, 3], ["y", "y", "n", "n", "y", "n"]).alpha, 3)
    0.444
    """
    if np.ndim(units) != 1 or np.shape(units) != np.shape(values):
        raise UserError("Give two lists of one length: the unit of each answer, and its value.")
    answers = pd.DataFrame({"unit": pd.Series(units).array, "value": pd.Series(values).array})
    counts = answers.groupby(["unit", "value"]).size()
    counts = counts[counts.groupby("unit").transform("sum") > 1]
    if counts.empty:
        return Agreement(None, None, 0, Undefined.NO_OVERLAP)
    sizes, totals = counts.groupby("unit").sum(), counts.groupby("value").sum()
    observed = float(((counts * (counts - 1)).groupby("unit").sum() / (sizes - 1)).sum() / totals.sum())
    if len(totals) == 1:
        return Agreement(None, observed, len(sizes), Undefined.SAME_ANSWER)
    expected = float((totals * (totals - 1)).sum() / (totals.sum() * (totals.sum() - 1)))
    return Agreement(1 - (1 - observed) / (1 - expected), observed, len(sizes))


def word_agreement(table: pd.DataFrame) -> Agreement:
    """Alpha over a checked table. A unit is a word with a text, and a worker counts once for it.

    In the pooled layout one tick stands in several rows, which must not agree with themselves. A worker
    who met the word again on another screen counts with their answer in the first round and condition.
    """
    word = ["word"] if (table["word"] != "").all() else ["condition", "rank"]
    unit = combined(table, ["text_id", *word])
    answers = table[["worker", "design_id", "condition", "rank", "related"]].assign(unit=unit)
    if answers.duplicated(["unit", "worker"]).any():
        answers = answers.sort_values(["design_id", "condition", "rank", "related"])
        answers = answers.drop_duplicates(["unit", "worker"])
    return krippendorff_alpha(answers["unit"], answers["related"])


def model_agreement(people: pd.DataFrame, model: pd.DataFrame, top: int) -> ModelAgreement | None:
    """None if they judged no list in common."""
    said = model.groupby(_WORD, observed=True)["related"].mean().rename("model")
    answers = people[["worker", "item_id", *_WORD, "related"]].join(said, on=_WORD).dropna(subset="model")
    if answers.empty:
        return None
    answers = answers.sort_values(["worker", *_WORD, "related"])
    ranking = _ranking(answers[answers["rank"] <= top])
    # In the pooled layout one tick stands in several lists, and must not count as agreeing with itself.
    word = ["text_id", "word"] if (answers["word"] != "").all() else _WORD
    answers = answers.drop_duplicates(["worker", *word])
    screen = "item_id" if (answers["item_id"] != "").all() else "condition"
    answers = answers.assign(question=combined(answers, word), screen=answers[screen])
    own, models = (
        pd.DataFrame({_TICK: answers[name], "": 1 - answers[name]}) for name in ("related", "model")
    )
    return _agreement(answers, own, models, ranking)


def vote_agreement(people: pd.DataFrame, model: pd.DataFrame) -> ModelAgreement | None:
    """The same for sentiment votes, one per worker and text. None if they voted on no text in common."""
    said = model.astype({"text_id": str, "vote": str}).set_index("text_id")["vote"].rename("model")
    votes = people[["worker", "text_id", "vote"]].astype(str).join(said, on="text_id").dropna()
    if votes.empty:
        return None
    own, models = pd.get_dummies(votes["vote"]).align(pd.get_dummies(votes["model"]), axis=1, fill_value=0)
    answers = votes.assign(question=votes["text_id"], screen="", condition="")
    return _agreement(answers, own, models, Ranking({}, {}, 0, 0))


def _agreement(
    answers: pd.DataFrame, own: pd.DataFrame, model: pd.DataFrame, ranking: Ranking
) -> ModelAgreement:
    """`own` and `model` have a row for each of `answers`, and a column for each answer that can be given."""
    answers, own, model = (table.reset_index(drop=True) for table in (answers, 1.0 * own, 1.0 * model))
    checked = answers["question"].duplicated(keep=False)
    if not checked.any():
        return ModelAgreement(len(answers), _pair_agreement(own, model), None, ranking, None)
    # Both figures rest on the same answers, wherever people can be compared at all.
    answers, own, model = answers[checked], own[checked], model[checked]
    alike = own.groupby(answers["question"])
    others = (alike.transform("sum") - own) / (alike.transform("count") - 1)
    # How much better than the model a worker fits the others, with each answer weighted by its rarity.
    lead = ((own - model) * others / own.mean()).sum(axis=1)
    # An instance of the test is a screen, since the words of one screen are not independent.
    leads = lead.groupby([answers[name] for name in ("worker", "text_id", "screen")], observed=True).mean()
    test = _alternative_annotator_test(leads, _beats_chance(answers, own, model))
    pairs = _pair_agreement(own, model), _pair_agreement(own, others)
    return ModelAgreement(answers["question"].nunique(), *pairs, ranking, test)


def _pair_agreement(first: pd.DataFrame, second: pd.DataFrame) -> PairAgreement:
    """A row of `second` may be the shares of several answers, each of which makes a pair with `first`."""
    both, a, b = (first * second).mean(), first.mean(), second.mean()
    observed, by_chance, ticks = float(both.sum()), float(a @ b), (a + b).get(_TICK)
    kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return PairAgreement(observed, float(2 * both[_TICK] / ticks) if ticks else None, kappa)


def _beats_chance(answers: pd.DataFrame, own: pd.DataFrame, model: pd.DataFrame) -> bool:
    """Whether the model's answers covary with people's within conditions, by a t-test over texts."""
    first, second = (
        side - side.groupby(answers["condition"], observed=True).transform("mean") for side in (own, model)
    )
    by_text = (first * second).sum(axis=1).groupby(answers["text_id"], observed=True).sum().round(12)
    return bool(by_text.mean() > stdtrit(len(by_text) - 1, 1 - ALPHA) * by_text.sem())


def _ranking(answers: pd.DataFrame) -> Ranking:
    people = answers.groupby("condition", observed=True)["related"].mean()
    model = answers.drop_duplicates(_WORD).groupby("condition", observed=True)["model"].mean()
    alike = [
        np.sign(round(people[a] - people[b], 12)) == np.sign(round(model[a] - model[b], 12))
        for a, b in combinations(people.index, 2)
    ]
    people, model = (rates.sort_values(ascending=False, kind="stable") for rates in (people, model))
    return Ranking(people.to_dict(), model.to_dict(), len(alike), int(sum(alike)))


def _alternative_annotator_test(leads: pd.Series, beats_chance: bool) -> AlternativeAnnotatorTest | None:
    """`leads` is, by worker, how much better than the model they fit the others on each screen."""
    from statsmodels.stats.multitest import fdrcorrection

    by_worker = np.sign(leads.round(12)).groupby("worker", observed=True)
    tested = [wins.to_numpy() for _, wins in by_worker if len(wins) >= MIN_SCREENS]
    if len(tested) < MIN_TESTED_WORKERS:
        return None
    won = fdrcorrection([_p_within_allowance(wins) for wins in tested], ALPHA, method="negcorr")[0]
    advantage = float(np.mean([np.mean(wins <= 0) for wins in tested]))
    few = sum(len(wins) < SCREENS_FOR_T for wins in tested)
    passed = beats_chance and bool(won.mean() >= 0.5)
    return AlternativeAnnotatorTest(
        len(tested), few, float(won.mean()), advantage, ALLOWANCE, beats_chance, passed
    )


def _p_within_allowance(wins: np.ndarray) -> float:
    """Against the worker's lead being ALLOWANCE or more. `wins` is 1, 0 or -1 for each of their screens."""
    from scipy import stats

    if len(wins) < SCREENS_FOR_T:
        return float(stats.norm.cdf(_tango_score(wins)))
    if not wins.std():
        return float(wins[0] > ALLOWANCE)
    return float(stats.ttest_1samp(wins, ALLOWANCE, alternative="less").pvalue)


def _tango_score(wins: np.ndarray) -> float:
    """Tango's (1998) z for a margin between paired proportions.

    For few screens the paper suggests Wilcoxon's test. On these three values that does not test the mean,
    and lets a model that is ALLOWANCE behind win against a fifth of workers or more.
    """
    screens, won, lost = len(wins), int(np.sum(wins > 0)), int(np.sum(wins < 0))
    least_variance = ALLOWANCE * (1 - ALLOWANCE)
    # The likeliest chance of losing a screen, given a lead of ALLOWANCE, is the root of a quadratic.
    slope = (2 * screens - won + lost) * ALLOWANCE - won - lost
    losing = ((slope**2 + 8 * screens * lost * least_variance) ** 0.5 - slope) / (4 * screens)
    return (won - lost - screens * ALLOWANCE) / (screens * (2 * losing + least_variance)) ** 0.5
