"""Findings as the points and colours of a chart."""

from itertools import cycle

from analysis.report import charts
from analysis.report.judged import Judged
from analysis.report.wording import Interval
from study.methods.conditions import ConditionName


def colours(judged: Judged) -> dict[str, str]:
    """One colour per condition throughout the report, and grey for the controls."""
    names = [rate.condition for rate in judged.readability] + [rate.condition for rate in judged.by_rank]
    return {
        name: charts.GREY if ConditionName.parse(name).is_control else colour
        for name, colour in zip(dict.fromkeys(names), cycle(charts.COLOURS))
    }


def point(label: str, share: float, interval: Interval, colour: str) -> charts.Point:
    low, high = (None if end is None else 100 * end for end in (interval.low, interval.high))
    return charts.Point(label, 100 * share, low, high, colour)
