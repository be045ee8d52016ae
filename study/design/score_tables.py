"""A user's matrix of scores, and the checks that it means what it seems to."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from study.design.output_tables import ID_COLUMN
from study.design.wordlists import MAX_WORD_CHARACTERS
from study.errors import UserError, listed, plural
from study.io.spreadsheet import is_rounded
from study.methods.method import Weights
from study.text.folding import match_key

# Below this share of filled cells, a sparse matrix is the smaller and the faster one.
_SPARSE_BELOW = 0.1
# What often stands beside scores as a number: a label, a split, a row's number or its cluster.
_CODE_COLUMNS = re.compile(
    r"labels?|sentiment|polarity|class|target|y|stars|rating|split|fold|id|index|unnamed:? ?\d+"
    r"|(dominant[ _]?)?topic|cluster|is_\w+|ラベル|極性|番号"
)
_RANKED_SCORE = re.compile(r"(?:top)?\d*[ _]?(?:score|prob|probability|weight|share)[ _.]?\d*")
# A word's counts fill fewer of the rows than this.
_LEAST_SHARE_OF_CODES = 0.1
# Fewer rows than this show no scale. A column is on another scale if it is this many times as large.
_LEAST_ROWS, _OTHER_SCALE = 6, 3
_MOST_STRAYS = 3
_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 500_000


@dataclass(frozen=True)
class ScoreTable:
    text_ids: Sequence[str]
    names: Sequence[str]
    weights: Weights
    source: str  # the file, or what Python passed
    form: str  # such as "Parquet"
    remarks: tuple[str, ...] = ()  # on what was left out or changed while reading

    def with_remark(self, remark: str) -> "ScoreTable":
        return replace(self, remarks=(*self.remarks, remark))


def compact(block: np.ndarray) -> Weights:
    with np.errstate(over="ignore"):
        block = block.astype(np.float32, copy=False)
    return sparse.csr_array(block) if np.count_nonzero(block) < _SPARSE_BELOW * block.size else block


def refuse_gaps_among_logarithms(scores: np.ndarray, source: str) -> None:
    if not (scores > 0).any() and (scores < 0).any():
        raise UserError(
            f"{source} lacks some scores, and the others are all negative, as logarithms are. "
            "Taken as 0, the missing ones would lead every list. Fill them with a very low score."
        )


def validate_scores(table: ScoreTable) -> ScoreTable:
    """The table with float32 scores, no gaps, and one column for each name."""
    source, (rows, columns) = table.source, table.weights.shape
    _require_dimensions(columns if rows else 0, source)
    if (rows, columns) != (len(table.text_ids), len(table.names)):
        raise UserError(
            f"{source} has {plural(rows, 'row')} and {plural(columns, 'column')} of scores, but "
            f"{plural(len(table.text_ids), 'id')} and {plural(len(table.names), 'name')}."
        )
    ids = pd.Index(table.text_ids)
    if ids.has_duplicates:
        twice = ids[ids.duplicated()].unique()
        cause = " A spreadsheet has rounded the long ids." if any(map(is_rounded, twice)) else ""
        raise UserError(
            f"{source} has several rows for the text {listed(twice, 5)}.{cause} Give each text one row, "
            "with a column for each dimension; a row for each word goes to --lists."
        )
    return _without_stray_columns(_with_distinct_names(_with_finite_scores(table)))


def _require_dimensions(count: int, source: str) -> None:
    if count < 2:
        raise UserError(
            f"{source} has no scores to rank. It needs {ID_COLUMN} and two or more columns of scores, each "
            "with a name of its own; a row for each word goes to --lists."
        )


def _with_finite_scores(table: ScoreTable) -> ScoreTable:
    with np.errstate(over="ignore"):
        weights = table.weights.astype(np.float32)
    if sparse.issparse(weights):
        weights = sparse.csr_array(weights)
        # Half the memory of the 64-bit positions that files often hold.
        weights.indices, weights.indptr = sparse.safely_cast_index_arrays(weights)
        weights.sum_duplicates()
    values = weights if isinstance(weights, np.ndarray) else weights.data
    if np.isinf(values).any():
        raise UserError(f"{table.source} holds an infinite score, which no classifier can use. Clip it.")
    if (gaps := np.isnan(values)).any():
        refuse_gaps_among_logarithms(values, table.source)
        values[gaps] = 0
        table = table.with_remark(f"{plural(int(gaps.sum()), 'empty cell')} taken as 0")
    if isinstance(weights, np.ndarray):
        return replace(table, weights=compact(weights))
    weights.eliminate_zeros()
    is_sparse = weights.nnz < _SPARSE_BELOW * weights.shape[0] * weights.shape[1]
    return replace(table, weights=weights if is_sparse else weights.toarray())


def _without_stray_columns(table: ScoreTable) -> ScoreTable:
    """Taken for a dimension, a label, a row's number or a year would top the lists or sway F."""
    rows, columns = table.weights.shape
    sample = table.weights[:: 1 + rows // max(_SAMPLE_ROWS, _SAMPLE_CELLS // columns)]
    sample = sample if isinstance(sample, np.ndarray) else sample.toarray()
    is_stray = _are_codes(sample, table.names)
    is_stray[~is_stray] = _stand_beside_shares(sample[:, ~is_stray])
    names = np.array(table.names, object)
    if (is_large := _are_on_another_scale(sample[:, ~is_stray])).any():
        raise UserError(
            f"{table.source}: the column {listed(names[~is_stray][is_large])} is on another scale than the "
            "rest, and would top nearly every list. Remove it or, if it is a dimension, rescale it."
        )
    are_ranks = all(_RANKED_SCORE.fullmatch(match_key(name)) for name in names[~is_stray])
    if are_ranks and (~is_stray).sum() > 1 and (np.diff(sample[:, ~is_stray]) <= 0).all():
        raise UserError(
            f"{table.source}: {listed(names[~is_stray], 3)} fall in every row, so they are each text's best "
            "scores and not dimensions. Give a row for each text, dimension and score."
        )
    if not is_stray.any():
        return table
    _require_dimensions(len(names) - is_stray.sum(), table.source)
    table = replace(table, names=list(names[~is_stray]), weights=table.weights[:, np.flatnonzero(~is_stray)])
    return table.with_remark(f"{listed(names[is_stray])} left out as not being scores like the others")


def _are_codes(sample: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Whole numbers under a name such as `label` or, under any name, far above the fractions beside them.

    A feature word may have such a name too, so its counts stay if they are rare and stand among counts.
    """
    filled, has_fractions = np.count_nonzero(sample, axis=0), (sample % 1).any(axis=0)
    is_whole = ~has_fractions & (filled > 0)
    is_named = np.array([bool(_CODE_COLUMNS.fullmatch(match_key(name))) for name in names])
    codes = is_whole & is_named & (has_fractions.any() | (filled >= _LEAST_SHARE_OF_CODES * len(sample)))
    are_few = has_fractions.sum() >= max(2, is_whole.sum() - _MOST_STRAYS)
    if are_few and len(sample) >= _LEAST_ROWS and not _are_shares(sample.sum(axis=1)):
        tops, totals = sample.max(axis=0), sample[:, has_fractions].sum(axis=1)
        is_apart = (tops >= 2 * tops[has_fractions].max()) | (_are_shares(totals) & (filled > 1))
        # Many constant columns are not metadata but words given to every text, which lift will expose.
        is_constant = is_whole & (tops == sample.min(axis=0))
        codes |= is_whole & is_apart & ~(is_constant & (is_constant.sum() > _MOST_STRAYS))
    return codes


def _stand_beside_shares(sample: np.ndarray) -> np.ndarray:
    """A column of the rows' totals or maxima, or the fewest columns without which every row adds up to 1."""
    totals, places = sample.sum(axis=1), np.arange(sample.shape[1])
    if len(sample) >= _LEAST_ROWS and len(places) > 2 and not _are_shares(totals):
        is_total = np.isclose(2 * sample, totals[:, None], 0.01).all(axis=0) & sample.any(axis=0)
        # A column of maxima ties with another column for the top of every row.
        runners_up = np.partition(sample, -2, axis=1)[:, -2:-1]
        gaps = abs(sample - sample.max(axis=1, keepdims=True)) + abs(sample - runners_up)
        is_maximum = (gaps < 1e-3).all(axis=0) & (len(np.unique(runners_up)) > 2)
        for is_summary in (is_total, is_maximum):
            if is_summary.sum() == 1:
                return is_summary
        # From the right, so that of a column and its copy, the copy goes.
        fitting = places[_are_shares(totals[:, None] - sample)][::-1, None]
        largest = np.argsort(-sample.mean(axis=0))[: 2 * _MOST_STRAYS]
        for strays in (*fitting, *combinations(largest, 2)) if (totals > 1.1).any() else ():
            if len(places) > len(strays) + 1 and _are_shares(totals - sample[:, strays].sum(axis=1)):
                return np.isin(places, strays)
    return np.zeros(len(places), bool)


def _are_shares(totals: np.ndarray) -> np.ndarray:
    return (abs(totals - 1) < 0.02).all(axis=0) | (abs(totals - 100) < 1).all(axis=0)


def _are_on_another_scale(sample: np.ndarray) -> np.ndarray:
    """The few columns that, in nine rows of ten, are far above the rest. Shares of 1 are exempt."""
    is_large = np.zeros(sample.shape[1], bool)
    if len(sample) >= _LEAST_ROWS and not _are_shares(sample.sum(axis=1)):
        for column in np.argsort(-abs(sample).mean(axis=0))[: max(0, min(_MOST_STRAYS, sample.shape[1] - 2))]:
            is_large[column] = True
            rest = sample[:, ~is_large]
            tops = sample[:, is_large].max(axis=1)
            scale = np.quantile(abs(rest).max(axis=1), 0.9)
            is_above = np.median(abs(sample[:, is_large]), axis=0).min() > _OTHER_SCALE * scale > 0
            if is_above and (tops > rest.max(axis=1)).mean() >= 0.9:
                return is_large
    return np.zeros_like(is_large)


def _with_distinct_names(table: ScoreTable) -> ScoreTable:
    """Dimensions that share a label are one word to a judge, so they become one column."""
    names = [" ".join(name.split()) for name in table.names]
    if too_long := [name for name in names if len(name) > MAX_WORD_CHARACTERS]:
        raise UserError(
            f"{table.source}: a column's name has at most {MAX_WORD_CHARACTERS} characters, "
            f"unlike {listed(too_long, 1)}…"
        )
    groups: dict[str, list[int]] = defaultdict(list)
    for column, name in enumerate(names):
        groups[match_key(name)].append(column)
    if unnamed := groups.pop("", None):
        table = table.with_remark(f"{plural(len(unnamed), 'column')} without a name left out")
    _require_dimensions(len(groups), table.source)
    if len(groups) == len(names):
        return replace(table, names=names)
    if merged := sum(len(group) for group in groups.values() if len(group) > 1):
        table = table.with_remark(f"{merged:,} columns that share a name merged by their largest score")
    weights = _largest_in_groups(table.weights, list(groups.values()))
    return replace(table, names=[names[group[0]] for group in groups.values()], weights=weights)


def _largest_in_groups(weights: Weights, groups: Sequence[Sequence[int]]) -> Weights:
    order, sizes = np.concatenate(groups), list(map(len, groups))
    if isinstance(weights, np.ndarray):
        return np.maximum.reduceat(weights[:, order], np.cumsum([0, *sizes[:-1]]), axis=1)
    ordered = weights[:, order].sorted_indices().tocoo()
    rows, columns = ordered.row, np.repeat(np.arange(len(groups)), sizes)[ordered.col]
    starts = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(columns, prepend=-1))
    largest = np.maximum.reduceat(ordered.data, starts)
    return sparse.csr_array((largest, (rows[starts], columns[starts])), shape=(weights.shape[0], len(groups)))
