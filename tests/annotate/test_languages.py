"""The judges' pages in any language, with definitions and long labels."""

import csv
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

from embeddings.dictionary.concepts import CONCEPT_LIST, CONCEPT_WORDS
from study.design.items import known_answer_items
from study.errors import UserError
from study.folder import Study
from study.records import Design, Item, ItemKind, Layout
from study.store.designs import freeze, load_items
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import KnownAnswer
from study.wording.messages import PLACEHOLDER, all_messages

SENTENCES = tuple(f"The writer is annoyed that parcel number {n} came late and damaged" for n in range(6))


def one_screen(study, text, words, definitions=None):
    design = Design(RELATEDNESS, Layout.LIST, 1, 1, 0, False, ())
    practice = known_answer_items([KnownAnswer("1", text, words, "0" * len(words))], ItemKind.PRACTICE)
    items = [Item("a1", ItemKind.TASK, "t0", text, words, "lda"), *practice]
    freeze(study.database, replace(design, definitions=definitions or {}), items)
    return study


def test_a_study_without_a_round_has_no_app(make_study, visit):
    with pytest.raises(UserError, match="Run `legivec design` first"):
        visit(make_study(rows=5))


def test_one_file_replaces_every_word_and_stays_text(make_study, visit):
    study = make_study(language="ar", rows=5)
    with (study.path / "wording.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (message, " ".join([f"<نص{n}> 5%", *(found[0] for found in PLACEHOLDER.finditer(message))]))
            for n, message in enumerate(all_messages())
        ]
        csv.writer(file).writerows([("english", "shown"), *rows])
    worker = visit(one_screen(Study(study.path), "مرحبا", ("طعام", "سفر")))
    pages = [worker.html]
    for fields in ({}, {}, {"word": "0"}, {"none": "on"}, {}, {"word": "0"}):
        pages.append(worker.send(**fields).html)
    assert worker.code
    for page in pages:
        assert '<html lang="ar" dir="rtl">' in page
        assert "<نص" not in page
        read = re.sub(r"<(kbd|code)\b.*?</\1>|<[^>]*>|&\w+;", "", page)
        assert not re.search("[A-Za-z]", read)


@pytest.mark.parametrize(
    ("language", "text", "words", "definitions"),
    [
        ("en", "My parcel is late again", SENTENCES, {}),
        ("he", "RT @user החבילה שוב מאחרת", ("משלוח", "אוכל"), {"משלוח": "<b>דואר</b> " + "x" * 80}),
    ],
)
def test_long_labels_and_definitions_get_a_row_each_on_a_phone(
    make_study, hosted, page, language, text, words, definitions
):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(hosted(one_screen(make_study(language=language, rows=5), text, words, definitions)))
    for button in ("I agree", "Start the practice", "Skip"):
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
    assert page.locator(".definition").all_text_contents() == list(definitions.values())
    assert all(label.bounding_box()["width"] > 300 for label in page.locator(".words label").all())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    box_is_on_the_right = page.locator("[name=word]").first.bounding_box()["x"] > 180
    assert box_is_on_the_right == (language == "he")
    assert Axe().run(page).response["violations"] == []


def test_definitions_are_frozen_with_the_round_and_shown_for_controls_too(make_study, legivec, visit):
    study = make_study(rows=4)
    names = [f"theme {letter}" for letter in "abcdefghijkl"]
    concepts = study.path / CONCEPT_LIST
    concepts.write_text(
        "name,definition\n" + "".join(f"{n},All about {n}\n" for n in names), encoding="utf-8"
    )
    (study.path / CONCEPT_WORDS).write_text("concept,word\ntheme a,soup\n", encoding="utf-8")
    scores = pd.DataFrame(np.random.default_rng(0).random((4, 12)), columns=names)
    scores.assign(text_id=study.corpus()["text_id"]).to_csv(study.path / "own.csv", index=False)
    assert "Round 1" in legivec("design", study.path, "--scores", study.path / "own.csv", "--judges", 1).err
    concepts.unlink()
    conditions = {item.id: item.condition for item in load_items(study.database) if item.condition}
    worker, met = visit(study).begin(), set()
    while worker.fields.get("step") == "item":
        if condition := conditions.get(worker.fields["item"]):
            met.add(condition)
            assert all(f"All about {word}" in worker.html for word in worker.words)
        worker.send(none="on")
    assert met == {"own", "control", "shuffled:own"}
