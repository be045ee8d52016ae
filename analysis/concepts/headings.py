"""The words that head a set of posts, and how much they say about them."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

import numpy as np

from study.design.dimensions.words import Tokenizer, TypicalWords

_WORDS = 4
# A rarer word would mislead: of the uses of a heading's commonest word, or else of the posts.
_LEAST_USE, _ENOUGH_POSTS = 0.2, 0.1
_LEAST_RATIO = 3  # of a word's share in the posts to its share in those around them
_LONGEST_EXAMPLE = 280


class Headings(TypicalWords):
    def __init__(self, texts: Sequence[str], tokenizer: Tokenizer) -> None:
        super().__init__(texts, tokenizer)
        self.tokens, self.focus, self._totals = tokenizer.tokens, cache(self._focus), self.uses.sum(axis=0)

    def of_posts(self, posts: np.ndarray, around: np.ndarray, barred: Collection[str]) -> dict[str, str]:
        """By lemma, the typical words that fill a heading and are not as usual in the posts `around`."""
        words: dict[str, str] = {}
        uses = {}
        for lemma, word in self.of_texts(posts, 3 * _WORDS).items():
            if lemma not in barred and len(without_variants(words.values())) < _WORDS:
                inside, outside = (len(self.using(lemma, rows)) for rows in (posts, around))
                if inside * len(around) >= _LEAST_RATIO * outside * len(posts):
                    words[lemma], uses[lemma] = word, inside
        least = min(_LEAST_USE * max(uses.values(), default=0), _ENOUGH_POSTS * len(posts))
        return {lemma: word for lemma, word in words.items() if uses[lemma] >= least}

    def marked(self, text: str, lemmas: Collection[str]) -> list[str]:
        """The text, split so that its odd pieces are these words. A long one is cut around the first."""
        forms = {token for token in self.tokens(text) if self.lemma(token) in lemmas}
        any_form = "|".join(re.escape(form).replace("_", "[ -]?") for form in sorted(forms, key=len)[::-1])
        # A capital starts a word inside a hashtag.
        pattern = rf"(?:(?<![A-Za-z])|(?=[^a-z]))((?i:{any_form}))(?:(?![a-z])|(?<![A-Za-z]))"
        first = re.search(pattern, text) if forms else None
        start = max(0, min(first.start() - 80, len(text) - _LONGEST_EXAMPLE)) if first else 0
        end = start + _LONGEST_EXAMPLE
        text = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
        return re.split(pattern, text) if first else [text]

    def _focus(self, lemma: str) -> float:
        """How much a word's posts have in common: the part of their other words that it clearly brings along.

        "Bag" brings "lost" and "claim", whereas "think" and "a little" go with anything.
        """
        seen = self.uses[self.using(lemma, np.arange(self.uses.shape[0]))].sum(axis=0)
        seen, usual = np.delete([seen, self._totals], self.lemmas.index(lemma), axis=1)
        expected = usual * seen.sum() / max(usual.sum(), 1)
        is_brought = (seen >= 2 * expected) & (seen - expected > 3.5 * np.sqrt(expected + 0.5))
        return (seen - expected)[is_brought].sum() / max(seen.sum(), 1)


def without_variants(words: Iterable[str]) -> list[str]:
    """Of "waiting" and "wait", or "service" and "customer service", the first."""
    kept: dict[str, str] = {}
    for word in words:
        key = word.casefold()
        if not any(key in earlier or earlier in key for earlier in kept):
            kept[key] = word
    return list(kept.values())
