"""What counts. Every page, download, message, pay list and report takes it from here.

Stored answers are never rewritten or dropped. An answer counts unless it is a skip, came too late for its
slot, was turned down on its platform, or is by a worker whom [report] in study.toml leaves out.
"""

import time
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd
from sqlalchemy import Engine, select

from study.errors import UserError, listed
from study.records import COUNTING, Design, ItemKind, Source, Status
from study.settings import Settings
from study.store import schema
from study.store.database import writing
from study.store.imports import erased_among
from study.store.judgments import ALL_JUDGMENT_COLUMNS, VOTE_COLUMNS, answer_table, judgments_of, votes_of
from study.store.leases import end_lapsed_leases
from study.store.quality import FAILED_CHECKS, TOO_FAST, worker_quality
from study.store.sessions import Ending, Session, Sitting, all_sessions
from study.store.slots import count_slots, leased_items, mark_excluded, people_needed
from study.store.statuses import VOIDING, WORKER, Verdict
from study.tasks import TASKS

LISTED = "listed in exclude_workers"
VOTED_AGAIN = "voted again"
_EXCLUDED = "excluded"
_OFFERED = select(*schema.slots.c["item_id", "condition"]).join(schema.lots)
_MARKS = ("excluded", "reason")


class Stage(StrEnum):
    INVITED = "invited"
    WORKING = "working"
    AWAY = "away"
    FINISHED = "finished"
    IMPORTED = "imported"


class AnswerCounts(NamedTuple):
    answers: int = 0  # to task items, skips aside
    counted: int = 0  # those of them that count
    skipped: int = 0
    checks: int = 0
    checks_failed: int = 0
    checks_skipped: int = 0
    instructions_ignored: int = 0


@dataclass(frozen=True)
class SittingRecord:
    """A sitting as the owner and the pay lists see it."""

    id: int
    worker: str  # as in the judgment table
    channel: str
    name: str
    submission: str
    platform_study: str  # Prolific's STUDY_ID, if the link had one
    design_id: int
    stage: Stage
    code: str
    rewarded: bool  # earned the full reward, whatever the verdict on it
    verdict: Verdict | None
    started_at: float
    seen_at: float
    finished_at: float | None
    screens: int
    screens_done: int  # checks and skips included
    reason: str  # why none of its answers count, or ""
    answers: int
    counted: int
    skipped: int
    checks: int
    checks_failed: int
    checks_skipped: int
    instructions_ignored: int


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
        """Answers that a platform's review or an exclusion rule keeps from counting."""
        return sum(self.statuses[reason] for reason in (*VOIDING.values(), _EXCLUDED))


class Ledger:
    """A study's answers and sittings at one moment. Each part is read when it is first used."""

    def __init__(self, engine: Engine, settings: Settings, now: float | None = None) -> None:
        self.engine, self.rules = engine, settings.report
        self._serving, self._now = settings.serve, time.time() if now is None else now

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The answer table, with `excluded` (0 or 1) and its `reason`."""
        table = self._stored
        reason = table["status"].mask(table["status"].isin(COUNTING), "")
        if self.excluded_workers:
            by_rule = table["worker"].map(self.excluded_workers).astype(str).fillna("")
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
        return judgments_of(self.engine, self.answers, [*ALL_JUDGMENT_COLUMNS, *_MARKS])

    @cached_property
    def votes(self) -> pd.DataFrame:
        """Every sentiment vote, with `excluded` and `reason`."""
        self.check_rules()
        return votes_of(self.engine, self.answers, [*VOTE_COLUMNS, *_MARKS, "created_at"])

    @property
    def counting_votes(self) -> pd.DataFrame:
        """People's votes that count, one per worker and text."""
        return self.votes[(self.votes["source"] == Source.HUMAN) & (self.votes["excluded"] == 0)]

    @cached_property
    def quality(self) -> pd.DataFrame:
        """Each worker's figures and flags, over all their answers."""
        table = self._stored
        names = {name: table[name].astype("category") for name in ("worker", "source")}  # they group faster
        return worker_quality(table.assign(**names), self.rules)

    @cached_property
    def excluded_workers(self) -> dict[str, str]:
        """The workers whom [report] leaves out, each with the reason."""
        reasons = dict.fromkeys(self.rules.exclude_workers, LISTED)
        for applies, flag, reason in (
            (self.rules.exclude_failed_checks, "failed_checks", FAILED_CHECKS),
            (self.rules.exclude_too_fast, "too_fast", TOO_FAST),
        ):
            if applies:
                reasons = dict.fromkeys(self.quality["worker"][self.quality[flag]], reason) | reasons
        return reasons

    @cached_property
    def reports(self) -> pd.DataFrame:
        """People's reports of a text as offensive, in any round."""
        table = self._stored
        return table[(table["status"] == Status.REPORTED) & (table["source"] == Source.HUMAN)]

    @property
    def reported_texts(self) -> set[str]:
        return set(self.reports["text_id"])

    @cached_property
    def sittings(self) -> list[SittingRecord]:
        """Every sitting of every round, in the order of the workers' arrival."""
        counts = answer_counts(self.answers, "sitting_id")
        with self.engine.connect() as connection:
            verdicts = {row[0]: Verdict(row[1]) for row in connection.execute(select(schema.verdicts))}
        records = []
        for session in self._sessions:
            if sitting := session.sitting:
                verdict = verdicts.get(sitting.id)
                voided = VOIDING.get(verdict) if verdict else None
                record = SittingRecord(
                    id=sitting.id,
                    worker=session.worker,
                    channel=session.channel,
                    name=session.name,
                    submission=session.submission,
                    platform_study=session.platform_study,
                    design_id=sitting.design_id,
                    stage=self._stage(sitting),
                    code=sitting.code,
                    rewarded=sitting.ending in (Ending.COMPLETE, Ending.STOPPED),
                    verdict=verdict,
                    started_at=sitting.started_at,
                    seen_at=sitting.seen_at,
                    finished_at=sitting.finished_at,
                    screens=sitting.screens,
                    screens_done=sitting.position,
                    reason=str(voided or self.excluded_workers.get(session.worker, "")),
                    **counts.get(sitting.id, AnswerCounts())._asdict(),
                )
                records.append(record)
        return records

    @property
    def invited(self) -> list[str]:
        """The workers with a link of their own who have not started."""
        return [session.worker for session in self._sessions if session.sitting is None]

    def progress(self, design: Design) -> RoundProgress:
        # The counters by which the app lets people in, brought up to date, say how many it still would.
        mark_excluded(self.engine, self.excluded_workers)
        with writing(self.engine) as connection:
            count_slots(connection, design.id)
            end_lapsed_leases(connection, self._now, self._serving)
            needed, leased = people_needed(connection, design), leased_items(connection, design.id)
            offered = connection.execute(_OFFERED.where(schema.lots.c.design_id == design.id)).all()
        table = self.answers
        is_given = (table["design_id"] == design.id) & (table["source"] == Source.HUMAN)
        given = table.loc[is_given & (table["kind"] == ItemKind.TASK), ["item_id", "status", "excluded"]]
        counted = Counter(given["item_id"][given["excluded"] == 0].tolist())
        by_rule = (given["excluded"] == 1) & given["status"].isin(COUNTING)
        statuses = Counter(given["status"].mask(by_rule, _EXCLUDED).value_counts().to_dict())

        members: dict[str, list[str]] = {condition.name: [] for condition in design.conditions}
        for item_id, condition in offered:
            members.setdefault(condition, []).append(item_id)
        parts = {
            name: _filled(item_ids, design.judges, counted, leased) for name, item_ids in members.items()
        }
        total = Filled(*map(sum, zip(Filled(0, 0, 0), *parts.values(), strict=True)))
        named = {name: part for name, part in parts.items() if name and part.slots}
        return RoundProgress(total, named, statuses, needed)

    def check_rules(self) -> None:
        """Refuse a misspelt name in exclude_workers, which would leave its worker in the results."""
        if not (names := self.rules.exclude_workers):
            return
        with self.engine.connect() as connection:
            known = set(connection.scalars(select(WORKER).where(WORKER.in_(names))))
        if unknown := sorted(set(names) - known - erased_among(self.engine, names)):
            raise UserError(
                f"exclude_workers in study.toml names {listed(unknown)}, who gave no answer in this study. "
                "Spell each name as in the worker column of `legivec judgments`."
            )

    @cached_property
    def _stored(self) -> pd.DataFrame:
        return answer_table(self.engine)

    @cached_property
    def _sessions(self) -> list[Session]:
        return all_sessions(self.engine)

    def _stage(self, sitting: Sitting) -> Stage:
        if sitting.finished:
            return Stage.FINISHED
        is_recent = self._now - sitting.seen_at <= self._serving.lease_seconds
        return Stage.WORKING if sitting.leased and is_recent else Stage.AWAY


def _filled(item_ids: list[str], judges: int, counted: Counter[str], leased: Counter[str]) -> Filled:
    """An item's judges beyond those that it needs fill no other item's slots."""
    done = sum(min(counted.get(item_id, 0), judges) for item_id in item_ids)
    slots = len(item_ids) * judges
    return Filled(
        done, min(sum(leased[item_id] for item_id in leased.keys() & item_ids), slots - done), slots
    )


def answer_counts(answers: pd.DataFrame, by: str | list[str]) -> dict[Any, AnswerCounts]:
    """The counts of each group of rows of `Ledger.answers`."""
    is_task, is_given = answers["kind"] == ItemKind.TASK, answers["ticks"] != ""
    marks = answers[by if isinstance(by, list) else [by]].assign(
        answers=is_task & is_given,
        counted=is_task & (answers["excluded"] == 0),
        skipped=is_task & ~is_given,
        checks=answers["passed"].notna(),
        checks_failed=answers["passed"].eq(False),
        checks_skipped=(answers["kind"] == ItemKind.CHECK) & ~is_given,
        instructions_ignored=answers["ignored_instruction"],
    )
    sums = marks.groupby(by, sort=False).sum()
    return dict(zip(sums.index, map(AnswerCounts._make, sums.to_numpy().tolist()), strict=True))
