"""Labels that rest on a study's own votes, and follow them when a vote stops counting.

`legivec labels` stores a *record*: for each text voted on, the user's own `label`, and how the votes were
counted (`method`, `replace`, `counted_at`). The method is "" where the votes came from a file.
"""

from collections.abc import Callable

import pandas as pd

from study.corpus.labels import UNRELATED, label_classes
from study.corpus.votes import dawid_skene, majority_vote

METHODS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "majority": majority_vote,
    "dawid-skene": dawid_skene,
}


def as_classes(votes: pd.DataFrame, mapping: dict[str, str] | None = None) -> pd.DataFrame:
    """The votes with each spelt as its class."""
    classes = label_classes(votes["vote"].unique(), mapping, other_ways="")
    return votes.assign(vote=votes["vote"].map(classes)).query("vote != ''")


def labels_after(own: pd.Series, decided: pd.DataFrame, replace: bool) -> pd.Series:
    """Labels by text id, given the user's own. As in the paper, ties and unrelated texts get none."""
    voted = decided.set_index("text_id")["label"].replace(UNRELATED, "").reindex(own.index)
    return own.mask(voted.notna() & ((own == "") | replace), voted)


def with_current_labels(
    corpus: pd.DataFrame, record: pd.DataFrame, counting_votes: pd.DataFrame
) -> pd.DataFrame:
    """The corpus, labelled by those of the recorded votes that still count. Later votes wait for `labels`."""
    voted = record[record["method"] != ""]
    method, replace, counted_at = voted[["method", "replace", "counted_at"]].iloc[0]
    labels = voted.set_index("text_id")["label"]
    votes = counting_votes[counting_votes["created_at"] <= counted_at]
    if not votes.empty:
        labels = labels_after(labels, METHODS[method](as_classes(votes)), bool(replace))
    return corpus.assign(label=corpus["text_id"].map(labels).fillna(corpus["label"]))
