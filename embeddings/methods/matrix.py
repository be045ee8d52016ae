"""A user's matrix, from `design --scores`. The study keeps it in methods/, so that it opens by name.

The file is an .npz with a row for each text of the corpus: `weights`, or CSR's `data`, `indices` and
`indptr`; `given`, which marks the rows that the user gave; and `head`, JSON with the names.
"""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, safely_cast_index_arrays

from study.corpus.reading import require_known_texts
from study.corpus.storage import count_texts
from study.design.score_tables import ScoreTable, validate_scores
from study.errors import UserError, listed, plural
from study.folder import Study
from study.io.arrays import named_arrays
from study.io.files import replacing
from study.methods.conditions import MATRIX, Condition, ConditionName
from study.methods.method import Method, Weights, digest, has_list
from study.text.folding import match_key

FORMAT = 1
_FOLDER = "methods"
_DESCRIPTION = "The largest entries in the text's row of a matrix made outside legivec"
# A few texts without a row count against the F-score, as texts without a known word do for a model.
_LEAST_SHARE_FOR_F = 0.98


class MatrixMethod(Method):
    def __init__(
        self, condition: Condition, words: Sequence[str], weights: Weights, given: np.ndarray
    ) -> None:
        self.condition, self.feature_words = condition, words
        self._weights, self._given = weights, given

    @classmethod
    def of(cls, name: str, table: ScoreTable, corpus: pd.DataFrame) -> Self:
        table = validate_scores(table)
        require_known_texts(pd.Series(table.text_ids), corpus, f"scores of {name}")
        if not has_list(table.weights).any():
            raise UserError(f"No text has a word under {name}: the largest score of every row is 0.")
        places = pd.Index(table.text_ids).get_indexer(corpus["text_id"])
        weights = _in_order(table.weights, places)
        content = hashlib.sha256()
        for array in _arrays(weights).values():
            content.update(np.ascontiguousarray(array).data)
        condition = _condition(name, digest([*table.names, content.hexdigest()]), Path(table.source).name)
        method = cls(condition, table.names, weights, places >= 0)
        method.notes = tuple(_reading_notes(name, table))
        return method

    @classmethod
    def names(cls, study: Study) -> Sequence[str]:
        names = []
        for path in (study.path / _FOLDER).glob("[!.]*.npz"):
            with _opened(path) as (head, _):
                names.append(head["name"])
        return sorted(names)

    @classmethod
    def open(cls, study: Study, name: ConditionName) -> Self | None:
        if not (path := _path(study, str(name))).is_file():
            return None
        with _opened(path) as (head, arrays):
            given, words = arrays["given"], head["words"]
            if "weights" in arrays:
                weights = arrays["weights"].reshape(len(given), len(words))
            else:
                parts = arrays["data"], arrays["indices"], arrays["indptr"]
                weights = csr_array(parts, shape=(len(given), len(words)))
                weights.check_format(full_check=True)
            condition = _condition(str(name), head["fingerprint"], head["origin"])
        if len(given) != count_texts(study.corpus_path):
            raise UserError(
                f"The corpus has changed since {name} was kept. Give it to `design --scores` again."
            )
        return cls(condition, words, weights, given)

    def weights(self, texts: Sequence[str]) -> Weights:
        raise UserError(
            f"{self.condition.name} came as a matrix of the study's own texts, so it cannot score new ones."
        )

    def corpus_weights(self, rows: pd.DataFrame) -> Weights:
        return self._weights[rows.index.to_numpy()]

    def can_be_scored(self, rows: pd.DataFrame) -> bool:
        return bool(self._given[rows.index].mean() >= _LEAST_SHARE_FOR_F)

    def keep(self, study: Study) -> None:
        condition = self.condition
        head = {
            "format": FORMAT,
            "name": condition.name,
            "origin": condition.origin,
            "fingerprint": condition.fingerprint,
            "words": list(self.feature_words),
        }
        arrays = _arrays(self._weights) | {"given": self._given}
        arrays["head"] = np.frombuffer(json.dumps(head).encode(), np.uint8)
        with replacing(_path(study, condition.name)) as draft:
            np.savez(draft, allow_pickle=False, **arrays)


def _condition(name: str, fingerprint: str, origin: str) -> Condition:
    return Condition(name, fingerprint=fingerprint, kind=MATRIX, description=_DESCRIPTION, origin=origin)


def _path(study: Study, name: str) -> Path:
    """A name may hold characters that a file's may not, so a digest keeps the files apart."""
    key = match_key(name)
    return study.path / _FOLDER / f"{re.sub('[^a-z0-9]+', '-', key)[:40]}-{digest([key])[:8]}.npz".lstrip("-")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    try:
        with named_arrays(path) as arrays:
            head = json.loads(arrays["head"].tobytes())
            if head["format"] <= FORMAT:
                yield head, arrays
                return
    except (zipfile.BadZipFile, EOFError, ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged. Give that matrix to `legivec design --scores` again.") from error
    raise UserError(f"{path} was written by a newer legivec (format {head['format']}). Upgrade legivec.")


def _arrays(weights: Weights) -> dict[str, np.ndarray]:
    if isinstance(weights, np.ndarray):
        return {"weights": weights}
    # One type for the positions, so that the fingerprint does not depend on the file's.
    indices, indptr = safely_cast_index_arrays(weights)
    return {"data": weights.data, "indices": indices, "indptr": indptr}


def _in_order(weights: Weights, places: np.ndarray) -> Weights:
    """Row `places[i]` as row i, and zeros where that is -1."""
    if isinstance(weights, np.ndarray):
        ordered = weights[places]
        ordered[places < 0] = 0
        return ordered
    ordered = weights[places[places >= 0]]
    starts = ordered.indptr[np.concatenate([[0], np.cumsum(places >= 0)])]
    return csr_array((ordered.data, ordered.indices, starts), shape=(len(places), weights.shape[1]))


def _reading_notes(name: str, table: ScoreTable) -> Iterator[str]:
    yield (
        f"Read {name} from {table.source} ({table.form}): {plural(len(table.text_ids), 'text')} × "
        f"{plural(len(table.names), 'dimension')}{''.join(f'; {remark}' for remark in table.remarks)}."
    )
    if wordless := int(np.sum(~has_list(table.weights))):
        yield (
            f"{name} gives no word to {wordless:,} of these texts. A round of word lists leaves them out "
            "under every condition, so its rates hold for the others only."
        )
    if len(table.names) > 1 and len({re.sub(r"\d+", "", word) for word in table.names}) == 1:
        yield (
            f"The dimensions of {name} are numbered, not named ({listed(table.names[:3])}). Judges cannot "
            "relate a number to a text: name the columns, run `legivec name`, or use --task intrusion."
        )
