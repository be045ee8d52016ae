"""The tests between conditions."""

from collections.abc import Iterator

from analysis.report import charts
from analysis.report.document import Block, Cell, Figure, Table
from analysis.report.findings import Findings
from analysis.report.sections.judged import colours, file_name, point, primary_contrasts
from analysis.report.wording import NOTHING, Wording, decimal, p_value, pair, percent, with_interval

_MAX_DRAWN_CONTRASTS = 15


def blocks(findings: Findings, _: Wording) -> Iterator[Block]:
    tests = [test for test in primary_contrasts(findings) if test["difference"] is not None]
    if 0 < len(tests) <= _MAX_DRAWN_CONTRASTS:
        yield _figure(findings, tests, _)
    if findings["contrasts"]:
        yield table(findings, _)
    if findings["bootstrap"]:
        yield _bootstrap_table(findings, _)


def _figure(judged: Findings, tests: list[dict], _: Wording) -> Figure:
    colour = colours(judged)
    points = [point(pair(test), test, "difference", colour[test["a"]]) for test in tests]
    axis = _("Difference in Top-{top} (points)", top=judged["primary_top"])
    caption = _(
        "Differences between conditions, with 95% intervals that are not adjusted for multiple tests."
    )
    svg = charts.difference_chart(points, axis, _.mark(judged["source"]))
    return Figure("contrasts", _.marked(judged["source"], caption), svg)


def table(judged: Findings, _: Wording) -> Table:
    tests = [test for test in judged["contrasts"] if test["top"] in judged["tops"]]
    tests.sort(key=lambda test: test["top"] != judged["primary_top"])
    rows: list[list[Cell]] = []
    for test in tests:
        spread = [percent(test["se"]), decimal(test["df"], 1).removesuffix(".0")]
        p = (
            [_("not defined"), NOTHING]
            if test["undefined"]
            else [p_value(test["p"]), p_value(test["p_adjusted"])]
        )
        rows.append([f"Top-{test['top']}", pair(test), with_interval(test, "difference"), *spread, *p])
    notes = [_("Top-{top} is the primary measure.", top=judged["primary_top"])]
    if not all(test["these_judges"] for test in tests):
        notes.append(_("Standard errors are clustered by worker and by text."))
    if any(test["these_judges"] for test in tests):
        notes.append(
            _("With fewer than ten workers, errors are clustered by text and hold for these judges only.")
        )
    notes.append(_("Holm's correction runs across the contrasts at one k."))
    notes += [_("The intervals are not adjusted."), _.not_defined(tests)]
    return Table(
        file_name("contrasts", judged),
        _.marked(judged["source"], _("Differences between conditions (points), with 95% intervals")),
        [_("Measure"), _("Contrast"), _("Difference"), _("SE"), _("df"), "p", _("Holm p")],
        rows,
        judged["contrasts"],
        labels=2,
        note=_.sentences(notes),
        main=True,
    )


def _bootstrap_table(judged: Findings, _: Wording) -> Table:
    tests = {pair(test): test for test in primary_contrasts(judged)}
    rows: list[list[Cell]] = []
    for drawn in judged["bootstrap"]:
        test = tests[pair(drawn)]
        resampled = with_interval(test | drawn, "difference")
        rows.append(
            [
                pair(test),
                with_interval(test, "difference"),
                percent(test["se"]),
                resampled,
                percent(drawn["se"]),
            ]
        )
    return Table(
        "bootstrap",
        _.marked(judged["source"], _("Cross-check of Top-{top} by the bootstrap", top=judged["primary_top"])),
        [_("Contrast"), _("Clustered"), _("SE"), _("Bootstrap"), _("SE")],
        rows,
        judged["bootstrap"],
        note=_(
            "Workers and texts are resampled (texts alone under ten workers). This bootstrap tends to run "
            "wide."
        ),
        folded=True,
    )
