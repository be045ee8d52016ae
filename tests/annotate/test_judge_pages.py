import re
import time

import pytest
from babel.messages.extract import extract_from_dir
from sqlalchemy import update

from study.folder import Study
from study.folder.links import study_links, worker_links
from study.records import Layout
from study.store.designs import load_items
from study.store.judgments import answer_table, judgment_table
from study.store.schema import sittings
from study.tasks.sentiment import SENTIMENT
from templates import ROOT, translator

PROLIFIC = "?PROLIFIC_PID=5f3a9c&STUDY_ID=s1&SESSION_ID=61bb02"


@pytest.mark.parametrize(("layout", "words"), [(Layout.LIST, 10), (Layout.LIST, 3), (Layout.POOLED, 20)])
def test_judgments_are_the_words_that_were_ticked(designed_study, visit, layout, words):
    study = designed_study(texts=3, layout=layout, words=words)
    worker, ticked = visit(study).begin(), set()
    while not worker.code:
        ticked |= {(worker.fields["item"], worker.words[n]) for n in (0, -1)}
        worker.send(word=["0", str(len(worker.words) - 1)])
    table = judgment_table(study.database)
    assert len(table) == 3 * words * (3 if layout is Layout.POOLED else 1)
    assert table["related"].tolist() == [
        int(key in ticked) for key in zip(table.item_id, table.word, strict=True)
    ]


def test_nothing_tells_conditions_and_checks_apart(designed_study, visit):
    study = designed_study()
    items = {item.id: item for item in load_items(study.database)}
    worker, frames = visit(study).begin(), set()
    for step in range(1, 9):
        item = items[worker.fields["item"]]
        assert worker.heading == f"Text {step} of 8"
        assert tuple(worker.words) == item.words
        frame = worker.html.replace(item.id, "").replace(item.text, "")
        frame = re.sub(r'<span translate="no">.*?</span>|\d+|<a href="\?previous">.*\n', "", frame)
        frames.add((frame, tuple(worker.response.headers)))
        worker.send(none="on")
    assert len(frames) == 1
    assert not re.search("alpha|beta|control|rank|expected", frames.pop()[0])


def test_none_is_an_answer_and_an_empty_form_is_asked_again(designed_study, visit):
    study = designed_study(texts=3, checks=0)
    worker = visit(study).begin()
    for unclear in ({}, {"word": ["10"]}, {"word": ["1", "x"]}, {"word": ["2"], "none": "on"}):
        assert worker.send(**unclear).status == 422
    assert worker.ticked == [2]
    worker.send(none="on").send(do="skip", word=["1"]).send(do="report")
    assert answer_table(study.database)["status"].tolist() == ["counted", "skipped", "reported"]
    assert judgment_table(study.database)["related"].tolist() == [0] * 10


def test_the_owner_sees_the_words_of_a_reported_screen(designed_study, visit):
    study = designed_study(checks=0)
    worker = visit(study).begin()
    words = worker.words
    worker.send(do="report")
    assert " / ".join(words) in visit(study, study_links(study).owner).html


def test_practice_gives_two_attempts_and_then_the_answer(designed_study, visit):
    study = designed_study()
    worker = visit(study).send().send()
    first = worker.fields | {"none": "on"}
    worker.send(**first).send(**first)  # a double click is one attempt
    assert "Try once more" in worker.html
    assert 'class="good"' not in worker.html
    assert re.search(r'music</span><small class="good">', worker.send(none="on").html)
    assert worker.send().heading == "Practice 2 of 2"
    assert "Well done" in worker.send(word=[str(worker.words.index("music"))]).html
    eager = visit(study).send().send()
    assert "Nearly" in eager.send(word=[str(eager.words.index(word)) for word in ("music", "word1")]).html
    assert worker.send().heading == "Text 1 of 8"
    assert answer_table(study.database).empty


def test_forms_sent_twice_make_one_worker_and_one_answer(designed_study, visit):
    study = designed_study(checks=0, practice=0)
    worker = visit(study)
    start, consent = worker.url, worker.fields
    assert worker.send().url == worker.open(start, "POST", data=consent).url
    first = worker.send().fields
    worker.send(word=["1"]).send(**first, word=["1"])
    assert worker.heading == "Text 2 of 6"
    worker.send(none="on").send(**first, word=["2"])  # a tab left open two items back
    assert answer_table(study.database)["ticks"].tolist() == ["0100000000", "0000000000"]


def test_the_previous_answer_can_be_changed_even_the_last(designed_study, visit):
    study = designed_study(texts=2, checks=0)
    worker = visit(study).begin().send(word=["3"])
    assert worker.open(worker.url + "?previous").ticked == [3]
    assert worker.send(word=["4"]).heading == "Text 2 of 2"
    code = worker.send(none="on").code
    assert worker.open(worker.url + "?previous").send(word=["0"]).code == code
    assert answer_table(study.database)["ticks"].tolist() == ["0000100000", "1000000000"]


def test_time_runs_from_when_the_page_was_sent(designed_study, visit):
    study, start = designed_study(), time.time()
    worker = visit(study).begin()
    worker.send(none="on", shown="0").send(none="on", shown="9" * 15).send(none="on", shown="9" * 400)
    assert answer_table(study.database)["seconds"].between(0, time.time() - start).tolist() == [True] * 3


def test_a_cookie_leads_back_and_belongs_to_one_study(designed_study, visit):
    worker = visit(designed_study(), cookies=True).begin().send(none="on")
    assert worker.open("http://127.0.0.1:8000/").heading == "Text 2 of 8"
    elsewhere = visit(designed_study(), cookies=True)
    elsewhere.client.cookies = worker.client.cookies
    elsewhere.open("http://127.0.0.1:8000/").begin()
    worker.client.cookies = elsewhere.client.cookies
    assert len(worker.client.cookies) == 2
    assert worker.open("http://127.0.0.1:8000/").heading == "Text 2 of 8"


def test_prolific_resumes_without_cookies_and_gets_its_code(designed_study, visit):
    study = designed_study(serve={"entry": "prolific", "prolific_code": "C1ABC"})
    visit(study, PROLIFIC).begin().send(none="on")
    for wrong in ("", "?PROLIFIC_PID=5f3a9c", "?PROLIFIC_PID=5f3a9c&SESSION_ID=guess"):
        assert visit(study, wrong).status == 403
    assert visit(study, "?PROLIFIC_PID={{%PROLIFIC_PID%}}").status == 400
    worker = visit(study, PROLIFIC)
    assert worker.heading == "Text 2 of 8"
    assert worker.finish().code == "C1ABC"
    assert worker.response.headers["refresh"].endswith(
        "https://app.prolific.com/submissions/complete?cc=C1ABC"
    )
    assert set(answer_table(study.database)["worker"]) == {"prolific:5f3a9c"}


def test_lab_links_are_stable_and_can_be_the_only_way_in(designed_study, visit, legivec):
    study = designed_study(serve={"entry": "links"})
    printed = legivec("links", study.path, "佐藤", "=1+1", "--count", 1).out
    assert [line.split(",")[0] for line in printed.splitlines()] == ["name", "佐藤", "'=1+1", "judge-1"]
    assert legivec("links", study.path).out == printed
    assert legivec("links", study.path, " ").code == 2
    assert visit(study).status == 403
    assert visit(study, worker_links(study, ["佐藤"])["佐藤"]).begin().finish().code
    assert set(answer_table(study.database)["worker"]) == {"lab:佐藤"}


def test_sentiment_takes_exactly_one_of_five(designed_study, visit):
    study = designed_study(texts=2, task=SENTIMENT, practice=0, language="ja")
    worker = visit(study).begin()
    assert worker.html.count('type="radio"') == 5
    assert worker.send(word=["0", "1"]).status == worker.send(none="on").status == 422
    assert worker.send(word=["1"]).send(word=["3"]).code
    assert study.ledger().votes["vote"].tolist() == ["negative", "both"]


def test_the_owners_texts_replace_the_built_in_ones(designed_study, visit):
    texts = {"title": "T <b>", "consent": "One 100%\n\nTwo {{7*7}}", "instructions": "Do so", "thanks": "Bye"}
    worker = visit(
        designed_study(serve=texts | {"contact": "lab@example.org"}, model_written=True, practice=0)
    )
    assert worker.heading == "T &lt;b&gt;"
    assert all(part in worker.html for part in (">One 100%<", ">Two {{7*7}}<", "lab@example.org"))
    assert "Do so" in worker.send().html
    assert "written by a language model" in worker.send().html
    assert "Bye" in worker.finish().html


def test_another_task_is_designed_under_an_open_page(designed_study, visit):
    study = designed_study()
    worker = visit(study).send().send()
    designed_study(study=study, texts=2, task=SENTIMENT, practice=0)
    while "attempts" in worker.fields:
        worker.send(do="skip")
    assert "New texts" in worker.finish().html
    assert set(answer_table(study.database)["design_id"]) == {1}
    assert "feeling" in worker.send(step="again").html
    assert worker.send().heading == "Text 1 of 2"


def test_a_worker_who_continues_can_still_find_their_earlier_code(designed_study, visit, legivec):
    study = designed_study(texts=1, conditions=("a",), checks=0, serve={"lease_minutes": 1.5})
    finishes, leaves = (visit(study).begin().finish() for _ in range(2))
    first, second = finishes.code, leaves.code
    designed_study(texts=2, task=SENTIMENT, practice=0, study=study)
    finishes.send(step="again").send().finish()
    assert finishes.code != first and first in finishes.html

    assert "kept for 1.5 minutes" in leaves.send(step="again").html
    with study.database.begin() as connection:
        connection.execute(update(sittings).values(seen_at=0))
    for state in ("closed", "paused"):
        legivec("status", study.path, "--set", state)
        assert state in leaves.open(leaves.url).heading and second in leaves.html


def test_forged_and_oversized_requests_are_refused(designed_study, visit):
    worker = visit(designed_study())
    start, consent = worker.url, worker.fields
    assert "default-src 'none'" in worker.response.headers["content-security-policy"]
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://127.0.0.1:9"}):
        assert worker.open(start, "POST", data=consent, headers=headers).status == 403
    assert worker.open(start, "POST", data={"ticket": "a.é"}).status == 400
    assert worker.open(start, "POST", data=consent | {"more": "x" * 70_000}).status == 413
    assert worker.open(start + "judge/" + "0" * 32).status == worker.open(start + "judge/%00").status == 404
    assert worker.open(start, "POST", data=consent, headers={"Origin": start[:-1]}).status == 200
    assert worker.send(step="item", item="\0").status == 404


def test_every_message_of_the_dashboard_has_a_japanese_translation():
    found = extract_from_dir(ROOT / "owner", [("*.html", "jinja2.ext:babel_extract")])
    messages = {message for _, _, message, _, _ in found}
    assert len(messages) > 30
    assert [message for message in messages if translator("app", "ja")(message) == message] == []


def test_a_full_study_says_so_before_it_asks_for_consent(designed_study, visit):
    study = designed_study(texts=2, conditions=("a",), judges=1)
    link = worker_links(study, ["late"])["late"]
    visit(study).begin().finish()
    for path in ("", "?PROLIFIC_PID=p1&SESSION_ID=s1", link):
        assert visit(study, path).heading == "The study is full"


def test_a_form_that_is_not_saved_says_so(designed_study, visit, legivec):
    study = designed_study(checks=0)
    worker = visit(study).begin()
    first = worker.fields
    assert "not saved" not in worker.send(word=["1"]).send(**first, word=["1"]).html
    assert "not saved" in worker.send(**first, word=["2"]).html
    assert "not saved" not in worker.send(word=["3"]).html
    worker.open(worker.url + "?previous")
    legivec("status", study.path, "--set", "closed")
    assert "not saved" in worker.send(word=["4"]).html
    assert worker.code and "All your answers are saved" not in worker.html
    assert answer_table(study.database)["ticks"].tolist() == ["0100000000", "0001000000"]


def test_the_trial_link_shows_a_whole_sitting_and_stores_nothing(designed_study, visit):
    study = designed_study()
    link = study_links(study).trial
    with study.database.connect() as connection:
        before = list(connection.connection.iterdump())
        owner = visit(study, link).begin()
        assert (owner.heading, "Nothing is stored" in owner.html) == ("Text 1 of 8", True)
        assert owner.finish().code == "TRIAL"
        assert list(connection.connection.iterdump()) == before
    assert visit(study, link[:-1]).status == 404


def test_a_sitting_keeps_the_prolific_code_that_was_set_when_it_began(designed_study, visit):
    study = designed_study(serve={"prolific_code": "FIRST"})
    settings = study.path / "study.toml"
    worker = visit(study)  # one server throughout
    settings.write_text(settings.read_text("utf-8").replace("FIRST", "PILOT"), "utf-8")
    pilot = worker.open(worker.url + PROLIFIC).begin().url
    settings.write_text(settings.read_text("utf-8").replace("PILOT", "MAIN"), "utf-8")
    assert worker.open("http://127.0.0.1:8000/?PROLIFIC_PID=p2&SESSION_ID=s2").begin().finish().code == "MAIN"
    assert worker.open(pilot).finish().code == "PILOT"
    assert worker.response.headers["refresh"].endswith("cc=PILOT")


@pytest.mark.parametrize("way", ["served", "exported"])
def test_a_round_remembers_that_workers_read_the_owners_instructions(
    way, designed_study, visit, legivec, tmp_path
):
    study = designed_study(rows=10, serve={"instructions": "Tick few."})
    if way == "exported":
        legivec("export", study.path, "--platform", "csv", "--out", tmp_path / "tasks")
    else:
        visit(study).begin()
    settings = study.path / "study.toml"
    settings.write_text(settings.read_text("utf-8").replace("Tick few.", ""), "utf-8")
    visit(Study(study.path)).begin().finish()
    assert legivec("release", study.path, "--out", tmp_path / "release").code == 0
    assert "which you reworded" in (tmp_path / "release" / "README.md").read_text("utf-8")


def test_a_new_submission_does_not_resume_an_old_one(designed_study, visit):
    worker = visit(designed_study(), PROLIFIC, cookies=True).begin().send(none="on")
    start = "http://127.0.0.1:8000/?PROLIFIC_PID=5f3a9c"
    assert worker.open(start + "&SESSION_ID=another").heading == "You cannot start this study"
    assert worker.open(start).heading == "Text 2 of 8"


@pytest.mark.parametrize("query", ["?PROLIFIC_PID=p1&STUDY_ID=pilot", "?PROLIFIC_PID=p1"])
def test_a_link_without_a_session_id_resumes_its_sitting_after_a_new_round(query, designed_study, visit):
    study = designed_study()
    worker = visit(study, query, cookies=True).begin().send(none="on")
    designed_study(study=study, texts=12, screens_per_worker=6)
    assert worker.open("http://127.0.0.1:8000/" + query).heading == "Text 2 of 8"
    assert 'name="ticket"' in worker.open("http://127.0.0.1:8000/?PROLIFIC_PID=p1&STUDY_ID=main").html


def test_a_report_is_acknowledged_once(designed_study, visit):
    worker = visit(designed_study(texts=3, checks=0)).begin()
    assert "Thank you for your report" in worker.send(do="report").html
    assert "Thank you for your report" not in worker.send(do="skip").html
    assert "Thank you for your report" in worker.send(do="report").html and worker.code


def test_right_to_left_pages_keep_phone_numbers_and_english_lines_in_order(designed_study, visit):
    text = "<اتصل> على 050 123 4567\nAttention check: also tick “موسيقى”."
    study = designed_study(texts=[text], checks=0, language="ar", serve={"contact": "ليلى +20 100 123 4567"})
    worker = visit(study)
    assert '<bdi dir="ltr">+20 100 123 4567</bdi>' in worker.html
    lines = (
        '<span dir="rtl">&lt;اتصل&gt; على <bdi dir="ltr">050 123 4567</bdi>\n</span><span dir="ltr">Attention'
    )
    assert lines in worker.begin().html
