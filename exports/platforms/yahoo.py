"""Yahoo! Crowdsourcing: rows under the header of the template that the requester downloads."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from exports.escaping import (
    fit_encoding,
    in_quotes,
    to_full_width,
    truncate,
    with_numbers,
    without_emoji,
    without_markup,
)
from exports.options import UploadEncoding
from exports.platforms.platform import Platform
from exports.receiving.results import Results, ResultsFile
from exports.sending import Bundle
from study.errors import UserError, listed
from study.records import Item
from study.tables import column_key
from study.tables.decoding import read_text
from study.text.language import Language

_ID, _FLAG = "設問ID(半角英数字20文字以内)", "チェック設問有無(0:無 1:有)"
_LABEL, _CHECKBOXES, _RADIO = "ラベル", "チェックボックス", "ラジオボタン"
_MAX_QUESTION = 10_000
# @ parts choices and ## breaks a line, so a # must not touch another, or a break.
_RESERVED = re.compile(r"@|(?<=[#\n])#|#(?=[#\n])")


class Yahoo(Platform):
    name = "yahoo"
    export_options = ("template", "encoding")

    def export(self, bundle: Bundle) -> None:
        kind = _RADIO if bundle.one_choice else _CHECKBOXES
        header = _header(bundle, kind)
        labels, answer = _fields(header, _LABEL), _fields(header, kind)[0]
        labels = [place for place in labels if place < answer] or labels
        fit = partial(_fit, encoding=bundle.options.encoding)
        question, none = (
            fit(label).replace("\n", " ") for label in (bundle.wording.question, bundle.wording.none)
        )

        def line(item: Item) -> str:
            shown = bundle.shown(item, fit)
            choices = [*with_numbers(shown.words), *([] if bundle.one_choice else [none])]
            cells = [shown.id, "0", *[""] * (len(header) - 2)]
            cells[answer], cells[labels[0]] = "@".join(choices).replace("\n", " "), question
            room = _MAX_QUESTION - sum(map(len, cells)) - len("##「」")
            if room < 1:
                raise UserError(
                    f"An item's words alone exceed Yahoo's {_MAX_QUESTION:,} characters. Use shorter lists."
                )
            text = shown.text.replace("\n", "##")
            if len(text) > room:
                bundle.changed_texts.add(item.text_id)
            text = in_quotes(truncate(text, room), bundle.language)
            place = labels[:2][-1]
            cells[place] = f"{cells[place]}##{text}" if cells[place] else text
            return "\t".join(cells) + "\r\n"

        bundle.add_batches("tsv", line, ("\t".join(header) + "\r\n", "", ""), rows=10_500)
        bundle.facts |= {"kind": kind, "has_template": bundle.options.template is not None}
        if bundle.options.template is None:
            bundle.notes.append(
                f"The header is that of two labels and one {kind}. For another, pass --template."
            )

    def recognises(self, file: ResultsFile) -> bool:
        return file.has(_ID) or file.has("設問ID")

    def read(self, file: ResultsFile) -> Results:
        return replace(super().read(file), spellings=_spellings)


def _fit(text: str, encoding: str) -> str:
    text = to_full_width(without_emoji(without_markup(text)), _RESERVED)
    return fit_encoding(text.replace('"', "”").replace("\t", " "), encoding)


def _spellings(word: str) -> Sequence[str]:
    return [_fit(word, encoding).replace("\n", " ") for encoding in UploadEncoding]


def _header(bundle: Bundle, kind: str) -> list[str]:
    path = bundle.options.template
    if path is None:
        return [_ID, _FLAG, "チェック設問の解答(F03用)", f"F01:{_LABEL}", f"F02:{_LABEL}", f"F03:{kind}"]
    first = next(iter(read_text(path, Language.JA).strip().splitlines()), "")
    header = [cell.strip('"') for cell in first.split("\t")]
    if len(header) < 2 or not (header[0].startswith("設問ID") and header[1].startswith("チェック設問有無")):
        raise UserError(f"{path} is not a Yahoo template: its first line must start with {_ID} and a tab.")
    if not _fields(header, _LABEL) or len(_fields(header, kind)) != 1:
        raise UserError(
            f"{path} needs a {_LABEL} field and exactly one {kind} field (found: {listed(header[2:])}). "
            "Change the task's layout and download the template again."
        )
    if fit_encoding(first, bundle.options.encoding) != first:
        raise UserError(f"The header of {path} cannot be written in {bundle.options.encoding}.")
    return header


def _fields(header: list[str], kind: str) -> list[int]:
    return [place for place, name in enumerate(header) if re.match(rf"f\d+:{kind}", column_key(name))]
