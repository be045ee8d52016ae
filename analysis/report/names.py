"""The names under which conditions and models are shown."""

from collections.abc import Iterable, Mapping

from analysis.report.wording import Wording
from study.errors import UserError, listed
from study.methods.conditions import CONTROL, LOOKUP, SHUFFLED, ConditionName
from study.methods.model_names import ModelName


def parse_names(options: Iterable[str]) -> dict[str, str]:
    """From the values of --name."""
    names = {}
    for option in options:
        condition, _, shown = (part.strip() for part in option.partition("="))
        if not (condition and shown):
            raise UserError(f"--name takes CONDITION=NAME, such as seeded-dbow=Ours, and not {option[:40]}.")
        names[condition] = shown
    return names


def check_names(names: Mapping[str, str], conditions: Iterable[str]) -> None:
    """Two conditions under one name would share a row in every figure."""
    owners: dict[str, str] = {}
    for condition in conditions:
        shown = names.get(condition, condition)
        if not shown.strip():
            raise UserError(f"The display name of {condition} is empty. Give it one, or remove the entry.")
        if owners.setdefault(shown, condition) != condition:
            both = listed([owners[shown], condition])
            raise UserError(f"{both} would both be shown as {shown[:40]}. Give them different display names.")


def paper_names(chosen: Mapping[str, str], conditions: Iterable[str], _: Wording) -> dict[str, str]:
    """The user's display names, and words in place of the other built-in ids. A paper's reader types none."""
    words: dict[str, str] = {
        **{str(model): _model_in_words(model, _) for model in ModelName},
        "seeded-both": _("Seeded, both joined"),
        "random-both": _("Random, both joined"),
        "tfidf": "tf-idf",
        "encoder": _("Encoder"),
        LOOKUP: _("Look-up"),
        CONTROL: _("Control"),
        SHUFFLED: _("Shuffled"),
    }

    def in_words(condition: str) -> str:
        name = ConditionName.parse(condition)
        if condition in chosen or name.round or name.base not in words:
            return chosen.get(condition, condition)
        base = chosen.get(name.base, words[name.base])
        return _("{name} ({variant})", name=base, variant=in_words(name.variant)) if name.variant else base

    names = {condition: in_words(condition) for condition in (*words, *conditions)}
    is_ambiguous = len(set(names.values())) < len(names)
    return dict(chosen) if is_ambiguous else names


def _model_in_words(model: ModelName, _: Wording) -> str:
    architecture = f"PV-{model.architecture.upper()}"
    return (
        _("Seeded {model}", model=architecture) if model.seeded else _("Random {model}", model=architecture)
    )
