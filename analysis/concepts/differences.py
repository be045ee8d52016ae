"""How often each group of posts mentions each concept, against the other groups.

Every comparison is Fisher's exact test, with the smaller tail doubled, and all of a run's comparisons are
adjusted together by Benjamini and Hochberg's method. Intervals are Wilson's for a share and Newcombe's for a
difference.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import hypergeom
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from study.corpus.groups import NO_GROUP, Groups
from study.errors import UserError

FALSE_DISCOVERY_RATE = 0.05
# Words have a far stricter bar, so that they add next to nothing to the chance of a false finding.
WORD_RATE, LEAST_WORD_RATIO = 0.001, 1.5
MOST_GROUPS = 60
LEAST_MENTIONS = 5  # in all groups together; fewer could show no difference
TREND = -2  # in place of a group: the later posts, against the earlier ones


@dataclass(frozen=True, eq=False)
class Differences:
    groups: Groups
    rows: np.ndarray  # of the distinct posts that are compared
    left_out: dict[str, int]  # rows of the corpus: copies, those with an empty cell, and unread ones
    sizes: np.ndarray  # by group
    compared: list[int]  # the groups that have rows in the table
    first_later: int | None  # the period with which the later half of the posts begins
    mentions: csr_array  # by row of the corpus

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per group and concept, each as its number."""
        return compare_shares(self.mentions[self.rows], self.members(self.rows))

    def members(self, rows: np.ndarray) -> dict[int, np.ndarray]:
        """By group, which of these rows are its own."""
        codes = self.groups.codes[rows]
        later = {} if self.first_later is None else {TREND: codes >= self.first_later}
        return {group: codes == group for group in self.compared} | later


def find_differences(
    mentions: csr_array, is_read: np.ndarray, groups: Groups, copy_sets: np.ndarray
) -> Differences:
    """`mentions` has a row per text of the corpus, with an entry for each concept that it mentions.

    Texts with the same number in `copy_sets` are one post, in the group of a random one of them. Taking the
    first would favour the top of a sorted file, and counting all would fill small groups with copied posts.
    """
    has_group = groups.codes != NO_GROUP
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(has_group & is_read))
    is_copy = pd.Index(copy_sets[shuffled]).duplicated()
    rows = np.sort(shuffled[~is_copy])
    left_out = {"copies": is_copy.sum(), "empty": (~has_group).sum(), "unread": (has_group & ~is_read).sum()}
    codes = groups.codes[rows]
    sizes = np.bincount(codes, minlength=len(groups.names))
    compared = compared_groups(groups, codes)
    first_later = 1 + int(np.abs(sizes.cumsum()[:-1] - len(rows) / 2).argmin()) if groups.period else None
    return Differences(groups, rows, left_out, sizes, compared, first_later, mentions)


def compare_shares(mentions: csr_array, members: Mapping[int, np.ndarray]) -> pd.DataFrame:
    """A row for each group and each column of `mentions`. `members` says which posts are a group's."""
    found = mentions.tocoo()
    totals = np.bincount(found.col, minlength=mentions.shape[1])
    concepts = np.flatnonzero(totals >= min(LEAST_MENTIONS, totals.max(initial=1)))

    def compare(group: int, is_member: np.ndarray) -> pd.DataFrame:
        counts = np.bincount(found.col[is_member[found.row]], minlength=len(totals))[concepts]
        table = _comparison(counts, int(is_member.sum()), totals[concepts], len(is_member))
        return table.assign(group=group, concept=concepts)

    table = pd.concat(starmap(compare, members.items()), ignore_index=True)
    table["p_adjusted"] = multipletests(table["p"], method="fdr_bh")[1] if len(table) else table["p"]
    return table


def significant(table: pd.DataFrame, is_word: pd.Series | bool) -> np.ndarray:
    as_concept = table["p_adjusted"] < FALSE_DISCOVERY_RATE
    as_word = (table["p_adjusted"] < WORD_RATE) & differs_by(table, LEAST_WORD_RATIO)
    return np.where(is_word, as_word, as_concept)


def differs_by(rows: Any, ratio: float) -> Any:
    """For a table or one row, whether either share is so many times the other."""
    return (rows.share >= ratio * rows.share_of_rest) | (rows.share_of_rest >= ratio * rows.share)


def compared_groups(groups: Groups, codes: np.ndarray) -> list[int]:
    sizes = np.bincount(codes[codes != NO_GROUP], minlength=len(groups.names))
    filled = np.flatnonzero(sizes)
    if len(filled) < 2:
        found = f"only {groups.names[filled[0]][:40]}" if len(filled) else "no value"
        advice = "Pass a shorter --period." if groups.period else "Choose another column."
        raise UserError(f"There is nothing to compare: the column {groups.column} has {found}. {advice}")
    if len(filled) <= MOST_GROUPS:
        return filled.tolist()
    if groups.period:
        raise UserError(
            f"That makes {len(filled):,} periods; the limit is {MOST_GROUPS}. Pass a longer --period."
        )
    if sizes.max() < LEAST_MENTIONS:
        raise UserError(f"Nearly every post has a {groups.column} of its own, so it makes no groups.")
    return sorted(np.argsort(-sizes, kind="stable")[:MOST_GROUPS].tolist())


def _comparison(counts: np.ndarray, size: int, totals: np.ndarray, posts: int) -> pd.DataFrame:
    inside, outside = max(size, 1), max(posts - size, 1)  # a sample may miss a small group
    share, rest = counts / inside, (totals - counts) / outside
    low, high = proportion_confint(counts, inside, method="wilson")
    rest_low, rest_high = proportion_confint(totals - counts, outside, method="wilson")
    return pd.DataFrame(
        {
            "posts": size,
            "mentions": counts,
            "share": share,
            "share_low": low,
            "share_high": high,
            "share_of_rest": rest,
            "difference": share - rest,
            "difference_low": share - rest - np.hypot(share - low, rest_high - rest),
            "difference_high": share - rest + np.hypot(high - share, rest - rest_low),
            "p": _exact_p(counts, size, totals, posts),
        }
    )


def _exact_p(counts: np.ndarray, size: int, totals: np.ndarray, posts: int) -> np.ndarray:
    # Thousands of rare concepts share a few hundred tables.
    (counts, totals), places = np.unique([counts, totals], axis=1, return_inverse=True)
    tail = np.minimum(
        hypergeom.cdf(counts, posts, totals, size), hypergeom.sf(counts - 1, posts, totals, size)
    )
    return np.clip(2 * tail, np.finfo(float).tiny, 1)[places.ravel()]
