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


def advice_on_damage(result: Result, part: str = "") -> str:
    if result == Result.LABELS_BEFORE_VOTES or part.startswith("round-"):
        return "It cannot be made again, so keep it and restore it from a copy of the study."
    is_from_training = result in (Result.TRAINING, Result.POLARITY, Result.PREDICTIONS, Result.SCORED_LABELS)
    return f"Delete it and run `legivec {'train' if is_from_training else 'evaluate'}` again."
