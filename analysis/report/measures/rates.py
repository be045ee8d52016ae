"""The share of words that judges ticked, and the tests between conditions: the measure of any plain task."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median_high

import pandas as pd

from analysis.report.document import Block, Cell, Dot, Dots, Figure, Table
from analysis.report.measures.measure import AnalysedRounds, Column, Measure, Record
from analysis.report.wording import ReportWording, decimal, p_value, percent, with_interval
from analysis.statistics.bootstrap import Resampled, two_way_bootstrap
from analysis.statistics.contrasts import ALPHA, Contrast, contrast_of, contrasts_of
from analysis.statistics.judgments import ALL
from analysis.statistics.rates import Rate, rates_of
from analysis.statistics.tallies import PRIMARY_TOP, TOPS, Tallies


class TickRate(Measure):
    title = "Words ticked"
    question = "How often were the words ticked?"

    def __init__(self, rounds: AnalysedRounds, rows: pd.DataFrame) -> None:
        super().__init__(rounds, rows)
        self.tallies = Tallies(rows)
        lists = rounds.counted.groupby(["condition", "design_id", "text_id"], observed=True)
        self.lengths = lists["rank"].max()
        self.list_lengths = self._median_lengths()
        # The primary k is never more than a list holds. `tops` are all the values of k to report.
        caps = (condition.capped_top(PRIMARY_TOP) for condition in rounds.conditions)
        self.top = min(PRIMARY_TOP, *(self.list_lengths.values() or [1]), *caps)
        deepest = min(max(TOPS), max(self.list_lengths.values(), default=1))
        self.tops = sorted({self.top, deepest, *(top for top in TOPS if top < deepest)})
        # At the primary k: the rates from the highest down with the baselines last, and the planned tests.
        self.rates = {rate.condition: rate for rate in rates_of(self.tallies, [self.top], [ALL])}
        self.contrasts = contrasts_of(self.tallies, self.top)
        self.is_measured = bool(self.rates)
        judged = (method.name for method in rounds.methods if method.name in self.rates)
        self.ranked_methods = sorted(judged, key=lambda name: -self.rates[name].rate)

    def _median_lengths(self) -> dict[str, int]:
        """The length of each condition's median list."""
        lengths = self.lengths
        # Where each text's lists were cut to one length, a control's own median would only be luck.
        is_even = lengths.groupby(["design_id", "text_id"], observed=True).nunique().max() == 1
        if is_even and self.rounds.designs:
            return {name: median_high(lengths.tolist()) for name in lengths.index.unique("condition")}
        return {name: median_high(own.tolist()) for name, own in lengths.groupby("condition", observed=True)}

    def reaches(self, condition: str, top: int) -> bool:
        """Whether Top-k is reported, and the condition's lists are long enough to be called that."""
        return top in self.tops and self.list_lengths.get(condition, 0) >= top

    @cached_property
    def all_rates(self) -> list[Rate]:
        return rates_of(self.tallies, sorted({*TOPS, *self.tops}))

    @cached_property
    def all_contrasts(self) -> list[Contrast]:
        return [test for top in sorted({*TOPS, *self.tops}) for test in contrasts_of(self.tallies, top)]

    @property
    def reported_contrasts(self) -> list[Contrast]:
        return [t for t in self.all_contrasts if self.reaches(t.a, t.top) and self.reaches(t.b, t.top)]

    @cached_property
    def bootstrap(self) -> list[Resampled]:
        settings, tested = self.inputs.settings, {(t.a, t.b) for t in self.contrasts if not t.undefined}
        resampled = two_way_bootstrap(self.tallies, self.top, settings.resamples, settings.seed)
        return [drawn for drawn in resampled if (drawn.a, drawn.b) in tested]

    def primary_results(self) -> Record:
        return {"readability": list(self.rates.values()), "contrasts": self.contrasts}

    def stored(self) -> Record:
        return {
            "tops": self.tops,
            "primary_top": self.top,
            "list_lengths": self.list_lengths,
            "readability": self.all_rates,
            "contrasts": self.all_contrasts,
            "bootstrap": self.bootstrap,
        }

    def summary(self) -> dict[str, Record]:
        return {name: {} for name in self.ranked_methods}

    def rate_name(self, wording: ReportWording) -> str:
        return f"Top-{self.top}"

    def statement(self, wording: ReportWording, condition: str) -> str:
        """A clause, without its full stop, that gives a condition's primary rate."""
        name, rate = wording.name(condition), percent(self.rates[condition].rate)
        return wording("For {a}, judges ticked {rate}% of the words", a=name, rate=rate)

    def finding(self, wording: ReportWording) -> Iterator[str]:
        best, *others = dict.fromkeys([*self.ranked_methods, *self.rates])
        yield self.against(wording, best, next(iter(others), None))

    def against(self, wording: ReportWording, condition: str, rival: str | None) -> str:
        """A condition's rate beside a rival's or, without one, with its interval."""
        statement, rate = self.statement(wording, condition), self.rates[condition]
        if rival is None:
            ends = {"low": percent(rate.low), "high": percent(rate.high)}
            return wording("{statement} (95% interval {low} to {high}).", statement=statement, **ends)
        planned = oriented(self.contrasts, condition, rival)
        return wording(
            "{statement}, against {other}% for {b}: {verdict}.",
            statement=statement,
            b=wording.name(rival),
            other=percent(self.rates[rival].rate),
            verdict=verdict(wording, planned or contrast_of(self.tallies, condition, rival, self.top)),
        )

    def cautions(self, wording: ReportWording) -> Iterator[str]:
        if any(rate.few_workers for rate in self.rates.values()):
            yield wording("With fewer than ten workers, the result holds for these judges only.")

    def result(self, wording: ReportWording) -> Column:
        cells = {name: with_interval(rate.rate, rate) for name, rate in self.rates.items()}
        return Column(self.rate_name(wording), cells)

    def figure(self, wording: ReportWording) -> Figure:
        methods = self.ranked_methods
        dots = [Dot(wording.name(a), r.rate, r.low, r.high, a not in methods) for a, r in self.rates.items()]
        panel = Dots(f"{self.rate_name(wording)} (%)", dots, self.rounds.task.chance)
        caption = wording("Each condition's rate, with 95% intervals.")
        return Figure(self.file_name("rates"), caption, [panel])

    def blocks(self, wording: ReportWording) -> Iterator[Block]:
        result, caption = self.result(wording), wording("Words ticked (%), with 95% intervals")
        header = [wording("Condition"), result.heading]
        rows = [[wording.name(name), cell] for name, cell in result.cells.items()]
        yield Table(self.file_name("rates"), caption, header, rows, list(self.rates.values()))
        yield from self.contrast_tables(wording)

    def contrast_tables(self, wording: ReportWording) -> Iterator[Table]:
        if self.contrasts:
            rate = self.rate_name(wording)
            caption = wording("Planned differences in {measure} (points), with 95% intervals", measure=rate)
            header = wording.each("Contrast", "Difference")
            named = [([wording.difference(test.a, test.b)], test) for test in self.contrasts]
            table = table_of_tests(wording, self.file_name("contrasts"), caption, header, named)
            yield replace(table, records=self.reported_contrasts)

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        tests = {(test.a, test.b): test for test in self.contrasts}
        rows: list[list[Cell]] = []
        for drawn in self.bootstrap:
            test = tests[drawn.a, drawn.b]
            clustered, resampled = (with_interval(test.difference, one) for one in (test, drawn))
            name = wording.difference(test.a, test.b)
            rows.append([name, clustered, percent(test.se), resampled, percent(drawn.se)])
        measure = self.rate_name(wording)
        caption = wording("Cross-checks of the difference in {measure} (points)", measure=measure)
        header = wording.each("Contrast", "Clustered", "SE", "Bootstrap", "SE")
        note = wording("The bootstrap resamples the same clusters, and tends to run wide.")
        if rows:
            yield Table(self.file_name("bootstrap"), caption, header, rows, self.bootstrap, note=note)


def oriented(tests: Sequence[Contrast], a: str, b: str) -> Contrast | None:
    """The test of `a` minus `b`, if that pair is among these."""
    test = next((test for test in tests if {test.a, test.b} == {a, b}), None)
    if test is None or test.a == a:
        return test
    difference, low, high = (None if v is None else -v for v in (test.difference, test.high, test.low))
    return replace(test, a=a, b=b, difference=difference, low=low, high=high)


def verdict(wording: ReportWording, test: Contrast) -> str:
    if test.undefined:
        return wording("the test is not defined, as {reason}", reason=wording.term(test.undefined))
    if test.p_adjusted is None:
        return wording("no test of this difference was planned")
    values = {"difference": percent(test.difference), "evidence": wording.evidence(test, test.p_adjusted)}
    if test.p_adjusted < ALPHA:
        return wording("a significant difference of {difference} points ({evidence})", **values)
    return wording("no significant difference ({difference} points; {evidence})", **values)


def table_of_tests(
    wording: ReportWording,
    name: str,
    caption: str,
    header: list[str],
    named: list[tuple[list[str], Contrast]],
) -> Table:
    """Each test comes with its labels. `header` names their columns, and then that of the differences."""
    tests = [test for _, test in named]
    rows: list[Sequence[Cell]] = []
    for labels, test in named:
        spread = percent(test.se), decimal(test.df, 1).removesuffix(".0")
        p_values = p_value(test.p), p_value(test.p_adjusted)
        rows.append((*labels, with_interval(test.difference, test), *spread, *p_values))
    note, label_count = wording.not_defined(test.undefined for test in tests), len(header) - 1
    header = header + wording.each("SE", "df", "p", "Holm p")
    return Table(name, caption, header, rows, tests, label_count, note)
