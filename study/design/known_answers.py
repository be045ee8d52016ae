"""Adding a task's attention checks and practice to a round."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from random import SystemRandom

from study.design.context import Draft
from study.design.items import new_item_id
from study.errors import plural
from study.folder import Study
from study.records import Item, ItemKind
from study.tasks.task import KnownAnswer
from study.wording import worker_translator

# More checks than one worker meets, so that an answer passed around is of little use.
_LEAST_SETS_OF_CHECKS = 5


def with_known_answers(study: Study, draft: Draft) -> Draft:
    """Checks draw on the words of all conditions alike, so they say nothing about any of them."""
    settings, design = study.settings.design, draft.design
    _, rng = worker_translator(study), SystemRandom()
    vocabulary = sorted({word for item in draft.items for word in item.words})
    size = statistics.median_low(len(item.words) for item in draft.items)
    # An export gives each block of texts checks of its own.
    blocks = math.ceil(len({item.text_id for item in draft.items}) / design.screens_per_worker)
    pool = settings.checks_per_worker * max(_LEAST_SETS_OF_CHECKS, blocks)
    checks = known_answer_items(islice(design.task.checks(_, vocabulary, size, rng), pool), ItemKind.CHECK)
    practice = known_answer_items(design.task.practice(_, rng)[: settings.practice_items], ItemKind.PRACTICE)

    notes = list(draft.notes)
    if len(practice) < settings.practice_items:
        notes.append(f"This task has only {plural(len(practice), 'practice item')}.")
    return replace(
        draft,
        design=replace(design, checks_per_worker=settings.checks_per_worker),
        items=[*draft.items, *checks, *practice],
        notes=notes,
    )


def known_answer_items(screens: Iterable[KnownAnswer], kind: ItemKind) -> list[Item]:
    """Their random ids ascend, so the store, which sorts by id, keeps them in the task's order."""
    screens = list(screens)
    ids = sorted(new_item_id() for _screen in screens)
    return [
        Item(item_id, kind, f"{kind}:{key}", text, words, "", expected=expected)
        for item_id, (key, text, words, expected) in zip(ids, screens, strict=True)
    ]
