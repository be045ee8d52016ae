import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, insert, select

from study.store.database import Writer, open_database
from study.store.schema import workers


@pytest.mark.parametrize("failing", [None, "c"])
def test_waiting_writes_share_a_commit_but_not_a_failure(tmp_path, database_url, failing):
    engine, commits = open_database(database_url, tmp_path / "study.db"), []
    event.listen(engine, "commit", commits.append)
    writer, is_writing = Writer(engine), threading.Event()

    def add(name):
        def write(connection):
            connection.execute(insert(workers), {"platform": "lab", "name": name, "source": "human"})
            if not is_writing.is_set():
                is_writing.set()
                while len(writer._waiting) < 4:
                    time.sleep(0.001)
            if name == failing:
                raise LookupError
            return name

        return writer.run(write)

    with ThreadPoolExecutor(5) as threads:
        outcomes = {"a": threads.submit(add, "a")}
        assert is_writing.wait(60)
        outcomes |= {name: threads.submit(add, name) for name in "bcde"}
    with engine.connect() as connection:
        stored = sorted(connection.scalars(select(workers.c.name)))
    engine.dispose()
    assert stored == [name for name in "abcde" if name != failing]
    assert all(outcomes[name].result() == name for name in stored)
    assert isinstance(outcomes[failing].exception(), LookupError) if failing else len(commits) == 2
