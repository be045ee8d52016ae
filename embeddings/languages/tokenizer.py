"""Texts into the tokens that models see, in any language.

>>> Tokenizer("en", core_words={"ice_cream"}).tokens("@amy Ice cream &amp; #SummerRain 😋!")
['ice_cream', '&', 'summer', 'rain', '😋', '!']
"""

import hashlib
import json
import re
from collections.abc import Collection
from functools import cache, cached_property, lru_cache
from pathlib import Path

from embeddings.languages import LANGUAGES, language_rules
from embeddings.languages.signs import BREAKS, HASHTAG, NEGATED, faces_as_emoji, is_word, split_at_capitals
from study.corpus import cleaning
from study.settings.sections import TextSettings
from study.text.folding import fold_width, lower_case
from study.text.language import Language

MAX_PHRASE_TOKENS = 8
_LONGEST_WORD = 60
_MOST_CACHED = 1 << 17

# Unicode normalisation and MeCab are quadratic on some runs of characters, so they see bounded pieces.
_PIECE_LENGTH = 1000
_PIECE = re.compile(rf".{{1,{_PIECE_LENGTH}}}(?:[\s。]|\Z)|.{{{_PIECE_LENGTH}}}", re.DOTALL)
_INVISIBLE = re.compile("\u200d[♀♂]|[\0\xad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\ud800-\udfff🏻-🏿]")
# NFKC would make these part of the word before them (CokeTM), or part an apostrophe from its word.
_TRADEMARK = re.compile("[™℠]")
_APOSTROPHE = re.compile(r"[`´‘’ʼ′｀](?<=[A-Za-zÀ-ÿ].)(?=[A-Za-zÀ-ÿ])")
_NUMBER_OR_MARK = re.compile(r"[a-z]|.*\d.*|[^\w\u2300-\U0001faff]+")

_rules_for_entries = cache(language_rules)


def entry_form(word: str, language: Language) -> str:
    """A dictionary's word or phrase, spelt as its token is."""
    plain = lower_case(_plain_characters(word), language)
    if plain.isalnum() and (language in LANGUAGES or plain.isascii()):
        return plain
    if plain.startswith(NEGATED) and not Language(language).spaced:
        return NEGATED + entry_form(plain.removeprefix(NEGATED), language)
    rules = _rules_for_entries(Language(language))
    return rules.joint.join(part for part in rules.entry_words(plain) if part not in BREAKS)


class Tokenizer:
    """Inflected forms stay distinct. Adjacent tokens merge where `core_words` has the phrase.

    A negated word becomes not_ and its lemma, where `core_words` has that.
    """

    def __init__(
        self, language: str, settings: TextSettings | None = None, core_words: Collection[str] = ()
    ) -> None:
        self.language = Language(language)
        self.settings = settings or TextSettings()
        self._core_words = frozenset(core_words)
        self._rules = language_rules(self.language, self.settings, self._core_words)
        self._split_hashtag = lru_cache(_MOST_CACHED)(self._hashtag_words)
        self._negation = lru_cache(_MOST_CACHED)(self._negated_form)

    def __reduce__(self) -> tuple:
        # MeCab's taggers cannot be sent to another process.
        return Tokenizer, (self.language, self.settings, self._core_words)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tokenizers that give the same tokens. It covers the code, since releases differ."""
        described = [self.language, self.settings.model_dump(), sorted(self._core_words)]
        digest = hashlib.sha256(json.dumps(described).encode())
        for source in [*sorted(Path(__file__).parent.glob("*.py")), Path(cleaning.__file__)]:
            digest.update(source.read_bytes())
        return digest.hexdigest()[:16]

    def tokens(self, text: str) -> list[str]:
        if len(text) <= _PIECE_LENGTH:
            words = self._words(text)
        else:
            words = [word for piece in _PIECE.findall(text) for word in self._words(piece)]
        tokens = words if self.settings.pretokenised else self._merge_phrases(words)
        if not self._rules.negators.isdisjoint(tokens):
            self._mark_negated(tokens)
        return [token for token in tokens if token not in BREAKS]

    def lemma(self, token: str) -> str:
        """The form under which the dictionary lists a token; failing that, its base form or itself."""
        if token in self._core_words or len(token) > _LONGEST_WORD:
            return token
        forms = self._rules.base_forms(token)
        if self.settings.pretokenised:
            forms.append(entry_form(token, self.language) or token)
        return next((form for form in forms if form in self._core_words), forms[0] if forms else token)

    def is_content_word(self, token: str) -> bool:
        """False for function words, numbers and marks."""
        return is_word(token) and not (
            self._rules.is_function_word(token) or _NUMBER_OR_MARK.fullmatch(token)
        )

    def _words(self, text: str) -> list[str]:
        text = _plain_characters(cleaning.as_displayed(text))
        if "/" in text or "ww." in text or "WW." in text:
            text = cleaning.URL.sub(" ", text)
        if "@" in text:
            text = cleaning.HANDLE.sub(" ", text)
        if self.settings.pretokenised:
            return lower_case(text, self.language).split()
        if "#" in text:
            text = HASHTAG.sub(lambda tag: self._split_hashtag(tag[1]), text)
        return self._rules.words(faces_as_emoji(text))

    def _hashtag_words(self, tag: str) -> str:
        parts = [tag] if lower_case(tag, self.language) in self._core_words else split_at_capitals(tag)
        words = (
            word
            for part in (lower_case(part, self.language) for part in parts)
            for word in ([part] if part in self._core_words else self._rules.hashtag_words(part))
        )
        return " " + " ".join(words)

    def _mark_negated(self, tokens: list[str]) -> None:
        for place, token in enumerate(tokens):
            if (
                token in self._rules.negators
                and (negated := self._rules.negated_place(tokens, place)) is not None
            ):
                tokens[negated] = self._negation(tokens[negated])

    def _negated_form(self, token: str) -> str:
        forms = (NEGATED + form for form in [token, *self._rules.base_forms(token[:_LONGEST_WORD])])
        return next((form for form in forms if form in self._core_words), token)

    def _merge_phrases(self, words: list[str]) -> list[str]:
        """Longest match first, from the left."""
        openings, joint, is_phrase = self._rules.phrase_openings, self._rules.joint, self._rules.is_phrase
        tokens: list[str] = []
        taken = 0
        for start in self._rules.phrase_starts(words):
            if start < taken:
                continue
            phrase, longest = words[start], 0
            for end, word in enumerate(words[start + 1 : start + MAX_PHRASE_TOKENS], start + 2):
                if is_phrase(phrase, word):
                    longest = end
                if (phrase := phrase + joint + word) not in openings:
                    break
            if longest:
                tokens += [*words[taken:start], joint.join(words[start:longest])]
                taken = longest
        return tokens + words[taken:]


def _plain_characters(text: str) -> str:
    if text.isascii() and "\0" not in text and "`" not in text:
        return text
    if text.isalnum() and "ʼ" not in text:  # as are nearly all of a dictionary's words
        return fold_width(text)
    text = _APOSTROPHE.sub("'", _TRADEMARK.sub(" ", _INVISIBLE.sub("", text)))
    return fold_width(text).replace("’", "'")
