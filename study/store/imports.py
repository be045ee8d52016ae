"""The list of imported files, and the names that no import may bring back."""

import hashlib
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection, Engine, insert, select, update

from study.store.schema import erasures, imports
from study.text.folding import match_key

_ERASED_FILE = "(name erased)"

STANDS = imports.c.undone_at.is_(None)


class ImportedFile(NamedTuple):
    file: str  # its name, without the folder
    digest: str  # of its content; empty for what was imported before the list was kept
    platform: str
    source: str  # who gave the answers
    rows: int
    made_at: float | None  # when the file was last written
    id: int = 0  # given by the store, as are the next two
    imported_at: float | None = None
    undone_at: float | None = None


def all_imports(engine: Engine) -> list[ImportedFile]:
    query = select(*(imports.c[name] for name in ImportedFile._fields)).order_by(imports.c.id)
    with engine.connect() as connection:
        return list(map(ImportedFile._make, connection.execute(query)))


def earlier_imports(engine: Engine, digest: str) -> list[ImportedFile]:
    """The imports of this very file that were not undone."""
    return [one for one in all_imports(engine) if one.digest == digest and one.undone_at is None]


def is_listed(connection: Connection, file: ImportedFile) -> bool:
    same = imports.c.digest == file.digest, imports.c.platform == file.platform
    return connection.scalar(select(imports.c.id).where(STANDS, *same)) is not None


def list_import(connection: Connection, file: ImportedFile) -> int:
    row = file._replace(imported_at=time.time())._asdict()
    del row["id"]
    return connection.scalars(insert(imports).returning(imports.c.id), row).one()


def mark_undone(connection: Connection, numbers: Collection[int]) -> None:
    connection.execute(update(imports).where(imports.c.id.in_(numbers)).values(undone_at=time.time()))


def name_key(name: str) -> str:
    """Equal for two spellings of a worker's name: Ann and ann, or 007 and the 7 that Excel makes of it."""
    return name.lstrip("0") if name.isdigit() else match_key(name)


def remember_erasure(connection: Connection, worker: str) -> None:
    """Keep "<platform>:<name>" out of later imports, without keeping the name."""
    platform, _, name = worker.partition(":")
    if (digest := _digests(worker)[0]) not in _erased_digests(connection):
        connection.execute(insert(erasures), {"digest": digest})
    # A sheet's file is often named after its worker.
    own = select(imports.c.id, imports.c.file).where(imports.c.platform == platform)
    named = [number for number, file in connection.execute(own) if match_key(name) in match_key(file)]
    connection.execute(update(imports).where(imports.c.id.in_(named)).values(file=_ERASED_FILE))


def erased_among(connection: Connection, workers: Iterable[str]) -> set[str]:
    """Those of these "<platform>:<name>" who were erased."""
    digests = _erased_digests(connection)
    return {worker for worker in workers if not digests.isdisjoint(_digests(worker))} if digests else set()


def _erased_digests(connection: Connection) -> set[str]:
    return set(connection.scalars(select(erasures.c.digest)))


def _digests(worker: str) -> list[str]:
    """The first is stored. Older ones are of a name as it was spelt, and cannot be converted."""
    platform, _, name = worker.partition(":")
    spellings = name_key(name), name, name.title(), name.capitalize(), name.upper()
    return [hashlib.sha256(f"{platform}:{spelling}".encode()).hexdigest() for spelling in spellings]
