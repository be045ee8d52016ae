"""Independent runs (models, seeds, tuning trials) through joblib.

They run in threads, which share the corpus, since kernels release the GIL. Inside
`joblib.parallel_config(backend="dask")` or `dask_cluster(address)` they go to a Dask cluster.
"""

import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.parallel import get_active_backend

from study.errors import UserError
from study.io.terminal import Progress, StepProgress, no_progress

Result = TypeVar("Result")
Run = Callable[[StepProgress], Result]
"""A job that takes a progress callback, and calls it with the fraction completed, from 0 to 1."""


def usable_threads(wanted: int | None) -> int:
    return wanted or cpu_count()


def run_all(
    runs: Mapping[str, Run[Result]], at_once: int, progress: Progress = no_progress
) -> dict[str, Result]:
    """Each run's result under its name. `at_once` limits local runs; a cluster takes what it can."""
    for name in list(runs)[:at_once]:
        progress(name, 0)  # so that the bars keep this order
    remote = on_cluster()
    with (_remote_progress if remote else _local_progress)(progress) as report:
        parallel = Parallel(-1 if remote else at_once, backend=None if remote else "threading", batch_size=1)
        results = parallel(delayed(run)(partial(report, name)) for name, run in runs.items())
    for name in runs:
        progress(name, 1)
    return dict(zip(runs, results, strict=True))


def on_cluster() -> bool:
    return hasattr(get_active_backend()[0], "client")


@contextmanager
def dask_cluster(address: str | None) -> Iterator[None]:
    """Send runs to the Dask scheduler at this address; without one, change nothing."""
    if not address:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError('Dask is not installed. Run: pip install ".[dask]" in the legivec folder.') from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address}. Give the address that it prints."
        ) from error
    with client, parallel_config(backend="dask"):
        # joblib would take that for no cluster at all, and run everything here.
        if sum(client.nthreads().values()) == 1:
            raise UserError(f"The Dask cluster at {address} has one thread. Give it two or more.")
        yield


@contextmanager
def _local_progress(progress: Progress) -> Iterator[Progress]:
    """Once the block is left, as after Ctrl-C or another run's error, a run ends at its next report."""
    abandoned = threading.Event()

    def report(name: str, share: float) -> None:
        if abandoned.is_set():
            raise CancelledError
        progress(name, share)

    try:
        yield report
    finally:
        abandoned.set()


@contextmanager
def _remote_progress(progress: Progress) -> Iterator[Progress]:
    from distributed import get_worker

    client, topic = get_active_backend()[0].client, f"legivec-{secrets.token_hex(8)}"
    sent: dict[str, float] = {}

    def report(name: str, share: float) -> None:
        if share >= sent.get(name, -1) + 0.01:
            sent[name] = share
            get_worker().log_event(topic, [name, share])

    client.subscribe_topic(topic, lambda event: progress(*event[1]))
    try:
        yield report
    finally:
        client.unsubscribe_topic(topic)
