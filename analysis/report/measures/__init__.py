"""What each task's judgments measure. A task that is not listed here is reported by its share of ticks."""

from analysis.report.measures.fit import NameFit
from analysis.report.measures.intrusion import Precision
from analysis.report.measures.measure import Measure
from analysis.report.measures.relatedness import ListLift

# By the task's name, in the order of the report.
MEASURES: dict[str, type[Measure]] = {"relatedness": ListLift, "fit": NameFit, "intrusion": Precision}
