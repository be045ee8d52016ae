"""A study's language, as a code. How its texts become tokens is in embeddings/languages."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, ClassVar

from study.errors import UserError

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:-[a-z\d]{1,8})*")
_UNDETERMINED = "und"

# What Windows and Excel save text in, by language or else by script.
_LEGACY_ENCODINGS = {
    key: tuple(encodings.split())
    for keys, encodings in {
        "Jpan": "iso2022_jp euc_jp cp932",
        "Hans": "gb18030",
        "Hant": "cp950",
        "Kore": "cp949",
        "Thai": "cp874",
        "Cyrl": "cp1251",
        "Grek": "cp1253",
        "Hebr": "cp1255",
        "Arab": "cp1256",
        "Latn": "cp1252",
        "bs cs hr hu pl ro sk sl sq sr-Latn": "cp1250",
        "az tr": "cp1254",
        "et lt lv": "cp1257",
        "vi": "cp1258",
    }.items()
    for key in keys.split()
}
_RIGHT_TO_LEFT_SCRIPTS = frozenset(["Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"])
_CORNER_QUOTE_SCRIPTS = frozenset(["Hant", "Jpan"])
_UNSPACED_SCRIPTS = frozenset(["Hani", "Hans", "Hant", "Jpan", "Khmr", "Laoo", "Mymr", "Thai", "Tibt"])


class Language(str):
    """A BCP 47 language code, without its region. The script stays only where it is not the usual one.

    >>> Language("en-GB") is Language.EN
    True
    >>> Language("zh_TW"), Language("deu"), Language("ar").right_to_left
    ('zh-Hant', 'de', True)
    """

    EN: ClassVar[Language]
    JA: ClassVar[Language]

    def __new__(cls, code: str) -> Language:
        return _shared_object(_standard_code(str(code)))

    @property
    def base(self) -> str:
        """The code without a script: zh for zh-Hant."""
        return self.partition("-")[0]

    @property
    def script(self) -> str:
        """Its ISO 15924 code, such as Latn; empty if it is not known."""
        return self.partition("-")[2] or _usual_script(self)

    @property
    def english_name(self) -> str:
        return _english_names().get(self.base, str(self))

    @property
    def right_to_left(self) -> bool:
        return self.script in _RIGHT_TO_LEFT_SCRIPTS

    @property
    def spaced(self) -> bool:
        """Whether spaces stand between its words."""
        return self.script not in _UNSPACED_SCRIPTS

    @property
    def quotation_marks(self) -> tuple[str, str]:
        return ("「", "」") if self.script in _CORNER_QUOTE_SCRIPTS else ("“", "”")

    @property
    def legacy_encodings(self) -> tuple[str, ...]:
        """What files in this language are in when they are not Unicode."""
        return _LEGACY_ENCODINGS.get(self) or _LEGACY_ENCODINGS.get(self.script, ())

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


def is_country(code: str) -> bool:
    return code.upper() in _locale_data("territory_languages")


@cache
def _shared_object(code: str) -> Language:
    return str.__new__(Language, code)


@cache
def _standard_code(code: str) -> str:
    typed = code.strip().lower().replace("_", "-")
    if not (tag := _TAG.fullmatch(typed)):
        raise _no_such_code(code)
    base, script, region = tag.groups("")
    base, _, implied_script = _locale_data("language_aliases").get(base, base).partition("_")
    # Three letters name thousands of languages, not all of them listed; two that are not listed are a slip.
    if len(base) == 2 and base not in _locale_data("likely_subtags"):
        raise _no_such_code(code)
    script = script.title() or _usual_script(f"{base}_{region.upper()}") or implied_script
    return f"{base}-{script}" if len(script) == 4 and script != _usual_script(base) else base


def _no_such_code(code: str) -> UserError:
    """The message names the code for the name of a language (German) or the code of a country (jp)."""
    typed = code.strip().lower()
    names = _english_names()
    of_country = _locale_data("likely_subtags").get(f"{_UNDETERMINED}_{typed.upper()}", "").partition("_")[0]
    meant = next((known for known, name in names.items() if name.lower() == typed), of_country)
    advice = f"For {names[meant]}, use {meant}" if meant in names else "Use one such as en, ja, es or zh-Hant"
    return UserError(f"{code[:40]!r} is not a language code. {advice}; for a language without one, use und")


def _usual_script(locale: str) -> str:
    likely = "" if locale.startswith(_UNDETERMINED) else _locale_data("likely_subtags").get(locale, "")
    return likely.split("_")[1] if likely else ""


def _locale_data(table: Any) -> Any:
    from babel.core import get_global

    return get_global(table)


def _english_names() -> dict[str, str]:
    from babel import Locale

    return dict(Locale("en").languages)


Language.EN, Language.JA = _shared_object("en"), _shared_object("ja")
