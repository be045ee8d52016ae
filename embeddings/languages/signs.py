"""Emoji, kaomoji, punctuation, hashtags and stretched spellings, which all languages share."""

import re
from collections.abc import Callable

EMOJI = "[🇦-🇿]{2}|[\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
EMOTICON = r"(?<!\d)[:;=]['-]?[()]|(?<!\S)[:;]-?[dp/](?!\w)|<3(?!\d)"

# These end a phrase and are then dropped.
BREAKS = frozenset('.,;:()"。、「」،؛।')

# Before a core word, this names the entry for its negation, in any language: not_happy, not_良い.
NEGATED = "not_"

_SENTIMENT_MARKS = frozenset(["!", "?", "&", "%", "'s"])
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")

HASHTAG = re.compile(r"#([^\W\d_][^\W_]{2,39})(?!\w)")

_LEAST_MEAN_LENGTH = 3.3  # shorter words spell a name by chance
_LONGEST_WORD = 16

# As NFKC leaves them: ´ is a space and U+0301, and the half-width ﾟ is U+309A.
_PARTS = r"\^;_▽∀ωДд≧≦><°◕˘ᴗ`・*˃˂•◡‿꒳ᵕ๑⊙╥ಥஇ\u0301\u0304\u0307\u309a"
# Brackets that hold any other letter or digit hold words.
_INSIDE = rf"(?:[^\w()]|[{_PARTS}TtOoQvw3つノロ口皿益人艸ーヮへε∇])"
_FACE = re.compile(
    rf"m\(_ ?_\)m|[ヽヾ٩]?\((?=(?:[^()]{{0,12}}?[{_PARTS}]){{2}}|T.T)"
    rf"{_INSIDE}{{2,16}}\)(?:ノシ?(?![ァ-ヶー])|و)?"
    r"|\^[_o.-]?\^;?|>_<|;_;|-_-|(?<![A-Za-z])T_T(?![A-Za-z])"
)
_FEELINGS = [
    (re.compile(pattern), emoji)
    for pattern, emoji in [
        (r";.+;|T.+T|Q.+Q|[つノ][Дд_]|[╥ಥஇ]", "😢"),
        (r"_ ?_", "🙇"),
        (r";", "😅"),
        (r"[#╬皿益]|`.*[Ддへ].*\u0301", "😠"),
        (r">.*<", "😣"),
        (r"[\^▽∇∀≧◕ᴗ◡‿艸ヮ˃ᵕ꒳*๑]", "😊"),
        (r"\u0301.*[・Дд_].*`|-_-", "😞"),
        (r"[\u309a°⊙Дд□ロ口Oo]", "😲"),
    ]
]


def is_word(token: str) -> bool:
    """Emoji count as words; marks that only help to classify sentiment do not."""
    return token not in _SENTIMENT_MARKS


def unstretched(token: str) -> list[str]:
    """goooood → good, god."""
    return [_STRETCHED.sub(r"\1\1", token), _STRETCHED.sub(r"\1", token)] if _STRETCHED.search(token) else []


def split_at_capitals(tag: str) -> list[str]:
    """
    >>> split_at_capitals("GoodMorningUSA2021"), split_at_capitals("NBAFinals"), split_at_capitals("iPhone")
    (['Good', 'Morning', 'USA', '2021'], ['NBA', 'Finals'], ['iPhone'])
    """
    shape = "".join("A" if sign.isupper() else "0" if sign.isdigit() else "a" for sign in tag)
    cuts = [cut.start() for cut in re.finditer("(?<=.a)(?=A)|(?<=[A0])(?=Aaa)|(?<=[Aa]{3})(?=00)", shape)]
    return [tag[start:end] for start, end in zip([0, *cuts], [*cuts, len(tag)], strict=True)]


def split_into_words(tag: str, is_word: Callable[[str], bool]) -> list[str]:
    """The fewest words that spell the tag; the tag itself if there are none.

    >>> split_into_words("summerrain", {"sum", "mer", "summer", "rain"}.__contains__)
    ['summer', 'rain']
    """
    fewest: dict[int, list[str]] = {0: []}
    for start in range(len(tag)):
        if start not in fewest:
            continue
        for end in range(start + 2, min(start + _LONGEST_WORD, len(tag)) + 1):
            if (end not in fewest or len(fewest[end]) > len(fewest[start])) and is_word(tag[start:end]):
                fewest[end] = [*fewest[start], tag[start:end]]
    words = fewest.get(len(tag), [])
    return words if words and len(tag) / len(words) >= _LEAST_MEAN_LENGTH else [tag]


def faces_as_emoji(text: str) -> str:
    """Kaomoji as the emoji of the same feeling, which the dictionary has.

    >>> faces_as_emoji("thanks (*^o^*) (T_T) f(x)").split()
    ['thanks', '😊', '😢', 'f(x)']
    """
    return _FACE.sub(_feeling, text) if "(" in text or "^" in text or "_" in text else text


def _feeling(face: re.Match[str]) -> str:
    emoji = next((emoji for pattern, emoji in _FEELINGS if pattern.search(face[0])), "🙂")
    return f" {emoji} "
