"""Judgments counted per worker and per text: all that rates and contrasts need.

The counts are whole numbers in sorted order, so no result depends on the order of the rows or on
the workers' names.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.statistics.judgments import ALL, used_codes, worker_numbers
from analysis.statistics.rounds import oldest_first, planned_pairs
from study.methods.conditions import CONTROL, LOOKUP, SHUFFLED, ConditionName, Pair
from study.records import NEGATIVE, POSITIVE, Source

TOPS = (1, 5, 10)
PRIMARY_TOP = 5
_BASELINES = (LOOKUP, SHUFFLED, CONTROL)


@dataclass(frozen=True)
class Margin:
    """Words ticked and words shown in each cluster."""

    ticked: np.ndarray
    shown: np.ndarray

    @cached_property
    def share(self) -> np.ndarray:
        return self.shown / self.shown.sum()

    @cached_property
    def influence(self) -> np.ndarray:
        """How far each cluster pulls the rate."""
        return (self.ticked - self.ticked.sum() * self.share) / self.shown.sum()

    @property
    def clusters(self) -> int:
        return int(np.count_nonzero(self.shown))


@dataclass(frozen=True)
class Tally:
    """One condition's judgments down to one rank. A meeting is one worker with one text."""

    workers: Margin
    texts: Margin
    meetings: Margin

    @classmethod
    def summed(cls, ticked: np.ndarray, shown: np.ndarray, by: list[np.ndarray], texts: int = 0) -> "Tally":
        """`by` numbers each entry's worker, text and meeting. `texts` may count some that nobody judged."""
        sizes = zip(by, (0, texts, 0), strict=True)
        return cls(*(Margin(np.bincount(own, ticked, n), np.bincount(own, shown, n)) for own, n in sizes))

    @property
    def judgments(self) -> int:
        return round(self.workers.shown.sum())

    @property
    def rate(self) -> float:
        return float(self.workers.ticked.sum() / self.judgments)


class Tallies:
    """Tallies of a checked table's rows, all of which count."""

    def __init__(self, table: pd.DataFrame) -> None:
        worker, text = worker_numbers(table), used_codes(table["text_id"])
        self._meeting = pd.factorize(worker * (text.max(initial=0) + 1) + text, sort=True)[0]
        self._rank, self._related = table["rank"].to_numpy(), table["related"].to_numpy()
        self._table, self._group = table, table["group"].array
        self.source = Source(next(iter(table["source"].head(1)), Source.HUMAN))
        self.rounds = tuple(filter(None, oldest_first(table)))
        self._rows = table.groupby("condition", observed=True).indices
        self.meeting_worker, self.meeting_text = np.zeros((2, self._meeting.max(initial=-1) + 1), np.int64)
        self.meeting_worker[self._meeting] = worker
        self.meeting_text[self._meeting] = text

    def of(self, condition: str, top: int, group: str = ALL) -> Tally:
        rows = self._rows[condition]
        rows = rows[self._rank[rows] <= top]
        if group != ALL:
            rows = rows[self._group[rows] == group]
        size = len(self.meeting_worker)
        ticked = np.bincount(self._meeting[rows], self._related[rows], size)
        shown = np.bincount(self._meeting[rows], minlength=size)
        return Tally.summed(ticked, shown, [self.meeting_worker, self.meeting_text, np.arange(size)])

    @cached_property
    def conditions(self) -> list[str]:
        """From the highest primary rate down, with the baselines last."""

        def place(condition: str) -> tuple[int, float, str]:
            tally, kind = self.of(condition, PRIMARY_TOP), ConditionName.parse(condition).base.casefold()
            order = _BASELINES.index(kind) if kind in _BASELINES else -1
            return order, -tally.rate if tally.judgments else 1, condition

        return sorted(self._rows, key=place)

    @cached_property
    def planned(self) -> list[Pair]:
        """The contrasts that any of the rounds planned, in the order of `conditions`."""
        return planned_pairs(self._table, self.conditions)

    @cached_property
    def groups(self) -> list[str]:
        named = set(self._group.unique()) - {""}
        return [*sorted(named, key=lambda group: (group != POSITIVE, group != NEGATIVE, group)), ALL]
