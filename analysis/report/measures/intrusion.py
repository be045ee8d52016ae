"""Word intrusion: each method's precision against chance, and its least readable dimensions."""

from collections.abc import Iterator, Sequence

from analysis.report import charts
from analysis.report.conditions import is_seeded_model
from analysis.report.document import Block, Cell, Figure, Table
from analysis.report.drawing import colours, point
from analysis.report.judged import Judged
from analysis.report.measures.measure import Measure
from analysis.report.references import cite
from analysis.report.rows import record
from analysis.report.wording import Wording, p_value, percent, with_interval
from analysis.statistics.dimensions import DimensionRate
from study.methods.conditions import MODEL, TOPICS, Condition, ConditionName
from study.tasks.intrusion import INTRUSION, dimension_name

_NAMED_DIMENSIONS = 5
_CHANCE = 100 * INTRUSION.chance


class Intrusion(Measure):
    task = INTRUSION

    def name(self, top: int, _: Wording) -> str:
        return _("Precision")

    def unit(self, _: Wording) -> str:
        return _("dimension")

    def units(self, count: int, _: Wording) -> str:
        return _("1 dimension") if count == 1 else _("{n:,} dimensions", n=count)

    def statement(self, judged: Judged, condition: str, rate: str, _: Wording) -> str:
        return _(
            "For {a}, the intruder was found {rate}% of the time (chance: {chance}%)",
            a=_.name(condition),
            rate=rate,
            chance=percent(INTRUSION.chance),
        )

    def what_agrees(self, count: int, _: Wording) -> str:
        return _(
            "Over all pairs of answers to the same {screens:,} screens. Finding the intruder counts as a "
            "tick, and any two misses count as the same answer.",
            screens=count,
        )

    def describe(self, condition: Condition, judged: Judged, _: Wording) -> str:
        if condition.kind == TOPICS:
            return _("Each topic's top words, from {file}", file=condition.origin)
        if condition.kind == MODEL and not ConditionName.parse(condition.name).variant:
            if is_seeded_model(condition):
                return _("The words that weigh most on each dimension of a model seeded from the dictionary")
            return _("The words that weigh most on each dimension of a model with a random start")
        return _("The words most typical of each dimension's top texts")

    def rates(self, judged: Judged, _: Wording) -> Iterator[Block]:
        yield _precision_figure(judged, _)
        yield _precision_table(judged, _)

    def details(self, judged: Judged, _: Wording) -> Iterator[Block]:
        by_condition: dict[str, list[DimensionRate]] = {condition: [] for condition in colours(judged)}
        for row in judged.by_dimension:
            by_condition[row.condition].append(row)
        if not judged.by_dimension:
            return
        yield _spread_figure(judged, by_condition, _)
        least = [row for rows in by_condition.values() for row in rows[:_NAMED_DIMENSIONS]]
        note = _("With few judges a dimension, some come last by luck, or through a hard intruder.")
        yield _dimension_table("least-readable", _("The least readable dimensions"), least, judged, _, note)
        every = [row for rows in by_condition.values() for row in reversed(rows)]
        yield _dimension_table("dimensions", _("Precision of every dimension"), every, judged, _)

    def methods(self, judged: Judged, _: Wording) -> Iterator[str]:
        yield _(
            "The task was word intrusion {chang}: judges chose the word that did not "
            "belong among a dimension's top five words and one intruder.",
            chang=cite("chang2009"),
        )
        if judged.rounds:
            yield _(
                "Dimensions were sampled at random. The intruder ranked low in the dimension and was a top "
                "word of another dimension of the same method. The six words stood in random order."
            )
        yield _(
            "Precision is the share of judgments that found the intruder. It was compared with chance, one "
            "in six, by a score test on the effective sample size, clustered by worker and by dimension, "
            "with Holm's correction across the conditions."
        )


def _precision_figure(judged: Judged, _: Wording) -> Figure:
    colour = colours(judged)
    points = [
        point(_.name(row.condition), row.rate, row, colour[row.condition]) for row in judged.primary_rates
    ]
    drawing = charts.dot_chart(
        [charts.Panel("", points, (0, _CHANCE))], _("Intruder found (%)"), _.mark(judged.source), (0, 100)
    )
    caption = _("Each condition's precision, with 95% intervals. The band ends at chance, one in six.")
    return Figure("precision", _.marked(judged.source, caption), drawing)


def _precision_table(judged: Judged, _: Wording) -> Table:
    tests = {test.condition: test for test in judged.against_chance}
    rows: list[list[Cell]] = []
    records = []
    for rate in judged.primary_rates:
        test = tests[rate.condition]
        above = sum(
            row.is_above(test.chance) for row in judged.by_dimension if row.condition == rate.condition
        )
        precision, p = with_interval(rate.rate, rate), p_value(test.p_adjusted)
        rows.append([_.name(rate.condition), precision, p, f"{rate.texts:,}", f"{above:,}"])
        records.append(record(rate, **record(test), above_chance=above))
    notes = [
        _(
            "Chance is {chance}%. The p-values are against chance, by Holm's method.",
            chance=percent(INTRUSION.chance),
        ),
        _("A dimension is above chance if guessing would do as well less than 5% of the time."),
    ]
    if any(rate.few_workers for rate in judged.primary_rates):
        notes.append(_("An interval from fewer than ten workers holds for those judges only."))
    return Table(
        "precision",
        _.marked(judged.source, _("Intruders found (%), with 95% intervals")),
        [_("Condition"), _("Precision"), "p", _("Dimensions"), _("Above chance")],
        rows,
        records,
        note=_.sentences(notes),
        main=True,
    )


def _spread_figure(judged: Judged, by_condition: dict[str, list[DimensionRate]], _: Wording) -> Figure:
    """The share of dimensions at or above each precision, so that methods of any size share the axes."""
    levels = range(0, 101, 10)
    series = {
        _.name(condition): [
            (level, 100 * sum(round(100 * row.rate, 6) >= level for row in rows) / len(rows))
            for level in levels
        ]
        for condition, rows in by_condition.items()
        if rows
    }
    colour = {_.name(condition): colour for condition, colour in colours(judged).items()}
    lines = charts.Lines(_("Precision, at least (%)"), _("Dimensions (%)"), series, colour, from_zero=True)
    caption = _("The share of each condition's dimensions that reach a given precision.")
    return Figure(
        "dimensions", _.marked(judged.source, caption), charts.line_chart([lines], _.mark(judged.source))
    )


def _dimension_table(
    name: str, caption: str, rates: Sequence[DimensionRate], judged: Judged, _: Wording, note: str = ""
) -> Table:
    """Shown open if it has a note. A bare judgment table knows no words, and gets no column for them."""
    has_words = any(rate.words for rate in rates)
    rows: list[list[Cell]] = [
        [
            _.name(rate.condition),
            dimension_name(rate.dimension, rate.condition),
            *([rate.words, rate.intruder] if has_words else []),
            with_interval(rate.rate, rate),
            f"{rate.judgments:,}",
        ]
        for rate in rates
    ]
    labels = [_("Condition"), _("Dimension"), *([_("Top words"), _("Intruder")] if has_words else [])]
    return Table(
        name,
        _.marked(judged.source, caption),
        [*labels, _("Precision"), _("Judgments")],
        rows,
        judged.records(rates),
        labels=len(labels),
        note=note,
        folded=not note,
    )
