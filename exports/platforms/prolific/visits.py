"""Prolific's submissions, as the study's sittings show them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from exports.platforms.prolific.reviews import prolific_sittings
from study.store.ledger import Ledger, SittingRecord
from study.store.verdicts import Verdict

UNPAID = (Verdict.REJECTED, Verdict.ABSENT)


@dataclass(frozen=True)
class Visit:
    """One of Prolific's submissions. It is one sitting, or several if it crossed rounds in format 1."""

    sittings: Sequence[SittingRecord]

    @property
    def last(self) -> SittingRecord:
        return self.sittings[-1]

    @property
    def finished(self) -> bool:
        return any(sitting.rewarded for sitting in self.sittings)

    @property
    def earns_reward(self) -> bool:
        return self.finished and self.last.verdict not in (*UNPAID, Verdict.RETURNED)

    @property
    def minutes(self) -> float:
        return ((self.last.finished_at or self.last.seen_at) - self.sittings[0].started_at) / 60

    def total(self, count: str) -> int:
        return sum(getattr(sitting, count) for sitting in self.sittings)


def all_visits(ledger: Ledger) -> list[Visit]:
    by_submission = defaultdict(list)
    for sitting in prolific_sittings(ledger):
        by_submission[sitting.name, sitting.submission or sitting.id].append(sitting)
    return list(map(Visit, by_submission.values()))
