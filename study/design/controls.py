"""The control conditions: random words from a method's vocabulary, or its lists moved to other texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from study.design.wordlists import control_lists, shuffled_lists
from study.errors import UserError, listed
from study.methods.conditions import CONTROL, SHUFFLED, Condition, ConditionName
from study.methods.method import Method, digest

# Lists from a file show only the words that they happen to use, so two of one vocabulary differ a little.
_LEAST_SHARED = 0.9


@dataclass(frozen=True)
class Control:
    condition: Condition
    words: Sequence[str] = ()  # none for `shuffled`

    def lists(self, by_method: Mapping[str, pd.DataFrame], rng: np.random.Generator) -> pd.DataFrame:
        served = pd.concat(by_method[name] for name in self.condition.serves)
        if not self.words:
            return shuffled_lists(self.condition.name, served, rng)
        lengths = served.groupby("text_id")["rank"].max().to_dict()
        return control_lists(self.condition.name, lengths, self.words, rng)


def names_a_control(name: str) -> bool:
    return ConditionName.parse(name).base in (CONTROL, SHUFFLED)


def controls_named(name: str, methods: Mapping[str, Method]) -> list[Control]:
    """A bare `control` stands for one control for each vocabulary, named after its first method."""
    parsed = ConditionName.parse(name)
    if parsed.variant and parsed.variant not in methods:
        raise UserError(f"{name} refers to none of the other conditions ({listed(methods)}).")
    if parsed.base == SHUFFLED:
        source = methods[parsed.variant or next(iter(methods))].condition
        fingerprint = digest([source.name, source.fingerprint])
        return [Control(Condition(name, fingerprint=fingerprint, kind=SHUFFLED, serves=(source.name,)))]
    groups = _vocabulary_groups(methods)
    if parsed.variant:
        return [_random_words(name, group, methods) for group in groups if parsed.variant in group]
    return [
        _random_words(f"{CONTROL}:{group[0]}" if len(groups) > 1 else name, group, methods)
        for group in groups
    ]


def _vocabulary_groups(methods: Mapping[str, Method]) -> list[list[str]]:
    vocabularies = {name: set(method.feature_words) for name, method in methods.items()}
    groups: list[list[str]] = []
    for name in methods:
        for group in groups:
            members = [vocabularies[member] for member in (*group, name)]
            if len(set.intersection(*members)) >= _LEAST_SHARED * max(map(len, members)):
                group.append(name)
                break
        else:
            groups.append([name])
    return groups


def _random_words(name: str, group: Sequence[str], methods: Mapping[str, Method]) -> Control:
    shared = set.intersection(*(set(methods[member].feature_words) for member in group))
    words = [word for word in methods[group[0]].feature_words if word in shared]
    condition = Condition(
        name, fingerprint=digest(words), kind=CONTROL, serves=tuple(group), vocabulary=len(words)
    )
    return Control(condition, words)
