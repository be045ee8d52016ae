"""An axis as people write it: `food`, or `food + 0.5*drink - price`."""

import difflib
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from study.errors import UserError, listed
from study.text.folding import match_key

Axis = str | Mapping[str, float]
"""An expression, or a weight for each feature word."""

Term = tuple[int, float]
"""A feature word's column, and its weight."""

MINUS_SIGNS = "-−‐–—ー"  # a Japanese keyboard gives the last for the minus key
QUOTES = '"“”„«»「」『』'
_SIGN = re.compile(rf" ?[,、]? ?\+? ?([{MINUS_SIGNS}]?) ?")
_WEIGHT = re.compile(r"((?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?) ?[*×]? ?")
_SEPARATOR = re.compile(rf"[{MINUS_SIGNS}+,、]|$")
_UNKNOWN = re.compile(r"(?:[\d.]+ ?[*×])?(.*?)(?: ー|[-+−,、]|$)")


class QueryError(UserError):
    """Keeps its wording apart from its values, so that the explorer can translate it."""

    def __init__(self, wording: str, *values: object) -> None:
        super().__init__(wording.format(*values))
        self.wording, self.values = wording, values


class UnknownFeatureWord(QueryError):
    def __init__(self, typed: str, near: list[str]) -> None:
        advice = "Try: {1}." if near else "`legivec rank STUDY` lists them."
        wording = f'"{{0}}" is not a feature word. {advice} Combine them as in "a + 0.5*b - c".'
        super().__init__(wording, listed([typed]), listed(near))
        self.typed, self.near = typed, near


class FeatureWords:
    """A method's feature words, which may be phrases or sentences, as the terms of an axis.

    `related` gives the feature words that go with any other word.
    """

    def __init__(
        self, names: Sequence[str], related: Callable[[str], Iterable[str]] = lambda word: ()
    ) -> None:
        self.names, self._related = names, related
        self._exact = {name: column for column, name in enumerate(names)}
        self._columns = {_name_key(name): column for name, column in reversed(self._exact.items())}
        self._longest = max(map(len, self._columns), default=0)

    def terms(self, axis: Axis) -> list[Term]:
        if not isinstance(axis, str):
            return [(self._column(name), weight) for name, weight in _given_terms(axis)]
        # Two names may differ only in case, so one that is given exactly is taken as it is.
        weight, _, name = axis.partition("*")
        if name in self._exact and re.fullmatch(r"-?\d+(?:\.\d+)?", weight):
            return [(self._exact[name], float(weight))]
        if axis in self._exact:
            return [(self._exact[axis], 1)]
        expression, terms, place = _name_key(axis), [], 0
        while place < len(expression):
            term, place = self._next_term(expression, place)
            terms.append(term)
        return terms

    def nearest(self, typed: str, most: int = 5) -> list[str]:
        """The names that hold the word and those related in meaning; failing both, those spelt like it."""
        key = _name_key(typed)[:40]
        holding = [name for name in self._columns if key and re.search(rf"(?<![a-z]){re.escape(key)}", name)]
        related = list(self._related(key))
        alike = holding if holding or related else difflib.get_close_matches(key, self._columns)
        return list(dict.fromkeys([*(self.names[self._columns[name]] for name in alike), *related]))[:most]

    def _column(self, name: str) -> int:
        column = self._exact.get(name, self._columns.get(_name_key(name)))
        if column is None:
            raise UnknownFeatureWord(name, self.nearest(name))
        return column

    def _next_term(self, expression: str, place: int) -> tuple[Term, int]:
        """A name may itself hold a sign or a digit, so the longest that fits is taken."""
        sign = _SIGN.match(expression, place)
        assert sign  # it also matches nothing
        factor = -1.0 if sign[1] else 1.0
        readings = [(place, 1.0), (sign.end(), factor)]
        if weight := _WEIGHT.match(expression, sign.end()):
            readings.append((weight.end(), factor * float(weight[1])))
        for start, value in readings:
            ends = (found.start() for found in _SEPARATOR.finditer(expression, start))
            for end in reversed([end for end in ends if start < end <= start + self._longest + 1]):
                if (column := self._columns.get(expression[start:end].strip())) is not None:
                    return (column, value), end
        stray = _UNKNOWN.match(expression, sign.end())
        typed = (stray and stray[1].strip()) or expression[place:].strip()
        raise UnknownFeatureWord(typed, self.nearest(typed))


def axis_weights(terms: Iterable[Term]) -> dict[int, float]:
    """Weights by column, the largest being 1 or -1."""
    weights: dict[int, float] = {}
    for column, weight in terms:
        weights[column] = weights.get(column, 0) + weight
    if not (all(map(math.isfinite, weights.values())) and any(weights.values())):
        raise QueryError("An axis needs a feature word whose weight is a number other than 0.")
    largest = max(map(abs, weights.values()))
    return {column: weight / largest for column, weight in weights.items() if weight}


def _given_terms(axis: Mapping[str, float]) -> list[tuple[str, float]]:
    try:
        return [(str(name), float(weight)) for name, weight in axis.items()]
    except (AttributeError, TypeError, ValueError) as error:
        raise UserError('Write an axis as "food - 0.5*price" or as {"food": 1, "price": -0.5}.') from error


def _name_key(name: str) -> str:
    return " ".join(re.sub(f"[_{QUOTES}]", " ", match_key(name)).split())
