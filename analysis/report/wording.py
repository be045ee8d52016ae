"""Sentences, names, figures and citations as the report prints them, in its language."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Protocol

from rich.cells import cell_len, set_cell_size

from analysis.report.document import Estimate, Reference
from analysis.statistics.contrasts import Undefined
from study.errors import UserError, listed
from study.io.terminal import plain
from study.methods.conditions import CONTROL, LOOKUP, SHUFFLED, ConditionName
from study.methods.model_names import ModelName
from study.records import NEGATIVE, NEUTRAL, POSITIVE, Source, Status
from study.store.ledger import BY_OWNER, LISTED
from study.store.quality import FAILED_CHECKS, MANY_SKIPS, TOO_FAST
from study.tasks import TASKS
from study.text.language import Language
from templates import ROOT, translations

NOTHING = "–"
TERMS = frozenset(
    (
        *(POSITIVE, NEGATIVE, NEUTRAL, "all", "input", "output", "summed"),
        *(Status.REJECTED, Status.SURPLUS, Status.RETURNED, Status.ABSENT),
        *(LISTED, BY_OWNER, "marked excluded"),
        *(FAILED_CHECKS, MANY_SKIPS, TOO_FAST, "as reported", "no exclusions", "without flagged workers"),
        *("readable", "no lift found", "untested", *TASKS),
        *Undefined,
        *Source,
    )
)
"""Values in the findings that have a translation. Anything else is the user's own text."""


class Interval(Protocol):
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


class ReportWording:
    """Call it with an English sentence and the values for its {fields}."""

    def __init__(self, language: Language, names: Mapping[str, str] | None = None) -> None:
        self.language, self._names = language, names or {}
        self._catalogue = translations("report", language)

    def __call__(self, message: str, **values: object) -> str:
        return self.translated(message).format(**values)

    def translated(self, message: str) -> str:
        return self._catalogue.gettext(message)

    def each(self, *messages: str) -> list[str]:
        return list(map(self.translated, messages))

    def count(self, count: int, one: str, several: str) -> str:
        """Both forms have the field {n}."""
        return self._catalogue.ngettext(one, several, count).format(n=count)

    def term(self, value: str) -> str:
        return self.translated(str(value)) if value in TERMS else value

    def workers(self, count: int) -> str:
        return self.count(count, "{n:,} worker", "{n:,} workers")

    def texts(self, count: int) -> str:
        return self.count(count, "{n:,} text", "{n:,} texts")

    def judges(self, count: int, source: str) -> str:
        if source != Source.MODEL:
            return self.workers(count)
        return self("1 model judge") if count == 1 else self("{n:,} model judges, pooled", n=count)

    def units(self, count: int, unit: str) -> str:
        """Of what a task's `text_id` stands for."""
        dimensions = self.count(count, "{n:,} dimension", "{n:,} dimensions")
        return self.texts(count) if unit == "text" else dimensions

    def judgments(self, count: int) -> str:
        return self.count(count, "{n:,} judgment", "{n:,} judgments")

    def rounds(self, round_ids: Sequence[object]) -> str:
        names = self.series(round_id or NOTHING for round_id in round_ids)
        return self._catalogue.ngettext("Round {names}", "Rounds {names}", len(round_ids)).format(names=names)

    def name(self, condition: str) -> str:
        """A condition or model as readers should see it."""
        return self._names.get(condition, condition)

    def names(self, conditions: Iterable[str]) -> str:
        return self.series(map(self.name, conditions))

    def difference(self, first: str, second: str | None) -> str:
        """Without a second, the first's name alone."""
        return f"{self.name(first)} − {self.name(second)}" if second else self.name(first)

    def aside(self, name: str, remark: object) -> str:
        return self("{name} ({variant})", name=name, variant=remark) if remark != "" else name

    def sentences(self, sentences: Iterable[str]) -> str:
        return self("{first} {second}", first="", second="").join(filter(None, sentences))

    def series(self, names: Iterable[object]) -> str:
        return self("{first}, {second}", first="", second="").join(map(str, names))

    def evidence(self, interval: Interval, p: float | None) -> str:
        low, high, shown = percent(interval.low), percent(interval.high), p_value(p)
        clause = f"p {shown}" if shown.startswith("<") else f"p = {shown}"
        return self("95% interval {low} to {high}; Holm {p}", low=low, high=high, p=clause)

    def not_defined(self, reasons: Iterable[Undefined | None]) -> str:
        """Each reason why a result has no value."""
        distinct = dict.fromkeys(filter(None, reasons))
        return self.sentences(self("Not defined: {reason}.", reason=self.term(reason)) for reason in distinct)

    def mark(self, source: str) -> str:
        """What stands beside every figure that did not come from people."""
        marks = {Source.MODEL: self("Model-made judgments"), Source.SIMULATED: self("Simulated judgments")}
        return marks.get(Source(source), "")

    def marked(self, source: str, caption: str) -> str:
        return f"[{mark}] {caption}" if (mark := self.mark(source)) else caption

    def built_in_names(self) -> dict[str, str]:
        """Each in words."""
        return {
            **{str(model): self.model(model) for model in ModelName},
            "seeded-both": self("Seeded, both joined"),
            "random-both": self("Random, both joined"),
            "tfidf": "tf-idf",
            "encoder": self("Encoder"),
            "named": self("Named"),
            LOOKUP: self("Look-up"),
            CONTROL: self("Control"),
            SHUFFLED: self("Shuffled"),
        }

    def for_paper(self, conditions: Iterable[str]) -> "ReportWording":
        """With words in place of the built-in names that the user has not chosen one for."""
        words = self.built_in_names()

        def in_words(condition: str) -> str:
            name = ConditionName.parse(condition)
            if condition in self._names or name.base not in words:
                return self.name(condition)
            return self.aside(self._names.get(name.base, words[name.base]), in_words(name.variant))

        names = {condition: in_words(condition) for condition in (*words, *conditions)}
        return ReportWording(self.language, names) if len(set(names.values())) == len(names) else self

    def model(self, name: str) -> str:
        """A trained model in words."""
        if name not in tuple(ModelName):
            return name
        model = ModelName(name)
        architecture = f"PV-{model.architecture.upper()}"
        if model.seeded:
            return self("Seeded {model}", model=architecture)
        return self("Random {model}", model=architecture)


def report_language(asked: str | None, of_study: str | None) -> Language:
    """The study's language if the report is translated into it, and otherwise English."""
    offered = [Language.EN, *sorted(path.parent.name for path in ROOT.glob("locales/*/report.po"))]
    language = Language(asked or of_study or Language.EN)
    if asked and language not in offered:
        raise UserError(f"There is no report in {language.english_name}. Choose from: {listed(offered)}.")
    return language if language in offered else Language.EN


def one_line(text: object) -> str:
    """Users' text, made safe to stand in a cell or a label."""
    return plain(" ".join(str(text).split()))


def shortened(text: str, cells: int) -> str:
    """To so many terminal cells, of which an ideograph takes two."""
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1).rstrip() + "…"


def decimal(value: float | None, digits: int = 3) -> str:
    return NOTHING if value is None else f"{value:z.{digits}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return decimal(None if share is None else 100 * share, 1)


def between(share: float | None, low: float | None, high: float | None) -> Estimate:
    return Estimate(percent(share), "" if low is None else f"[{percent(low)}, {percent(high)}]")


def with_interval(share: float | None, interval: Interval) -> Estimate:
    return between(share, interval.low, interval.high)


def p_value(p: float | None) -> str:
    """Three decimals, or four where rounding would carry it up to 0.05."""
    if p is not None and p < 0.001:
        return "< 0.001"
    return decimal(int(p * 10_000) / 10_000, 4) if p is not None and 0.0495 <= p < 0.05 else decimal(p)


def cite(key: str) -> str:
    """A work of templates/report/references.bib as it stands in a sentence. LaTeX gets \\cite instead."""
    return _references()[key].citation


def cited_in(text: str) -> list[Reference]:
    return [reference for _, reference in sorted(_references().items()) if reference.citation in text]


@cache
def _references() -> dict[str, Reference]:
    """The file is ours, and keeps to one field a line."""
    entries = (ROOT / "report" / "references.bib").read_text("utf-8").strip().split("\n\n")
    return {reference.key: reference for reference in map(_reference, entries)}


def _reference(entry: str) -> Reference:
    fields = {name: re.sub(r"[{}\\]", "", value) for name, value in re.findall(r"(\w+) = \{(.*)\}", entry)}
    surnames = [author.partition(",")[0] for author in fields["author"].split(" and ")]
    short = f"{surnames[0]} et al." if len(surnames) > 2 else " and ".join(surnames)
    venue = next(filter(None, map(fields.get, ("journal", "booktitle", "publisher", "howpublished"))))
    doi = f" DOI {fields['doi']}." if "doi" in fields else ""
    return Reference(
        key=entry[entry.index("{") + 1 : entry.index(",")],
        citation=f"({short}, {fields['year']})",
        description=f"{', '.join(surnames)} ({fields['year']}). {fields['title']}. {venue}.{doi}",
        entry=entry,
    )
