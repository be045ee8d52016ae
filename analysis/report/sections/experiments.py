"""The measurements that `legivec evaluate` stores."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from analysis.report import charts
from analysis.report.document import Block, Figure, Paragraph, Table
from analysis.report.findings import Findings
from analysis.report.wording import NOTHING, Wording, decimal, percent

_SHOWN_TRIALS = 5


def blocks(findings: Findings, _: Wording) -> Iterator[Block]:
    parts = {
        "correlations": _correlations,
        "tradeoff": _tradeoff,
        "similarity": _similarity,
        "tuning": _tuning,
        "summed": _summed,
    }
    for name, part in parts.items():
        if findings[name]:
            yield from part(findings[name], _)
    if findings["training"] and not any(findings[name] for name in parts):
        yield Paragraph(
            _("Run legivec evaluate to add correlations, word similarity and the trade-off over epochs.")
        )


def _correlations(rows: list[dict], _: Wording) -> Iterator[Block]:
    tests = {
        "closed": _("Closed"),
        "open": _("Open"),
        "control-start": _("Control: own start"),
        "control-seeds": _("Control: seeds"),
    }
    grid = _pivot(rows, ("architecture", "vectors"), "test", "correlation")
    yield Table(
        "correlations",
        _("Correlation of seed and learned weights"),
        [_("Model"), _("Vectors"), *tests.values()],
        [
            [_pv(name), _.term(side), *(decimal(row.get(test)) for test in tests)]
            for (name, side), row in grid.items()
        ],
        rows,
        labels=2,
        note=_(
            "Over frequent core words. Closed: they were seeded. Open: their seeds were withheld. Control: "
            "the random model, against its own starting vectors and against the seeds. Published closed, "
            "open and control: PV-DM 0.608, 0.340, 0.224; PV-DBOW 0.642, 0.395, 0.211."
        ),
        main=True,
    )


def _tradeoff(rows: list[dict], _: Wording) -> Iterator[Block]:
    panels = [
        charts.Lines(_("Epoch"), label, _series(rows, lambda row: row["model"], "epoch", field, scale))
        for label, field, scale in ((_("Dev F (%)"), "f_score", 100), (_("Correlation"), "correlation", 1))
    ]
    if panels := [panel for panel in panels if panel.series]:
        caption = _("Sentiment F on the dev split, and the correlation with the seeds, as training goes on.")
        yield Figure("tradeoff", caption, charts.line_chart(panels))
    cells = [
        [row["model"], str(row["epoch"]), percent(row["f_score"]), decimal(row["correlation"])]
        for row in rows
    ]
    header = [_("Model"), _("Epoch"), _("Dev F (%)"), _("Correlation")]
    yield Table("tradeoff", _("The trade-off over epochs"), header, cells, rows, labels=2, folded=True)


def _similarity(rows: list[dict], _: Wording) -> Iterator[Block]:
    cells = [
        [row["dataset"], row["model"], decimal(row["spearman"]), f"{row['covered']:,} / {row['pairs']:,}"]
        for row in sorted(rows, key=lambda row: row["dataset"])
    ]
    header = [_("Word pairs"), _("Model"), "Spearman", _("Pairs covered")]
    note = _(
        "Published, after three epochs on Japanese Wikipedia: a mean of 0.30 for seeded and random alike."
    )
    yield Table("similarity", _("Word similarity"), header, cells, rows, labels=2, note=note, main=True)


def _tuning(rows: list[dict], _: Wording) -> Iterator[Block]:
    trials = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["architecture"], -(row["dev_f_score"] or 0))):
        settings = row["settings"].strip("{}").replace('"', "")
        trials[_pv(row["architecture"])].append([settings, str(row["trial"]), percent(row["dev_f_score"])])
    cells = [[name, *trial] for name, own in trials.items() for trial in own[:_SHOWN_TRIALS]]
    header = [_("Model"), _("Settings"), _("Trial"), _("Dev F (%)")]
    note = _(
        "A score is the mean of the seeded and the random model's. Dev scores flatter the settings that were "
        "chosen by them. The CSV file has every trial."
    )
    yield Table("tuning", _("The best tuning trials"), header, cells, rows, labels=2, note=note)


def _summed(rows: list[dict], _: Wording) -> Iterator[Block]:
    def classifier(row: dict) -> str:
        if row["classifier"] == "logistic":
            return _("Logistic regression")
        return _("Network, hidden layers: {layers}", layers=int(row["hidden_layers"]))

    named = [row | {"name": classifier(row)} for row in sorted(rows, key=lambda row: row["features"])]
    sweep = [row for row in named if (row["features"], row["split"]) == ("summed", "dev")]
    series = _series(sweep, lambda row: row["name"], "dimensions", "accuracy", 100)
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
        for (features, name, size), row in _pivot(
            named, ("features", "name", "dimensions"), "split", "accuracy"
        ).items()
    ]
    yield Table(
        "summed",
        _("Accuracy (%) of summed word vectors and 1-of-K"),
        [_("Features"), _("Classifier"), _("Dimensions"), _("Dev"), _("Test")],
        cells,
        rows,
        labels=2,
        note=_("Published for IMDB by Katoh and Ninomiya: 88.5 on summed vectors and 86.8 on 1-of-K."),
        main=True,
    )


def _pv(architecture: str) -> str:
    return f"PV-{architecture.upper()}"


def _pivot(rows: list[dict], keys: tuple[str, ...], column: str, value: str) -> dict[tuple, dict]:
    grid: dict[tuple, dict] = defaultdict(dict)
    for row in rows:
        grid[tuple(row[key] for key in keys)][row[column]] = row[value]
    return grid


def _series(rows: list[dict], name: Callable[[dict], str], x: str, y: str, scale: int) -> dict[str, list]:
    series = defaultdict(list)
    for row in rows:
        if row[y] is not None:
            series[name(row)].append((row[x], scale * row[y]))
    return series
