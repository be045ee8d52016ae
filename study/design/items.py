"""Turning word lists into items: the screens that judges see."""

import random
import string
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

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
    rows = _rows(texts, "text_id", "text", "polarity")
    return {text_id: ShownText(show(text), polarity) for text_id, text, polarity in rows}


def new_item_id() -> str:
    return "".join(
        _secret.choices(string.ascii_lowercase)
        + _secret.choices(string.ascii_lowercase + string.digits, k=11)
    )


def task_items(lists: pd.DataFrame, texts: Mapping[str, ShownText], layout: Layout) -> list[Item]:
    """One item per text and condition or, pooled, one per text with each distinct word once."""
    screens: dict[tuple[str, str], list[tuple[str, int, str]]] = defaultdict(list)
    for text_id, condition, rank, word in _rows(lists, "text_id", "condition", "rank", "word"):
        screens[text_id, condition if layout is Layout.LIST else ""].append((condition, rank, word))
    items = []
    for (text_id, condition), entries in screens.items():
        # Food and food are one box, in the plainest spelling.
        given = sorted((word == match_key(word), word) for _, _, word in entries)
        spellings = {match_key(word): word for _, word in given}
        words = shuffled_words(list(spellings.values()))
        places = {match_key(word): place for place, word in enumerate(words)}
        listed = tuple(ListedWord(name, rank, places[match_key(word)], word) for name, rank, word in entries)
        shown = texts[text_id]
        items.append(
            Item(
                new_item_id(),
                ItemKind.TASK,
                text_id,
                shown.text,
                words,
                condition,
                shown.polarity,
                "",
                listed,
            )
        )
    return items


def vote_items(texts: Mapping[str, ShownText], choices: tuple[str, ...]) -> list[Item]:
    """Each text above the task's own choices, always in their order."""
    return [
        Item(new_item_id(), ItemKind.TASK, text_id, shown.text, choices, "")
        for text_id, shown in texts.items()
    ]


def shuffled_words(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(_secret.sample(words, len(words)))


def _rows(table: pd.DataFrame, *columns: str) -> Iterator[tuple]:
    return zip(*(table[column].tolist() for column in columns), strict=True)
