"""Simulated workers for serving.py, and the servers that they visit. Everything stays on loopback."""

import asyncio
import json
import random
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode, urljoin

import psutil

HIDDEN = re.compile(r'type="hidden" name="(\w+)" value="([^"]*)"')


class Browser:
    """Just enough HTTP/1.1. A client library would use more of the shared cores than the server does."""

    def __init__(self, port):
        self.port, self.stream, self.cookie = port, None, ""
        self.path, self.status, self.page = "/", 0, ""

    async def request(self, method, path, body="", content_type="application/x-www-form-urlencoded"):
        reader, writer = self.stream or await asyncio.open_connection("127.0.0.1", self.port)
        self.stream = None
        head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nCookie: {self.cookie}\r\n"
        writer.write(
            f"{head}Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        self.page = (await reader.readexactly(int(headers["content-length"]))).decode()
        self.status, self.location = int(first.split()[1]), headers.get("location")
        self.cookie = headers.get("set-cookie", self.cookie).partition(";")[0]
        if headers.get("connection") == "close":
            writer.close()
        else:
            self.stream = reader, writer

    async def follow(self):
        while self.status in (302, 303):
            self.path = urljoin(self.path, self.location)
            await self.request("GET", self.path)


class Judge(Browser):
    """A worker in legivec. An answer is a POST and the whole next page."""

    def __init__(self, port):
        super().__init__(port)
        self.acknowledged = {}

    @property
    def fields(self):
        return dict(HIDDEN.findall(self.page))

    @property
    def has_item(self):
        return self.status == 200 and 'name="item"' in self.page

    async def begin(self):
        await self.request("GET", self.path)
        while self.status == 200 and self.fields.get("step") in ("consent", "instructions"):
            await self.request("POST", self.path, urlencode(self.fields))
            await self.follow()

    async def answer(self):
        fields, ticked = self.fields, random.sample(range(10), 3)
        self.unconfirmed = urlencode(fields | {"word": ticked}, doseq=True), fields["item"], ticked
        await self.send()

    async def send(self):
        form, item, ticked = self.unconfirmed
        await self.request("POST", self.path, form)
        if self.status in (200, 303):
            self.acknowledged[item] = "".join(str(int(n in ticked)) for n in range(10))
        await self.follow()


class PotatoJudge(Browser):
    """A worker in Potato, with the fewest requests that save an answer and give the next page."""

    @property
    def item(self):
        found = re.search(r'id="instance_id"[^>]*value="([^"]+)"', self.page)
        return found and found[1]

    @property
    def has_item(self):
        return self.status == 200 and bool(self.item)

    async def begin(self):
        account = {"action": "signup", "email": f"w{random.getrandbits(48)}", "pass": "x"}
        await self.request("POST", "/register", urlencode(account))
        await self.request("GET", "/annotate")

    async def answer(self):
        item, ticks = self.item, {f"related:{n}": str(n) for n in random.sample(range(10), 3)}
        saved = {"instance_id": item, "annotations": ticks, "span_annotations": []}
        await self.request("POST", "/updateinstance", json.dumps(saved), "application/json")
        assert json.loads(self.page)["status"] == "success", self.page
        move = {"action": "next_instance", "instance_id": item}
        await self.request("POST", "/annotate", json.dumps(move), "application/json")
        assert self.item != item


class Server:
    def __init__(self, command, port, cwd=None):
        self.port = port
        self.process = psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while True:
            assert self.process.poll() is None, f"This did not start: {command}"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as probe:
                probe.sendall(b"HEAD /static/none HTTP/1.0\r\n\r\n")
                if probe.recv(1):  # the port opens before the app has loaded
                    break
            time.sleep(0.05)

    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in [self.process, *self.process.children()])

    def kill(self):
        if self.process.returncode is not None:
            return
        for process in [*self.process.children(), self.process]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, cwd=None):
    server = Server([*map(str, command), "--host", "127.0.0.1", "--port", str(port)], port, cwd)
    try:
        yield server
    finally:
        server.kill()


def legivec(study, port=None):
    return running([sys.executable, "-m", "legivec", "serve", study.path], port or free_port())


def potato(program, folder, items, judges, screens):
    """Potato gets the easier job: the same ten labels on every item."""
    folder.mkdir()
    rows = (json.dumps({"id": f"i{n}", "text": f"Post number {n} about lunch"}) + "\n" for n in range(items))
    (folder / "items.jsonl").write_text("".join(rows), encoding="utf-8")
    scheme = {"annotation_type": "multiselect", "name": "related", "description": "Which words relate?"}
    configuration = {
        "annotation_task_name": "Relatedness",
        "task_dir": ".",
        "output_annotation_dir": "out",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "require_password": False,
        "user_config": {"allow_all_users": True},
        "max_annotations_per_user": screens,
        "num_annotators_per_item": judges,
        "assignment_strategy": "least_annotated",
        "annotation_schemes": [scheme | {"labels": list("0123456789")}],
    }
    (folder / "config.yaml").write_text(json.dumps(configuration), encoding="utf-8")
    return running([program, "start", "config.yaml"], free_port(), folder)
