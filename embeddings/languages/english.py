"""English: words by pattern, lemmas from simplemma."""

import re
from functools import cached_property
from itertools import compress, count, pairwise

from embeddings.languages.rules import LanguageRules
from embeddings.languages.signs import EMOJI, EMOTICON, split_into_words, unstretched

_WORD = re.compile(
    r" ?([a-z]++(?= )"  # the commonest case first, and the space with it, for speed
    r"|(?<![\w.])(?:[a-z]\.){2,6}|\d+(?:[.,:]\d+)+[a-z]*|[^\W_]+(?:'(?!s\b)[^\W_]+)*|(?<=\w)'s\b"
    rf"|{EMOTICON}|{EMOJI}|[!?&$£€¥%.,;:()\"])"
)

# Closed classes only: articles, pronouns, prepositions, conjunctions, auxiliaries and grammatical adverbs.
FUNCTION_WORDS = frozenset(
    """
    a an the this that these those some any each every either neither no all both such other another own
    i me my mine myself you your yours yourself u ur ya y'all he him his himself she her hers herself it its
    itself we us our ours ourselves they them their theirs themselves em who whom whose which what when where
    why how there here someone something anyone anything everyone everything nothing one
    about above across after against along among around as at before behind below between by down during for
    from in into near of off on onto out over per since than through till until to toward towards under up
    upon via with within without and but or nor so yet if because although though while whether unless then
    be am is are was were been being have has had having do does did doing done will would shall should can
    could may might must cannot gonna gotta not just very too also only even still more most much many rt
    im ive id ill dont doesnt didnt cant wont isnt thats youre
    """.split()  # noqa: SIM905
)
_NEGATORS = frozenset(
    """
    not no never nor neither without hardly barely cannot ain't aren't can't couldn't didn't doesn't don't
    hadn't hasn't haven't isn't shouldn't wasn't weren't won't wouldn't aint arent cant couldnt didnt doesnt
    dont hasnt havent isnt shouldnt wasnt werent wont wouldnt
    """.split()  # noqa: SIM905
)
# A negation reaches past these: "not at all happy", "doesn't look very good".
_PASSED_OVER = frozenset(
    """
    a an the at all any as be been being even ever exactly feel feeling felt have having had longer look
    looking much particularly quite really seem so sound terribly that too very
    """.split()  # noqa: SIM905
)
_MOST_PASSED_OVER = 3
# Praise in the form of a negation: "couldn't be happier", "never been so happy".
_SUPERLATIVE = re.compile(r"(?:could(?:n'?t| not) (?:have )?be(?:en)?|never (?:been|felt|had|looked)) ")

_ENDING = re.compile(r"(.{2,}?)(?:(ie[sd])|(ing|ed|es)|(?<!s)s)")
# No silent e follows these, whatever simplemma says (fixe, growe), but for a few rare words (dye, singe).
_WITHOUT_SILENT_E = re.compile(r"(?:[aeiou][wxy]|^[^aeiou]+ing)$")


class English(LanguageRules):
    example_entry = "pixel_9 phone product"
    polar_words = frozenset(["good", "bad", "positive", "negative"])
    negators = _NEGATORS
    similarity_sets = (("SimLex-999", "simlex999.txt"), ("WordSim-353", "wordsim353.tsv"))

    def words(self, text: str) -> list[str]:
        return _WORD.findall(text.lower())

    def base_forms(self, token: str) -> list[str]:
        opening, joint, last = token.rpartition("_")
        forms = [opening + joint + form for form in _lemmas(last)] if last else []
        if joint:
            forms.append(token.removesuffix("s"))
        return forms + unstretched(token)

    def is_function_word(self, token: str) -> bool:
        return token in FUNCTION_WORDS or token in _NEGATORS or "'" in token

    def negated_place(self, tokens: list[str], place: int) -> int | None:
        if _SUPERLATIVE.search(" ".join(tokens[max(0, place - 1) : place + 5])):
            return None
        reach = range(place + 1, min(len(tokens), place + 2 + _MOST_PASSED_OVER))
        return next((later for later in reach if tokens[later] not in _PASSED_OVER), None)

    def hashtag_words(self, tag: str) -> list[str]:
        from simplemma import is_known

        words = split_into_words(tag, self._is_listed)
        return [tag] if len(words) == 1 or is_known(tag, lang="en") else words

    def phrase_starts(self, words: list[str]) -> list[int]:
        # "the" and "to" open a few phrases and every sentence, so the second word is looked at too.
        return list(compress(count(), map(self._first_pairs.__contains__, pairwise(words))))

    def is_phrase(self, opening: str, last: str) -> bool:
        phrase = f"{opening}_{last}"
        return phrase in self.core_words or phrase.removesuffix("s") in self.core_words

    @cached_property
    def _first_pairs(self) -> set[tuple[str, str]]:
        pairs = (word.split("_")[:2] for word in self.core_words if "_" in word)
        return {(first, second + plural) for first, second in pairs for plural in ("", "s")}

    def _is_listed(self, word: str) -> bool:
        if word in FUNCTION_WORDS:
            return True
        stem = word.removesuffix("s") if word[-1] == "s" else word.removesuffix("ing")
        return len(word) > 2 and (word in self.core_words or (len(stem) > 2 and stem in self.core_words))


def _lemmas(word: str) -> list[str]:
    """simplemma's lemma, and the stems that spelling allows, since some of its lemmas are no words."""
    from simplemma import is_known, lemmatize

    lemma = lemmatize(word, lang="en").lower()
    inflected = _ENDING.fullmatch(word)
    # Some words only look inflected: has and being, and known words that are their own lemma, such as news.
    if not inflected or word in FUNCTION_WORDS or (lemma == word and is_known(word, lang="en")):
        return [lemma]
    stem, from_y, before_vowel = inflected.groups()
    if from_y:
        return [lemma, stem + "y"]
    if not before_vowel:
        return [lemma, stem]
    if lemma == stem + "e" and _WITHOUT_SILENT_E.search(stem):
        return [stem, lemma]
    return [lemma, stem, stem + "e", *([stem[:-1]] if stem[-1] == stem[-2] else [])]
