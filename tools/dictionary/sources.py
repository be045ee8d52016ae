"""Readers for the open sources. embeddings/data/NOTICES.md holds their licences."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import nltk
import numpy as np
from nltk.corpus import wordnet
from nltk.corpus.reader import Synset
from spacy.vocab import Vocab

from embeddings.languages.tokenizer import entry_form
from study.text.language import Language


class WordVectors:
    """The vector table of a spaCy package. None of the package's trained components is read."""

    def __init__(self, package: Path) -> None:
        self._vocab = Vocab().from_disk(next(package.rglob("key2row")).parent)

    def by_frequency(self) -> list[str]:
        strings = self._vocab.strings
        return [strings[key] for key in self._vocab.vectors.key2row if key in strings]

    def __getitem__(self, word: str) -> np.ndarray:
        """The vector of the word's first spelling that has one, else zeros."""
        spellings = (word, word.capitalize(), word.upper())
        return self._vocab.get_vector(next(filter(self._vocab.has_vector, spellings), word))


@dataclass(frozen=True)
class JumanWord:
    standard: str
    tags: frozenset[str]


def use_nltk_data(folder: Path) -> None:
    nltk.data.path.insert(0, str(folder))


def english_senses(word: str) -> dict[Synset, float]:
    """Score a word's senses by their counts in tagged text, and by WordNet's order where it has none."""
    scores = {}
    for part_of_speech in "nvar":
        for position, lemma in enumerate(wordnet.lemmas(word, part_of_speech)):
            scores[lemma.synset()] = (
                lemma.count() + (1.0 if part_of_speech == "n" else 0.7) / (position + 1) ** 2
            )
    return scores


def japanese_senses(nltk_data: Path) -> dict[str, dict[Synset, float]]:
    """Score each word's senses. Japanese WordNet has no counts, so the English words' counts stand in."""
    members = defaultdict(list)
    with (nltk_data / "corpora/omw-1.4/jpn/wn-data-jpn.tab").open(encoding="utf-8") as file:
        for line in file:
            if "\tjpn:lemma\t" in line:
                key, _, word = line.rstrip("\n").split("\t")
                # `+` marks an ending that the tokenizer splits off: 勉強+する.
                members[key].append(entry_form(word.split("+")[0], Language.JA))
    senses: dict[str, dict[Synset, float]] = defaultdict(dict)
    for key, words in members.items():
        synset = wordnet.synset_from_pos_and_offset(key[-1], int(key[:8]))
        score = (1 + sum(lemma.count() for lemma in synset.lemmas())) ** 0.3 / len(set(words)) ** 0.5
        for word in words:
            senses[word][synset] = score
    return dict(senses)


def read_juman(folder: Path) -> dict[str, JumanWord]:
    """JUMAN's content words and place names. Its Wikipedia dictionary is share-alike and is not read."""
    words: dict[str, JumanWord] = {}
    for name in ("ContentW.dic", "Noun.koyuu.dic"):
        for line in (folder / name).read_text(encoding="utf-8").splitlines():
            entry = re.match(r'\((\S+) .*見出し語 (.*?)\)\((?:活用型|意味情報).*代表表記:(.*?)/(.*)"', line)
            if not entry or entry[1] == "連語" or "人名" in line or "漢字読み:音" in line:
                continue
            part_of_speech, spellings, standard, notes = entry.groups()
            tags = {part_of_speech, *re.findall(r"地名:[^:\s]+|組織名", notes)}
            for values in re.findall(r"(?:カテゴリ|ドメイン):(\S+)", notes):
                tags.update(values.split(";"))
            # Spellings in brackets carry a penalty: they are rare.
            for spelling in re.sub(r"\(.*?\)", "", spellings).split():
                word = spelling.removesuffix("だ") if part_of_speech == "形容詞" else spelling
                words.setdefault(
                    entry_form(word, Language.JA), JumanWord(standard.removesuffix("だ"), frozenset(tags))
                )
    return words
