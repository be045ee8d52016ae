"""Random lives of a study, through its pages and commands, checked against a plain ledger as they go.

LEGIVEC_TEST_LIVES=50 runs more of them.
"""

import csv
import io
import json
import os
import random
import re
import shutil
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from urllib.parse import urljoin

import pytest
from sqlalchemy import select

from analysis.report.inputs import load_inputs
from analysis.report.writeup import WriteUp
from annotate.app import create_app
from embeddings.training import train_study
from study.folder import Study
from study.folder.links import study_links, worker_links
from study.folder.scored_labels import scores_are_stale
from study.store.designs import current_design, load_items
from study.store.schema import item_words
from tests.life.plain_ledger import Answer, PlainLedger, Round, Visit

LEASE = 15 * 60
STEPS = 50
ACTIONS = {"arrive": 14, "work": 16, "correct": 2, "send_stale_page": 2}
ACTIONS |= {"leave": 3, "come_back": 3, "try_out": 1}
ACTIONS |= {"design": 5, "close": 1.5, "exclude": 3, "erase": 2, "label": 2, "retrain": 0.5, "pay": 2}
ACTIONS |= {"import_sheet": 3, "import_reviews": 4, "undo": 1}


class Browser:
    def __init__(self, client, url):
        self.client, self.worker, self.visit = client, None, None
        self.open(url)

    def open(self, url, data=None):
        response = self.client.open(url, method="POST" if data else "GET", data=data)
        if response.status_code == 303:
            return self.open(urljoin(url, response.location))
        assert response.status_code in (200, 403, 409)
        self.url, self.html = url, response.text
        self.fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.html))
        self.code = "".join(re.findall(r'class="code"[^>]*>(\w+)<', self.html))
        return self

    def reload(self):
        return self.open(self.url.partition("?")[0])

    def send(self, **fields):
        return self.open(self.url, self.fields | fields)

    @property
    def item_id(self):
        return self.fields["item"] if "shown" in self.fields else None


class Life:
    def __init__(self, study, legivec, rng, clock):
        self.study, self.run, self.rng, self.clock = study, legivec, rng, clock
        self.ledger = PlainLedger(dict(study.corpus()[["text_id", "label"]].to_numpy().tolist()))
        self.browsers, self.sheets, self.serial, self.trainings, self.is_closed = [], {}, 0, 0, False
        self.typed_settings = (study.path / "study.toml").read_text("utf-8")
        self.design()
        app = create_app(study)
        self.service = app.extensions["services"].real
        self.service.clock = time.time
        self.client, self.links = app.test_client(use_cookies=False), study_links(study)

    def command(self, name, *options):
        done = self.run(name, self.study.path, *options)
        assert done.code == 0, done.err
        return done

    def download(self, name):
        response = self.client.get(f"{self.links.owner}{name}.csv")
        return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))

    def write(self, rows):
        path = self.study.path / f"{self.new_name('file')}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        os.utime(path, (time.time(), time.time()))
        return path

    def new_name(self, prefix):
        self.serial += 1
        return f"{prefix}{self.serial}"

    def any_of(self, candidates):
        return self.rng.choice(candidates) if candidates else None

    def any_ticks(self, item, round_):
        count = len(item.words)
        ticked = self.rng.sample(range(count), 1 if round_.is_voting else self.rng.randint(0, count))
        return "".join(str(int(at in ticked)) for at in range(count))

    def is_at_work(self, visit):
        return not (visit.finished or visit.evicted) and time.time() - visit.seen_at <= LEASE

    # What workers do

    def arrive(self, channel=None):
        is_by_chance = channel is None
        channel = channel or self.rng.choice(["web", "lab", "prolific", "prolific", "prolific", "preview"])
        earlier = sorted(
            {visit.worker[9:] for visit in self.ledger.visits if visit.submission and not visit.is_preview}
        )
        is_preview = channel == "preview" and sum(visit.is_preview for visit in self.ledger.visits) < 2
        name, submission, url = self.new_name("p"), "", self.links.judges
        if channel == "lab":
            url = worker_links(self.study, [name])[name]
        elif channel != "web":
            if earlier and channel == "prolific" and self.rng.random() < 0.3:
                name = self.rng.choice(earlier)
            channel, submission = "prolific", self.new_name("s")
            url += f"?PROLIFIC_PID={name}&SESSION_ID={submission}&STUDY_ID=wave"
        browser = Browser(self.client, url)
        if browser.fields.get("step") != "consent":
            return None
        assert not self.is_closed
        assert browser.send().fields["step"] == "instructions", "nobody is turned away after consent"
        if channel == "web":
            name = self.service.find(browser.url.rpartition("/")[2]).name
        browser.worker = f"{channel}:{name}"
        self.begin_visit(browser, submission=submission, is_preview=is_preview)
        self.browsers.append(browser)
        if is_by_chance and self.rng.random() < 0.6:
            self.work(browser)
        return browser

    def begin_visit(self, browser, **facts):
        browser.visit = Visit(browser.worker, self.ledger.rounds[-1], time.time(), **facts)
        self.ledger.visits.append(browser.visit)
        self.ledger.rounds[-1].is_used = True

    def work(self, browser=None, screens=None, skipping=0.15):
        if browser := browser or self.any_of([one for one in self.browsers if not one.visit.finished]):
            for _ in range(screens or self.rng.choice([1, 2, 9, 9])):
                if browser.visit.finished or not self.step(browser, skipping):
                    break

    def step(self, browser, skipping):
        visit = browser.visit
        self.clock.now += 3
        was_at_work = self.is_at_work(visit)
        own = [answer for answer in self.ledger.answers if answer.visit is visit]
        if not browser.item_id:
            browser.reload()
        if browser.fields.get("step") == "instructions":
            browser.send()
        if not browser.item_id:
            assert not (was_at_work or own), (
                "nobody loses a sitting inside their lease, or once they have begun"
            )
            assert not browser.code
            return False
        round_ = next(one for one in self.ledger.rounds if browser.item_id in one.items)
        if not (was_at_work or own):  # it lapsed before its first answer, and may have started afresh
            visit.round, round_.is_used = round_, True
        assert round_ is visit.round
        item = round_.items[browser.item_id]
        answer = Answer(visit.worker, round_, item, self.any_ticks(item, round_), visit)
        if self.rng.random() < skipping:
            answer.ticks, answer.reported = "", self.rng.random() < 0.3
        form = browser.fields | form_of(answer)
        for _ in range(self.rng.choice([1, 1, 2])):  # a double click
            browser.open(browser.url, form)
        assert "not saved" not in browser.html
        self.note_answer(answer, was_at_work)
        if browser.code:
            assert len(own) + 1 == round_.screens, "a code takes a full sitting"
            visit.finished, visit.code = True, browser.code
        return True

    def note_answer(self, answer, was_at_work):
        if answer.item.kind == "task":
            met = [one for one in self.ledger.answers if one.worker == answer.worker]
            assert answer.item.text_id not in {
                one.item.text_id for one in met if one.round.is_voting == answer.round.is_voting
            }
        if not was_at_work:
            # Whether a late answer still found a slot depends on others' plans, which no page shows.
            answer.void = self.download("answers")[-1]["status"] == "surplus"
            rivals = {one.worker for one in self.ledger.answers if one.item is answer.item}
            rivals |= {one.worker for one in self.ledger.visits if one.round is answer.round and not one.code}
            assert not answer.void or len(rivals - {answer.worker}) >= answer.round.judges
        self.ledger.answers.append(answer)
        answer.visit.seen_at, answer.visit.evicted = time.time(), False

    def last_answer(self):
        """A worker with a screen before them, and the answer that they gave before it."""
        last = {answer.visit: answer for answer in self.ledger.answers}
        ready = [one for one in self.browsers if self.is_at_work(one.visit) and one.visit in last]
        browser = self.any_of([one for one in ready if last[one.visit].ticks])
        return browser, browser and last[browser.visit]

    def correct(self):
        browser, answer = self.last_answer()
        if browser and answer not in self.ledger.adopted_votes:
            answer.ticks = self.any_ticks(answer.item, answer.round)
            browser.open(browser.url + "?previous").send(**form_of(answer))

    def send_stale_page(self):
        browser, answer = self.last_answer()
        if browser:
            assert "not saved" in browser.send(item=answer.item.id, do="skip").html
            browser.reload()

    def leave(self):
        self.clock.now += self.rng.choice([130, LEASE + 1])

    def come_back(self):
        browser = self.any_of([one for one in self.browsers if one.visit.finished])
        if browser:
            assert browser.reload().code == browser.visit.code
            if 'value="again"' in browser.html:
                browser.send(step="again")
                self.begin_visit(browser)

    def try_out(self):
        browser = Browser(self.client, self.links.trial)
        while not browser.code:
            browser.send(do="skip")

    # What the owner does

    def design(self, is_voting=None, layout=None):
        is_voting = self.rng.random() < 0.35 if is_voting is None else is_voting
        layout = layout or self.rng.choice(["list", "list", "pooled"])
        options = ["--conditions", "seeded-dbow,control", "--layout", layout]
        options = ["--task", "sentiment"] if is_voting else options
        self.command(
            "design", *options, "--texts", self.rng.randint(2, 4), "--judges", self.rng.randint(1, 3)
        )
        design, listed, rounds = current_design(self.study.database), defaultdict(list), self.ledger.rounds
        items = {item.id: item for item in load_items(self.study.database, design.id)}
        with self.study.database.connect() as connection:
            for word in connection.execute(select(item_words)):
                listed[word.item_id].append((word.condition, word.rank, word.position))
        if design.id == len(rounds):
            assert not any(one.round is rounds[-1] for one in self.ledger.visits + self.ledger.answers)
            rounds.pop()
        screens = design.screens_per_worker + design.checks_per_worker
        alike = layout, self.trainings
        rounds.append(Round(design.id, is_voting, alike, design.judges, screens, items, listed))
        assert design.id == len(rounds)
        taken = {vote.item.text_id for vote in self.ledger.votes()}
        if not is_voting:
            taken = {item.text_id for one in rounds[:-1] if not one.is_voting for item in one.tasks}
        assert (taken | self.ledger.reported()).isdisjoint(item.text_id for item in rounds[-1].tasks)

    def close(self):
        corrector, _ = self.last_answer()
        tab = corrector and Browser(self.client, corrector.url.partition("?")[0] + "?previous")
        self.set_state("closed")
        assert not tab or "not saved" in tab.send(do="skip").html, "a correction after closing"
        stopped = [visit for visit in self.ledger.visits if self.is_at_work(visit)]
        for browser in self.browsers:
            if browser.visit in stopped:
                browser.visit.finished = browser.visit.stopped = True
                listed_codes = [row["code"] for row in self.download("workers")]
                if browser.item_id:
                    assert "not saved" in browser.send(do="skip").html
                browser.visit.code = browser.reload().code
                assert browser.code and browser.code in listed_codes
        assert self.arrive() is None
        self.set_state("open")

    def set_state(self, state):
        self.client.post(self.links.owner + "state", data={"state": state})
        self.is_closed = state == "closed"

    def import_sheet(self):
        """A new worker's answers to any round, or the rejection of an earlier file's."""
        if self.sheets and self.rng.random() < 0.4:
            answers = self.rng.choice(list(self.sheets.values()))
            self.sheets = {path: own for path, own in self.sheets.items() if own is not answers}
            for answer in answers:
                answer.void = True
        else:
            round_, worker = self.rng.choice(self.ledger.rounds), f"other:{self.new_name('ann')}"
            items = self.rng.sample(round_.tasks, 2)
            answers = [Answer(worker, round_, item, self.any_ticks(item, round_)) for item in items]
            self.ledger.answers += answers
        rows = [
            {
                "item_id": answer.item.id,
                "worker": answer.worker.partition(":")[2],
                "answer": "|".join(str(at + 1) for at, tick in enumerate(answer.ticks) if tick == "1")
                or "none",
                "status": "rejected" if answer.void else "submitted",
            }
            for answer in answers
        ]
        path = self.write(rows)
        self.check_printed_progress(self.command("import", path, "--platform", "other").err)
        if not answers[0].void:
            self.sheets[path] = answers

    def undo(self):
        if path := self.any_of(list(self.sheets)):
            self.command("import", path, "--undo")
            self.ledger.erase(self.sheets.pop(path)[0].worker)

    def import_reviews(self, rejected=None):
        visits = [visit for visit in self.ledger.visits if visit.submission]
        if all(visit.is_preview for visit in visits):
            return
        self.clock.now += 2
        rows, now = [], datetime.fromtimestamp(time.time(), UTC).isoformat()
        for visit in visits:
            if visit.is_preview:
                visit.status = "absent"
            elif visit.finished and visit.status != "RETURNED":
                visit.status = "REJECTED" if visit is rejected or self.rng.random() < 0.3 else "APPROVED"
            elif visit.status != "RETURNED":
                visit.status = self.rng.choice(["ACTIVE", "RETURNED"])
            if not visit.is_preview:
                cells = visit.submission, visit.worker.partition(":")[2], visit.status, now
                rows.append(
                    dict(
                        zip(["Submission id", "Participant id", "Status", "Reviewed at"], cells, strict=True)
                    )
                )
        gone = [
            one
            for one in self.browsers
            if one.visit.status in ("RETURNED", "absent") and not one.visit.finished
        ]
        for browser in gone:
            browser.visit.evicted = True
            self.browsers.remove(browser)
        printed = self.command("import", self.write(rows)).err
        self.check_printed_progress(printed)
        assert re.search(rf"Places to add on Prolific: {self.sittings_needed()}\b", printed)

    def exclude(self, visit=None):
        workers = sorted({answer.worker for answer in self.ledger.answers if answer.visit or answer.void})
        self.ledger.excluded = set(self.rng.sample(workers, min(len(workers), self.rng.randint(0, 2))))
        self.ledger.excluded |= {visit.worker} if visit else set()
        line = f"exclude_workers = {json.dumps(sorted(self.ledger.excluded))}"
        typed = self.typed_settings.replace("# exclude_workers = []", line)
        (self.study.path / "study.toml").write_text(typed, "utf-8")

    def erase(self, visit=None):
        workers = sorted({one.worker for one in self.ledger.visits + self.ledger.answers})
        if worker := visit.worker if visit else self.any_of(workers):
            given = sum(one.worker == worker and one.is_judgment for one in self.ledger.answers)
            assert f"{worker} and {given} answer" in self.command("erase", worker.upper(), "--yes").err
            self.ledger.erase(worker)
            self.browsers = [one for one in self.browsers if one.worker != worker]
            self.sheets = {path: own for path, own in self.sheets.items() if own[0].worker != worker}

    def label(self):
        if self.ledger.votes():
            self.ledger.adopted_votes = [answer for answer in self.ledger.answers if answer.round.is_voting]
            assert f"{len(self.ledger.votes())} vote" in self.command("labels").err
            assert not scores_are_stale(self.study)
            self.clock.now += 1

    def retrain(self):
        # It is slow, and the same on either database.
        if not (self.trainings or self.study.settings.database_url):
            self.trainings += 1
            self.command("train", "--seed", 2, "--threads", 1)

    def pay(self):
        if self.ledger.rounds[-1].is_used:
            out = self.study.path / self.new_name("out")
            self.command("export", "--platform", "prolific", "--out", out, "--bonus", 1)
            lists = {path.name: path.read_text("utf-8").split() for path in out.iterdir()}
            due = self.ledger.to_approve()
            assert sorted(lists.get("submissions-1.txt", [])) == sorted(visit.submission for visit in due)
            approved = "".join(lists.get("approve-1.txt", []))
            assert set(filter(None, approved.split(","))) == {visit.worker[9:] for visit in due}
            owed = Counter(visit.worker[9:] for visit in due if not self.ledger.bonuses[visit])
            paid = [line for name, lines in lists.items() if name.startswith("bonus") for line in lines]
            assert sorted(paid) == sorted(f"{name},{count}.00" for name, count in owed.items())
            self.ledger.bonuses.update(due)

    # What must agree with the ledger

    def check_printed_progress(self, printed):
        assert "has {} of the {} answers".format(*self.ledger.filled()) in printed

    def check_workers(self):
        names = "answers", "counted", "skipped", "checks_skipped"
        rows = [row for row in self.download("workers") if row["stage"] != "invited"]
        assert self.ledger.worker_rows() == Counter(
            (row["worker"], int(row["round"]), row["code"], *(int(row[name]) for name in names))
            for row in rows
        )
        rejected = {(row["worker"], int(row["round"])) for row in rows if row["review"] == "rejected"}
        assert rejected == self.ledger.rejected()

    def check_downloads(self):
        ledger, counting = self.ledger, self.ledger.counting()
        assert sorted(
            (row["worker"], row["item_id"], row["ticks"].replace(" ", ""), row["excluded"] == "0")
            for row in self.download("answers")
        ) == sorted((one.worker, one.item.id, one.ticks, one in counting) for one in ledger.answers)
        judgments = self.download("judgments")
        assert judgments == list(csv.DictReader(io.StringIO(self.command("judgments").out)))
        assert ledger.judgments() == Counter(
            (
                row["worker"],
                int(row["design_id"]),
                row["text_id"],
                row["condition"],
                int(row["rank"]),
                int(row["related"]),
            )
            for row in judgments
            if row["excluded"] == "0"
        )
        votes = [(row["worker"], row["text_id"]) for row in self.download("votes") if row["excluded"] == "0"]
        assert sorted(votes) == sorted((vote.worker, vote.item.text_id) for vote in ledger.votes())
        self.check_labels()

    def check_labels(self):
        assert dict(self.study.corpus()[["text_id", "label"]].to_numpy().tolist()) == self.ledger.labels()

    def check_figures(self):
        status, html = self.command("status").out, self.client.get(self.links.owner).text
        (done, slots), (_, rates) = self.ledger.filled(), self.ledger.leading_rates()
        assert f"{done} of {slots} slots filled" in status
        assert f"<dd>{done} <small>/ {slots}</small>" in html
        latest = [visit for visit in self.ledger.visits if visit.round is self.ledger.rounds[-1]]
        finished = sum(visit.finished and not visit.stopped for visit in latest)
        assert f"<dt>Finished</dt><dd>{finished}</dd>" in html
        assert not finished or f"{finished} finished" in status
        for visit in filter(lambda visit: visit.code, self.ledger.visits):
            stage = "stopped" if visit.stopped else "finished"
            assert re.search(rf"{visit.worker} +{stage} .*{visit.code}", status)
            assert re.search(rf"{visit.worker}<((?!</tr>).)*>{visit.code}<", html, re.DOTALL)
        for condition, rate in rates.items():
            assert re.search(rf"\n{condition} +\S+ \S+ +{rate:.1%}", status)
        assert all(f"text_id {text_id}<" in html for text_id in self.ledger.reported())

    def check_report(self):
        inputs, judged = load_inputs(self.study.path), sorted({row[1] for row in self.ledger.judgments()})
        for chosen in (None, *judged[:-1][-1:]):
            report = WriteUp(inputs, chosen and str(chosen)).stored()
            (rounds, rates), rows = self.ledger.leading_rates(chosen), self.ledger.leading_judgments(chosen)
            top_5 = [row for row in report["readability"] if (row["top"], row["group"]) == (5, "all")]
            assert {row["condition"]: row["rate"] for row in top_5} == pytest.approx(rates)
            assert all(list(map(int, row["rounds"])) == rounds for row in top_5)
            counts = len({row[0] for row in rows}), len({row[2] for row in rows}), len(rows)
            assert (report["sample"].workers, report["sample"].texts, report["sample"].judgments) == counts
            assert self.ledger.reported().isdisjoint(row["text_id"] for row in report["examples"])

    def sittings_needed(self):
        return int("".join(re.findall(r"Still needed: (\d+)", self.command("status").out)) or 0)

    def check_that_a_break_costs_nothing(self):
        resting = self.arrive("web")
        self.clock.now += LEASE / 2
        while newcomer := self.arrive("newcomer from Prolific"):
            self.work(newcomer, screens=99, skipping=0)
        self.work(resting, screens=99, skipping=0)

    def check_that_the_places_announced_fill_the_round(self):
        self.clock.now += LEASE + 1
        for _ in range(self.sittings_needed()):
            newcomer = self.arrive("newcomer from Prolific")
            assert newcomer, "an announced place is open"
            self.work(newcomer, screens=99, skipping=0)
        done, slots = self.ledger.filled()
        assert done == slots
        assert self.arrive("web") is None


def form_of(answer):
    if not answer.ticks:
        return {"do": "report" if answer.reported else "skip"}
    ticked = [str(at) for at, tick in enumerate(answer.ticks) if tick == "1"]
    return {"word": ticked} if ticked else {"none": "on"}


class Clock:
    def __init__(self):
        self.now = time.time()


@pytest.fixture(scope="module")
def half_labelled(make_study):
    design = {"practice_items": 0, "checks_per_worker": 1, "words": 6}
    study = make_study(rows=140, train={"epochs": 1, "threads": 1}, design=design, report={"resamples": 200})
    corpus = study.corpus()
    study.write_corpus(corpus.assign(label=corpus["label"].mask(corpus.index >= 100, "")))
    train_study(study)
    return study.path


@pytest.mark.parametrize("number", range(int(os.environ.get("LEGIVEC_TEST_LIVES", 1))))
def test_everything_agrees_with_a_plain_ledger(
    half_labelled, database_url, legivec, tmp_path, monkeypatch, number
):
    settings = shutil.copytree(half_labelled, tmp_path / "study") / "study.toml"
    typed = settings.read_text("utf-8").replace('# database_url = ""', f'database_url = "{database_url}"')
    settings.write_text(typed, "utf-8")
    seed, clock = 2 * number + bool(database_url), Clock()
    monkeypatch.setattr(time, "time", lambda: clock.now)
    rng = random.Random(seed)
    life = Life(Study(settings.parent), legivec, rng, clock)
    actions = [*ACTIONS, *rng.choices(list(ACTIONS), list(ACTIONS.values()), k=STEPS - len(ACTIONS))]
    for step, action in enumerate(rng.sample(actions, STEPS), 1):
        clock.now += 1
        getattr(life, action)()
        if step % 3 == 0:
            life.check_workers()
        if step % 15 == 0:
            life.check_downloads()
            life.check_figures()
    # However the life went, end with a pilot and a round that loses answers in each way and is filled again.
    life.design(is_voting=False, layout="pooled")
    life.work(life.arrive("web"), screens=99, skipping=0)
    life.design(is_voting=False, layout="list")
    life.check_that_a_break_costs_nothing()
    for take_answers_away in (life.import_reviews, life.exclude, life.erase):
        life.check_that_the_places_announced_fill_the_round()
        take_answers_away(life.ledger.visits[-1])
        life.check_workers()
    life.check_that_the_places_announced_fill_the_round()
    # Then labels rest on one voter, who comes back from a long break and is later excluded.
    life.design(is_voting=True)
    voter = life.arrive("lab")
    life.work(voter, screens=1, skipping=0)
    clock.now += LEASE + 1
    assert life.sittings_needed()
    life.work(voter, screens=99, skipping=0)
    life.label()
    life.check_labels()
    life.exclude(voter.visit)
    life.check_labels()
    # The study closes on someone who has left, and then on someone at work.
    for silence in (LEASE + 1, 0):
        life.work(life.arrive("web"), screens=1, skipping=0)
        clock.now += silence
        life.close()
    for check in (life.pay, life.check_workers, life.check_downloads, life.check_figures, life.check_report):
        check()
    life.study.database.dispose()
