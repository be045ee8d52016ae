"""What the page is sent about one text: its feature words, and for a single word its neighbours."""

import numpy as np

from embeddings.axes.opening import DEFAULT_MODEL, offered_methods
from embeddings.axes.space import Space
from embeddings.readouts.rankings import FeatureWord
from embeddings.readouts.reader import open_reader
from study.errors import UserError
from study.methods.method import NO_COLUMN, top_columns
from study.wording import worker_translator

BARS = 10
DRIVERS = 4
NEIGHBOURS = 10
_LONGEST_PHRASE = 40  # characters
_MOST_TOKENS = 2


def read_typed(space: Space, text: str) -> dict[str, object]:
    if space.reader:
        [explained] = space.reader.explain([text], BARS, DRIVERS)
        return _reading(space, text, list(explained.words), unknown=explained.unknown[:BARS])
    if not text.strip():
        return _reading(space, text, [])
    try:
        weights = space.method.weights([text])
    except UserError as error:  # a stored matrix knows only the corpus
        return _reading(space, text, [], refusal=str(error))
    [columns] = top_columns(weights, BARS)
    return _reading(space, text, _bars(space, columns, [weights[0, column] for column in columns]))


def read_row(space: Space, row: int) -> dict[str, object]:
    [[_, text]] = space.texts.records(np.array([row]))
    if space.reader:
        return read_typed(space, text)
    return _reading(
        space, text, _bars(space, space.weights.lists[row], space.weights.list_weights[row].tolist())
    )


def word_neighbours(space: Space, typed: str) -> list[str]:
    """From the method's own word vectors or, if it has none, from the study's default model."""
    study, typed = space.study, typed.strip()
    if not 0 < len(typed) <= _LONGEST_PHRASE or not (space.reader or DEFAULT_MODEL in offered_methods(study)):
        return []
    reader = space.reader or open_reader(study)
    if len(reader.model.tokenizer.tokens(typed)) > _MOST_TOKENS:
        return []
    return [word.replace("_", " ") for word, _ in reader.neighbours(typed, NEIGHBOURS)]


def _bars(space: Space, columns: np.ndarray, weights: list[float]) -> list[FeatureWord]:
    names, pairs = space.feature_words.names, zip(columns.tolist(), weights, strict=True)
    return [FeatureWord(names[column], float(weight)) for column, weight in pairs if column != NO_COLUMN]


def _reading(space: Space, text: str, bars: list[FeatureWord], **more: object) -> dict[str, object]:
    direction = worker_translator(space.study).direction_of(text)
    return {"text": text, "direction": direction, "bars": bars, "unknown": (), **more}
