"""Arrays that are computed once and then memory-mapped from a study's cache."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from study.io.arrays import mapped_array
from study.io.files import replacing

FORMAT = 2


def file_stamp(path: Path) -> tuple[int, int] | None:
    """A value that changes when the file does."""
    return (stat.st_size, stat.st_mtime_ns) if path.is_file() and (stat := path.stat()) else None


def cache_key(sources: object) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps([FORMAT, sources]).encode()).hexdigest()[:16]


def cached_arrays(
    root: Path, sources: object, names: Sequence[str], build: Callable[[], Sequence[np.ndarray]]
) -> list[np.ndarray]:
    """The arrays that `build` returns, one for each of `names`, kept in the folder `root`.

    `build` runs again when `sources` differ or a file is damaged, and the earlier arrays are then deleted.
    """
    paths = [root / cache_key(sources) / f"{name}.npy" for name in names]

    def load() -> list[np.ndarray]:
        return list(map(mapped_array, paths))

    root.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(root.with_name(f"{root.name}.lock")):
        try:
            return load()
        except (FileNotFoundError, ValueError, EOFError):
            shutil.rmtree(root, ignore_errors=True)
        for path, array in zip(paths, build(), strict=True):
            with replacing(path) as draft:
                np.save(draft, array, allow_pickle=False)
        return load()
