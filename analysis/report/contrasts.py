"""The tests between conditions."""

from collections.abc import Iterator

from analysis.report import charts
from analysis.report.document import Block, Cell, Figure, Table
from analysis.report.drawing import colours, point
from analysis.report.judged import Judged
from analysis.report.measures import measure_of
from analysis.report.wording import NOTHING, Wording, decimal, p_value, percent, with_interval
from analysis.statistics.contrasts import Contrast

_MAX_DRAWN_CONTRASTS = 15


def blocks(judged: Judged, _: Wording) -> Iterator[Block]:
    tests = [test for test in judged.primary_contrasts if test.difference is not None]
    if len(judged.methods_and_controls) > 1:
        yield _own_controls_table(judged, _)
    if 0 < len(tests) <= _MAX_DRAWN_CONTRASTS:
        yield _figure(judged, tests, _)
    if judged.contrasts:
        yield table(judged, _)
    if judged.bootstrap:
        yield _bootstrap_table(judged, _)


def _own_controls_table(judged: Judged, _: Wording) -> Table:
    rates = {rate.condition: percent(rate.rate) for rate in judged.primary_rates}
    tests = [judged.contrast(method.name, control.name) for method, control in judged.methods_and_controls]
    rows: list[list[Cell]] = [
        [
            *(_.name(test.a), _.name(test.b), rates[test.a], rates[test.b]),
            *(with_interval(test.difference, test), p_value(test.p_adjusted)),
        ]
        for test in tests
    ]
    measure = measure_of(judged).name(judged.primary_top, _)
    note = _("Some vocabularies fit more texts by chance, so each control draws on its method's own.")
    return Table(
        "own-controls",
        _.marked(judged.source, _("Each method against its own control: {measure} (%)", measure=measure)),
        [_("Method"), _("Control"), _("Its rate"), _("Control's rate"), _("Difference"), _("Holm p")],
        rows,
        judged.records(tests),
        labels=2,
        note=_.sentences([note if judged.rounds else "", _.not_defined(tests)]),
        main=len({test.b for test in tests}) > 1,
    )


def _figure(judged: Judged, tests: list[Contrast], _: Wording) -> Figure:
    colour = colours(judged)
    points = [
        point(_.pair(test), test.difference, test, colour[test.a])
        for test in tests
        if test.difference is not None
    ]
    axis = _("Difference in {measure} (points)", measure=measure_of(judged).name(judged.primary_top, _))
    caption = _(
        "Differences between conditions, with 95% intervals that are not adjusted for multiple tests."
    )
    svg = charts.difference_chart(points, axis, _.mark(judged.source))
    return Figure("contrasts", _.marked(judged.source, caption), svg)


def table(judged: Judged, _: Wording) -> Table:
    measure = measure_of(judged)
    tests = [
        test for test in judged.contrasts if all(judged.reaches(name, test.top) for name in (test.a, test.b))
    ]
    tests.sort(key=lambda test: test.top != judged.primary_top)
    rows: list[list[Cell]] = []
    for test in tests:
        spread = [percent(test.se), decimal(test.df, 1).removesuffix(".0")]
        p = [_("not defined"), NOTHING] if test.undefined else [p_value(test.p), p_value(test.p_adjusted)]
        rows.append(
            [measure.name(test.top, _), _.pair(test), with_interval(test.difference, test), *spread, *p]
        )
    notes = [_("{measure} is the primary measure.", measure=measure.name(judged.primary_top, _))]
    if not all(test.few_workers for test in tests):
        notes.append(_("Standard errors are clustered by worker and by {unit}.", unit=measure.unit(_)))
    if any(test.few_workers for test in tests):
        notes.append(
            _(
                "With fewer than ten workers, errors are clustered by {unit} and hold for these judges only.",
                unit=measure.unit(_),
            )
        )
    notes.append(_("Holm's correction runs across the contrasts of one measure."))
    notes += [_("The intervals are not adjusted."), _.not_defined(tests)]
    return Table(
        "contrasts",
        _.marked(judged.source, _("Differences between conditions (points), with 95% intervals")),
        [_("Measure"), _("Contrast"), _("Difference"), _("SE"), _("df"), "p", _("Holm p")],
        rows,
        judged.records(tests),
        labels=2,
        note=_.sentences(notes),
        main=True,
    )


def _bootstrap_table(judged: Judged, _: Wording) -> Table:
    measure = measure_of(judged)
    tests = {_.pair(test): test for test in judged.primary_contrasts}
    rows: list[list[Cell]] = []
    for drawn in judged.bootstrap:
        test = tests[_.pair(drawn)]
        resampled = with_interval(test.difference, drawn)
        rows.append(
            [
                _.pair(test),
                with_interval(test.difference, test),
                percent(test.se),
                resampled,
                percent(drawn.se),
                percent(drawn.least_squares_se),
            ]
        )
    return Table(
        "bootstrap",
        _.marked(
            judged.source,
            _(
                "Cross-checks of the difference in {measure} (points)",
                measure=measure.name(judged.primary_top, _),
            ),
        ),
        [_("Contrast"), _("Clustered"), _("SE"), _("Bootstrap"), _("SE"), _("OLS SE")],
        rows,
        judged.records(judged.bootstrap),
        note=_.sentences(
            [
                _(
                    "The bootstrap resamples by worker and by {unit} (by {unit} alone under ten "
                    "workers), and tends to run wide.",
                    unit=measure.unit(_),
                ),
                _("OLS SE is statsmodels' two-way clustered standard error, without our corrections."),
            ]
        ),
        folded=True,
    )
