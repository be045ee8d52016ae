"""Whether the stored scores still belong to the corpus's labels, which votes can change at any time."""

import hashlib
import json

import pandas as pd

from study.folder import Study
from study.folder.results import Result

FROM_THE_LABELS = (
    Result.PREDICTIONS,
    Result.DEV_PREDICTIONS,
    Result.POLARITY,
    Result.TRADEOFF,
    Result.TUNING,
    Result.SUMMED,
)


def record_scored_labels(study: Study, corpus: pd.DataFrame) -> None:
    """Note that the results in FROM_THE_LABELS now belong to this corpus's labels."""
    study.write_result(Result.SCORED_LABELS, pd.DataFrame({"fingerprint": [labels_digest(corpus)]}))


def scores_are_stale(study: Study, corpus: pd.DataFrame | None = None) -> bool:
    """Whether labels have changed since the results in FROM_THE_LABELS were computed."""
    if (recorded := study.read_result(Result.SCORED_LABELS)) is None:
        return False
    return recorded["fingerprint"].tolist() != [labels_digest(study.corpus() if corpus is None else corpus)]


def labels_digest(corpus: pd.DataFrame) -> str:
    labelled = [corpus["label"].tolist(), corpus["split"].tolist()]
    return hashlib.sha256(json.dumps(labelled).encode()).hexdigest()[:16]
