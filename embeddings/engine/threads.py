"""Work in batches and on threads, which pays where kernels and NumPy release Python's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_order(work: Callable[[Task], Result], tasks: Iterable[Task], threads: int) -> Iterator[Result]:
    """`map` on threads. Unlike an executor's, it takes only a few tasks ahead."""
    if threads == 1:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def text_batches(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Lists of texts that are about equal work."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 30
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
