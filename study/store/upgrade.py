"""Converting the database of an older format, once, in the transaction that opens it.

Tables, columns and indexes are added as `schema.py` has them. The rest of this module moves the rows.
"""

import json
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import pandas as pd
import sqlalchemy as sa

from study.corpus.cleaning import masked
from study.corpus.scores import class_f
from study.errors import UserError
from study.store import schema

_PROGRESS = ("briefed", "practice", "practised", "attempts", "attempt_ticks")
_EARLIER_FILES = "(all files from before this list was kept)"
_JOIN_WORKERS = "JOIN workers ON workers.id = worker_id"
_SITTINGS = f"SELECT sittings.*, platform FROM sittings JOIN sessions USING (token) {_JOIN_WORKERS} WHERE "
_LISTS = "SELECT list_number FROM bonuses WHERE sitting_id ="
_LAST = "(SELECT max(id) FROM sittings WHERE token = :token)"


def upgrade(connection: sa.Connection, stored_format: int, folder: Path, prolific_code: str) -> None:
    """`prolific_code` is that of study.toml, since older formats gave a sitting its code only at the end."""
    prolific_code = prolific_code or connection.scalar(sa.text("SELECT prolific_code FROM collection"))
    if stored_format == 1:
        _split_sessions(connection, prolific_code)
        _move_reviews(connection)
        _list_imports(connection)
        _number_receipts(connection)
        _note_possible_bonuses(connection)
    else:
        connection.exec_driver_sql("DROP INDEX ix_workers_excluded")
        connection.exec_driver_sql("ALTER TABLE workers DROP COLUMN excluded")
        _extend_tables(connection)
    # The counters follow new rules, and are rebuilt when next needed.
    connection.execute(schema.slots.delete())
    connection.execute(schema.lots.delete())
    _give_codes(connection, prolific_code)
    _join_crossing_visits(connection)
    _complete_rounds(connection, folder)


def _extend_tables(connection: sa.Connection) -> None:
    """No table is rebuilt: on SQLite, dropping one would cascade to the answers."""
    schema.metadata.create_all(connection)
    for table in schema.metadata.sorted_tables:
        stored = {column["name"] for column in sa.inspect(connection).get_columns(table.name)}
        for column in (column for column in table.c if column.name not in stored):
            definition = sa.schema.CreateColumn(column).compile(connection)
            keys = "".join(f" REFERENCES {key.column.table.name} (id)" for key in column.foreign_keys)
            connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}{keys}")
        for index in table.indexes:
            index.create(connection, checkfirst=True)


def _split_sessions(connection: sa.Connection, prolific_code: str) -> None:
    """Format 1 kept one row per address and overwrote it at each visit. The answers show the sittings."""
    query = "SELECT sessions.*, platform FROM sessions JOIN workers ON workers.id = worker_id"
    old = connection.execute(sa.text(query + " ORDER BY started_at, token")).all()
    connection.exec_driver_sql("DROP TABLE sessions")
    _extend_tables(connection)
    closed = connection.scalar(sa.text("SELECT state FROM collection")) == "closed"
    for session in old:
        address = {name: getattr(session, name) for name in ("token", "worker_id", "submission")}
        connection.execute(schema.sessions.insert(), address)
        code = prolific_code if session.platform == "prolific" else session.code
        for sitting, answers in _sittings(connection, session, code, closed):
            sitting_id = connection.scalar(schema.sittings.insert().returning(schema.sittings.c.id), sitting)
            own = schema.answers.c.id.in_([answer.id for answer in answers])
            connection.execute(schema.answers.update().where(own).values(sitting_id=sitting_id))


def _sittings(
    connection: sa.Connection, session: sa.Row, code: str, closed: bool
) -> list[tuple[dict, list[sa.Row]]]:
    """With their answers: one for each round answered in, and another where the last visit continued one."""
    if session.started_at is None:
        return []
    plan = session.plan.split()
    query = sa.text(
        "SELECT answers.id, item_id, design_id, answers.created_at FROM answers "
        "JOIN items ON items.id = item_id WHERE worker_id = :worker ORDER BY answers.id"
    )
    # The plan holds the whole of the last visit, so any other answer is from a visit that had finished.
    by_visit = defaultdict(list)
    for answer in connection.execute(query, {"worker": session.worker_id}):
        # Only Prolific gave a worker several addresses, and there a plan was never started again.
        if session.platform != "prolific" or answer.item_id in plan:
            by_visit[answer.item_id in plan, answer.design_id].append(answer)
    last_answers = by_visit.pop((True, session.design_id), [])

    found: list[tuple[dict, list[sa.Row]]] = []
    for (carried_over, design_id), answers in sorted(by_visit.items()):
        item_ids = [answer.item_id for answer in answers]
        sitting = {
            **dict(zip(_PROGRESS, (True, "", 0, 0, ""), strict=True)),
            "design_id": design_id,
            "plan": " ".join(item_ids),
            "position": len(item_ids),
            "screens": len(item_ids),
            "leased": False,
            "started_at": answers[0].created_at if found else session.started_at,
            "seen_at": answers[-1].created_at,
            "finished_at": answers[-1].created_at,
            "ending": "carried over" if carried_over else "complete",
            "code": "" if carried_over else code,
        }
        found.append((sitting, answers))

    answered = [answer.item_id for answer in last_answers]
    screens = len(answered) + max(session.screens - session.position, 0)
    is_finished = session.finished_at is not None or (closed and session.leased)
    sitting = {
        **{name: getattr(session, name) for name in _PROGRESS},
        "briefed": bool(session.briefed),
        "design_id": session.design_id,
        "plan": " ".join(answered + plan[session.position :]),
        "position": len(answered),
        "screens": screens,
        "leased": bool(session.leased) and not is_finished,
        "started_at": found[-1][0]["finished_at"] if found else session.started_at,
        "seen_at": session.seen_at,
        "finished_at": (session.finished_at or session.seen_at) if is_finished else None,
        "ending": "" if not is_finished else "complete" if len(answered) == screens else "stopped",
        "code": code if is_finished else "",
    }
    found.append((sitting, last_answers))
    return [(sitting | {"token": session.token}, answers) for sitting, answers in found]


def _move_reviews(connection: sa.Connection) -> None:
    """Format 1 logged Prolific's review with each answer, and wrote a rejection over the answer's status."""
    logged = sa.text(
        "SELECT token, status, review, changed_at FROM submissions JOIN answers USING (worker_id, item_id) "
        "JOIN sittings ON sittings.id = sitting_id ORDER BY submissions.id"
    )
    standing: dict[str, tuple[str, float | None]] = {}
    for token, status, review, changed_at in connection.execute(logged):
        # The status shows which of the logged reviews won. A return was logged as a rejection.
        agrees = (status == "rejected") == (review == "rejected")
        if agrees and (review != "pending" or token not in standing):
            standing[token] = review, changed_at
    # Unfinished work that nobody reviewed was returned, and is still owed its pay by the screen.
    finished = set(connection.scalars(sa.text("SELECT token FROM sittings WHERE code <> ''")))
    for token in standing.keys() - finished:
        if standing[token] == ("rejected", None):
            standing[token] = "returned", None
    # Format 1 missed the earlier round of a visit that crossed rounds; the review is of the whole visit.
    for sitting_id, token in connection.execute(sa.text("SELECT id, token FROM sittings")).all():
        if token in standing:
            connection.execute(schema.verdicts.insert().values((sitting_id, *standing[token])))
    connection.exec_driver_sql(
        "UPDATE answers SET status = 'counted' WHERE status = 'rejected' "
        "AND sitting_id IN (SELECT sitting_id FROM verdicts WHERE verdict IN ('rejected', 'returned'))"
    )
    connection.exec_driver_sql(
        "DELETE FROM submissions WHERE EXISTS (SELECT 1 FROM answers WHERE sitting_id IS NOT NULL "
        "AND answers.worker_id = submissions.worker_id AND answers.item_id = submissions.item_id)"
    )


def _list_imports(connection: sa.Connection) -> None:
    """Format 1 did not note which file a row came from, so each platform's rows become one import."""
    start = "INSERT INTO imports (file, digest, source, platform, rows) SELECT :file, '', 'human',"
    for statement in (
        f"{start} platform, count(*) FROM submissions {_JOIN_WORKERS} GROUP BY platform ORDER BY platform",
        "UPDATE submissions SET import_id = "
        "(SELECT imports.id FROM imports JOIN workers USING (platform) WHERE workers.id = worker_id)",
        f"{start} 'prolific', count(*) FROM verdicts GROUP BY 4",
        "INSERT INTO reviews (import_id, sitting_id, verdict, changed_at, prevails) "
        "SELECT (SELECT max(id) FROM imports), sitting_id, verdict, changed_at, false FROM verdicts",
    ):
        connection.execute(sa.text(statement), {"file": _EARLIER_FILES})


def _number_receipts(connection: sa.Connection) -> None:
    """Where a platform gave no receipts, format 1 used the ticks, and so took an edit for a second answer."""
    query = f"SELECT submissions.id, worker_id, item_id, receipt FROM submissions {_JOIN_WORKERS} "
    query += "WHERE receipt = ticks AND platform <> 'csv' ORDER BY submissions.id"
    numbers: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    changes = []
    for key, worker_id, item_id, receipt in connection.execute(sa.text(query)):
        own = numbers[worker_id, item_id]
        changes.append({"key": key, "receipt": str(own.setdefault(receipt, len(own) + 1))})
    if changes:
        connection.execute(sa.text("UPDATE submissions SET receipt = :receipt WHERE id = :key"), changes)


def _note_possible_bonuses(connection: sa.Connection) -> None:
    """Whoever may be on an unrecorded bonus list goes on list 0, with no amount until the owner gives it."""
    connection.exec_driver_sql(
        "INSERT INTO bonuses (list_number, sitting_id, cancelled) SELECT 0, sittings.id, false FROM sittings "
        f"JOIN sessions USING (token) {_JOIN_WORKERS} JOIN designs ON designs.id = design_id "
        "WHERE platform = 'prolific' AND exported"
    )


def _give_codes(connection: sa.Connection, prolific_code: str) -> None:
    for sitting in connection.execute(sa.text(_SITTINGS + "finished_at IS NULL")).all():
        code = prolific_code if sitting.platform == "prolific" else schema.new_code()
        connection.execute(schema.sittings.update().filter_by(id=sitting.id).values(code=code))


def _join_crossing_visits(connection: sa.Connection) -> None:
    """In format 1, a submission could go on in the next round. Its screens and pay go to its last sitting."""
    crossing = sa.text(_SITTINGS + "ending = 'carried over' AND platform = 'prolific'")
    for sitting in connection.execute(crossing).all():
        for statement in (
            "UPDATE sittings SET plan = :plan || ' ' || plan, position = position + :position, "
            f"screens = screens + :position, started_at = :started_at WHERE id = {_LAST}",
            "UPDATE sittings SET plan = '', position = 0, screens = 0 WHERE id = :id",
            # Both may be on list 0, where only the earliest can have an amount.
            f"DELETE FROM bonuses WHERE sitting_id = {_LAST} AND list_number IN ({_LISTS} :id AND cents > 0)",
            f"DELETE FROM bonuses WHERE sitting_id = :id AND list_number IN ({_LISTS} {_LAST})",
            f"UPDATE bonuses SET sitting_id = {_LAST} WHERE sitting_id = :id",
        ):
            connection.execute(sa.text(statement), sitting._asdict())


def _complete_rounds(connection: sa.Connection, folder: Path) -> None:
    """Earlier rounds were tested on every pair of conditions. Of their settings, only `mask` can be told."""
    designs = schema.designs
    shown = sa.text("SELECT DISTINCT text FROM items WHERE design_id = :round AND kind = 'task'")
    for round_, conditions in connection.execute(sa.select(designs.c.id, designs.c.conditions)).all():
        if not all(condition.get("kind") for condition in conditions):
            _add_kinds(conditions)
            _add_f_scores(conditions, folder / "results" / f"predictions-round-{round_}.json")
        values = {
            "conditions": conditions,
            "contrasts": list(combinations((condition["name"] for condition in conditions), 2)),
            "settings": {"mask": all(masked(t) == t for t in connection.scalars(shown, {"round": round_}))},
        }
        connection.execute(designs.update().where(designs.c.id == round_), values)


def _add_kinds(conditions: list[dict]) -> None:
    for condition in conditions:
        base = condition["name"].partition(":")[0]
        if condition["model"]:
            condition["kind"] = "model"
        elif condition["readout"] == "lookup":
            condition["kind"] = "lookup"
        else:
            condition["kind"] = base if base in ("control", "shuffled") else "lists"
    methods = [one["name"] for one in conditions if one["kind"] not in ("control", "shuffled")]
    own = [one["name"] for one in conditions if one["kind"] == "lists"]
    sources = {"control": own or methods, "shuffled": methods[:1]}
    for control in (one for one in conditions if one["kind"] in sources):
        named = control["name"].partition(":")[2]
        control["serves"] = [named] if named else sources[control["kind"]]


def _add_f_scores(conditions: list[dict], path: Path) -> None:
    """Format 1 kept a copy of the models' predictions beside the round."""
    if not path.is_file():
        return
    try:
        stored = pd.DataFrame(json.loads(path.read_bytes())["columns"])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged. Restore it from a copy of the study, or move it away."
        ) from error
    for condition in conditions:
        if len(own := stored[stored["model"] == condition["model"]]):
            own = own[own["classes"] == own["classes"].min()]
            # `train` stored its seed first; the others are `evaluate`'s retrainings.
            own = own[own["seed"] == own["seed"].iloc[0]]
            condition["f_score"] = {
                **{name: class_f(own["label"], own["predicted"], name) for name in ("positive", "negative")},
                "texts": len(own),
                "classes": own["label"].nunique(),
                # Only this readout listed the very vectors that were scored.
                "same_matrix": condition["readout"] == "paper",
            }
