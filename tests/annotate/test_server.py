"""`legivec serve` as a process: crashes, failing storage, and the recipe for a reverse proxy."""

import re
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from sqlalchemy import create_engine, event, make_url

from study.folder.links import study_links
from study.store.judgments import answer_table
from tests.exports.servers import listens, reserved_port, wait_until


def test_no_acknowledged_answer_is_lost_to_signal_9(designed_study, served, visit, database_url):
    study = designed_study(
        texts=60, conditions=("a",), judges=4, checks=0, practice=0, database_url=database_url
    )
    server, acknowledged = served(study), []

    processes = [server.process, *psutil.Process(server.process.pid).children()]

    def work(worker):
        with pytest.raises(httpx.TransportError):
            while True:
                item = worker.fields["item"]
                worker.send(word=["1"])
                acknowledged.append(item)
                for process in processes[::-1] if len(acknowledged) > 40 else ():
                    with suppress(psutil.NoSuchProcess):
                        process.kill()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [visit(server.judges).begin() for _ in range(4)]))
    stored = answer_table(study.database)["item_id"].tolist()
    assert len(acknowledged) > 40
    assert all(stored.count(item) >= acknowledged.count(item) for item in acknowledged)
    assert len(stored) <= len(acknowledged) + 4


def test_the_server_ignores_the_current_folder_keeps_its_port_and_dies_with_its_parent(
    designed_study, served, visit, legivec, tmp_path
):
    for name in ("analysis", "templates", "study", "random"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit", encoding="utf-8")
    study = designed_study()
    server = served(study, cwd=tmp_path)
    address = urlsplit(server.judges)
    assert address.hostname == "127.0.0.1"
    worker = visit(server.judges).begin().finish()
    assert worker.code in visit(server.owner).html
    second = legivec("serve", study.path, "--port", address.port)
    assert (second.code, "Choose another --port" in second.err) == (2, True)
    server.process.kill()
    log = server.process.communicate(timeout=120)[1]  # returns once every child has closed the pipe
    assert not listens(address.port)
    assert not re.search("[0-9a-f]{32}", log)


def test_the_server_restarts_a_dead_worker_and_stops_under_a_burst_of_signals(designed_study, served, visit):
    server = served(designed_study())
    worker = visit(server.judges).begin()
    for child in psutil.Process(server.process.pid).children():
        child.kill()

    def is_back():
        with suppress(httpx.TransportError):
            return worker.open(worker.url)

    wait_until(is_back)
    assert worker.heading == "Text 1 of 8"
    # `timeout` and `make` each pass a signal on, so one can arrive while another is being handled.
    for _ in range(2000):
        server.process.terminate()
    server.process.wait(timeout=120)


def test_a_full_disk_keeps_the_ticks(designed_study, visit, caplog):
    study = designed_study(texts=200, conditions=("a",), checks=0, practice=0)
    worker = visit(study).begin()

    def allow_no_new_page(connection, _record):
        connection.execute("PRAGMA max_page_count=1")

    event.listen(study.database, "connect", allow_no_new_page)
    study.database.dispose()
    saved = 0
    while worker.send(word=["2", "7"]).status == 200:
        saved += 1
    kept = re.findall(r'type="hidden" name="word" value="(\d+)"', worker.html)
    assert (worker.status, kept) == (503, ["2", "7"])
    assert "disk is full" in caplog.text
    assert worker.url.rpartition("/")[2] not in caplog.text
    event.remove(study.database, "connect", allow_no_new_page)
    study.database.dispose()
    assert worker.send(word=kept).status == 200
    assert answer_table(study.database)["ticks"].tolist() == ["0010000100"] * (saved + 1)


def test_a_database_that_is_away_keeps_the_ticks(designed_study, visit, postgres_url):
    study = designed_study(database_url=postgres_url)
    worker, on_other_server = visit(study).begin(), visit(study)
    url = make_url(postgres_url).set(drivername="postgresql+psycopg")
    admin = create_engine(url.set(database="postgres"), isolation_level="AUTOCOMMIT")
    with admin.connect() as connection:
        connection.exec_driver_sql(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS false")
        connection.exec_driver_sql(
            f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{url.database}'"
        )
        assert (worker.send(word=["2"]).status, worker.fields["word"]) == (503, "2")
        on_other_server.open(worker.url, "POST", data=worker.fields)
        assert (on_other_server.status, on_other_server.fields["word"]) == (503, "2")
        connection.exec_driver_sql(f"ALTER DATABASE {url.database} ALLOW_CONNECTIONS true")
    admin.dispose()
    assert on_other_server.send().heading == worker.send().heading == "Text 2 of 8"
    assert answer_table(study.database)["ticks"].tolist() == ["0010000000"]


def test_the_documented_nginx_recipe(designed_study, hosted, visit, require_program, tmp_path):
    port = reserved_port()
    public = f"https://127.0.0.1:{port}/study/"
    study = designed_study(serve={"public_url": public})
    key, certificate = tmp_path / "privkey.pem", tmp_path / "fullchain.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test -addext"
    make_certificate = [require_program("openssl"), *request.split(), "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make_certificate, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    manual = (Path(__file__).parents[2] / "docs" / "crowd-study.md").read_text(encoding="utf-8")
    recipe = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    for documented, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8000/": hosted(study),
        "/etc/letsencrypt/live/example.org": str(tmp_path),
    }.items():
        assert documented in recipe
        recipe = recipe.replace(documented, here)
    scratch = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    configuration = f"daemon off; master_process off; pid pid; events {{}} http {{ {scratch} {recipe} }}"
    (tmp_path / "nginx.conf").write_text(configuration, encoding="utf-8")
    nginx = [require_program("nginx", "/usr/sbin/nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"]
    with subprocess.Popen(nginx) as proxy:
        try:
            wait_until(lambda: listens(port))
            tls = {"verify": ssl.create_default_context(cafile=certificate)}
            worker = visit(
                public, cookies=True, headers={"Origin": f"https://127.0.0.1:{port}"}, **tls
            ).begin()
            for asset in re.findall(r'(?:href|src)="([^"]*static[^"]*)"', worker.html):
                assert worker.client.get(httpx.URL(worker.url).join(asset)).status_code == 200
            assert worker.finish().code == worker.open(public).code is not None
            assert [(cookie.path, cookie.secure) for cookie in worker.client.cookies.jar] == [
                ("/study", True)
            ]
            owner = visit(study_links(study).owner, **tls)
            assert public in owner.html
            assert "Paused" in owner.open(owner.url + "state", "POST", data={"state": "paused"}).html
        finally:
            proxy.terminate()
