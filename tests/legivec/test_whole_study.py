"""From the demo's texts to the report, with the answers given in Chromium."""

import csv
import io
import json
import random
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager

import pytest

from study.folder import Study
from study.records import ItemKind
from study.store.designs import load_items

METHODS = ("seeded-dbow", "seeded-dm", "lookup")


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-m", "legivec", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def judge(page, link, rng):
    """Tick at random until the completion code. Returns the words ticked on each item."""
    clicks = {}
    page.goto(link)
    while not page.locator(".code").count():
        if page.locator("input[name=none]").count():
            words = page.locator(".words label:not(.none) span").all_text_contents()
            keys = rng.sample("1234567890"[: len(words)], rng.randint(0, len(words) * 6 // 10))
            clicks[page.input_value("input[name=item]")] = {words[int(key) - 1] for key in keys}
            for key in keys or "n":
                page.keyboard.press(key)
        with page.expect_navigation():
            page.locator("button.primary").click()
    return clicks


def counted_rates(legivec, study, sessions):
    """Rates from the clicks alone, with ranks from `explain`. A control's words have no rank to look up."""
    texts = study.corpus().set_index("text_id")["text"]
    ticks = defaultdict(list)
    for item in load_items(study.database):
        if item.kind is not ItemKind.TASK:
            continue
        ranked, tops = item.words, (10,)
        if item.condition in METHODS:
            options = ("--condition", item.condition, "--format", "csv", "--", texts[item.text_id])
            rows = csv.DictReader(io.StringIO(legivec("explain", study.path, *options).out))
            ranked, tops = [row["word"] for row in rows], (1, 5, 10)
        for clicks in (clicks for clicks in sessions if item.id in clicks):
            for top in tops:
                for group in (item.polarity, "all"):
                    ticks[item.condition, group, top] += [word in clicks[item.id] for word in ranked[:top]]
    return {key: (pytest.approx(sum(given) / len(given)), len(given)) for key, given in ticks.items()}


def reported_rates(legivec, study):
    assert legivec("report", study.path).code == 0
    rows = json.loads((study.report_path / "report.json").read_bytes())["readability"]
    return {
        (row["condition"], row["group"], row["top"]): (row["rate"], row["judgments"])
        for row in rows
        if row["condition"] in METHODS or row["top"] == 10
    }


@pytest.mark.usefixtures("without_figures")
@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_demos_report_counts_exactly_the_clicks(legivec, page, tmp_path, language):
    # Training here spares the server's process from loading the engine.
    assert legivec("demo", tmp_path / "demo", "--lang", language, "--no-serve").code == 0
    with serving("demo", tmp_path / "demo") as link:
        clicks = judge(page, link, random.Random(1))
    study = Study(tmp_path / "demo")
    expected = counted_rates(legivec, study, [clicks])
    assert len(expected) == 39
    assert reported_rates(legivec, study) == expected

    assert legivec("demo", study.path, "--no-serve").code == 0
    assert legivec("judgments", study.path).out.count("\n") == 211
