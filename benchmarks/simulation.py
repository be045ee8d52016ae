"""Simulated studies with known rates, on which the tests and the advice of `power` are checked.

simulator = Simulator({"seeded": 0.45, "control": 0.15})
study = simulator.run(latin_square(workers=30, texts=30, conditions=2), np.random.default_rng(1))
contrasts_of(Tallies(study.judgments), top=5)
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.power.forecast import Assignment, crossed, latin_square
from study.records import NEGATIVE, POSITIVE, Source

__all__ = ["Assignment", "Effects", "Simulator", "crossed", "latin_square"]

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(32)
_DICTIONARY_SIZE = 264


@dataclass(frozen=True)
class Effects:
    """Standard deviations on the log-odds of a tick."""

    worker: float = 0.7  # leniency
    text: float = 0.5
    word: float = 0.7  # some feature words seem to fit anything
    text_by_condition: float = 0.6  # a condition does well on some texts and badly on others
    worker_by_condition: float = 0.2
    worker_by_text: float = 0.3
    word_in_text: float = 1.0  # whether this word fits this text, on which workers agree


class Simulated(NamedTuple):
    judgments: pd.DataFrame  # ready for Tallies
    rates: np.ndarray  # true rate by condition and rank, over all possible workers and texts
    worker_rates: np.ndarray  # the same for each worker who took part


class Simulator:
    """A logistic model with crossed random effects. A condition's rate is one number, or one per rank."""

    def __init__(
        self, rates: Mapping[str, float | Sequence[float]], effects: Effects | None = None, words: int = 10
    ) -> None:
        self.conditions, self.effects, self.words = list(rates), effects or Effects(), words
        self._variance = float(np.square(astuple(self.effects)).sum())
        wanted = np.array([np.broadcast_to(rate, words) for rate in rates.values()])
        grid = np.linspace(-25, 25, 5001)
        self._log_odds = np.interp(wanted, _mean_rate(grid, self._variance), grid)

    def run(self, assignment: Assignment, rng: np.random.Generator) -> Simulated:
        worker, text, condition = assignment
        workers, texts, conditions, sd = worker.max() + 1, text.max() + 1, len(self.conditions), self.effects
        leniency = rng.normal(0, sd.worker, (workers, 1)) + rng.normal(
            0, sd.worker_by_condition, (workers, conditions)
        )
        ease = rng.normal(0, sd.text, (texts, 1)) + rng.normal(0, sd.text_by_condition, (texts, conditions))
        appeal = rng.normal(0, sd.word, _DICTIONARY_SIZE)
        lists = rng.random((texts, conditions, _DICTIONARY_SIZE)).argpartition(self.words)[..., : self.words]
        fit = self._log_odds + ease[..., None] + appeal[lists] + rng.normal(0, sd.word_in_text, lists.shape)
        _, meeting = np.unique(worker * texts + text, return_inverse=True)
        mood = leniency[worker, condition] + rng.normal(0, sd.worker_by_text, len(worker))[meeting]
        chance = expit(fit[text, condition] + mood[:, None])
        table = self._table(assignment, lists[text, condition], rng.random(chance.shape) < chance)
        return Simulated(table, *self._true_rates(appeal, leniency))

    def _true_rates(self, appeal: np.ndarray, leniency: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The dictionary is fixed, so the truth is for the words as they were drawn."""
        sd, grid = self.effects, np.linspace(-15, 15, 301)
        among_words = self._variance - sd.word**2
        among_texts = among_words - sd.worker**2 - sd.worker_by_condition**2
        anyone = np.interp(self._log_odds[..., None] + appeal, grid, _mean_rate(grid, among_words)).mean(-1)
        one_worker = np.interp(grid[:, None] + appeal, grid, _mean_rate(grid, max(0, among_texts))).mean(-1)
        return anyone, np.interp(self._log_odds + leniency[..., None], grid, one_worker)

    def _table(self, assignment: Assignment, words: np.ndarray, ticks: np.ndarray) -> pd.DataFrame:
        def named(numbers: np.ndarray, prefix: str) -> pd.Categorical:
            return pd.Categorical.from_codes(numbers, [f"{prefix}{n:06}" for n in range(numbers.max() + 1)])

        worker, text, condition = (np.repeat(column, self.words) for column in assignment)
        blank = pd.Categorical.from_codes(np.zeros_like(text), [""])
        return pd.DataFrame(
            {
                "worker": named(worker, "w"),
                "text_id": named(text, "t"),
                "condition": pd.Categorical.from_codes(condition, self.conditions),
                "rank": np.tile(np.arange(1, self.words + 1), len(words)),
                "word": named(words.ravel(), "word"),
                "related": ticks.ravel().astype(np.int8),
                "group": pd.Categorical.from_codes(text % 2, [POSITIVE, NEGATIVE]),
                "source": pd.Categorical.from_codes(np.zeros_like(text), [Source.SIMULATED.value]),
                "design_id": blank,
                "item_id": blank,
                "tested_against": blank,
            }
        )


def _mean_rate(log_odds: np.ndarray, variance: float) -> np.ndarray:
    """The rate when normal noise of this variance is added to the log-odds."""
    return expit(log_odds[:, None] + variance**0.5 * _NODES) @ (_WEIGHTS / _WEIGHTS.sum())
