"""A model with a readout: texts in, feature words out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, pairwise

import numpy as np

from embeddings.arguments import validate_count, validate_texts
from embeddings.dictionary.seeds import unit_rows
from embeddings.engine import TokenIds
from embeddings.engine.threads import in_order, text_batches
from embeddings.languages.signs import is_word
from embeddings.models.files import load_model
from embeddings.models.model import Model
from embeddings.readouts import Centred, Paper, Readout, own_readout
from embeddings.readouts.blended import Blended, Mapped
from embeddings.readouts.rankings import Explanation, Rankings, strongest_drivers
from study.errors import UserError
from study.folder import StudyOrPath
from study.methods.conditions import ConditionName
from study.methods.method import NO_COLUMN, largest_columns
from study.methods.model_names import SHOWN, ModelName

READOUTS: dict[str, type[Readout]] = {kind.name: kind for kind in (Blended, Mapped, Centred, Paper)}
_BATCH_CHARACTERS = 500_000  # each batch looks up its distinct words anew
_BATCH_VECTORS = 4000


@dataclass(frozen=True)
class Batch:
    span: slice  # among all the texts
    texts: TokenIds
    types: list[str]  # the token that each id stands for
    rows: np.ndarray  # the readout's row for each id, or -1

    def words(self, chosen: np.ndarray) -> TokenIds:
        """The ids of each text's distinct words, among the chosen ids."""
        chosen = chosen & np.fromiter(map(is_word, self.types), bool)
        return replace(self.texts, rows=np.where(chosen, np.arange(len(chosen)), -1)).distinct()


class Reader:
    """A model with a readout. A text's result does not depend on the other texts of a call.

    Attributes:
        model: The model that is read.
        name: Its name as a condition, such as "seeded-dbow:blended".
        readout: The name of the readout.
        feature_words: The names of the dimensions, in their order.
    """

    def __init__(self, model: Model, readout: str | None = None, threads: int | None = None) -> None:
        self.model = model
        self.readout = readout or own_readout(model).name
        self.name = str(ConditionName(model.name, readout or ""))
        self.feature_words = model.feature_words
        if self.readout not in READOUTS:
            raise UserError(f"There is no readout {readout}. Choose one of: {', '.join(READOUTS)}.")
        self._readout, self._threads = READOUTS[self.readout](model), threads or os.cpu_count() or 1
        self.description = self._readout.description

    def __repr__(self) -> str:
        return f"<Reader {self.name}>"

    def weights(self, texts: Iterable[str], vectors: np.ndarray | None = None) -> np.ndarray:
        """Every feature word's weight in each text.

        Args:
            texts: A list or a column of texts.
            vectors: The texts' vectors, if they are at hand.

        Returns:
            A float32 array with a row per text and a column for each of `feature_words`. The row of a
            text with no known word is all zero.

        Example:
            >>> reader = legivec.open_reader("my-study")
            >>> reader.weights(["Pizza for lunch", "My phone died"]).shape
            (2, 264)
        """
        texts = list(validate_texts(texts))
        weights = np.empty((len(texts), len(self.feature_words)), np.float32)
        if vectors is not None and np.shape(vectors) != weights.shape:
            raise UserError(f"These texts need vectors of shape {weights.shape}, not {np.shape(vectors)}.")
        if vectors is not None and not self._readout.reads_words:
            for first in range(0, len(texts), _BATCH_VECTORS):
                span = slice(first, first + _BATCH_VECTORS)
                weights[span] = self._readout.weights(TokenIds.of([]), np.asarray(vectors[span], np.float32))
            return weights

        def fill(batch: Batch) -> None:
            given = None if vectors is None else np.asarray(vectors[batch.span], np.float32)
            weights[batch.span] = self._weights(batch, given)

        list(in_order(fill, self._batches(texts), self._threads))
        return weights

    def explain(self, texts: Iterable[str], top: int = 10, drivers: int = 0) -> list[Explanation]:
        """The strongest feature words of each text.

        Args:
            texts: A list or a column of texts.
            top: How many feature words to give for each text.
            drivers: How many words of the text to name as the cause of each feature word, at most.

        Returns:
            An explanation per text. Its `words` each have a `word`, a `weight` and `drivers`, and are
            empty if the model knows no word of the text. Its `unknown` are the words that were not known.

        Example:
            >>> (lunch,) = legivec.open_reader("my-study").explain(["I ate pizza"], top=2, drivers=1)
            >>> {feature.word: feature.drivers for feature in lunch.words}["food"]
            ('pizza',)
        """
        return list(self.explain_each(texts, top, drivers))

    def explain_each(self, texts: Iterable[str], top: int = 10, drivers: int = 0) -> Iterator[Explanation]:
        """`explain` for any number of texts, in constant memory.

        Args:
            texts: Any iterable of texts, such as an open file.
            top: As for `explain`.
            drivers: As for `explain`.

        Returns:
            The explanations, one at a time.

        Example:
            >>> explained = legivec.open_reader("my-study").explain_each(iter(["A guitar", "A song"]), top=1)
            >>> [explanation.words[0].word for explanation in explained]
            ['music', 'music']
        """
        return chain.from_iterable(map(Rankings.explanations, self.rankings(texts, top, drivers)))

    def rankings(
        self, texts: Iterable[str], top: int = 10, drivers: int = 0, unknown: bool = True
    ) -> Iterator[Rankings]:
        """`explain_each` in batches of flat lists, which are several times faster to write out."""
        validate_count("top", top)
        validate_count("drivers", drivers, least=0)
        batches = self._batches(validate_texts(texts))
        return in_order(partial(self._rank, top, drivers, unknown), batches, self._threads)

    def largest_dimensions(self, token: str, top: int = 10) -> list[tuple[str, float]]:
        """The largest dimensions of a word's raw vector, whatever the readout.

        Args:
            token: A word or a phrase, as people write it. Several words stand for the mean of their vectors.
            top: How many dimensions to give.

        Returns:
            Feature words with their values, the largest first. Empty unless the model knows every word.

        Example:
            >>> "music" in dict(legivec.open_reader("my-study").largest_dimensions("Guitar", top=3))
            True
        """
        validate_count("top", top)
        if not (rows := self._word_rows(token)):
            return []
        vector = self.model.word_vectors[rows].mean(axis=0)
        return [(self.feature_words[i], float(vector[i])) for i in largest_columns(vector[None], top)[0]]

    def neighbours(self, token: str, top: int = 10) -> list[tuple[str, float]]:
        """The content words whose vectors are nearest to a word's, without rare words and repeated lemmas.

        Args:
            token: A word or a phrase, as people write it. Several words stand for the mean of their vectors.
            top: How many neighbours to give.

        Returns:
            Words with their cosines, the nearest first. Empty unless the model knows every word.

        Example:
            >>> len(legivec.open_reader("my-study").neighbours("ice cream", top=3))
            3
        """
        validate_count("top", top)
        if not (rows := self._word_rows(token)):
            return []
        candidates, centre, directions = self._neighbourhood
        cosines = directions @ unit_rows(unit_rows(self.model.word_vectors[rows]).mean(axis=0) - centre)
        own = {self.model.tokenizer.lemma(self.model.vocabulary[row]) for row in rows}
        nearest = np.argsort(-cosines)[: top + len(rows)].tolist()
        return [(candidates[i][1], float(cosines[i])) for i in nearest if candidates[i][0] not in own][:top]

    def _word_rows(self, phrase: str) -> list[int]:
        if not isinstance(phrase, str):
            raise UserError(f"Pass one word or phrase, not {phrase!r:.40}.")
        # A token that is split again out of its context (良かっ) must still find itself.
        tokens = [phrase] if phrase in self.model.index else self.model.tokenizer.tokens(phrase)
        # Function words, such as the た of 壊れた, would pull every phrase the same way.
        words = list(filter(self.model.tokenizer.is_content_word, tokens))
        rows = [self.model.row(token) for token in words or tokens if is_word(token) or token == phrase]
        return [] if -1 in rows else rows

    @cached_property
    def _neighbourhood(self) -> tuple[list[tuple[str, str]], np.ndarray, np.ndarray]:
        """The (lemma, word) pairs that may be neighbours, their mean direction, and each one's less that."""
        model, rows = self.model, dict[str, int]()
        for row in np.flatnonzero(model.counts >= 3).tolist():
            lemma = model.tokenizer.lemma(word := model.vocabulary[row])
            # A rare word's vector is that of its few texts, unless the dictionary gave it a start.
            is_reliable = model.counts[row] >= 10 or lemma in model.dictionary.index
            if is_reliable and model.tokenizer.is_content_word(word):
                rows.setdefault(lemma, row)
        directions = unit_rows(model.word_vectors[list(rows.values())])
        centre = directions.sum(axis=0) / max(len(rows), 1)
        words = [(lemma, model.vocabulary[row]) for lemma, row in rows.items()]
        return words, centre, unit_rows(directions - centre)

    def _batches(self, texts: Iterable[str]) -> Iterator[Batch]:
        first = 0
        for some in text_batches(texts, _BATCH_CHARACTERS):
            types, numbered = TokenIds.numbered(map(self.model.tokenizer.tokens, some))
            rows = np.fromiter(map(self._readout.row, types), np.int32)
            yield Batch(slice(first, first := first + len(some)), numbered, types, rows)

    def _weights(self, batch: Batch, vectors: np.ndarray | None = None) -> np.ndarray:
        if vectors is None:
            # Later rows are those of words that only the readout reads.
            own = np.where(batch.rows < len(self.model.vocabulary), batch.rows, -1)
            vectors = self.model.infer(replace(batch.texts, rows=own))
        return self._readout.weights(replace(batch.texts, rows=batch.rows), vectors)

    def _rank(self, top: int, drivers: int, unknown: bool, batch: Batch) -> Rankings:
        weights = self._weights(batch)
        explained = np.flatnonzero(weights.any(axis=1))
        columns = np.full((len(weights), min(top, weights.shape[1])), NO_COLUMN)
        columns[explained] = largest_columns(weights[explained], top)
        rankings, rows = Rankings.of(columns, weights, self.feature_words), batch.rows
        if unknown:
            words = batch.words(rows < 0)
            spelt = tuple(map(batch.types.__getitem__, words.ids.tolist()))
            rankings = replace(rankings, unknown=[spelt[a:b] for a, b in pairwise(words.offsets.tolist())])
        if drivers and len(explained):
            alone = TokenIds(np.arange(len(rows), dtype=np.int32), np.arange(len(rows) + 1), rows)
            words, pulls = batch.words(rows >= 0).take(explained), self._readout.word_weights(alone)
            found = strongest_drivers(words, batch.types, columns[explained], pulls, drivers)
            rankings = replace(rankings, drivers=found)
        return rankings


def open_reader(study: StudyOrPath, model: str | None = None, readout: str | None = None) -> Reader:
    """Open a trained model, to read texts with it.

    Args:
        study: A study that `legivec train` has been run on, or its folder.
        model: "seeded-dbow", "seeded-dm", "random-dbow" or "random-dm" for the model's own dimensions,
            or any of them with a readout after a colon. The default is "seeded-dbow:blended".
        readout: "blended", "mapped", "centred" or "paper", if `model` names none.

    Returns:
        A reader, with the methods `explain`, `explain_each`, `weights`, `neighbours` and
        `largest_dimensions`.

    Example:
        >>> reader = legivec.open_reader(legivec.Study("my-study"))
        >>> (explanation,) = reader.explain(["The phone's battery died"], top=2)
        >>> sorted(feature.word for feature in explanation.words)
        ['battery', 'phone']
    """
    name = reader_name(model, readout)
    return Reader(load_model(study, name.base), name.variant)


def describe_word(reader: Reader, top: int, text: str) -> list[str]:
    """Lines about its vector, if the text is one word that the model knows."""
    if len(text) > 40 or len(tokens := reader.model.tokenizer.tokens(text)) != 1:
        return []
    found = {
        "Word vector": reader.largest_dimensions(tokens[0], top),
        "Nearest words": reader.neighbours(tokens[0], top),
    }
    return [
        f"  {title}: " + ", ".join(f"{word} {value:z.2f}" for word, value in words)
        for title, words in found.items()
        if words
    ]


def reader_name(model: str | None, readout: str | None) -> ConditionName:
    """The one name for a model and a readout that were given apart, either or both."""
    name = ConditionName.parse(model or (ModelName.SEEDED_DBOW if readout else SHOWN))
    if readout and name.variant not in ("", readout):
        raise UserError(f"Name a model and at most one readout, as in {SHOWN}.")
    return ConditionName(name.base, name.variant or readout or "")
