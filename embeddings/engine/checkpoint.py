"""Saving a run's tables between epochs, so that it can go on after Ctrl-C or a kill."""

import time
from pathlib import Path

import numpy as np

from study.errors import UserError
from study.io.files import replacing

FORMAT = 1
LEAST_SECONDS = 3.0  # between saves
WORK_PER_SAVE = 30  # times as long as a save takes, which keeps the cost near 3%
_GUESSED_BYTES_PER_SECOND = 1e9


class Checkpoint:
    """A file that holds a line of text and then the bytes of each table. Without a path it does nothing."""

    def __init__(self, path: Path | None, *tables: np.ndarray) -> None:
        self._path = path
        # Blocks of rows, so that no second copy of a large table is ever in memory.
        self._blocks = [
            table[first : first + 4096] for table in tables for first in range(0, len(table), 4096)
        ]
        self._bytes = sum(table.nbytes for table in tables)
        self._schedule(self._bytes / _GUESSED_BYTES_PER_SECOND)

    def restore(self) -> int:
        """Fill the tables from the file, if there is one. Returns the number of epochs done."""
        if not (self._path and self._path.is_file()):
            return 0
        with self._path.open("rb") as file:
            header = file.readline(100)
            done = header.removeprefix(self._header()).strip()
            if not done.isdigit() or self._path.stat().st_size != len(header) + self._bytes:
                raise UserError(f"{self._path} is damaged. Delete it to train this model from the start.")
            for block in self._blocks:
                block[:] = np.frombuffer(file.read(block.nbytes), block.dtype).reshape(block.shape)
        return int(done)

    def save_if_due(self, done: int) -> None:
        started = time.monotonic()
        if not self._path or started < self._due:
            return
        with replacing(self._path) as draft, draft.open("wb") as file:
            file.write(self._header() + b"%d\n" % done)
            file.writelines(block.tobytes() for block in self._blocks)
        self._schedule(time.monotonic() - started)

    def _schedule(self, seconds_to_save: float) -> None:
        self._due = time.monotonic() + max(LEAST_SECONDS, WORK_PER_SAVE * seconds_to_save)

    def _header(self) -> bytes:
        return b"legivec checkpoint, format %d, epochs done: " % FORMAT
