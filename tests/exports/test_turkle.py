"""Export, upload, answer, download and import, through Turkle's own pages."""

import random
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from study.records import Layout
from study.store.designs import load_items
from study.tasks.sentiment import SENTIMENT
from tests.exports.crowd import AWKWARD, stored
from tests.exports.servers import photograph, running


@pytest.fixture(scope="module")
def turkle(tmp_path_factory):
    assert find_spec("turkle"), "Turkle is among the dev dependencies"
    folder = tmp_path_factory.mktemp("turkle")
    site = Path(__file__).with_name("turkle_site.py")
    with running([sys.executable, site, folder], folder / "log", patience=120) as address:
        yield address


def publish(page, address, folder, login_required=True):
    """Log in and upload the first batch. Returns its number."""

    def submit(path, **fields):
        """The owner's forms are sent without being drawn, which would take most of the test's time."""
        form = page.request.get(address + path).text()
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1]
        return page.request.post(address + path, multipart={"csrfmiddlewaretoken": token, **fields}).url

    submit("/admin/login/?next=/admin/", username="ann", password="secret")
    shared = {"assignments_per_task": "1", "allotted_assignment_time": "24", "active": "on"}
    template = (folder / "template.html").read_text(encoding="utf-8")
    made = submit(
        "/admin/turkle/project/add/", name=folder.name, html_template=template, _continue="1", **shared
    )
    project = re.search(r"project/(\d+)/", made)[1]
    upload = {"name": "batch-1.csv", "mimeType": "text/csv", "buffer": (folder / "batch-1.csv").read_bytes()}
    shared |= {"login_required": "on"} if login_required else {}
    made = submit("/admin/turkle/batch/add/", project=project, name="first", csv_file=upload, **shared)
    batch = re.search(r"batch/(\d+)/review", made)[1]
    page.goto(made)
    page.click("#publishButton")
    return batch


def answer_all(page, address, batch, study, count, one_choice=False):
    """Tick at random, checking each screen against its item. Returns the ticks by item id."""
    items = {item.id: item for item in load_items(study.database)}
    rng, clicked = random.Random(3), {}
    page.goto(f"{address}/batch/{batch}/accept_next_task/")
    for number in range(count):
        task = page.frame_locator("#task_assignment_iframe")
        item = items[task.locator("button:enabled").get_attribute("data-item")]
        assert task.locator("blockquote").text_content() == item.text
        assert tuple(task.locator("label:not(.none)").all_text_contents()) == item.words
        if number == 0:
            task.locator("button").click()
            assert task.locator("input:invalid").count() == 1
        chosen = rng.sample(range(len(item.words)), 1 if one_choice else (number + 2) % 3)
        if not one_choice and (number == 0 or not chosen):
            task.locator(".none").click()  # which ticking a word undoes
        for position in chosen:
            task.locator("label").nth(position).click()
        if number == 0:
            photograph(page, f"turkle-{study.language}")
        clicked[item.id] = "".join("01"[position in chosen] for position in range(len(item.words)))
        with page.expect_navigation():
            task.locator("button").click()
    return clicked


def downloaded(page, address, batch, path):
    path.write_bytes(page.request.get(f"{address}/admin/turkle/batch/{batch}/download/").body())
    return path


def test_awkward_texts_give_the_clicked_judgments(turkle, page, designed_study, legivec, tmp_path):
    study = designed_study(texts=AWKWARD, layout=Layout.POOLED, words=4, checks=1, rows=10)
    assert legivec("export", study.path, "--platform", "turkle", "--out", tmp_path).code == 0
    batch = publish(page, turkle, tmp_path)
    clicked = answer_all(page, turkle, batch, study, len(AWKWARD) + 1)
    results = downloaded(page, turkle, batch, tmp_path / "results.csv")
    assert "12 added" in legivec("import", study.path, results).err
    assert stored(study) == {
        ("turkle:ann", item_id): (ticks, "counted") for item_id, ticks in clicked.items()
    }
    assert "0 added, 0 updated, 12 already known" in legivec("import", study.path, results).err


def test_an_anonymous_voter_is_one_worker(turkle, browser, page, designed_study, legivec, tmp_path):
    study = designed_study(
        texts=["新しいカメラ、最高😀", "電車が遅れた"], task=SENTIMENT, language="ja", rows=10
    )
    legivec("export", study.path, "--platform", "turkle", "--out", tmp_path)
    batch = publish(page, turkle, tmp_path, login_required=False)
    with browser.new_context() as context:
        visitor = context.new_page()
        clicked = answer_all(visitor, turkle, batch, study, 2, one_choice=True)
    legivec("import", study.path, downloaded(page, turkle, batch, tmp_path / "results.csv"))
    [worker] = {worker for worker, _ in stored(study)}
    assert worker.startswith("turkle:anonymous-")
    assert stored(study) == {(worker, item_id): (ticks, "counted") for item_id, ticks in clicked.items()}
