"""The findings in words, tables and figures. Each module writes one section."""

from analysis.report.document import Document, Section
from analysis.report.findings import Findings
from analysis.report.sections import details, experiments, methods, readability, sentiment, summary, workers
from analysis.report.wording import Wording
from study.language import Language


def document_of(findings: Findings, language: Language) -> Document:
    _ = Wording(language)
    parts = (
        ("readability", _("Readability"), readability.blocks),
        ("details", _("Ranks, words and examples"), details.blocks),
        ("workers", _("Workers and exclusions"), workers.blocks),
        ("other-sources", _("Judgments not made by people"), readability.other_sources),
        ("sentiment", _("Sentiment"), sentiment.blocks),
        ("experiments", _("Further experiments"), experiments.blocks),
        ("published", _("Published figures"), methods.published),
        ("methods", _("Methods"), methods.blocks),
    )
    sections = [Section(name, title, list(blocks(findings, _))) for name, title, blocks in parts]
    finding, *further = summary.sentences(findings, _)
    marks, facts = list(summary.marks(findings, _)), list(summary.facts(findings, _))
    return Document(
        language, findings["name"], finding, further, marks, facts, [s for s in sections if s.blocks]
    )
