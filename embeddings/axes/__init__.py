"""Conceptual axes: a corpus ranked along a feature word, or a weighted combination of them."""

from collections.abc import Collection, Mapping
from numbers import Integral

import pandas as pd

from embeddings.axes.expression import Axis
from embeddings.axes.space import chosen_method, highest, open_space
from embeddings.axes.texts import SENTIMENTS
from study.errors import UserError
from study.folder import Study, StudyOrPath
from study.text.folding import match_key


def rank_texts(
    study: StudyOrPath,
    axis: Axis,
    *,
    top: int | None = 20,
    sentiment: str | Collection[str] = (),
    containing: str | Collection[str] = "",
    where: Mapping[str, object] | None = None,
    lowest: bool = False,
    model: str | None = None,
    readout: str | None = None,
) -> pd.DataFrame:
    """The texts of a study that lie furthest along an axis.

    Args:
        study: A study, or its folder.
        axis: "food", "food + 0.5*drink - price", or {"food": 1, "price": -1}.
        top: How many texts; None for all.
        sentiment: One or several of positive, negative, neutral and other; all if empty.
        containing: Words that a text must hold: `rain "bus stop" cancel* -snow`, or a list of such terms.
        where: For any of the corpus's other columns, the value or values to keep: {"brand": ["A", "B"]}.
        lowest: Start from the other end of the axis.
        model: The method: a seeded model, "lookup", "encoder" or the name of a matrix of your own.
            By default "seeded-dbow:blended", once it is trained.
        readout: How a model is read, in place of a name after a colon.

    Returns:
        A row per text: rank, text_id, score (standard deviations from the corpus's mean), sentiment,
        predicted (1 if that is a prediction and not a label) and text. Copies count once, and texts
        without any weight are left out.

    >>> table = legivec.rank_texts("my-study", "food - 0.5*money", top=3, sentiment="negative")
    >>> table["rank"].tolist(), set(table["sentiment"])
    ([1, 2, 3], {'negative'})
    """
    if top is not None and not (isinstance(top, Integral) and top >= 1):
        raise UserError(f"top must be a whole number from 1, or None for all texts, not {top!r}.")
    study = Study.of(study)
    space = open_space(study, chosen_method(study, model, readout))
    scores = space.scores(space.feature_words.terms(axis))
    if not isinstance(where, Mapping | None):
        raise UserError(f'Write `where` as {{"brand": "Acme"}}, not as {where!r:.40}.')
    sentiments = match_key(" ".join(_strings(sentiment))).replace(",", " ").split()
    values = {str(column): _strings(given) for column, given in (where or {}).items()}
    rows = space.matching(sentiments or SENTIMENTS, " ".join(_strings(containing)), values)
    return space.table(highest(-scores if lowest else scores, rows, top), score=scores)


def _strings(given: object) -> list[str]:
    """From one value, several or None."""
    if isinstance(given, Collection) and not isinstance(given, str):
        return list(map(str, given))
    return [] if given is None else [str(given)]
