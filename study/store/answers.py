"""Adding answers in bulk, as they come from a crowd platform or a model judge."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import Connection, Select, Table, bindparam, select, update

from study.records import Source, Status
from study.store.database import in_parts
from study.store.schema import answers, workers


def put_answers(connection: Connection, latest: dict[tuple[int, str], tuple]) -> tuple[int, int]:
    """Store (ticks, status, seconds) by worker id and item id. Returns how many are new and changed."""
    answer = answers.c
    query = select(answer.worker_id, answer.item_id, answer.id, answer.ticks, answer.status)
    stored = {row[:2]: row[2:] for row in of_workers(connection, query, {worker for worker, _ in latest})}
    now = time.time()
    new, changed = [], []
    for key, (ticks, status, seconds) in latest.items():
        if key not in stored:
            new.append((*key, ticks, str(status), seconds, now))
            continue
        answer_id, old_ticks, old_status = stored[key]
        # A late answer is a counted one, and keeps its mark.
        if (ticks, status) != (old_ticks, Status.COUNTED if old_status == Status.LATE else old_status):
            changed.append({"key": answer_id, "ticks": ticks, "status": str(status), "seconds": seconds})
    columns = ("worker_id", "item_id", "ticks", "status", "seconds", "created_at")
    insert_rows(connection, answers, columns, new)
    if changed:
        connection.execute(update(answers).where(answer.id == bindparam("key")), changed)
    return len(new), len(changed)


def worker_ids(connection: Connection, platform: str, sources: Mapping[str, Source]) -> dict[str, int]:
    """The ids of the workers with these names, who are added with their source if they are new."""
    query = select(workers.c.name, workers.c.id).where(workers.c.platform == platform)
    unknown = sorted(sources.keys() - set(connection.scalars(query)))
    rows = [(platform, name, str(sources[name])) for name in unknown]
    insert_rows(connection, workers, ("platform", "name", "source"), rows)
    return {name: worker_id for name, worker_id in connection.execute(query) if name in sources}


def of_workers(connection: Connection, query: Select, ids: Collection[int]) -> Iterator[tuple]:
    """The rows of these workers alone, so that a small file is quick to add to a large study."""
    for part in in_parts(sorted(ids)):
        yield from map(tuple, connection.execute(query.where(query.selected_columns.worker_id.in_(part))))


def insert_rows(connection: Connection, table: Table, columns: Sequence[str], rows: list[tuple]) -> None:
    """Tuples go straight to the driver: binding a million dictionaries takes longer than storing them."""
    if not rows:
        return
    target = f"{table.name} ({', '.join(columns)})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})", rows)
        return
    with connection.connection.cursor().copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
