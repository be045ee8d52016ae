"""What every command shares: data on stdout, messages on stderr, errors without a traceback."""

import gc
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from study.errors import UserError

Progress = Callable[[str, float], None]
"""Called with a step's name and the share of it that is done, from 0 to 1."""
StepProgress = Callable[[float], None]  # the same, within one step

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def no_progress(step: str, done: float) -> None:
    """The progress callback of callers that show none."""


def plain(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def aligned(rows: Iterable[Iterable[object]]) -> list[str]:
    """Lines of a table. They are never cut to the terminal's width, so that names can be copied whole."""
    from rich.cells import cell_len, set_cell_size

    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells]


def say(message: str = "") -> None:
    print(plain(message), file=sys.stderr, flush=True)


def command_line(*words: object) -> str:
    """A legivec command that can be pasted into this system's shell."""
    parts = ["legivec", *map(str, words)]
    if os.name == "nt":
        from subprocess import list2cmdline

        return list2cmdline(parts)
    return shlex.join(parts)


def say_next(*words: object) -> None:
    say(f"Next: {command_line(*words)}")


@contextmanager
def progress_bars() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    bars = progress.Progress(
        *columns, console=Console(stderr=True, force_jupyter=False), redirect_stdout=False
    )
    with ExitStack() as started:
        tasks: dict[str, progress.TaskID] = {}

        def report(step: str, done: float) -> None:
            # Started only now, since a display without a bar would leave an empty line.
            if not tasks:
                started.enter_context(bars)
            if step not in tasks:
                tasks[step] = bars.add_task(step, total=1)
            bars.update(tasks[step], completed=done)

        yield report


@contextmanager
def resumable(advice: str) -> Iterator[None]:
    """On Ctrl-C, say what was kept and exit as a shell expects."""
    try:
        yield
    except KeyboardInterrupt:
        say(f"Stopped. {advice}")
        sys.exit(130)


def run_program(program: Callable[[], object]) -> None:
    """Run a command line in UTF-8, whatever the locale, turning user errors into exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        program()
    except UserError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(2)
    except Exception as error:
        from sqlalchemy.exc import OperationalError

        if not isinstance(error, OperationalError):
            raise
        say(f"Error: The database failed: {error.orig}. Check the disk's free space, and run this again.")
        sys.exit(2)


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Rows of a file have no cycles, and looking for them can double the time of a large one."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def leaving_garbage_to_exit() -> Iterator[None]:
    """For a short command that loads large libraries: searching their objects takes a quarter of its time.

    What exists at the end is never collected, even at exit, so the command closes its database itself.
    """
    with without_garbage_collection():
        yield
        gc.freeze()
