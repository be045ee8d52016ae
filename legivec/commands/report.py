"""legivec report"""

from analysis.report.__main__ import run

__all__ = ["run"]
