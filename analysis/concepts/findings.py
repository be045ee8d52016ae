"""Differences as a reader meets them: merged where they rest on the same posts, and named by their words."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from analysis.concepts.differences import FALSE_DISCOVERY_RATE, TREND, Differences
from study.corpus.cleaning import masked
from study.design.dimensions.words import Tokenizer, TypicalWords

TOPIC, EVALUATION = "topic", "evaluation"
_WORDS = 4
_SAMPLE, _LEAST_SAMPLE = 40_000, 1_000  # posts whose words are read: in all, and of one group
_LEAST_OVERLAP = 0.4
_EXAMPLES = 2
_READABLE_BYTES = range(40, 400)
_LONGEST_EXAMPLE = 280


@dataclass(frozen=True, eq=False)
class Finding:
    row: Any  # of `Differences.table`
    posts: np.ndarray  # behind it, as places in the sample
    words: dict[str, str]  # by lemma
    coverage: float  # the share of those posts that use one of the words
    merged: list[Any]  # the rows of other concepts that rest on the same posts


@dataclass(frozen=True)
class Side:
    """What a group mentions more and less than the others, of one kind of concept."""

    kind: str
    more: list[Finding]
    less: list[Finding]
    not_shown: int


@dataclass(frozen=True, eq=False)
class Findings:
    differences: Differences
    concepts: Sequence[str]
    is_evaluation: np.ndarray
    mentions: csr_array
    corpus: pd.DataFrame
    nameless_texts: pd.Series  # without the groups' own names
    tokenizer: Tokenizer
    unquotable: Collection[str] = ()  # ids of the texts that judges reported

    @cached_property
    def table(self) -> pd.DataFrame:
        table = self.differences.table
        return table.assign(kind=np.where(self.is_evaluation[table["concept"]], EVALUATION, TOPIC))

    @cached_property
    def significant(self) -> pd.DataFrame:
        return self.table[self.table["p_adjusted"] < FALSE_DISCOVERY_RATE]

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The compared posts, or in a large corpus some of each group: their `row` and `group`."""
        posts, most = self.differences.posts, max(_LEAST_SAMPLE, _SAMPLE // len(self.differences.compared))
        drawn = pd.DataFrame({"row": posts.rows, "group": posts.codes}).sample(frac=1, random_state=0)
        # The groups that are too small to be shown are drawn as one.
        strata = drawn["group"].where(drawn["group"].isin(self.differences.compared), -1)
        return drawn.groupby(strata).head(most).reset_index(drop=True)

    def sides(self, group: int, most: int) -> list[Side]:
        """Topics first. A kind of which nothing was found is left out."""
        sides = []
        for kind, found in self.significant[self.significant["group"] == group].groupby("kind"):
            more, less = (self._merged(found[sign * found["difference"] > 0])[:most] for sign in (1, -1))
            shown = sum(1 + len(finding.merged) for finding in more + less)
            sides.append(Side(kind, more, less, len(found) - shown))
        return sides[::-1]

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
            unused = users[~np.isin(users, list(chosen))][:3]
            marked = {place: self._marked(masked(posts["text"][place]), finding.words) for place in unused}
            if marked and len(chosen) < _EXAMPLES:
                best = max(marked, key=lambda place: len(marked[place]))
                chosen[best] = marked[best]
        return list(chosen.values())

    def named_table(self, later: str) -> pd.DataFrame:
        """With names in place of numbers, and the words of each row. `later` names a trend's later posts."""
        names = dict(enumerate(self.differences.groups.names)) | {TREND: later}
        order = self.table.assign(last=self.table["group"] == TREND, falling=-self.table["difference"])
        table = self.table.loc[order.sort_values(["last", "group", "falling"]).index]
        pairs = table[["concept", "group"]].to_numpy().tolist()
        return table.assign(
            words=[", ".join(self._heading(self._posts(*pair), pair[1]).values()) for pair in pairs],
            group=table["group"].map(names),
            concept=np.array(self.concepts, object)[table["concept"]],
            trend=table["group"] == TREND,
        )

    @cached_property
    def _words(self) -> TypicalWords:
        return TypicalWords(self.nameless_texts.iloc[self.sample["row"]].tolist(), self.tokenizer)

    @cached_property
    def _mentioning(self) -> list[np.ndarray]:
        by_concept = self.mentions[self.sample["row"].to_numpy()].tocsc()
        return np.split(by_concept.indices, by_concept.indptr[1:-1])

    @cached_property
    def _members(self) -> dict[int, np.ndarray]:
        codes, first_later = self.sample["group"].to_numpy(), self.differences.first_later or 0
        return {group: codes == group for group in self.differences.compared} | {TREND: codes >= first_later}

    def _posts(self, concept: int, group: int, inside: bool = True) -> np.ndarray:
        """The sample's posts that mention a concept, inside a group or outside it."""
        posts = self._mentioning[concept]
        return posts[self._members[group][posts] == inside]

    def _heading(self, posts: np.ndarray, group: int) -> dict[str, str]:
        """The typical words of these posts by lemma, but for any part of the group's name."""
        if len(posts) < 2:
            return {}
        own = [] if group == TREND else self.differences.groups.names[group].casefold().split()
        words = self._words.of_texts(posts, _WORDS + len(own))
        return {lemma: words[lemma] for lemma in [lemma for lemma in words if lemma not in own][:_WORDS]}

    def _finding(self, row: Any) -> Finding:
        posts = self._posts(row.concept, row.group, row.difference > 0)
        words = self._heading(posts, row.group)
        users = {place for lemma in words for place in self._words.using(lemma, posts).tolist()}
        return Finding(row, posts, words, len(users) / max(len(posts), 1), [])

    def _merged(self, differences: pd.DataFrame) -> list[Finding]:
        """The clearest first. A concept joins an earlier finding that rests on the same posts."""
        merged: list[Finding] = []
        for finding in sorted(map(self._finding, differences.itertuples()), key=_clarity, reverse=True):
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


def _clarity(finding: Finding) -> float:
    """How far the interval stays from zero, discounted for posts that have few words in common."""
    row = finding.row
    return max(row.difference_low, -row.difference_high) * finding.coverage**2
