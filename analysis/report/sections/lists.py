"""The lists themselves, as `design` showed them before anyone judged: examples, variety and overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd
from scipy.sparse import csr_array

from analysis.report.document import Block, Paragraph, Table
from analysis.report.findings import Findings
from analysis.report.inputs import ReportInputs
from analysis.report.judged import Judged
from analysis.report.rows import record
from analysis.report.section import Section
from analysis.report.wording import Wording, percent
from analysis.statistics.columns import combined
from study.design.diagnostics import find_collapse
from study.records import DIAGNOSED_TOP, Collapse, RoundFacts

_LONGEST_EXAMPLE, _LONGEST_WORD = 600, 24


@dataclass(frozen=True)
class Lists(Section):
    name = "lists"

    collapses: dict[str, Collapse]  # by condition

    @classmethod
    def find(cls, inputs: ReportInputs, findings: Findings) -> Self:
        judged = findings.judged
        frozen = [facts for design in judged.rounds if design.facts for facts in design.facts.lists]
        if frozen:
            return cls({facts.condition: facts.collapse for facts in frozen if facts.collapse})
        return cls(dict(_collapses_in(inputs.counted_rows(judged.source, judged.round_ids), judged)))

    def title(self, _: Wording) -> str:
        return _("The lists")

    def cautions(self, findings: Findings, _: Wording) -> Iterator[str]:
        for condition, collapse in self.collapses.items():
            yield _(
                "The lists of {a} have collapsed: {same:,} of {texts} get the same top words ({words}), so "
                "they say little about any one text.",
                a=_.name(condition),
                same=collapse.same,
                texts=_.texts(collapse.texts),
                words=_listed([_cut(word, _LONGEST_WORD) for word in collapse.words], _),
            )

    def blocks(self, findings: Findings, _: Wording) -> Iterator[Block]:
        yield from map(Paragraph, self.cautions(findings, _))
        if not findings.judged.rounds or not (facts := (design := findings.judged.rounds[-1]).facts):
            return
        top = min(DIAGNOSED_TOP, max(condition.longest for condition in design.conditions) or DIAGNOSED_TOP)
        yield Paragraph(
            _(
                "These figures describe the first {top} words of each list for the {texts} of round {round}. "
                "They were fixed before anyone judged.",
                top=top,
                texts=_.texts(facts.texts),
                round=design.id,
            )
        )
        if facts.example_text:
            yield _example_table(facts, _)
        yield _variety_table(facts, _)
        if facts.overlaps:
            yield _overlap_table(facts, _)


def _collapses_in(table: pd.DataFrame, judged: Judged) -> Iterator[tuple[str, Collapse]]:
    """From the judgments, for a bare table or a round that was frozen without its diagnostics."""
    listed = table[table["word"] != ""].drop_duplicates(["design_id", "text_id", "condition", "rank"])
    words = listed["word"].cat.remove_unused_categories()
    for condition in judged.ranked_conditions:
        own = listed["condition"] == condition.name
        if own.any() and not condition.is_control and judged.list_lengths[condition.name] > 1:
            rows = combined(listed[own], ["design_id", "text_id"])
            cells = 1 / listed["rank"][own].to_numpy(float), (rows, words[own].cat.codes.to_numpy())
            weights = csr_array(cells, shape=(rows.max() + 1, len(words.cat.categories)))
            if collapse := find_collapse(weights, words.cat.categories.tolist()):
                yield condition.name, collapse


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _listed(words: Sequence[str], _: Wording) -> str:
    """Labels may be whole sentences, with commas of their own."""
    return " / ".join(words) if set(",、") & set("".join(words)) else _.series(words)


def _example_table(facts: RoundFacts, _: Wording) -> Table:
    return Table(
        "list-examples",
        _("Each condition's list for one text"),
        [_("Condition"), _("Words, the strongest first")],
        [[_.name(own.condition), _listed(own.example, _)] for own in facts.lists],
        [
            {"text_id": facts.example_text_id, "condition": own.condition, "rank": rank, "word": word}
            for own in facts.lists
            for rank, word in enumerate(own.example, 1)
        ],
        labels=2,
        note=_("The text: “{text}”", text=_cut(facts.example_text, _LONGEST_EXAMPLE)),
    )


def _variety_table(facts: RoundFacts, _: Wording) -> Table:
    rows = [
        [
            *(_.name(own.condition), own.commonest_word, percent(own.commonest_share)),
            *(f"{own.distinct_lists:,}", f"{own.distinct_words:,}", percent(own.repeats_text)),
        ]
        for own in facts.lists
    ]
    return Table(
        "list-variety",
        _("How varied the lists are, and how often they only repeat the text"),
        [
            *(_("Condition"), _("Commonest word"), _("In lists (%)")),
            *(_("Different lists"), _("Different words"), _("Repeat the text (%)")),
        ],
        rows,
        [record(own, collapse=own.collapse is not None) for own in facts.lists],
        labels=2,
        note=_("A word that the text itself uses is easily judged related, and tells a reader nothing new."),
    )


def _overlap_table(facts: RoundFacts, _: Wording) -> Table:
    return Table(
        "list-overlap",
        _("Words that two methods both give a text"),
        [_("Condition"), _("Other condition"), _("Shared (%)")],
        [[_.name(pair.first), _.name(pair.second), percent(pair.share)] for pair in facts.overlaps],
        list(map(record, facts.overlaps)),
        labels=2,
        note=_("Methods that share most of their words cannot differ much in readability."),
    )
