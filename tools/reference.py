"""Write docs/settings.md and docs/commands.md from the settings' descriptions and the commands' help."""

import json
from collections.abc import Iterator
from pathlib import Path

from typer import Context
from typer.main import get_command

from legivec.cli import make_app
from study.settings import Settings
from study.settings.sections import Section
from study.text.language import Language

DOCS = Path(__file__).parent.parent / "docs"


def pages() -> dict[str, str]:
    return {"settings.md": "\n".join(_settings()), "commands.md": "\n".join(_commands())}


def _settings() -> Iterator[str]:
    yield "# Settings\n"
    yield "All of a study's settings are in its `study.toml`, where these notes stand as comments.\n"
    settings = Settings(language=Language.EN)
    yield from _table(settings)
    for name, value in settings:
        if isinstance(value, Section):
            yield f"## [{name}]\n\n{_cell(type(value).__doc__)}\n"
            yield from _table(value)


def _table(section: Section) -> Iterator[str]:
    yield "| Setting | Default | Meaning |\n|---|---|---|"
    for name, value in section.model_dump(mode="json").items():
        field = type(section).model_fields[name]
        if not isinstance(value, dict):
            default = "" if value is None or field.is_required() else f"`{json.dumps(value)}`"
            yield f"| `{name}` | {default} | {_cell(field.description)} |"
    yield ""


def _commands() -> Iterator[str]:
    yield "# Commands\n"
    yield "Data goes to stdout and messages to stderr, in UTF-8. A user's mistake exits with status 2.\n"
    for name, command in get_command(make_app()).commands.items():  # type: ignore[attr-defined]
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        options = [parameter for parameter in command.params if parameter not in arguments]
        usage = " ".join(["legivec", name, *(part.metavar or part.name.upper() for part in arguments)])
        yield f"## {name}\n\n`{usage}`: {_cell(command.help)}\n"
        if options:
            yield "| Option | Meaning |\n|---|---|"
            for option in options:
                form, meaning = option.get_help_record(Context(command))
                yield f"| `{_cell(form)}` | {_cell(meaning)} |"
            yield ""


def _cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


if __name__ == "__main__":
    for page, content in pages().items():
        (DOCS / page).write_text(content, encoding="utf-8", newline="\n")
