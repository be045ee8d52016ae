"""Top-k relatedness: the paper's table, and its figure."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from analysis.report import charts
from analysis.report.conditions import describe, f_score_notes, has_paper_readout
from analysis.report.document import Block, Cell, Figure, Table
from analysis.report.drawing import colours, point
from analysis.report.judged import Judged
from analysis.report.measures import list_details
from analysis.report.measures.measure import Measure
from analysis.report.rows import record
from analysis.report.wording import NOTHING, Wording, percent, with_interval
from analysis.statistics.judgments import ALL
from analysis.statistics.rates import Rate
from study.methods.conditions import Condition
from study.records import NEGATIVE, POSITIVE, Layout, Source
from study.tasks.relatedness import RELATEDNESS

_RULE_OF_THUMB, _RULE_OF_THUMB_TOPS = (40, 60), (5, 10)


class Relatedness(Measure):
    task = RELATEDNESS

    def name(self, top: int, _: Wording) -> str:
        return f"Top-{top}"

    def unit(self, _: Wording) -> str:
        return _("text")

    def units(self, count: int, _: Wording) -> str:
        return _.texts(count)

    def statement(self, judged: Judged, condition: str, rate: str, _: Wording) -> str:
        return _(
            "For {a}, {rate}% of the Top-{top} words were judged related",
            a=_.name(condition),
            rate=rate,
            top=judged.primary_top,
        )

    def describe(self, condition: Condition, judged: Judged, _: Wording) -> str:
        return describe(condition, judged.conditions, _)

    def without_lookup(self, _: Wording) -> str:
        return _(
            "Look-up was not judged, so these results cannot tell what training added to the dictionary."
        )

    def rates(self, judged: Judged, _: Wording) -> Iterator[Block]:
        yield _rates_figure(judged, _)
        yield _rates_table(judged, _)

    def details(self, judged: Judged, _: Wording) -> Iterator[Block]:
        return list_details.blocks(judged, _)

    def methods(self, judged: Judged, _: Wording) -> Iterator[str]:
        layouts = {design.layout for design in judged.rounds} if judged.source is Source.HUMAN else set()
        if Layout.LIST in layouts:
            yield _(
                "A screen showed one text and one condition's words, in random order and without condition "
                "or rank."
            )
        if Layout.POOLED in layouts:
            yield _(
                "In the pooled layout a screen showed a text with all conditions' words, once each and in "
                "random order; a tick counted for every list that held the word."
            )
        yield _("Top-k is how often judges found a list's first k words related.")
        yield _("{measure} is the primary measure.", measure=self.name(judged.primary_top, _))


def _rates_figure(judged: Judged, _: Wording) -> Figure:
    colour = colours(judged)
    as_published = {condition.name for condition in judged.conditions if has_paper_readout(condition)}

    def dot(rate: Rate) -> charts.Point:
        drawn = point(_.name(rate.condition), rate.rate, rate, colour[rate.condition])
        has_band = rate.condition in as_published and rate.top in _RULE_OF_THUMB_TOPS
        return replace(drawn, band=_RULE_OF_THUMB if has_band else None)

    overall = [rate for rate in _reported_rates(judged) if rate.group == ALL]
    panels = [charts.Panel(f"Top-{k}", [dot(rate) for rate in overall if rate.top == k]) for k in judged.tops]
    caption = [_("Share of each condition's top words judged related, with 95% intervals.")]
    if any(drawn.band for panel in panels for drawn in panel.points):
        caption.append(
            _("Beside the paper's readout, a band marks 40–60%, its authors' sign that training worked.")
        )
    chart = charts.dot_chart(panels, _("Judged related (%)"), _.mark(judged.source), (0, 100))
    return Figure("readability", _.marked(judged.source, _.sentences(caption)), chart)


def _rates_table(judged: Judged, _: Wording) -> Table:
    scores = {condition.name: condition.f_scores for condition in judged.conditions if condition.f_scores}
    groups = {rate.group for rate in judged.readability}
    labels = [_("Condition"), _("Texts")][: 1 + (len(groups) > 1)]
    rows: list[list[Cell]] = []
    records = []
    for (condition, group), rates in groupby(_reported_rates(judged), lambda row: (row.condition, row.group)):
        by_top, score = {row.top: row for row in rates}, scores.get(condition, {}).get(group)
        cells: list[Cell] = [
            with_interval(by_top[top].rate, by_top[top]) if top in by_top else NOTHING for top in judged.tops
        ]
        names = [_.name(condition), _.term(group)][: len(labels)]
        rows.append([*names, *cells, *([percent(score)] if scores else [])])
        records += [record(row, f_score=score) for row in by_top.values()]
    notes = [_("Top-k is how often judges found a list's first k words related.")]
    if groups & {POSITIVE, NEGATIVE}:
        notes.append(_("Texts are split by predicted polarity."))
    return Table(
        "readability",
        _.marked(judged.source, _("Words judged related (%), with 95% intervals")),
        [*labels, *(f"Top-{top}" for top in judged.tops), *(["F"] if scores else [])],
        rows,
        records,
        labels=len(labels),
        note=_.sentences([*notes, *f_score_notes(judged.conditions, _), *_cautions(judged, _)]),
        main=True,
    )


def _reported_rates(judged: Judged) -> list[Rate]:
    return [rate for rate in judged.readability if judged.reaches(rate.condition, rate.top)]


def _cautions(judged: Judged, _: Wording) -> Iterator[str]:
    top = judged.tops[-1]
    if short := [name for name, length in judged.list_lengths.items() if length < top]:
        yield _("Lists of {names} are shorter than {top} words.", names=_.names(short), top=top)
    lists = {row.condition: row.judgments for row in judged.by_rank if row.rank == 1}
    overall = (rate for rate in _reported_rates(judged) if rate.group == ALL)
    if uneven := {r.condition: None for r in overall if r.judgments < r.top * lists.get(r.condition, 0)}:
        yield _(
            "Some lists of {names} are shorter than k; a rate is over the words shown.", names=_.names(uneven)
        )
    if any(row.few_workers for row in judged.readability):
        yield _("An interval from fewer than ten workers holds for those judges only.")
    if len(judged.round_ids) > 1:
        yield _(
            "{rounds} had the same task, layout and conditions, and are taken together.",
            rounds=_.rounds(judged.round_ids),
        )
