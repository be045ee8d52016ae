"""A user's word lists, from `design --lists`. Their matrix holds only the order of the words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from study.corpus.reading import require_known_texts
from study.design.list_files import read_word_lists
from study.errors import UserError, plural
from study.folder import Study
from study.methods.conditions import LISTS, Condition
from study.methods.method import Method, digest


class ListsMethod(Method):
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


def read_list_methods(study: Study, path: Path, encoding: str | None = None) -> list[Method]:
    """One method for each condition of a file."""
    (lists, readings), corpus = read_word_lists(path, study.language, encoding), study.corpus()
    require_known_texts(lists["text_id"], corpus, "lists")
    by_condition = lists.groupby("condition", sort=False)
    return [ListsMethod(name, own, corpus, path, readings[name]) for name, own in by_condition]
