"""Writing files so that an interruption leaves the earlier version whole, and the user's files stay."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from study.errors import UserError, listed

Content = str | bytes | Callable[[Path], object]
"""What a file holds, or a function that writes it to a path."""

# By writer and file name, the digests of what was written.
WRITTEN = ".legivec-files.json"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write; it takes the place of `path` once it is safely on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield draft
        _move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        _write(draft, text)


def write_outputs(
    folder: Path,
    files: Mapping[str, Content],
    writer: str,
    before_writing: Callable[[], object] | None = None,
) -> list[Path]:
    """Write a command's output, all of it or none, and return the files that are new or changed.

    A file is replaced only if the same `writer`, such as "report", wrote it and nobody has edited it since.
    Such a file is deleted if it is no longer among `files`, where it would pass for a current result. An
    edited file stays if its content would not have changed. Any other file in the way is a UserError.
    Without a `writer`, nothing is ever replaced or deleted.
    """
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give --out a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    written = _read_written(folder)
    earlier = written.get(writer, {})
    with TemporaryDirectory(dir=folder, prefix=".draft-") as drafts:
        for name, content in files.items():
            _write(Path(drafts, name), content)
        new = {name: _digest(Path(drafts, name)) for name in files}
        present = {name: _digest(folder / name) for name in {*files, *earlier}}
        replaceable = {name for name in present if present[name] in ("", *earlier.get(name, ()))}
        changed = [name for name in files if new[name] != present[name]]
        users = [name for name in changed if name not in replaceable]
        if in_the_way := [name for name in users if new[name] not in earlier.get(name, ())]:
            raise UserError(
                f"{folder} already has {listed(in_the_way, 5)}, which this command may not replace: "
                "it may be yours, edited or in use. Nothing was written. Move it, or choose another --out."
            )
        if before_writing:
            before_writing()

        def record(digests: Mapping[str, list[str]]) -> None:
            if writer:
                write_text(folder / WRITTEN, json.dumps(written | {writer: digests}))

        # Both versions are recorded until all files are in place, so that an interrupted run can be repeated.
        record(earlier | {name: [*earlier.get(name, ()), new[name]] for name in files})
        moved = [name for name in changed if name in replaceable]
        for name in moved:
            _move(Path(drafts, name), folder / name)
        for name in replaceable - set(files):
            (folder / name).unlink(missing_ok=True)
        record({name: [new[name]] for name in files})
    return [folder / name for name in moved]


def _read_written(folder: Path) -> dict[str, dict[str, list[str]]]:
    """A record that is missing or damaged protects every file. It has no say outside its folder."""
    try:
        return {
            writer: {
                name: list(digests)
                for name, digests in files.items()
                if (folder / name).resolve().is_relative_to(folder.resolve())
            }
            for writer, files in json.loads((folder / WRITTEN).read_bytes()).items()
        }
    except (FileNotFoundError, ValueError, AttributeError, TypeError):
        return {}


def _digest(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def _move(draft: Path, path: Path) -> None:
    with draft.open("r+b") as written:
        os.fsync(written.fileno())
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)
