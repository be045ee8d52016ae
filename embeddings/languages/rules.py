"""The Language interface: what the tokenizer needs to know about one language."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property
from typing import ClassVar

from study.settings.sections import TextSettings
from study.text.language import Language


class LanguageRules(ABC):
    """Word boundaries, lemmas and function words. `core_words` are the dictionary's, spelt as tokens.

    The tokenizer hands over text without entities, URLs and handles, in Unicode's NFKC form.
    """

    example_entry: ClassVar[str] = "word feature_word other_feature_word"  # for extra-words.txt
    polar_words: ClassVar[frozenset[str]] = frozenset()  # a dictionary with one of these knows sentiment
    negators: ClassVar[frozenset[str]] = frozenset()
    similarity_sets: ClassVar[tuple[tuple[str, str], ...]] = ()  # name, and file among gensim's test data

    def __init__(self, language: Language, settings: TextSettings, core_words: Collection[str]) -> None:
        self.language, self.settings, self.core_words = language, settings, core_words
        self.joint = "_" if language.spaced else ""  # between the words of a phrase

    @abstractmethod
    def words(self, text: str) -> list[str]:
        """The words, emoji and punctuation of a text, in lower case."""

    @abstractmethod
    def base_forms(self, token: str) -> list[str]:
        """What the token may be a form of, the likeliest first."""

    @abstractmethod
    def is_function_word(self, token: str) -> bool:
        """Whether the token is grammar, and says nothing of what a text is about."""

    def negated_place(self, tokens: list[str], place: int) -> int | None:
        """Where the word is that the negator at `place` negates, if it negates one."""
        return None

    def hashtag_words(self, tag: str) -> list[str]:
        """The words of a hashtag that is in lower case, or of one capitalised part of it."""
        return [tag]

    def entry_words(self, entry: str) -> list[str]:
        """The words of a dictionary's entry."""
        return self.words(entry)

    @cached_property
    def phrase_openings(self) -> set[str]:
        """Every run of words with which a longer core word begins."""
        if not self.joint:
            return {word[:end] for word in self.core_words for end in range(1, len(word))}
        phrases = (word.split(self.joint) for word in self.core_words if self.joint in word)
        return {self.joint.join(words[:end]) for words in phrases for end in range(1, len(words))}

    def phrase_starts(self, words: list[str]) -> list[int]:
        """The places at which a phrase may begin."""
        openings = self.phrase_openings
        return [place for place, word in enumerate(words) if word in openings]

    def is_phrase(self, opening: str, last: str) -> bool:
        """Whether an opening and the next word make a core word."""
        return opening + self.joint + last in self.core_words
