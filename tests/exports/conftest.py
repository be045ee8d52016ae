import itertools

import pytest

from tests.exports.crowd import task_items, write_rows


@pytest.fixture
def study(designed_study):
    return designed_study(texts=2, words=3, rows=10)


@pytest.fixture
def ids(study):
    return [item.id for item in task_items(study)]


@pytest.fixture
def load(study, legivec, tmp_path):
    """Import a file, or rows as a CSV."""
    names = (tmp_path / f"results-{number}.csv" for number in itertools.count())

    def run(results, *options):
        path = write_rows(next(names), results) if isinstance(results, list) else results
        return legivec("import", study.path, path, *options)

    return run
