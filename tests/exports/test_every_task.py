"""Intrusion, definitions and a study's own wording, on every platform."""

import html
import random
from dataclasses import replace

import pytest

from study.folder import Study
from study.records import ItemKind
from study.store.designs import current_design, freeze, load_items
from tests.exports.crowd import PLATFORMS, stored
from tests.exports.test_round_trip import round_trip

every_platform = pytest.mark.parametrize("platform", PLATFORMS)


@every_platform
def test_intruders_and_checks_come_back_as_they_were_chosen(platform, make_study, legivec, tmp_path):
    study = make_study(rows=5, language="es")
    rows = "".join(f"{topic},palabra{topic}{letter}\n" for topic in range(4) for letter in "abcde")
    (tmp_path / "lda.csv").write_text(f"topic,word\n{rows}", encoding="utf-8")
    legivec("design", study.path, "--task", "intrusion", "--topics", tmp_path / "lda.csv", "--people", 1)
    _, shown, clicked = round_trip(study, platform, tmp_path, random.Random(1), one_choice=True)
    assert stored(study) == clicked
    ledger = study.ledger()
    assert (len(ledger.judgments), ledger.quality["checks"].sum()) == (4, 2)
    for row in ledger.judgments.itertuples():
        ticks, _status = clicked[row.worker, row.item_id]
        assert row.related == (shown[row.item_id].words[ticks.index("1")] == row.word)


@every_platform
def test_definitions_and_own_wording_reach_the_workers_as_text(platform, designed_study, tmp_path):
    designed = designed_study(texts=2, words=3, rows=5)
    items = [replace(item, id=f"z{item.id[1:]}") for item in load_items(designed.database)]
    definitions = {word: f"<i>about</i> ${{text}} {word}" for item in items for word in item.words}
    freeze(designed.database, replace(current_design(designed.database), definitions=definitions), items)
    own = (
        "None of these,<b>Nothing</b> ${text} @ fits\nWhich words relate to this text?,<b>Which</b> ${word1}?"
    )
    (designed.path / "wording.csv").write_text(f"english,shown\n{own}\n", encoding="utf-8")
    study = Study(designed.path)

    _, shown, clicked = round_trip(study, platform, tmp_path, random.Random(3))
    assert stored(study) == clicked
    assert any("1" not in ticks for ticks, _status in clicked.values())
    glossary = (tmp_path / "out" / "instructions.html").read_text(encoding="utf-8")
    assert all(html.escape(definition) in glossary for definition in definitions.values())
    if platform in ("turkle", "labelstudio", "toloka"):
        for item in (item for item in items if item.kind is ItemKind.TASK):
            assert shown[item.id].words == [f"{word} — {definitions[word]}" for word in item.words]
    for template in (tmp_path / "out").glob("template.html"):
        page = template.read_text(encoding="utf-8")
        assert ("<b>" not in page, page.count("${text}"), page.count("${word1}")) == (True, 1, 1)
