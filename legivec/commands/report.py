"""legivec report"""

from analysis.report.command import run

__all__ = ["run"]
