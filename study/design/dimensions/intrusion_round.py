"""A round in which each screen shows one dimension's top words and an intruder."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from study.design.context import DesignContext, Draft
from study.design.dimensions.words import VOCABULARY, Dimension, Dimensions, TypicalWords
from study.design.items import new_item_id, shuffled_words
from study.design.sampling import EarlierTexts
from study.errors import UserError, listed, plural
from study.methods.conditions import ConditionName
from study.methods.method import Method
from study.methods.model_names import ModelName
from study.records import Item, ItemKind, ListedWord
from study.tasks.intrusion import TOP_WORDS, dimension_id
from study.text.folding import match_key
from study.wording import worker_translator

DEFAULT_CONDITIONS = ("seeded-dbow", "random-dbow")
# Enough to find a difference of about ten points.
DIMENSIONS, JUDGES = 100, 5
MOST_JUDGES = 20
# Intruders are drawn from the top words of at least this many dimensions, where a method has them.
_INTRUDER_SOURCES = 200


def draft_intrusion_round(context: DesignContext) -> Draft:
    study, request = context.study, context.request
    methods = _methods(context)
    prompt = request.task.prompt(worker_translator(study))
    rng = np.random.default_rng(study.settings.design.seed)
    earlier = EarlierTexts(context)
    items: list[Item] = []
    notes = []
    for method in methods:
        made, left_out = _items(method, request.texts, prompt, earlier, rng)
        items += made
        notes += _notes(method, made, left_out)
    most = max(sum(item.condition == method.condition.name for item in items) for method in methods)
    request.require_dimensions(most)
    # Fewer dimensions get more judges, as far as the people can manage.
    judges = int(np.clip(math.ceil(DIMENSIONS * JUDGES / most), JUDGES, MOST_JUDGES))
    if request.people:
        people_per_judge = math.ceil(len(items) / study.settings.design.screens_per_worker)
        judges = min(judges, max(1, request.people // people_per_judge))
    load = context.shared_workload(len(items), request.judges or judges)
    conditions = [method.condition for method in methods]
    return Draft(context.design(load, conditions), load, items, notes)


def _methods(context: DesignContext) -> list[Dimensions]:
    request = context.request
    tables = {table.condition.name: table for table in request.topics}
    names = request.method_names(DEFAULT_CONDITIONS)
    corpus = context.study.corpus()
    # A text that stands many times would make its words look typical.
    texts = corpus[corpus["copy_of"].eq("")]
    methods = {name: context.method(name) for name in names if name not in tables}
    for method in methods.values():
        texts = method.affordable(texts)
    words = TypicalWords(texts["text"].tolist() if methods else [], context.tokenizer())
    return [tables.get(name) or _dimensions(methods[name], texts, words) for name in names]


def _dimensions(method: Method, texts: pd.DataFrame, words: TypicalWords) -> Dimensions:
    """Their words come from a model's word vectors, or else from each dimension's top texts."""
    # A readout makes other dimensions than those of the model's word vectors.
    if ConditionName.parse(method.condition.name).variant or not (learnt := method.word_vectors()):
        find = words.of_dimensions(method.corpus_weights(texts), TOP_WORDS)
        return Dimensions(method.condition, method.feature_words, find)
    tokens, vectors = learnt
    rows: dict[str, int] = {}
    for row, token in enumerate(tokens):
        if len(rows) < VOCABULARY and (lemma := words.lemma(token)):
            rows.setdefault(lemma, row)
    used = list(rows.values())
    weights = np.asarray(vectors[used])
    if used:
        weights = weights - weights.mean(axis=0)
        weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-12)
    places: dict[str, int] = {}

    def heaviest(column: int) -> Dimension:
        scores = weights[:, column]
        top = np.argsort(-scores, kind="stable")[:TOP_WORDS]
        shown = {words.as_written(tokens[used[place]]): place for place in top if scores[place] > 0}
        places.update(shown)
        return Dimension(list(shown), lambda word: scores[places[word]] <= np.median(scores))

    # Nothing ties the dimensions of a model that started at random to the dictionary's names.
    is_unnamed = method.condition.model and not ModelName(method.condition.model).seeded
    names = [str(column + 1) for column in range(weights.shape[1])] if is_unnamed else method.feature_words
    return Dimensions(method.condition, names, heaviest)


def _choose_intruders(dimensions: Sequence[Dimension], rng: np.random.Generator) -> Iterator[str | None]:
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


def _items(
    method: Dimensions, wanted: int | None, prompt: str, earlier: EarlierTexts, rng: np.random.Generator
) -> tuple[list[Item], list[str]]:
    """Items for a random sample of the dimensions, new ones first, and the names of those passed over."""
    condition = method.condition.name
    ids = [dimension_id(condition, name) for name in method.names]
    order = [place for place in rng.permutation(len(ids)).tolist() if ids[place] not in earlier.reported]
    # A method has few dimensions, so one that was judged before may come again, but only after the rest.
    order.sort(key=lambda place: (ids[place] not in earlier.repeated, ids[place] in earlier.used))
    wanted = wanted or len(earlier.repeated.intersection(ids)) or DIMENSIONS
    found = ((place, method.find(place)) for place in order)
    with_words = ((place, one) for place, one in found if one and len(one.top_words) == TOP_WORDS)
    sampled = dict(islice(with_words, max(2 * wanted, _INTRUDER_SOURCES)))
    intruders = dict(zip(sampled, _choose_intruders(list(sampled.values()), rng), strict=True))
    items: list[Item] = []
    left_out = []
    for place in order:
        if len(items) == wanted:
            break
        if not (intruder := intruders.get(place)):
            left_out.append(method.names[place])
            continue
        words = shuffled_words([*sampled[place].top_words, intruder])
        answer = ListedWord(condition, 1, words.index(intruder), intruder)
        items.append(
            Item(new_item_id(), ItemKind.TASK, ids[place], prompt, words, condition, listed=(answer,))
        )
    if not items:
        raise UserError(
            f"No dimension of {condition} has {TOP_WORDS} words of its own and an intruder from another "
            "dimension. It needs two dimensions that differ, and enough texts to show their words."
        )
    return items, left_out


def _notes(method: Dimensions, items: Sequence[Item], left_out: Sequence[str]) -> list[str]:
    name, first = method.condition.name, items[0]
    intruder = first.listed[0].word
    top_words = ", ".join(word for word in first.words if word != intruder)
    notes = [
        f"{name}: {len(items):,} of {plural(len(method.names), 'dimension')}, such as {first.text_id}: "
        f"{top_words}; intruder {intruder}."
    ]
    if left_out:
        notes.append(
            f"  Passed over, for lack of {TOP_WORDS} words or an intruder: {len(left_out):,} "
            f"({listed(left_out, 5)}). Its precision will hold for the others only."
        )
    shown = [word for item in items for word in item.words if word != item.listed[0].word]
    if len(set(shown)) < len(shown) / 2:
        notes.append(
            f"  Its dimensions repeat one another: their {len(shown):,} top words are only "
            f"{len(set(shown)):,} different ones."
        )
    return notes
