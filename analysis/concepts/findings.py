"""Differences as a reader meets them: merged where they rest on the same posts, and named by their words."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from analysis.concepts.differences import (
    FALSE_DISCOVERY_RATE,
    TREND,
    Differences,
    compare_shares,
    group_members,
)
from study.corpus.cleaning import masked
from study.design.dimensions.words import Tokenizer, TypicalWords

TOPIC, EVALUATION = "topic", "evaluation"
_WORDS = 4
_LEAST_USE = 0.2  # of a heading's commonest word; a rarer word would mislead
_SAMPLE, _LEAST_SAMPLE = 40_000, 1_000  # posts whose words are read: in all, and of one group
_LEAST_OVERLAP = 0.4
_TESTED_WORDS, _LEAST_WORD_RATIO = 500, 1.5  # the commonest; to their share in the other groups
_EXAMPLES, _CANDIDATES = 2, 8
_READABLE_BYTES = range(40, 400)
_LONGEST_EXAMPLE = 280


@dataclass(frozen=True, eq=False)
class Finding:
    row: Any  # of `Differences.table`
    kind: str
    posts: np.ndarray  # behind it, as places in the sample
    words: dict[str, str]  # by lemma, with the variants that its heading leaves out
    coverage: float  # the share of those posts that use one of the words
    merged: list[Any]  # the rows of other concepts that rest on the same posts

    @property
    def heading(self) -> list[str]:
        return _without_variants(self.words.values())


class Side(NamedTuple):
    """What a group mentions more and less than the others, of one kind of concept."""

    kind: str
    more: list[Finding]
    less: list[Finding]
    not_shown: int


@dataclass(frozen=True, eq=False)
class GroupFindings:
    differences: Differences
    concepts: Sequence[str]
    is_evaluation: np.ndarray
    mentions: csr_array
    corpus: pd.DataFrame
    nameless_texts: pd.Series  # without the groups' own names
    tokenizer: Tokenizer
    links: Callable[[str], Mapping[str, float]]  # the dictionary's, from a lemma to concepts
    unquotable: Collection[str] = ()  # ids of the texts that judges reported

    @cached_property
    def significant(self) -> pd.DataFrame:
        return self.differences.table.query(f"p_adjusted < {FALSE_DISCOVERY_RATE}")

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The compared posts, or in a large corpus some of each group: their `row` and `group`."""
        rows, most = self.differences.rows, max(_LEAST_SAMPLE, _SAMPLE // len(self.differences.compared))
        rows = np.random.default_rng(0).permutation(rows)
        drawn = pd.DataFrame({"row": rows, "group": self.differences.groups.codes[rows]})
        # The groups that are too small to be shown are drawn as one.
        strata = drawn["group"].where(drawn["group"].isin(self.differences.compared), -1)
        return drawn.groupby(strata).head(most).reset_index(drop=True)

    def sides(self, group: int, most: int) -> list[Side]:
        """Topics first, and of each kind the clearest. A kind of which nothing was found is left out."""
        found, sides = self.significant[self.significant["group"] == group], []
        findings = sorted(map(self._finding, found.itertuples()), key=_clarity, reverse=True)
        for kind in (TOPIC, EVALUATION):
            more, less = (
                self._merged([one for one in findings if one.kind == kind and sign * one.row.difference > 0])
                for sign in (1, -1)
            )
            sides.append(Side(kind, more[:most], less[:most], len(more[most:] + less[most:])))
        return [side for side in sides if side.more or side.less]

    def other_words(self, group: int, sides: list[Side], most: int) -> list[tuple[str, Any]]:
        """Words that a group uses more than the others and that head none of its findings, with their rows.

        A method cannot find a subject for which it has no concept, as the bundled ones have none for luggage.
        """
        named = {lemma for side in sides for finding in side.more for lemma in finding.words}
        named |= self._own_words(group)
        rows = self._word_differences[self._word_differences["group"] == group].itertuples()
        others = [row for row in rows if self._words.lemmas[row.concept] not in named][:most]
        return [(self._words.spelling(row.concept), row) for row in others]

    def examples(self, finding: Finding) -> list[list[str]]:
        """For each of the first words, a post that uses it, with a middling weight on the concept.

        Each is split so that its odd pieces are the finding's words.
        """
        rows = self.sample["row"].to_numpy()[finding.posts]
        posts = self.corpus.iloc[rows].set_axis(finding.posts)
        weights = pd.Series(self.mentions[rows][:, [finding.row.concept]].toarray().ravel(), finding.posts)
        posts = posts.assign(
            awkward=[len(text.encode()) not in _READABLE_BYTES for text in posts["text"]],
            extremity=(weights.rank(pct=True) - 0.5).abs(),
        ).sort_values(["awkward", "extremity"])
        posts = posts[~posts[["text_id", "copy_of"]].isin(list(self.unquotable)).any(axis=1)]
        chosen: dict[int, list[str]] = {}
        places = posts.index.to_numpy()
        for users in [*(self._words.using(lemma, places) for lemma in finding.words), *[places] * _EXAMPLES]:
            unused = users[~np.isin(users, list(chosen))][:_CANDIDATES]
            marked = {place: self._marked(masked(posts["text"][place]), finding.words) for place in unused}
            if marked and len(chosen) < _EXAMPLES:
                best = max(marked, key=lambda place: len(marked[place]))
                chosen[best] = marked[best]
        return list(chosen.values())

    def named_table(self, later: str) -> pd.DataFrame:
        """With names in place of numbers, and the words of each row. `later` names a trend's later posts."""
        names = dict(enumerate(self.differences.groups.names)) | {TREND: later}
        table = self.differences.table.assign(trend=lambda table: table["group"] == TREND)
        table = table.sort_values(["trend", "group", "difference"], ascending=[True, True, False])
        pairs = table[["concept", "group"]].to_numpy().tolist()
        words = (self._typical_words(self._posts(concept, group), group) for concept, group in pairs)
        return table.assign(
            words=[", ".join(_without_variants(typical.values())) for typical in words],
            group=table["group"].map(names),
            concept=np.array(self.concepts, object)[table["concept"]],
            kind=np.where(self.is_evaluation[table["concept"]], EVALUATION, TOPIC),
        )

    @cached_property
    def _words(self) -> TypicalWords:
        return TypicalWords(self.nameless_texts.iloc[self.sample["row"]].tolist(), self.tokenizer)

    @cached_property
    def _word_differences(self) -> pd.DataFrame:
        table = compare_shares(self._words.uses[:, :_TESTED_WORDS], self._members)
        kept = f"p_adjusted < {FALSE_DISCOVERY_RATE} and share >= {_LEAST_WORD_RATIO} * share_of_rest"
        return table.query(kept).sort_values("difference_low", ascending=False)

    @cached_property
    def _mentioning(self) -> list[np.ndarray]:
        by_concept = self.mentions[self.sample["row"].to_numpy()].tocsc()
        return np.split(by_concept.indices, by_concept.indptr[1:-1])

    @cached_property
    def _members(self) -> dict[int, np.ndarray]:
        return group_members(
            self.sample["group"].to_numpy(), self.differences.compared, self.differences.first_later
        )

    def _own_words(self, group: int) -> set[str]:
        return set() if group == TREND else set(self.differences.groups.names[group].casefold().split())

    def _posts(self, concept: int, group: int, inside: bool = True) -> np.ndarray:
        """The sample's posts that mention a concept, inside a group or outside it."""
        posts = self._mentioning[concept]
        return posts[self._members[group][posts] == inside]

    def _typical_words(self, posts: np.ndarray, group: int) -> dict[str, str]:
        """By lemma, as many as fill a heading. No part of the group's name is among them."""
        own = self._own_words(group)
        words: dict[str, str] = {}
        for lemma, word in self._words.of_texts(posts, 2 * _WORDS).items() if len(posts) > 1 else ():
            if lemma not in own and len(_without_variants(words.values())) < _WORDS:
                words[lemma] = word
        uses = {lemma: len(self._words.using(lemma, posts)) for lemma in words}
        return {lemma: words[lemma] for lemma in words if uses[lemma] >= _LEAST_USE * max(uses.values())}

    def _finding(self, row: Any) -> Finding:
        posts = self._posts(row.concept, row.group, row.difference > 0)
        words = self._typical_words(posts, row.group)
        users = {place for lemma in words for place in self._words.using(lemma, posts).tolist()}
        # A topic that is found through an evaluation's word, as romance is through "love", is an evaluation.
        links = self.links(next(iter(words), ""))
        name = self.concepts[row.concept]
        senses = [name, max(links, key=links.__getitem__)] if name in links else [name]
        kind = EVALUATION if self.is_evaluation[np.isin(self.concepts, senses)].any() else TOPIC
        return Finding(row, kind, posts, words, len(users) / max(len(posts), 1), [])

    def _merged(self, findings: list[Finding]) -> list[Finding]:
        """A concept joins an earlier finding that rests on the same posts."""
        merged: list[Finding] = []
        for finding in findings:
            if same := next((other for other in merged if self._rest_together(other, finding)), None):
                same.merged.append(finding.row)
            else:
                merged.append(finding)
        return merged

    def _rest_together(self, one: Finding, other: Finding) -> bool:
        """The smaller's posts lie in the larger's well beyond chance. Each shared word lowers the bar."""
        smaller, larger = sorted((one.posts, other.posts), key=len)
        chance = len(larger) / max(np.sum(self._members[one.row.group] == (one.row.difference > 0)), 1)
        overlap = np.isin(smaller, larger).sum() / max(len(smaller), 1)
        return bool(
            overlap >= chance + (1 - chance) * _LEAST_OVERLAP / (1 + len(one.words.keys() & other.words))
        )

    def _marked(self, text: str, lemmas: Collection[str]) -> list[str]:
        forms = {token for token in self.tokenizer.tokens(text) if self._words.lemma(token) in lemmas}
        any_form = "|".join(re.escape(form).replace("_", "[ -]?") for form in sorted(forms, key=len)[::-1])
        # A capital starts a word inside a hashtag.
        pattern = rf"(?:(?<![A-Za-z])|(?=[^a-z]))((?i:{any_form}))(?:(?![a-z])|(?<![A-Za-z]))"
        first = re.search(pattern, text) if forms else None
        # A long text is cut around its first marked word.
        start = max(0, min(first.start() - 80, len(text) - _LONGEST_EXAMPLE)) if first else 0
        end = start + _LONGEST_EXAMPLE
        text = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
        return re.split(pattern, text) if first else [text]


def _without_variants(words: Iterable[str]) -> list[str]:
    """Of "waiting" and "wait", or "service" and "customer service", the first."""
    kept: dict[str, str] = {}
    for word in words:
        key = word.casefold()
        if not any(key in earlier or earlier in key for earlier in kept):
            kept[key] = word
    return list(kept.values())


def _clarity(finding: Finding) -> float:
    """How far the interval stays from zero, discounted for posts that have few words in common."""
    row = finding.row
    return max(row.difference_low, -row.difference_high) * finding.coverage**2
