"""The conditions of one design: its methods, and the controls that are derived from them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from study.design.context import DesignContext
from study.design.controls import Control, controls_named, names_a_control
from study.design.sampling import alternating
from study.design.wordlists import check_condition_names, method_lists
from study.errors import UserError
from study.folder.training_facts import read_training_facts
from study.methods.conditions import CONTROL, LOOKUP
from study.methods.method import Method, has_list
from study.methods.model_names import ModelName, Preset

PAPER_CONDITIONS = (ModelName.SEEDED_DBOW.value, ModelName.SEEDED_DM.value, CONTROL)
DEFAULT_CONDITIONS = (ModelName.SEEDED_DBOW.value, ModelName.SEEDED_DM.value, LOOKUP, CONTROL)


class Lineup:
    def __init__(self, context: DesignContext) -> None:
        offered = {method.condition.name: method for method in context.request.supplied}
        asked = _asked_names(context, list(offered))
        check_condition_names(asked)
        self.methods: dict[str, Method] = {
            name: offered.get(name) or context.open_method(name)
            for name in asked
            if name in offered or not names_a_control(name)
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
        self.names = list(dict.fromkeys(names))
        own_length = max(method.list_length or 0 for method in self.methods.values())
        self._length = own_length or context.study.settings.design.words

    def first_with_lists(self, candidates: pd.DataFrame, count: int) -> pd.DataFrame:
        """The first `count` candidates that every method has a list for, balanced by polarity."""
        usable, tried, step = candidates.head(0), 0, 2 * count + 20
        # A text with no known word has no list, so more are tried than are needed.
        while len(usable) < 1.5 * count and tried < len(candidates):
            batch = candidates.iloc[tried : tried + step]
            for method in self.methods.values():
                batch = batch[has_list(method.corpus_weights(batch))] if len(batch) else batch
            usable, tried, step = pd.concat([usable, batch]), tried + step, 2 * step
        return alternating(usable).head(count)

    def lists(self, texts: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        lists = {name: method_lists(method, texts, self._length) for name, method in self.methods.items()}
        controls = [control.lists(lists, rng) for control in self.controls.values()]
        return pd.concat([*lists.values(), *controls], ignore_index=True)


def split_names(names: str) -> list[str]:
    """The names in --conditions, also as a Japanese keyboard separates them."""
    return [name.strip() for name in re.split("[,，、]", names) if name.strip()]


def _asked_names(context: DesignContext, offered: Sequence[str]) -> list[str]:
    """What the user brought is in the design, unless --conditions chooses among it."""
    named = list(dict.fromkeys(context.request.conditions))
    if named:
        return named if set(named) & set(offered) else [*offered, *named]
    if offered:
        return list(dict.fromkeys([*offered, CONTROL]))
    training = read_training_facts(context.study)
    if training is None:
        raise UserError(
            f"{context.study.path} has no trained model. Run `legivec train` first, or judge what needs no "
            "training: --conditions lookup,control, --conditions encoder,control, --scores or --lists."
        )
    return list(PAPER_CONDITIONS if training.settings.preset is Preset.PAPER else DEFAULT_CONDITIONS)
