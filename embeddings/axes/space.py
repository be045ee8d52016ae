"""Every text's weight on every feature word: indexed once for each method, and then queried."""

import os
import threading
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from embeddings.axes.columns import ColumnFilters, Where
from embeddings.axes.evaluations import find_evaluations
from embeddings.axes.expression import FeatureWords, Term, axis_weights
from embeddings.axes.texts import SENTIMENTS, Texts
from embeddings.dictionary import Dictionary
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from embeddings.languages.tokenizer import Tokenizer, entry_form
from embeddings.methods import method_names, open_method
from embeddings.methods.matrix import MatrixMethod
from embeddings.readouts.reader import READOUTS, Reader, reader_name
from study.corpus.groups import Groups
from study.errors import UserError, listed
from study.folder import Study
from study.folder.results import Result
from study.io.array_cache import cache_key, cached_arrays, file_stamp
from study.io.terminal import Progress, no_progress, say
from study.methods.conditions import ConditionName
from study.methods.method import NO_COLUMN, Method, Weights, top_columns
from study.methods.model_names import SHOWN, ModelName

LIST_LENGTH = 10
_SEEDED_MODELS = tuple(name.value for name in ModelName if name.seeded)
_CHUNK, _SLOW_CHUNK = 4096, 512  # texts between two reports of progress
_KEPT_OPEN = 6

_open: dict[tuple, "Space"] = {}
_opening = threading.Lock()


class IndexedWeights(NamedTuple):
    """Kept by column, so that a query reads only the concepts that it names.

    Column c is `values[starts[c]:starts[c + 1]]`. A sparse matrix also says which `rows` those are in.
    """

    values: np.ndarray
    rows: np.ndarray
    starts: np.ndarray
    lists: np.ndarray  # by text: its largest columns, padded with NO_COLUMN
    list_weights: np.ndarray

    def column(self, number: int) -> np.ndarray:
        span = slice(*self.starts[number : number + 2])
        if not len(self.rows) and len(self.values):
            return self.values[span]
        column = np.zeros(len(self.lists), np.float32)
        column[self.rows[span]] = self.values[span]
        return column


class Space:
    def __init__(self, study: Study, method: Method, progress: Progress) -> None:
        self.study, self.method = study, method
        self.weights, self.texts = _indexed_weights(study, method, progress), Texts(study)
        self.feature_words = FeatureWords(method.feature_words, self._related)
        self.columns = ColumnFilters(study)
        # A method with a model behind it can name the words behind a weight.
        self.reader: Reader | None = getattr(method, "reader", None)
        # By text: it is not a copy, and the method gives it some weight.
        self.usable = self.texts.is_original & (self.weights.lists[:, 0] != NO_COLUMN)
        # How many of how many distinct texts a slow method weighed, if that is not all of them.
        most, count = method.most_texts, int(self.texts.is_original.sum())
        self.sampled = (most, count) if most and most < count else None
        if self.sampled:
            say(
                f"{method.condition.name} is slow, so it weighs a random sample: {most:,} of {count:,} texts."
            )

    @cached_property
    def _dictionary(self) -> Dictionary | None:
        return find_dictionary(self.study)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return study_tokenizer(self.study, self._dictionary)

    def links(self, lemma: str) -> Mapping[str, float]:
        """The dictionary's, unless they lead to a topic that the method lacks, as a user's matrix may."""
        links = self._dictionary.links(lemma) if self._dictionary else {}
        return {} if links and max(links, key=links.__getitem__) in self._lacked_topics else links

    @cached_property
    def _lacked_topics(self) -> set[str]:
        concepts = set(self._dictionary.feature_words if self._dictionary else ())
        lacked = list(concepts.difference(self.feature_words.names))
        return set(compress(lacked, ~find_evaluations(lacked, self.study.language)))

    def commonest(self, count: int) -> list[str]:
        """The feature words that come first in most texts."""
        names = self.feature_words.names
        firsts = np.bincount(self.weights.lists[self.usable, 0], minlength=len(names))
        return [names[column] for column in np.argsort(-firsts, kind="stable")[:count]]

    def scores(self, terms: Iterable[Term]) -> np.ndarray:
        """By row of the corpus, in standard deviations from the mean of the usable texts.

        Each feature word is standardised before it is weighted, so that equal weights count equally.
        A copy has the score of its original.
        """
        total = np.zeros(len(self.usable), np.float32)
        for column, weight in axis_weights(terms).items():
            total += weight * self._standardised(self.weights.column(column))
        return self._standardised(total)[self.texts.originals]

    def matching(
        self, sentiments: Collection[str] = SENTIMENTS, containing: str = "", where: Where | None = None
    ) -> np.ndarray:
        """The rows that pass the filters, one for each set of copies, in the corpus's order."""
        if unknown := set(sentiments) - set(SENTIMENTS):
            raise UserError(f"There is no sentiment {listed(unknown)}. Choose among: {listed(SENTIMENTS)}.")
        allowed = np.array([name in sentiments for name in SENTIMENTS])
        passing = allowed[self.texts.sentiments] & self.texts.containing(containing)
        for column, values in (where or {}).items():
            passing &= self.columns.passing(column, values)
        return self.texts.distinct(passing & self.usable[self.texts.originals])

    def group_sizes(self, groups: Groups) -> np.ndarray:
        """How many texts a filter on each group keeps."""
        originals = self.texts.originals
        counted = self.usable[originals] & (groups.codes >= 0)
        pairs = np.unique(groups.codes[counted] * len(originals) + originals[counted])
        return np.bincount(pairs // len(originals), minlength=len(groups.names))

    def _standardised(self, values: np.ndarray) -> np.ndarray:
        counted = values[self.usable]
        return (values - counted.mean()) / (counted.std() or 1) if len(counted) else values

    def _related(self, word: str) -> list[str]:
        """The feature words that the dictionary links to a word, then those of the texts that use it."""
        names, lemma = self.feature_words.names, self.tokenizer.lemma(entry_form(word, self.study.language))
        linked = [name for name in self._dictionary.links(lemma) if name in names] if self._dictionary else []
        firsts = self.weights.lists[self.usable & self.texts.containing(f'"{word}"'), :3]
        counts = np.bincount(firsts[firsts != NO_COLUMN], minlength=len(names))
        usual = highest(counts, np.flatnonzero(counts >= max(3, len(firsts) / 5)))
        return linked + [names[column] for column in usual]

    def table(self, rows: np.ndarray, **scores: np.ndarray) -> pd.DataFrame:
        """These rows, ranked as they come, with a column for each of `scores`."""
        records = pd.DataFrame(self.texts.records(rows), columns=["text_id", "text"], dtype=str)
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(rows) + 1),
                "text_id": records["text_id"],
                **{name: values[rows].astype(float).round(3) for name, values in scores.items()},
                "sentiment": np.array(SENTIMENTS, object)[self.texts.sentiments[rows]],
                "predicted": self.texts.predicted[rows].astype(int),
                "text": records["text"],
            }
        )


def highest(scores: np.ndarray, rows: np.ndarray, count: int | None = None) -> np.ndarray:
    """The `count` rows of highest score, in order. Ties keep the order of `rows`, so pages never overlap."""
    values = -scores[rows]
    if count is not None and 0 < count < len(rows):
        near = values <= np.partition(values, count - 1)[count - 1]
        rows, values = rows[near], values[near]
    return rows[np.argsort(values, kind="stable")[:count]]


def open_space(study: Study, name: str = SHOWN, progress: Progress = no_progress) -> Space:
    """Always that of the study as it is now: retraining, new scores or new labels are noticed."""
    key = study.path.resolve(), name, _state(study)
    if space := _open.get(key):  # without waiting for another method's index
        return space
    with _opening:
        if key not in _open:
            _open[key] = Space(study, open_method(study, name), progress)
            if len(_open) > _KEPT_OPEN:
                del _open[next(iter(_open))]
        return _open[key]


def chosen_method(study: Study, model: str | None = None, readout: str | None = None) -> str:
    """The name of the method that a command's --model and --readout ask for."""
    model = model or (ModelName.SEEDED_DBOW if readout else _default_method(study))
    if readout and ConditionName.parse(model).base not in tuple(ModelName):
        raise UserError(f"Only a trained model has a readout, and {model} is not one.")
    if model in tuple(ModelName) and not (readout or model in _SEEDED_MODELS):
        raise UserError(f"A random model's dimensions are not concepts. Choose {SHOWN}.")
    return str(reader_name(model, readout)) if readout else model


def offered_methods(study: Study) -> list[str]:
    """The seeded models with each readout once they are trained, and every method that needs no training."""
    trained = _SEEDED_MODELS if (study.models_path / "current.json").is_file() else ()
    others = (name for name in method_names(study) if name not in tuple(ModelName))
    return [*(f"{model}:{readout}" for model in trained for readout in READOUTS), *others]


def _default_method(study: Study) -> str:
    """The default model once it is trained; until then the user's own matrix, or the first that opens."""
    names = offered_methods(study)
    for name in () if SHOWN in names else (*MatrixMethod.names(study), *names):
        with suppress(UserError):
            open_method(study, name)
            return name
    return SHOWN  # whose error says what to do


def _state(study: Study) -> tuple:
    """Changes when anything that a method may rest on does, and takes no time to find."""
    # Files are replaced whole, so a folder's time changes with any of them.
    watch_votes = study.result_path(Result.LABELS_BEFORE_VOTES).is_file()
    entries = (entry for entry in os.scandir(study.path) if entry.name != study.cache_path.name)
    watched = (entry for entry in entries if watch_votes or ".db" not in entry.name)
    return tuple(sorted((entry.name, entry.stat(follow_symlinks=False).st_mtime_ns) for entry in watched))


def weighted_lists(weights: Weights) -> tuple[np.ndarray, np.ndarray]:
    """Each row's largest columns, padded with NO_COLUMN, and their weights."""
    lists = top_columns(weights, LIST_LENGTH)
    listed = np.zeros(lists.shape, np.float32)
    rows, ranks = np.nonzero(lists != NO_COLUMN)
    if len(rows):
        listed[rows, ranks] = weights[rows, lists[rows, ranks]]
    return lists, listed


def _indexed_weights(study: Study, method: Method, progress: Progress) -> IndexedWeights:
    # A user's name for a method may hold anything, so it does not become a folder's.
    root = study.cache_path / "explorer" / f"method-{cache_key(method.condition.name)}"
    texts = file_stamp(study.corpus_path), study.settings.text.model_dump(), method.most_texts
    sources = method.condition.fingerprint, *texts
    build = partial(_build, study, method, progress)
    return IndexedWeights(*cached_arrays(root, sources, IndexedWeights._fields, build))


def _build(study: Study, method: Method, progress: Progress) -> list[np.ndarray]:
    corpus = study.corpus()
    count, width = len(corpus), len(method.feature_words)
    weighed = method.affordable(corpus[~corpus["copy_of"].isin(corpus["text_id"])])
    lists = np.full((count, LIST_LENGTH), NO_COLUMN, np.int32)
    list_weights = np.zeros((count, LIST_LENGTH), np.float32)
    dense, sparse_chunks = None, []
    step = _CHUNK if method.most_texts is None else _SLOW_CHUNK
    for first in range(0, len(weighed), step):
        texts = weighed.iloc[first : first + step]
        chunk, rows = method.corpus_weights(texts), texts.index.to_numpy()
        lists[rows], list_weights[rows] = weighted_lists(chunk)
        if isinstance(chunk, np.ndarray):
            dense = np.zeros((width, count), np.float32) if dense is None else dense
            dense[:, rows] = chunk.T
        else:
            sparse_chunks.append(chunk)
        progress("Indexing the texts", (first + len(texts)) / len(weighed))
    if dense is not None:
        return [dense.ravel(), np.empty(0, np.int32), np.arange(width + 1) * count, lists, list_weights]
    matrix = sparse.vstack(sparse_chunks, format="csr").tocsc()
    return [matrix.data, weighed.index.to_numpy(np.int32)[matrix.indices], matrix.indptr, lists, list_weights]
