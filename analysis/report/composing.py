"""From a report's inputs to its sections, and from those to a document and to report.json."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any

from analysis.report.document import Document, Paragraph, Part, References
from analysis.report.findings import Findings, findings_of
from analysis.report.inputs import ReportInputs
from analysis.report.judged import Judged
from analysis.report.measures import measure_of
from analysis.report.methods_text import study_methods
from analysis.report.references import cited_in
from analysis.report.rows import record
from analysis.report.section import Section
from analysis.report.sections import SECTIONS
from analysis.report.wording import Wording
from study.text.language import Language

FORMAT = 1


@dataclass(frozen=True)
class Report:
    findings: Findings
    sections: list[Section]

    @classmethod
    def of(cls, inputs: ReportInputs, round_: str | None = None) -> "Report":
        findings = findings_of(inputs, round_)
        return cls(findings, [section.find(inputs, findings) for section in SECTIONS])

    def document(self, language: Language, names: Mapping[str, str]) -> Document:
        _, findings = Wording(language, names), self.findings
        headline, *further = (
            text for section in self.sections for text in section.opening(findings, _) if text
        )
        parts = [Part(s.name, s.title(_), list(s.blocks(findings, _))) for s in self.sections]
        methods = [Paragraph(_.sentences(s.methods(findings, _)), s.title(_)) for s in self.sections]
        methods = [paragraph for paragraph in (*study_methods(findings, _), *methods) if paragraph.text]
        cited = References(cited_in(" ".join(paragraph.text for paragraph in methods)))
        # Before the last section, which holds the settings that the methods text refers to.
        parts.insert(-1, Part("methods", _("Methods"), [*methods, cited]))
        return Document(
            language,
            findings.name,
            headline,
            further,
            marks=[
                *_.marks(findings.judged.source, findings.model_written),
                *(caution for section in self.sections for caution in section.cautions(findings, _)),
            ],
            facts=list(_facts(findings.judged, _)),
            parts=[part for part in parts if part.blocks],
            methods=methods,
            references=list(cited.works),
        )

    def stored(self) -> dict[str, Any]:
        """The content of report.json. The leading judgments' findings stand at its top level."""
        shared = record(self.findings)
        leading = _stored(shared.pop("judged"))
        shared |= {key: list(map(_stored, shared[key])) for key in ("other_rounds", "other_sources")}
        own = {key: value for section in self.sections for key, value in record(section).items()}
        return {"format": FORMAT} | leading | shared | own


def _stored(judged: Judged) -> dict[str, Any]:
    """Each row says who judged, so that it cannot be quoted without that."""
    return {
        key: judged.records(value) if isinstance(value, list) and all(map(is_dataclass, value)) else value
        for key, value in record(judged).items()
    }


def _facts(judged: Judged, _: Wording) -> Iterator[str]:
    if any(judged.round_ids):
        yield _.rounds(judged.round_ids)
    if (sample := judged.sample).judgments:
        yield from (
            _.workers(sample.workers),
            measure_of(judged).units(sample.texts, _),
            _.judgments(sample.judgments),
        )
    if excluded := sum(row.judgments for row in judged.exclusions):
        yield _("{judgments} excluded", judgments=_.judgments(excluded))
