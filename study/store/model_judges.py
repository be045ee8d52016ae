"""Model judges' answers, with the model, prompt and settings that gave them."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import Engine, delete, insert, select

from study.errors import UserError
from study.records import Source, Status
from study.store.answers import insert_rows, worker_ids
from study.store.database import in_parts, locked
from study.store.schema import answers, items, model_judges, workers

PLATFORM = "model"


@dataclass(frozen=True)
class JudgeRecord:
    """How one judge answered one round. The server's address and key are never stored."""

    design_id: int
    name: str
    kind: str
    model: str
    prompt: str  # empty for a judge that takes none
    settings: Mapping[str, object]  # as asked for
    observations: Mapping[str, object] = field(default_factory=dict)  # such as settings that were refused
    answered_at: float = 0.0  # of the latest answer, in seconds since 1970

    @property
    def worker(self) -> str:
        """As in the judgment table."""
        return f"{PLATFORM}:{self.name}"


def judge_records(engine: Engine) -> list[JudgeRecord]:
    column = model_judges.c
    query = (
        select(column.design_id, workers.c.name, column.kind, column.model, column.prompt, column.settings)
        .add_columns(column.observations, column.answered_at)
        .join(workers)
        .order_by(column.design_id, workers.c.name)
    )
    with engine.connect() as connection:
        return [JudgeRecord(*row) for row in connection.execute(query)]


def model_ticks(engine: Engine, judge: JudgeRecord) -> dict[str, str]:
    """The judge's ticks so far, by item id. They are empty where it gave no answer."""
    query = (
        select(answers.c.item_id, answers.c.ticks)
        .select_from(answers.join(workers).join(items))
        .where(workers.c.platform == PLATFORM, workers.c.name == judge.name)
        .where(items.c.design_id == judge.design_id)
    )
    with engine.connect() as connection:
        return {row.item_id: row.ticks for row in connection.execute(query)}


def add_model_answers(
    engine: Engine, judge: JudgeRecord, observations: Mapping[str, object], ticks: Mapping[str, str]
) -> None:
    """Store ticks by item id. They take the place of a non-answer, but never of an answer."""
    item_ids = list(ticks)
    with locked(engine) as connection:  # a model takes no slot
        if not connection.scalar(select(items.c.id).where(items.c.id == item_ids[0])):
            raise UserError(f"`legivec design` has replaced round {judge.design_id}. Run this command again.")
        [worker_id] = worker_ids(connection, PLATFORM, {judge.name: Source.MODEL}).values()
        answered: set[str] = set()
        for part in in_parts(item_ids):
            own = answers.c.worker_id == worker_id, answers.c.item_id.in_(part)
            connection.execute(delete(answers).where(*own, answers.c.ticks == ""))
            answered.update(connection.scalars(select(answers.c.item_id).where(*own)))
        now = time.time()
        rows = [
            (worker_id, item_id, marks, str(Status.COUNTED if marks else Status.SKIPPED), now)
            for item_id, marks in ticks.items()
            if item_id not in answered
        ]
        insert_rows(connection, answers, ("worker_id", "item_id", "ticks", "status", "created_at"), rows)
        key = {"worker_id": worker_id, "design_id": judge.design_id}
        connection.execute(delete(model_judges).filter_by(**key))
        record = {name: getattr(judge, name) for name in ("kind", "model", "prompt", "settings")}
        connection.execute(
            insert(model_judges), key | record | {"observations": observations, "answered_at": now}
        )
