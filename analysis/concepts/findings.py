"""Differences as a reader meets them: merged where they rest on the same posts, and named by their words.

A method cannot find a subject for which it has no concept, as the bundled ones have none for luggage. So the
commonest words are compared too. They are numbered after the concepts, and make findings in the same way.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array, hstack

from analysis.concepts.differences import TREND, Differences, compare_shares, differs_by, significant
from analysis.concepts.headings import Headings, without_variants
from study.corpus.cleaning import masked
from study.design.dimensions.words import Tokenizer

TOPIC, EVALUATION, WORD = "topic", "evaluation", "word"  # the last is a word that names no subject
SAMPLE, _LEAST_SAMPLE = 40_000, 500  # posts whose words are read: in all, and of one group
TESTED_WORDS = 500  # the commonest
_LEAST_OVERLAP = 0.4
# Words name a subject if they have this focus, or if one share is so many times the other.
_LEAST_FOCUS, _STARK_RATIO = 0.05, 5
_FULL_FOCUS = 0.1  # more makes a finding no clearer
_WORD_COVERAGE = 0.75  # a word ranks like a concept whose heading covers this share of its posts
_EXAMPLES, _CANDIDATES = 2, 8
_READABLE_BYTES = range(40, 400)


@dataclass(frozen=True, eq=False)
class Finding:
    row: Any  # of `GroupFindings.table`
    kind: str
    posts: np.ndarray  # behind it, as places in the sample
    words: dict[str, str]  # by lemma, with the variants that its heading leaves out
    coverage: float  # the share of those posts that use one of the words
    clarity: float
    merged: list[Any]  # the rows of other concepts and words that rest on the same posts

    @property
    def heading(self) -> list[str]:
        return without_variants(self.words.values())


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
    def sample(self) -> pd.DataFrame:
        """The `row` and `group` of a random sample of the compared posts, then of more from small groups."""
        rows = np.random.default_rng(0).permutation(self.differences.rows)
        drawn = pd.DataFrame({"row": rows, "group": self.differences.groups.codes[rows]})
        is_few = drawn.groupby("group").cumcount() < _LEAST_SAMPLE
        is_few &= drawn["group"].isin(self.differences.compared)
        return drawn[is_few | (drawn.index < SAMPLE)].reset_index(drop=True)

    @cached_property
    def words(self) -> Headings:
        return Headings(self.nameless_texts.iloc[self.sample["row"]].tolist(), self.tokenizer)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The concepts' rows, then the words'. Words are adjusted apart, so they cost a concept no power."""
        members = self.differences.members(self.sample["row"].to_numpy()[:SAMPLE])
        words = compare_shares(self.words.uses[:SAMPLE, :TESTED_WORDS], members)
        table = pd.concat(
            [self.differences.table, words.assign(concept=words["concept"] + len(self.concepts))]
        )
        return table.assign(is_word=table["concept"] >= len(self.concepts)).reset_index(drop=True)

    @cached_property
    def significant(self) -> pd.DataFrame:
        return self.table[significant(self.table, self.table["is_word"])]

    def name(self, concept: int) -> str:
        word = concept - len(self.concepts)
        return self.concepts[concept] if word < 0 else self.words.spelling(word)

    def sides(self, group: int, most: int) -> list[Side]:
        """Topics first, and of each kind the clearest. A kind of which nothing was found is left out."""
        rows = self.significant[self.significant["group"] == group].itertuples()
        findings = [self._word_finding(row) if row.is_word else self._concept_finding(row) for row in rows]
        findings.sort(key=lambda one: -one.clarity)
        sides: list[Side] = []
        for kind in (TOPIC, EVALUATION, WORD):
            more, less = (
                self._merged([one for one in findings if one.kind == kind and sign * one.row.difference > 0])
                for sign in (1, -1)
            )
            shown = _clearest(more, most), _clearest(less, most)
            sides.append(Side(kind, *shown, len(more + less) - sum(map(len, shown))))
            headed = {lemma for one in chain(*shown) for lemma in one.words}
            findings = [one for one in findings if one.kind != WORD or headed.isdisjoint(one.words)]
        return [side for side in sides if side.more or side.less]

    def examples(self, finding: Finding) -> list[list[str]]:
        """For each of the first words, a post that uses it, with a middling weight on the concept.

        Each is split so that its odd pieces are the finding's words.
        """
        posts = self.corpus.iloc[self.sample["row"][finding.posts]].set_axis(finding.posts)
        weights = pd.Series(self._weights[:, [finding.row.concept]].toarray().ravel())[finding.posts]
        posts = posts.assign(
            awkward=[len(text.encode()) not in _READABLE_BYTES for text in posts["text"]],
            extremity=(weights.rank(pct=True) - 0.5).abs(),
        ).sort_values(["awkward", "extremity"])
        posts = posts[~posts[["text_id", "copy_of"]].isin(list(self.unquotable)).any(axis=1)]
        chosen: dict[int, list[str]] = {}
        places, texts = posts.index.to_numpy(), posts["text"]
        for users in [*(self.words.using(lemma, places) for lemma in finding.words), *[places] * _EXAMPLES]:
            unused = users[~np.isin(users, list(chosen))][:_CANDIDATES]
            marked = {place: self.words.marked(masked(texts[place]), finding.words) for place in unused}
            if marked and len(chosen) < _EXAMPLES:
                best = max(marked, key=lambda place: len(marked[place]))
                chosen[best] = marked[best]
        return list(chosen.values())

    def named_table(self, later: str) -> pd.DataFrame:
        """With names in place of numbers, and the words of each row. `later` names a trend's later posts."""
        table = self.table.assign(trend=self.table["group"] == TREND)
        table = table.sort_values(["trend", "group", "difference"], ascending=[True, True, False])
        concepts = table[~table["is_word"]]
        words = (self._described(row)[1] for row in concepts.itertuples())
        return table.assign(
            words=pd.Series([", ".join(without_variants(one.values())) for one in words], concepts.index),
            group=table["group"].map(dict(enumerate(self.differences.groups.names)) | {TREND: later}),
            concept=table["concept"].map(self.name),
            kind=concepts["concept"].map(dict(enumerate(np.where(self.is_evaluation, EVALUATION, TOPIC)))),
        )

    @cached_property
    def _weights(self) -> csc_array:
        """By post of the sample, its mentions and then its words."""
        return hstack([self.mentions[self.sample["row"].to_numpy()], self.words.uses], format="csc")

    @cached_property
    def _members(self) -> dict[int, np.ndarray]:
        return self.differences.members(self.sample["row"].to_numpy())

    @cached_property
    def _is_topic(self) -> dict[str, bool]:
        return dict(zip(self.concepts, ~self.is_evaluation, strict=True))

    def _described(self, row: Any, inside: bool = True) -> tuple[np.ndarray, dict[str, str]]:
        """The sample's posts with a row's concept, inside its group or outside it, and their words."""
        is_around = self._members[row.group] == inside
        posts = self._weights.indices[slice(*self._weights.indptr[row.concept : row.concept + 2])]
        posts = posts[is_around[posts]]
        is_around[posts] = False
        return posts, self.words.of_posts(posts, np.flatnonzero(is_around), self._group_name(row).split())

    def _group_name(self, row: Any) -> str:
        return "" if row.group == TREND else self.differences.groups.names[row.group].casefold()

    def _concept_finding(self, row: Any) -> Finding:
        posts, words = self._described(row, row.difference > 0)
        users = [self.words.using(lemma, posts) for lemma in words]
        coverage = len(set().union(*users)) / max(len(posts), 1)
        focus = np.average(list(map(self.words.focus, words)), weights=list(map(len, users))) if words else 0
        # A topic that is found through an evaluation's word, as romance is through "love", is an evaluation.
        name, links = self.name(row.concept), self.links(next(iter(words), ""))
        senses = {name, max(links, key=links.__getitem__)} if name in links else {name}
        kind = TOPIC if all(self._is_topic.get(sense, True) for sense in senses) else EVALUATION
        return Finding(row, kind, posts, words, coverage, _clarity(row, coverage, focus), [])

    def _word_finding(self, row: Any) -> Finding:
        """A word is a topic unless it is vague, is the group's initials (SWA), or may be an evaluation."""
        posts, words = self._described(row, row.difference > 0)
        lemma, word = self.words.lemmas[row.concept - len(self.concepts)], self.name(row.concept)
        focus, links = self.words.focus(lemma), self.links(lemma)
        is_topic = (
            (focus >= _LEAST_FOCUS or differs_by(row, _STARK_RATIO))
            and not (re.match("[A-Z]{2}", word) and self._group_name(row).startswith(lemma[0]))
            and (not links or self._is_topic.get(max(links, key=links.__getitem__)))
        )
        words = {lemma: word} | (words if is_topic and focus >= _LEAST_FOCUS else {})
        kind = TOPIC if is_topic else WORD
        return Finding(row, kind, posts, words, 1, _clarity(row, _WORD_COVERAGE, focus), [])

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


def _clearest(findings: list[Finding], most: int) -> list[Finding]:
    """The largest differences are never left out, however many words their posts have for them."""
    largest = sorted(findings, key=lambda one: -abs(one.row.difference))[: (most + 1) // 2]
    return [one for place, one in enumerate(findings) if place < most or one in largest]


def _clarity(row: Any, coverage: float, focus: float) -> float:
    """How far the interval stays from zero, discounted for a heading that misses posts or is vague."""
    focus = np.clip(focus, _LEAST_FOCUS if differs_by(row, _STARK_RATIO) else 0, _FULL_FOCUS)
    return max(row.difference_low, -row.difference_high) * coverage**4 * (0.1 + focus / _FULL_FOCUS)
