"""The conditions of one design: its methods, and the controls that are derived from them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from study.corpus.cleaning import duplicate_key, masked
from study.design.context import DesignContext
from study.design.sampling import alternating
from study.design.wordlists import (
    check_condition_names,
    choose_donors,
    control_lists,
    distinct_share,
    method_lists,
    shuffled_lists,
)
from study.design.workload import RoundShape
from study.errors import UserError, listed
from study.folder.training_facts import read_training_facts
from study.methods.conditions import CONTROL, LOOKUP, SHUFFLED, Condition, ConditionName
from study.methods.method import Method, digest, has_list
from study.methods.model_names import ModelName, Preset

# Lists from a file show only the words that they happen to use, so two of one vocabulary differ a little.
_LEAST_SHARED = 0.9
PAPER_CONDITIONS = (ModelName.SEEDED_DBOW.value, ModelName.SEEDED_DM.value, CONTROL)
DEFAULT_CONDITIONS = (ModelName.SEEDED_DBOW.value, ModelName.SEEDED_DM.value, LOOKUP, SHUFFLED, CONTROL)
_TEXTS_SURVEYED = 100


@dataclass(frozen=True)
class Control:
    condition: Condition
    words: Sequence[str] = ()  # none for `shuffled`

    def lists(
        self, by_method: Mapping[str, pd.DataFrame], donors: Mapping[str, str], rng: np.random.Generator
    ) -> pd.DataFrame:
        """For the texts that have a donor."""
        served = pd.concat(by_method[name] for name in self.condition.serves)
        if not self.words:
            return shuffled_lists(self.condition.name, served, donors)
        lengths = served.groupby("text_id")["rank"].max()[list(donors)].to_dict()
        return control_lists(self.condition.name, lengths, self.words, rng)


def controls_named(name: str, methods: Mapping[str, Method]) -> list[Control]:
    """A bare `shuffled` stands for one control for each method, and `control` for one for each vocabulary."""
    parsed = ConditionName.parse(name)
    if parsed.variant and parsed.variant not in methods:
        raise UserError(f"{name} refers to none of the other conditions ({listed(methods)}).")
    if parsed.base == SHUFFLED:
        sources = [parsed.variant] if parsed.variant else list(methods)
        return [_shuffled(f"{SHUFFLED}:{one}" if len(sources) > 1 else name, methods[one]) for one in sources]
    groups = _vocabulary_groups(methods)
    if parsed.variant:
        return [_random_words(name, group, methods) for group in groups if parsed.variant in group]
    return [
        _random_words(f"{CONTROL}:{group[0]}" if len(groups) > 1 else name, group, methods)
        for group in groups
    ]


def _shuffled(name: str, method: Method) -> Control:
    source = method.condition
    fingerprint = digest([source.name, source.fingerprint])
    return Control(Condition(name, fingerprint=fingerprint, kind=SHUFFLED, serves=(source.name,)))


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


class Lineup:
    def __init__(self, context: DesignContext) -> None:
        offered = {method.condition.name: method for method in context.request.supplied}
        asked = _asked_names(context, list(offered))
        check_condition_names(asked)
        self.methods: dict[str, Method] = {
            name: offered.get(name) or context.open_method(name)
            for name in asked
            if name in offered or ConditionName.parse(name).base not in (CONTROL, SHUFFLED)
        }
        if not self.methods:
            raise UserError(
                "--conditions needs a model, lookup or a method of your own beside control and shuffled."
            )
        self.controls: dict[str, Control] = {}
        names: list[str] = []
        for name in asked:
            derived = [] if name in self.methods else controls_named(name, self.methods)
            self.controls |= {control.condition.name: control for control in derived}
            names += [control.condition.name for control in derived] or [name]
        kept = {name: one.condition for name, one in (self.methods | self.controls).items()}
        self.conditions = [kept[name] for name in dict.fromkeys(names)]
        self.shuffles = any(condition.kind == SHUFFLED for condition in self.conditions)
        self.shape = replace(
            RoundShape.of(self.conditions, context.request.contrasts(self.conditions)),
            layout=context.request.layout,
            control_share=context.study.settings.design.control_share,
        )
        own_length = max(method.list_length or 0 for method in self.methods.values())
        self._length = own_length or context.study.settings.design.words

    def with_lists(self, candidates: pd.DataFrame, count: int) -> pd.DataFrame:
        """The first candidates that every method has a list for: at least `count`, if there are so many."""
        usable, tried, step = candidates.head(0), 0, count + count // 5 + 20
        # A text with no known word has no list, so more are tried than are needed.
        while len(usable) < 1.1 * count and tried < len(candidates):
            batch = candidates.iloc[tried : tried + step]
            for method in self.methods.values():
                batch = batch[has_list(method.corpus_weights(batch))] if len(batch) else batch
            usable, tried, step = pd.concat([usable, batch]), tried + step, 2 * step
        # Texts that differ only in what is masked are copies to a judge.
        return alternating(usable[~usable["text"].map(lambda text: duplicate_key(masked(text))).duplicated()])

    def lists(self, texts: pd.DataFrame, spare: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Every condition's list for each of `texts`. The `spare` texts lend theirs as shuffled ones."""
        pool, judged = pd.concat([texts, spare]), set(texts["text_id"])
        lists = {name: method_lists(method, pool, self._length) for name, method in self.methods.items()}
        own = pd.concat(lists.values())
        lengths = own.groupby(["text_id", "condition"]).size().groupby("text_id").min()
        ids = texts["text_id"].tolist()
        donors = choose_donors(lengths, judged, rng) if self.shuffles else dict(zip(ids, ids, strict=True))
        controls = [control.lists(lists, donors, rng) for control in self.controls.values()]
        return pd.concat([own[own["text_id"].isin(judged)], *controls], ignore_index=True)

    def in_turns(self, lists: pd.DataFrame, text_ids: Sequence[str], per_text: int) -> pd.DataFrame:
        """The lists that are judged: the methods', and `per_text` controls of each text in turn."""
        turn = lists["text_id"].map({text_id: n * per_text for n, text_id in enumerate(text_ids)})
        place = lists["condition"].map({name: n for n, name in enumerate(self.controls)}).astype(float)
        return lists[place.isna() | ((place - turn) % len(self.controls) < per_text)]

    def surveyed_shape(self, candidates: pd.DataFrame) -> RoundShape:
        """The shape, with the overlap that the lists have on some of these texts."""
        texts = self.with_lists(candidates, _TEXTS_SURVEYED)
        if len(texts) < 2:
            return self.shape
        lists = self.lists(texts, texts.head(0), np.random.default_rng(0))
        return replace(self.shape, distinct_share=distinct_share(lists))


def split_names(names: str) -> list[str]:
    """The names in --conditions, also as a Japanese keyboard separates them."""
    return [name.strip() for name in re.split("[,，、]", names) if name.strip()]


def _asked_names(context: DesignContext, offered: Sequence[str]) -> list[str]:
    """What the user brought is in the design, unless --conditions chooses among it."""
    named = list(dict.fromkeys(context.request.conditions))
    if named:
        return named if set(named) & set(offered) else [*offered, *named]
    if offered:
        return list(dict.fromkeys([*offered, *(f"{SHUFFLED}:{name}" for name in offered), CONTROL]))
    training = read_training_facts(context.study)
    if training is None:
        raise UserError(
            f"{context.study.path} has no trained model. Run `legivec train` first, or judge what needs no "
            "training: --conditions lookup,shuffled,control (or encoder), --scores or --lists."
        )
    return list(PAPER_CONDITIONS if training.settings.preset is Preset.PAPER else DEFAULT_CONDITIONS)
