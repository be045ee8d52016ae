"""The [report] table."""

from study.settings.section import Section


class ReportSettings(Section):
    """Exclusions and the report."""
