"""The result, in the sentences that the report opens with."""

from collections.abc import Iterator

from analysis.report.conditions import is_seeded_model, own_control, reads_through_dictionary
from analysis.report.judged import Judged
from analysis.report.measures import measure_of
from analysis.report.wording import Wording, p_clause, percent
from analysis.statistics.contrasts import ALPHA, Contrast
from study.methods.conditions import CONTROL, LOOKUP, SHUFFLED, Condition

_MOST_FURTHER_METHODS = 3


def result_sentences(judged: Judged, _: Wording) -> Iterator[str]:
    """The best method against its own control, then its other rivals, then what training added."""
    rates = {rate.condition: rate for rate in judged.primary_rates}
    conditions = judged.ranked_conditions
    best, rate = conditions[0], rates[conditions[0].name]
    controls = [own_control(best, conditions, kind) for kind in (CONTROL, SHUFFLED)]
    runner_up = next((other for other in conditions[1:] if not other.is_control), None)
    rivals = [rival for rival in (*controls, runner_up) if rival and rival != best] or conditions[1:2]
    if rivals:
        yield _.marked(judged.source, _against(judged, best, rivals[0], _))
    else:
        statement = measure_of(judged).statement(judged, best.name, percent(rate.rate), _)
        low, high = percent(rate.low), percent(rate.high)
        headline = _("{statement} (95% interval {low} to {high}).", statement=statement, low=low, high=high)
        yield _.marked(judged.source, headline)
    for rival in rivals[1:]:
        if not (rival.kind == LOOKUP and is_seeded_model(best)):
            yield _(
                "Comparing {a} with {b} ({other}%): {verdict}.",
                a=_.name(best.name),
                b=_.name(rival.name),
                other=percent(rates[rival.name].rate),
                verdict=_verdict(judged.contrast(best.name, rival.name), _),
            )
    # A method with a vocabulary of its own has another level of chance, which the comparisons above ignore.
    mentioned = [controls[0]]
    for method, control in judged.methods_and_controls:
        if control not in mentioned and len(mentioned) <= _MOST_FURTHER_METHODS:
            mentioned.append(control)
            yield _against(judged, method, control, _)
    yield _.sentences(_over_lookup(judged, _))
    tests = [test for test in judged.primary_contrasts if best.name in (test.a, test.b)]
    if any(test.few_workers for test in tests) or (not rivals and rate.few_workers):
        yield _("With fewer than ten workers, the result holds for these judges only.")


def _against(judged: Judged, method: Condition, rival: Condition, _: Wording) -> str:
    rates = {rate.condition: percent(rate.rate) for rate in judged.primary_rates}
    return _(
        "{statement}, against {other}% for {b}: {verdict}.",
        statement=measure_of(judged).statement(judged, method.name, rates[method.name], _),
        b=_.name(rival.name),
        other=rates[rival.name],
        verdict=_verdict(judged.contrast(method.name, rival.name), _),
    )


def _over_lookup(judged: Judged, _: Wording) -> Iterator[str]:
    """The dictionary alone already gives readable lists, so only a gain over it is training's."""
    conditions = judged.ranked_conditions
    models = [condition for condition in conditions if is_seeded_model(condition)]
    lookup = next((condition for condition in conditions if condition.kind == LOOKUP), None)
    if lookup is None:
        if models and judged.rounds:
            yield measure_of(judged).without_lookup(_)
        return
    rate = next(percent(rate.rate) for rate in judged.primary_rates if rate.condition == lookup.name)
    if models:
        yield _("Look-up alone reached {rate}%.", rate=rate)
    for model in models:
        test, a = judged.contrast(model.name, lookup.name), _.name(model.name)
        if test.p_adjusted is None or test.difference is None:
            yield _("With {a}, {verdict}.", a=a, verdict=_verdict(test, _))
            continue
        if reads_through_dictionary(model):
            yield _(
                "The readout of {a} uses the dictionary too, so its difference from look-up is not "
                "training's alone: {verdict}.",
                a=a,
                verdict=_verdict(test, _),
            )
            continue
        values = {"a": a, "evidence": _evidence(test, _)}
        if test.p_adjusted >= ALPHA:
            yield _(
                "With {a}, training added nothing significant ({points} points; {evidence}).",
                points=percent(test.difference),
                **values,
            )
        elif test.difference > 0:
            yield _(
                "With {a}, training added {points} points to that ({evidence}).",
                points=percent(test.difference),
                **values,
            )
        else:
            yield _(
                "With {a}, training took {points} points from that ({evidence}).",
                points=percent(-test.difference),
                **values,
            )


def _verdict(test: Contrast, _: Wording) -> str:
    if test.p_adjusted is None:
        return _("the test is not defined, as {reason}", reason=_.term(str(test.undefined)))
    values = {"difference": percent(test.difference), "evidence": _evidence(test, _)}
    if test.p_adjusted < ALPHA:
        return _("a significant difference of {difference} points ({evidence})", **values)
    return _("no significant difference ({difference} points; {evidence})", **values)


def _evidence(test: Contrast, _: Wording) -> str:
    low, high, p = percent(test.low), percent(test.high), p_clause(test.p_adjusted)
    return _("95% interval {low} to {high}; Holm {p}", low=low, high=high, p=p)
