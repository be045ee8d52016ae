"""What a paper needs to say about how the figures came about, and the figures that others published."""

import json
from collections import defaultdict
from collections.abc import Iterator

from analysis.report.document import Block, Paragraph, Table
from analysis.report.findings import Findings
from analysis.report.sections.judged import primary_contrasts, primary_rates
from analysis.report.sections.summary import marks
from analysis.report.sections.workers import sightings
from analysis.report.wording import Wording, decimal
from study.records import Layout, Source

# Top-1, Top-5, Top-10 and F over all tweets, in Keshi et al. (2018).
_PUBLISHED = {
    "PV-DBOW": (66.1, 52.4, 44.1, 82.5),
    "PV-DM": (61.9, 45.0, 37.3, 77.5),
    "control": (None, 15.0, 14.6, None),
}
_PAPER = (
    "Keshi, Suzuki, Yoshino and Nakamura, “Semantically Readable Distributed Representation Learning and Its "
    "Expandability Using a Word Semantic Vector Dictionary”, IEICE Trans. Inf. & Syst., 2018, "
    "DOI 10.1587/transinf.2017DAP0019."
)


def published(findings: Findings, _: Wording) -> Iterator[Block]:
    yield Paragraph(
        _(
            "The authors of the method read a Top-5 or Top-10 of 40–60% as a sign that training worked. "
            "Their dictionary, Japanese tweets and crowd differ from this study's, so the figures are for "
            "orientation."
        )
    )
    columns = ["Top-1", "Top-5", "Top-10", "F"]
    yield Table(
        "published",
        _("Published readability (%), from 30 workers and 30 tweets a model"),
        [_("Condition"), *columns],
        [[name, *(decimal(value, 1) for value in values)] for name, values in _PUBLISHED.items()],
        [
            {"condition": name} | dict(zip(columns, values, strict=True))
            for name, values in _PUBLISHED.items()
        ],
        note=_PAPER,
    )


def blocks(findings: Findings, _: Wording) -> Iterator[Block]:
    for sentences in (_collection(findings, _), _statistics(findings, _), _sentiment(findings, _)):
        if text := _.sentences(sentences):
            yield Paragraph(text)
    if findings["training"]:
        yield _training(findings["training"], _)
    settings = [
        {"table": table, "setting": name, "value": _("automatic") if value is None else _as_typed(value)}
        for table, values in findings["settings"].items()
        for name, value in values.items()
    ]
    header, rows = [_("Table"), _("Setting"), _("Value")], [list(row.values()) for row in settings]
    yield Table(
        "settings", _("Settings and seeds when this report was made"), header, rows, settings, 3, folded=True
    )
    versions = [{"software": name, "version": version} for name, version in findings["versions"].items()]
    rows = [list(row.values()) for row in versions]
    yield Table(
        "versions", _("Software versions"), [_("Software"), _("Version")], rows, versions, 2, folded=True
    )


def _collection(findings: Findings, _: Wording) -> Iterator[str]:
    if not (sample := findings["sample"])["judgments"]:
        return
    yield _(
        "We analysed {judgments} by {workers} on {texts}, each of whether a word relates to a text, under "
        "these conditions: {conditions}.",
        judgments=_.judgments(sample["judgments"]),
        workers=_.workers(sample["workers"]),
        texts=_.texts(sample["texts"]),
        conditions=_.series(row["condition"] for row in primary_rates(findings)),
    )
    yield from marks(findings, _)
    if readouts := [f"{c['name']} ({c['readout']})" for c in findings["conditions"] if c["model"]]:
        yield _("The models' words came from these readouts: {readouts}.", readouts=_.series(readouts))
    layouts = (
        {round_["layout"] for round_ in findings["rounds"]} if findings["source"] == Source.HUMAN else set()
    )
    if Layout.LIST in layouts:
        yield _(
            "A screen showed one text and one condition's words, in random order and without condition or "
            "rank."
        )
    if Layout.POOLED in layouts:
        yield _(
            "In the pooled layout a screen showed a text with all conditions' words, once each and in "
            "random order; a tick counted for every list that held the word."
        )
    yield sightings(findings, _)
    if excluded := findings["exclusions"]:
        reasons = (f"{_.term(row['reason'])} ({row['judgments']:,})" for row in excluded)
        yield _("Judgments were left out for these reasons: {reasons}.", reasons=_.series(reasons))
    else:
        yield _("No judgment was excluded.")


def _statistics(findings: Findings, _: Wording) -> Iterator[str]:
    if not findings["readability"]:
        return
    yield _("Top-k is the share of the k highest-ranked words that were judged related.")
    yield _("Top-{top} is the primary measure.", top=findings["primary_top"])
    yield _(
        "A rate's 95% interval is Wilson's, on the effective sample size that its clustered variance implies."
    )
    tests = primary_contrasts(findings)
    if not all(test["these_judges"] for test in tests):
        yield _(
            "Differences were tested with variances clustered by worker and by text, floored at the larger "
            "one-way variance, against t with one degree of freedom fewer than the lesser number of workers "
            "or texts (with jackknife variances and Satterthwaite's rule where the design was unbalanced)."
        )
    if any(test["these_judges"] for test in tests):
        yield _(
            "Where fewer than ten workers took part, differences were tested with variances clustered by "
            "text, widened for any imbalance in who judged what; those results hold for these judges only."
        )
    if tests:
        yield _("Holm's correction runs across the contrasts at one k.")


def _sentiment(findings: Findings, _: Wording) -> Iterator[str]:
    if findings["f_scores"]:
        yield _(
            "Sentiment was classified by an SVM and scored on a test split that was fixed before training, "
            "as the mean of the positive and negative F-scores. Intervals and tests come from {resamples:,} "
            "paired bootstrap resamples of the test texts and training seeds, with Holm's correction.",
            resamples=findings["settings"]["report"]["resamples"],
        )
    if findings["f_scores"] or findings["readability"]:
        yield _("The analysis used legivec {version}.", version=findings["versions"].get("legivec", ""))


def _training(rows: list[dict], _: Wording) -> Table:
    """One row per setting and value, with the models that had it."""
    models: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        models[row["setting"]][str(row["value"])].append(row["model"])
    cells = [
        [setting, value, _.series(names) if len(values) > 1 else ""]
        for setting, values in models.items()
        for value, names in values.items()
    ]
    header = [_("Setting"), _("Value"), _("Models, where they differ")]
    return Table("training", _("How the current models were trained"), header, cells, rows, 3, folded=True)


def _as_typed(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
