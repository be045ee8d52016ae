"""A round of fit: held-out texts, each with the names of dimensions that are active there and that are not.

A text that is drawn for one dimension is also the inactive text of others. Some texts get more ticks than
others, whatever the name, and so they weigh the same on both sides of the difference.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from study.corpus.splits import TRAIN
from study.design.context import DesignContext, Draft
from study.design.dimensions.words import LEAST_WEIGHT
from study.design.items import shown_texts, task_items
from study.design.sampling import EarlierTexts, among, shuffled_texts
from study.errors import UserError, listed, plural
from study.methods.conditions import LISTS
from study.methods.method import Method, Weights, has_list
from study.records import Layout
from study.tasks.fit import INACTIVE_NAMES, TEXTS_PER_RANGE, Range

DEFAULT_CONDITIONS = ("seeded-dbow", "lookup")
DIMENSIONS, JUDGES = 100, 2
# A dimension is active in at most this share of the texts or, if that is more, in its own equal share.
_ACTIVE_SHARE = 0.05
_LEAST_ACTIVE = 4 * TEXTS_PER_RANGE  # but a small corpus may have this many
_TOP_SHARE = 0.2  # of those
_LEAST_INACTIVE_SHARE = 0.2  # of the dimensions, for a text to be used
# More would make a text's screen too long.
_MOST_DRAWS_OF_A_TEXT = 2


class Ranges(NamedTuple):
    """Of one dimension. The first two hold positions in the texts, and the last a flag for each text."""

    top: np.ndarray
    middle: np.ndarray
    is_inactive: np.ndarray


def draft_fit_round(context: DesignContext) -> Draft:
    study, request = context.study, context.request
    methods = [context.method(name) for name in request.method_names(DEFAULT_CONDITIONS)]
    corpus, earlier = study.corpus(), EarlierTexts(context)
    # Each round is a new sample, from all texts: those that earlier rounds left would have no top range.
    rng = np.random.default_rng([study.settings.design.seed, len(earlier.used)])
    texts = shuffled_texts(corpus, None, rng)
    texts = texts[texts["split"].ne(TRAIN) & ~among(texts, earlier.reported, corpus)]
    for method in methods:
        texts = method.affordable(texts)
    notes = [f"The texts are drawn from {len(texts):,} of the dev and test splits, which shape no name."]
    # Methods that share their names are asked about the same ones, which makes their difference more exact.
    turn: dict[str, float] = defaultdict(rng.random)
    lists, conditions = [], []
    for method in methods:
        if method.condition.kind == LISTS:
            raise UserError(f"{method.condition.name} came as lists, and fit needs weights. Pass --scores.")
        order = np.argsort([turn[name] for name in method.feature_words]).tolist()
        own, passed_over = draw_names(method.corpus_weights(texts), order, request.texts or DIMENSIONS, rng)
        lists.append(_named(method, own, texts))
        conditions.append(replace(method.condition, vocabulary=len(order), passed_over=len(passed_over)))
        notes += _notes(method, lists[-1], passed_over)
        notes += [] if method in request.supplied else method.notes
    request.require_dimensions(max(own["word"].nunique() for own in lists))
    table = pd.concat(lists, ignore_index=True)
    shown = shown_texts(study, texts[texts["text_id"].isin(table["text_id"])])
    items = task_items(table, shown, Layout.POOLED)
    load = context.shared_workload(len(items), request.judges or min(JUDGES, request.people or JUDGES))
    return Draft(replace(context.design(load, conditions), layout=Layout.POOLED), load, items, notes)


def draw_names(
    weights: Weights, order: Iterable[int], wanted: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, list[int]]:
    """What to ask of the first `wanted` usable dimensions in `order`, and those that were passed over.

    The table has `row` and `dimension`, which are positions in `weights`, and the `Range` as `range`.
    """
    usable = np.flatnonzero(has_list(weights))
    if isinstance(weights, np.ndarray) and len(usable):
        # A text that is high on nearly every dimension would fill the top ranges, and has no inactive name.
        is_low = weights[usable] <= np.median(weights[usable], axis=0)
        usable = usable[is_low.mean(axis=1) >= _LEAST_INACTIVE_SHARE]
    rows, count = weights[usable], weights.shape[1]
    order = iter(order)
    sample: dict[int, Ranges] = {}
    passed_over: list[int] = []
    while True:
        while len(sample) < wanted and (dimension := next(order, None)) is not None:
            column = rows[:, [dimension]] if isinstance(rows, np.ndarray) else rows[:, [dimension]].toarray()
            if len((ranges := text_ranges(column[:, 0], count, rng)).middle) < TEXTS_PER_RANGE:
                passed_over.append(dimension)
            else:
                sample[dimension] = ranges
        pairs, failed = _draw_texts(sample, rng)
        if not failed:
            table = pd.DataFrame(pairs, columns=["row", "dimension", "range"], dtype=int)
            return table.assign(row=usable[table["row"]]), passed_over
        passed_over += failed
        sample = {dimension: ranges for dimension, ranges in sample.items() if dimension not in failed}


def text_ranges(weights: np.ndarray, dimensions: int, rng: np.random.Generator) -> Ranges:
    """By rank, so that sparse and dense methods are asked about as many texts. Ties fall at random."""
    order = np.lexsort((rng.random(len(weights)), -weights))
    above_floor = weights - (np.quantile(weights, 0.25) if len(weights) else 0)
    most = max(round(max(_ACTIVE_SHARE, 1 / dimensions) * len(weights)), _LEAST_ACTIVE)
    active = order[: min(most, np.count_nonzero(above_floor > LEAST_WEIGHT * above_floor.max(initial=0)))]
    if not len(active):
        return Ranges(active, active, np.zeros(len(weights), bool))
    top = max(round(_TOP_SHARE * len(active)), TEXTS_PER_RANGE)
    is_inactive = (weights <= np.median(weights)) & (weights < weights[active[-1]])
    return Ranges(active[:top], active[top:], is_inactive)


def _draw_texts(
    sample: dict[int, Ranges], rng: np.random.Generator
) -> tuple[list[tuple[int, int, Range]], list[int]]:
    """Rows for `draw_names`, and the dimensions that got too few texts.

    Every draw of a text brings the same number of inactive names, so a text that has too few is not drawn.
    """
    dimensions, is_inactive = list(sample), np.array([ranges.is_inactive for ranges in sample.values()])
    # Among few dimensions a text is inactive in few. A third of the others is a number that most can bring.
    per_draw = np.clip((len(sample) - 1) // 3, 1, INACTIVE_NAMES)
    draws_left = np.minimum(is_inactive.sum(axis=0) // per_draw, _MOST_DRAWS_OF_A_TEXT)
    pairs: list[tuple[int, int, Range]] = []
    failed = []
    for dimension, (top, middle, _) in sample.items():
        top, middle = top[draws_left[top] > 0], middle[draws_left[middle] > 0]
        # In a small corpus, the next texts make up for top ones that cannot be drawn.
        top, middle = np.split(np.r_[top, middle], [max(len(top), TEXTS_PER_RANGE)])
        if len(middle) < TEXTS_PER_RANGE:
            failed.append(dimension)
            continue
        for range_, pool in ((Range.TOP, top), (Range.MIDDLE, middle)):
            rows = rng.choice(pool, TEXTS_PER_RANGE, replace=False)
            draws_left[rows] -= 1
            pairs += [(row, dimension, range_) for row in rows.tolist()]
    uses, draws = np.zeros(len(sample)), Counter(row for row, _, _ in pairs)
    for row in rng.permutation(list(draws)).tolist():
        places = rng.permutation(np.flatnonzero(is_inactive[:, row]))
        least_used = places[np.argsort(uses[places], kind="stable")[: per_draw * draws[row]]]
        uses[least_used] += 1
        pairs += [(row, dimensions[place], Range.INACTIVE) for place in least_used]
    return pairs, failed or [dimensions[place] for place in np.flatnonzero(uses == 0)]


def _named(method: Method, drawn: pd.DataFrame, texts: pd.DataFrame) -> pd.DataFrame:
    """In the columns of a table of word lists."""
    if drawn["dimension"].nunique() < 2:
        raise UserError(
            f"Fit needs two dimensions that are active in different texts, {2 * TEXTS_PER_RANGE} or more "
            f"each, and {method.condition.name} has no such pair among the study's {len(texts):,} dev and "
            "test texts. Use a larger corpus, and give every text its weights."
        )
    places = drawn.groupby("row").cumcount()
    return pd.DataFrame(
        {
            "text_id": texts["text_id"].to_numpy()[drawn["row"]],
            "condition": method.condition.name,
            "rank": list(map(Range.stored_rank, map(Range, drawn["range"]), places)),
            "word": [method.feature_words[dimension] for dimension in drawn["dimension"]],
        }
    )


def _notes(method: Method, lists: pd.DataFrame, passed_over: Sequence[int]) -> Iterator[str]:
    names = lists["word"].unique().tolist()
    yield (
        f"{method.condition.name}: {len(names):,} of {plural(len(method.feature_words), 'dimension')}, "
        f"such as {' | '.join(names[:3])}."
    )
    if passed_over:
        examples = listed([f"“{method.feature_words[dimension]}”" for dimension in passed_over], 3)
        yield (
            f"  Passed over, for lack of held-out texts: {len(passed_over):,} ({examples}). "
            "Its fit will hold for the others only."
        )
