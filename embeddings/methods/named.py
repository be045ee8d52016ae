"""`named:NAME`: another method's matrix, under names that `legivec name` took from the training texts.

The names are a table in names/, which the user may edit. Dimensions without a name are left out, and those
that share a name are added up. The file's name holds the matrix's fingerprint, so that names never pass
to a retrained model, and an edited table is never lost.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from study.corpus.cleaning import masked
from study.corpus.splits import TRAIN
from study.design.dimensions.words import TypicalWords, top_texts
from study.design.wordlists import MAX_WORD_CHARACTERS
from study.errors import UserError
from study.folder import Study
from study.io.files import write_outputs
from study.io.spreadsheet import unescape_formulas, write_csv
from study.io.terminal import command_line
from study.methods.conditions import NAMED, Condition, ConditionName
from study.methods.method import Method, Weights, digest, has_list
from study.tables import read_table, require_columns
from study.text.folding import match_key

BY_WORDS = "typical words"
_COLUMNS = ("dimension", "name", "proposed", "proposed_by")
_NAME_WORDS, _TYPICAL_WORDS, _EXAMPLES = 3, 10, 10


class Evidence(NamedTuple):
    """What the training texts show of one dimension."""

    words: Sequence[str]
    texts: Sequence[str]


class NamedMethod(Method):
    def __init__(self, base: Method, table: pd.DataFrame) -> None:
        """`table` has a row for each of the base's dimensions, in their order."""
        self._base, self.most_texts = base, base.most_texts
        named = table.reset_index(drop=True).loc[lambda rows: rows["name"] != "", "name"]
        columns, keys = pd.factorize(named.map(match_key))
        self.feature_words = named.groupby(columns).first().tolist()
        ones = np.ones(len(named), np.float32)
        self._merge = csr_array((ones, (named.index, columns)), shape=(len(table), len(keys)))
        if table["name"].ne(table["proposed"]).any():
            description = "Dimensions named from their top training texts, and then edited by the authors"
        elif table["proposed_by"].eq(BY_WORDS).all():
            description = "Dimensions named after the words that are typical of their top training texts"
        else:
            description = "Dimensions named from their top training texts by the language model {origin}"
        self.condition = Condition(
            f"{NAMED}:{base.condition.name}",
            fingerprint=digest([base.condition.fingerprint, *table["name"]]),
            kind=NAMED,
            origin=max(table["proposed_by"]),
            description=description,
        )

    @classmethod
    def open(cls, study: Study, name: ConditionName) -> Self | None:
        from embeddings.methods import open_method

        if name.base != NAMED or not name.variant:
            return None
        base = open_method(study, name.variant)
        if not names_path(study, base).is_file():
            command = command_line("name", study.path, "--condition", name.variant)
            raise UserError(f"The present dimensions of {name.variant} have no names yet. Run `{command}`.")
        return cls(base, read_names(study, base))

    def weights(self, texts: Sequence[str]) -> Weights:
        return self._merged(self._base.weights(texts))

    def corpus_weights(self, rows: pd.DataFrame) -> Weights:
        return self._merged(self._base.corpus_weights(rows))

    def can_be_scored(self, rows: pd.DataFrame) -> bool:
        return self._base.can_be_scored(rows)

    def _merged(self, weights: Weights) -> Weights:
        merged = weights @ self._merge
        return np.ascontiguousarray(merged) if isinstance(merged, np.ndarray) else merged.sorted_indices()


def names_path(study: Study, method: Method) -> Path:
    condition = method.condition
    stem = re.sub(r"\W+", "-", match_key(condition.name))[:40]
    return study.path / "names" / f"{stem}-{digest([condition.name, condition.fingerprint])[:8]}.csv"


def write_names(
    study: Study, method: Method, namer: str, propose: Callable[[Sequence[Evidence]], list[str]] | None
) -> None:
    """`propose` gives a name for each dimension. Without it, a name is the three most typical words."""
    corpus = study.corpus()
    training = method.affordable(corpus[corpus["split"].eq(TRAIN) & corpus["copy_of"].eq("")])
    weights = method.corpus_weights(training)
    given = np.flatnonzero(has_list(weights))  # a user's matrix may cover only part of the corpus
    texts, weights = training["text"].iloc[given].tolist(), weights[given]
    words = TypicalWords(texts, study_tokenizer(study, find_dictionary(study)))
    find, by_dimension = words.of_dimensions(weights, _TYPICAL_WORDS), csc_array(weights)
    evidence = []
    for dimension in range(weights.shape[1]):
        top = top_texts(by_dimension, dimension)
        examples = top[:: 1 + (len(top) - 1) // _EXAMPLES or 1]
        evidence.append(Evidence(find(dimension).top_words, [masked(texts[row]) for row in examples]))
    comma = ", " if study.language.spaced else "・"
    names = propose(evidence) if propose else [comma.join(one.words[:_NAME_WORDS]) for one in evidence]
    if not any(names):
        raise UserError(
            f"No dimension of {method.condition.name} got a name from the {len(training):,} training texts. "
            "A dimension needs weights for several of them, and those texts must share a word."
        )
    table = pd.DataFrame(dict(zip(_COLUMNS, (range(1, len(names) + 1), names, names, namer), strict=True)))
    table["was_called"] = method.feature_words
    table["typical_words"] = [comma.join(one.words) for one in evidence]
    table["top_text"] = ["".join(one.texts[:1]) for one in evidence]
    path = names_path(study, method)
    write_outputs(path.parent, {path.name: partial(write_csv, table)}, writer="")


def read_names(study: Study, method: Method) -> pd.DataFrame:
    """A row per dimension, in the matrix's order, however the user has sorted the file."""
    path = names_path(study, method)
    table = require_columns(read_table(path, language=study.language, wanted=_COLUMNS), _COLUMNS, path)
    table = table.apply(lambda column: unescape_formulas(column).str.strip())
    numbers = [str(number) for number in range(1, len(method.feature_words) + 1)]
    faults = {
        f"dimension must be a number from 1 to {len(numbers):,}": ~table["dimension"].isin(numbers),
        "this dimension has a row above": table["dimension"].duplicated(),
        f"a name has at most {MAX_WORD_CHARACTERS} characters": table["name"].str.len() > MAX_WORD_CHARACTERS,
    }
    for fault, rows in faults.items():
        if rows.any():
            raise UserError(f"{path}, line {rows.idxmax()}: {fault}.")
    if table["name"].eq("").all():
        raise UserError(
            f"{path} names no dimension. Fill in the column name, or delete it and name them anew."
        )
    table = table.set_index("dimension").reindex(numbers)
    # A deleted row counts as a name that the user removed.
    return table.fillna({"proposed": "deleted"}).fillna("")
