"""What a study's results/ folder holds: one JSON table a file."""

from enum import StrEnum


class Result(StrEnum):
    """A stored table. The value is its file's name, without `.json`."""

    TRAINING = "training"  # the settings and sizes of the models
    POLARITY = "polarity"  # a predicted sentiment for every text
    PREDICTIONS = "predictions"  # of the test texts; the part `round-N` is that of a round, as it was frozen
    DEV_PREDICTIONS = "dev-predictions"  # of the dev texts, learnt from the train split alone
    SCORED_LABELS = "scored-labels"  # a fingerprint of the labels that the scores were computed from
    CORRELATION_WORDS = "correlation-words"  # each word's own correlation
    CORRELATIONS = "correlations"
    TRADEOFF = "tradeoff"
    SIMILARITY = "similarity"
    TUNING = "tuning"  # the latest search; each search also has a part of its own, to resume from
    SUMMED = "summed"
    LABELS_BEFORE_VOTES = "labels-before-votes"  # the user's own labels, where votes replaced them


# The command that makes a result again. Any other result is the only copy of what it holds.
_REMADE_BY = {
    Result.TRAINING: "train",
    Result.POLARITY: "train",
    Result.PREDICTIONS: "train",
    Result.SCORED_LABELS: "train",
    Result.DEV_PREDICTIONS: "evaluate",
    Result.CORRELATION_WORDS: "evaluate",
    Result.CORRELATIONS: "evaluate",
    Result.TRADEOFF: "evaluate",
    Result.SIMILARITY: "evaluate",
    Result.TUNING: "evaluate",
    Result.SUMMED: "evaluate",
}
_ROUND = "round-"

# These describe the stored models, so they go when the models are replaced.
ABOUT_THE_MODELS = (
    Result.PREDICTIONS,
    Result.POLARITY,
    Result.TRAINING,
    Result.DEV_PREDICTIONS,
    Result.CORRELATION_WORDS,
    Result.CORRELATIONS,
    Result.TRADEOFF,
    Result.SIMILARITY,
)


def file_name(result: Result, part: str = "") -> str:
    return f"{result}-{part}.json" if part else f"{result}.json"


def advice_on_damage(result: Result, part: str = "") -> str:
    if result in _REMADE_BY and not part.startswith(_ROUND):
        return f"Delete it and run `legivec {_REMADE_BY[result]}` again."
    return "It cannot be made again, so keep it and restore it from a copy of the study."
