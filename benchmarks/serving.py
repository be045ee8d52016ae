"""The judge app under load, beside Potato, and through crashes. The load runs on the same cores.

    python benchmarks/serving.py throughput [--potato PATH/TO/bin/potato]
    python benchmarks/serving.py latency
    python benchmarks/serving.py crash
    python benchmarks/serving.py race
    python benchmarks/serving.py dashboard

Install Potato in an environment of its own: pip install potato-annotation. `--postgres URL` runs a scenario
on a temporary database of that server.
"""

import argparse
import asyncio
import gc
import random
import re
import secrets
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
from serving_load import Browser, Judge, PotatoJudge, free_port, legivec, potato
from sqlalchemy import create_engine, make_url

from study.corpus.storage import CORPUS_COLUMNS
from study.design.items import new_item_id
from study.folder import Study
from study.folder.links import study_links
from study.methods.conditions import Condition
from study.records import Design, Item, ItemKind, Layout, ListedWord
from study.settings import Settings
from study.store.designs import freeze
from study.store.judgments import answer_table
from study.store.sessions import all_sessions
from study.tasks.relatedness import RELATEDNESS

SCREENS = 60
DROPPED = (OSError, asyncio.IncompleteReadError)


def scaled(number, options):
    return max(2, round(number * options.scale))


@contextmanager
def temporary_study(options, items, judges, conditions="ab", screens=SCREENS, repeat=False, ranked=False):
    with ExitStack() as cleanup:
        folder, url = Path(cleanup.enter_context(tempfile.TemporaryDirectory())), ""
        if options.postgres:
            name, server = f"legivec_load_{secrets.token_hex(4)}", make_url(options.postgres)
            engine = create_engine(server.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
            admin = cleanup.enter_context(engine.connect())
            admin.exec_driver_sql(f"CREATE DATABASE {name}")
            cleanup.callback(admin.exec_driver_sql, f"DROP DATABASE {name} WITH (FORCE)")
            url = server.set(database=name).render_as_string(hide_password=False)
        settings = Settings(language="en", database_url=url, serve={"signups_per_minute": 100_000})
        study = Study.create(folder, settings, pd.DataFrame(columns=CORPUS_COLUMNS))
        cleanup.callback(study.database.dispose)
        words = tuple(f"word{n}" for n in range(10))
        frozen = [
            Item(
                new_item_id(),
                ItemKind.TASK,
                *(f"t{n}", f"Post number {n} about lunch", words, condition),
                listed=tuple(ListedWord(condition, k + 1, k, word) for k, word in enumerate(words) if ranked),
            )
            for n in range(items // len(conditions))
            for condition in conditions
        ]
        named = tuple(map(Condition, conditions))
        freeze(study.database, Design(RELATEDNESS, Layout.LIST, judges, screens, 0, repeat, named), frozen)
        gc.freeze()  # a pause of this process would be counted as the server's
        yield study


async def flat_out(kind, server, seconds, count):
    """Workers answer without a pause. A new one signs up whenever one has finished."""
    workers = [kind(server.port) for _ in range(count)]
    for worker in workers:
        await worker.begin()
    started, cpu = time.perf_counter(), server.cpu_seconds()

    async def work(worker):
        answers = 0
        while time.perf_counter() - started < seconds:
            assert worker.has_item, worker.status
            await worker.answer()
            answers += 1
            if answers % SCREENS == 0:
                await (worker := kind(server.port)).begin()
        return answers

    answers = sum(await asyncio.gather(*map(work, workers)))
    rate, each = answers / (time.perf_counter() - started), (server.cpu_seconds() - cpu) / answers
    return answers, rate, f"{rate:.0f} answers/s, {each * 1000:.2f} ms of server CPU each"


async def first_page_bytes(port):
    browser = Browser(port)
    await browser.request("GET", "/")
    size = len(browser.page.encode())
    for asset in re.findall(r'"\.(/static/[^"]+)"', browser.page):
        await browser.request("GET", asset)
        size += len(browser.page.encode())
    return size


def throughput(options):
    with temporary_study(options, items=2000, judges=30) as study:
        with legivec(study) as server:
            answers, ours, figures = asyncio.run(
                flat_out(Judge, server, options.seconds, scaled(20, options))
            )
            size = asyncio.run(first_page_bytes(server.port))
        assert len(answer_table(study.database)) == answers
        print(f"legivec: {figures}; first page {size / 1000:.1f} KB with its assets, uncompressed")
        if options.potato:
            with potato(options.potato.absolute(), study.path / "potato", 2000, 30, SCREENS) as server:
                _, theirs, figures = asyncio.run(
                    flat_out(PotatoJudge, server, options.seconds, scaled(20, options))
                )
            print(f"Potato: {figures}\nRatio: {ours / theirs:.1f}")


async def paced(port, options):
    """500 workers arrive within ten seconds, and then each answers every three."""
    ramp, pause = 10 * options.scale, 3 * options.scale
    waits, arrivals, start = [], [], time.perf_counter()
    end = start + ramp + options.seconds

    async def work():
        due = start + random.uniform(0, ramp)
        await asyncio.sleep(due - time.perf_counter())
        await (worker := Judge(port)).begin()
        arrivals.append(time.perf_counter() - due)
        while (due := due + pause) < end:
            await asyncio.sleep(due - time.perf_counter())
            assert worker.has_item, worker.status
            await worker.answer()
            assert worker.status == 200, worker.status
            waits.append(time.perf_counter() - due)  # from when it was due, so that stalls count in full

    outcomes = await asyncio.gather(*(work() for _ in range(scaled(500, options))), return_exceptions=True)
    return waits, arrivals, [outcome for outcome in outcomes if outcome]


def latency(options):
    for items, judges in ((scaled(100_000, options), 3), (100, 300)):
        with temporary_study(options, items, judges) as study, legivec(study) as server:
            waits, arrivals, errors = asyncio.run(paced(server.port, options))
        answer, arrival = (
            statistics.quantiles([1000 * t for t in times], n=100) for times in (waits, arrivals)
        )
        print(
            f"{items:,} items: {len(waits)} answers, p50 {answer[49]:.0f} ms, p99 {answer[98]:.0f} ms; "
            f"link to first item p99 {arrival[98]:.0f} ms; {len(errors)} errors {errors[:1] or ''}"
        )


async def until_killed(workers, server):
    async def work(worker):
        worker.stream = None
        try:
            if worker.path == "/":
                await worker.begin()
            else:
                await worker.send()  # as a reload does, whether or not the answer had arrived
            while worker.has_item:
                await worker.answer()
        except DROPPED:
            return
        raise AssertionError(f"A worker was stopped with status {worker.status}")

    before = sum(len(worker.acknowledged) for worker in workers)
    jobs = asyncio.gather(*map(work, workers))
    while not jobs.done() and (
        sum(len(worker.acknowledged) for worker in workers) < before + 100
        or not all(worker.acknowledged for worker in workers)
    ):
        await asyncio.sleep(0.01)
    await asyncio.sleep(random.uniform(0, 0.1))
    server.kill()
    await jobs


def crash(options):
    port = free_port()
    workers = [Judge(port) for _ in range(20)]
    with temporary_study(options, items=2000, judges=10, screens=1000) as study:
        for _ in range(kills := scaled(20, options)):
            with legivec(study, port) as server:
                asyncio.run(until_killed(workers, server))
        names = {session.token: f"web:{session.name}" for session in all_sessions(study.database)}
        table = answer_table(study.database)
    stored = set(zip(table["worker"], table["item_id"], table["ticks"], strict=True))
    acknowledged = {(names[w.path[-32:]], *answer) for w in workers for answer in w.acknowledged.items()}
    lost, doubled = len(acknowledged - stored), table.duplicated(["worker", "item_id"]).sum()
    print(f"{kills} kills: {len(acknowledged)} answers acknowledged, {lost} lost, {doubled} doubled")


async def racing(ports):
    async def work(number):
        await (worker := Judge(ports[number % len(ports)])).begin()
        while worker.has_item:
            worker.port, worker.stream = random.choice(ports), None
            await worker.answer()
        return worker.status

    return Counter(await asyncio.gather(*map(work, range(40))))


def race(options):
    with (
        temporary_study(options, items=6, judges=30, screens=6, repeat=True) as study,
        legivec(study) as one,
        legivec(study) as other,
    ):
        statuses = asyncio.run(racing([one.port, other.port]))
        counts = answer_table(study.database)["item_id"].value_counts().tolist()
    print(f"40 workers, two servers: {sum(counts)} answers {counts}; last statuses {dict(statuses)}")


async def viewing(port, owner, people, screens):
    """Milliseconds for each view, once these people have answered. A new answer comes before each."""
    for _ in range(people):
        await (worker := Judge(port)).begin()
        for _ in range(screens - 1):
            await worker.answer()
    await (worker := Judge(port)).begin()
    browser, times = Browser(port), []
    for _ in range(min(20, screens)):
        await worker.answer()
        started = time.perf_counter()
        await browser.request("GET", owner)
        times.append(1000 * (time.perf_counter() - started))
        assert "Top-5" in browser.page
    return times


def dashboard(options):
    people, screens = scaled(180, options), scaled(51, options)
    with (
        temporary_study(options, 18 * people, 3, "abc", screens, ranked=True) as study,
        legivec(study) as server,
    ):
        times = asyncio.run(viewing(server.port, urlsplit(study_links(study).owner).path, people, screens))
        judgments = len(study.ledger().judgments)
    print(f"{judgments:,} judgments: median {statistics.median(times):.0f} ms; first view {times[0]:.0f} ms")


if __name__ == "__main__":
    scenarios = {scenario.__name__: scenario for scenario in (throughput, latency, crash, race, dashboard)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenario", choices=scenarios)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--scale", type=float, default=1, help="shrinks the crowd, items and pauses")
    parser.add_argument("--potato", type=Path)
    parser.add_argument("--postgres")
    options = parser.parse_args()
    scenarios[options.scenario](options)
