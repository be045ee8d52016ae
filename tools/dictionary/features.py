"""Several views of each word, in which words of like meaning lie close together."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from nltk.corpus.reader import Synset
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from study.text.language import Language
from tools.dictionary.encoding import ENGLISH, MULTILINGUAL, encode
from tools.dictionary.vocabulary import Word


@dataclass(frozen=True)
class Views:
    """One row for each word, of length 1, or 0 where the source lacks the word.

    `definition` and `relations` come from WordNet's synsets, so the two languages share them.
    """

    usage: np.ndarray
    encoding: np.ndarray
    definition: np.ndarray
    relations: sparse.csr_matrix
    form: sparse.csr_matrix

    def take(self, rows: np.ndarray | slice) -> "Views":
        return Views(**{name: view[rows] for name, view in vars(self).items()})


def build_views(words: list[Word], language: Language, cache_folder: Path) -> Views:
    senses = list(dict.fromkeys(sense for word in words for sense in word.senses))
    definitions = encode([_define(sense) for sense in senses], ENGLISH, cache_folder)
    encoded = dict(zip(senses, definitions, strict=True))
    definition = np.zeros((len(words), definitions.shape[1]), np.float32)
    for row, word in zip(definition, words, strict=True):
        for sense, share in word.senses.items():
            row += share * encoded[sense]
    encoder = ENGLISH if language is Language.EN else MULTILINGUAL
    return Views(
        usage=_centre(np.array([word.vector for word in words], np.float32)),
        encoding=_centre(encode([word.text for word in words], encoder, cache_folder)),
        definition=_centre(definition),
        relations=_weigh_rare([_relations(word) for word in words]),
        form=_weigh_rare([_form(word, language) for word in words]),
    )


def _define(sense: Synset) -> str:
    return f"{sense.lemma_names()[0].replace('_', ' ')}: {sense.definition()}"


def _centre(rows: np.ndarray) -> np.ndarray:
    present = rows.any(axis=1)
    rows = normalize(rows)
    rows[present] -= rows[present].mean(axis=0)
    return normalize(rows)


def _weigh_rare(bags: list[dict[str, float]]) -> sparse.csr_matrix:
    return TfidfTransformer().fit_transform(
        FeatureHasher(alternate_sign=False, dtype=np.float32).transform(bags)
    )


def _relations(word: Word) -> dict[str, float]:
    bag: dict[str, float] = {}
    for sense, share in word.senses.items():
        for name, closeness in _neighbours(sense).items():
            bag[name] = bag.get(name, 0) + share * closeness
    return bag


@cache
def _neighbours(sense: Synset) -> dict[str, float]:
    """The sense, its close relatives, and its ancestors, which count less with each step up."""
    relatives = sense.similar_tos()[:1] + sense.topic_domains() + sense.part_holonyms() + sense.attributes()
    for lemma in sense.lemmas():
        relatives += [other.synset() for other in lemma.derivationally_related_forms() + lemma.pertainyms()]
    bag = {
        ancestor.name(): 0.8**steps for ancestor, steps in sorted(sense.hypernym_distances(), reverse=True)
    }
    return {relative.name(): 0.7 for relative in relatives} | bag


def _form(word: Word, language: Language) -> dict[str, float]:
    """Parts of the spelling (kanji, or runs of letters), and JUMAN's category and domain."""
    marked = f"<{word.text}>"
    size = 5 if language is Language.EN else 3
    parts = [marked[start : start + size] for start in range(len(marked) - size + 1)]
    kanji = [character for character in word.text if "一" <= character <= "龥"]
    return dict.fromkeys(parts, 0.5) | dict.fromkeys([*kanji, *sorted(word.tags)], 1.0)
