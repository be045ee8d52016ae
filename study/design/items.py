"""The screens that judges see: word lists, votes, attention checks and practice."""

import math
import random
import statistics
import string
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import pandas as pd

from study.corpus.cleaning import masked
from study.design.context import Draft
from study.errors import plural
from study.folder import Study
from study.records import Item, ItemKind, Layout, ListedWord
from study.tasks.task import KnownAnswer
from study.text.folding import match_key
from study.wording import worker_translator

# Ids and word order must not follow from a seed that a paper may publish, or a judge could guess.
_secret = random.SystemRandom()
# More checks than one worker meets, so that an answer passed around is of little use.
_LEAST_SETS_OF_CHECKS = 5


@dataclass(frozen=True)
class ShownText:
    text: str
    polarity: str = ""


def shown_texts(study: Study, texts: pd.DataFrame) -> dict[str, ShownText]:
    """Sampled texts as judges see them, by id."""
    show = masked if study.settings.design.mask else str
    rows = texts[["text_id", "text", "polarity"]].to_numpy().tolist()
    return {text_id: ShownText(show(text), polarity) for text_id, text, polarity in rows}


def new_item_id() -> str:
    letters = string.ascii_lowercase
    return _secret.choice(letters) + "".join(_secret.choices(letters + string.digits, k=11))


def task_items(lists: pd.DataFrame, texts: Mapping[str, ShownText], layout: Layout) -> list[Item]:
    """One item per text and condition or, pooled, one per text with each distinct word once."""
    screens: dict[tuple[str, str], list[ListedWord]] = defaultdict(list)
    for row in lists.to_dict("records"):
        entry = ListedWord(row["condition"], row["rank"], 0, row["word"], row.get("copied"))
        screens[row["text_id"], entry.condition if layout is Layout.LIST else ""].append(entry)
    items = []
    for (text_id, condition), entries in screens.items():
        # Food and food are one box, in the plainest spelling.
        given = sorted((entry.word == match_key(entry.word), entry.word) for entry in entries)
        spellings = {match_key(word): word for _, word in given}
        words = shuffled_words(list(spellings.values()))
        places = {match_key(word): place for place, word in enumerate(words)}
        listed = tuple(replace(entry, position=places[match_key(entry.word)]) for entry in entries)
        shown = texts[text_id]
        parts = text_id, shown.text, words, condition, shown.polarity
        items.append(Item(new_item_id(), ItemKind.TASK, *parts, listed=listed))
    return items


def vote_items(texts: Mapping[str, ShownText], choices: tuple[str, ...]) -> list[Item]:
    """Each text above the task's own choices, always in their order."""
    return [
        Item(new_item_id(), ItemKind.TASK, text_id, shown.text, choices, "")
        for text_id, shown in texts.items()
    ]


def shuffled_words(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(_secret.sample(words, len(words)))


def with_known_answers(study: Study, draft: Draft) -> Draft:
    """Checks draw on the words of all conditions alike, so they say nothing about any of them."""
    settings, design = study.settings.design, draft.design
    _ = worker_translator(study)
    vocabulary = sorted({word for item in draft.items for word in item.words})
    size = statistics.median_low(len(item.words) for item in draft.items)
    # An export gives each block of texts checks of its own.
    blocks = math.ceil(len({item.text_id for item in draft.items}) / design.screens_per_worker)
    pool = settings.checks_per_worker * max(_LEAST_SETS_OF_CHECKS, blocks)
    checks = islice(design.task.checks(_, vocabulary, size, _secret), pool)
    practice = design.task.practice(_, _secret)[: settings.practice_items]
    known = [*known_answer_items(checks, ItemKind.CHECK), *known_answer_items(practice, ItemKind.PRACTICE)]

    notes = list(draft.notes)
    if len(practice) < settings.practice_items:
        notes.append(f"This task has only {plural(len(practice), 'practice item')}.")
    return replace(draft, items=[*draft.items, *known], notes=notes)


def known_answer_items(screens: Iterable[KnownAnswer], kind: ItemKind) -> list[Item]:
    """Their random ids ascend, so the store, which sorts by id, keeps them in the task's order."""
    screens = list(screens)
    ids = sorted(new_item_id() for _screen in screens)
    return [
        Item(item_id, kind, f"{kind}:{key}", text, words, "", expected=expected)
        for item_id, (key, text, words, expected) in zip(ids, screens, strict=True)
    ]
