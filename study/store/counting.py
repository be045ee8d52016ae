"""Which answers count, as SQL. The ledger and the counters of slots both read this one rule."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import case

from study.records import COUNTING, Status
from study.store.schema import answers, verdicts, workers


class Verdict(StrEnum):
    """What the platform's export says of a sitting."""

    PENDING = "pending"
    APPROVED = "approved"
    TIMED_OUT = "timed out"
    REJECTED = "rejected"
    RETURNED = "returned"  # to return a submission is to withdraw from the study
    ABSENT = "absent"  # in no export, as the owner's preview is


VOIDING = {
    Verdict.REJECTED: Status.REJECTED,
    Verdict.RETURNED: Status.RETURNED,
    Verdict.ABSENT: Status.ABSENT,
}


class Exclusion(NamedTuple):
    """Answers that the owner's rules leave out: all of a worker's or, given a round, one sitting's."""

    worker: str
    design_id: int = 0
    sitting_id: int = 0  # 0 for the answers that were imported


WORKER = workers.c.platform + ":" + workers.c.name
REVIEWED_ANSWERS = answers.outerjoin(verdicts, verdicts.c.sitting_id == answers.c.sitting_id)

STATUS = case(
    (answers.c.ticks == "", answers.c.status),  # a report stays a report, whoever made it
    *((verdicts.c.verdict == verdict.value, status.value) for verdict, status in VOIDING.items()),
    else_=answers.c.status,
)
"""The status of a row of REVIEWED_ANSWERS: how it arrived, unless the verdict on its sitting voids it."""

STANDS = STATUS.in_(COUNTING)
"""Whether the answer counts, if no `Exclusion` covers it."""
