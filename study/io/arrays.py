"""Opening NumPy's files from any thread.

NumPy reads a file's header with Python's parser, which in early releases of Python 3.11 can fail when two
threads use it at once (CPython issue 106905). So files are opened one at a time.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

import numpy as np

_OPENING = RLock()


def mapped_array(path: Path) -> np.ndarray:
    """An .npy file, read-only."""
    with _OPENING:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


@contextmanager
def named_arrays(path: Path) -> Iterator[Mapping[str, np.ndarray]]:
    """An .npz file."""
    with _OPENING, path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        yield arrays
