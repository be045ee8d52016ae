"""One export: items dealt into batches, and files gathered in memory so that a refusal writes nothing."""

import math
import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from exports.escaping import spell_out_controls, with_plain_breaks
from exports.options import ExportOptions
from study.folder import Study
from study.records import Design, Item, ItemKind, grouped
from study.wording import wording_for, worker_translator

Run = list[Item]  # one worker's share of the texts, with attention checks mixed in
Batch = list[Run]

_FOR_TEMPLATES = ("design", "one_choice", "wording", "width", "examples", "batches", "uploads")


class ShownItem(NamedTuple):
    """All that may leave the study."""

    id: str
    text: str
    words: list[str]


class Bundle:
    def __init__(
        self, study: Study, design: Design, items: Sequence[Item], options: ExportOptions, out: Path
    ) -> None:
        self.study, self.design, self.items, self.options, self.out = study, design, items, options, out
        self.language = study.language
        self.one_choice = design.task.one_choice
        self.wording = wording_for(study, design.task)
        self.batches: list[Batch] = pack(design, items)
        self.width = max(len(item.words) for item in items if item.kind is not ItemKind.PRACTICE)
        self.examples = [item for item in items if item.kind is ItemKind.PRACTICE]
        self.files: dict[str, str | bytes] = {}
        self.uploads: list[tuple[str, int, int]] = []  # file, batch and number of items
        self.changed_texts: set[str] = set()
        self.changed_words: set[str] = set()
        self.facts: dict[str, object] = {}  # for the pages of steps and instructions
        self.notes: list[str] = []
        self.record: Callable[[], None] = lambda: None  # stores what the study must remember of this export

    def shown(
        self, item: Item, fit: Callable[[str], str] = spell_out_controls, defined: bool = False
    ) -> ShownItem:
        """The item with its text and words made fit for the platform. Changes are counted.

        Words can be `defined` where answers come back by position.
        """
        text, words = fit(item.text), list(map(fit, item.words))
        if text != with_plain_breaks(item.text):
            self.changed_texts.add(item.text_id)
        self.changed_words.update(old for old, new in zip(item.words, words, strict=True) if old != new)
        if defined:
            labels = zip(words, map(self.design.definitions.get, item.words), strict=True)
            words = [f"{word} — {fit(meaning)}" if meaning else word for word, meaning in labels]
        return ShownItem(item.id, text, words)

    def add_batches(
        self,
        suffix: str,
        line: Callable[[Item], str],
        frame: tuple[str, str, str],
        rows: int = 1_000_000,
        size: int = 90_000_000,
    ) -> None:
        """One file per batch, or several of at most so many rows and bytes.

        `frame` is what stands before, between and after the lines.
        """
        start, between, end = (part.encode(self.options.encoding) for part in frame)
        for number, batch in enumerate(self.batches, 1):
            lines = (line(item).encode(self.options.encoding) for item in in_one_list(batch))
            parts = list(_split(lines, rows, size - len(start + end), len(between)))
            for part, members in enumerate(parts, 1):
                name = f"batch-{number}{f'-part-{part}' if len(parts) > 1 else ''}.{suffix}"
                self.files[name] = start + between.join(members) + end
                self.uploads.append((name, number, len(members)))

    def render(self, template: str, **values: object) -> str:
        page = worker_translator(self.study).templates.get_template(f"exports/{template}")
        shared = {name: getattr(self, name) for name in _FOR_TEMPLATES}
        return page.render(shared | self.facts, settings=self.study.settings, **values) + "\n"

    def add_renewed(self, name: str, text: str) -> str:
        """Add a file that changes as a study goes on. Each new version gets the next number in its name."""
        first = self.out / name
        stem = first.stem.removesuffix("-1")
        pattern = re.compile(rf"{re.escape(stem)}(?:-([0-9]+))?{re.escape(first.suffix)}")
        found = filter(None, (pattern.fullmatch(path.name) for path in self.out.glob(f"{stem}*")))
        if versions := {int(version[1] or 1): version[0] for version in found}:
            name = versions[max(versions)]
            if (self.out / name).read_bytes() != text.encode():
                name = f"{stem}-{max(versions) + 1}{first.suffix}"
        self.files[name] = text
        return name


def _split(lines: Iterable[bytes], most_rows: int, most_bytes: int, gap: int) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    size = 0
    for line in lines:
        if part and (len(part) == most_rows or size + len(line) > most_bytes):
            yield part
            part, size = [], 0
        part.append(line)
        size += len(line) + gap
    yield part


def pack(design: Design, items: Sequence[Item]) -> list[Batch]:
    """Batches that hold each text at most once. The same items always give the same batches.

    They are the rows of a Latin square: a text's conditions rotate through them, so every item is in
    exactly one batch and every batch has the conditions in equal shares.
    """
    # Seeded with what stays in the study, so that nobody can work the deal out from the ids.
    rng = random.Random("".join(item.id + item.condition + item.text_id for item in items))
    texts = _texts([item for item in items if item.kind is ItemKind.TASK], rng)
    run_count = math.ceil(len(texts) / design.screens_per_worker)
    batches: list[Batch] = [[[] for _ in range(run_count)] for _ in range(max(map(len, texts)))]
    for place, text in enumerate(texts):
        turn, run = divmod(place, run_count)
        for number, item in enumerate(text):
            batches[(number + turn + run) % len(batches)][run].append(item)
    pool = _in_turn([item for item in items if item.kind is ItemKind.CHECK])
    checks = cycle(pool)
    for batch in batches:
        batch[:] = filter(None, batch)
        for run_items in batch:
            run_items.extend(islice(checks, min(design.checks_per_worker, len(pool))))
            rng.shuffle(run_items)
    return batches


def in_one_list(batch: Batch) -> list[Item]:
    """A check that several runs share comes once: meeting it again would give it away."""
    return list({item.id: item for run in batch for item in run}.values())


def _in_turn(checks: Sequence[Item]) -> list[Item]:
    """One check of each passage after another, so that those of one run differ."""
    by_passage = grouped((check.text_id, check) for check in checks)
    # The pool is dealt round and round, so it must not end on the passage that it starts with.
    commonest_first = sorted(by_passage.values(), key=len, reverse=True)
    turns = [list(filter(None, turn)) for turn in zip_longest(*commonest_first)]
    return [check for turn in turns if len(turn) > 1 or len(by_passage) == 1 for check in turn]


def _texts(tasks: Sequence[Item], rng: random.Random) -> list[list[Item]]:
    """Each text's items. Like texts are neighbours, so that dealing in turn spreads them evenly."""
    by_text = grouped((item.text_id, item) for item in sorted(tasks, key=lambda item: item.condition))
    texts = rng.sample(list(by_text.values()), len(by_text))
    return sorted(texts, key=lambda text: ([item.condition for item in text], text[0].polarity))
