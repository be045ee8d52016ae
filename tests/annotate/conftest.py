import html
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from urllib.parse import urljoin

import httpx
import pytest
from werkzeug.serving import make_server

from annotate.app import create_app


class Visitor:
    """A person without JavaScript, who sends back the form on the page before them."""

    def __init__(self, client, url, cookies=False):
        self.client, self.cookies = client, cookies
        self.open(url)

    def open(self, url, method="GET", **options):
        while True:
            if not self.cookies:
                self.client.cookies.clear()
            self.response = self.client.request(method, url, **options)
            if self.response.status_code != 303:
                break
            url, method, options = urljoin(url, self.response.headers["location"]), "GET", {}
        self.url, self.status, self.html = url, self.response.status_code, self.response.text
        return self

    @property
    def fields(self):
        found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.html)
        return {name: html.unescape(value) for name, value in found}

    @property
    def words(self):
        return [html.unescape(word) for word in re.findall(r'<span translate="no">(.*?)</span>', self.html)]

    @property
    def ticked(self):
        return [int(n) for n in re.findall(r'name="word" value="(\d+)"[^>]* checked', self.html)]

    @property
    def heading(self):
        return re.search(r"<h1>(.*?)</h1>", self.html)[1]

    @property
    def code(self):
        found = re.search(r'class="code"[^>]*>(\w+)<', self.html)
        return found and found[1]

    def send(self, **fields):
        return self.open(self.url, "POST", data=self.fields | fields)

    def begin(self):
        """Consent, read the instructions and skip any practice."""
        self.send()
        if self.fields.get("step") == "instructions":
            self.send()
        while "attempts" in self.fields:
            self.send(do="skip")
        return self

    def finish(self):
        while self.fields.get("step") == "item":
            self.send(word=["0"])
        return self


@pytest.fixture
def visit():
    """visit(study or address, path): a new visitor, in this process or over HTTP."""
    clients = []

    def arrive(target, path="", cookies=False, **options):
        if isinstance(target, str):
            clients.append(httpx.Client(trust_env=False, timeout=30, **{"verify": False, **options}))
            return Visitor(clients[-1], target + path, cookies)
        clients.append(httpx.Client(transport=httpx.WSGITransport(create_app(target))))
        return Visitor(clients[-1], urljoin("http://127.0.0.1:8000/", path), cookies)

    yield arrive
    for client in clients:
        client.close()


@pytest.fixture
def hosted():
    """hosted(study): the address of the app on a thread, which starts faster than `legivec serve`."""
    servers = []

    def host(study):
        servers.append(make_server("127.0.0.1", 0, create_app(study), threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].port}/"

    yield host
    for server in servers:
        server.shutdown()
        server.server_close()


@dataclass
class Served:
    process: subprocess.Popen
    judges: str
    owner: str


@pytest.fixture
def served():
    """served(study): a running `legivec serve`."""
    processes = []

    def serve(study, port=0, cwd=None):
        command = [sys.executable, "-P", "-m", "legivec", "serve", study.path.resolve(), "--port", str(port)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        processes.append(process := subprocess.Popen(command, cwd=cwd, **pipes))
        links = [process.stdout.readline().rpartition(" ")[2].strip() for _ in range(2)]
        assert all(links), process.stderr.read()
        return Served(process, *links)

    yield serve
    for process in processes:
        process.kill()
        process.communicate()
