"""Independent runs (models, seeds, tuning trials) through joblib.

They run in threads, which share the corpus, since kernels release the GIL. Inside
`joblib.parallel_config(backend="dask")` or `dask_cluster(address)` they go to a Dask cluster.
"""

import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.parallel import get_active_backend

from study.errors import UserError
from study.io.terminal import Progress, no_progress

Result = TypeVar("Result")
Run = Callable[[Callable[[float], None]], Result]
"""A job that takes a progress callback, and calls it with the fraction completed, from 0 to 1."""


def usable_threads(wanted: int | None) -> int:
    return wanted or cpu_count()


def run_all(
    runs: Mapping[str, Run[Result]], at_once: int, progress: Progress = no_progress
) -> dict[str, Result]:
    """Each run's result under its name. `at_once` limits local runs; a cluster takes what it can."""
    for name in list(runs)[:at_once]:
        progress(name, 0)  # so that the bars keep this order
    with _reporting(progress) as reporter:
        parallel = Parallel(n_jobs=-1 if on_cluster() else at_once, prefer="threads", batch_size=1)
        results = parallel(delayed(run)(reporter(name)) for name, run in runs.items())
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


class _AbandonedError(Exception):
    """Ends a run whose result nobody waits for any more."""


class _LocalReport:
    def __init__(self, name: str, progress: Progress, abandoned: threading.Event) -> None:
        self._name, self._progress, self._abandoned = name, progress, abandoned

    def __call__(self, share: float) -> None:
        if self._abandoned.is_set():
            raise _AbandonedError
        self._progress(self._name, share)

    def __reduce__(self) -> tuple:
        # A user may choose a joblib backend with processes, which cannot reach this one's progress bars.
        return _RemoteReport, (self._name, None)


class _RemoteReport:
    def __init__(self, name: str, topic: str | None) -> None:
        self._name, self._topic, self._sent = name, topic, -1.0

    def __call__(self, share: float) -> None:
        if self._topic and share >= self._sent + 0.01:
            from distributed import get_worker

            self._sent = share
            get_worker().log_event(self._topic, [self._name, share])


@contextmanager
def _reporting(progress: Progress) -> Iterator[Callable[[str], Callable[[float], None]]]:
    if on_cluster():
        client: Any = get_active_backend()[0].client
        topic = f"legivec-{secrets.token_hex(8)}"
        client.subscribe_topic(topic, lambda event: progress(*event[1]))
        try:
            yield lambda name: _RemoteReport(name, topic)
        finally:
            client.unsubscribe_topic(topic)
    else:
        abandoned = threading.Event()
        try:
            yield lambda name: _LocalReport(name, progress, abandoned)
        finally:
            abandoned.set()
