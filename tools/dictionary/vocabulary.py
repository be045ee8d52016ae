"""Chooses the words that may get automatic links, and gathers what the sources say of each."""

import re
from dataclasses import dataclass
from pathlib import Path

import emoji
import ipadic
import MeCab
import numpy as np
from nltk.corpus import stopwords
from nltk.corpus.reader import Synset
from nltk.stem import WordNetLemmatizer

from embeddings.languages.tokenizer import entry_form
from study.text.language import Language
from tools.dictionary.listed import WordLists
from tools.dictionary.sources import WordVectors, english_senses, japanese_senses, read_juman

CANDIDATES = 52_000
# A word that no lexicon defines must be this frequent; further down, most are names and misspellings.
UNDEFINED_RANK = 30_000
SENSES_KEPT = 4
CONTINUATIVE = str.maketrans("うくぐすつぬぶむる", "いきぎしちにびみり")


@dataclass(frozen=True)
class Word:
    spelling: str
    text: str  # what the sentence encoder reads: an emoji's name, or the spelling
    vector: np.ndarray
    senses: dict[Synset, float]  # shares that sum to 1, largest first
    tags: frozenset[str] = frozenset()


def english_words(lists: WordLists, package: Path) -> list[Word]:
    """The listed words, then emoji, then other words by frequency."""
    vectors = WordVectors(package)
    emoji_names = {
        symbol: entry["en"].strip(":").replace("_", " ").lower()
        for symbol, entry in emoji.EMOJI_DATA.items()
        if len(symbol) == 1 and entry_form(symbol, Language.EN) == symbol
    }

    def describe(spelling: str) -> Word:
        text = emoji_names.get(spelling, spelling.replace("_", " "))
        vector = np.mean([vectors[part] for part in text.split()], axis=0)
        return Word(spelling, text, vector, _main_senses(english_senses(spelling)))

    words = {spelling: describe(spelling) for spelling in [*lists, *emoji_names]}
    lemmatize = WordNetLemmatizer().lemmatize
    function_words = set(stopwords.words("english"))
    for rank, written in enumerate(vectors.by_frequency()):
        spelling = written.lower()
        if spelling in words or spelling in function_words or not re.fullmatch("[a-z]{3,}", spelling):
            continue
        if not english_senses(spelling) and (rank > UNDEFINED_RANK or written != spelling):
            continue
        # An entry for an inflected form would hide its lemma's.
        lemmas = {lemmatize(spelling, part_of_speech) for part_of_speech in "nva"} - {spelling}
        if lists.keys() & {*lemmas, spelling.removesuffix("s")} or (lemmas and not english_senses(spelling)):
            continue
        words[spelling] = describe(spelling)
        if len(words) == CANDIDATES:
            break
    return list(words.values())


def japanese_words(lists: WordLists, package: Path, nltk_data: Path, juman_folder: Path) -> list[Word]:
    """The listed words, then JUMAN's, then other words by frequency."""
    vectors = WordVectors(package)
    senses = japanese_senses(nltk_data)
    juman = read_juman(juman_folder)
    tagger = MeCab.Tagger(ipadic.MECAB_ARGS)

    def describe(spelling: str) -> Word:
        entry = juman.get(spelling)
        standard = entry.standard if entry else spelling
        vector = vectors[spelling] if vectors[spelling].any() else vectors[standard]
        scores = senses.get(spelling) or senses.get(standard, {})
        return Word(spelling, spelling, vector, _main_senses(scores), entry.tags if entry else frozenset())

    words = {spelling: describe(spelling) for spelling in lists}
    # 使い (an errand) is far more often a form of 使う.
    stems = {word[:-1] + word[-1].translate(CONTINUATIVE) for word in lists}
    stems |= {word.removesuffix("る") for word in lists}
    frequent = [entry_form(word, Language.JA) for word in vectors.by_frequency()]
    undefined = set(frequent[:UNDEFINED_RANK])
    headwords = [entry_form(entry.standard, Language.JA) for entry in juman.values()]
    for spelling in [*headwords, *frequent]:
        if spelling in words or spelling in stems:
            continue
        if (spelling in juman or spelling in senses or spelling in undefined) and _stands_alone(
            spelling, tagger
        ):
            words[spelling] = describe(spelling)
            if len(words) == CANDIDATES:
                break
    return list(words.values())


def _stands_alone(spelling: str, tagger: MeCab.Tagger) -> bool:
    """Whether this is one content word or a compound noun, so that no chance run of tokens spells it."""
    if not re.fullmatch("[ぁ-んァ-ヶー一-龥々]+", spelling) or re.fullmatch(
        "[ぁ-んー]{1,3}|[ァ-ヶー]{1,2}", spelling
    ):
        return False
    tokens = [line.split("\t")[1].split(",") for line in tagger.parse(spelling).splitlines()[:-1]]
    if len(tokens) > 1:
        return all(token[0] in ("名詞", "接頭詞") for token in tokens) and not re.fullmatch(
            "[ぁ-んー]+", spelling
        )
    part_of_speech, kind, detail, *_ = tokens[0]
    return (
        part_of_speech in ("名詞", "動詞", "形容詞", "副詞")
        and kind not in ("非自立", "代名詞", "接尾", "数")
        and detail != "人名"
        and tokens[0][6] in (spelling, "*")
    )


def _main_senses(scores: dict[Synset, float]) -> dict[Synset, float]:
    ranked = sorted(scores, key=lambda sense: (-scores[sense], sense.name()))[:SENSES_KEPT]
    kept = [sense for sense in ranked if scores[sense] >= 0.15 * scores[ranked[0]]]
    total = sum(scores[sense] for sense in kept)
    return {sense: scores[sense] / total for sense in kept}
