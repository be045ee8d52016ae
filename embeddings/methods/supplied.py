"""The methods that a user brings to a design: matrices in any form, and word lists."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from embeddings.methods import KINDS
from embeddings.methods.matrix import MatrixMethod
from study.corpus.reading import require_known_texts
from study.design.score_files import read_scores
from study.design.word_tables import read_word_lists
from study.errors import UserError, plural
from study.folder import Study
from study.methods.conditions import LISTS, NAMED, Condition, ConditionName
from study.methods.method import Method, digest
from study.text.folding import match_key

_NAME = re.compile(r"[^,，、@\s](?:[^,，、@\x00-\x1f]{0,58}[^,，、@\s])?")


def supplied_methods(
    study: Study, scores: Mapping[str, object], lists: Path | None = None, encoding: str | None = None
) -> list[Method]:
    """Each of `scores` is a file's path, a DataFrame, a matrix or a fitted transformer."""
    if not (scores or lists):
        return []
    corpus, methods = study.corpus(), list[Method]()
    if lists:
        table, readings = read_word_lists(lists, study.language, encoding)
        require_known_texts(table["text_id"], corpus, "lists")
        by_condition = table.groupby("condition", sort=False)
        methods += [ListsMethod(name, own, corpus, lists, readings[name]) for name, own in by_condition]
    ours = {name for kind in KINDS if kind is not MatrixMethod for name in kind.names(study)}
    for name in scores:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise UserError(f"{name!r} cannot name a method. Use 1 to 60 characters, without a comma or @.")
        parsed = ConditionName.parse(match_key(name))
        if parsed.is_control or parsed.base in (*ours, NAMED):
            raise UserError(f"{name} is the name of one of legivec's own conditions. Choose another.")
        if name in (method.condition.name for method in methods):
            raise UserError(f"{name} names both a matrix and a condition of {lists}. Rename one.")
    return methods + [
        MatrixMethod.of(name, read_scores(given, corpus, study.language, encoding), corpus)
        for name, given in scores.items()
    ]


class ListsMethod(Method):
    """Word lists as a matrix that holds only the order of the words."""

    def __init__(
        self, name: str, lists: pd.DataFrame, corpus: pd.DataFrame, path: Path, reading: str
    ) -> None:
        columns, words = pd.factorize(lists["word"], sort=True)
        rows = pd.Index(corpus["text_id"]).get_indexer(lists["text_id"])
        weights = 1 / lists["rank"].to_numpy(np.float32)
        self._weights = csr_array((weights, (rows, columns)), shape=(len(corpus), len(words)))
        self.feature_words = words.tolist()
        self.list_length = int(lists["rank"].max())
        # A refitted method may keep its name and its words, and give them to other texts.
        fingerprint = digest([lists.to_csv(index=False, lineterminator="\n")])
        self.condition = Condition(name, fingerprint=fingerprint, kind=LISTS, origin=path.name)
        size = f"{plural(lists['text_id'].nunique(), 'list')} of up to {plural(self.list_length, 'word')}"
        self.notes = [f"Read {name} from {path} ({reading}): {size}."]

    def weights(self, texts: Sequence[str]) -> csr_array:
        raise UserError(f"{self.condition.name} came as lists, so it has none for new texts.")

    def corpus_weights(self, rows: pd.DataFrame) -> csr_array:
        return self._weights[rows.index.to_numpy()]

    def can_be_scored(self, rows: pd.DataFrame) -> bool:
        return False
