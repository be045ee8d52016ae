import itertools
import os
import random
import shutil
import sys
import uuid
from dataclasses import dataclass
from importlib.util import find_spec

import pandas as pd
import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers
from sqlalchemy import create_engine, make_url
from xlsxwriter import Workbook

from study.design.items import ShownText, known_answer_items, task_items, vote_items
from study.folder import Study
from study.methods.conditions import Condition
from study.records import Design, ItemKind, Layout
from study.settings import Settings
from study.store import assignment
from study.store.designs import freeze
from study.tasks.relatedness import RELATEDNESS
from study.tasks.sentiment import SENTIMENT
from study.tasks.task import KnownAnswer
from study.wording import worker_translator
from templates import ROOT

hypothesis_settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
hypothesis_settings.load_profile("quick")
# Hypothesis also draws the constants of whatever code is imported, and has no setting against it. Its
# examples would then depend on the extras that are installed and the tests that ran before.
assert hasattr(providers, "_get_local_constants")
providers._get_local_constants = providers.Constants


def fix_chance(*place):
    """Ids, codes, word order and plans are drawn from the system's randomness, but a run should repeat."""
    seed = repr((os.environ.get("LEGIVEC_TEST_SEED", "0"), *place))
    random._urandom = random.Random(seed).randbytes
    assignment._secret.seed(seed)


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef, request):
    fix_chance(request.node.nodeid, fixturedef.argname)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    fix_chance(item.nodeid)


def unavailable(reason):
    """On a developer's machine a missing program skips its tests; in CI it fails them."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def require_program():
    def require(*names):
        return next(filter(None, map(shutil.which, names)), None) or unavailable(f"{names[0]} is not on PATH")

    return require


@pytest.fixture(scope="session")
def make_study(tmp_path_factory):
    """A labelled study without models, from the first rows of the bundled sample."""

    def make(language="en", rows=240, **settings):
        sample = ROOT.parent / "legivec" / "samples" / ("ja.csv" if language == "ja" else "en.csv")
        corpus = pd.read_csv(sample, dtype=str, keep_default_na=False).head(rows)
        splits = itertools.cycle(["train"] * 7 + ["dev", "test", "test"])
        corpus = corpus.assign(
            text_id=[f"t{number}" for number in range(len(corpus))],
            split=list(itertools.islice(splits, len(corpus))),
            copy_of="",
        )
        return Study.create(tmp_path_factory.mktemp("study"), Settings(language=language, **settings), corpus)

    return make


@pytest.fixture
def designed_study(make_study):
    """A study with a frozen design. `texts` is a number or the texts themselves."""
    studies = []

    def design(
        texts=6,
        judges=2,
        conditions=("alpha-model", "beta-model", "control"),
        layout=Layout.LIST,
        task=RELATEDNESS,
        words=10,
        checks=2,
        practice=2,
        screens_per_worker=None,
        repeat_texts=False,
        study=None,
        **settings,
    ):
        study = study or make_study(**settings)
        studies.append(study)
        if isinstance(texts, int):
            texts = [f"Post number {number} about lunch" for number in range(texts)]
        shown = {f"t{n}": ShownText(text, ("positive", "negative")[n % 2]) for n, text in enumerate(texts)}
        if task is SENTIMENT:
            items, conditions, checks = vote_items(shown, task.choices(worker_translator(study))), (), 0
        else:
            # Neighbouring conditions share three words, as real lists do.
            rows = [
                (text_id, condition, rank, f"word{(t + c * max(1, words - 3) + rank) % 200}")
                for t, text_id in enumerate(shown)
                for c, condition in enumerate(conditions)
                for rank in range(1, words + 1)
            ]
            lists = pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"])
            items = task_items(lists, shown, layout)
            for kind, count in ((ItemKind.CHECK, checks), (ItemKind.PRACTICE, practice)):
                known = ("music", *(f"word{n}" for n in range(1, words))), "1".ljust(words, "0")
                screens = [KnownAnswer(str(n), f"I love music, {kind[0]}{n}", *known) for n in range(count)]
                items += known_answer_items(screens, kind)
        per_worker = screens_per_worker or len(shown) * (len(conditions) if repeat_texts else 1)
        named = tuple(map(Condition, conditions))
        freeze(study.database, Design(task, layout, judges, per_worker, checks, repeat_texts, named), items)
        return study

    yield design
    for study in studies:
        study.database.dispose()


@pytest.fixture
def postgres_url():
    server = os.environ.get("LEGIVEC_TEST_POSTGRES") or unavailable("LEGIVEC_TEST_POSTGRES is not set")
    name = f"legivec_test_{uuid.uuid4().hex}"
    admin = create_engine(make_url(server).set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    admin.dispose()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else ""


@pytest.fixture(scope="module")
def browser(require_program):
    """For one file only, since no other event loop can start while Playwright's runs."""
    from playwright.sync_api import sync_playwright

    program = require_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def write_xlsx():
    """Save a table as a user's workbook, with every string as a string."""

    def write(table, path):
        with Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0)
            for number, row in enumerate([table.columns, *table.astype(object).itertuples(index=False)]):
                sheet.write_row(number, 0, row)

    return write


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def legivec(monkeypatch, capsys):
    """Run the command in this process."""
    from legivec.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["legivec", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def small_encoder():
    """The folder of a small English sentence encoder."""
    if not find_spec("sentence_transformers"):
        unavailable("the extra `encoder` is not installed")
    from huggingface_hub import snapshot_download

    files = ["*.json", "*.txt", "model.safetensors"]
    return snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=files)


@pytest.fixture
def without_pdfs(monkeypatch):
    """Printing figures takes most of a small report's time, and test_paper.py covers it."""
    monkeypatch.setattr("analysis.report.render.charts.as_pdf", lambda *_, **__: (b"", set()))


@pytest.fixture
def without_figures(without_pdfs, monkeypatch):
    monkeypatch.setattr("analysis.report.render.charts.as_svg", lambda *_, **__: "<svg/>")
