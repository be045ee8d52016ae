"""Japanese: words and base forms from MeCab, with playful spellings put back into a dictionary's."""

import re
import shlex
import threading
from collections.abc import Callable, Container
from functools import cached_property, lru_cache, partial
from pathlib import Path

from embeddings.languages import english
from embeddings.languages.rules import LanguageRules
from embeddings.languages.signs import EMOJI, split_into_words, unstretched
from study.errors import UserError

_WORD = re.compile(rf"[^\W_]+|{EMOJI}|[!?$¥%.,。、()「」]")

# Japanese posts quote English, grammar and all.
_FUNCTION_WORDS = english.FUNCTION_WORDS | frozenset(
    """
    について として という による によって にとって に対して に関して
    それ これ あれ どれ 私 僕 俺 彼 彼女 何 的 方 事 等 中 様 達
    でしょう ください くらい ながら けれど けれども そして しかし だから なので ところ ちょっと
    といった っていう
    """.split()  # noqa: SIM905
)
# Runs of up to three hiragana are mostly grammar.
_GRAMMAR_OR_NUMERAL = re.compile(r"[ぁ-んー]{1,3}|[〇一二三四五六七八九十百千万]")
_HIRAGANA = re.compile("[ぁ-ん]+")
_LONG_KATAKANA = re.compile("[ァ-ヶー]{6,}")
# 草 is laughter where it ends a clause or "grows" without a particle, and grass before a particle.
_LAUGHING_GRASS = re.compile(r"(?<![^ ])(?:草 生える?|(?:大 草原|草)(?= *(?:不可避|すぎ|過ぎ|w|[^\w 、]|$)))")

# Endings by dictionary form, for the verbs and adjectives that ipadic lacks: バズっ, 癒やさ, エモく.
_DICTIONARY_ENDINGS = {
    ending: base
    for base, endings in {"る": "ら り れ っ って った", "す": "さ し せ そ", "い": "く かっ"}.items()
    for ending in endings.split()
}
_NEGATORS = frozenset(
    ["ない", "なかっ", "なく", "ねえ", "ねぇ", "ず", "ぬ", "ませ", "無い", "無かっ", "なし"]
)
# A negation reaches back past these: 便利ではありません, 満足していない.
_PASSED_OVER = frozenset(
    ["は", "も", "が", "で", "じゃ", "でも", "し", "でき", "出来", "あり", "て", "い", "れ", "られ"]
)
_MOST_PASSED_OVER = 3
_MAX_CACHED = 500_000

# Other single characters that ipadic can read as verbs are nearly always nouns or endings (点, 生, い).
_ONE_CHARACTER_VERBS = "見観診寝来出着似煮得居"

_ALL_HIRAGANA = "".join(map(chr, range(ord("ぁ"), ord("ゖ") + 1)))
_KATAKANA = "".join(map(chr, range(ord("ァ"), ord("ヶ") + 1)))
# スゴイ → すごい, らーめん → ラーメン
_OTHER_KANA = str.maketrans(_ALL_HIRAGANA + _KATAKANA, _KATAKANA + _ALL_HIRAGANA)

_MARKS = "ー~〜‐–—―−─-"
_AS_LONG_VOWEL = str.maketrans(dict.fromkeys(_MARKS, "ー"))
# One ー after katakana is ordinary spelling.
_ODD_MARKS = re.compile(rf"[{_MARKS}](?:(?<=[ぁ-ん].)|(?<=[ァ-ヶ][^ー])|(?<=[ァ-ヶ]ー)[{_MARKS}])[{_MARKS}]*")
_REACH = 6  # characters on either side of a mark
_LEAST_WORD = 3


class Japanese(LanguageRules):
    example_entry = "ルンバ 家電 家事"
    polar_words = frozenset(["良い", "悪い", "肯定的", "否定的", "ポジティブ", "ネガティブ"])
    negators = _NEGATORS

    def words(self, text: str) -> list[str]:
        spaced = self._spaced(respell_long_vowels(text.lower(), self.core_words))
        if "草" in spaced:
            spaced = _LAUGHING_GRASS.sub("笑", spaced.rstrip())
        return _WORD.findall(_LONG_KATAKANA.sub(self._compound_words, spaced))

    def base_forms(self, token: str) -> list[str]:
        if token in _FUNCTION_WORDS:
            return []
        splits = [(token[:cut], token[cut:]) for cut in range(1, len(token))]
        guesses = [
            *(opening + base for opening, last in splits for base in self._inflections(last)[:1]),
            *(self._unlisted_verb(opening, last) for opening, last in splits[-2:]),
            *unstretched(token),
            *([token.translate(_OTHER_KANA)] if len(token) > 2 and not self.is_function_word(token) else []),
        ]
        return [*self._inflections(token), *(form for form in guesses if form in self.core_words)]

    def negated_place(self, tokens: list[str], place: int) -> int | None:
        following = tokens[place + 1 : place + 4]
        # ませ negates only as ません, and a question asks for agreement: 良くない? 良いじゃないですか
        if (tokens[place] == "ませ" and following[:1] != ["ん"]) or "?" in following or "か" in following:
            return None
        reach = range(place - 1, max(-1, place - 2 - _MOST_PASSED_OVER), -1)
        earlier = next((earlier for earlier in reach if tokens[earlier] not in _PASSED_OVER), None)
        # After the dictionary form of a verb or an adjective, じゃない stresses it: 楽しいじゃない.
        if earlier is None or (
            tokens[earlier + 1] == "じゃ" and tokens[earlier] in self._inflections(tokens[earlier])
        ):
            return None
        return earlier

    def is_function_word(self, token: str) -> bool:
        return token in _FUNCTION_WORDS or bool(_GRAMMAR_OR_NUMERAL.fullmatch(token))

    def entry_words(self, entry: str) -> list[str]:
        # They are joined again without a sign, so MeCab has nothing to add.
        return _WORD.findall(entry)

    def is_phrase(self, opening: str, last: str) -> bool:
        phrase, base = opening + last, self._inflections(last)
        if phrase not in self.core_words and not (base and opening + base[0] in self.core_words):
            return last in _DICTIONARY_ENDINGS and bool(self._unlisted_verb(opening, last))
        # Particles and endings spell short words by chance: は + い, し + た, 時 + に.
        if len(phrase) == 2 and last in "にはがのでと":
            return False
        return len(phrase) > 3 or not _HIRAGANA.fullmatch(phrase)

    def _unlisted_verb(self, stem: str, ending: str) -> str:
        """The core word of which this is a form, if ipadic does not know that word; else empty."""
        word = stem + _DICTIONARY_ENDINGS.get(ending, " ")
        plausible = len(stem) > 1 and word in self.core_words and not _HIRAGANA.fullmatch(stem)
        return word if plausible and not self._inflections(word) else ""

    def _compound_words(self, katakana: re.Match[str]) -> str:
        """MeCab leaves a run of katakana whole if it does not know it."""
        if katakana[0] in self.core_words:
            return katakana[0]
        return " ".join(split_into_words(katakana[0], lambda word: len(word) > 2 and word in self.core_words))

    @cached_property
    def _spaced(self) -> Callable[[str], str]:
        return _mecab(self.settings.mecab_dictionary, "-Owakati")

    @cached_property
    def _inflections(self) -> Callable[[str], tuple[str, ...]]:
        parse = _mecab("", "--all-morphs", "-F", r"%m\t%c\t%f[0]\t%f[6]\n", "-U", r"\n", "-E", r"\n")
        return lru_cache(_MAX_CACHED)(partial(_conjugated_from, parse))


def _mecab(folder: str, *options: str) -> Callable[[str], str]:
    """MeCab's `parse` with the dictionary in this folder, or ipadic. Threads may share it."""
    import ipadic
    import MeCab

    bundled, lock = Path(ipadic.DICDIR), threading.Lock()
    files = "-r", str(bundled / "mecabrc"), "-d", str(Path(folder or bundled).expanduser())
    try:
        tagger = MeCab.Tagger(shlex.join([*files, *options]))
    except RuntimeError as error:
        raise UserError(
            f"MeCab cannot open the dictionary {folder or 'ipadic'}. Set text.mecab_dictionary in "
            "study.toml to the folder that holds sys.dic."
        ) from error
    if (charset := tagger.dictionary_info().charset).lower().replace("-", "") != "utf8":
        raise UserError(f"The MeCab dictionary {folder} is in {charset}. Use a UTF-8 build.")

    def parse(text: str) -> str:
        with lock:
            return tagger.parse(text)

    return parse


def _conjugated_from(parse: Callable[[str], str], token: str) -> tuple[str, ...]:
    """The base forms of the verbs and adjectives that a token can be, the likeliest first.

    A token out of context is often split again (良かっ), so this asks ipadic for every entry that spans it.
    """
    if len(token) > 20 or token.isascii():
        return ()
    rows = (line.split("\t") for line in parse(token).split("\n"))
    entries = sorted((int(row[1]), row[2], row[3]) for row in rows if row[0] == token)
    kinds = {kind for _, kind, _ in entries}
    if kinds & {"助詞", "助動詞", "連体詞"} or (len(token) == 1 and token not in _ONE_CHARACTER_VERBS):
        return ()
    bases = dict.fromkeys(base for _, kind, base in entries if kind in ("動詞", "形容詞"))
    # 入れ is far more often the stem of 入れる than the imperative of 入る.
    stem_of = token + "る" if token[-1] in "えけげせてねべめれ" else ""
    return tuple(sorted(bases, key=lambda base: base != stem_of))


def respell_long_vowels(text: str, words: Container[str]) -> str:
    """Waves, dashes and drawls, read so that they give the longest of these words.

    >>> respell_long_vowels("ラ~メンがおいしーーい", {"ラーメン", "おいしい"})
    'ラーメンがおいしい'
    """

    def respelt(marks: re.Match[str]) -> str:
        before = text[max(0, marks.start() - _REACH) : marks.start()].translate(_AS_LONG_VOWEL)
        after = text[marks.end() : marks.end() + _REACH].translate(_AS_LONG_VOWEL)
        in_katakana = before[-1] in _KATAKANA
        fills = ("", "ー") if in_katakana else ("", "ー", "う", "い")
        lengths = [_longest_word(before, fill, after, words) for fill in fills]
        if max(lengths):
            return fills[lengths.index(max(lengths))]
        return "ー" if in_katakana and (marks[0][0] == "ー" or after.startswith(tuple(_KATAKANA))) else ""

    return _ODD_MARKS.sub(respelt, text)


def _longest_word(before: str, fill: str, after: str, words: Container[str]) -> int:
    """Of the words that take in the fill. The fill itself does not count: ドラマ~ is no ドラマー."""
    return max(
        (
            len(before) - start + end
            for start in range(len(before))
            for end in range(len(after) + 1)
            if (word := before[start:] + fill + after[:end]) in words and len(word) >= _LEAST_WORD
        ),
        default=0,
    )
