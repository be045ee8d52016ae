"""Conceptual axes: a corpus ranked along a feature word, or a weighted combination of them.

rank_texts("my-study", "food - 0.5*price", sentiment="negative", containing="lunch")
"""

from __future__ import annotations

from collections.abc import Collection
from os import PathLike
from typing import TYPE_CHECKING

from embeddings.axes.expression import Axis
from embeddings.axes.opening import DEFAULT_MODEL, open_space
from embeddings.axes.space import highest
from embeddings.axes.texts import SENTIMENTS
from study.errors import UserError
from study.folder import Study

if TYPE_CHECKING:
    import pandas as pd


def rank_texts(
    study: Study | str | PathLike[str],
    axis: Axis,
    *,
    top: int | None = 20,
    sentiment: str | Collection[str] = (),
    containing: str = "",
    lowest: bool = False,
    model: str = DEFAULT_MODEL,
    readout: str | None = None,
) -> pd.DataFrame:
    """The texts of a trained study that lie furthest along an axis.

    axis: "food", "food + 0.5*drink - price", or {"food": 1, "price": -1}.
    top: how many texts; None for all.
    sentiment: one or several of positive, negative, neutral and other; all if empty.
    containing: words that a text must hold: `rain "bus stop" cancel* -snow`.

    Columns: rank, text_id, score (standard deviations from the corpus's mean), sentiment, predicted (1 if
    that is a prediction and not a label) and text. Copies and texts with no known word are left out.
    """
    if top is not None and top < 1:
        raise UserError(f"top must be at least 1, or None for all texts, not {top}.")
    space = open_space(study if isinstance(study, Study) else Study(study), model, readout)
    scores = space.scores(axis)
    names = [sentiment] if isinstance(sentiment, str) else sentiment
    rows = space.matching([name.strip().lower() for name in names if name] or SENTIMENTS, containing)
    return space.table(highest(-scores if lowest else scores, rows, top), score=scores)
