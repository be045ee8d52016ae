"""Comparing what people type, whatever its case and width.

>>> match_key(" Ｆｏｏｄ ") == match_key("food")
True
"""

import unicodedata
from functools import lru_cache

_EMOJI_STYLE = "\ufe0f"  # some keyboards add it after a sign such as ✔


def fold_width(text: str) -> str:
    """Full-width letters, half-width kana, ligatures and the like in their ordinary forms."""
    return unicodedata.normalize("NFKC", text)


def fold_width_and_case(text: str) -> str:
    return fold_width(text).casefold()


@lru_cache(maxsize=1 << 16)
def match_key(name: str) -> str:
    """Equal for two spellings of a name or a cell that differ only in case, width or surrounding space."""
    return fold_width_and_case(name).replace(_EMOJI_STYLE, "").strip()


def lower_case(text: str, language: str) -> str:
    """Turkish has a dotted and a dotless i in each case."""
    return (text.replace("I", "ı").replace("İ", "i") if language in ("tr", "az") else text).lower()
