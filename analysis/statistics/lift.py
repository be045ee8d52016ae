"""Do a method's words belong to this text?

Words that fit anything beat random words without reading the text. A method's *lift* is therefore its rate
less that of its own lists on other texts, the condition `shuffled:NAME`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from analysis.statistics.contrasts import ALPHA, Contrast, contrast_of, contrasts_of, with_holm
from analysis.statistics.judgments import ALL
from analysis.statistics.rates import Rate, rates_of
from analysis.statistics.tallies import Tallies
from study.methods.conditions import SHUFFLED, Condition, own_control


@dataclass(frozen=True)
class Lift:
    condition: str
    rate: float
    shuffled_rate: float
    test: Contrast  # of the method, `a`, less its shuffled lists, `b`

    @property
    def is_shown(self) -> bool:
        """Whether the lists fit their own texts better than others, after Holm's correction."""
        return (self.test.p_adjusted or 1) < ALPHA and self.rate > self.shuffled_rate


def lifts_of(tallies: Tallies, top: int, conditions: Sequence[Condition] = ()) -> list[Lift]:
    """One for each method that has shuffled lists, the largest first. `conditions` are the round's, if known.

    Lifts are planned contrasts by default. Those that are not are corrected among themselves.
    """
    shuffled = _shuffled_names(tallies, top, conditions)
    planned = {(test.a, test.b): test for test in contrasts_of(tallies, top)}
    others = [contrast_of(tallies, a, b, top) for a, b in shuffled.items() if (a, b) not in planned]
    tests = planned | {(test.a, test.b): test for test in with_holm(others)}
    lifts = [
        Lift(a, tallies.of(a, top).rate, tallies.of(b, top).rate, tests[a, b]) for a, b in shuffled.items()
    ]
    return sorted(lifts, key=lambda lift: lift.shuffled_rate - lift.rate)


def lift_differences(tallies: Tallies, top: int, conditions: Sequence[Condition] = ()) -> list[Contrast]:
    """The lift of `a` less that of `b`, for each planned pair of methods, corrected among these."""
    shuffled = _shuffled_names(tallies, top, conditions)
    tests = [
        Contrast(a, b, top, tallies.source, rounds=tallies.rounds).tested(
            *(tallies.of(name, top) for name in (a, shuffled[a], b, shuffled[b]))
        )
        for a, b in tallies.planned
        if a in shuffled and b in shuffled
    ]
    return with_holm([replace(test, planned=True) for test in tests])


def uncopied_rates(table: pd.DataFrame, top: int) -> list[Rate]:
    """Top-k among the words that the text does not itself use, from a checked table's counted rows.

    A condition has none if its words are all copied, or if the table does not say which are.
    """
    return rates_of(Tallies(table[table["copied"].eq(0).fillna(False)]), [top], [ALL])


def _shuffled_names(tallies: Tallies, top: int, conditions: Sequence[Condition]) -> dict[str, str]:
    conditions = conditions or [Condition.named(name) for name in tallies.conditions]
    judged = {name for name in tallies.conditions if tallies.of(name, top).judgments}
    return {
        method.name: shuffled.name
        for method in conditions
        if not method.is_control
        and (shuffled := own_control(method, conditions, SHUFFLED))
        and {method.name, shuffled.name} <= judged
    }
