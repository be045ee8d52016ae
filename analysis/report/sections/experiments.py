"""The experiments of the two papers that legivec builds on, as `legivec evaluate` stored them."""

import json
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean

from analysis.report.document import Block, Figure, Lines, Table
from analysis.report.findings import ReportSection
from analysis.report.measures.measure import Record, by_columns, records_of
from analysis.report.wording import NOTHING, ReportWording, cite, decimal, percent
from analysis.statistics.tallies import TOPS
from study.folder.results import Result
from study.methods.model_names import STUDY_ARCHITECTURES

_SHOWN_TRIALS, _SHOWN_WORDS = 5, 30
_PUBLISHED_SETTINGS = "epochs text_epochs min_count window subsampling negatives learning_rate dm_mean"
# Top-1, Top-5, Top-10 and F over all tweets, in Keshi et al. (2018).
_PUBLISHED = {
    "PV-DBOW": (66.1, 52.4, 44.1, 82.5),
    "PV-DM": (61.9, 45.0, 37.3, 77.5),
    "control": (None, 15.0, 14.6, None),
}


class Experiments(ReportSection):
    name = "experiments"
    title = "The papers' experiments"

    @cached_property
    def results(self) -> dict[Result, list[Record]]:
        return {result: records_of(self.inputs.results.get(result)) for result in _TABLES}

    def stored(self) -> Record:
        tables = {name.replace("-", "_"): rows for name, rows in self.results.items()}
        return tables | {"similarity_means": _macro_averages(self.results[Result.SIMILARITY])}

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        if any(method.model.startswith("seeded-") for method in self.findings.methods.values()):
            yield _published(wording)
        if (facts := self.inputs.facts) and facts.training and any(self.results.values()):
            yield _architecture_settings(wording, facts.training["settings"], self.results[Result.TUNING])
        for result, blocks in _TABLES.items():
            if self.results[result]:
                yield from blocks(wording, self.results[result])


def _published(wording: ReportWording) -> Table:
    columns = [*(f"Top-{top}" for top in TOPS), "F"]
    rows = [[wording.name(name), *(decimal(value, 1) for value in own)] for name, own in _PUBLISHED.items()]
    records = [{"condition": name} | dict(zip(columns, own, strict=True)) for name, own in _PUBLISHED.items()]
    note = wording(
        "For orientation only: the dictionary, tweets and crowd were others {keshi}. The authors read a "
        "Top-5 of 40–60% from a model's raw dimensions as a sign that training worked, but judged no "
        "shuffled lists.",
        keshi=cite("keshi2018"),
    )
    caption = wording("Published readability (%), from 30 workers and 30 tweets a model")
    return Table("published", caption, [wording("Condition"), *columns], rows, records, note=note)


def _architecture_settings(wording: ReportWording, settings: Record, trials: list[Record]) -> Table:
    """The settings that each architecture was trained with, and those of its own best trial."""
    without_mean = settings | {"dm_mean": None}
    columns = {str(name): settings if name == "dm" else without_mean for name in STUDY_ARCHITECTURES}
    header = [wording("Setting"), *map(_pv, columns)]
    for name, own in by_columns(trials, "architecture").items():
        best = max(own, key=lambda trial: trial["dev_f_score"] or 0)
        columns[f"{name}_tuned"] = columns[name] | json.loads(best["settings"])
        header.append(wording("{model}, tuned", model=_pv(name)))
    values = {name: [column.get(name) for column in columns.values()] for name in _PUBLISHED_SETTINGS.split()}
    rows = [[name, *(NOTHING if v is None else json.dumps(v) for v in own)] for name, own in values.items()]
    records = [{"setting": name, **dict(zip(columns, own, strict=True))} for name, own in values.items()]
    note = wording("Tuned: the trial with the best dev F for that architecture.") if trials else ""
    caption = wording("Settings per architecture")
    return Table("architecture-settings", caption, header, rows, records, note=note)


def _correlations(wording: ReportWording, rows: list[Record]) -> Iterator[Block]:
    tests = ("closed", "open", "control-start", "control-seeds")
    header = wording.each("Model", "Vectors", "Closed", "Open", "Control: own start", "Control: seeds")
    size = ""
    if rows[0].get("weights"):
        size = wording("Each figure pools {weights:,} weights of {words:,} words.", **rows[0])

    def table(name: str, caption: str, column: str, note: str) -> Table:
        cells = []
        for (architecture, side), own in by_columns(rows, "architecture", "vectors").items():
            values = {row["test"]: row[column] for row in own}
            cells.append([_pv(architecture), wording.term(side), *(decimal(values.get(t)) for t in tests)])
        return Table(name, caption, header, cells, rows, 2, wording.sentences([note, size]))

    note = wording(
        "Over frequent core words. Closed: trained with their seeds. Open: without them. Control: "
        "the random model, against its own starting vectors and against the seeds. Published closed, "
        "open and control: PV-DM 0.608, 0.340, 0.224; PV-DBOW 0.642, 0.395, 0.211."
    )
    yield table("correlations", wording("Correlation of seed and learned weights"), "correlation", note)
    if any(row.get("after_texts") is not None for row in rows):
        note = wording(
            "As published, word vectors went on learning during a second pass over the corpus's training "
            "texts. This was run on copies: the stored models stay frozen."
        )
        caption = wording("Correlation after text vectors are extracted")
        yield table("correlations-after-texts", caption, "after_texts", note)


def _correlation_words(wording: ReportWording, rows: list[Record]) -> Iterator[Block]:
    by_word = by_columns(rows, "word")
    shown = list(by_word.items())[:_SHOWN_WORDS]
    cells = [
        [word, f"{own[0]['count']:,}", *(decimal(row[test]) for row in own for test in ("closed", "open"))]
        for word, own in shown
    ]
    tests = [f"{_pv(row['architecture'])} {t}" for row in shown[0][1] for t in wording.each("Closed", "Open")]
    note = wording(
        "The {shown} most frequent of {words:,} words, each with the correlation of its own word vector. "
        "The CSV file has them all.",
        shown=len(shown),
        words=len(by_word),
    )
    caption, *header = wording.each("The words behind the correlations", "Core word", "Occurrences")
    yield Table("correlation-words", caption, [*header, *tests], cells, rows, note=note)


def _tradeoff(wording: ReportWording, rows: list[Record]) -> Iterator[Block]:
    _, epoch, dev_f, correlation = header = wording.each("Model", "Epoch", "Dev F (%)", "Correlation")
    by_model = {wording.name(name): own for name, own in by_columns(rows, "model").items()}
    panels = [
        Lines(epoch, dev_f, _series(by_model, "epoch", "f_score", 100)),
        Lines(epoch, correlation, _series(by_model, "epoch", "correlation")),
    ]
    if panels := [panel for panel in panels if panel.series]:
        caption = wording(
            "Sentiment F on the dev split, and the correlation with the seeds, as training goes on."
        )
        yield Figure("tradeoff", caption, panels)
    cells = [
        [model, str(row["epoch"]), percent(row["f_score"]), decimal(row["correlation"])]
        for model, own in by_model.items()
        for row in own
    ]
    yield Table("tradeoff", wording("The trade-off over epochs"), header, cells, rows, labels=2)


def _macro_averages(rows: list[Record]) -> dict[str, float | None]:
    """Each set counts equally. With one set there is nothing to average."""
    found = {model: [row["spearman"] for row in own] for model, own in by_columns(rows, "model").items()}
    return {model: None if None in own else fmean(own) for model, own in found.items() if len(own) > 1}


def _similarity(wording: ReportWording, rows: list[Record]) -> Iterator[Block]:
    cells = []
    for row in sorted(rows, key=lambda row: row["dataset"]):
        covered = f"{row['covered']:,} / {row['pairs']:,}"
        cells.append([row["dataset"], wording.name(row["model"]), decimal(row["spearman"]), covered])
    means = _macro_averages(rows).items()
    cells += [[wording("Macro average"), wording.name(model), decimal(mean), ""] for model, mean in means]
    averages = [{"model": model, "dataset": "macro average", "spearman": mean} for model, mean in means]
    caption, *header = wording.each("Word similarity", "Word pairs", "Model", "Spearman", "Pairs covered")
    note = wording(
        "Published, after three epochs on Japanese Wikipedia: a mean of 0.30 for seeded and random alike."
    )
    yield Table("similarity", caption, header, cells, [*rows, *averages], 2, note)


def _tuning(wording: ReportWording, rows: list[Record]) -> Iterator[Block]:
    best_first = sorted(rows, key=lambda row: (row["architecture"], -(row["dev_f_score"] or 0)))
    cells = []
    for name, own in by_columns(best_first, "architecture").items():
        for row in own[:_SHOWN_TRIALS]:
            settings = row["settings"].strip("{}").replace('"', "")
            cells.append([_pv(name), settings, str(row["trial"]), percent(row["dev_f_score"])])
    caption, *header = wording.each("The best tuning trials", "Model", "Settings", "Trial", "Dev F (%)")
    note = wording(
        "A score is the mean of the seeded and the random model's. Dev scores flatter the settings that were "
        "chosen by them. The CSV file has every trial."
    )
    yield Table("tuning", caption, header, cells, rows, 2, note)


def _summed(wording: ReportWording, rows: list[Record]) -> Iterator[Block]:
    def classifier(row: Record) -> str:
        if row["classifier"] == "logistic":
            return wording("Logistic regression")
        return wording("Network, hidden layers: {layers}", layers=int(row["hidden_layers"] or 0))

    named = [row | {"name": classifier(row)} for row in sorted(rows, key=lambda row: row["features"])]
    sweep = by_columns((row for row in named if (row["features"], row["split"]) == ("summed", "dev")), "name")
    sweep = {name: own for name, own in sweep.items() if len(own) > 1}
    if series := _series(sweep, "dimensions", "accuracy", 100):
        lines = Lines(wording("Dimensions"), wording("Dev accuracy (%)"), series)
        yield Figure("summed", wording("Accuracy of summed word vectors by their size."), [lines])
    cells = []
    for (features, name, size), own in by_columns(named, "features", "name", "dimensions").items():
        accuracy = {row["split"]: row["accuracy"] for row in own}
        figures = (percent(accuracy.get(split)) for split in ("dev", "test"))
        cells.append([wording.term(features), name, f"{int(size):,}" if size else NOTHING, *figures])
    caption = wording("Accuracy (%) of summed word vectors and 1-of-K")
    header = wording.each("Features", "Classifier", "Dimensions", "Dev", "Test")
    note = wording("Published for IMDB by Katoh and Ninomiya: 88.5 on summed vectors and 86.8 on 1-of-K.")
    yield Table("summed", caption, header, cells, rows, 2, note)


_TABLES = {
    Result.CORRELATIONS: _correlations,
    Result.CORRELATION_WORDS: _correlation_words,
    Result.TRADEOFF: _tradeoff,
    Result.SIMILARITY: _similarity,
    Result.TUNING: _tuning,
    Result.SUMMED: _summed,
}


def _pv(architecture: str) -> str:
    return f"PV-{architecture.upper()}"


def _series(groups: dict[str, list[Record]], x: str, y: str, scale: int = 1) -> dict[str, list]:
    points = {name: [(r[x], scale * r[y]) for r in own if r[y] is not None] for name, own in groups.items()}
    return {name: own for name, own in points.items() if own}
