"""Which concepts each text mentions, with what it is about kept apart from how it judges that.

Two things would pass for topics and are kept out: a group's own name, and one post in many variants.
"""

import os
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from embeddings.axes.space import Space, weighted_lists
from embeddings.engine import TokenIds
from embeddings.models.token_ids import encode_texts
from study.corpus.cleaning import HANDLE
from study.corpus.groups import SENTIMENT, Groups
from study.errors import UserError
from study.io.array_cache import cached_arrays, file_stamp
from study.methods.method import NO_COLUMN

_MOST_PER_KIND = 5
_LEAST_SHARE = 0.5  # of the way from the usual last weight of a list to a concept's strong weight
_STRONG, _SURVEYED = 0.9, 50_000  # a quantile of a concept's listed weights, in about so many texts
_LEAST_NEAR_COPIES = 5  # as few as can make a finding
_MOST_NAMES = 60
_LEAST_NAME_IN_HASHTAG = 5  # letters; ANA is in #Canada by chance
_BATCH = 4096


def most_per_kind(concepts: int) -> int:
    """Of a handful of concepts, five would be in every text."""
    return min(_MOST_PER_KIND, max(1, round(concepts / 8)))


def mentions(space: Space, is_evaluation: np.ndarray, changed: pd.Series) -> csr_array:
    """A row per text, holding the weights of the first topics and the first evaluations in its list.

    `changed` holds texts, by row, that are weighed in place of the corpus's own.
    """
    originals = space.texts.originals
    lists, weights = space.weights.lists[originals], space.weights.list_weights[originals]
    changed = changed[space.usable[originals[changed.index]]]
    with suppress(UserError):  # a stored matrix cannot weigh a text again
        for first in range(0, len(changed), _BATCH):
            batch = changed.iloc[first : first + _BATCH]
            lists[batch.index], weights[batch.index] = weighted_lists(space.method.weights(batch.tolist()))
    kept = (lists != NO_COLUMN) & (weights >= _least_weights(lists, weights, len(is_evaluation))[lists])
    for kind in (is_evaluation, ~is_evaluation):
        of_kind = kind[lists]
        kept &= ~of_kind | (of_kind.cumsum(axis=1, dtype=np.int8) <= most_per_kind(len(is_evaluation)))
    starts = np.concatenate([[0], kept.sum(axis=1).cumsum()])
    return csr_array((weights[kept], lists[kept], starts), shape=(len(lists), len(is_evaluation)))


def _least_weights(lists: np.ndarray, weights: np.ndarray, concepts: int) -> np.ndarray:
    """By concept, the weight that counts as a mention, since a dense method gives every concept some weight.

    It is the same in every text. If it followed a text's first weight, one group's strong topic would hide
    its others, and those would pass for topics of the other groups.
    """
    rows = np.flatnonzero(lists[:, 0] != NO_COLUMN)
    rows = rows[:: 1 + len(rows) // _SURVEYED]
    listed = pd.Series(weights[rows].ravel()).groupby(lists[rows].ravel())
    strong = listed.quantile(_STRONG).reindex(range(concepts), fill_value=0).to_numpy(np.float32)
    last = np.median(weights[rows, -1]) if len(rows) else 0
    return np.minimum(last + _LEAST_SHARE * (strong - last), strong)


def without_own_names(texts: pd.Series, groups: Groups) -> pd.Series:
    """The texts without any group's name, or the handle in most of its posts, in any spelling: Jet Blue.

    Every group loses every name, since treating groups differently would itself set them apart.
    """
    names = set()
    largest = np.argsort(-np.bincount(groups.codes + 1)[1:], kind="stable")[:_MOST_NAMES]
    for group in [] if groups.period or groups.column == SENTIMENT else largest:
        sample = texts[groups.codes == group].head(500)
        handles = Counter(handle for text in sample for handle in set(HANDLE.findall(text.lower())))
        names.add(groups.names[group])
        names.update(handle for handle, uses in handles.items() if 2 * uses > len(sample))
    plain = (re.sub(r"[\W_]", "", name)[:40] for name in names)
    kept = [name for name in plain if len(name.encode()) > 2 and not name.isdigit()]
    kept.sort(key=lambda name: (-len(name), name))
    letter = "a-z0-9_À-ɏΆ-ԯ"
    # A hashtag goes whole, or #AmericanAirlines leaves "lines".
    if long_name := "|".join(name for name in kept if len(name) >= _LEAST_NAME_IN_HASHTAG):
        texts = texts.str.replace(rf"(?i)#[{letter}]*?(?:{long_name})[{letter}]*", "", regex=True)
    # Handles stay, since no method reads them.
    if any_name := "|".join(" ?".join(name) for name in kept):
        texts = texts.str.replace(rf"(?i)(^|[^@{letter}])(?:{any_name})($|[^{letter}])", r"\1\2", regex=True)
    return texts


def copy_sets(space: Space, texts: pd.Series) -> np.ndarray:
    """By row, a number that its copies and near-copies share."""

    def find() -> list[np.ndarray]:
        distinct = texts.where(space.texts.is_original, "").tolist()
        tokens = encode_texts(distinct, space.tokenizer, os.cpu_count() or 1).texts
        originals = space.texts.originals
        sets = near_copies(tokens)[originals]
        # Where most posts are near-copies, they fill in a form, and what they fill in is their topic.
        return [sets if 2 * len(np.unique(sets)) >= len(np.unique(originals)) else originals]

    sources = file_stamp(space.study.corpus_path), space.tokenizer.fingerprint
    return cached_arrays(space.study.cache_path / "explorer" / "copies", sources, ["sets"], find)[0]


def near_copies(tokens: TokenIds) -> np.ndarray:
    """By text, the first of its near-copies.

    These are five or more texts that share a run of tokens, and on average consist mostly of shared runs. A
    run has eight tokens, or four if one of them is seldom used otherwise, so "thanks for the help" is none.
    """
    firsts, lengths, uses = np.arange(len(tokens)), np.diff(tokens.offsets), np.bincount(tokens.ids)
    rows = np.repeat(firsts, lengths)
    for length, least_share_of_uses in ((8, 0), (4, 0.5)):
        starts = np.flatnonzero(tokens.offsets[rows + 1] - np.arange(len(rows)) >= length)
        hashes = np.zeros(len(starts), np.int64)
        for shift in range(length):
            hashes = hashes * 1_000_003 + tokens.ids[starts + shift]
        codes = pd.factorize(hashes)[0]
        runs = pd.DataFrame({"start": starts, "run": codes, "count": np.bincount(codes)[codes]})
        runs = runs[runs["count"] >= _LEAST_NEAR_COPIES]
        places = runs["start"].to_numpy()[:, None] + np.arange(length)
        shared = np.bincount(rows[np.unique(places)], minlength=len(firsts)) / np.maximum(lengths, 1)
        runs = runs.assign(row=rows[places[:, 0]], shared=shared[rows[places[:, 0]]])
        runs = runs[runs["count"] >= least_share_of_uses * uses[tokens.ids[places]].min(axis=1)]
        sets = runs.sort_values(["count", "run"]).drop_duplicates("row", keep="last").groupby("run")
        for _, members in sets:
            if len(members) >= _LEAST_NEAR_COPIES and members["shared"].mean() >= 0.5:
                firsts[members["row"]] = members["row"].min()
    return firsts
