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
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_COMPRESSIONS: dict[str, tuple[re.Pattern[bytes], Callable[[IO[bytes]], Any]]] = {
    "gzip": (re.compile(rb"\x1f\x8b\x08"), gzip.open),
    "bzip2": (re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"), bz2.open),
    "xz": (re.compile(rb"\xfd7zXZ\0"), lzma.open),
    "Zstandard": (
        re.compile(rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18"),
        partial(zstd.open, options=_ZSTD_OPTIONS),
    ),
}
_ANY_COMPRESSION = re.compile(b"|".join(signature.pattern for signature, _ in _COMPRESSIONS.values()))
_PACKING_SUFFIX = re.compile(r"\.(?:gz|gzip|bz2|xz|zstd?)$", re.IGNORECASE)
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_MOST_MEASURED_FILES = 10_000
_HELD_UNCHECKED = 400 << 20  # bytes that are unpacked into memory before the whole size is known


@dataclass(frozen=True)
class Archive:
    """A folder or an archive."""

    kind: str
    names: list[str]  # sorted, with / between folders
    size: Callable[[str], int]  # 0 in a folder of very many files, which are measured as they are read
    read: Callable[[str], bytes]


def content_suffix(name: str) -> str:
    """.csv for Tweets.CSV.gz."""
    stem, dot, suffix = _PACKING_SUFFIX.sub("", name.lower()).rpartition("/")[2].rpartition(".")
    return dot + suffix if stem else ""


def open_source(path: Path) -> bytes | Archive:
    if path.is_dir():
        return _folder(path)
    # An archive stays on disk, since most of it may be pictures.
    if path.is_file() and (archive := _zip(path)):
        return archive
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        data = decompress(file.read(MAX_BYTES + 1), path)
    return _tar(data, path) if data[257:263] in (b"ustar\0", b"ustar ") else data


def read_bytes(path: Path) -> bytes:
    """The content of a file, or of the one file in an archive, unpacked."""
    source = open_source(path)
    if isinstance(source, bytes):
        return source
    if len(source.names) != 1:
        raise UserError(f"{path} must hold exactly one file (found: {listed(source.names) or 'none'}).")
    check_size(path, source.size(source.names[0]))
    return decompress(source.read(source.names[0]), path)


def check_unpacked_size(archive: Archive, names: list[str], path: Path) -> None:
    """Refuse files that pass the limit together, before any of them is held in memory unpacked."""
    size = sum(map(archive.size, names))
    check_size(path, size)
    for name in names:
        if _PACKING_SUFFIX.search(name):
            size -= archive.size(name)
            with _unpacking(archive.read(name), path / name) as file:
                while chunk := file.read(1 << 22):
                    check_size(path, size := size + len(chunk))


def decompress(data: bytes, path: Path) -> bytes:
    if not _ANY_COMPRESSION.match(data):
        check_size(path, len(data))
        return data
    with _unpacking(data, path) as file:
        return _read_within_limit(file, path)


@contextmanager
def _unpacking(data: bytes, path: Path) -> Iterator[IO[bytes]]:
    for name, (signature, open_packed) in _COMPRESSIONS.items():
        if signature.match(data):
            try:
                with open_packed(io.BytesIO(data)) as file:
                    yield file
            except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
                raise UserError(f"{path} is not a whole {name} file ({error}).") from error
            return
    yield io.BytesIO(data)


def _read_within_limit(file: IO[bytes], path: Path) -> bytes:
    held = io.BytesIO()
    while chunk := file.read(1 << 22):
        check_size(path, file.tell())
        if file.tell() <= _HELD_UNCHECKED:
            held.write(chunk)
    if file.tell() > held.tell():
        file.seek(held.tell())
        while chunk := file.read(1 << 22):
            held.write(chunk)
    return held.getvalue()


def _without_system_files(names: list[str]) -> list[str]:
    return sorted(name for name in names if not _SYSTEM_FILE.search(name))


def _folder(path: Path) -> Archive:
    # For a million small files, a Path, a file object or a stat each takes about as long as reading them.
    root = f"{path}/"
    names: list[str] = []
    for folder, _, files in os.walk(path):
        inner = Path(folder).relative_to(path).as_posix()
        names += files if inner == "." else (f"{inner}/{name}" for name in files)

    def read(name: str) -> bytes:
        file, data = os.open(root + name, _READ_BYTES), bytearray()
        try:
            while chunk := os.read(file, 1 << 16):
                data += chunk
                check_size(path, len(data))
        finally:
            os.close(file)
        return bytes(data)

    def size(name: str) -> int:
        return (path / name).stat().st_size if len(names) <= _MOST_MEASURED_FILES else 0

    return Archive("folder", _without_system_files(names), size, read)


def _zip(path: Path) -> Archive | None:
    """None for another kind of file, and for a workbook, which is a zip file too."""
    with path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return None
    if path.suffix.lower() in (".xlsx", ".xlsm", ".ods"):
        return None
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, UnicodeError) as error:
        raise UserError(f"{path} is not a whole zip file or workbook ({error}).") from error
    sizes = {entry.filename: entry.file_size for entry in archive.infolist() if not entry.is_dir()}
    if "[Content_Types].xml" in sizes:
        return None

    def read(name: str) -> bytes:
        entry = archive.getinfo(name)
        # Only with these two methods does zipfile stop at the size that the archive declares.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{path} has a password or an unusual compression. Unpack it first.")
        try:
            with archive.open(entry) as file:
                return file.read(entry.file_size)
        except (zipfile.BadZipFile, EOFError, zlib.error) as error:
            raise UserError(f"{path} is not a whole zip file ({error}).") from error

    return Archive("zip archive", _without_system_files(list(sizes)), sizes.__getitem__, read)


def _tar(data: bytes, path: Path) -> Archive:
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            entries = {entry.name.removeprefix("./"): entry for entry in archive if entry.isfile()}
    except tarfile.TarError as error:
        raise UserError(f"{path} is not a whole tar file ({error}).") from error

    def read(name: str) -> bytes:
        start = entries[name].offset_data
        return data[start : start + entries[name].size]

    return Archive("tar archive", _without_system_files(list(entries)), lambda name: entries[name].size, read)
