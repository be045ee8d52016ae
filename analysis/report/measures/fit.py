"""Does a dimension mean what it is called? Each method's fit, and its worst dimensions with their texts."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from analysis.report.document import Block, Dot, Dots, Figure, Table
from analysis.report.measures.measure import AnalysedRounds, Column, Measure, Record, by_columns, records_of
from analysis.report.wording import ReportWording, between, cite, p_value, percent, shortened, with_interval
from analysis.statistics.contrasts import ALPHA
from analysis.statistics.fit import FitTest, dimension_fits, fit_tests
from analysis.statistics.rounds import planned_pairs
from study.tasks.fit import Range

_WORST_DIMENSIONS, _QUOTED_TEXTS, _QUOTED_LENGTH = 3, 2, 110


class NameFit(Measure):
    title = "Fit"
    question = "Does a dimension mean what it is called?"
    is_expected = True

    def __init__(self, rounds: AnalysedRounds, rows: pd.DataFrame) -> None:
        super().__init__(rounds, rows)
        self.dimensions = records_of(dimension_fits(rows)) if len(rows) else []  # the worst first
        self.is_measured = bool(self.dimensions)
        self.tests: list[FitTest] = []  # each method's fit, the best first, and then the planned differences
        if self.is_measured:
            means = pd.DataFrame(self.dimensions).groupby("condition")["fit"].mean()
            self.tests = fit_tests(rows, planned_pairs(rows, list(means.sort_values(ascending=False).index)))
        self.fits = {test.condition: test for test in self.tests if not test.against}

    @cached_property
    def worst(self) -> list[Record]:
        """Each with texts from its top range, those that least often got its name first."""
        top, shown, worst = self.rows[self.rows["rank"] == Range.TOP], self.inputs.shown, []
        by_method = by_columns(self.dimensions, "condition")
        for row in (row for name in self.fits for row in by_method[name][:_WORST_DIMENSIONS]):
            own = top[(top["condition"] == row["condition"]) & (top["word"] == row["dimension"])]
            rates = own.groupby(["design_id", "text_id"], observed=True)["related"].mean()
            texts = [shown[key].text for key in rates.sort_values(kind="stable").index if key in shown]
            worst.append(row | {"texts": list(dict.fromkeys(filter(None, texts)))})
        return worst

    def primary_results(self) -> Record:
        return {"fits": list(self.fits.values()), "fit_contrasts": [t for t in self.tests if t.against]}

    def stored(self) -> Record:
        return {"dimension_fits": self.dimensions, "worst_dimensions": self.worst}

    def summary(self) -> dict[str, Record]:
        return {name: {"fit": test.fit, "fit_p": test.p_adjusted} for name, test in self.fits.items()}

    def finding(self, wording: ReportWording) -> Iterator[str]:
        shown = [name for name, test in self.fits.items() if (test.p_adjusted or 1) < ALPHA and test.fit > 0]
        if not shown:
            yield wording("No method's names were shown to fit their dimensions.")
            yield wording.not_defined(test.undefined for test in self.fits.values())
            return
        best = self.fits[shown[0]]
        yield wording(
            "The names of {a} fit: they were ticked {fit} points more often for texts where their dimension "
            "is active than for others ({evidence}).",
            a=wording.name(best.condition),
            fit=percent(best.fit),
            evidence=wording.evidence(best, best.p_adjusted),
        )
        if shown[1:]:
            yield wording("So do those of {names}.", names=wording.names(shown[1:]))
        if others := [name for name in self.fits if name not in shown]:
            yield wording("Not shown to fit: {names}.", names=wording.names(others))

    def _passed_over(self, wording: ReportWording) -> Iterator[str]:
        if passed := [method for method in self.rounds.methods if method.passed_over]:
            yield wording(
                "Fit holds only for dimensions that are active in enough texts. Drawn but passed over: "
                "{names}.",
                names=wording.series(wording.aside(wording.name(m.name), m.passed_over) for m in passed),
            )

    def cautions(self, wording: ReportWording) -> Iterator[str]:
        yield from self._passed_over(wording)
        if any(test.few_workers for test in self.fits.values()):
            yield wording("With fewer than ten workers, the result holds for these judges only.")

    def result(self, wording: ReportWording) -> Column:
        cells = {name: with_interval(test.fit, test) for name, test in self.fits.items()}
        return Column(wording("Fit"), cells, wording("Fit: ticks of a name on active texts, less on others."))

    def figure(self, wording: ReportWording) -> Figure:
        dots = [Dot(wording.name(a), t.fit, t.low, t.high) for a, t in self.fits.items()]
        caption = wording("Each method's fit, with 95% intervals.")
        return Figure("fit", caption, [Dots(wording("Fit (points)"), dots, line=0)])

    def blocks(self, wording: ReportWording) -> Iterator[Block]:
        rows = []
        for test in self.tests:
            name = wording.difference(test.condition, test.against)
            figures = f"{test.dimensions:,}", p_value(test.p), p_value(test.p_adjusted)
            rows.append((name, with_interval(test.fit, test), *figures))
        caption = wording("Fits and their differences (points), with 95% intervals")
        header = wording.each("Method or contrast", "Fit", "Dimensions", "p", "Holm p")
        note = wording.not_defined(test.undefined for test in self.tests)
        yield Table("fit", caption, header, rows, self.tests, note=note)
        yield self._worst_table(wording)

    def _worst_table(self, wording: ReportWording) -> Table:
        """A bare judgment table knows no texts, and gets no column for them."""
        labels, rows = 3 if any(row["texts"] for row in self.worst) else 2, []
        for row in self.worst:
            texts = " ".join(f"“{shortened(text, _QUOTED_LENGTH)}”" for text in row["texts"][:_QUOTED_TEXTS])
            names = wording.name(row["condition"]), row["dimension"], texts
            rows.append([*names[:labels], percent(row["fit"])])
        header = [*wording.each("Method", "Dimension", "Texts from its top range")[:labels], wording("Fit")]
        caption = wording("The dimensions whose names fit worst")
        note = wording("With few texts a dimension, some come last by luck.")
        return Table("fit-worst", caption, header, rows, self.worst, labels, note)

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        every, rows = [row for name in self.fits for row in self.dimensions if row["condition"] == name], []
        for row in every:
            fit = between(row["fit"], row["low"], row["high"])
            ticks = (row[range_.name.lower()] for range_ in Range)
            rows.append([wording.name(row["condition"]), row["dimension"], fit, *map(percent, ticks)])
        caption = wording("Each dimension's fit, and how often its name was ticked in each range (%)")
        header = wording.each("Method", "Dimension", "Fit", "Top", "Middle", "Inactive")
        yield Table("fit-dimensions", caption, header, rows, every, labels=2)

    def methods(self, wording: ReportWording) -> Iterator[str]:
        if self.rounds.designs:
            yield wording(
                "For a random sample of each method's dimensions, texts outside the training split were "
                "drawn from the top, the middle and the inactive range of its weights {paulo}. A screen "
                "showed one text with such dimensions' names, in random order.",
                paulo=cite("paulo2024"),
            )
        yield from self._passed_over(wording)
        yield wording(
            "A dimension's fit is how often its name was ticked for its active texts, less for its inactive "
            "ones. A method's fit is the mean over its dimensions, clustered by worker and by name. "
            "Fits and their planned differences are one family for Holm's correction."
        )
