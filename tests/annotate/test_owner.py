import io
import re
import socket

import pandas as pd
import pytest

from benchmarks.answering import add_answers
from study.folder import Study
from study.folder.links import DEFAULT_ADDRESS, study_links, worker_links
from study.records import Source
from study.store.designs import load_items
from study.store.judgments import answer_table, judgment_table
from study.tasks import TASKS


@pytest.fixture
def study(designed_study, visit):
    """One worker ticks the music of the checks and nothing else; one ticks everything."""
    study = designed_study(report={"min_seconds": 0})
    links = worker_links(study, ["honest", "careless", "absent"])
    honest, careless = visit(study, links["honest"]).begin(), visit(study, links["careless"]).begin()
    while not honest.code:
        honest.send(
            **{"word": [str(honest.words.index("music"))]} if "music" in honest.words else {"none": "on"}
        )
        careless.send(word=list("0123456789"))
    return study


def test_the_dashboard_needs_the_secret_which_can_be_renewed(study, visit, legivec, monkeypatch):
    owner = study_links(study).owner
    for wrong in ("owner/", "owner/é/", "owner/" + "0" * 32 + "/judgments.csv"):
        assert visit(study, wrong).status == 404
    assert (
        visit(study).open("http://127.0.0.1:8000/owner/x/state", "POST", data={"state": "closed"}).status
        == 404
    )
    assert visit(study, owner).status == 200
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert legivec("serve", study.path, "--new-secret", "--port", taken.getsockname()[1]).code == 2
    assert visit(study, owner).status == 200
    monkeypatch.setattr("annotate.server.run_server", lambda *arguments: arguments[-1](DEFAULT_ADDRESS))
    assert study_links(study).owner not in (printed := legivec("serve", study.path, "--new-secret").out)
    assert study_links(study).owner in printed
    assert (visit(study, owner).status, visit(study, study_links(study).owner).status) == (404, 200)


def test_dashboard_and_status_show_progress_flags_and_human_rates(study, visit, legivec):
    rows = [("encoder", item.id, "1" * 10) for item in load_items(study.database)]
    add_answers(study.database, "preview", Source.MODEL, rows)
    status = legivec("status", study.path).out
    assert "12 of 36 slots filled" in status
    assert "1 invited, 2 finished; 1 flagged" in status
    assert re.search(r"lab:careless +finished +6 +0 +0/2 .* failed checks", status)
    assert re.search(r"lab:honest +finished +6 +0 +2/2 +[\d.]+ +\w{8}\n", status)
    html = visit(study, study_links(study).owner).html
    assert html.count("<b>50.0%</b>") == status.count("50.0%") == 9
    assert html.count("failed checks") == 1
    assert (html + status).count("simulated answers, left out of every figure here: 18") == 2


@pytest.mark.parametrize("task", TASKS.values(), ids=str)
def test_an_empty_study_has_a_dashboard_and_downloads(designed_study, visit, legivec, task):
    study = designed_study(task=task)
    for name in ("", "judgments.csv", "votes.csv", "answers.csv", "workers.csv"):
        assert visit(study, study_links(study).owner + name).status == 200
    assert "none yet" in legivec("status", study.path).out


def test_the_download_is_the_judgment_table(study, visit, legivec):
    download = visit(study, study_links(study).owner + "judgments.csv").response
    assert download.headers["cache-control"] == "no-store"
    assert download.content.decode("utf-8-sig") == legivec("judgments", study.path).out
    workers = visit(study, study_links(study).owner + "workers.csv").response.content
    assert pd.read_csv(io.BytesIO(workers))["stage"].tolist() == ["finished", "finished", "invited"]


def test_pause_close_and_open(study, visit, legivec):
    worker, owner = visit(study).begin(), visit(study, study_links(study).owner)
    owner.open(owner.url + "state", "POST", data={"state": "paused"})
    assert visit(study).heading == "The study is paused"
    assert worker.send(none="on").heading == "Text 2 of 8"
    owner.open(owner.url + "state", "POST", data={"state": "closed"})
    assert worker.send(none="on").code
    assert "finished early" in worker.html
    assert "is open" in legivec("status", study.path, "--set", "open").out
    assert visit(study).begin().heading == "Text 1 of 8"


def test_erasing_asks_first(study, visit, legivec):
    owner = visit(study, study_links(study).owner)
    erase = owner.url + "erase"
    assert owner.open(erase, "POST", data={"worker": "nobody"}).status == 400
    assert "lab:careless" in owner.open(erase, "POST", data={"worker": "careless"}).html
    assert judgment_table(study.database)["worker"].nunique() == 2
    assert "careless" not in owner.send(confirmed="").html
    assert set(answer_table(study.database)["worker"]) == {"lab:honest"}
    assert legivec("erase", study.path, "honest", "--yes").code == 0
    assert answer_table(study.database).empty


def test_a_wrong_exclusion_hides_only_the_rates(study, visit):
    settings = study.path / "study.toml"
    text = settings.read_text(encoding="utf-8").replace(
        "# exclude_workers = []", 'exclude_workers = ["typo"]'
    )
    settings.write_text(text, encoding="utf-8")
    html = visit(Study(study.path), study_links(study).owner).html
    assert "names typo" in html
    assert "lab:honest" in html


def test_a_slip_in_the_settings_leaves_the_last_good_ones_in_force(study, visit, legivec):
    owner, settings = visit(study, study_links(study).owner), study.path / "study.toml"
    good = settings.read_text("utf-8").replace("# exclude_workers = []", 'exclude_workers = ["lab:careless"]')
    settings.write_text(good, "utf-8")
    assert "6 <small>/ 36" in owner.open(owner.url).html
    settings.write_text(good.replace('careless"]', "careless"), "utf-8")
    html = owner.open(owner.url).html
    assert "not valid TOML" in html and "last good settings" in html and "6 <small>/ 36" in html
    status = legivec("status", study.path, "--set", "paused").out
    assert all(part in status for part in ("last good settings", "is paused", "6 of 36"))
    assert legivec("judgments", study.path).code == 2
    settings.write_text(good, "utf-8")
    assert "last good" not in owner.open(owner.url).html


def test_the_owner_excludes_and_includes_a_worker(study, visit, legivec):
    owner = visit(study, study_links(study).owner)
    owner.open(owner.url + "exclude", "POST", data={"worker": "lab:careless"})
    assert "Left out: excluded by the owner" in owner.html and "6 <small>/ 36" in owner.html
    assert set(study.ledger().judgments.query("excluded == 1")["worker"]) == {"lab:careless"}
    assert "12 of 36" in legivec("status", study.path, "--include", "Careless").out
    assert legivec("status", study.path, "--exclude", "nobody").code == 2


def test_tiles_are_of_this_round_and_unused_links_hide_no_code(study, designed_study, visit, legivec):
    worker_links(study, [f"judge-{number}" for number in range(300)])
    designed_study(study=study)
    visit(study).begin().send(do="skip")
    status = legivec("status", study.path, "--set", "closed").out
    assert "301 invited, 1 stopped; 0 flagged" in status
    html = visit(study, study_links(study).owner).html
    assert "<dt>Finished</dt><dd>0<" in html and "<dt>Flagged</dt><dd>0<" in html
    assert sum(f"<code>{one.code}<" in html for one in study.ledger().sittings) == 3
