"""Bytes into text. A broken character costs that character, or the file is refused with its line.

chardet tells the encoding, but is not asked about a file that has a byte-order mark or is nearly all UTF-8.
One cut character makes it rule UTF-8 out, mark or no mark, and then it may garble every other character.
"""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from study.errors import UserError
from study.tables.unpacking import read_bytes
from study.text.language import Language

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_USUAL_NAMES = {"cp932": "Shift_JIS (cp932)", "cp1252": "Windows-1252", "euc_jis_2004": "EUC-JP"}
_OTHER_FORMATS = (".7z", ".br", ".lz4", ".rar", ".sz", ".arff", ".htm", ".html", ".xml")
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1e]|\0{4}")
_DOCUMENT = re.compile(r"%PDF-|\{\\rtf|\s*<(?:\?xml|!doctype html)", re.IGNORECASE)


class Decoded(NamedTuple):
    text: str
    encoding: str
    notes: tuple[str, ...]


def decode(data: bytes, path: Path, language: Language | None = None, encoding: str | None = None) -> Decoded:
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    name = marked or encoding or ("utf-8" if _is_utf8(data) else _detect(data, language))
    try:
        start = data[:4096].decode(name, "replace")
        is_binary = len(_CONTROL.findall(start.rstrip("\0"))) > max(4, len(start) // 100)
        if is_binary or _DOCUMENT.match(start) or path.suffix in _OTHER_FORMATS:
            raise UserError(
                f"{path} holds binary data or a formatted document. Unpack it, or save it as CSV."
            )
        text, notes = data.decode(name), []
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(name, "ignore").count("\n") + 1
        if error.encoding != "utf-8" or not _is_utf8(data):
            raise UserError(
                f"{path}, line {line}: not text in {name}. Correct that line, save the file as UTF-8, "
                "or pass --encoding with its encoding's name."
            ) from error
        text = data.decode(name, "replace")
        notes = [f"broken characters replaced by \ufffd, the first on line {line:,}"]
    except (LookupError, UnicodeError) as error:
        raise UserError(f"{path} cannot be read with --encoding {name}: {error}.") from error
    text = text.removeprefix("\ufeff").replace("\0", "").removesuffix("\x1a")
    return Decoded(text, _USUAL_NAMES.get(name, name.upper()), tuple(notes))


def read_text(path: Path, language: Language | None = None, encoding: str | None = None) -> str:
    return decode(read_bytes(path), path, language, encoding).text


def _detect(data: bytes, language: Language | None) -> str:
    import chardet

    legacy = language.legacy_encodings if language else ("cp1252", "cp932")
    candidates = ["utf-16-le", "utf-16-be", *legacy]
    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=candidates, no_match_encoding=None, compat_names=False
    )
    return found["encoding"] or ("utf-8", *legacy)[-1]


def _is_utf8(data: bytes) -> bool:
    """Whether half of its characters beyond ASCII are well-formed, which in other encodings few are."""
    if data.isascii():  # UTF-16 and ISO-2022-JP can be that too
        return b"\0" not in data[:4] and b"\x1b$B" not in data[:4096]
    sound = len(data.decode(errors="ignore"))
    return len(data.decode(errors="replace")) - sound <= sound - len(data.decode("ascii", "ignore"))
