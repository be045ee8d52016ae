"""Keeping a text the same text on a platform, or changing it where a reader can see it."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

from study.text.language import Language

_LINE_BREAK = re.compile(r"\r\n?|[\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
# Placeholders, line ends, the start of a formula, and the four-byte characters that some servers refuse.
_AS_REFERENCE = re.compile(r"[$\n\t\U00010000-\U0010ffff]|^[\s=+\-@＝＋－＠]")
_MARKUP = re.compile(r"[<>]|&(?=#?\w+;)")
_JOINERS = re.compile("[\u200d\ufe0e\ufe0f]")


def with_plain_breaks(text: str) -> str:
    return _LINE_BREAK.sub("\n", text)


def spell_out_controls(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: _spelt_out(found[0]), with_plain_breaks(text))


def as_html(text: str) -> str:
    """One line of HTML that shows this text, whatever is substituted around it."""
    return _AS_REFERENCE.sub(lambda found: f"&#{ord(found[0])};", html.escape(text))


def to_full_width(text: str, pattern: re.Pattern[str]) -> str:
    """The ASCII signs that match, as full-width twins, which read alike and mean nothing to software."""
    return pattern.sub(lambda found: "".join(chr(ord(sign) + 0xFEE0) for sign in found[0]), text)


def without_markup(text: str) -> str:
    """For a platform that may or may not escape HTML."""
    return to_full_width(spell_out_controls(text), _MARKUP)


def without_emoji(text: str) -> str:
    return "".join(_spelt_out(sign) if sign > "\uffff" else sign for sign in _JOINERS.sub("", text))


def fit_encoding(text: str, encoding: str) -> str:
    """What the encoding lacks is spelt out, as in [grinning face]."""
    if text.encode(encoding, "replace").count(b"?") == text.count("?"):
        return text
    signs = _JOINERS.sub("", text)
    return "".join(sign if sign.encode(encoding, "ignore") else _spelt_out(sign) for sign in signs)


def truncate(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def in_quotes(text: str, language: Language) -> str:
    """Marks the text off from the question, and keeps a spreadsheet from taking it for a formula."""
    opening, closing = language.quotation_marks
    return opening + text + closing


def with_numbers(words: Iterable[str]) -> list[str]:
    return [f"{number}. {word}" for number, word in enumerate(words, 1)]


def pad_cells(cells: Sequence[str], width: int) -> list[str]:
    return [*cells, *[""] * (width - len(cells))]


def csv_line(cells: Iterable[str], delimiter: str = ",") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return line.getvalue()


def _spelt_out(sign: str) -> str:
    return f"[{unicodedata.name(sign, '').lower() or f'U+{ord(sign):04X}'}]"
