"""Any language without a file of its own.

Words come from ICU, which follows Unicode's rules and has dictionaries for Chinese, Thai, Lao, Khmer and
Burmese. Lemmas come from simplemma and function words from stopwords-iso. Where they lack the language, words
stay as they are written, and none is a function word.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import cached_property

from embeddings.languages.rules import LanguageRules
from embeddings.languages.signs import BREAKS, EMOJI, EMOTICON, unstretched
from study.text.folding import lower_case

_SIGN = re.compile(rf"({EMOTICON}|{EMOJI}|[!?&$£€¥%])", re.IGNORECASE)
# Unicode keeps these inside a word (hola:que), but in posts they part two. ๆ repeats a word.
_INNER_BREAK = re.compile(r"(?<=[^\W\d]{2})[.:](?=[^\W\d])|[_ๆໆៗ]")
# Normalisation and lower-casing take these letters apart, and the dictionaries then miss their words.
_WHOLE_LETTERS = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3", "i\u0307": "i"}
# Marks that writers may leave out: the nukta, Arabic and Hebrew vowel points, and the tatweel.
_OPTIONAL_MARKS = re.compile(
    "[\u093c\u09bc\u0a3c\u0abc\u0b3c\u064b-\u0655\u0670\u0640\u0591-\u05bd\u05bf-\u05c2]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_VARIANT_LETTERS = str.maketrans("ँёيىكەşţ", "ंеییکهșț")
# stopwords-iso also lists words of praise and blame, and some nouns and verbs, which say much about a text.
_NOT_GRAMMAR = frozenset(
    """
    gut gute guter gutes besser besten schlecht gern bien buen bueno buena buenos buenas mal mejor peor bon
    bene buono male meglio peggio bravo bem bom boa boas bons bé bine bună bra god goda godt bättre bäst sämre
    sämst hyvä hyvää hyvät hyvin parempi jó jól jobban dobrze dobrý dober dobra dobro iyi baik хорошо лучше
    хороший добре добър добра добро лош خوب بد بهتر 好 좋아
    trabajo trabaja trabajar trabajan trabajas trabajamos trabajais empleo emplear tiempo verdad pais dia
    dias día días horas lugar nuevo nueva gran grandes acuerdo valor jahr jahre jahren zeit mensch menschen
    recht tag tage uhr gross groß grosse große neue kleine ordnung ende ernst richtig wahr gott trabalho
    trabalhar tempo estado grupo sistema povo pessoas local ligado desligado questão obrigado obrigada área
    novo grande poder verdade noite vita paese città mondo anno uomo persone consiglio grazie gruppo nuovo
    forza valeur personnes état nouveau parole droite force
    """.split()  # noqa: SIM905
)
_OTHER_CODES = {"no": "nb", "nb": "no", "nn": "no", "fil": "tl", "hr": "hbs", "bs": "hbs", "sr": "hbs"}


class OtherLanguage(LanguageRules):
    def words(self, text: str) -> list[str]:
        from icu4py.breakers import WordBreaker

        text = _INNER_BREAK.sub(" ", text if self.language == "de" else lower_case(text, self.language))
        for parts, letter in _WHOLE_LETTERS.items():
            text = text.replace(parts, letter)
        words = []
        for place, piece in enumerate(_SIGN.split(text)):
            if place % 2:
                words.append(piece)
                continue
            for segment in WordBreaker(piece, self.language.base):
                if segment in BREAKS:
                    words.append(segment)
                elif segment[0].isalnum():
                    words += self._without_elision(segment)
        return list(map(self._german_word, [".", *words], words)) if self.language == "de" else words

    def base_forms(self, token: str) -> list[str]:
        from simplemma import is_known, lemmatize

        opening, joint, last = token.rpartition("_")
        code = self._lemma_code if last else ""
        forms = [opening + joint + lower_case(lemmatize(last, lang=code), self.language)] if code else [token]
        forms += [token.lower(), *unstretched(token)]
        # Without its accents a word may be another one (año, ano), so they are ignored only where it is none.
        ignores_accents = bool(code) and not is_known(last, lang=code)
        entries = self._entries_by_spelling[ignores_accents]
        return forms + [
            entries[key] for form in forms if (key := _spelling(form, ignores_accents)) in entries
        ]

    def is_function_word(self, token: str) -> bool:
        return token in self._stop_words and token not in _NOT_GRAMMAR and token not in self.core_words

    def _german_word(self, before: str, word: str) -> str:
        """A noun keeps its capital if it would be taken for another word without it: Waren, waren."""
        from simplemma import lemmatize

        small = word.lower()
        if not word.istitle() or not (noun := lemmatize(word, lang="de")).istitle():
            return small
        is_clear = before not in ".!?:" or noun.lower() in self.core_words
        is_another = self.is_function_word(small) or lemmatize(small, lang="de").lower() != noun.lower()
        return word if is_clear and is_another and small not in self._in_a_phrase else small

    @cached_property
    def _in_a_phrase(self) -> set[str]:
        return {part for word in self.core_words if "_" in word for part in word.split("_")}

    @cached_property
    def _entries_by_spelling(self) -> list[dict[str, str]]:
        words = sorted(self.core_words)
        return [
            {_spelling(word, ignores_accents): word for word in words} for ignores_accents in (False, True)
        ]

    def _without_elision(self, word: str) -> list[str]:
        """l'école is two words, and presqu'île one."""
        first, apostrophe, rest = word.partition("'")
        return [first, rest] if apostrophe and rest and first in self._stop_words else [word]

    @cached_property
    def _lemma_code(self) -> str:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        return self._code_among(SUPPORTED_LANGUAGES)

    @cached_property
    def _stop_words(self) -> set[str]:
        import stopwordsiso

        return stopwordsiso.stopwords(self._code_among(stopwordsiso.langs()))

    def _code_among(self, codes: Collection[str]) -> str:
        """This language's code as a library spells it; empty if the library lacks the language."""
        base = self.language.base
        return next((code for code in (base, _OTHER_CODES.get(base, "")) if code in codes), "")


def _spelling(word: str, ignores_accents: bool) -> str:
    """Equal for the spellings of a word that its readers take for the same."""
    letters = unicodedata.normalize("NFD", word.casefold().translate(_VARIANT_LETTERS))
    plain = _OPTIONAL_MARKS.sub("", letters)
    return _ACCENTS.sub("", plain).replace("ı", "i") if ignores_accents else plain
