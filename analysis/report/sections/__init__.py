"""The sections that follow the measures, in the order of the page."""

from analysis.report.findings import ReportSection
from analysis.report.sections.classification import Classification
from analysis.report.sections.experiments import Experiments
from analysis.report.sections.judges import ModelJudges, Workers
from analysis.report.sections.methods import Provenance

SECTIONS: tuple[type[ReportSection], ...] = (Workers, ModelJudges, Classification, Experiments, Provenance)
