"""Opening the database, and the ways to write to it."""

import re
import sqlite3
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, ClauseElement, Connection, Engine, create_engine, event, exc, inspect, make_url
from sqlalchemy.dialects import registry
from sqlalchemy.engine.interfaces import DBAPIConnection

from study.errors import UserError
from study.store.schema import lots, metadata, revisions, slots

Result = TypeVar("Result")
Id = TypeVar("Id")
_Job = tuple[Callable[[Connection], Any], Future]

REVISION = "0004"
_OLDER_FORMATS = {"0001": 1, "0003": 2}  # by revision

_IDS_PER_QUERY = 5_000
_WRITE_LOCK = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(7777)"}


def open_database(url: str, sqlite_path: Path, prolific_code: str = "") -> Engine:
    """Open or create the store. `prolific_code` is for the upgrade of an older one."""
    engine = _postgresql(url) if url else _sqlite(sqlite_path)
    try:
        with engine.connect() as connection:
            revision = _revision(connection)
        if revision != REVISION:
            with locked(engine) as connection:
                _create_or_upgrade(connection, sqlite_path.parent, prolific_code)
    except exc.DatabaseError as error:
        # SQLite needs room for its log even to read, and calls the lack of it an I/O error.
        advice = " Check the disk's free space." if re.search("I/O|full", str(error.orig)) else ""
        raise UserError(f"Cannot open the database {engine.url}: {error.orig}.{advice}") from error
    return engine


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that may change anything. The counters of slots are dropped, and rebuilt when needed."""
    with locked(engine) as connection:
        connection.execute(slots.delete())
        connection.execute(lots.delete())
        yield connection


@contextmanager
def locked(engine: Engine) -> Iterator[Connection]:
    """The only writer until the block ends, when all is on disk. It changes slots only through `slots.py`."""
    with engine.begin() as connection:
        connection.exec_driver_sql(_WRITE_LOCK[engine.dialect.name])
        yield connection


class Writer:
    """A server's writes, in their order of arrival. SQLite would make threads poll, with growing sleeps."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._waiting: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1)

    def run(self, write: Callable[[Connection], Result]) -> Result:
        """The result of `write`, once it is on disk. It may be rolled back and called again.

        Waiting for the disk takes longer than anything else, so all who are waiting share one commit.
        """
        outcome: Future[Result] = Future()
        self._waiting.append((write, outcome))
        self._thread.submit(self._commit_waiting)
        return outcome.result()

    def _commit_waiting(self) -> None:
        if self._waiting:
            self._commit([self._waiting.popleft() for _ in range(len(self._waiting))])

    def _commit(self, jobs: Sequence[_Job]) -> None:
        try:
            with locked(self._engine) as connection:
                results = [write(connection) for write, _ in jobs]
        except Exception as error:  # noqa: BLE001 (raised again in the thread that asked)
            if len(jobs) == 1:
                jobs[0][1].set_exception(error)
            else:
                # One worker's failure must not be another's.
                for job in jobs:
                    self._commit([job])
        else:
            for (_, outcome), result in zip(jobs, results, strict=True):
                outcome.set_result(result)


def in_parts(ids: Sequence[Id]) -> list[Sequence[Id]]:
    """A statement takes only so many parameters."""
    return [ids[start : start + _IDS_PER_QUERY] for start in range(0, len(ids), _IDS_PER_QUERY)]


def run_prepared(connection: Connection, statement: ClauseElement, values: Mapping[str, Any]) -> list[tuple]:
    """Compile once and go straight to the driver: SQLAlchemy's own work takes longer than the database's.

    The statement has no constants, and its values and columns need no conversion.
    """
    dialect = connection.dialect
    sql, order = _compile(statement, f"{dialect.name}.{dialect.driver}", tuple(values))
    cursor = connection.connection.cursor()
    try:
        cursor.execute(sql, values if order is None else [values[name] for name in order])
        return list(cursor.fetchall()) if cursor.description else []
    except dialect.loaded_dbapi.Error as error:
        raise exc.DBAPIError.instance(sql, None, error, dialect.loaded_dbapi.Error) from error
    finally:
        cursor.close()


@cache
def _compile(statement: ClauseElement, dialect: str, names: tuple[str, ...]) -> tuple[str, Any]:
    compiled: Any = statement.compile(dialect=registry.load(dialect)(), column_keys=list(names))
    return str(compiled), compiled.positiontup


def _sqlite(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path.absolute()))
    engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON;"
            "PRAGMA secure_delete=ON; PRAGMA trusted_schema=OFF;"
            # On macOS, a plain fsync leaves the data in the drive's cache.
            "PRAGMA fullfsync=ON; PRAGMA checkpoint_fullfsync=ON;"
        )

    return engine


def _postgresql(url: str) -> Engine:
    if not url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise UserError("database_url in study.toml must start with postgresql://, or be empty for SQLite.")
    try:
        address = make_url(url).set(drivername="postgresql+psycopg")
        engine = create_engine(address, connect_args={"connect_timeout": 10}, hide_parameters=True)
    except ImportError as error:
        raise UserError(
            'PostgreSQL needs a driver. In the legivec folder: pip install ".[postgres]"'
        ) from error
    except (exc.ArgumentError, ValueError) as error:
        raise UserError("database_url in study.toml is not a valid URL.") from error

    @event.listens_for(engine, "connect")
    def configure(connection: DBAPIConnection, _record: object) -> None:
        # A server that hangs or loses its network must not keep the write lock from the others.
        connection.cursor().execute(
            "SET lock_timeout = '30s'; SET idle_in_transaction_session_timeout = '60s'"
        )
        connection.commit()

    return engine


def _revision(connection: Connection) -> str | None:
    has_tables = inspect(connection).has_table(revisions.name)
    return connection.scalar(revisions.select()) if has_tables else None


def _create_or_upgrade(connection: Connection, folder: Path, prolific_code: str) -> None:
    revision = _revision(connection)  # again under the lock, since another process may have been first
    if revision is None:
        metadata.create_all(connection, checkfirst=False)
    elif revision in _OLDER_FORMATS:
        from study.store.upgrade import upgrade

        upgrade(connection, _OLDER_FORMATS[revision], folder, prolific_code)
    elif revision != REVISION:
        raise UserError(f"{connection.engine.url} was written by a newer legivec. Upgrade legivec.")
    connection.execute(revisions.delete())
    connection.execute(revisions.insert(), {"version_num": REVISION})
