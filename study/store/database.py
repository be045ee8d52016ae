"""Connections, transactions and migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url, text
from sqlalchemy.engine.interfaces import DBAPIConnection

from study.errors import UserError

REVISION = "0004"
"""The newest migration. Comparing with it spares most commands the import of Alembic."""

_WRITE_LOCK = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(7777)"}


def open_database(url: str, sqlite_path: Path, prolific_code: str = "") -> Engine:
    """Open or create the store. A migration needs `prolific_code`, which format 1 kept only in study.toml."""
    engine = _postgresql(url) if url else _sqlite(sqlite_path)
    try:
        with engine.connect() as connection:
            revision = _revision(connection)
        if revision != REVISION:
            _migrate(engine, sqlite_path.parent, prolific_code)
    except exc.DatabaseError as error:
        raise UserError(f"Cannot open the database {engine.url}: {error.orig}") from error
    return engine


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that is on disk when the block ends. It is the only writer from its start."""
    with engine.begin() as connection:
        connection.exec_driver_sql(_WRITE_LOCK[engine.dialect.name])
        yield connection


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
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _migrate(engine: Engine, folder: Path, prolific_code: str) -> None:
    from alembic.command import upgrade
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", "study.store:migrations")
    with writing(engine) as connection:
        config.attributes.update(connection=connection, folder=folder, prolific_code=prolific_code)
        try:
            upgrade(config, "head")
        except CommandError as error:
            raise UserError(f"{engine.url} was written by a newer legivec. Upgrade legivec.") from error
