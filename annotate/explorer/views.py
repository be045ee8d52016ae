"""What the page is sent: for a query its ranking, map and sentiment mix, and for a text its feature words."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from werkzeug.datastructures import MultiDict

from embeddings.axes.columns import parse_where
from embeddings.axes.expression import QueryError
from embeddings.axes.space import LIST_LENGTH, Space, highest, offered_methods, weighted_lists
from embeddings.axes.texts import SENTIMENTS
from embeddings.readouts.rankings import FeatureWord
from embeddings.readouts.reader import open_reader
from study.errors import UserError
from study.methods.method import NO_COLUMN
from study.methods.model_names import SHOWN
from study.wording import worker_translator

PAGE = 50
MIX_TOP = 100
MAX_POINTS = 3000
EXTREME_POINTS = 5  # at each end of each axis
CELLS = 32  # along each axis, for judging how crowded a place is
LISTED_CHARACTERS = 600
TIP_CHARACTERS = 200
DRIVERS = 4
NEIGHBOURS = 10
_LONGEST_PHRASE = 40  # characters
_MOST_TOKENS = 2


class Selection:
    """The texts that a query in the page's address asks for."""

    def __init__(self, space: Space, query: MultiDict[str, str]) -> None:
        self.space, self.lowest_first = space, "lowest" in query
        self.x, self.y = self._scores(query.getlist("x")), self._scores(query.getlist("y"))
        self.has_y = any(query.getlist("y"))
        sentiments = set(SENTIMENTS) - set(query.getlist("without"))
        rows = space.matching(sentiments, query.get("containing", ""), parse_where(query.getlist("where")))
        # The map has the matching rows, and the ranking those of the map's area, drawn or not.
        self.matching = self.selected = rows if any(query.getlist("x")) else rows[:0]
        if area := query.getlist("area", type=float):
            if len(area) != 4:
                raise QueryError(
                    "The area in the address needs four numbers. Open the explorer's link again."
                )
            (left, right, bottom, top), x, y = area, self.x[self.matching], self.y[self.matching]
            self.selected = self.matching[(left <= x) & (x <= right) & (bottom <= y) & (y <= top)]

    def ranked(self, count: int | None = None) -> np.ndarray:
        return highest(-self.x if self.lowest_first else self.x, self.selected, count)

    def page(self, skip: int = 0) -> dict[str, object]:
        rows = self.ranked(skip + PAGE)[skip:]
        return {"selected": len(self.selected), "texts": self._shown(rows, LISTED_CHARACTERS)}

    def view(self) -> dict[str, object]:
        groups = [self.ranked(MIX_TOP)] if len(self.selected) > MIX_TOP else []
        return {
            **self.page(),
            "total": int(np.count_nonzero(self.space.usable)),
            "matching": len(self.matching),
            "points": self._shown(self._plotted(), TIP_CHARACTERS) if self.has_y else [],
            "mixes": [self._mix(rows) for rows in (*groups, self.selected) if len(rows)],
        }

    def table(self) -> pd.DataFrame:
        second = {"vertical_score": self.y} if self.has_y else {}
        return self.space.table(self.ranked(), score=self.x, **second)

    def _scores(self, axis: list[str]) -> np.ndarray:
        terms = [term for typed in axis for term in self.space.feature_words.terms(typed)]
        return self.space.scores(terms) if any(axis) else np.zeros(len(self.space.usable), np.float32)

    def _plotted(self) -> np.ndarray:
        """A plain sample would miss the few texts that are about a concept, so crowds are thinned most."""
        rows = self.matching
        if len(rows) <= MAX_POINTS:
            return rows
        ends = [highest(scores, rows, EXTREME_POINTS) for scores in (self.x, -self.x, self.y, -self.y)]
        cells = _cells(self.x[rows]) * (CELLS + 1) + _cells(self.y[rows])
        luck = np.random.default_rng(0).random(len(self.x), np.float32)
        luck[rows] *= -np.sqrt(np.bincount(cells))[cells]
        sample = highest(luck, rows, MAX_POINTS - 4 * EXTREME_POINTS)
        return np.unique(np.concatenate([*ends, sample]))

    def _mix(self, rows: np.ndarray) -> list[tuple[str, int]]:
        counts = np.bincount(self.space.texts.sentiments[rows]).tolist()
        return [(SENTIMENTS[code], count) for code, count in enumerate(counts) if count]

    def _shown(self, rows: np.ndarray, longest: int) -> list[dict[str, object]]:
        texts, direction_of = self.space.texts, worker_translator(self.space.study).direction_of
        columns = (rows, self.x[rows], self.y[rows], texts.sentiments[rows], texts.predicted[rows])
        return [
            {
                "id": text_id,
                "text": text if len(text) <= longest else text[:longest] + "…",
                "direction": direction_of(text[:longest]),
                "row": row,
                "x": round(x, 3),
                "y": round(y, 3),
                "sentiment": SENTIMENTS[code],
                "predicted": predicted,
            }
            for (text_id, text), row, x, y, code, predicted in zip(
                texts.records(rows), *(column.tolist() for column in columns), strict=True
            )
        ]


def _cells(scores: np.ndarray) -> np.ndarray:
    return ((scores - scores.min()) * (CELLS / (np.ptp(scores) or 1))).astype(np.intp)


def read_text(space: Space, text: str, row: int | None = None) -> Mapping[str, object]:
    """The feature words of a typed text, or else of a row of the corpus."""
    neighbours = word_neighbours(space, text)
    if row is not None:
        [[_, text]] = space.texts.records(np.array([row]))
    direction = worker_translator(space.study).direction_of(text)
    reading = {"text": text, "direction": direction, "neighbours": neighbours, "bars": [], "unknown": []}
    if not text.strip():
        return reading
    if space.reader:
        [explained] = space.reader.explain([text], LIST_LENGTH, DRIVERS)
        return reading | {"bars": explained.words, "unknown": explained.unknown[:LIST_LENGTH]}
    if row is not None:
        original = space.texts.originals[row]
        columns, weights = space.weights.lists[original], space.weights.list_weights[original]
    else:
        try:
            [columns], [weights] = weighted_lists(space.method.weights([text]))
        except UserError:  # a stored matrix knows only the corpus
            return reading | {"refused": True}
    names, listed = space.feature_words.names, zip(columns, weights.tolist(), strict=True)
    bars = [FeatureWord(names[column], weight) for column, weight in listed if column != NO_COLUMN]
    return reading | {"bars": bars}


def word_neighbours(space: Space, typed: str) -> list[str]:
    """From the method's own word vectors or, if it has none, from the study's default model."""
    study, typed = space.study, typed.strip()
    if not 0 < len(typed) <= _LONGEST_PHRASE or not (space.reader or SHOWN in offered_methods(study)):
        return []
    reader = space.reader or open_reader(study)
    if len(reader.model.tokenizer.tokens(typed)) > _MOST_TOKENS:
        return []
    return [word.replace("_", " ") for word, _ in reader.neighbours(typed, NEIGHBOURS)]
