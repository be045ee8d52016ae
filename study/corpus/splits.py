"""The train, dev and test split, which duplicates never cross."""

import zlib
from collections.abc import Iterable

import numpy as np
import pandas as pd

from study.errors import UserError, listed
from study.text.folding import match_key

TRAIN, DEV, TEST = "train", "dev", "test"
TEST_SHARE, DEV_SHARE = 0.2, 0.1

_SPELLINGS = {
    TRAIN: "train training 訓練 学習",
    DEV: "dev devtest development val valid validation 開発 検証",
    TEST: "test testing テスト 評価",
}
_SPLITS = {"": TRAIN} | {word: name for name, words in _SPELLINGS.items() for word in words.split()}


def are_split_names(names: Iterable[str]) -> bool:
    return all(match_key(name) in _SPLITS for name in names)


def split_names(given: pd.Series) -> pd.Series:
    cleaned = given.map({name: match_key(name) for name in given.unique()})
    if unknown := set(cleaned.unique()) - set(_SPLITS):
        raise UserError(
            f"The column {given.name} holds {listed(sorted(unknown))}, but a split is train, dev or test. "
            "Correct the values, or rename the column to have the texts split for you."
        )
    return cleaned.map(_SPLITS)


def assign_splits(corpus: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
    """Settle `split` and add `copy_of`, given each text's duplicate key.

    Copies all go to the most protected split that any of them is in. A split that the file lacks is taken
    from the training texts, evenly per label, by a hash of the text, so row order does not matter.
    """
    protection = corpus["split"].map({TEST: 0, DEV: 1, TRAIN: 2})
    # A labelled copy stands for the set where there is one, so its label is not lost.
    order = np.lexsort((corpus["label"].eq(""), protection))
    groups = pd.Series(pd.factorize(keys)[0], corpus.index)
    ranked = corpus.assign(group=groups, key=keys).iloc[order]
    firsts = ranked.drop_duplicates("group").set_index("group")

    training = firsts[firsts["split"] == TRAIN]
    hashes = pd.Series([zlib.crc32(key.encode()) for key in training["key"].tolist()], training.index)
    place = hashes.groupby(training["label"]).rank(method="first", pct=True)
    for name, share in ((TEST, TEST_SHARE), (DEV, DEV_SHARE)):
        if not corpus["split"].eq(name).any():
            taken = place <= share + 1e-9
            firsts.loc[place.index[taken], "split"] = name
            place = place[~taken] - share

    first_ids = groups.map(firsts["text_id"])
    copy_of = first_ids.where(first_ids != corpus["text_id"], "")
    return corpus.assign(split=groups.map(firsts["split"]), copy_of=copy_of)
