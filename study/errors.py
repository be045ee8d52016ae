"""The one error that users are meant to see."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

_Choice = TypeVar("_Choice", bound=StrEnum)


class UserError(ValueError):
    """Something the user can put right. The message names the cause and the fix.

    >>> try:
    ...     legivec.Study("nowhere")
    ... except legivec.UserError as error:
    ...     print(error)
    nowhere is not a study ...
    """


def listed(values: Iterable[object], most: int = 12) -> str:
    """Values for a message, cut short so that a wide or wrong file cannot flood the terminal."""
    shown = [str(value)[:40] for value in values]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def plural(number: int, noun: str) -> str:
    """For a message: 1 text, 1,200 texts."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def choice(kind: type[_Choice], option: str, name: str) -> _Choice:
    """The member that a user named."""
    if name not in list(kind):
        raise UserError(f"There is no {option} {name}. Choose one of: {listed(kind)}.")
    return kind(name)
