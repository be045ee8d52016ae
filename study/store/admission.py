"""Letting workers in: by the open link, from Prolific, or by a link of their own."""

import hmac
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sqlalchemy import Connection, Engine, bindparam, func, insert, select

from study.records import Source
from study.settings.sections import ServeSettings
from study.store.assignment import SittingPlan, plan_sitting, practice_items
from study.store.collection import State, new_token, read_collection
from study.store.database import locked
from study.store.designs import mark_reworded
from study.store.schema import designs, exclusions, lots, new_code, sessions, sittings, workers
from study.store.sessions import Channel, Session, add_session, add_sitting, load_session, sessions_of
from study.store.slots import lease_plan, lending, silent_sessions, update_slots
from study.store.workers import erased_among
from study.text.folding import match_key

REPLACEABLE_AFTER_SECONDS = 60
"""Prolific replaces a worker who gave up at once, long before that worker's lease runs out.

So its newcomer may be given the same items as someone who has been silent for this long. Both keep them.
"""
_MOST_REPLACEABLE = 20

_LATEST_ROUND = select(func.max(designs.c.id))
_STARTED_SINCE = select(func.count()).where(sittings.c.started_at > bindparam("since"))
_WORKER_ID = select(workers.c.id).filter_by(platform=bindparam("channel"), name=bindparam("name"))
_FREE_LOT = select(lots.c.id).where(lots.c.design_id == bindparam("design"), lots.c.free > 0).limit(1)
_ADD_WORKER = insert(workers).returning(workers.c.id)


class Refusal(Enum):
    PAUSED = auto()
    CLOSED = auto()
    FULL = auto()
    BUSY = auto()  # every slot left is leased, and may yet come free
    SEEN = auto()  # the round has room, but too few texts that are new to this worker
    CROWDED = auto()  # too many sign-ups in the last minute
    TAKEN = auto()  # this name has started, and the visitor cannot show that it is theirs
    BARRED = auto()  # the worker is excluded or erased, or has another submission in this round
    WITHDRAWN = auto()  # the submission was returned or rejected


class EntryRefused(Exception):
    """Raised inside the transaction, so that a refused visitor leaves no row behind."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.name)
        self.refusal = refusal


@dataclass(frozen=True)
class ProlificVisitor:
    participant: str
    submission: str
    study: str = ""


def sign_up(connection: Connection, token: str, prolific: ProlificVisitor | None) -> Session:
    """The visitor's session, new unless they have one. Sending the same form twice gives the same session."""
    if session := load_session(connection, token) or (prolific and prolific_session(connection, prolific)):
        return session
    if prolific:
        worker_id = _worker_id(connection, Channel.PROLIFIC, prolific.participant)
        return add_session(connection, token, worker_id, prolific.submission, prolific.study)
    return add_session(connection, token, _worker_id(connection, Channel.WEB, f"w{secrets.token_hex(6)}"))


def prolific_session(connection: Connection, visitor: ProlificVisitor) -> Session | None:
    """The session to resume. A participant id is no secret, so the submission id must match as well."""
    earlier = sessions_of(connection, _known_worker_id(connection, Channel.PROLIFIC, visitor.participant))
    for session in earlier:
        if session.submission and hmac.compare_digest(session.submission, visitor.submission):
            return session
    if any(one.started_sitting.design_id == one.latest_design_id and not one.withdrawn for one in earlier):
        raise EntryRefused(Refusal.TAKEN)
    # Erasure forgets what they saw, reported and were paid, and that they were excluded.
    if not earlier and erased_among(connection, [f"{Channel.PROLIFIC}:{visitor.participant}"]):
        raise EntryRefused(Refusal.BARRED)
    return None


def refusal(
    connection: Connection, visitor: Session | ProlificVisitor | None, now: float, settings: ServeSettings
) -> Refusal | None:
    channel, worker_id = Channel.PROLIFIC if visitor else Channel.WEB, None
    if isinstance(visitor, Session):
        channel, worker_id = Channel(visitor.channel), visitor.worker_id
    elif visitor:
        worker_id = _known_worker_id(connection, channel, visitor.participant)
    try:
        design_id = _open_round(connection, worker_id, now, settings)
        # A newcomer has seen nothing, so any free slot will do, and the first page is spared the planning.
        if worker_id or not connection.scalar(_FREE_LOT, {"design": design_id}):
            _find_place(connection, design_id, channel, worker_id, now)
    except EntryRefused as refused:
        return refused.refusal
    return None


def _open_round(connection: Connection, worker_id: int | None, now: float, settings: ServeSettings) -> int:
    """The latest round, with its slots up to date, if this worker may start at all."""
    if (state := read_collection(connection).state) is not State.OPEN:
        raise EntryRefused(Refusal.PAUSED if state is State.PAUSED else Refusal.CLOSED)
    if worker_id and connection.scalar(select(exclusions).filter_by(worker_id=worker_id, design_id=0)):
        raise EntryRefused(Refusal.BARRED)
    design_id = connection.scalars(_LATEST_ROUND).one()
    update_slots(connection, design_id, now - settings.lease_seconds)
    return design_id


def _find_place(
    connection: Connection, design_id: int, channel: str, worker_id: int | None, now: float
) -> list[str]:
    """The items of a whole sitting, if the round needs this worker. Nothing is leased."""
    plan = plan_sitting(connection, design_id, worker_id)
    if channel == Channel.PROLIFIC and plan.extra:
        plan = _plan_for_replacement(connection, design_id, worker_id, now)
    # The owner chose those with a link of their own, and may want whatever they can still give.
    if plan.needed and (plan.is_full or channel == Channel.LAB):
        return plan.item_ids
    if connection.scalar(_FREE_LOT, {"design": design_id}):
        raise EntryRefused(Refusal.SEEN)
    at_work = select(sittings.c.id).where(sittings.c.leased, sittings.c.design_id == design_id)
    raise EntryRefused(Refusal.BUSY if connection.scalar(at_work.limit(1)) else Refusal.FULL)


def start_sitting(connection: Connection, session: Session, now: float, settings: ServeSettings) -> None:
    """Record consent and lease a plan. A sitting that lapsed before its first answer starts afresh."""
    earlier, design_id = session.sitting, session.latest_design_id
    if earlier and session.channel == Channel.PROLIFIC and earlier.design_id != design_id:
        raise EntryRefused(Refusal.FULL)  # a submission belongs to the round that it was made for
    _open_round(connection, session.worker_id, now, settings)
    plan = _find_place(connection, design_id, session.channel, session.worker_id, now)
    recent = connection.scalars(_STARTED_SINCE, {"since": now - 60}).one()
    if recent >= settings.signups_per_minute:
        raise EntryRefused(Refusal.CROWDED)
    tasks = dict(connection.execute(select(designs.c.id, designs.c.task)).all()) if earlier else {}
    knows_the_task = earlier and earlier.judging and tasks[earlier.design_id] == tasks[design_id]
    is_resumed = earlier and not earlier.finished
    code = new_code()
    if session.channel == Channel.PROLIFIC:
        code = settings.prolific_code or read_collection(connection).prolific_code
    sitting = earlier if earlier and is_resumed else add_sitting(connection, session, design_id, code, now)
    if not (is_resumed and sitting.design_id == design_id):
        sitting.design_id, sitting.briefed = design_id, bool(knows_the_task)
        sitting.practice = [] if knows_the_task else practice_items(connection, design_id)
        sitting.practised, sitting.attempts, sitting.attempt_ticks = 0, 0, ""
    if settings.instructions:
        mark_reworded(connection, design_id)
    lease_plan(connection, session, plan, now)


def lab_tokens(engine: Engine, names: Sequence[str] = ()) -> dict[str, str]:
    """The tokens of the named lab workers, who are added if they are new. Without names: of all."""
    query = select(workers.c.name, sessions.c.token).join(sessions).where(workers.c.platform == Channel.LAB)
    with locked(engine) as connection:
        tokens = dict(connection.execute(query.order_by(workers.c.id)).all())
        spellings = {match_key(name): name for name in tokens}
        # `Aiko` and `aiko` are one person, who must not count as two judges.
        names = [name if name in tokens else spellings.setdefault(match_key(name), name) for name in names]
        for name in names:
            if name not in tokens:
                worker_id = _worker_id(connection, Channel.LAB, name)
                tokens[name] = add_session(connection, new_token(), worker_id).token
    return {name: tokens[name] for name in names or tokens}


def _known_worker_id(connection: Connection, channel: Channel, name: str) -> int | None:
    return connection.scalar(_WORKER_ID, {"channel": channel, "name": name})


def _worker_id(connection: Connection, channel: Channel, name: str) -> int:
    new = {"platform": channel, "name": name, "source": Source.HUMAN}
    return _known_worker_id(connection, channel, name) or connection.scalars(_ADD_WORKER, new).one()


def _plan_for_replacement(
    connection: Connection, design_id: int, worker_id: int | None, now: float
) -> SittingPlan:
    """The plan that the worker would get if Prolific's silent workers had left."""
    silent = [
        session.started_sitting
        for session in silent_sessions(connection, now - REPLACEABLE_AFTER_SECONDS)
        if session.channel == Channel.PROLIFIC and session.started_sitting.design_id == design_id
    ]
    with lending(connection, (item for sitting in silent[:_MOST_REPLACEABLE] for item in sitting.plan)):
        return plan_sitting(connection, design_id, worker_id)
