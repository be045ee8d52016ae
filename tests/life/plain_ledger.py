"""What a study should say, kept by hand in lists. It shares no logic with the product."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

CLASSES = ["positive", "negative", "neutral", "mixed", ""]
VOID = ("REJECTED", "RETURNED", "absent")


@dataclass(eq=False)
class Round:
    number: int
    is_voting: bool
    alike: tuple  # equal for rounds that may share a figure
    judges: int
    screens: int
    items: dict  # by id
    listed: dict  # by item id: (condition, rank, position)
    is_used: bool = False

    @property
    def tasks(self):
        return [item for item in self.items.values() if item.kind == "task"]


@dataclass(eq=False)
class Visit:
    worker: str
    round: Round
    seen_at: float
    submission: str = ""
    is_preview: bool = False
    finished: bool = False
    stopped: bool = False  # by closing the study
    evicted: bool = False  # a review ended the lease
    code: str = ""
    status: str = ""  # on Prolific, as last imported


@dataclass(eq=False)
class Answer:
    worker: str
    round: Round
    item: object
    ticks: str
    visit: Visit | None = None
    reported: bool = False
    void: bool = False  # rejected in a results file, or surplus

    @property
    def is_judgment(self):
        return self.item.kind == "task" and bool(self.ticks)


@dataclass
class PlainLedger:
    own_labels: dict
    rounds: list = field(default_factory=list)
    visits: list = field(default_factory=list)
    answers: list = field(default_factory=list)
    excluded: set = field(default_factory=set)
    adopted_votes: list = field(default_factory=list)  # those that existed when `labels` last ran
    bonuses: Counter = field(default_factory=Counter)  # by visit
    reported_by_erased: set = field(default_factory=set)

    def stands(self, answer):
        is_void = answer.void or (answer.visit and answer.visit.status in VOID)
        return bool(answer.ticks) and not is_void and answer.worker not in self.excluded

    def counting(self):
        """Of a worker's votes on one text, only the last counts."""
        found = {}
        for answer in filter(self.stands, self.answers):
            is_vote = answer.round.is_voting and answer.item.kind == "task"
            found[answer.worker, answer.item.text_id if is_vote else answer.item.id] = answer
        return list(found.values())

    def counting_tasks(self):
        return [answer for answer in self.counting() if answer.item.kind == "task"]

    def judgments(self):
        return Counter(
            (answer.worker, answer.round.number, answer.item.text_id, condition, rank, int(answer.ticks[at]))
            for answer in self.counting_tasks()
            for condition, rank, at in answer.round.listed.get(answer.item.id, ())
        )

    def votes(self):
        return [answer for answer in self.counting_tasks() if answer.round.is_voting]

    def filled(self):
        latest, given = self.rounds[-1], Counter(answer.item.id for answer in self.counting_tasks())
        done = sum(min(given[item.id], latest.judges) for item in latest.tasks)
        return done, len(latest.tasks) * latest.judges

    def leading_judgments(self, chosen=None):
        """Those of the chosen or else the latest judged round, and of the earlier ones like it."""
        rows = list(self.judgments().elements())
        lead = chosen or max((row[1] for row in rows), default=1)
        alike = self.rounds[lead - 1].alike
        return [row for row in rows if row[1] <= lead and self.rounds[row[1] - 1].alike == alike]

    def leading_rates(self, chosen=None):
        """The rounds of the headline, and each condition's Top-5 rate in them."""
        rows, ticks = self.leading_judgments(chosen), defaultdict(list)
        for *_, condition, rank, related in rows:
            ticks[condition] += [related] * (rank <= 5)
        return sorted({row[1] for row in rows}), {name: sum(own) / len(own) for name, own in ticks.items()}

    def labels(self):
        cast = defaultdict(Counter)
        for vote in self.votes():
            if vote in self.adopted_votes:
                cast[vote.item.text_id][vote.ticks.index("1")] += 1
        labels = dict(self.own_labels)
        for text_id, counts in cast.items():
            (first, most), *others = counts.most_common()
            if not (others and others[0][1] == most):
                labels[text_id] = labels[text_id] or CLASSES[first]
        return labels

    def worker_rows(self):
        """Worker, round, code, answers, those that count, skipped items and skipped checks."""
        groups = {visit: [] for visit in self.visits}
        for answer in self.answers:
            groups.setdefault(answer.visit or (answer.worker, answer.round), []).append(answer)
        rows, counting = Counter(), self.counting_tasks()
        for key, own in groups.items():
            worker, round_, code = (key.worker, key.round, key.code) if key in self.visits else (*key, "")
            kinds = Counter((answer.item.kind, bool(answer.ticks)) for answer in own)
            counted = sum(answer in counting for answer in own)
            skips = kinds["task", False], kinds["check", False]
            rows[worker, round_.number, code, kinds["task", True], counted, *skips] += 1
        return rows

    def reported(self):
        return {answer.item.text_id for answer in self.answers if answer.reported} | self.reported_by_erased

    def rejected(self):
        """Each worker and round that a platform turned down."""
        imported = [answer for answer in self.answers if answer.void and not answer.visit]
        visits = [visit for visit in self.visits if visit.status == "REJECTED"]
        return {(one.worker, one.round.number) for one in imported + visits}

    def to_approve(self):
        return [
            visit for visit in self.visits if visit.submission and visit.finished and visit.status not in VOID
        ]

    def erase(self, worker):
        reports = [one for one in self.answers if one.worker == worker and one.reported]
        self.reported_by_erased |= {one.item.text_id for one in reports}
        self.visits = [visit for visit in self.visits if visit.worker != worker]
        self.answers = [answer for answer in self.answers if answer.worker != worker]
