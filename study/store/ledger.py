"""What counts. Every page, download, message, pay list and report takes it from here, and nothing is written.

Stored answers are never rewritten or dropped. An answer counts unless it is a skip, came too late for its
slot, was turned down on its platform, or is left out by the owner or by [report] in study.toml.
"""

import math
import time
from collections import Counter
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd
from sqlalchemy import Engine, select

from study.errors import UserError, listed
from study.records import Design, ItemKind, Source, Status
from study.settings import Settings
from study.store import schema
from study.store.counting import VOIDING, WORKER, Exclusion, Verdict
from study.store.judgments import ALL_JUDGMENT_COLUMNS, VOTE_COLUMNS, answer_table, task_rows
from study.store.quality import FAILED_CHECKS, SITTING, TOO_FAST, sitting_quality
from study.store.sessions import Ending, Session, Sitting, all_sessions
from study.store.slots import free_lots
from study.store.workers import erased_among
from study.tasks import TASKS

LISTED, BY_OWNER = "listed in exclude_workers", "excluded by the owner"
VOTED_AGAIN = "voted again"
_EXCLUDED = "excluded"
_MARKS = ("excluded", "reason")


class Stage(StrEnum):
    INVITED = "invited"
    WORKING = "working"
    AWAY = "away"
    FINISHED = "finished"
    STOPPED = "stopped"  # by closing the study, with a code
    IMPORTED = "imported"


@dataclass(frozen=True)
class SittingRecord:
    """A sitting, as the owner and the pay lists see it. So too an unopened link, or an imported round."""

    worker: str  # as in the judgment table
    stage: Stage
    design_id: int | None = None
    id: int = 0
    code: str = ""  # once it is earned
    submission: str = ""
    platform_study: str = ""  # Prolific's STUDY_ID, if the link had one
    review: str = ""  # the platform's
    reason: str = ""  # why none of its answers count
    started_at: float = 0
    minutes: float = 0
    screens_done: int = 0  # checks and skips included
    # The rest is its row of `Ledger.quality`.
    answers: int = 0  # to task items, skips aside
    counted: int = 0  # those of them that count
    skipped: int = 0
    checks: int = 0  # that were answered
    checks_failed: int = 0
    checks_skipped: int = 0
    instructions_ignored: int = 0
    median_seconds: float = math.nan
    flags: str = ""

    @property
    def name(self) -> str:
        return self.worker.partition(":")[2]

    @property
    def rewarded(self) -> bool:
        """Whether it earned the full reward, whatever the verdict on it."""
        return bool(self.code)


class Filled(NamedTuple):
    counted: int
    leased: int
    slots: int


@dataclass(frozen=True)
class RoundProgress:
    total: Filled
    by_condition: dict[str, Filled]  # empty for pooled and sentiment items
    statuses: Counter[str]  # of people's answers to task items; "excluded" where a rule leaves one out
    people_needed: int  # further sittings that would fill the round, beyond those under way

    @property
    def left_out(self) -> int:
        """Answers that a platform's review or an exclusion keeps from counting."""
        return sum(self.statuses[reason] for reason in (*VOIDING.values(), _EXCLUDED))


class Ledger:
    """A study's answers and sittings at one moment. Each part is read when it is first used."""

    def __init__(self, engine: Engine, settings: Settings, now: float | None = None) -> None:
        self.engine, self.rules = engine, settings.report
        self._leases_since = (time.time() if now is None else now) - settings.serve.lease_seconds

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The answer table, with `excluded` (0 or 1) and its `reason`."""
        table, reason = self._stored.drop(columns="reason"), self._stored["reason"].copy()
        if self.excluded_workers or self.excluded_sittings:
            by_rule = pd.Series([self._exclusion(*key) for key in _sitting_keys(table)], dtype=str)
            reason = reason.mask(reason == "", by_rule)
        is_vote = table["task"].isin([name for name, task in TASKS.items() if not task.judges_methods])
        if is_vote.any():
            votes = table[is_vote & (reason == "") & (table["kind"] == ItemKind.TASK)]
            reason[votes.index[votes.duplicated(["worker", "text_id"], keep="last")]] = VOTED_AGAIN
        return table.assign(excluded=(reason != "").astype("int8"), reason=reason)

    @cached_property
    def judgments(self) -> pd.DataFrame:
        """The judgment table of all rounds and sources, with `excluded` and `reason`."""
        self.check_rules()
        return task_rows(self.engine, self.answers, [*ALL_JUDGMENT_COLUMNS, *_MARKS])

    @cached_property
    def votes(self) -> pd.DataFrame:
        """Every sentiment vote, with `excluded` and `reason`."""
        self.check_rules()
        return task_rows(self.engine, self.answers, [*VOTE_COLUMNS, *_MARKS, "created_at"], votes=True)

    @property
    def counting_votes(self) -> pd.DataFrame:
        """People's votes that count, one per worker and text."""
        return self.votes[(self.votes["source"] == Source.HUMAN) & (self.votes["excluded"] == 0)]

    @cached_property
    def quality(self) -> pd.DataFrame:
        """`sitting_quality`, and as `counted` how many of each sitting's answers count."""
        answers = self.answers
        counts = (answers["kind"] == ItemKind.TASK) & (answers["excluded"] == 0)
        counted = Counter(_sitting_keys(answers.loc[counts, SITTING]))
        return self._flagged.assign(counted=[counted[key] for key in _sitting_keys(self._flagged)])

    @cached_property
    def excluded_workers(self) -> dict[str, str]:
        """The workers who are left out altogether, each with the reason."""
        by_owner = select(WORKER).join(schema.exclusions).where(schema.exclusions.c.by_owner)
        with self.engine.connect() as connection:
            reasons = dict.fromkeys(connection.scalars(by_owner), BY_OWNER)
        return reasons | dict.fromkeys(self.rules.exclude_workers, LISTED)

    @cached_property
    def excluded_sittings(self) -> dict[Exclusion, str]:
        """The sittings that [report] leaves out for a flag, each with the flag."""
        reasons: dict[Exclusion, str] = {}
        for applies, flag, reason in (
            (self.rules.exclude_too_fast, "too_fast", TOO_FAST),
            (self.rules.exclude_failed_checks, "failed_checks", FAILED_CHECKS),
        ):
            if applies:
                flagged = _sitting_keys(self._flagged[self._flagged[flag]])
                reasons |= dict.fromkeys(map(Exclusion._make, flagged), reason)
        return reasons

    @cached_property
    def reports(self) -> pd.DataFrame:
        """The `item_id` and `text_id` of each report of a text as offensive, by erased workers too."""
        table, columns = self._stored, ["item_id", "text_id"]
        given = table[(table["status"] == Status.REPORTED) & (table["source"] == Source.HUMAN)]
        with self.engine.connect() as connection:
            kept = connection.execute(
                select(*schema.items.c["id", "text_id"]).join(schema.kept_reports)
            ).all()
        return pd.DataFrame([*given[columns].to_numpy().tolist(), *map(list, kept)], columns=columns)

    @property
    def reported_texts(self) -> set[str]:
        return set(self.reports["text_id"])

    @cached_property
    def sittings(self) -> list[SittingRecord]:
        """People's sittings in the order of arrival, then imported rounds, then unopened links."""
        quality = self.quality[(self.quality["sitting_id"] > 0) | (self.quality["source"] == Source.HUMAN)]
        columns = quality.columns.intersection([field.name for field in fields(SittingRecord)])
        figures = quality[columns.drop(["worker", "design_id"])].to_dict("records")
        by_sitting = dict(zip(_sitting_keys(quality), figures, strict=True))
        records, invited = [], []
        for session in all_sessions(self.engine):
            if sitting := session.sitting:
                own = by_sitting.get((session.worker, sitting.design_id, sitting.id), {})
                records.append(self._record(session, sitting, own))
            else:
                reason = self.excluded_workers.get(session.worker, "")
                invited.append(SittingRecord(session.worker, Stage.INVITED, reason=reason))
        rejected = set(_sitting_keys(self._stored[self._stored["status"] == Status.REJECTED]))
        imported = [
            self._imported(key, own, key in rejected) for key, own in by_sitting.items() if not key[2]
        ]
        return records + imported + invited

    def progress(self, design: Design) -> RoundProgress:
        excluded = [*map(Exclusion, self.excluded_workers), *self.excluded_sittings]
        lots, leased = free_lots(self.engine, design.id, self._leases_since, excluded)
        table = self.answers
        is_given = (table["design_id"] == design.id) & (table["source"] == Source.HUMAN)
        given = table.loc[is_given & (table["kind"] == ItemKind.TASK), ["item_id", "status", *_MARKS]]
        counted = Counter(given["item_id"][given["excluded"] == 0].tolist())
        by_rule = (given["excluded"] == 1) & (given["reason"] != given["status"])
        statuses = Counter(given["status"].mask(by_rule, _EXCLUDED).value_counts().to_dict())

        members: dict[str, list[str]] = {condition.name: [] for condition in design.conditions}
        for item, _ in chain.from_iterable(lots):
            members.setdefault(item.condition, []).append(item.id)
        parts = {name: _filled(own, design.judges, counted, leased) for name, own in members.items()}
        total = Filled(*map(sum, zip(Filled(0, 0, 0), *parts.values(), strict=True)))
        named = {name: part for name, part in parts.items() if name and part.slots}
        # One person takes at most one item of a lot.
        free = [sum(max(free, 0) for _, free in lot) for lot in lots]
        needed = max([math.ceil(sum(free) / design.screens_per_worker), *free])
        return RoundProgress(total, named, statuses, needed)

    def check_rules(self) -> None:
        """Refuse a misspelt name in exclude_workers, which would leave its worker in the results."""
        if not (names := self.rules.exclude_workers):
            return
        with self.engine.connect() as connection:
            known = set(connection.scalars(select(WORKER).where(WORKER.in_(names))))
            known |= erased_among(connection, names)
        if unknown := sorted(set(names) - known):
            raise UserError(
                f"exclude_workers in study.toml names {listed(unknown)}, who gave no answer in this study. "
                "Spell each name as in the worker column of `legivec judgments`."
            )

    @cached_property
    def _stored(self) -> pd.DataFrame:
        return answer_table(self.engine)

    @cached_property
    def _flagged(self) -> pd.DataFrame:
        return sitting_quality(self._stored, self.rules)

    def _exclusion(self, worker: str, design_id: int, sitting_id: int) -> str:
        sitting = Exclusion(worker, design_id, sitting_id)
        return self.excluded_workers.get(worker) or self.excluded_sittings.get(sitting, "")

    def _record(self, session: Session, sitting: Sitting, figures: dict[Any, Any]) -> SittingRecord:
        stage = Stage.WORKING if sitting.leased and sitting.seen_at >= self._leases_since else Stage.AWAY
        if sitting.finished:
            stage = Stage.STOPPED if sitting.ending == Ending.STOPPED else Stage.FINISHED
        voided = session.verdict and VOIDING.get(Verdict(session.verdict))
        return SittingRecord(
            session.worker,
            stage,
            sitting.design_id,
            sitting.id,
            code=sitting.code if sitting.finished else "",
            submission=session.submission,
            platform_study=session.platform_study,
            review=session.verdict or "",
            reason=str(voided or self._exclusion(session.worker, sitting.design_id, sitting.id)),
            started_at=sitting.started_at,
            minutes=((sitting.finished_at or sitting.seen_at) - sitting.started_at) / 60,
            screens_done=sitting.position,
            **figures,
        )

    def _imported(self, key: tuple[str, int, int], figures: dict[Any, Any], rejected: bool) -> SittingRecord:
        review = "" if not rejected else "partly rejected" if figures["counted"] else Status.REJECTED.value
        reason = self._exclusion(*key) or ("" if figures["counted"] else review)
        return SittingRecord(key[0], Stage.IMPORTED, key[1], review=review, reason=reason, **figures)


def _sitting_keys(table: pd.DataFrame) -> list[tuple[str, int, int]]:
    worker, design_id, sitting_id = (table[name] for name in SITTING)
    return list(zip(worker.tolist(), design_id.tolist(), sitting_id.fillna(0).tolist(), strict=True))


def _filled(item_ids: list[str], judges: int, counted: Counter[str], leased: Counter[str]) -> Filled:
    """An item's judges beyond those that it needs fill no other item's slots."""
    done = sum(min(counted.get(item_id, 0), judges) for item_id in item_ids)
    slots = len(item_ids) * judges
    return Filled(
        done, min(sum(leased[item_id] for item_id in leased.keys() & item_ids), slots - done), slots
    )
