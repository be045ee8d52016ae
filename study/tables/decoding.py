"""Bytes into text. A broken character costs that character, or the file is refused with its line.

Telling the encoding is one call to chardet, but it is not asked about UTF-8. Detectors rule UTF-8 out at one
cut character, and then take it for an older encoding and garble every other character too. Of 90 such files
chardet garbled 21, charset-normalizer 9, cChardet 7 and chardetng 90, and thresholds that prevented it made
them refuse a quarter or more of the sound files that Excel saves. chardet also overrules a byte-order mark.
"""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from study.errors import UserError, plural
from study.tables.unpacking import read_bytes
from study.text.language import Language

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ANY_MARK = re.compile(b"|".join(_MARKS))
_WITHOUT_LANGUAGE = ("cp932", "cp1252")
_USUAL_NAMES = {"cp932": "Shift_JIS (cp932)", "cp1252": "Windows-1252", "euc_jis_2004": "EUC-JP"}
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1e]")
_DOCUMENT = re.compile(r"%PDF-|\{\\rtf|\s*<(?:\?xml|!doctype html)", re.IGNORECASE)


class Decoded(NamedTuple):
    text: str
    encoding: str
    notes: tuple[str, ...] = ()


def decode(data: bytes, path: Path, language: Language | None = None, encoding: str | None = None) -> Decoded:
    mark = _ANY_MARK.match(data)
    name = _MARKS[mark[0]] if mark else encoding or _detect(data, path, language)
    notes = []
    try:
        text = data.decode(name)
    except UnicodeDecodeError as error:
        line, broken = _first_bad_line(data, name), _count_broken(data)
        if error.encoding != "utf-8" or broken > max(1, _count_sound(data)):
            raise _not_text(path, line, name) from error
        text = data.decode(name, "replace")
        notes.append(f"{plural(broken, 'broken character')} replaced by \ufffd, the first on line {line:,}")
    except (LookupError, UnicodeError) as error:
        raise UserError(f"{path} cannot be read with --encoding {name}: {error}.") from error
    text = text.removeprefix("\ufeff").rstrip("\0").removesuffix("\x1a")
    _refuse_binary(text, path)
    return Decoded(text.replace("\0", ""), _USUAL_NAMES.get(name, name.upper()), tuple(notes))


def read_text(path: Path, language: Language | None = None, encoding: str | None = None) -> str:
    return decode(read_bytes(path), path, language, encoding).text


def _detect(data: bytes, path: Path, language: Language | None) -> str:
    if _is_utf8(data):
        return "utf-8"
    import chardet

    legacy = language.legacy_encodings if language else _WITHOUT_LANGUAGE
    found = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=["utf-16-le", "utf-16-be", *legacy],
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if found is None:
        raise _not_text(path, max(_first_bad_line(data, name) for name in ("utf-8", *legacy)))
    return found


def _is_utf8(data: bytes) -> bool:
    if data.isascii():  # UTF-16 and ISO-2022-JP can be that too
        return b"\0" not in data[:4] and b"\x1b$B" not in data[:4096]
    broken = _count_broken(data)
    return not broken or broken <= _count_sound(data)


def _count_broken(data: bytes) -> int:
    """As UTF-8."""
    text = data.decode(errors="replace")
    return len(text) - len(data.decode(errors="ignore")) if "\ufffd" in text else 0


def _count_sound(data: bytes) -> int:
    """The characters beyond ASCII that are well-formed UTF-8, which other encodings seldom are."""
    return len(data.decode(errors="ignore")) - len(data.decode("ascii", "ignore"))


def _first_bad_line(data: bytes, encoding: str) -> int:
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        return data[: error.start].decode(encoding, "ignore").count("\n") + 1
    return 1


def _not_text(path: Path, line: int, encoding: str = "a usual encoding") -> UserError:
    return UserError(
        f"{path}, line {line}: not text in {encoding}. If the file is text, correct that line, "
        "save it as UTF-8, or pass --encoding with its encoding's name."
    )


def _refuse_binary(text: str, path: Path) -> None:
    start = text[:4096]
    controls = 0 if start.isprintable() else len(_CONTROL.findall(start)) + start.count("\0" * 4)
    if _DOCUMENT.match(start) or (controls > 4 and controls > len(start) // 100):
        raise UserError(f"{path} holds binary data or a formatted document, not a table or plain text.")
