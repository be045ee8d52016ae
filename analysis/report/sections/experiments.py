"""The measurements that `legivec evaluate` stores."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import pandas as pd

from analysis.report import charts
from analysis.report.document import Block, Figure, Paragraph, Table
from analysis.report.findings import Findings
from analysis.report.inputs import ReportInputs
from analysis.report.rows import record, typed_rows
from analysis.report.section import Section
from analysis.report.wording import NOTHING, Wording, decimal, percent
from study.folder.results import Result
from study.methods.model_names import STUDY_ARCHITECTURES, Architecture
from study.settings.train import TrainSettings

_SHOWN_TRIALS = 5
_SHOWN_WORDS = 30
_PUBLISHED_SETTINGS = (
    "epochs",
    "text_epochs",
    "min_count",
    "window",
    "subsampling",
    "negatives",
    "learning_rate",
    "dm_mean",
)
_NOT_USED_BY = {Architecture.DBOW: ["dm_mean"], Architecture.DM: []}


@dataclass(frozen=True)
class Correlation:
    architecture: str
    vectors: str
    test: str
    correlation: float | None
    words: int
    after_texts: float | None = None  # after the paper's second pass
    weights: int | None = None  # seed weights that were pooled


@dataclass(frozen=True)
class WordCorrelation:
    architecture: str
    word: str
    count: int
    weights: int
    closed: float | None
    open: float | None


@dataclass(frozen=True)
class EpochScore:
    model: str
    epoch: int
    f_score: float | None
    correlation: float | None


@dataclass(frozen=True)
class Similarity:
    model: str
    dataset: str
    spearman: float | None
    pairs: int
    covered: int


@dataclass(frozen=True)
class Trial:
    architecture: str
    trial: int
    dev_f_score: float | None
    settings: str


@dataclass(frozen=True)
class SummedAccuracy:
    features: str
    dimensions: float | None
    classifier: str
    hidden_layers: float | None
    split: str
    accuracy: float


@dataclass(frozen=True)
class Experiments(Section):
    name = "experiments"

    correlations: list[Correlation]
    correlation_words: list[WordCorrelation]
    tradeoff: list[EpochScore]
    similarity: list[Similarity]
    similarity_means: dict[str, float | None]  # by model, over all sets
    tuning: list[Trial]
    summed: list[SummedAccuracy]

    @classmethod
    def find(cls, inputs: ReportInputs, findings: Findings) -> Self:
        def current(result: Result) -> pd.DataFrame | None:
            return None if findings.study and findings.study.scores_are_stale else inputs.result(result)

        similarity = typed_rows(Similarity, inputs.result(Result.SIMILARITY))
        return cls(
            typed_rows(Correlation, inputs.result(Result.CORRELATIONS)),
            typed_rows(WordCorrelation, inputs.result(Result.CORRELATION_WORDS)),
            typed_rows(EpochScore, current(Result.TRADEOFF)),
            similarity,
            _macro_averages(similarity),
            typed_rows(Trial, current(Result.TUNING)),
            typed_rows(SummedAccuracy, current(Result.SUMMED)),
        )

    def title(self, _: Wording) -> str:
        return _("Further experiments")

    def blocks(self, findings: Findings, _: Wording) -> Iterator[Block]:
        if findings.study and findings.study.training and any(record(self).values()):
            yield _architecture_settings(findings.study.training.settings, self.tuning, _)
        if self.correlations:
            yield from _correlations(self.correlations, _)
        if self.correlation_words:
            yield _correlation_words(self.correlation_words, _)
        if self.tradeoff:
            yield from _tradeoff(self.tradeoff, _)
        if self.similarity:
            yield from _similarity(self.similarity, self.similarity_means, _)
        if self.tuning:
            yield from _tuning(self.tuning, _)
        if self.summed:
            yield from _summed(self.summed, _)
        if findings.training and not any(record(self).values()):
            yield Paragraph(
                _("Run legivec evaluate to add correlations, word similarity and the trade-off over epochs.")
            )


def _correlations(rows: list[Correlation], _: Wording) -> Iterator[Block]:
    tests = {
        "closed": _("Closed"),
        "open": _("Open"),
        "control-start": _("Control: own start"),
        "control-seeds": _("Control: seeds"),
    }
    note = _(
        "Over frequent core words. Closed: trained with their seeds. Open: without them. Control: "
        "the random model, against its own starting vectors and against the seeds. Published closed, "
        "open and control: PV-DM 0.608, 0.340, 0.224; PV-DBOW 0.642, 0.395, 0.211."
    )
    size = _(
        "Each figure pools {weights:,} weights of {words:,} words.",
        weights=rows[0].weights or 0,
        words=rows[0].words,
    )

    def table(name: str, caption: str, figure: Callable[[Correlation], float | None], note: str) -> Table:
        grid = _pivot(((row.architecture, row.vectors), row.test, figure(row)) for row in rows)
        cells = [
            [_pv(architecture), _.term(side), *(decimal(row.get(test)) for test in tests)]
            for (architecture, side), row in grid.items()
        ]
        header = [_("Model"), _("Vectors"), *tests.values()]
        return Table(name, caption, header, cells, list(map(record, rows)), labels=2, note=note, main=True)

    caption = _("Correlation of seed and learned weights")
    yield table(
        "correlations",
        caption,
        lambda row: row.correlation,
        _.sentences([note, size if rows[0].weights else ""]),
    )
    if any(row.after_texts is not None for row in rows):
        caption = _("Correlation after text vectors are extracted")
        note = _(
            "As published, word vectors went on learning during a second pass over the corpus's training "
            "texts. This was run on copies: the stored models stay frozen."
        )
        yield table(
            "correlations-after-texts", caption, lambda row: row.after_texts, _.sentences([note, size])
        )


def _correlation_words(rows: list[WordCorrelation], _: Wording) -> Table:
    by_word: dict[str, list[WordCorrelation]] = defaultdict(list)
    for row in rows:
        by_word[row.word].append(row)
    shown = list(by_word.items())[:_SHOWN_WORDS]
    cells = [
        [word, f"{own[0].count:,}", *(decimal(value) for row in own for value in (row.closed, row.open))]
        for word, own in shown
    ]
    tests = [f"{_pv(row.architecture)} {test}" for row in shown[0][1] for test in (_("Closed"), _("Open"))]
    note = _(
        "The {shown} most frequent of {words:,} words, each with the correlation of its own word vector. "
        "The CSV file has them all.",
        shown=len(shown),
        words=len(by_word),
    )
    header, records = [_("Core word"), _("Occurrences"), *tests], list(map(record, rows))
    caption = _("The words behind the correlations")
    return Table("correlation-words", caption, header, cells, records, note=note, folded=True)


def _architecture_settings(settings: TrainSettings, trials: list[Trial], _: Wording) -> Table:
    """The settings that each architecture was trained with, and those of its own best trial."""
    used = settings.model_dump(mode="json")
    columns = {
        (architecture, False): {**used, **dict.fromkeys(_NOT_USED_BY[architecture])}
        for architecture in STUDY_ARCHITECTURES
    }
    for architecture in STUDY_ARCHITECTURES:
        if own := [trial for trial in trials if trial.architecture == architecture]:
            best = max(own, key=lambda trial: trial.dev_f_score or 0)
            columns[architecture, True] = columns[architecture, False] | json.loads(best.settings)
    header = [_("{model}, tuned", model=_pv(name)) if tuned else _pv(name) for name, tuned in columns]
    keys = [f"{name}_tuned" if tuned else str(name) for name, tuned in columns]
    values = {name: [column[name] for column in columns.values()] for name in _PUBLISHED_SETTINGS}
    return Table(
        "architecture-settings",
        _("Settings per architecture"),
        [_("Setting"), *header],
        [
            [name, *(NOTHING if value is None else json.dumps(value) for value in own)]
            for name, own in values.items()
        ],
        [{"setting": name, **dict(zip(keys, own, strict=True))} for name, own in values.items()],
        note=_(
            "Seeded and random models share them. Tuned: the trial with the best dev F for that architecture."
        )
        if trials
        else _("Seeded and random models share them."),
    )


def _tradeoff(rows: list[EpochScore], _: Wording) -> Iterator[Block]:
    scores = _series(((_.name(row.model), row.epoch, row.f_score) for row in rows), scale=100)
    correlations = _series((_.name(row.model), row.epoch, row.correlation) for row in rows)
    panels = [
        charts.Lines(_("Epoch"), _("Dev F (%)"), scores),
        charts.Lines(_("Epoch"), _("Correlation"), correlations),
    ]
    if panels := [panel for panel in panels if panel.series]:
        caption = _("Sentiment F on the dev split, and the correlation with the seeds, as training goes on.")
        yield Figure("tradeoff", caption, charts.line_chart(panels))
    cells = [
        [_.name(row.model), str(row.epoch), percent(row.f_score), decimal(row.correlation)] for row in rows
    ]
    header = [_("Model"), _("Epoch"), _("Dev F (%)"), _("Correlation")]
    yield Table(
        "tradeoff",
        _("The trade-off over epochs"),
        header,
        cells,
        list(map(record, rows)),
        labels=2,
        folded=True,
    )


def _macro_averages(rows: list[Similarity]) -> dict[str, float | None]:
    """Each set counts equally. With one set there is nothing to average."""
    by_model = defaultdict(list)
    for row in rows:
        by_model[row.model].append(row.spearman)
    return {
        model: None if None in found else fmean(spearman or 0 for spearman in found)
        for model, found in by_model.items()
        if len(found) > 1
    }


def _similarity(rows: list[Similarity], means: dict[str, float | None], _: Wording) -> Iterator[Block]:
    cells = [
        [row.dataset, _.name(row.model), decimal(row.spearman), f"{row.covered:,} / {row.pairs:,}"]
        for row in sorted(rows, key=lambda row: row.dataset)
    ]
    cells += [[_("Macro average"), _.name(model), decimal(mean), ""] for model, mean in means.items()]
    averages = [
        {"model": model, "dataset": "macro average", "spearman": mean, "pairs": None, "covered": None}
        for model, mean in means.items()
    ]
    header = [_("Word pairs"), _("Model"), "Spearman", _("Pairs covered")]
    note = _(
        "Published, after three epochs on Japanese Wikipedia: a mean of 0.30 for seeded and random alike."
    )
    yield Table(
        "similarity",
        _("Word similarity"),
        header,
        cells,
        [*map(record, rows), *averages],
        labels=2,
        note=note,
        main=True,
    )


def _tuning(rows: list[Trial], _: Wording) -> Iterator[Block]:
    trials = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.architecture, -(row.dev_f_score or 0))):
        settings = row.settings.strip("{}").replace('"', "")
        trials[_pv(row.architecture)].append([settings, str(row.trial), percent(row.dev_f_score)])
    cells = [[name, *trial] for name, own in trials.items() for trial in own[:_SHOWN_TRIALS]]
    header = [_("Model"), _("Settings"), _("Trial"), _("Dev F (%)")]
    note = _(
        "A score is the mean of the seeded and the random model's. Dev scores flatter the settings that were "
        "chosen by them. The CSV file has every trial."
    )
    yield Table(
        "tuning", _("The best tuning trials"), header, cells, list(map(record, rows)), labels=2, note=note
    )


def _summed(rows: list[SummedAccuracy], _: Wording) -> Iterator[Block]:
    def classifier(row: SummedAccuracy) -> str:
        if row.classifier == "logistic":
            return _("Logistic regression")
        return _("Network, hidden layers: {layers}", layers=int(row.hidden_layers or 0))

    sweep = [row for row in rows if (row.features, row.split) == ("summed", "dev")]
    series = _series(((classifier(row), row.dimensions or 0, row.accuracy) for row in sweep), scale=100)
    grid = _pivot(
        ((row.features, classifier(row), row.dimensions), row.split, row.accuracy)
        for row in sorted(rows, key=lambda row: row.features)
    )
    if series := {name: points for name, points in series.items() if len(points) > 1}:
        lines = charts.Lines(_("Dimensions"), _("Dev accuracy (%)"), series)
        yield Figure(
            "summed", _("Accuracy of summed word vectors by their size."), charts.line_chart([lines])
        )
    cells = [
        [
            _.term(features),
            name,
            f"{int(size):,}" if size else NOTHING,
            percent(row.get("dev")),
            percent(row.get("test")),
        ]
        for (features, name, size), row in grid.items()
    ]
    yield Table(
        "summed",
        _("Accuracy (%) of summed word vectors and 1-of-K"),
        [_("Features"), _("Classifier"), _("Dimensions"), _("Dev"), _("Test")],
        cells,
        list(map(record, rows)),
        labels=2,
        note=_("Published for IMDB by Katoh and Ninomiya: 88.5 on summed vectors and 86.8 on 1-of-K."),
        main=True,
    )


def _pv(architecture: str) -> str:
    return f"PV-{architecture.upper()}"


def _pivot(cells: Iterable[tuple[tuple, str, float | None]]) -> dict[tuple, dict[str, float | None]]:
    """From (row, column, value)."""
    grid: dict[tuple, dict[str, float | None]] = defaultdict(dict)
    for row, column, value in cells:
        grid[row][column] = value
    return grid


def _series(points: Iterable[tuple[str, float, float | None]], scale: int = 1) -> dict[str, list]:
    """From (name, x, y)."""
    series = defaultdict(list)
    for name, x, y in points:
        if y is not None:
            series[name].append((x, scale * y))
    return series
