"""The conditions of one design: its methods, and the controls that are derived from them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from study.corpus.cleaning import duplicate_key, masked
from study.design.context import DesignContext
from study.design.sampling import alternating
from study.design.wordlists import choose_donors, distinct_share, donor_ring, method_lists, random_lists
from study.design.workload import RoundShape
from study.errors import UserError, listed
from study.folder.training_facts import read_training_facts
from study.methods.conditions import CONTROL, LOOKUP, SHUFFLED, Condition, ConditionName
from study.methods.method import Method, digest, has_list
from study.methods.model_names import ModelName, Preset
from study.records import Layout

# Lists from a file show only the words that they happen to use, so two of one vocabulary differ a little.
_LEAST_SHARED = 0.9
PAPER_CONDITIONS = (ModelName.SEEDED_DBOW.value, ModelName.SEEDED_DM.value, CONTROL)
DEFAULT_CONDITIONS = (ModelName.SEEDED_DBOW.value, ModelName.SEEDED_DM.value, LOOKUP, SHUFFLED, CONTROL)
_TEXTS_SURVEYED = 100


def controls_named(name: str, methods: Mapping[str, Method]) -> list[Condition]:
    """A bare `shuffled` stands for one control for each method, and `control` for one for each vocabulary."""
    kind, variant = astuple(ConditionName.parse(name))
    if variant and variant not in methods:
        raise UserError(f"{name} refers to none of the other conditions ({listed(methods)}).")
    groups = [[one] for one in methods] if kind == SHUFFLED else _vocabulary_groups(methods)
    groups = [group for group in groups if not variant or variant in group]
    controls = []
    for first, *others in groups:
        words = _shared_words([first, *others], methods) if kind == CONTROL else []
        fingerprint = digest(words or [first, methods[first].condition.fingerprint])
        own_name = f"{kind}:{first}" if len(groups) > 1 else name
        control = Condition(own_name, kind=kind, serves=(first, *others), vocabulary=len(words))
        controls.append(replace(control, fingerprint=fingerprint))
    return controls


def _vocabulary_groups(methods: Mapping[str, Method]) -> list[list[str]]:
    groups: list[list[str]] = []
    for name in methods:
        for group in groups:
            most = max(len(methods[member].feature_words) for member in (*group, name))
            if len(_shared_words([*group, name], methods)) >= _LEAST_SHARED * most:
                group.append(name)
                break
        else:
            groups.append([name])
    return groups


def _shared_words(group: Sequence[str], methods: Mapping[str, Method]) -> list[str]:
    shared = set.intersection(*(set(methods[member].feature_words) for member in group))
    return [word for word in methods[group[0]].feature_words if word in shared]


class Lineup:
    def __init__(self, context: DesignContext) -> None:
        request = context.request
        asked = request.condition_names(() if request.conditions else _default_names(context))
        self.methods: dict[str, Method] = {
            name: context.method(name)
            for name in asked
            if name in request.brought or ConditionName.parse(name).base not in (CONTROL, SHUFFLED)
        }
        if not self.methods:
            raise UserError(
                "--conditions needs a model, lookup or a method of your own beside control and shuffled."
            )
        conditions: list[Condition] = []
        for name in asked:
            is_method = name in self.methods
            conditions += [self.methods[name].condition] if is_method else controls_named(name, self.methods)
        self.conditions = list({condition.name: condition for condition in conditions}.values())
        self.controls = [condition for condition in self.conditions if condition.name not in self.methods]
        self.shuffles = any(condition.kind == SHUFFLED for condition in self.conditions)
        self.shape = request.shape(self.conditions, context.study.settings.design)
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
        lengths = own.groupby(["text_id", "condition"]).size().unstack()
        ring = donor_ring(lengths.min(axis=1), judged, rng) if self.shuffles else texts["text_id"].tolist()
        ids = [text for text in ring if text in judged]
        tables = [own[own["text_id"].isin(judged)]]
        for control in self.controls:
            served = pd.concat(lists[name] for name in control.serves)
            if control.kind == SHUFFLED:
                # The list layout cuts a text's lists to one length. The pooled one must match them instead.
                is_pooled = self.shape.layout is Layout.POOLED
                donors = choose_donors(ring, lengths[control.serves[0]].to_dict() if is_pooled else {})
                pairs = pd.DataFrame({"taker": ids, "text_id": [donors[text] for text in ids]})
                table = pairs.merge(served).drop(columns="text_id").rename(columns={"taker": "text_id"})
            else:
                sizes = served.groupby("text_id")["rank"].max()[ids].to_dict()
                table = random_lists(sizes, _shared_words(control.serves, self.methods), rng)
            tables.append(table.assign(condition=control.name))
        return pd.concat(tables, ignore_index=True)

    def in_turns(self, lists: pd.DataFrame, text_ids: Sequence[str], per_text: int) -> pd.DataFrame:
        """The lists that are judged: the methods', and `per_text` controls of each text in turn."""
        turn = lists["text_id"].map({text_id: n * per_text for n, text_id in enumerate(text_ids)})
        place = lists["condition"].map({one.name: n for n, one in enumerate(self.controls)}).astype(float)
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


def _default_names(context: DesignContext) -> list[str]:
    if brought := context.request.brought:
        return [*brought, *(f"{SHUFFLED}:{name}" for name in brought), CONTROL]
    training = read_training_facts(context.study)
    if training is None:
        raise UserError(
            f"{context.study.path} has no trained model. Run `legivec train` first, or judge what needs no "
            "training: --conditions lookup,shuffled,control (or encoder), --scores or --lists."
        )
    return list(PAPER_CONDITIONS if training.settings.preset is Preset.PAPER else DEFAULT_CONDITIONS)
