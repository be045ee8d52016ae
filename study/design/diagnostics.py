"""Looking at a round's lists before anyone is paid to judge them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations
from statistics import fmean

import pandas as pd

from study.design.dimensions.words import Tokenizer
from study.methods.conditions import Condition
from study.methods.method import NO_COLUMN, Weights, top_columns
from study.records import DIAGNOSED_TOP, Collapse, ListFacts, Overlap, RoundFacts, SampledTexts
from study.text.folding import match_key

# With fewer texts, a shared list may be chance.
LEAST_TEXTS_FOR_A_WARNING = 30
_COLLAPSE_SHARE = 1 / 3
_BETWEEN_WORDS = re.compile(r"[,、，;|/]| - ")


def with_copied(lists: pd.DataFrame, texts: pd.DataFrame, tokenizer: Tokenizer) -> pd.DataFrame:
    """The lists with a column `copied`, which is 1 where the text itself uses the word, in any inflection."""
    lemmas = cache(lambda text: frozenset(map(tokenizer.lemma, tokenizer.tokens(text))))
    # A topic's label may be a list of words, any of which is enough.
    parts = cache(lambda label: list(filter(None, map(lemmas, _BETWEEN_WORDS.split(label)))))
    written = dict(zip(texts["text_id"], map(lemmas, texts["text"]), strict=True))
    rows = zip(lists["word"].tolist(), lists["text_id"].tolist(), strict=True)
    return lists.assign(
        copied=[int(any(part <= written[text] for part in parts(word))) for word, text in rows]
    )


def round_facts(
    lists: pd.DataFrame,
    conditions: Sequence[Condition],
    texts: pd.DataFrame,
    collapses: Mapping[str, Collapse | None],
) -> RoundFacts:
    """`texts` are the round's rows of the corpus, as judges see them; the first one is the example."""
    tops: dict[str, dict[str, list[str]]] = {condition.name: {} for condition in conditions}
    top = lists[lists["rank"] <= DIAGNOSED_TOP].sort_values("rank", kind="stable")
    for text_id, name, word in top[["text_id", "condition", "word"]].to_numpy().tolist():
        tops[name].setdefault(text_id, []).append(word)
    copied = top.groupby("condition")["copied"].mean()
    written = dict(zip(texts["text_id"], texts["text"], strict=True))
    example = next(iter(written))

    def facts(name: str) -> ListFacts:
        own = tops[name]
        uses = Counter(word for words in own.values() for word in words)
        commonest, count = uses.most_common(1)[0]
        return ListFacts(
            condition=name,
            example=tuple(own.get(example, ())),
            repeats_text=float(copied[name]),
            distinct_lists=len(set(map(frozenset, own.values()))),
            distinct_words=len(uses),
            commonest_word=commonest,
            commonest_share=count / len(own),
            collapse=collapses.get(name),
        )

    methods = [condition.name for condition in conditions if not condition.is_control]
    overlaps = (
        Overlap(first, second, fmean(_overlap(tops[first][text], tops[second][text]) for text in written))
        for first, second in combinations(methods, 2)
    )
    groups = texts.groupby(["split", "label", "polarity"]).size().reset_index()
    sample = (SampledTexts(*group) for group in groups.to_numpy().tolist())
    return RoundFacts(
        len(written), example, written[example], tuple(map(facts, tops)), tuple(overlaps), tuple(sample)
    )


def find_collapse(weights: Weights, words: Sequence[str]) -> Collapse | None:
    """The top words that a third or more of these texts share, in any order."""
    # Of a small vocabulary, five words would be most of it.
    top = top_columns(weights, min(DIAGNOSED_TOP, max(1, len(words) // 3)))
    lists = Counter(frozenset(row) - {NO_COLUMN} for row in top.tolist() if row[0] != NO_COLUMN)
    if lists.total() < LEAST_TEXTS_FOR_A_WARNING:
        return None
    columns, same = lists.most_common(1)[0]
    # Among very few words, an even spread already gives each a large share.
    if same < max(_COLLAPSE_SHARE, 1.8 / len(words)) * lists.total():
        return None
    return Collapse(same, lists.total(), tuple(words[column] for column in sorted(columns)))


def describe_collapse(condition: Condition, collapse: Collapse) -> str:
    count = len(collapse.words)
    top = {1: "top word", DIAGNOSED_TOP: "top five"}.get(count, f"top {count}")
    advice = " Train on more texts, or judge another readout." if condition.model else ""
    return (
        f"The lists of {condition.name} have collapsed: {collapse.same:,} of {collapse.texts:,} texts get "
        f"the same {top} ({', '.join(collapse.words)}), so they say little about any one text.{advice}"
    )


def _overlap(first: Sequence[str], second: Sequence[str]) -> float:
    return len(set(map(match_key, first)) & set(map(match_key, second))) / min(len(first), len(second))
