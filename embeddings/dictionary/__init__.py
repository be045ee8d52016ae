"""The dictionary: which feature words each core word carries, and how strongly."""

from __future__ import annotations

import gzip
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from embeddings.languages import language_rules
from embeddings.languages.tokenizer import entry_form
from study.errors import UserError
from study.io.arrays import named_arrays
from study.io.files import replacing
from study.text.language import Language

FORMAT = 1
DATA = Path(__file__).parent.parent / "data"
EXTRA_WORDS = "extra-words.txt"
MAX_FEATURE_WORDS = 2000

Entries = Mapping[str, Mapping[str, float]]
"""Core word → feature word → weight."""


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Core word i links to the dimensions `features[starts[i]:starts[i + 1]]`, with those `weights`."""

    name: str
    language: Language
    feature_words: tuple[str, ...]  # as judges see them, in the order of the dimensions
    core_words: tuple[str, ...]  # spelt as tokens
    starts: np.ndarray
    features: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_entries(
        cls, name: str, language: Language, entries: Entries, feature_words: Iterable[str] = ()
    ) -> Dictionary:
        """Spellings that give the same token are one word. New feature words follow `feature_words`."""
        names = dict.fromkeys([*feature_words, *(name for links in entries.values() for name in links)])
        forms = {name: entry_form(name, language) or name for name in names}
        shown: dict[str, str] = {}
        for feature_word, form in forms.items():
            shown.setdefault(form, feature_word.replace("_", " "))
        if len(shown) > MAX_FEATURE_WORDS:
            raise UserError(
                f"{name} has {len(shown):,} different feature words; the limit is {MAX_FEATURE_WORDS:,}. "
                "Check that the core word comes first on each line."
            )
        dimensions = {form: dimension for dimension, form in enumerate(shown)}
        linked: dict[str, dict[int, float]] = {}
        for word, links in entries.items():
            if links and (form := entry_form(word, language)):
                row = linked.setdefault(form, {})
                for feature_word, weight in links.items():
                    row.setdefault(dimensions[forms[feature_word]], weight)
        rows = linked.values()
        return cls(
            name,
            language,
            tuple(shown.values()),
            tuple(linked),
            np.cumsum([0, *map(len, rows)]),
            np.array([dimension for row in rows for dimension in row], np.int16),
            np.array([weight for row in rows for weight in row.values()], np.float32),
        )

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.core_words)}

    @cached_property
    def feature_forms(self) -> tuple[str, ...]:
        """The feature words, spelt as tokens."""
        return tuple(entry_form(word, self.language) for word in self.feature_words)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Every word that has a seed: the core words, then feature words without an entry."""
        return tuple(dict.fromkeys([*self.core_words, *filter(None, self.feature_forms)]))

    @property
    def carries_polarity(self) -> bool:
        return not language_rules(self.language).polar_words.isdisjoint(self.feature_forms)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps([self.feature_words, self.core_words]).encode())
        for array in (self.starts, self.features, self.weights):
            digest.update(array.tobytes())
        return digest.hexdigest()[:12]

    def links(self, word: str) -> dict[str, float]:
        if (row := self.index.get(word)) is None:
            return {}
        span = slice(self.starts[row], self.starts[row + 1])
        names = (self.feature_words[dimension] for dimension in self.features[span].tolist())
        return dict(zip(names, self.weights[span].tolist(), strict=True))

    def link_matrix(self, words: Sequence[str]) -> np.ndarray:
        """Weights as (words, feature words); zeros for a word without an entry."""
        rows = np.array([self.index.get(word, -1) for word in words], np.int64)
        first = self.starts[rows]
        counts = np.where(rows < 0, 0, self.starts[rows + 1] - first)
        links = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        matrix = np.zeros((len(words), len(self.feature_words)), np.float32)
        matrix[np.repeat(np.arange(len(words)), counts), self.features[links]] = self.weights[links]
        return matrix

    def extended(self, extra: Entries) -> Dictionary:
        replaced = {entry_form(word, self.language) for word in extra}
        kept = {word: self.links(word) for word in self.core_words if word not in replaced}
        name = f"{self.name} + {EXTRA_WORDS}"
        return Dictionary.from_entries(name, self.language, {**kept, **extra}, self.feature_words)

    def save(self, path: Path) -> None:
        """An .npz file."""
        head = [FORMAT, self.name, self.language, self.feature_words, self.core_words]
        words = np.frombuffer(json.dumps(head, ensure_ascii=False).encode(), np.uint8)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(
                file, words=words, starts=self.starts, features=self.features, weights=self.weights
            )

    @classmethod
    def load(cls, path: Path) -> Dictionary:
        try:
            with named_arrays(path) as stored:
                version, *head = json.loads(stored["words"].tobytes())
                if version <= FORMAT:
                    name, language, feature_words, core_words = head
                    arrays = stored["starts"], stored["features"], stored["weights"]
                    return cls(name, Language(language), tuple(feature_words), tuple(core_words), *arrays)
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise UserError(f"{path} is damaged. Restore it from a copy.") from error
        raise UserError(f"{path} was written by a newer legivec (format {version}). Upgrade legivec.")


def is_bundled(language: Language) -> bool:
    return (DATA / f"{language}.tsv.gz").is_file()


@cache
def bundled_dictionary(language: Language) -> Dictionary:
    if not is_bundled(language):
        raise UserError(
            f"No dictionary is bundled for {Language(language).english_name}. Pass a file of your own."
        )
    header, *rows = (line.split("\t") for line in (DATA / "concepts.tsv").read_text("utf-8").splitlines())
    names = {row[0]: row[header.index(language)] for row in rows}
    entries: dict[str, dict[str, float]] = {}
    with gzip.open(DATA / f"{language}.tsv.gz", "rt", encoding="utf-8") as file:
        for line in file:
            word, concept, weight = line.split("\t")
            if concept in names:
                entries.setdefault(word, {})[names[concept]] = float(weight)
    return Dictionary.from_entries("bundled", Language(language), entries, names.values())
