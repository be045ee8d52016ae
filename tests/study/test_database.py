import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from study.errors import UserError
from study.store.database import REVISION, open_database, writing
from study.store.schema import metadata


def test_the_migrations_build_the_schema(database_url, tmp_path):
    engine = open_database(database_url, tmp_path / "study.db")
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []
    engine.dispose()


def test_a_newer_or_damaged_database_is_left_alone(tmp_path):
    with writing(open_database("", tmp_path / "newer.db")) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer legivec"):
        open_database("", tmp_path / "newer.db")
    (tmp_path / "damaged.db").write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="Cannot open the database"):
        open_database("", tmp_path / "damaged.db")
