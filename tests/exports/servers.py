"""Running a real platform on loopback."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def reserved_port():
    """A free port with a connection that has just closed, which the system then gives to nobody unasked."""
    with socket.create_server(("127.0.0.1", 0)) as holder, socket.create_connection(holder.getsockname()):
        holder.accept()[0].close()
        return holder.getsockname()[1]


def wait_until(condition, patience=120):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, log, patience, **environment):
    """Start the command with a free port as its last argument, and yield its address."""
    port = reserved_port()
    with log.open("wb") as output:
        server = subprocess.Popen(
            [*map(str, command), str(port)], stdout=output, stderr=output, env=os.environ | environment
        )
    try:
        wait_until(lambda: listens(port) or server.poll() is not None, patience)
        assert server.poll() is None, log.read_text(encoding="utf-8")
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(server.pid).children(recursive=True):
                child.kill()
        server.kill()
        server.wait()


def stay_on(page, address):
    """Nothing that the platform's pages ask for leaves this machine."""
    page.context.route(lambda url: not url.startswith(address), lambda route: route.abort())


def photograph(page, name):
    if folder := os.environ.get("LEGIVEC_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")
