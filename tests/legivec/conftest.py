import shutil

import pytest

from embeddings.training import train_study
from study.folder import Study


@pytest.fixture(scope="session")
def _trained(make_study):
    study = make_study(rows=400, train={"epochs": 3})
    train_study(study)
    return study


@pytest.fixture
def trained(_trained, tmp_path):
    return Study(shutil.copytree(_trained.path, tmp_path / "study"))


@pytest.fixture(autouse=True)
def _quickly(without_pdfs, monkeypatch):
    """tests/analysis checks the printed figures, and the precision of `power`."""
    monkeypatch.setattr("analysis.power.forecast._MOST_STUDIES", 100)
