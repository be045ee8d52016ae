"""Word intrusion: each method's precision against chance, and its least readable dimensions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from analysis.report.document import Block, Figure, Table
from analysis.report.measures.measure import Column, Record, records_of
from analysis.report.measures.rates import TickRate
from analysis.report.wording import ReportWording, between, cite, p_value, percent, with_interval
from analysis.statistics.rates import chance_tests
from analysis.statistics.words import dimension_rates
from study.tasks.intrusion import INTRUSION, dimension_id

_NAMED_DIMENSIONS = 3


class Precision(TickRate):
    title = "Word intrusion"
    question = "Do a dimension's words go together?"

    @cached_property
    def against_chance(self) -> list[Record]:
        return chance_tests(self.tallies, INTRUSION.chance)

    @cached_property
    def by_dimension(self) -> list[Record]:
        """From the least readable up."""
        screens = {key: shown.words for key, shown in self.inputs.shown.items()}
        return records_of(dimension_rates(self.rows, screens, INTRUSION.chance)) if len(self.rows) else []

    def stored(self) -> Record:
        return super().stored() | {"against_chance": self.against_chance, "by_dimension": self.by_dimension}

    def rate_name(self, wording: ReportWording) -> str:
        return wording("Precision")

    def statement(self, wording: ReportWording, condition: str) -> str:
        return wording(
            "For {a}, the intruder was found {rate}% of the time (chance: {chance}%)",
            a=wording.name(condition),
            rate=percent(self.rates[condition].rate),
            chance=percent(INTRUSION.chance),
        )

    def result(self, wording: ReportWording) -> Column:
        return super().result(wording)._replace(meaning=wording("Precision: intruders found."))

    def figure(self, wording: ReportWording) -> Figure:
        caption = wording("Each condition's precision, with 95% intervals. The line is chance, one in six.")
        return replace(super().figure(wording), name="precision", caption=caption)

    def blocks(self, wording: ReportWording) -> Iterator[Block]:
        yield self._precision_table(wording)
        yield from self.contrast_tables(wording)
        least = [row for name in self.rates for row in self._dimensions_of(name)[:_NAMED_DIMENSIONS]]
        caption = wording("The least readable dimensions")
        note = wording("With few judges a dimension, some come last by luck, or through a hard intruder.")
        yield replace(self._dimension_table(wording, "least-readable", caption, least), note=note)

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        every = [row for name in self.rates for row in reversed(self._dimensions_of(name))]
        yield self._dimension_table(wording, "dimensions", wording("Precision of every dimension"), every)
        yield from super().appendix(wording)

    def methods(self, wording: ReportWording) -> Iterator[str]:
        yield wording(
            "The task was word intrusion {chang}: judges chose the word that did not "
            "belong among a dimension's top five words and one intruder.",
            chang=cite("chang2009"),
        )
        if self.rounds.designs:
            yield wording(
                "A dimension's top words were those that weigh most on it, if the method has word vectors or "
                "topics, and otherwise those most typical of its top texts."
            )
            yield wording(
                "Dimensions were sampled at random. The intruder ranked low in the dimension and was a top "
                "word of another dimension of the same method. The six words stood in random order."
            )
        yield wording(
            "Precision is the share of judgments that found the intruder. It was compared with chance, one "
            "in six, by a score test on the effective sample size, clustered by worker and by dimension, "
            "with Holm's correction across the conditions."
        )

    def _dimensions_of(self, condition: str) -> list[Record]:
        return [row for row in self.by_dimension if row["condition"] == condition]

    def _precision_table(self, wording: ReportWording) -> Table:
        rows, records = [], []
        for test in self.against_chance:
            rate = self.rates[test["condition"]]
            above = sum(row["above_chance"] for row in self._dimensions_of(rate.condition))
            precision, p = with_interval(rate.rate, rate), p_value(test["p_adjusted"])
            rows.append((wording.name(rate.condition), precision, p, f"{rate.texts:,}", f"{above:,}"))
            records.append(vars(rate) | test | {"above_chance": above})
        chance = percent(INTRUSION.chance)
        notes = (
            wording("Chance is {chance}%. The p-values are against chance, by Holm's method.", chance=chance),
            wording("A dimension is above chance if guessing would do as well less than 5% of the time."),
        )
        caption = wording("Intruders found (%), with 95% intervals")
        header = wording.each("Condition", "Precision", "p", "Dimensions", "Above chance")
        return Table("precision", caption, header, rows, records, note=wording.sentences(notes))

    def _dimension_table(self, wording: ReportWording, name: str, caption: str, rates: list[Record]) -> Table:
        """A bare judgment table knows no words, and gets no column for them."""
        labels, rows = 4 if any(row["words"] for row in rates) else 2, []
        for row in rates:
            dimension = row["dimension"].removeprefix(dimension_id(row["condition"], ""))
            names = wording.name(row["condition"]), dimension, row["words"], row["intruder"]
            precision = between(row["rate"], row["low"], row["high"])
            rows.append([*names[:labels], precision, f"{row['judgments']:,}"])
        header = wording.each("Condition", "Dimension", "Top words", "Intruder")[:labels]
        return Table(name, caption, header + wording.each("Precision", "Judgments"), rows, rates, labels)
