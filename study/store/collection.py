"""Whether the study takes answers, and the secrets that its servers share."""

import secrets
from dataclasses import asdict, dataclass
from enum import StrEnum

from sqlalchemy import Connection, Engine, insert, select, update

from study.store.database import locked, run_prepared
from study.store.schema import collection, new_code

_ROW = select(collection)


class State(StrEnum):
    OPEN = "open"
    PAUSED = "paused"  # nobody new may start
    CLOSED = "closed"  # those under way stop as well, and get their code


@dataclass(frozen=True)
class Collection:
    state: State
    owner_secret: str
    signing_key: str
    prolific_code: str


def new_token() -> str:
    """128 random bits. Hexadecimal, so that no mail or chat program cuts a link short."""
    return secrets.token_hex(16)


def load_collection(engine: Engine) -> Collection:
    with engine.connect() as connection:
        if connection.scalar(select(collection.c.id)):
            return read_collection(connection)
    with locked(engine) as connection:
        if not connection.scalar(select(collection.c.id)):
            new = Collection(State.OPEN, new_token(), new_token(), new_code())
            connection.execute(insert(collection), {"id": 1, **asdict(new)})
        return read_collection(connection)


def read_collection(connection: Connection) -> Collection:
    [(_, state, *keys)] = run_prepared(connection, _ROW, {})
    return Collection(State(state), *keys)


def renew_owner_secret(engine: Engine) -> None:
    load_collection(engine)
    with locked(engine) as connection:
        connection.execute(update(collection).values(owner_secret=new_token()))
