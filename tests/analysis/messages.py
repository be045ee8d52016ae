"""The English sentences that the report translates, found in its source."""

import ast

from babel.messages.extract import extract_from_dir

from analysis.report.measures import MEASURES
from analysis.report.measures.rates import TickRate
from analysis.report.public import PLATFORMS
from analysis.report.sections import SECTIONS
from analysis.report.wording import TERMS
from templates import ROOT


def _nodes(*patterns):
    paths = sorted(path for pattern in patterns for path in ROOT.parent.glob(pattern))
    return [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def _strings(nodes):
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def report_messages():
    """Each with its plural, or None."""
    messages = {}
    for call in (node for node in _nodes("analysis/report/**/*.py") if isinstance(node, ast.Call)):
        name, strings = getattr(call.func, "attr", getattr(call.func, "id", "")), _strings(call.args)
        if name in ("wording", "self", "each"):
            messages |= dict.fromkeys(strings)
        elif name in ("count", "ngettext") and strings:
            messages[strings[0]] = strings[1]
    measures = TickRate, *MEASURES.values()
    messages |= dict.fromkeys(part.title for part in (*measures, *SECTIONS))
    messages |= dict.fromkeys(measure.question for measure in measures)
    templates = [("*.html", "jinja2"), ("*.md", "jinja2")]
    found = extract_from_dir(ROOT / "report", templates, keywords={"_": None, "wording": None})
    messages |= dict.fromkeys(entry[2] for entry in found)
    return messages | dict.fromkeys(
        [*sorted(map(str, TERMS)), *(PLATFORMS[way] for way in ("web", "lab", "csv"))]
    )


def described_elsewhere():
    """What methods and training settings say of themselves: phrases that are no docstring or error."""
    found = []
    for node in _nodes(
        "embeddings/methods/*.py",
        "embeddings/readouts/*.py",
        "study/design/**/*.py",
        "study/settings/train.py",
    ):
        names = [getattr(node, "arg", None), getattr(node, "name", None)]
        names += [getattr(target, "id", "") for target in getattr(node, "targets", ())]
        is_setting = (
            isinstance(node, ast.keyword) and _strings([node.value]) and node.value.value.endswith(".")
        )
        if "departures" in names:
            found += _strings(inner for part in node.body[1:] for inner in ast.walk(part))
        elif any("description" in (name or "").lower() for name in names) and not is_setting:
            found += [text for text in _strings(ast.walk(node)) if " " in text and not text.endswith(".")]
    return found
