"""Filtering the texts by the other columns of the corpus's file."""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from embeddings.axes.expression import QueryError
from study.corpus.groups import Groups, group_by, group_by_value, named_column, parse_dates
from study.corpus.storage import load_other_columns
from study.errors import UserError, listed
from study.folder import Study
from study.text.folding import match_key

Where = Mapping[str, Collection[str]]
"""For each column, the values of which a text must have one."""


class ColumnFilters:
    """Nothing is loaded until a query names a column."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._groups: dict[str, Groups] = {}

    @cached_property
    def _tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        corpus = self._study.corpus()
        return corpus.drop(columns="text"), load_other_columns(self._study.corpus_path, corpus["text_id"])

    def cells(self, column: str) -> pd.Series:
        return named_column(*self._tables, column)

    def groups(self, column: str) -> Groups:
        if column not in self._groups:
            cells = self.cells(column)
            try:
                self._groups[column] = group_by(cells)
            except UserError:  # dates that can be read two ways are offered as they are written
                self._groups[column] = group_by_value(cells)
        return self._groups[column]

    def passing(self, column: str, values: Collection[str]) -> np.ndarray:
        """By text. A value is a group's name, a cell as it is written, or for dates a year, month or day."""
        groups, passing = self.groups(column), np.zeros(len(self._tables[0]), bool)
        places = {match_key(name): place for place, name in enumerate(groups.names)}
        for value in values:
            if (place := places.get(match_key(value))) is not None:
                passing |= groups.codes == place
                continue
            found = (cells := self.cells(column)) == value
            if groups.period and value and (days := parse_dates(cells)) is not None:
                found |= (days.astype(str) + "-").str.startswith(f"{value}-")
            if not found.any():
                wording = "No text has '{0}' as its {1} (found: {2})."
                raise QueryError(wording, value[:40], groups.column, listed(groups.names))
            passing |= found.to_numpy(bool)
        return passing


def parse_where(filters: Collection[str]) -> dict[str, list[str]]:
    """From `brand=Acme` and the like."""
    where: dict[str, list[str]] = {}
    for one in filters:
        column, equals, value = one.partition("=")
        if not equals:
            raise QueryError("Write the filter '{0}' as COLUMN=VALUE.", one[:40])
        where.setdefault(column.strip(), []).append(value.strip())
    return where
