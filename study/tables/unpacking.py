"""The bytes in a user's file, whether it is plain, compressed, an archive or a folder."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from study.errors import UserError, listed
from study.tables.request import MAX_BYTES, check_size

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Reddit's dumps are packed with the largest window, which must be allowed.
_open_zstd = partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31})
_COMPRESSIONS: dict[str, tuple[re.Pattern[bytes], Callable[[IO[bytes]], Any]]] = {
    "gzip": (re.compile(rb"\x1f\x8b\x08"), gzip.open),
    "bzip2": (re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"), bz2.open),
    "xz": (re.compile(rb"\xfd7zXZ\0"), lzma.open),
    "Zstandard": (re.compile(rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18"), _open_zstd),
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_PACKING_SUFFIX = re.compile(r"\.(?:gz|gzip|bz2|xz|zstd?)$", re.IGNORECASE)
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
_HELD_UNCHECKED = 400 << 20  # bytes that are unpacked into memory before the whole size is known


@dataclass(frozen=True)
class Archive:
    """A folder or an archive."""

    path: Path
    kind: str
    names: list[str]  # sorted, with / between folders
    open: Callable[[str], Any]

    def read(self, names: list[str]) -> dict[str, bytes]:
        """These files, unpacked. Large ones are first only measured, so a refusal takes little memory."""
        held, size = {}, 0
        for name in names:
            content = io.BytesIO()
            for piece in self._pieces(name):
                check_size(self.path, size := size + len(piece))
                if size <= _HELD_UNCHECKED:
                    content.write(piece)
            if size <= _HELD_UNCHECKED:
                held[name] = content.getvalue()
        for name in names[len(held) :]:
            content = io.BytesIO()
            content.writelines(self._pieces(name))
            held[name] = content.getvalue()
        return held

    def _pieces(self, name: str) -> Iterator[bytes]:
        kind = self.kind
        try:
            with self.open(name) as file:
                start, unpacked = file.read(10), nullcontext(file)
                file.seek(0)
                for compression, (signature, open_packed) in _COMPRESSIONS.items():
                    if signature.match(start):
                        kind, unpacked = compression, open_packed(file)
                with unpacked as content:
                    while piece := content.read(1 << 16):
                        yield piece
        except _DAMAGE as error:
            if kind == "folder":  # such as a file that the user may not read
                raise
            raise UserError(f"{self.path / name} is not a whole {kind} file ({error}).") from error


def content_suffix(name: str) -> str:
    """.csv for Tweets.CSV.gz."""
    stem, dot, suffix = _PACKING_SUFFIX.sub("", name.lower()).rpartition("/")[2].rpartition(".")
    return dot + suffix if stem else ""


def open_source(path: Path) -> bytes | Archive:
    if path.is_dir():
        inner = ((Path(folder).relative_to(path).as_posix(), files) for folder, _, files in os.walk(path))
        names = (f"{folder}/{file}".removeprefix("./") for folder, files in inner for file in files)
        return _archive(path, "folder", names, lambda name: (path / name).open("rb"))
    # An archive stays on disk, since most of it may be pictures.
    if path.is_file() and (archive := _zip(path)):
        return archive
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    check_size(path, len(data))
    if any(signature.match(data) for signature, _ in _COMPRESSIONS.values()):
        data = Archive(path, "", [], lambda _: io.BytesIO(data)).read([""])[""]
    return _tar(data, path) if data[257:263] in (b"ustar\0", b"ustar ") else data


def read_bytes(path: Path) -> bytes:
    """The content of a file, or of the one file in an archive, unpacked."""
    source = open_source(path)
    if isinstance(source, bytes):
        return source
    if len(source.names) != 1:
        raise UserError(f"{path} must hold exactly one file (found: {listed(source.names) or 'none'}).")
    return source.read(source.names)[source.names[0]]


def _archive(path: Path, kind: str, names: Iterable[str], open_file: Callable[[str], Any]) -> Archive:
    return Archive(path, kind, sorted(name for name in names if not _SYSTEM_FILE.search(name)), open_file)


def _zip(path: Path) -> Archive | None:
    """None for another kind of file, and for a workbook, which is a zip file too."""
    with path.open("rb") as file:
        is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    if not is_zip or path.suffix.lower() in (".xlsx", ".xlsm", ".ods"):
        return None
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, UnicodeError) as error:
        raise UserError(f"{path} is not a whole zip file or workbook ({error}).") from error
    files = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}

    def open_file(name: str) -> IO[bytes]:
        # Only with these two methods does zipfile unpack a piece at a time.
        entry = files[name]
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{path} has a password or an unusual compression. Unpack it first.")
        return archive.open(entry)

    return None if "[Content_Types].xml" in files else _archive(path, "zip", files, open_file)


def _tar(data: bytes, path: Path) -> Archive:
    try:
        archive = tarfile.TarFile(fileobj=io.BytesIO(data))
        files = {entry.name.removeprefix("./"): entry for entry in archive if entry.isfile()}
    except tarfile.TarError as error:
        raise UserError(f"{path} is not a whole tar file ({error}).") from error
    return _archive(path, "tar", files, lambda name: archive.extractfile(files[name]))
