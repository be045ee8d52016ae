"""Turning word lists into items: the screens that judges see."""

import random
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from study.corpus.cleaning import masked
from study.folder import Study
from study.records import Item, ItemKind, Layout, ListedWord
from study.text.folding import match_key

# Ids and word order must not follow from a seed that a paper may publish, or a judge could guess.
_secret = random.SystemRandom()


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
    return "".join(
        _secret.choices(string.ascii_lowercase)
        + _secret.choices(string.ascii_lowercase + string.digits, k=11)
    )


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
