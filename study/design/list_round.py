"""A round of word lists: the same texts under every method, with the controls taking turns."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from study.corpus.splits import TEST, TRAIN
from study.design.context import DesignContext, Draft, RoundRequest
from study.design.diagnostics import find_collapse, round_facts, with_copied
from study.design.items import shown_texts, task_items
from study.design.lineup import Lineup
from study.design.sampling import EarlierTexts, alternating, shuffled_texts
from study.design.wordlists import distinct_share, equal_lengths
from study.design.workload import MIN_ASSISTED_TEXTS, MIN_JUDGES, MIN_WORKERS, RoundShape, Workload, workload
from study.errors import UserError, listed, plural
from study.folder.results import Result
from study.folder.training_facts import read_training_facts
from study.methods.conditions import NAMED, SHUFFLED, Condition, own_control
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
    if any(condition.kind == NAMED for condition in lineup.conditions):
        covered = covered[covered["split"] != TRAIN]  # from which the names came
    texts = shuffled_texts(covered, study.read_result(Result.POLARITY), rng)
    # Texts that the user brought or asked for are wanted even if they are predicted neutral.
    candidates = alternating(texts if supplied or request.same_texts else texts[texts["polarity"] != NEUTRAL])

    shape = lineup.surveyed_shape(candidates) if request.layout is Layout.POOLED else lineup.shape
    wanted = request.texts or len(earlier.repeated) or _wanted_texts(context, shape)
    allowed = earlier.allowed(candidates, corpus)
    chosen, spare = _sample(lineup, allowed, max(wanted, request.model_texts or 0))
    earlier.require_texts(len(chosen), "with a list under every condition")
    for_people = _peoples_part(chosen["text_id"].tolist(), wanted, request.model_texts, earlier.repeated, rng)
    every_list = lineup.lists(chosen, spare, rng)
    # Sorted so that each control gets its share of people's texts, and of either polarity.
    turns = chosen.assign(for_model=~chosen["text_id"].isin(for_people))
    turns = turns.sort_values(["for_model", "polarity"])
    lists = lineup.in_turns(every_list, turns["text_id"].tolist(), shape.controls_per_text(len(for_people)))
    if request.layout is Layout.LIST and len(even := equal_lengths(lists)) < len(lists):
        notes.append(_cut_note(even, request))
        lists = even
    shown = shown_texts(study, chosen)
    conditions = list(_described_conditions(context, lineup, lists, corpus))

    diagnosed = chosen if len(chosen) >= _LEAST_TEXTS_DIAGNOSED else candidates.head(_LEAST_TEXTS_DIAGNOSED)
    collapses = {
        name: find_collapse(method.corpus_weights(diagnosed), method.feature_words)
        for name, method in lineup.methods.items()
    }
    as_shown = chosen.assign(text=[shown[text_id].text for text_id in chosen["text_id"]])
    lists = with_copied(lists, as_shown, context.tokenizer())
    facts = round_facts(lists, conditions, as_shown, collapses)
    facts = replace(facts, distinct_share=distinct_share(every_list))
    if any(condition.model for condition in conditions) and (training := read_training_facts(study)):
        facts = replace(facts, training=training.model_dump(mode="json"))

    load = _workload(context, shape, len(for_people))
    notes += [note for method in lineup.methods.values() if method not in supplied for note in method.notes]
    notes += earlier.notes(len(chosen), wanted)
    bare = [one.name for one in conditions if not (one.is_control or own_control(one, conditions, SHUFFLED))]
    if bare:
        notes.append(
            f"Without shuffled lists, this round cannot show that the words of {listed(bare)} belong to "
            "their texts: words that fit anything beat random ones too. Add shuffled to --conditions."
        )
    notes += [
        f"{one.name} is slow, so its F-score rests on a random sample: {score.sampled:,} texts to learn "
        f"from and {score.texts:,} to test on."
        for one in conditions
        if (score := one.f_score) and score.sampled
    ]
    items = task_items(lists, shown, request.layout)
    items = [replace(item, model_only=item.text_id not in for_people) for item in items]
    return Draft(replace(context.design(load, conditions), facts=facts), load, items, notes)


def _sample(lineup: Lineup, candidates: pd.DataFrame, count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The round's texts, and up to as many spare ones of the same kind, whose lists are shuffled onto them.

    They are test texts, which no method was fitted to, if those fill the round and balance it as well.
    """
    needed, tests = count * (1 + lineup.shuffles), alternating(candidates[candidates["split"] == TEST])
    candidates, usable = alternating(candidates), lineup.with_lists(tests, needed)
    if Counter(usable["polarity"].head(count)) != Counter(candidates["polarity"].head(count)):
        usable = lineup.with_lists(candidates, needed)
    chosen, rest = usable.head(count), usable.iloc[count:]
    sizes = chosen["polarity"].value_counts()
    share = min([1, *(rest["polarity"].eq(name).sum() / size for name, size in sizes.items())])
    quota = rest["polarity"].map(sizes * share).astype(float)
    return chosen, rest[rest.groupby("polarity").cumcount() < quota]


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


def _cut_note(lists: pd.DataFrame, request: RoundRequest) -> str:
    lengths = lists.groupby("text_id")["rank"].max()
    note = "Each text's lists were cut to its shortest, so that length does not reveal the condition."
    if short := int((lengths < DIAGNOSED_TOP).sum()):
        note += (
            f" That leaves {short:,} of {plural(len(lengths), 'text')} with fewer than {DIAGNOSED_TOP} words "
            f"a list.{request.advice('layout', '--layout pooled cuts none.')}"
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
    sample = corpus.sample(min(len(corpus), _LEAST_TEXTS_DIAGNOSED), random_state=0)
    for condition in lineup.conditions:
        own = lengths[condition.name]
        if method := lineup.methods.get(condition.name):
            condition = replace(
                method.condition,
                vocabulary=len(method.feature_words),
                f_score=context.f_score(method, corpus),
                unlisted=float(1 - has_list(method.corpus_weights(sample)).mean()),
            )
        yield replace(condition, texts=len(own), shortest=int(own.min()), longest=int(own.max()))


def _wanted_texts(context: DesignContext, shape: RoundShape) -> int:
    """As many as are advised or, if that is fewer, as many as --people can judge."""
    request, (advised, _) = context.request, context.advise(shape)
    if request.people is None:
        return advised
    judges = request.judges or int(np.clip(request.people // shape.items_per_text(advised), 1, MIN_JUDGES))
    items = request.people * context.study.settings.design.screens_per_worker // judges
    return next((texts for texts in range(advised, 1, -1) if texts * shape.items_per_text(texts) <= items), 2)


def _workload(context: DesignContext, shape: RoundShape, texts: int) -> Workload:
    request, most = context.request, context.study.settings.design.screens_per_worker
    per_text = shape.items_per_text(texts)
    if request.judges:
        return workload(texts, per_text, request.judges, most, request.people)
    people_per_judge = workload(texts, per_text, 1, most).people
    if request.people:
        return workload(texts, per_text, max(1, request.people // people_per_judge), most, request.people)
    advised, load = context.advise(shape)
    if texts == advised and shape.methods + shape.controls > 1:
        return load
    # The texts are given, so more judges are the way to enough workers.
    return workload(texts, per_text, max(MIN_JUDGES, math.ceil(MIN_WORKERS / people_per_judge)), most)
