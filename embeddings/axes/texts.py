"""The corpus, laid out so that a query reads only what it shows."""

import json
from functools import lru_cache

import numpy as np

from embeddings.axes.search import holding, packed, search_terms
from study.folder import Study
from study.folder.results import Result
from study.io.array_cache import cached_arrays, file_stamp
from study.records import NEGATIVE, NEUTRAL, POSITIVE

OTHER = "other"  # another class, or neither a label nor a prediction
SENTIMENTS = (POSITIVE, NEGATIVE, NEUTRAL, OTHER)

_LAYOUT = 2  # changes with what `searchable` makes of a text
_PARTS = ("records", "offsets", "searchable", "ends", "sentiments", "predicted", "original")


def _sources(study: Study) -> tuple:
    # Labels from votes change when a voter is excluded, which touches neither file.
    from_votes = study.result_path(Result.LABELS_BEFORE_VOTES).is_file()
    labels = study.corpus()["label"].tolist() if from_votes else None
    return file_stamp(study.corpus_path), file_stamp(study.result_path(Result.POLARITY)), labels


class Texts:
    """By row of the corpus: `sentiments` (places in SENTIMENTS), `predicted`, and `original` (not a copy)."""

    def __init__(self, study: Study) -> None:
        root = study.cache_path / "explorer" / "texts"
        arrays = cached_arrays(root, [_LAYOUT, *_sources(study)], _PARTS, lambda: _build(study))
        self._records, self._offsets, data, ends, self.sentiments, self.predicted, self.original = arrays
        # While someone types or adjusts an axis, most terms stay the same.
        self._holding = lru_cache(32)(lambda piece: holding(piece, data, ends))

    def records(self, rows: np.ndarray) -> list[list[str]]:
        """[id, text] of each row."""
        data = self._records.data
        spans = zip(self._offsets[rows].tolist(), self._offsets[rows + 1].tolist(), strict=True)
        return json.loads(b"[" + b",".join([data[start:end] for start, end in spans]) + b"]")

    def containing(self, query: str) -> np.ndarray:
        found = np.ones(len(self.original), bool)
        for piece, wanted in search_terms(query):
            found &= self._holding(piece) == wanted
        return found


def _build(study: Study) -> list[np.ndarray]:
    corpus, polarity = study.corpus(), study.read_result(Result.POLARITY)
    ids, texts, labels = (corpus[column].tolist() for column in ("text_id", "text", "label"))
    guesses = {} if polarity is None else dict(polarity[["text_id", "polarity"]].to_numpy().tolist())
    sentiments = [label or guesses.get(text_id, "") for text_id, label in zip(ids, labels, strict=True)]
    codes = {name: code for code, name in enumerate(SENTIMENTS)}
    encode = json.JSONEncoder(ensure_ascii=False).encode
    records = [
        f"[{encode(text_id)},{encode(text)}]".encode() for text_id, text in zip(ids, texts, strict=True)
    ]
    return [
        np.frombuffer(b"".join(records), np.uint8),
        np.cumsum([0, *map(len, records)]),
        *packed(texts),
        np.array([codes.get(name, codes[OTHER]) for name in sentiments], np.int8),
        np.array([name != label for name, label in zip(sentiments, labels, strict=True)], bool),
        (corpus["copy_of"] == "").to_numpy(bool),
    ]
