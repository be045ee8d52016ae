"""One write-up for a study: its findings and sections put in order and in words, and `legivec.report`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from analysis.report import render
from analysis.report.document import Block, Document, Paragraph, Part, Table
from analysis.report.findings import SUMMARY_KEYS, Findings
from analysis.report.inputs import ReportInputs, load_inputs
from analysis.report.measures import MEASURES
from analysis.report.measures.measure import AnalysedRounds, Column, Measure, Record
from analysis.report.sections import SECTIONS
from analysis.report.sections.methods import methods_text, rounds_heading
from analysis.report.wording import NOTHING, ReportWording, cited_in, percent, report_language
from study.errors import UserError, listed
from study.folder import Study, StudyOrPath
from study.records import Source

FORMAT = 1


class WriteUp:
    def __init__(self, inputs: ReportInputs, round_: str | None = None) -> None:
        self.inputs, self.findings = inputs, Findings(inputs, round_)
        self.sections = [section(self.findings) for section in SECTIONS]

    def stored(self) -> Record:
        """The content of report.json."""
        stored = {"format": FORMAT} | self.findings.stored()
        for section in self.sections:
            stored = dict(**stored, **section.stored())  # raises, where | would replace another's results
        return stored

    def document(self, wording: ReportWording) -> Document:
        leading = self.findings.leading
        finding, *answers = self._opening(wording)
        parts, appendix, first_figure = [], [], None
        for measure in leading:
            figure = (own := measure.figure(wording)) and measure.marked(wording, own)
            if measure is leading[0]:
                first_figure, figure = figure, None
            main, details = (
                [measure.marked(wording, block) for block in blocks]
                for blocks in (measure.blocks(wording), measure.appendix(wording))
            )
            name, task = measure.file_name("rates"), measure.rounds.task.name
            title = wording.aside(wording(measure.title), "" if task in MEASURES else task)
            parts.append(Part(name, title, [figure, *main] if figure else main))
            appendix.append(Part(f"{name}-details", wording("{title} in detail", title=title), details))
        appendix.append(Part("other-rounds", wording("Other rounds and judges"), list(self._others(wording))))
        methods = list(methods_text(self.findings, wording))
        for section in self.sections:
            title = wording(section.title)
            parts.append(Part(section.name, title, list(section.blocks(wording))))
            appendix.append(Part(f"{section.name}-details", title, list(section.appendix(wording))))
            methods.append(Paragraph(wording.sentences(section.methods(wording)), title))
        return Document(
            language=wording.language,
            name=self.inputs.name,
            finding=finding.text,
            cautions=list(dict.fromkeys(self._cautions(wording))),
            answers=[answer for answer in answers if answer.text],
            facts=list(self._facts(wording)),
            summary=self._summary_table(wording),
            figure=first_figure,
            parts=[part for part in parts if part.blocks],
            methods=[paragraph for paragraph in methods if paragraph.text],
            references=cited_in(" ".join(paragraph.text for paragraph in methods)),
            appendix=[part for part in appendix if part.blocks],
        )

    def _opening(self, wording: ReportWording) -> Iterator[Paragraph]:
        """The headline, then an answer to each task's question and whatever the sections add."""
        findings = self.findings
        if not findings.leading:
            yield from map(Paragraph, self._why_unmeasured(wording))
        for number, measure in enumerate(findings.leading):
            source, sentences = measure.rounds.source, list(filter(None, measure.finding(wording)))
            if number == 0:
                yield Paragraph(wording.marked(source, sentences.pop(0)))
            elif source != findings.leading[0].rounds.source:
                sentences[0] = wording.marked(source, sentences[0])
            if measure not in findings.summarised:
                sentences.append(
                    wording("The table leaves this out, as its judges or its methods' matrices differ.")
                )
            yield Paragraph(wording.sentences(sentences), wording(measure.question))
        tasks = {measure.rounds.task.name for measure in findings.leading}
        for task, kind in MEASURES.items():
            if tasks and self.inputs.facts and kind.is_expected and task not in tasks:
                advice = wording("Not measured: that takes a round of the task {task}.", task=task)
                yield Paragraph(advice, wording(kind.question))
        for section in self.sections:
            yield from section.opening(wording)

    def _why_unmeasured(self, wording: ReportWording) -> Iterator[str]:
        if self.findings.latest.rounds.sample.judgments:
            yield wording("No judgment is of a list's first words, so readability is not measured.")
        elif len(self.inputs.judgments):
            yield wording("Every judgment is excluded, so readability is not measured.")
        else:
            yield wording("There are no judgments yet, so readability is not measured.")
        steps = {
            "train": wording(
                "No model is trained: run legivec train, unless you bring lists or a matrix of your own."
            ),
            "design": wording("No items are frozen: run legivec design."),
            "serve": wording("Collect judgments with legivec serve, or with legivec export and import."),
        }
        yield wording.sentences(steps[command] for command in self.findings.missing)

    def _cautions(self, wording: ReportWording) -> Iterator[str]:
        leading = self.findings.leading
        source = (leading[0] if leading else self.findings.latest).rounds.source
        if source is Source.MODEL:
            yield wording("These judgments were made by a model, not by people.")
        if source is Source.SIMULATED:
            yield wording("These judgments are simulated. Nobody made them.")
        if self.inputs.facts and self.inputs.facts.model_written:
            yield wording("The texts and their labels are model-written.")
        for measure in leading:
            if measure.rounds.is_pilot:
                yield wording("{rounds} is a pilot.", rounds=wording.rounds(measure.rounds.round_ids))
            yield from measure.cautions(wording)
        for section in self.sections:
            yield from section.cautions(wording)

    def _facts(self, wording: ReportWording) -> Iterator[str]:
        for rounds in (measure.rounds for measure in self.findings.leading):
            sizes = list(rounds.sizes(wording).values())
            if flagged := rounds.flagged["worker"].nunique():
                sizes.append(wording("{workers} flagged", workers=wording.workers(flagged)))
            if excluded := len(rounds.given) - len(rounds.counted):
                sizes.append(wording("{judgments} excluded", judgments=wording.judgments(excluded)))
            yield f"{rounds_heading(wording, rounds)}: {wording.series(sizes)}"
        others = (m for m in self.findings.measures if m.is_measured and m not in self.findings.leading)
        if names := wording.series(rounds_heading(wording, measure.rounds) for measure in others):
            yield wording("In the appendix: {names}", names=names)

    def _summary_table(self, wording: ReportWording) -> Table | None:
        measures, summary = self.findings.summarised, self.findings.summary

        def scores(key: str) -> dict[str, str]:
            return {row["condition"]: percent(row[key]) for row in summary if row[key] is not None}

        is_macro = any(m.f_score and m.f_score.macro is not None for m in self.findings.methods.values())
        f = wording("Macro F") if is_macro else "F"
        first, *later = [measure.columns(wording) for measure in measures] or [[]]
        columns = [
            *first,
            Column(f, scores("f"), wording("F: classification from all weights.")),
            Column(wording("F shown"), scores("f_shown"), wording("F shown: from the listed weights alone.")),
            *(column for own in later for column in own),
        ]
        columns = sorted((c for c in columns if c.cells), key=lambda column: not column.is_label)
        if not (columns and summary):
            return None
        names = [row["condition"] for row in summary]
        rows = [[wording.name(name), *(c.cells.get(name, NOTHING) for c in columns)] for name in names]
        header = [wording("Method"), *(column.heading for column in columns)]
        labels, note = 1 + sum(c.is_label for c in columns), wording.sentences(c.meaning for c in columns)
        caption = wording("Each method's results (%), with 95% intervals")
        measure = measures[0] if measures else self.findings.latest
        return measure.marked(wording, Table("summary", caption, header, rows, summary, labels, note))

    def _others(self, wording: ReportWording) -> Iterator[Block]:
        """Each group of rounds that does not lead its task, with tests and file names of its own."""
        leaders = {measure.rounds.task: measure.rounds for measure in self.findings.leading}
        for number, measure in enumerate(self.findings.measures):
            if measure in self.findings.leading or not measure.is_measured:
                continue
            heading, round_ids = rounds_heading(wording, measure.rounds), measure.rounds.round_ids
            sentences = [*measure.finding(wording), *measure.cautions(wording)]
            yield Paragraph(wording.sentences(sentences), heading)
            suffix = _file_suffix(measure, leaders[measure.rounds.task], number)
            for table in (block for block in measure.blocks(wording) if isinstance(block, Table)):
                caption = wording.aside(table.caption, wording.rounds(round_ids) if any(round_ids) else "")
                yield measure.marked(wording, replace(table, name=f"{table.name}-{suffix}", caption=caption))


def _file_suffix(measure: Measure, leader: AnalysedRounds, number: int) -> str:
    """A table's rounds can have any names, so those that are no numbers are counted."""
    rounds, latest = measure.rounds, measure.rounds.round_ids[-1]
    name = f"round-{latest}" if re.fullmatch("[0-9]{1,9}", latest) else f"other-{number}"
    if rounds.source == leader.source:
        return name
    return rounds.source if rounds.round_ids == leader.round_ids else f"{rounds.source}-{name}"


@dataclass(frozen=True)
class Report:
    """What `legivec.report` wrote. A notebook shows its first page, and `pandas.DataFrame` takes its rows."""

    finding: str
    path: Path  # of report.html
    data: Record = field(repr=False)  # the content of report.json
    warnings: list[str] = field(repr=False)  # for the owner alone, since they may name workers
    document: Document = field(repr=False)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.data["summary"])

    def to_frame(self, key: str = "summary") -> pd.DataFrame:
        """A table of report.json, such as "lifts" or "dimension_fits". What was not measured is NaN."""
        if key == "summary":
            table = pd.DataFrame(list(self), columns=["condition", *SUMMARY_KEYS])
            return table.astype(dict.fromkeys(SUMMARY_KEYS, float))
        tables = [name for name, rows in self.data.items() if isinstance(rows, list)]
        if key not in tables:
            raise UserError(f"This report has no table {key}. Choose from: {', '.join(tables)}.")
        return pd.DataFrame(self.data[key])

    def _repr_html_(self) -> str:
        return render.first_page(self.document)


def report(
    source: StudyOrPath,
    *,
    out: str | PathLike[str] | None = None,
    round: int | str | None = None,
    task: str | None = None,
    name: Mapping[str, str] | None = None,
    lang: str | None = None,
    encoding: str | None = None,
) -> Report:
    """Write report.html, report.json, the tables, the figures and the methods text, as `legivec report` does.

    Args:
        source: A `Study`, or the path of a study, of a release or of a file with a judgment table.
        out: The folder to write to. By default STUDY/report, or NAME-report.
        round: The round to lead with, together with the earlier ones that match it.
        task: What a table's judges were asked. By default, relatedness.
        name: Display names by condition, beyond those under [report] in study.toml.
        lang: "en" or "ja". By default the study's language, or else English.
        encoding: That of a table, such as "cp932". By default it is detected.

    Returns:
        The `finding`, the `path` of the page and the `data` of report.json. `to_frame()` gives the summary.

    >>> result = legivec.report("my-study")
    >>> result.finding
    'There are no judgments yet, so readability is not measured.'
    >>> list(result.to_frame().columns[:5])
    ['condition', 'rate', 'shuffled', 'lift', 'lift_p']
    """
    inputs = load_inputs(source if isinstance(source, Study) else Path(source), encoding, task)
    names = inputs.settings.names | dict(name or {})
    wording = ReportWording(report_language(lang, inputs.facts.language if inputs.facts else None), names)
    writeup = WriteUp(inputs, None if round is None else str(round))
    every = (one for measure in writeup.findings.measures for one in measure.rounds.conditions)
    conditions = list(dict.fromkeys(condition.name for condition in every))
    _check_names(names, conditions)
    document, paper = writeup.document(wording), writeup.document(wording.for_paper(conditions))
    folder = Path(out or inputs.folder)
    data, undrawn = render.write_report(writeup.stored(), document, paper, folder)
    if inputs.study and inputs.study is not source:
        inputs.study.database.dispose()
    warnings = []
    if unknown := sorted(names.keys() - {*conditions, *wording.built_in_names()}):
        warnings.append(f"No condition is called {listed(unknown)}, so its display name is not used.")
    if undrawn:
        warnings.append(
            f"The PDF figures show a box for {listed(sorted(undrawn), 8)}, as matplotlib knows no font with "
            "them. Install one, such as Noto Sans CJK, and delete matplotlib's fontlist file so that it is "
            "found."
        )
    if len(flagged := inputs.sittings.loc[inputs.sittings["flags"] != "", "worker"].unique()):
        warnings.append(f"Flagged workers: {listed(flagged)}")
    return Report(document.finding, folder / "report.html", data, warnings, document)


def _check_names(names: Mapping[str, str], conditions: Iterable[str]) -> None:
    """Two conditions under one name would share a row in every figure."""
    owners: dict[str, str] = {}
    for condition in conditions:
        shown = names.get(condition, condition)
        if not shown.strip():
            raise UserError(f"The display name of {condition} is empty. Give it one, or remove the entry.")
        if owners.setdefault(shown, condition) != condition:
            both = listed([owners[shown], condition])
            raise UserError(f"{both} would both be shown as {shown[:40]}. Give them different display names.")
