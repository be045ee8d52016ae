"""Running kernels on several cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Task = TypeVar("Task")


def each_done(work: Callable[[Task], None], tasks: Sequence[Task], threads: int) -> Iterator[float]:
    """Do the tasks, yielding the share that is done. One thread does them in order."""
    if threads == 1 or len(tasks) == 1:
        for done, task in enumerate(tasks, 1):
            work(task)
            yield done / len(tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        for done, _ in enumerate(pool.map(work, tasks), 1):
            yield done / len(tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def read_only(array: np.ndarray, dtype: type) -> np.ndarray:
    """Numba compiles again for each kind of array, so in-memory and memory-mapped ones are made alike."""
    view: np.ndarray = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
