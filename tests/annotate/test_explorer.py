"""The explorer, through its routes and in Chromium."""

import io
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from babel.messages.extract import extract_from_dir
from playwright.sync_api import expect
from scipy.sparse import csr_array
from werkzeug.serving import make_server

from annotate.explorer import create_explorer, views
from embeddings.axes import rank_texts
from embeddings.dictionary import Dictionary
from embeddings.dictionary.of_study import OWN_DICTIONARY
from embeddings.methods.lookup import LookupMethod
from embeddings.methods.matrix import MatrixMethod
from embeddings.training import train_study
from study.corpus.storage import save_other_columns
from study.design.score_tables import ScoreTable
from study.folder import Study
from study.folder.links import study_links
from templates import ROOT, translator

AWKWARD = "=1+1 <img src=x onerror=alert(1)> {{7*7}} {0} pizza pasta sushi food " + "x" * 90


@pytest.fixture(scope="module", params=["en", "ja"])
def explored(request, make_study):
    """A study and its explorer's link. The Japanese one is not trained, so it is read by lookup."""
    study = make_study(request.param, train={"epochs": 2, "text_epochs": 3, "threads": 1})
    corpus = study.corpus()
    corpus.loc[0, "text"] = AWKWARD
    study.write_corpus(corpus)
    if request.param == "en":
        train_study(study)
    brands = pd.DataFrame({"brand": ["Acme", "Zed"] * (len(corpus) // 2)})
    save_other_columns(study.corpus_path, corpus["text_id"], brands)
    with serving(study) as link:
        yield study, link


@contextmanager
def serving(study):
    server = make_server("127.0.0.1", 0, create_explorer(study), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield study_links(study, f"http://127.0.0.1:{server.port}").owner
    server.shutdown()
    server.server_close()
    study.database.dispose()


english = pytest.mark.parametrize("explored", ["en"], indirect=True)


def get(address, **query):
    return httpx.get(address, params=query, trust_env=False, verify=False, timeout=30)


def settled(page):
    page.wait_for_selector("main[aria-busy=false]")
    return page.locator("#texts button").all_text_contents()


@english
def test_every_route_needs_the_owners_secret(explored):
    app = create_explorer(explored[0])
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint != "static"]
    assert len(rules) > 4
    for rule in rules:
        method = "POST" if "POST" in rule.methods else "GET"
        assert (
            app.test_client().open(rule.rule.replace("<secret>", "guess"), method=method).status_code == 404
        )


@english
def test_an_area_selects_texts_that_the_map_left_out(explored, monkeypatch):
    study, link = explored
    monkeypatch.setattr(views, "MAX_POINTS", 20)
    monkeypatch.setattr(views, "EXTREME_POINTS", 2)
    query = {"x": "food", "y": "money", "area": [-9, 9, -9, 0], "without": "neutral"}
    x, y = (
        rank_texts(study, axis, top=None, sentiment=["positive", "negative"]) for axis in ("food", "money")
    )
    expected = x[x["text_id"].isin(y.query("score <= 0")["text_id"])]["text_id"].tolist()

    view = get(link + "view", **query).json()
    assert len(view["points"]) <= 20 < view["selected"] == len(expected)
    assert {x["text_id"][0], y["text_id"][0]} <= {point["id"] for point in view["points"]}
    pages = view["texts"] + get(link + "texts", **query, skip=views.PAGE).json()["texts"]
    assert [text["id"] for text in pages] == expected[: 2 * views.PAGE]
    download = get(link + "selection.csv", **query).content
    table = pd.read_csv(io.BytesIO(download)).set_index("text_id")
    assert download.startswith(b"\xef\xbb\xbf") and table.index.tolist() == expected
    assert "'" + AWKWARD in get(link + "selection.csv", x="food").text


@english
@pytest.mark.parametrize(
    "query", [{"x": "nonsense"}, {"area": [1, 2]}, {"model": "../x"}, {"containing": "a " * 13}]
)
def test_a_bad_query_gets_a_reason(explored, query):
    response = get(explored[1] + "view", **{"x": "food", **query})
    assert response.status_code == 400 and response.json()["error"]


@english
def test_exploring_by_keyboard(explored, page):
    study, link = explored
    errors = []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(link)
    settled(page)
    page.locator("#axis-x").get_by_role("button", name="Remove").press("Enter")
    assert settled(page) == []
    page.keyboard.type("pizza\n")
    page.locator("#axis-x .offer").get_by_role("button", name="food", exact=True).first.press("Enter")
    page.keyboard.type("-Money\n")
    page.locator("#axis-x li").nth(1).wait_for()
    ranking = rank_texts(study, "food - money", top=50)["text"].tolist()
    assert settled(page) == ranking and AWKWARD in ranking

    page.locator("#plot").press("ArrowRight")
    expect(page.locator("#tip")).to_contain_text(ranking[0])
    page.keyboard.press("Enter")
    expect(page.locator("#text")).to_have_value(ranking[0])
    page.keyboard.press("Shift+ArrowLeft")
    assert 2 <= len(settled(page)) < 50
    page.go_back()
    page.reload()
    assert settled(page) == ranking

    page.fill("#text", "A guitar solo")
    music = page.locator("#bars li", has=page.get_by_role("button", name="music", exact=True))
    expect(music).to_contain_text("guitar")
    music.get_by_role("button").press("Enter")
    assert settled(page)[:20] == rank_texts(study, "music")["text"].tolist()
    page.fill("#text", "zzqx")
    expect(page.locator("#unread")).to_contain_text("knows no word")
    assert errors == []


@english
def test_dragging_and_filtering_shape_the_download(explored, page):
    page.goto(explored[1] + "#model=seeded-dm&x=1*food&y=1*money")
    settled(page)
    page.get_by_label("Neutral", exact=True).uncheck()
    settled(page)
    page.locator("#plot").scroll_into_view_if_needed()
    box = page.locator("#plot").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 1)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"])
    page.mouse.up()
    shown = settled(page)
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    table = pd.read_csv(started.value.path())
    assert shown and table["text"].str.removeprefix("'").tolist() == shown
    assert table["score"].min() > 0 and "neutral" not in set(table["sentiment"])


@english
def test_typed_axes_columns_neighbours_and_a_refused_filter(explored, page):
    study, link = explored
    page.goto(link + "#model=seeded-dbow:blended&y=1*money")
    settled(page)
    page.locator("#add-x").press_sequentially("food + 0.5*drink ー money\n")
    assert settled(page) == rank_texts(study, "food + 0.5*drink - money", top=50)["text"].tolist()
    page.get_by_label("Value").press_sequentially("ze")
    expect(page.locator("#values option")).to_have_text(["Zed (120)"])
    page.keyboard.type("d\n")
    ranking = rank_texts(study, "food + 0.5*drink - money", top=50, where={"brand": "Zed"})
    assert settled(page) == ranking["text"].tolist()
    assert all(int(text_id[1:]) % 2 for text_id in ranking["text_id"])

    page.fill("#containing", "a " * 13)
    expect(page.locator("#problem")).to_contain_text("at most 12")
    page.fill("#text", "pizza")
    expect(page.locator("#neighbours button")).to_have_count(10)
    expect(page.locator("#problem")).to_contain_text("at most 12")
    assert settled(page) == []
    page.locator("#neighbours button").first.click()
    expect(page.locator("#problem")).to_be_hidden()


@english
def test_the_page_says_what_it_leaves_out_and_keeps_no_stale_words(explored, page, monkeypatch):
    monkeypatch.setattr("annotate.explorer.MAX_OFFERED_VALUES", 1)
    page.goto(explored[1])
    expect(page.locator("#unlisted")).to_contain_text("1 of 2 values")
    page.locator("#axis-x li input").fill("5000")
    expect(page.locator("#axis-x .offer")).to_contain_text("still has the weight 1.")
    expect(page.locator("#bars li")).to_have_count(10)
    page.route("**/reading", lambda route: route.abort())
    page.fill("#text", "A guitar solo")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    expect(page.locator("#bars li")).to_have_count(0)


@english
def test_a_slow_method_shows_its_progress_and_holds_up_no_other(explored, page, monkeypatch):
    finish, weights = threading.Event(), LookupMethod.weights
    monkeypatch.setattr("embeddings.axes.space._CHUNK", 120)
    monkeypatch.setattr(
        LookupMethod,
        "weights",
        lambda self, texts: (AWKWARD in texts or finish.wait(30)) and weights(self, texts),
    )
    page.goto(explored[1])
    settled(page)
    page.select_option("#model", "lookup")
    expect(page.locator("#waiting progress")).to_have_attribute("value", "0.5", timeout=20_000)
    expect(page.locator("#waiting")).to_contain_text("Preparing")
    assert get(explored[1] + "view", x="food").json()["selected"] > 0
    finish.set()
    assert len(settled(page)) == views.PAGE


@pytest.mark.parametrize("explored", ["ja"], indirect=True)
def test_mistakes_are_told_in_japanese(explored):
    mistakes = [{"x": "zzqx"}, {"x": "食べも"}, {"x": "0*音楽"}, {"area": 1}, {"containing": "a " * 13}]
    for query in [*mistakes, {"where": "brand=zzqx"}, {"where": "zzqx"}]:
        error = get(explored[1] + "view", **{"x": "音楽", **query}).json()["error"]
        assert not re.search("[a-z]+ [a-z]+", error)


def test_a_wide_sparse_matrix_of_right_to_left_texts(make_study, page):
    study = make_study()
    (study.path / "study.toml").write_text('format = 2\nlanguage = "ar"\n')
    study = Study(study.path)
    corpus = study.corpus().assign(text=[f"RT @a: القهوة لذيذة {n}!" for n in range(240)])
    study.write_corpus(corpus)
    names = ["قهوة، شاي", *(f"unit {n}, late - again" for n in range(1, 3000))]
    columns = np.array([0, *range(1, 120), *[1] * 120])
    weights = csr_array((np.ones(240, np.float32), columns, np.arange(241)), shape=(240, 3000))
    table = ScoreTable(corpus["text_id"].tolist(), names, weights, "codes.npz", "sparse")
    MatrixMethod.of("codes", table, corpus).keep(study)
    assert rank_texts(study, names[0], model="codes")["score"][0] == pytest.approx(239**0.5, abs=0.001)

    with serving(study) as link:
        page.goto(link)
        settled(page)
        page.locator("#axis-x").get_by_role("button", name="Remove").click()
        page.fill("#add-x", f"2*{names[0]} - {names[5]}")
        page.press("#add-x", "Enter")
        assert settled(page)[0] == corpus["text"][0]
        expect(page.locator("#bars button")).to_have_text([names[0]])
        score, text = page.locator("#texts .score").first, page.locator("#texts button").first
        expect(text).to_have_attribute("dir", "rtl")
        expect(score).to_have_text(re.compile(r"\+1\d\.\d"))
        assert score.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
        assert score.bounding_box()["x"] + score.bounding_box()["width"] < text.bounding_box()["x"]
        page.fill("#text", "new")
        expect(page.locator("#unread")).to_contain_text("cannot score new ones")


def test_the_page_is_accessible_and_fits(explored, page):
    page.goto(explored[1])
    page.wait_for_selector("#bars li")
    for width, scheme in ((360, "dark"), (1366, "light")):
        page.set_viewport_size({"width": width, "height": 768})
        page.emulate_media(color_scheme=scheme)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        page.locator("#plot").press("ArrowRight")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()


def test_the_real_server_prepares_the_encoder_from_an_empty_cache(make_study, small_encoder):
    """OpenBLAS, when it has several threads, needs a larger stack than the server's threads have."""
    study = make_study(rows=40, encoder={"model": small_encoder})
    entries = {"guitar": {"music": 1}, "song": {"music": 1}, "pizza": {"food": 1}, "soup": {"food": 1}}
    Dictionary.from_entries("small", study.language, entries).save(study.path / OWN_DICTIONARY)
    command = [sys.executable, "-m", "legivec", "explore", study.path, "--port", "0"]
    threads = {"OPENBLAS_NUM_THREADS": "2"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | threads) as server:
        try:
            link = server.stdout.readline().split()[-1]
            client = httpx.Client(base_url=link, params={"model": "encoder"}, timeout=600, trust_env=False)
            assert "Concept explorer" in client.get("").text
            while (method := client.get("method", headers={"Prefer": "respond-async"})).status_code == 202:
                assert method.json()["preparing"] == "encoder"
            assert "music" in method.json()["words"]
            bars = client.post("reading", data={"text": "A guitar solo"}).json()["bars"]
            assert bars[0]["word"] == "music"
        finally:
            server.kill()


def test_every_message_has_a_japanese_translation():
    found = extract_from_dir(ROOT / "explorer", [("*.html", "jinja2.ext:babel_extract")])
    messages = {message for _, _, message, _, _ in found}
    assert len(messages) > 30
    assert [message for message in messages if translator("explorer", "ja")(message) == message] == []
