"""Whether readable vectors still classify well."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import pandas as pd

from analysis.report import charts
from analysis.report.document import Block, Cell, Figure, Paragraph, Table
from analysis.report.drawing import point
from analysis.report.findings import Findings
from analysis.report.inputs import ReportInputs
from analysis.report.rows import record
from analysis.report.section import Section
from analysis.report.wording import NOTHING, Wording, decimal, p_value, percent, with_interval
from analysis.statistics.classifiers import BASELINE, Comparison, Score, comparisons, scores
from analysis.statistics.contrasts import ALPHA, Undefined
from study.corpus.scores import polarity_f_by_seed
from study.folder.results import Result
from study.methods.model_names import ModelName, Start

_SCORE_FIELDS = ("model", "classes", "f_score", "low", "high", "sd", "accuracy", "texts")


@dataclass(frozen=True)
class DevScore:
    model: str
    classes: int
    f_score: float  # the mean over training seeds


@dataclass(frozen=True)
class Sentiment(Section):
    name = "sentiment"

    f_scores: list[Score]
    f_contrasts: list[Comparison]
    dev_f_scores: list[DevScore]

    @classmethod
    def find(cls, inputs: ReportInputs, findings: Findings) -> Self:
        if _is_stale(findings) or (predictions := inputs.result(Result.PREDICTIONS)) is None:
            return cls([], [], [])
        bootstrap = inputs.settings.resamples, inputs.settings.seed
        return cls(
            scores(predictions, *bootstrap),
            comparisons(predictions, *bootstrap),
            _dev_scores(inputs.result(Result.DEV_PREDICTIONS)),
        )

    def title(self, _: Wording) -> str:
        return _("Sentiment")

    def cautions(self, findings: Findings, _: Wording) -> Iterator[str]:
        if _is_stale(findings):
            yield _(
                "Labels have changed since the models were scored, so their sentiment scores are left out. "
                "Run legivec evaluate to compute them again."
            )

    def opening(self, findings: Findings, _: Wording) -> Iterator[str]:
        scores = "" if findings.judged.primary_rates else self._score_sentence(_)
        yield _.sentences([scores, *self._results(findings, _)])

    def blocks(self, findings: Findings, _: Wording) -> Iterator[Block]:
        if self.f_scores:
            yield Paragraph(_.sentences([self._score_sentence(_), *self._results(findings, _)]))
            yield _figure(self.f_scores, _)
            yield _scores(self.f_scores, self.dev_f_scores, _)
            if self.f_contrasts:
                yield _contrasts(self.f_contrasts, _polarity_caution(findings, _), _)
            yield _classes(self.f_scores, _)
        elif findings.training and not _is_stale(findings):
            yield Paragraph(
                _("No sentiment score is stored: that needs positive and negative labels in the corpus.")
            )

    def methods(self, findings: Findings, _: Wording) -> Iterator[str]:
        if self.f_scores:
            yield _(
                "Sentiment was classified by an SVM and scored on a test split that was fixed before "
                "training, as the mean of the positive and negative F-scores. Intervals and tests come from "
                "{resamples:,} paired bootstrap resamples of the test texts and training seeds, with Holm's "
                "correction.",
                resamples=findings.settings["report"]["resamples"],
            )

    def _score_sentence(self, _: Wording) -> str:
        """The scores of the task with the fewest classes."""
        if not self.f_scores:
            return ""
        classes = self.f_scores[0].classes
        named = (
            f"{_.name(row.model)} {percent(row.f_score)}" for row in self.f_scores if row.classes == classes
        )
        return _("Sentiment F with {classes} classes: {scores}.", classes=classes, scores=_.series(named))

    def _results(self, findings: Findings, _: Wording) -> Iterator[str]:
        for classes, tests in groupby(self.f_contrasts, lambda test: test.classes):
            yield from _verdicts(classes, list(tests), _)
        if any(test.b != BASELINE for test in self.f_contrasts):
            yield _polarity_caution(findings, _)


def _is_stale(findings: Findings) -> bool:
    return bool(findings.study and findings.study.scores_are_stale)


def _dev_scores(predictions: pd.DataFrame | None) -> list[DevScore]:
    if predictions is None:
        return []
    means = polarity_f_by_seed(predictions).groupby(["classes", "model"]).mean()
    return [DevScore(model, int(classes), float(mean)) for (classes, model), mean in means.items()]


def _polarity_caution(findings: Findings, _: Wording) -> str:
    if findings.dictionary_carries_polarity:
        return _(
            "The dictionary carries polarity, so seeded models start with knowledge that random ones lack."
        )
    return ""


def _verdicts(classes: int, tests: list[Comparison], _: Wording) -> Iterator[str]:
    twins = [test for test in tests if test.b != BASELINE and test.undefined != Undefined.ONE_TEXT]
    if results := [_result(test, _) for test in twins if _is_significant(test)]:
        yield _("On {classes}-class sentiment, {results}.", classes=classes, results=_.series(results))
        if len(results) < len(twins):
            yield _("Every other seeded and random pair ties.")
    elif twins:
        yield _(
            "On {classes}-class sentiment, seeded and random models tie: no difference is significant.",
            classes=classes,
        )
    if beaten := [t.a for t in tests if t.b == BASELINE and _is_significant(t) and t.difference < 0]:
        yield _("With {classes} classes, tf-idf beats {models}.", classes=classes, models=_.names(beaten))


def _outcome(test: Comparison, _: Wording) -> str:
    if _is_significant(test):
        return _("better") if test.difference > 0 else _("worse")
    return _("not defined") if test.undefined == Undefined.ONE_TEXT else _("tie")


def _is_significant(test: Comparison) -> bool:
    return test.p_adjusted is not None and test.p_adjusted < ALPHA


def _result(test: Comparison, _: Wording) -> str:
    winner, loser = (test.a, test.b) if test.difference > 0 else (test.b, test.a)
    points = percent(abs(test.difference))
    return _("{a} beats {b} by {points} points", a=_.name(winner), b=_.name(loser), points=points)


def _figure(scores: list[Score], _: Wording) -> Figure:
    by_start = {Start.SEEDED: charts.COLOURS[0], Start.RANDOM: charts.COLOURS[1]}
    colours: dict[str, str] = {model: by_start[model.start] for model in ModelName}
    panels = [
        charts.Panel(
            _("{classes} classes", classes=classes),
            [point(_.name(row.model), row.f_score, row, colours.get(row.model, charts.GREY)) for row in rows],
        )
        for classes, rows in groupby(scores, lambda score: score.classes)
    ]
    caption = _("Sentiment F on the test split, with 95% intervals. The axes do not start at zero.")
    return Figure("sentiment", caption, charts.dot_chart(panels, "F (%)"))


def _scores(scores: list[Score], dev_scores: list[DevScore], _: Wording) -> Table:
    dev = {(score.model, score.classes): score.f_score for score in dev_scores}
    rows: list[list[Cell]] = [
        [
            str(score.classes),
            _.name(score.model),
            *([percent(dev.get((score.model, score.classes)))] if dev else []),
            with_interval(score.f_score, score),
            percent(score.accuracy),
            *(str(len(score.seeds)), percent(score.sd), f"{score.texts:,}"),
        ]
        for score in scores
    ]
    return Table(
        "sentiment",
        _("Sentiment scores (%), with 95% intervals"),
        [
            _("Classes"),
            _("Model"),
            *([_("Dev F"), _("Test F")] if dev else ["F"]),
            _("Accuracy"),
            _("Seeds"),
            _("SD"),
            _("Texts"),
        ],
        rows,
        [
            {name: getattr(score, name) for name in _SCORE_FIELDS}
            | {"seeds": len(score.seeds), "dev_f_score": dev.get((score.model, score.classes))}
            for score in scores
        ],
        labels=2,
        note=_(
            "F is the mean of the positive and negative F-scores, averaged over training seeds; SD is their "
            "spread. “Both” joins the PV-DBOW and PV-DM vectors."
        ),
        main=True,
    )


def _contrasts(tests: list[Comparison], caution: str, _: Wording) -> Table:
    rows: list[list[Cell]] = [
        [
            *(str(test.classes), _.pair(test), with_interval(test.difference, test)),
            *map(p_value, (test.p, test.p_adjusted, test.p_mcnemar)),
            _outcome(test, _),
        ]
        for test in tests
    ]
    notes = [
        _(
            "p is from a paired bootstrap over test texts and training seeds; McNemar's exact test uses the "
            "first seed."
        ),
        _("Holm's correction runs over the contrasts with random models, and apart over those with tf-idf."),
        _("A tie means that Holm's p is 0.05 or more."),
        caution,
        _.not_defined(tests),
    ]
    return Table(
        "sentiment-contrasts",
        _("Differences in sentiment F (points), with 95% intervals"),
        [_("Classes"), _("Contrast"), _("Difference"), "p", _("Holm p"), "McNemar", _("Result")],
        rows,
        list(map(record, tests)),
        labels=2,
        note=_.sentences(notes),
        main=True,
    )


def _classes(scores: list[Score], _: Wording) -> Table:
    names = list(dict.fromkeys(name for score in scores for name in score.confusion))
    rows, records = [], []
    for score in scores:
        for label, own in score.per_class.items():
            said = score.confusion[label]
            counts = (
                decimal(said[name], 1).removesuffix(".0") if name in said else NOTHING for name in names
            )
            rows.append(
                [
                    f"{_.name(score.model)} ({score.classes})",
                    _.term(label),
                    *map(percent, own.values()),
                    *counts,
                ]
            )
            place = {"model": score.model, "classes": score.classes, "label": label}
            records.append(place | own | {f"predicted_{name}": count for name, count in said.items()})
    predicted = [_("As {label}", label=_.term(name)) for name in names]
    return Table(
        "sentiment-classes",
        _("Scores per class (%) and confusion (texts)"),
        [_("Model (classes)"), _("Label"), _("Precision"), _("Recall"), "F", *predicted],
        rows,
        records,
        labels=2,
        folded=True,
    )
