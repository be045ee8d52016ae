"""Sentences and figures as the report prints them, in its language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from analysis.report.document import Estimate
from analysis.statistics.contrasts import Undefined
from study.errors import UserError, listed
from study.records import NEGATIVE, NEUTRAL, POSITIVE, Source, Status
from study.store.ledger import LISTED
from study.store.quality import FAILED_CHECKS, MANY_SKIPS, TOO_FAST
from study.text.language import Language
from templates import ROOT, translations

NOTHING = "–"
TERMS = frozenset(
    (
        *(POSITIVE, NEGATIVE, NEUTRAL, "all", "marked excluded"),
        *(Status.REJECTED, Status.SURPLUS, Status.RETURNED, Status.ABSENT),
        *(
            LISTED,
            FAILED_CHECKS,
            MANY_SKIPS,
            TOO_FAST,
            "as reported",
            "no exclusions",
            "without flagged workers",
        ),
        *("input", "output", "summed"),
        *Undefined,
        *Source,
    )
)
"""Values in the findings that have a translation. Anything else is the user's own text."""


def report_language(asked: str | None, of_study: Language) -> Language:
    """The study's language if the report is translated into it, and otherwise English."""
    offered = [Language.EN, *sorted(path.parent.name for path in ROOT.glob("locales/*/report.po"))]
    if asked and Language(asked) not in offered:
        raise UserError(
            f"There is no report in {Language(asked).english_name}. Choose from: {listed(offered)}."
        )
    return Language(asked or (of_study if of_study in offered else Language.EN))


class Interval(Protocol):
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


class Pair(Protocol):
    @property
    def a(self) -> str: ...
    @property
    def b(self) -> str: ...


class MayBeUndefined(Protocol):
    @property
    def undefined(self) -> Undefined | None: ...


class Wording:
    """Call it with an English sentence and the values for its {fields}."""

    def __init__(self, language: Language, names: Mapping[str, str] | None = None) -> None:
        self._names = names or {}
        self.language = language
        self._catalogue = translations("report", language)

    def __call__(self, message: str, **values: object) -> str:
        return self._catalogue.gettext(message).format(**values)

    def term(self, value: str) -> str:
        return str(self._catalogue.gettext(value)) if value in TERMS else value

    def workers(self, count: int) -> str:
        return self._catalogue.ngettext("{n:,} worker", "{n:,} workers", count).format(n=count)

    def texts(self, count: int) -> str:
        return self._catalogue.ngettext("{n:,} text", "{n:,} texts", count).format(n=count)

    def judgments(self, count: int) -> str:
        return self._catalogue.ngettext("{n:,} judgment", "{n:,} judgments", count).format(n=count)

    def rounds(self, round_ids: Sequence[str]) -> str:
        names = self.series(round_id or NOTHING for round_id in round_ids)
        return self._catalogue.ngettext("Round {names}", "Rounds {names}", len(round_ids)).format(names=names)

    def name(self, condition: str) -> str:
        """A condition or model as readers should see it."""
        return self._names.get(condition, condition)

    def pair(self, contrast: Pair) -> str:
        return f"{self.name(contrast.a)} − {self.name(contrast.b)}"

    def names(self, conditions: Iterable[str]) -> str:
        return self.series(map(self.name, conditions))

    def sentences(self, sentences: Iterable[str]) -> str:
        return _joined(self._catalogue.gettext("{first} {second}"), filter(None, sentences))

    def series(self, names: Iterable[object]) -> str:
        return _joined(self._catalogue.gettext("{first}, {second}"), map(str, names))

    def not_defined(self, results: Iterable[MayBeUndefined]) -> str:
        """Each reason why one of these results has no value."""
        _ = self
        reasons = dict.fromkeys(result.undefined for result in results if result.undefined)
        return _.sentences(_("Not defined: {reason}.", reason=_.term(reason)) for reason in reasons)

    def mark(self, source: str) -> str:
        """What stands beside every figure that did not come from people."""
        _ = self
        marks = {Source.MODEL: _("Model-made judgments"), Source.SIMULATED: _("Simulated judgments")}
        return marks.get(Source(source), "")

    def marks(self, source: Source, model_written: bool) -> Iterator[str]:
        """What a reader must know before quoting any figure."""
        _ = self
        if source is Source.MODEL:
            yield _("These judgments were made by a model, not by people.")
        if source is Source.SIMULATED:
            yield _("These judgments are simulated. Nobody made them.")
        if model_written:
            yield _("The texts and their labels are model-written.")

    def marked(self, source: str, caption: str) -> str:
        return f"[{mark}] {caption}" if (mark := self.mark(source)) else caption


def _joined(pattern: str, parts: Iterable[str]) -> str:
    """Parts with the separator that a translated pattern sets between two."""
    return pattern.format(first="", second="").join(parts)


def decimal(value: float | None, digits: int = 3) -> str:
    return NOTHING if value is None else f"{value:z.{digits}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return decimal(None if share is None else 100 * share, 1)


def with_interval(share: float | None, interval: Interval) -> Estimate:
    ends = "" if interval.low is None else f"[{percent(interval.low)}, {percent(interval.high)}]"
    return Estimate(percent(share), ends)


def p_value(p: float | None) -> str:
    """Three decimals, or four where rounding would carry it up to 0.05."""
    if p is not None and p < 0.001:
        return "< 0.001"
    return decimal(int(p * 10_000) / 10_000, 4) if p is not None and 0.0495 <= p < 0.05 else decimal(p)


def p_clause(p: float | None) -> str:
    return f"p {p_value(p)}" if p is not None and p < 0.001 else f"p = {p_value(p)}"
