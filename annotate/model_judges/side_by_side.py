"""Running paid requests side by side, so that stopping loses none of their results."""

import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import TypeVar

from study.io.terminal import say

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_POLL_SECONDS = 0.2


def in_background(work: Callable[[_Job], _Result], job: _Job) -> Future[_Result]:
    """Unlike a pool's thread, this one can be given up, and does not keep the program alive."""
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(job))
        except Exception as error:  # noqa: BLE001 (raised again in the caller's thread)
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def side_by_side(
    work: Callable[[_Job], _Result], jobs: deque[_Job], parallel: int, grace_seconds: float
) -> Iterator[list[_Result]]:
    """The results as they come. Clearing `jobs` ends the run once those under way are in.

    No job starts until the caller has dealt with the results before it, so a kill costs only the jobs under
    way. After Ctrl-C or a job's error, those get `grace_seconds` to finish, and then the error is raised.
    """
    running: set[Future[_Result]] = set()
    errors: list[BaseException] = []
    deadline = float("inf")
    with _deferring_interrupt(errors):
        while (running or (jobs and not errors)) and time.monotonic() < deadline:
            while jobs and len(running) < parallel and not errors:
                running.add(in_background(work, jobs.popleft()))
            done, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            errors += filter(None, map(Future.exception, done))
            if results := [one.result() for one in done if not one.exception()]:
                yield results
            if errors and deadline == float("inf"):
                deadline = time.monotonic() + grace_seconds
                if running and isinstance(errors[0], KeyboardInterrupt):
                    say("Waiting for the replies under way. Press Ctrl-C again to give them up.")
    if errors:
        raise errors[0]


@contextmanager
def _deferring_interrupt(errors: list[BaseException]) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM is added to `errors` instead of being raised."""
    # Only the main thread receives signals.
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def defer(_number: int, _frame: object) -> None:
        errors.append(KeyboardInterrupt())
        restore()

    for number in numbers:
        signal.signal(number, defer)
    try:
        yield
    finally:
        restore()
