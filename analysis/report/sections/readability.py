"""The rates, what stands behind each condition, and the tests between them."""

from collections.abc import Iterator
from dataclasses import dataclass

from analysis.report import charts, contrasts
from analysis.report.conditions import f_score_notes
from analysis.report.document import Block, Figure, Table
from analysis.report.drawing import colours, point
from analysis.report.findings import Findings
from analysis.report.judged import Judged
from analysis.report.measures import measure_of
from analysis.report.opening import result_sentences
from analysis.report.references import cite
from analysis.report.rows import record
from analysis.report.section import Section
from analysis.report.wording import Wording, percent


@dataclass(frozen=True)
class Readability(Section):
    name = "readability"

    def title(self, _: Wording) -> str:
        return _("Readability")

    def cautions(self, findings: Findings, _: Wording) -> Iterator[str]:
        scored_with = {c.f_score.labels for c in findings.judged.conditions if c.f_score} - {""}
        if findings.study and scored_with - {findings.study.corpus.labels_digest}:
            yield _(
                "Labels have changed since the round was designed. Its F-scores rest on the earlier ones."
            )

    def opening(self, findings: Findings, _: Wording) -> Iterator[str]:
        judged = findings.judged
        if judged.primary_rates:
            yield from result_sentences(judged, _)
        elif findings.missing:
            yield _("There are no judgments yet, so readability is not measured.")
            steps = {
                "train": _(
                    "No model is trained: run legivec train, unless you bring lists or a matrix of your own."
                ),
                "design": _("No items are frozen: run legivec design."),
                "serve": _("Collect judgments with legivec serve, or with legivec export and import."),
            }
            yield _.sentences(steps[command] for command in findings.missing)
        elif judged.sample.judgments:
            yield _("No judgment is of a rank from 1 to {top}.", top=judged.primary_top)
        else:
            yield _("Every judgment is excluded, so readability is not measured.")

    def blocks(self, findings: Findings, _: Wording) -> Iterator[Block]:
        judged = findings.judged
        if judged.primary_rates:
            yield from measure_of(judged).rates(judged, _)
        if judged.rounds:
            yield _conditions_table(judged, _)
        yield from contrasts.blocks(judged, _)
        yield from _against_f_score(judged, _)

    def methods(self, findings: Findings, _: Wording) -> Iterator[str]:
        judged, measure = findings.judged, measure_of(findings.judged)
        if not judged.readability:
            return
        yield _(
            "We analysed {judgments} by {workers} on {texts}, under these conditions: {conditions}.",
            judgments=_.judgments(judged.sample.judgments),
            workers=_.workers(judged.sample.workers),
            texts=measure.units(judged.sample.texts, _),
            conditions=_.names(rate.condition for rate in judged.primary_rates),
        )
        if apart := [round_ for other in findings.other_rounds for round_ in other.round_ids]:
            yield _(
                "These come from {rounds}; further judgments ({others}) were analysed separately.",
                rounds=_.rounds(judged.round_ids),
                others=_.rounds(apart),
            )
        yield from _.marks(judged.source, model_written=False)
        yield from measure.methods(judged, _)
        yield from _statistics(judged, _)


def _statistics(judged: Judged, _: Wording) -> Iterator[str]:
    unit = measure_of(judged).unit(_)
    yield _(
        "A rate's 95% interval is Wilson's {wilson}, on the effective sample size that its clustered "
        "variance implies.",
        wilson=cite("wilson1927"),
    )
    tests = judged.primary_contrasts
    if not all(test.few_workers for test in tests):
        yield _(
            "Differences were tested with variances clustered by worker and by {unit} {cameron}, floored at "
            "the larger one-way variance, against t with one degree of freedom fewer than the lesser number "
            "of clusters (with jackknife variances and Satterthwaite's rule where the design was "
            "unbalanced).",
            cameron=cite("cameron2011"),
            unit=unit,
        )
    if any(test.few_workers for test in tests):
        yield _(
            "Where fewer than ten workers took part, differences were tested with variances clustered by "
            "{unit}, widened for any imbalance in who judged what; those results hold for these judges only.",
            unit=unit,
        )
    if tests:
        yield _(
            "The p-values of one measure were corrected together by Holm's method {holm}; intervals were not "
            "adjusted.",
            holm=cite("holm1979"),
        )
    if judged.bootstrap:
        yield _("A bootstrap over the same clusters {owen} served as a cross-check.", owen=cite("owen2007"))


def _conditions_table(judged: Judged, _: Wording) -> Table:
    has_scores = any(condition.f_score for condition in judged.conditions)
    rows, records = [], []
    for condition in judged.conditions:
        meaning = measure_of(judged).describe(condition, judged, _)
        score = condition.f_score.mean if condition.f_score else None
        rows.append([_.name(condition.name), meaning, *([percent(score)] if has_scores else [])])
        values = record(condition, description=meaning, f_score=score)
        records.append({key: value for key, value in values.items() if key != "f_scores"})
    notes = list(f_score_notes(judged.conditions, _))
    if any(c.model and c.f_score and c.f_score.same_matrix for c in judged.conditions):
        notes.append(
            _(
                "It can differ from the F under “Sentiment”, which scores a model's vectors before any "
                "readout."
            )
        )
    return Table(
        "conditions",
        _("What stands behind each condition"),
        [_("Condition"), _("Source of the words"), *(["F"] if has_scores else [])],
        rows,
        records,
        labels=2,
        note=_.sentences(notes),
        main=True,
    )


def _against_f_score(judged: Judged, _: Wording) -> Iterator[Figure]:
    colour, rates = colours(judged), {rate.condition: rate for rate in judged.primary_rates}
    dots = {name: point(_.name(name), rate.rate, rate, colour[name]) for name, rate in rates.items()}
    scored = [(100 * c.f_score.mean, dots[c.name]) for c in judged.ranked_conditions if c.f_score]
    if not scored:
        return
    levels = [dots[condition.name] for condition in judged.ranked_conditions if not condition.f_score]
    measure = measure_of(judged).name(judged.primary_top, _)
    caption = [
        _(
            "{measure} against sentiment F, with 95% intervals. Higher and further right is better.",
            measure=measure,
        ),
        _("A condition without an F-score is a line.") if levels else "",
        *f_score_notes(judged.conditions, _),
    ]
    chart = charts.scatter_chart(
        scored, levels, _("Sentiment F (%)"), f"{measure} (%)", _.mark(judged.source)
    )
    yield Figure("readability-against-f", _.marked(judged.source, _.sentences(caption)), chart)
