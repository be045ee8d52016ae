"""Any text and any ticks survive each platform."""

import io
import random
import re
import tempfile
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from exports.exporting import export
from exports.importing import import_file
from exports.options import ImportOptions
from study.design.items import new_item_id
from study.records import Design, Item, ItemKind, Layout
from study.store.designs import freeze, load_items
from study.store.judgments import judgment_table
from study.tasks.relatedness import RELATEDNESS
from study.tasks.sentiment import SENTIMENT
from tests.exports.crowd import AWKWARD, PLATFORMS, download, stored, uploaded

TRAPS = [*"\"',;|@#$\\<>&=+-\n\r\t \x07\x85\u2028😀髙", "##", "${text}", "{$words}", "##1##", "&lt;", "\\n"]
TEXTS = st.lists(st.sampled_from(TRAPS) | st.text(max_size=4), min_size=1, max_size=8).map("".join)
TRICKY_WORDS = [
    "none",
    "skip",
    "2",
    "1",
    "a, b",
    "a",
    "b",
    "x@y",
    "$5",
    "[x]",
    "<i>",
    "😀",
    "LED",
    "ＬＥＤ",
    "=A1",
]
WORDS = st.lists(
    st.sampled_from(TRICKY_WORDS) | st.text("abc|#音", min_size=1, max_size=3), min_size=1, unique=True
)
# What a platform may rewrite. Any text without these must arrive unchanged.
UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]"
RESERVED = {
    "toloka": r"\\",
    "yahoo": r'[@#<>"&\t\u200d\ufe0e\ufe0f\U00010000-\U0010ffff]',
    "lancers": r"[<>&{\n\t]",
    "crowdworks": r"[<>&#\n\t]",
}


def round_trip(study, platform, folder, rng, one_choice=False):
    """Export, tick at random and import. Returns what export said, the tasks as shown and the ticks."""
    with redirect_stderr(io.StringIO()) as said:
        export(study, platform, folder / "out")
    shown, clicked = {}, {}
    for upload, tasks in uploaded(platform, folder / "out").items():
        worker = f"w{new_item_id()}"
        answers = []
        for task in tasks:
            size, share = len(task.words), rng.choice([0, 0.3, 1])
            marks = (
                rng.sample("1".ljust(size, "0"), size)
                if one_choice
                else ["01"[rng.random() < share] for _ in task.words]
            )
            answers.append((task, "".join(marks)))
            shown[task.id] = task
            clicked[f"{platform}:{worker}", task.id] = ("".join(marks), "counted")
        results = download(platform, upload, answers, folder / worker, worker, one_choice)
        import_file(study, results, ImportOptions(platform))
    return said.getvalue(), shown, clicked


@pytest.mark.parametrize("platform", PLATFORMS)
def test_any_text_and_any_ticks(platform, make_study):
    study = make_study(rows=10)

    @settings(
        max_examples=6, phases=[Phase.explicit, Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @example([(text, TRICKY_WORDS) for text in AWKWARD], 1)
    @given(st.lists(st.tuples(TEXTS, WORDS), min_size=3, max_size=12), st.integers())
    def survive(screens, seed):
        items = [
            Item(new_item_id(), ItemKind.TASK, f"t{n}", text.replace("\0", " "), tuple(words), "own")
            for n, (text, words) in enumerate(screens)
        ]
        freeze(study.database, Design(RELATEDNESS, Layout.LIST, 1, 60, 0, False, ()), items)
        with tempfile.TemporaryDirectory() as folder:
            said, shown, clicked = round_trip(study, platform, Path(folder), random.Random(seed))
        assert clicked.items() <= stored(study).items()
        changed = 0
        for item in items:
            item = replace(item, text=re.sub("\r\n?|[\x85\u2028\u2029]", "\n", item.text))
            task = shown[item.id]
            changed += task.text != item.text
            for before, after in zip((item.text, *item.words), (task.text, *task.words), strict=True):
                assert after == before or re.search(
                    f"{UNPRINTABLE}|{RESERVED.get(platform, UNPRINTABLE)}", before
                )
        assert (re.findall(r"Texts changed to fit \w+: (\d+)", said) or ["0"]) == [str(changed)]

    survive()


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize(("layout", "words"), [(Layout.POOLED, 10), (Layout.LIST, 3)])
def test_ticks_become_judgments_of_the_words_shown(platform, layout, words, designed_study, tmp_path):
    study = designed_study(texts=4, layout=layout, words=words, rows=10)
    _, shown, clicked = round_trip(study, platform, tmp_path, random.Random(1))
    assert stored(study) == clicked
    table = judgment_table(study.database)
    assert len(table) == 4 * 3 * words
    for row in table.itertuples():
        assert (
            str(row.related) == clicked[row.worker, row.item_id][0][shown[row.item_id].words.index(row.word)]
        )


@pytest.mark.parametrize("platform", PLATFORMS)
def test_sentiment_votes(platform, designed_study, tmp_path):
    study = designed_study(task=SENTIMENT, language="ja", rows=10)
    _, _, clicked = round_trip(study, platform, tmp_path, random.Random(2), one_choice=True)
    text_ids = {item.id: item.text_id for item in load_items(study.database)}
    choices = ["positive", "negative", "neutral", "both", "unrelated"]
    votes = {text_ids[item_id]: choices[ticks.index("1")] for (_, item_id), (ticks, _) in clicked.items()}
    assert dict(study.ledger().votes[["text_id", "vote"]].values) == votes
