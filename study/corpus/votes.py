"""One label per text from several workers' votes.

Both methods take a table `worker, text_id, vote` and give `text_id, label, confidence, votes, tied`, sorted
by text. A tied text has no label: nothing is decided by chance or by the order of the rows.

`legivec labels` stores a *record*, so that labels follow when a vote stops counting: for each text, the
user's own `label`, and how its votes were counted (`method`, `replace`, `counted_at`). Votes from a
file have no method.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from study.corpus.labels import UNRELATED, label_classes
from study.errors import UserError, listed

MAX_CLASSES = 30
_TIE = 1e-9
_SMOOTHING = 0.01
# Two people who disagree show nothing of who is right, so workers are assessed on texts with more votes.
_VOTES_FOR_A_MAJORITY = 3
_VOTES_TO_KNOW_A_WORKER = 30


def majority_vote(votes: pd.DataFrame) -> pd.DataFrame:
    """Give each text the label with the most votes.

    Args:
        votes: A table with the columns worker, text_id and vote.

    Returns:
        A row per text: text_id, label, confidence (the label's share of the votes), votes and tied.
        Ids and labels keep their types. A tied text has the label "", or None if the votes are not strings.

    >>> import pandas as pd
    >>> votes = pd.DataFrame({"worker": [*"abcab"], "text_id": [*"11122"], "vote": [*"yynyn"]})
    >>> legivec.majority_vote(votes)["label"].tolist()
    ['y', '']
    """
    ballots = _Ballots(votes)
    return ballots.decided(ballots.shares())


def dawid_skene(votes: pd.DataFrame, iterations: int = 200, tolerance: float = 1e-7) -> pd.DataFrame:
    """The likeliest label given each worker's habits of confusion (Dawid and Skene 1979), by EM.

    Args:
        votes: A table with the columns worker, text_id and vote.
        iterations: The most steps of EM, which starts from the shares of the vote.
        tolerance: EM stops once no probability moves by more than this.

    Returns:
        A row per text, as from `majority_vote`. `confidence` is the label's posterior probability.

    >>> import pandas as pd
    >>> votes = pd.DataFrame({"worker": [*"abcabc"], "text_id": [*"111222"], "vote": [*"yyynnn"]})
    >>> legivec.dawid_skene(votes)["label"].tolist()
    ['y', 'n']
    """
    ballots = _Ballots(votes)
    belief = shares = ballots.shares()
    # EM would confirm whichever way these first lean, and end near certainty.
    held = ballots.decided_by_count()
    texts, classes = belief.shape
    workers, habit = ballots.worker.max() + 1, ballots.worker * classes + ballots.vote
    for _ in range(iterations):
        evidence = np.empty_like(belief)
        for truth in range(classes):
            # The smoothing keeps one vote that a worker never gave before from ruling a class out.
            confusion = np.bincount(habit, belief[ballots.text, truth], workers * classes) + _SMOOTHING
            confusion = confusion.reshape(workers, classes)
            log_chance = np.log(confusion / confusion.sum(axis=1, keepdims=True)).ravel()
            evidence[:, truth] = np.bincount(ballots.text, log_chance[habit], texts)
        evidence += np.log(belief.sum(axis=0) + _SMOOTHING)
        before, belief = belief, np.exp(evidence - evidence.max(axis=1, keepdims=True))
        belief /= belief.sum(axis=1, keepdims=True)
        belief[held] = shares[held]
        if np.abs(belief - before).max() < tolerance:
            break
    return ballots.decided(belief)


METHODS: dict[str, Callable] = {"majority": majority_vote, "dawid-skene": dawid_skene}


class _Ballots:
    """Votes as numbers, in sorted order."""

    def __init__(self, votes: pd.DataFrame) -> None:
        if not isinstance(votes, pd.DataFrame):
            raise UserError("Give the votes as a DataFrame with the columns worker, text_id and vote.")
        if votes.empty:
            raise UserError("There are no votes to count.")
        columns = "worker", "text_id", "vote"
        if missing := [name for name in columns if name not in votes or votes[name].isna().any()]:
            raise UserError(f"Every vote needs a value in the column {listed(missing)}.")
        worker, _ = _numbered(votes["worker"])
        text, self.texts = _numbered(votes["text_id"])
        vote, self.classes = _numbered(votes["vote"])
        if len(self.classes) > MAX_CLASSES:
            raise UserError(
                f"The votes have {len(self.classes):,} different values ({listed(self.classes, 5)}); "
                f"the limit is {MAX_CLASSES}. Check that the vote column holds classes."
            )
        order = np.lexsort((vote, worker, text))
        self.worker, self.text, self.vote = worker[order], text[order], vote[order]

    def shares(self) -> np.ndarray:
        shape = len(self.texts), len(self.classes)
        counts = np.bincount(self.text * shape[1] + self.vote, minlength=shape[0] * shape[1]).reshape(shape)
        return counts / counts.sum(axis=1, keepdims=True)

    def decided_by_count(self) -> np.ndarray:
        """The texts on which the plain count stands.

        They have one vote, or else two votes or a tie from workers of whom too little is known.
        """
        votes = np.bincount(self.text)
        checked = np.bincount(self.worker, votes[self.text] >= _VOTES_FOR_A_MAJORITY)
        known = np.bincount(self.text, checked[self.worker] >= _VOTES_TO_KNOW_A_WORKER)
        is_open = (votes < _VOTES_FOR_A_MAJORITY) | _tied(self.shares())
        return (votes == 1) | (is_open & (2 * known <= votes))

    def decided(self, belief: np.ndarray) -> pd.DataFrame:
        tied = _tied(belief)
        label = pd.Series(self.classes[belief.argmax(axis=1)])
        if tied.any():
            # NaN would turn whole numbers into floats, and a comparison with pd.NA would skip the ties.
            label = label.mask(tied, "") if is_string_dtype(label) else label.astype(object).mask(tied, None)
        decided = pd.DataFrame({"text_id": self.texts, "label": label})
        return decided.assign(confidence=belief.max(axis=1), votes=np.bincount(self.text), tied=tied)


def _tied(belief: np.ndarray) -> np.ndarray:
    return (belief > belief.max(axis=1, keepdims=True) - _TIE).sum(axis=1) > 1


def _numbered(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(values.cat.categories.dtype)
    return pd.factorize(values, sort=True)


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
