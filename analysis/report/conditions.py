"""Conditions in plain words, and what each is compared with."""

from collections.abc import Callable, Iterator, Sequence

from analysis.report.wording import Wording
from study.methods.conditions import CONTROL, LISTS, LOOKUP, MATRIX, MODEL, SHUFFLED, Condition
from study.methods.model_names import ModelName

ENCODER = "encoder"
PAPER_READOUT = "paper"
# These choose among the dictionary's feature words.
DICTIONARY_KINDS = (MODEL, LOOKUP, ENCODER)


def model_of(condition: Condition) -> ModelName | None:
    return ModelName(condition.model) if condition.model in tuple(ModelName) else None


def is_seeded_model(condition: Condition) -> bool:
    model = model_of(condition)
    return condition.kind == MODEL and model is not None and model.seeded


def reads_through_dictionary(condition: Condition) -> bool:
    """Whether the dictionary shaped its lists after training, too."""
    return condition.readout in ("mapped", "blended")


def has_paper_readout(condition: Condition) -> bool:
    return is_seeded_model(condition) and condition.readout == PAPER_READOUT


def own_control(method: Condition, conditions: Sequence[Condition], kind: str = CONTROL) -> Condition | None:
    """The control of this kind that was made for the method, and never one made for other methods only."""
    candidates = [condition for condition in conditions if condition.kind == kind]
    if serving := [control for control in candidates if method.name.casefold() in _served(control)]:
        return min(serving, key=lambda control: len(control.serves))
    # In a bare table, a control is named after one of the methods that share its vocabulary, or after none.
    alike = {c.name.casefold() for c in conditions if c.kind in DICTIONARY_KINDS}
    shares_vocabulary = kind == CONTROL and method.kind in DICTIONARY_KINDS and not method.fingerprint
    shared = [control for control in candidates if shares_vocabulary and alike & _served(control)]
    return next(iter(shared + [control for control in candidates if not control.serves]), None)


def describe(condition: Condition, conditions: Sequence[Condition], _: Wording) -> str:
    """Where a condition's lists came from, as a phrase without a full stop."""
    served = [other for other in conditions if other.name in condition.serves]
    phrases: dict[str, Callable[[], str]] = {
        MODEL: lambda: _model(condition, _),
        LOOKUP: lambda: _("The dictionary's links from the words in the text, with no training"),
        ENCODER: lambda: _encoder(condition, _),
        MATRIX: lambda: _("The largest entries in the text's row of a matrix made outside legivec"),
        LISTS: lambda: _("Lists made outside legivec"),
        CONTROL: lambda: _control(condition, served, _),
        SHUFFLED: lambda: _("The list that {method} gave another text", method=_.names(condition.serves)),
    }
    phrase = phrases[condition.kind]() if condition.kind in phrases else condition.kind
    names_file = condition.kind in (MATRIX, LISTS) and condition.origin
    return _("{name} ({variant})", name=phrase, variant=condition.origin) if names_file else phrase


def f_score_notes(conditions: Sequence[Condition], _: Wording) -> Iterator[str]:
    scores = {condition.name: condition.f_score for condition in conditions if condition.f_score}
    if any(score.same_matrix for score in scores.values()):
        yield _("F is the sentiment score, on the test texts, of the same weights that the lists came from.")
    if others := [name for name, score in scores.items() if not score.same_matrix]:
        yield _(
            "The F of {names} is that of the model's text vectors, and not of the readout that made the "
            "lists.",
            names=_.names(others),
        )


def _served(control: Condition) -> set[str]:
    return {name.casefold() for name in control.serves}


def _model(condition: Condition, _: Wording) -> str:
    model = _model_phrase(condition, _)
    readouts = {
        "centred": _(
            "The largest of the text's own dimensions in {model}, less their training mean", model=model
        ),
        PAPER_READOUT: _(
            "The largest of the text's own dimensions in {model}, raw, as published", model=model
        ),
        "mapped": _(
            "The text's vector in {model}, turned into feature words by a mapping fitted to the dictionary",
            model=model,
        ),
        "blended": _(
            "The dictionary's links from the words in the text, blended with vectors from {model}",
            model=model,
        ),
    }
    other = _("Model {model}, readout {readout}", model=condition.model, readout=condition.readout)
    return readouts.get(condition.readout, other)


def _model_phrase(condition: Condition, _: Wording) -> str:
    if (model := model_of(condition)) is None:
        return condition.model
    architecture = f"PV-{model.architecture.upper()}"
    if model.seeded:
        return _("{model} seeded from the dictionary", model=architecture)
    return _("{model} with a random start", model=architecture)


def _encoder(condition: Condition, _: Wording) -> str:
    phrase = _(
        "The sentence encoder {encoder}, fitted to the dictionary's concepts", encoder=condition.origin
    )
    if condition.model:
        model = _model_phrase(condition, _)
        return _(
            "{encoder}, plus the blend of the dictionary's links with {model}", encoder=phrase, model=model
        )
    return phrase


def _control(control: Condition, served: Sequence[Condition], _: Wording) -> str:
    if served and all(method.kind in DICTIONARY_KINDS for method in served):
        vocabulary = _("the dictionary's feature words")
    elif all(method.kind == MATRIX for method in served):
        vocabulary = _("the names of the dimensions of {methods}", methods=_.names(control.serves))
    else:
        vocabulary = _("the words that {methods} can list", methods=_.names(control.serves))
    if control.vocabulary:
        vocabulary = _("{vocabulary} ({count:,} in all)", vocabulary=vocabulary, count=control.vocabulary)
    return _("Drawn at random from {vocabulary}", vocabulary=vocabulary)
