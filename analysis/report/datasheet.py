"""The README of a release."""

from collections.abc import Iterator

from analysis.report.composing import Report
from analysis.report.document import Table
from analysis.report.inputs import ReportInputs
from analysis.report.markdown import escape, markdown_methods, markdown_table
from analysis.report.release import released_texts
from analysis.report.wording import Wording
from study.text.language import Language


def datasheet(released: ReportInputs, withdrawn: int, language: Language) -> str:
    """`withdrawn` is the number of judgments that the release leaves out."""
    _ = Wording(language, released.settings.names)
    document = Report.of(released).document(language, released.settings.names)
    parts = [
        "# " + escape(_("Datasheet: {name}", name=released.name)),
        escape(_.sentences([*document.marks, document.finding])),
        escape(_("With legivec installed, this command in this folder gives the study's figures again:")),
        "    legivec report .",
        "## " + _("What it holds"),
        markdown_table(_rounds_table(released, _)),
        _list(_files(released, _)),
        "## " + _("Columns of judgments.csv"),
        _list(_columns(_)),
        "## " + _("Privacy, and what is left out"),
        escape(_.sentences(_privacy(released, withdrawn, _))),
        "## " + _("How the data were collected"),
        markdown_methods(document),
        "## " + _("Uses and terms"),
        escape(
            _(
                "The judgments serve to check and reanalyse this comparison, and to test automatic measures "
                "against it. They say nothing about the texts' authors. Do not try to identify a worker."
            )
        ),
        escape(_("[State the licence, the terms of the texts' source, and whom to contact.]")),
    ]
    return "\n\n".join(part.rstrip() for part in parts) + "\n"


def _list(entries: Iterator[tuple[str, str]]) -> str:
    return "\n".join(f"- `{name}`: {escape(meaning)}" for name, meaning in entries)


def _rounds_table(released: ReportInputs, _: Wording) -> Table:
    rows = [
        [
            *(round_, _.term(source), task),
            *(f"{count:,}" for count in (own["worker"].nunique(), len(own), (own["excluded"] == 0).sum())),
        ]
        for (round_, source, task), own in released.judgments.groupby(
            ["design_id", "source", "task"], observed=True
        )
    ]
    header = [_("Round"), _("Source"), _("Task"), _("Workers"), _("Judgments"), _("Counted")]
    return Table("rounds", _("Judgments in this release"), header, rows, [], labels=3)


def _files(released: ReportInputs, _: Wording) -> Iterator[tuple[str, str]]:
    yield "judgments.csv", _("One row for each word that a worker judged, in each list that held it.")
    if "text" in released_texts(released):
        yield "texts.csv", _("Each judged text as judges saw it, and the rounds that showed it.")
    else:
        yield (
            "texts.csv",
            _("The id of each judged text, and the rounds that showed it. No text is included."),
        )
    if released.votes is not None and len(released.votes):
        yield "votes.csv", _("People's sentiment votes that count.")
    yield "release.json", _("The rounds' designs, the settings, workers' quality and the models' scores.")
    yield (
        "*.csv",
        _(
            "UTF-8 with a byte-order mark. Read ids as text. A cell that begins with =, +, - or @ has an "
            "apostrophe before it, so that no spreadsheet runs it; judges saw none."
        ),
    )


def _columns(_: Wording) -> Iterator[tuple[str, str]]:
    yield "worker", _("A code, the same in every round.")
    yield "text_id", _("The text or, in word intrusion, the dimension.")
    yield "condition, rank, word", _("The list that held the word, its place there from 1, and the word.")
    yield "related", _("1 if the word was ticked or, in word intrusion, if the intruder was found.")
    yield "design_id, item_id, task", _("The round, the screen, and what the screen asked.")
    yield "series", _("Rounds may be analysed together only if they have the same value here.")
    yield "group", _("The text's predicted polarity, if any.")
    yield "seconds", _("Time on the screen, if known.")
    yield "source", _("human, model or simulated. Never mix them in one figure.")
    yield "status, excluded, reason", _("A row with excluded = 1 is in no reported result, for that reason.")


def _privacy(released: ReportInputs, withdrawn: int, _: Wording) -> Iterator[str]:
    yield _(
        "Workers and screens are recoded. There are no platform ids, completion codes, links or times of "
        "day, and no attention checks or practice."
    )
    if released.reported_texts:
        yield _(
            "Left out because a judge reported them as offensive: {texts}. Their judgments are kept, by id.",
            texts=_.texts(len(released.reported_texts)),
        )
    if withdrawn:
        yield _(
            "Left out because their workers withdrew or were not on the platform's list: {judgments}. They "
            "never counted, so only the tables about exclusions differ from the study's.",
            judgments=_.judgments(withdrawn),
        )
    if "text" in released_texts(released) and not (released.facts and released.facts.model_written):
        yield _("The texts are other people's writing, and may name people or be found by a search.")
