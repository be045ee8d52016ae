"""A round of word lists: the same texts under every condition."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from study.design.context import DesignContext, Draft
from study.design.diagnostics import find_collapse, round_facts
from study.design.items import shown_texts, task_items
from study.design.lineup import Lineup
from study.design.sampling import EarlierTexts, alternating, shuffled_texts
from study.design.wordlists import equal_lengths
from study.design.workload import MIN_ASSISTED_TEXTS, Workload, workload
from study.errors import UserError, listed, plural
from study.folder.results import Result
from study.folder.training_facts import read_training_facts
from study.methods.conditions import Condition
from study.methods.method import Method, has_list
from study.records import DIAGNOSED_TOP, NEUTRAL, Layout

# A smaller round is too small to show a collapse, so other texts are looked at as well.
_LEAST_TEXTS_DIAGNOSED = 200


def draft_list_round(context: DesignContext) -> Draft:
    study, request = context.study, context.request
    lineup, corpus, earlier = Lineup(context), study.corpus(), EarlierTexts(context)
    # Each round draws other control words.
    rng = np.random.default_rng([study.settings.design.seed, len(earlier.used)])
    supplied = [method for method in request.supplied if method in lineup.methods.values()]
    covered, notes = _covered(corpus, supplied)
    texts = shuffled_texts(covered, study.read_result(Result.POLARITY), rng)
    # Texts that the user brought or asked for are wanted even if they are predicted neutral.
    candidates = alternating(texts if supplied or request.same_texts else texts[texts["polarity"] != NEUTRAL])

    wanted = request.texts or len(earlier.repeated) or wanted_texts(context, len(lineup.names))
    chosen = lineup.first_with_lists(
        earlier.allowed(candidates, corpus), max(wanted, request.model_texts or 0)
    )
    earlier.require_texts(len(chosen), "with a list under every condition")
    for_people = _peoples_part(chosen["text_id"].tolist(), wanted, request.model_texts, earlier.repeated, rng)
    lists = lineup.lists(chosen, rng)
    if request.layout is Layout.LIST and len(even := equal_lengths(lists)) < len(lists):
        notes.append(_cut_note(even))
        lists = even
    shown = shown_texts(study, chosen)
    conditions = list(_described_conditions(context, lineup, lists, corpus))

    diagnosed = chosen if len(chosen) >= _LEAST_TEXTS_DIAGNOSED else candidates.head(_LEAST_TEXTS_DIAGNOSED)
    collapses = {
        name: find_collapse(method.corpus_weights(diagnosed), method.feature_words)
        for name, method in lineup.methods.items()
    }
    as_shown = chosen.assign(text=[shown[text_id].text for text_id in chosen["text_id"]])
    facts = round_facts(lists, conditions, as_shown, collapses, context.tokenizer())
    if any(condition.model for condition in conditions) and (training := read_training_facts(study)):
        facts = replace(facts, training=training.model_dump(mode="json"))

    load = fitted_workload(context, len(lineup.names), len(for_people))
    notes += [note for method in lineup.methods.values() if method not in supplied for note in method.notes]
    notes += earlier.notes(len(chosen), wanted)
    design = replace(request.design(load, conditions), facts=facts)
    items = task_items(lists, shown, request.layout)
    return Draft(
        design, load, [replace(item, model_only=item.text_id not in for_people) for item in items], notes
    )


def _peoples_part(
    text_ids: list[str], count: int, model_texts: int | None, repeated: set[str], rng: np.random.Generator
) -> set[str]:
    """A simple random sample, which is what the model-assisted estimate assumes."""
    if not model_texts:
        return set(text_ids)
    if min(model_texts, len(text_ids)) <= count:
        raise UserError(
            f"People would judge {plural(count, 'text')} and the model {min(model_texts, len(text_ids)):,}. "
            "The model helps only by judging more than people do: lower --texts, or raise --model-texts."
        )
    if count < MIN_ASSISTED_TEXTS:
        raise UserError(
            f"People would judge {plural(count, 'text')}, and the model-assisted estimate needs "
            f"{MIN_ASSISTED_TEXTS}. Raise --texts, or leave out --model-texts."
        )
    if len(repeated) == count and repeated.issubset(text_ids):
        return repeated
    return {text_ids[place] for place in rng.choice(len(text_ids), count, replace=False)}


def _cut_note(lists: pd.DataFrame) -> str:
    lengths = lists.groupby("text_id")["rank"].max()
    note = "Each text's lists were cut to its shortest, so that length does not reveal the condition."
    if short := int((lengths < DIAGNOSED_TOP).sum()):
        note += (
            f" That leaves {short:,} of {plural(len(lengths), 'text')} with fewer than {DIAGNOSED_TOP} words "
            "a list. --layout pooled cuts none."
        )
    return note


def _covered(corpus: pd.DataFrame, supplied: Sequence[Method]) -> tuple[pd.DataFrame, list[str]]:
    """The texts that have all of the user's own lists, and a note on those that have only some."""
    held = sum((has_list(method.corpus_weights(corpus)) for method in supplied), np.zeros(len(corpus), int))
    partial = sorted(corpus.loc[(held > 0) & (held < len(supplied)), "text_id"])
    left_out = f"{plural(len(partial), 'text')} ({listed(partial, 5)})"
    notes = [f"Left out for lack of a list under every condition: {left_out}."] if partial else []
    return corpus[held == len(supplied)], notes


def _described_conditions(
    context: DesignContext, lineup: Lineup, lists: pd.DataFrame, corpus: pd.DataFrame
) -> Iterator[Condition]:
    lengths = lists.groupby(["condition", "text_id"])["rank"].max()
    for name in lineup.names:
        if method := lineup.methods.get(name):
            score = context.f_score(method, corpus)
            condition = replace(method.condition, vocabulary=len(method.feature_words), f_score=score)
        else:
            condition = lineup.controls[name].condition
        yield replace(condition, shortest=int(lengths[name].min()), longest=int(lengths[name].max()))


def wanted_texts(context: DesignContext, conditions: int) -> int:
    request = context.request
    if request.texts:
        return request.texts
    advice = context.advise(conditions)
    if request.people is None:
        return advice.texts
    per_text = _items_per_text(request.layout, conditions)
    judges = request.judges or int(np.clip(request.people // per_text, 1, advice.least_judges))
    manageable = request.people * context.study.settings.design.screens_per_worker // (per_text * judges)
    return int(np.clip(manageable, 1, advice.texts))


def fitted_workload(context: DesignContext, conditions: int, texts: int) -> Workload:
    request, most = context.request, context.study.settings.design.screens_per_worker
    per_text = _items_per_text(request.layout, conditions)
    if request.judges:
        return workload(texts, per_text, request.judges, most, request.people)
    people_per_judge = workload(texts, per_text, 1, most).people
    if request.people:
        return workload(texts, per_text, max(1, request.people // people_per_judge), most, request.people)
    advice = context.advise(conditions)
    if texts == advice.texts and conditions > 1:
        return advice.load
    # The texts are given, so more judges are the way to enough workers.
    judges = max(advice.least_judges, math.ceil(advice.least_workers / people_per_judge))
    return workload(texts, per_text, judges, most)


def _items_per_text(layout: Layout, conditions: int) -> int:
    return conditions if layout is Layout.LIST else 1
