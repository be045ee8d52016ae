"""Running an app under granian until it is interrupted."""

import errno
import gc
import multiprocessing
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from flask import Flask
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from annotate.app import create_app
from annotate.judge.services import open_running_study
from study.errors import UserError
from study.folder import Study
from study.folder.links import study_links
from study.io.terminal import say, say_next
from study.settings.sections import Entry
from study.store.collection import State, load_collection, renew_owner_secret
from study.store.database import locked
from study.store.designs import current_design
from study.store.slots import count_slots

DEFAULT_PORT = 8000
THREADS = 32  # more than the work needs, since a visitor on a slow line holds one while their form arrives
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class _Polling(threading.Event):
    """What granian's main loop waits on, with no lock.

    Its signal handler sets that event. With an ordinary one, a second signal during the first one's handler
    waits for ever on the lock, and the server neither restarts its worker nor stops.
    """

    def set(self) -> None:
        pass

    def clear(self) -> None:
        pass

    def wait(self, timeout: float | None = None) -> bool:
        time.sleep(0.05)
        return True


def serve(
    study: Study, host: str = "127.0.0.1", port: int | None = DEFAULT_PORT, new_secret: bool = False
) -> None:
    """Serve the judge app and print its links. With `port=None`, any port will do if the default is taken."""
    design = current_design(study.database)
    with locked(study.database) as connection:
        count_slots(connection, design.id)
    state, settings = load_collection(study.database).state, study.settings.serve

    def announce(address: str) -> None:
        # Only now, so that a server that fails to start leaves the owner the link they have.
        if new_secret:
            renew_owner_secret(study.database)
        links = study_links(study, settings.public_url or address)
        judges = links.prolific if settings.entry is Entry.PROLIFIC else links.judges
        print(f"Judges' link: {judges}\nOwner's link: {links.owner}\nTrial link: {links.trial}", flush=True)
        say(f"Serving round {design.id} on {address} until Ctrl+C. Keep the owner's link to yourself.")
        say("The trial link shows the judge pages, and stores nothing.")
        if settings.entry is not Entry.OPEN:
            hint = f"Prolific completion code: {links.prolific_code}"
            say(hint if settings.entry is Entry.PROLIFIC else "Only links made by `legivec links` can start.")
        if state is not State.OPEN:
            say(f"The study is {state}. Open it again on the dashboard.")
        say_next("report" if design.task.judges_methods else "labels", study.path)

    run_server(create_app, study, host, port, announce)


def run_server(
    factory: Callable[[Study], Flask],
    study: Study,
    host: str,
    port: int | None,
    announce: Callable[[str], None],
) -> None:
    """Serve `factory(study)` in a child process, and call `announce` with the address once it listens.

    `factory` must be a module's top-level function. Call this from the main thread.
    """
    host, port = _free_address(host, port)
    server = Granian(
        "legivec",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=THREADS,
        backlog=4096,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    )
    server.main_loop_interrupt = _Polling()
    # Without this, Python would look in the current folder first while it starts the child.
    os.environ["PYTHONSAFEPATH"] = "1"
    threading.Thread(target=_when_listening, args=(host, port, announce), daemon=True).start()
    # Granian's own loader would put the current folder on the path, where an `analysis` may be the user's.
    server.serve(target_loader=partial(_load, factory, study.path.resolve()), wrap_loader=False)


def _load(factory: Callable[[Study], Flask], path: Path) -> Flask:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    app = factory(open_running_study(path)[0])
    gc.freeze()  # or each full collection would search the libraries' objects, while every worker waits
    return app


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _free_address(host: str, port: int | None) -> tuple[str, int]:
    """Granian would share a taken port with its holder, and two studies would get each other's workers."""
    if port is None:
        with suppress(UserError):
            return _free_address(host, DEFAULT_PORT)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port or 0), family=family) as probe:
            return probe.getsockname()[:2]
    except OSError as error:
        fix = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise UserError(f"Cannot listen on {host}, port {port}: {reason}. Choose another {fix}.") from error


def _answers(host: str, port: int) -> bool:
    """A connection alone proves nothing: granian opens the port for a moment before its child does."""
    with suppress(OSError), socket.create_connection((host, port), timeout=5) as connection:
        connection.sendall(b"HEAD /static/icon.svg HTTP/1.0\r\n\r\n")
        return bool(connection.recv(1))
    return False


def _when_listening(host: str, port: int, announce: Callable[[str], None]) -> None:
    local = _EVERY_ADDRESS.get(host, host)
    while not _answers(local, port):
        time.sleep(0.05)
    announce(f"http://[{local}]:{port}/" if ":" in local else f"http://{local}:{port}/")
    if host in _EVERY_ADDRESS:
        say(f"Other machines can connect: they use this one's name or address in place of {local}.")
