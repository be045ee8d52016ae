"""The words that are typical of some texts, such as a dimension's top texts.

Naming, word intrusion and the concept page all take their words from here.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Protocol
from unicodedata import normalize

import numpy as np
from scipy.sparse import csc_array, csr_array

from study.corpus.cleaning import masked
from study.methods.conditions import Condition
from study.methods.method import Weights
from study.text.language import Language

# Rarer words would fill the top ranks by chance, and judges might not know them.
VOCABULARY = 5_000
# Many methods give every text a trace of every dimension. An active text has this share of the top weight.
LEAST_WEIGHT = 0.05
# A dimension's top texts are this share of the texts, within these limits.
_TOP_SHARE, _TOP_TEXTS = 0.02, (20, 500)
_LEAST_USES = 2
_LEAST_RATIO = 3
# A word describes no dimension if it is among the first five of more than a tenth of them.
_LEADING_WORDS, _COMMON_SHARE, _SURVEYED_DIMENSIONS = 5, 0.1, 300
_SPELLING_SAMPLE = 20
_PLACEHOLDER = re.compile(r"\[(?:link|email)\]")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\"“\n]|@\w+)\W*$")
_NEGATED = "not_"


class Tokenizer(Protocol):
    language: Language

    def tokens(self, text: str) -> list[str]: ...

    def lemma(self, token: str) -> str: ...

    def is_content_word(self, token: str) -> bool: ...


@dataclass(frozen=True)
class Dimension:
    top_words: Sequence[str]
    ranks_low: Callable[[str], bool]  # for a top word of another dimension of the same method


@dataclass(frozen=True)
class Dimensions:
    """One method's dimensions. There may be thousands, so a dimension's words are found on request."""

    condition: Condition
    names: Sequence[str]
    find: Callable[[int], Dimension | None]  # by position; it may have too few words, or be None
    notes: Sequence[str] = ()  # on how the user's file was read


class TypicalWords:
    """A word is typical of some texts by p log(p / q), where p of them use it and q of all texts do.

    Inflected forms count as one word, which is shown as those texts write it. Function words, numbers,
    signs, handles and links do not count. `rows` are positions in the texts. `uses` has a row per text and
    a column for each of `lemmas`, the commonest first.
    """

    def __init__(self, texts: Sequence[str], tokenizer: Tokenizer) -> None:
        self._texts, self._tokenizer = texts, tokenizer
        self.lemma = cache(self._content_lemma)
        plain = (_PLACEHOLDER.sub(" ", masked(text)) for text in texts)
        self._tokens = [list(filter(self.lemma, tokenizer.tokens(text))) for text in plain]
        used = [dict.fromkeys(map(self.lemma, tokens)) for tokens in self._tokens]
        commonest = Counter(chain.from_iterable(used)).most_common(VOCABULARY)
        self.lemmas = [lemma for lemma, count in commonest if count >= _LEAST_USES]
        self._columns = columns = {lemma: column for column, lemma in enumerate(self.lemmas)}
        places = [[columns[lemma] for lemma in text if lemma in columns] for text in used]
        indices = np.fromiter(chain.from_iterable(places), np.int32)
        starts = np.cumsum([0, *map(len, places)])
        self.uses = csr_array((np.ones(len(indices)), indices, starts), shape=(len(used), len(columns)))
        self._users = csc_array(self.uses)
        self.spelling = cache(lambda column: self._shown(column, self._rows_using(column)))

    def of_texts(self, rows: np.ndarray, count: int) -> dict[str, str]:
        """Up to `count` lemmas that these texts use far more than the rest, with their usual spellings."""
        shares, users, total = self._shares(rows), np.diff(self._users.indptr), len(self._texts)
        typical = _ranked(shares, users / max(total, 1), len(rows))[1]
        elsewhere = (users - shares * len(rows)) / max(total - len(rows), 1)
        columns = typical[shares[typical] >= _LEAST_RATIO * elsewhere[typical]][:count].tolist()
        return {self.lemmas[column]: self.spelling(column) for column in columns}

    def using(self, lemma: str, rows: np.ndarray) -> np.ndarray:
        """Those of `rows` that use one of the typical lemmas."""
        return rows[np.isin(rows, self._rows_using(self._columns[lemma]))]

    def of_dimensions(self, weights: Weights, count: int) -> Callable[[int], Dimension]:
        """By a dimension's position, up to `count` words that are typical of its top texts."""
        by_dimension, overall = csc_array(weights), self._shares(np.arange(len(self._texts)))
        shown_columns: dict[str, int] = {}

        def ranked(dimension: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            rows = top_texts(by_dimension, dimension)
            return rows, *_ranked(self._shares(rows), overall, len(rows))

        surveyed = range(0, weights.shape[1], 1 + weights.shape[1] // _SURVEYED_DIMENSIONS)
        leads = np.zeros(len(self.lemmas))
        for dimension in surveyed:
            leads[ranked(dimension)[2][:_LEADING_WORDS]] += 1
        is_common = leads > np.clip(len(surveyed) - 1, 1, max(3, _COMMON_SHARE * len(surveyed)))

        def find(dimension: int) -> Dimension:
            rows, scores, typical = ranked(dimension)
            words = {self._shown(column, rows): column for column in typical[~is_common[typical]][:count]}
            shown_columns.update(words)
            return Dimension(list(words), lambda word: scores[shown_columns[word]] <= np.median(scores))

        return find

    def as_written(self, token: str, rows: Iterable[int] | None = None) -> str:
        """A token as these texts write it, by default all that use it: Dulles, JFK, delayed."""
        if not self._tokenizer.language.spaced and not token.isascii():
            return self.lemma(token)  # such a token may be a bare stem
        if rows is None:
            column = self._columns.get(self.lemma(token))
            rows = [] if column is None else self._rows_using(column)[:_SPELLING_SAMPLE]
        pattern = re.compile(rf"(?<![a-z@]){re.escape(token).replace('_', '[ -]')}(?![a-z])", re.IGNORECASE)
        found = [match for row in rows for match in pattern.finditer(normalize("NFKC", self._texts[row]))]
        # A capital at the start of a sentence says nothing about the word.
        inner = [
            match[0]
            for match in found
            if not _SENTENCE_START.search(match.string, max(0, match.start() - 40), match.start())
        ]
        return Counter(inner or [token.replace("_", " ")]).most_common(1)[0][0]

    def _shown(self, column: int, rows: np.ndarray) -> str:
        lemma = self.lemmas[column]
        users = self.using(lemma, rows)[:_SPELLING_SAMPLE]
        forms = Counter(token for row in users for token in self._tokens[row] if self.lemma(token) == lemma)
        return self.as_written(forms.most_common(1)[0][0], users)

    def _rows_using(self, column: int) -> np.ndarray:
        return self._users.indices[slice(*self._users.indptr[column : column + 2])]

    def _shares(self, rows: np.ndarray) -> np.ndarray:
        return self.uses[rows].sum(axis=0) / max(len(rows), 1)

    def _content_lemma(self, token: str) -> str:
        """Empty for a token that nobody is shown."""
        tokenizer = self._tokenizer
        lemma = tokenizer.lemma(token)
        is_readable = tokenizer.language.spaced or not token.startswith(_NEGATED)
        is_readable &= any(map(str.isalpha, token))
        return lemma if is_readable and all(map(tokenizer.is_content_word, (token, lemma))) else ""


def _ranked(shares: np.ndarray, overall: np.ndarray, texts: int) -> tuple[np.ndarray, np.ndarray]:
    """Every word's score, and the typical words from the first."""
    scores = shares * np.log(np.maximum(shares, 1e-12) / np.maximum(overall, 1e-12))
    # One use is too little to make a word typical, but enough to bar it as an intruder.
    typical = np.flatnonzero((scores > 0) & (np.rint(shares * texts) >= _LEAST_USES))
    return scores, typical[np.argsort(-scores[typical], kind="stable")]


def top_texts(weights: csc_array, dimension: int) -> np.ndarray:
    """The rows with the largest weights, the largest first."""
    stored = slice(*weights.indptr[dimension : dimension + 2])
    rows, values = weights.indices[stored], weights.data[stored]
    most = int(np.clip(_TOP_SHARE * weights.shape[0], *_TOP_TEXTS))
    active = np.count_nonzero(values > LEAST_WEIGHT * values.max(initial=0))
    return rows[np.argsort(-values, kind="stable")[: min(most, active)]]
