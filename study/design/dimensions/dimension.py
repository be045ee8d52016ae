"""A dimension as its words, wherever they came from, and the choice of its intruder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from study.methods.conditions import Condition
from study.text.folding import match_key


@dataclass(frozen=True)
class Dimension:
    top_words: Sequence[str]
    ranks_low: Callable[[str], bool]  # for a top word of another dimension of the same method


@dataclass(frozen=True)
class Dimensions:
    """One method's dimensions. There may be thousands, so a dimension's words are found on request."""

    condition: Condition
    names: Sequence[str]
    find: Callable[[int], Dimension | None]  # by position; None if it has too few words


def choose_intruders(dimensions: Sequence[Dimension], rng: np.random.Generator) -> Iterator[str | None]:
    """For each, a word that ranks low there and is a top word of another, or None if no word does both.

    Intruders come from the top words so that they are no rarer than the words around them. Each is used
    once while others are left, since a word that kept intruding would be learnt.
    """
    candidates = sorted({word for dimension in dimensions for word in dimension.top_words})
    queue = [candidates[place] for place in rng.permutation(len(candidates))]
    for dimension in dimensions:
        shown = set(map(match_key, dimension.top_words))
        fitting = (word for word in queue if dimension.ranks_low(word) and match_key(word) not in shown)
        if intruder := next(fitting, None):
            queue.remove(intruder)
            queue.append(intruder)
        yield intruder
