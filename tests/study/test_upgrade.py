"""Upgrading the database. The first release wrote format_1_rows.json, with simulated workers."""

import json
import shutil
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pandas.testing import assert_frame_equal
from sqlalchemy import JSON, Boolean, DefaultClause, MetaData, create_engine, make_url

from annotate.owner.overview import download
from study.errors import UserError
from study.folder import Study
from study.store.database import open_database, writing
from study.store.designs import all_designs
from study.store.reviews import all_bonuses
from study.store.schema import metadata
from study.store.service import Reply, SessionService

STORED = Path(__file__).parents[1] / "legivec" / "stored"
ROWS = json.loads((Path(__file__).parent / "format_1_rows.json").read_bytes())


def plain_engine(database_url, folder):
    url = database_url and make_url(database_url).set(drivername="postgresql+psycopg")
    return create_engine(url or f"sqlite:///{folder / 'study.db'}")


def copy_tables(name, connection, folder, with_rows=False):
    """Give a database of either kind the tables of a stored study, and its revision."""
    source = create_engine(
        f"sqlite:///{shutil.copy(STORED / name / 'study' / 'study.db', folder / 'old.db')}"
    )
    (tables := MetaData()).reflect(source)
    for table in tables.sorted_tables:
        for column in table.c:
            column.type = column.type.as_generic()
            if isinstance(column.type, Boolean):
                column.server_default = column.server_default and DefaultClause("0")
    tables.create_all(connection)
    with source.connect() as old:
        for table in tables.sorted_tables if with_rows else [tables.tables["alembic_version"]]:
            rows = [row._asdict() for row in old.execute(table.select())]
            if rows:
                connection.execute(table.insert(), rows)
            if rows and connection.dialect.name == "postgresql" and table.autoincrement_column is not None:
                connection.exec_driver_sql(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), 10000)")
    source.dispose()
    return tables


def rows_of(table):
    names, *rows = ROWS[table]
    return [dict(zip(names, row, strict=True)) for row in rows]


def last_sitting(study):
    return [one for one in study.ledger().sittings if one.id][-1]


@pytest.fixture
def old_study(tmp_path, database_url):
    opened = []

    def store(state="open", change="SELECT 1"):
        settings = f'format = 1  # mine\r\nlanguage = "en"\r\ndatabase_url = "{database_url}"\r\n'
        (tmp_path / "study.toml").write_bytes(f'{settings}[serve]\r\nprolific_code = "OWNCODE"\r\n'.encode())
        engine = plain_engine(database_url, tmp_path)
        with engine.begin() as connection:
            stored = copy_tables("format-1", connection, tmp_path)
            for table in map(stored.tables.get, ROWS):
                parsed = [column.name for column in table.c if isinstance(column.type, JSON)]
                rows = [row | {name: json.loads(row[name]) for name in parsed} for row in rows_of(table.name)]
                connection.execute(table.insert(), rows)
            connection.execute(stored.tables["collection"].update().values(state=state))
            connection.exec_driver_sql(change)
            if database_url:
                connection.exec_driver_sql("SELECT setval('answers_id_seq', 100)")
        engine.dispose()
        opened.append(Study(tmp_path))
        return opened[-1]

    yield store
    for study in opened:
        study.database.dispose()


def test_every_visit_becomes_a_sitting_with_its_code_and_review(old_study):
    ledger = old_study().ledger()
    own_code = rows_of("sessions")[0]["code"]
    assert [
        (one.name, one.design_id, one.code, one.rewarded, one.review or None, one.answers, one.counted)
        for one in ledger.sittings
        if one.id
    ] == [
        ("twice", 1, own_code, True, None, 3, 3),
        ("twice", 2, own_code, True, None, 3, 3),
        ("approved", 1, "OWNCODE", True, "approved", 3, 3),
        ("rejected", 1, "OWNCODE", True, "rejected", 3, 0),
        ("again", 1, "OWNCODE", True, None, 3, 3),
        ("again", 2, "OWNCODE", True, None, 3, 3),
        ("crossing", 1, "", False, "rejected", 2, 0),
        ("crossing", 2, "OWNCODE", True, "rejected", 1, 0),
        ("working", 2, "", False, None, 1, 1),
    ]
    assert ledger.sittings[-1].worker == "lab:invited"
    assert [one.screens_done for one in ledger.sittings if one.name == "crossing"] == [0, 3]
    kept = ["item_id", "ticks", "created_at"]
    assert ledger.answers[kept].to_dict("records") == [
        {name: row[name] for name in kept} for row in rows_of("answers")
    ]
    assert ledger.answers.query("worker == 'csv:sheet'")["status"].tolist() == ["rejected"]


def test_a_return_that_was_logged_as_a_rejection_is_a_return_again(old_study, monkeypatch):
    worker = rows_of("sessions")[-1]["worker_id"]
    answer = next(row for row in rows_of("answers") if row["worker_id"] == worker)
    answers = [row | {"status": "rejected"} if row == answer else row for row in rows_of("answers")]
    logged = rows_of("submissions")[0] | {"id": 99, "worker_id": worker, "item_id": answer["item_id"]}
    submissions = [*rows_of("submissions"), logged | {"review": "rejected", "changed_at": None}]
    for table, rows in (("answers", answers), ("submissions", submissions)):
        monkeypatch.setitem(ROWS, table, [list(rows[0]), *(list(row.values()) for row in rows)])
    sitting = last_sitting(old_study())
    assert (sitting.name, sitting.review, sitting.counted) == ("working", "returned", 0)


def test_someone_at_work_goes_on_to_their_code(old_study):
    study = old_study()
    service, token = SessionService(study.database, study.settings.serve), rows_of("sessions")[-1]["token"]
    for _ in range(2):
        service.answer(token, Reply(service.item(service.resume(token).sitting.current), "0"))
    assert service.resume(token).sitting.code == "OWNCODE"


def test_someone_who_continued_within_a_round_keeps_their_code(old_study):
    again = "plan = 'item20', position = 1, screens = 2, finished_at = NULL"
    sittings = old_study(change=f"UPDATE sessions SET {again} WHERE worker_id = 1").ledger().sittings
    code = rows_of("sessions")[0]["code"]
    found = [(one.design_id, one.code, one.answers) for one in sittings if one.name == "twice"]
    assert found == [(1, code, 3), (2, code, 2), (2, "", 1)]


def test_someone_at_work_in_a_closed_study_has_their_code(old_study):
    assert last_sitting(old_study("closed")).code == "OWNCODE"


def test_only_the_format_changes_in_study_toml(old_study):
    study = old_study()
    settings = study.path / "study.toml"
    settings.chmod(0o600)
    typed, mode = settings.read_bytes(), settings.stat().st_mode
    study.ledger()
    assert (settings.read_bytes(), settings.stat().st_mode) == (typed.replace(b"t = 1", b"t = 3"), mode)


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_stored_study_opens_alike_on_either_database_with_todays_tables(database_url, tmp_path, name):
    as_stored = Study(shutil.copytree(STORED / name / "study", tmp_path / "as-stored"))
    folder = shutil.copytree(STORED / name / "study", tmp_path / "moved", ignore=lambda *_: ["study.db"])
    typed = (folder / "study.toml").read_text("utf-8")
    (folder / "study.toml").write_text(f'database_url = "{database_url}"\n{typed}', "utf-8")
    with (old := plain_engine(database_url, folder)).begin() as connection:
        copy_tables(name, connection, tmp_path, with_rows=True)
    old.dispose()
    moved = Study(folder)
    with moved.database.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "not_used"})
        assert compare_metadata(context, metadata) == []
    assert all_designs(moved.database) == all_designs(as_stored.database)
    assert all_bonuses(moved.database) == all_bonuses(as_stored.database)
    ledgers = moved.ledger(), as_stored.ledger()
    assert_frame_equal(*(ledger.judgments for ledger in ledgers))
    # Whoever is unfinished gets a random code, which is not shown yet.
    assert_frame_equal(*(download(ledger, "workers") for ledger in ledgers))
    moved.database.dispose()


def test_a_newer_or_damaged_database_is_left_alone(tmp_path):
    with writing(open_database("", tmp_path / "newer.db")) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer legivec"):
        open_database("", tmp_path / "newer.db")
    (tmp_path / "damaged.db").write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="Cannot open the database"):
        open_database("", tmp_path / "damaged.db")


def test_a_database_without_room_for_its_log_points_to_free_space(tmp_path):
    resource = pytest.importorskip("resource")
    open_database("", tmp_path / "study.db").dispose()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        with pytest.raises(UserError, match="free space"):
            open_database("", tmp_path / "study.db")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
