"""Which concepts each text mentions, with what it is about kept apart from how it judges that."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from embeddings.axes.space import Space
from embeddings.dictionary.dictionary import DATA, bundled_dictionary, is_bundled
from embeddings.languages.tokenizer import Tokenizer
from study.methods.method import NO_COLUMN
from study.text.folding import match_key
from study.text.language import Language

_MOST_PER_KIND = 5
_LEAST_SHARE = 0.3  # of the weight of a text's first concept

# Ids in data/concepts.tsv of the concepts that judge a thing or tell a feeling, without saying about what.
_EVALUATIONS = frozenset(
    """good bad problem success failure difficulty ease convenience comfort importance strangeness lack
    emotion joy fun liking dislike sadness anger fear worry surprise excitement anticipation desire boredom
    disappointment satisfaction admiration interest humor cuteness beauty kindness tiredness opinion
    quality praise complaint criticism recommendation thanks apology agreement refusal""".split()  # noqa: SIM905
)


def find_evaluations(feature_words: Sequence[str], language: Language) -> np.ndarray:
    """By feature word. Another method's label counts if most of its words lead to an evaluation."""
    # Users often name their concepts in English, whatever the language of the texts.
    languages = [language, Language.EN] if is_bundled(language) else [Language.EN]
    return np.array([_is_evaluation(label, languages) for label in feature_words], bool)


def named_evaluations(space: Space, names: Collection[str]) -> np.ndarray:
    is_evaluation = np.zeros(len(space.feature_words.names), bool)
    for name in names:
        is_evaluation[[column for column, _ in space.feature_words.terms(name)]] = True
    return is_evaluation


def most_per_kind(concepts: int) -> int:
    """Of a handful of concepts, five would be in every text."""
    return min(_MOST_PER_KIND, max(1, round(concepts / 8)))


def mentions(space: Space, is_evaluation: np.ndarray) -> csr_array:
    """A row per text, holding the weights of the first topics and the first evaluations in its list."""
    lists, weights = space.weights.lists, space.weights.list_weights
    kept = (lists != NO_COLUMN) & (weights >= np.minimum(_LEAST_SHARE * weights[:, :1], weights[:, :1]))
    for kind in (is_evaluation, ~is_evaluation):
        of_kind = kind[lists]
        kept &= ~of_kind | (of_kind.cumsum(axis=1, dtype=np.int8) <= most_per_kind(len(is_evaluation)))
    starts = np.concatenate([[0], kept.sum(axis=1).cumsum()])
    return csr_array((weights[kept], lists[kept], starts), shape=(len(lists), len(is_evaluation)))


def _is_evaluation(label: str, languages: Sequence[Language]) -> bool:
    bundled = _bundled_names()
    if match_key(label) in bundled:
        return bundled[match_key(label)]
    for language in languages:
        dictionary, tokenizer = bundled_dictionary(language), _tokenizer(language)
        words = map(tokenizer.lemma, tokenizer.tokens(label.replace("_", " ")))
        firsts = [max(links, key=links.__getitem__) for links in map(dictionary.links, words) if links]
        if firsts:
            return 2 * sum(bundled[match_key(first)] for first in firsts) > len(firsts)
    return False


@cache
def _tokenizer(language: Language) -> Tokenizer:
    return Tokenizer(language, core_words=bundled_dictionary(language).words)


@cache
def _bundled_names() -> dict[str, bool]:
    """Whether each bundled concept, under its name in any language, is an evaluation."""
    _, *rows = (line.split("\t") for line in (DATA / "concepts.tsv").read_text("utf-8").splitlines())
    return {match_key(name): concept in _EVALUATIONS for concept, _, *names in rows for name in names}
