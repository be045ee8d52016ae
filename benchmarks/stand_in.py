"""A stand-in for a language model's server, on this machine, for the judge's benchmark and tests."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    body: dict
    authorization: str

    @property
    def screen(self) -> dict:
        asked = next(message["content"] for message in self.body["messages"] if message["role"] == "user")
        return json.loads(asked.rpartition("\n")[2])


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    padding_seconds: int = 0  # of spaces before the body, with which a server keeps a slow reply alive


def says(content: object, finish_reason: str = "stop", **message: object) -> Response:
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    return Response({"model": "/models/stand-in-1", "choices": [choice]})


def fails(status: int, message: str, **headers: str) -> Response:
    return Response({"error": {"message": message}}, status, {"Retry-After-Ms": "1", **headers})


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False


@contextmanager
def stand_in(respond: Callable[[Request], Response]) -> Iterator[str]:
    """Yields the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            response = respond(Request(body, self.headers["Authorization"]))
            content = (
                response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            )
            self.send_response(response.status)
            spaces = 10 * response.padding_seconds
            headers = {"Content-Type": "application/json", "Content-Length": str(spaces + len(content))}
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for _ in range(spaces):
                self.wfile.write(b" ")
                time.sleep(0.1)
            self.wfile.write(content)

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *arguments: object) -> None:
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
