"""Arrays that are computed once and then memory-mapped from the study's cache."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from study.files import replacing
from study.folder import Study

FORMAT = 1


def stamp(path: Path) -> tuple[int, int] | None:
    """Changes when the file does."""
    return (stat.st_size, stat.st_mtime_ns) if path.is_file() and (stat := path.stat()) else None


def cached(
    study: Study, name: str, sources: object, parts: Sequence[str], build: Callable[[], Sequence[np.ndarray]]
) -> list[np.ndarray]:
    """What `build` returns. It runs again when `sources` differ, and the earlier arrays are then deleted."""
    root = study.cache_path / "explorer" / name
    folder = root / hashlib.sha256(json.dumps([FORMAT, sources]).encode()).hexdigest()[:16]
    paths = [folder / f"{part}.npy" for part in parts]

    def load() -> list[np.ndarray]:
        return [np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)) for path in paths]

    root.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(root.with_name(f"{name}.lock")):
        try:
            return load()
        except (FileNotFoundError, ValueError, EOFError):
            shutil.rmtree(root, ignore_errors=True)
        for path, array in zip(paths, build(), strict=True):
            with replacing(path) as draft:
                np.save(draft, array, allow_pickle=False)
        return load()
