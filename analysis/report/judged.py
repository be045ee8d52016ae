"""The findings about one source's judgments in one group of matching rounds."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median_high
from typing import Any

import pandas as pd

from analysis.report.conditions import own_control
from analysis.report.inputs import ReportInputs
from analysis.report.rows import record, typed_rows
from analysis.statistics import words
from analysis.statistics.agreement import Agreement, word_agreement
from analysis.statistics.bootstrap import Resampled, two_way_bootstrap
from analysis.statistics.contrasts import Contrast, contrasts_of
from analysis.statistics.dimensions import ChanceTest, DimensionRate, chance_tests, dimension_rates
from analysis.statistics.judgments import ALL, repeat_sightings
from analysis.statistics.rates import Rate, rates_of
from analysis.statistics.rounds import RoundIds
from analysis.statistics.tallies import PRIMARY_TOP, TOPS, Tallies
from study.methods.conditions import LOOKUP, Condition, ConditionName
from study.records import NEGATIVE, POSITIVE, Design, Source
from study.tasks import TASKS
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import Subject

_EXAMPLE_CONDITIONS = 2


@dataclass(frozen=True)
class Sample:
    workers: int
    texts: int
    judgments: int
    rounds: int
    repeat_sightings: int


@dataclass(frozen=True)
class JudgedCondition(Condition):
    round: int | None = None  # the latest that had it; a bare table knows none
    f_scores: dict[str, float] | None = None  # `f_score` by group of texts


@dataclass(frozen=True)
class RankRate:
    condition: str
    rank: int
    rate: float
    judgments: int


@dataclass(frozen=True)
class WordRate:
    condition: str
    word: str
    rate: float
    judgments: int
    texts: int
    share: float  # of the condition's texts that list the word


@dataclass(frozen=True)
class NotableWord:
    word: str
    judgments: int
    lists: int
    rate: float


@dataclass(frozen=True)
class Exclusion:
    reason: str
    workers: int
    judgments: int


@dataclass(frozen=True)
class AlternativeResults:
    """The primary results under one choice of the rows that count."""

    rows: str
    readability: list[Rate]
    contrasts: list[Contrast]


@dataclass(frozen=True)
class NumberedWorker:
    number: int
    answers: int
    skipped: int
    checks: int
    checks_failed: int
    checks_skipped: int
    median_seconds: float | None
    tick_rate: float | None
    failed_checks: bool
    too_fast: bool
    many_skips: bool
    flags: str
    counted: bool


@dataclass(frozen=True)
class Judged:
    source: Source
    task: str
    round_ids: RoundIds
    tops: list[int]
    primary_top: int
    list_lengths: dict[str, int]
    sample: Sample
    conditions: list[JudgedCondition]
    rounds: list[Design]
    agreement: Agreement
    readability: list[Rate]
    contrasts: list[Contrast]
    bootstrap: list[Resampled]
    by_rank: list[RankRate]
    by_word: list[WordRate]
    recognised: list[NotableWord]
    unrecognised: list[NotableWord]
    examples: list[words.ExampleList]
    exclusions: list[Exclusion]
    sensitivity: list[AlternativeResults]
    workers: list[NumberedWorker]
    against_chance: list[ChanceTest]
    by_dimension: list[DimensionRate]

    @property
    def primary_rates(self) -> list[Rate]:
        return [rate for rate in self.readability if (rate.group, rate.top) == (ALL, self.primary_top)]

    @property
    def primary_contrasts(self) -> list[Contrast]:
        return [test for test in self.contrasts if test.top == self.primary_top]

    @property
    def ranked_conditions(self) -> list[Condition]:
        """Those with a primary rate, from the highest down, with look-up and the controls last."""
        conditions = {condition.name: condition for condition in self.conditions}

        def place(rate: Rate) -> tuple[bool, bool, float]:
            condition = conditions[rate.condition]
            return condition.is_control, condition.kind == LOOKUP, -rate.rate

        return [conditions[rate.condition] for rate in sorted(self.primary_rates, key=place)]

    @property
    def methods_and_controls(self) -> list[tuple[Condition, Condition]]:
        conditions = self.ranked_conditions
        methods = (condition for condition in conditions if not condition.is_control)
        return [(method, control) for method in methods if (control := own_control(method, conditions))]

    def reaches(self, condition: str, top: int) -> bool:
        """Whether Top-k is reported, and the condition's lists are long enough to be called that."""
        return top in self.tops and self.list_lengths.get(condition, 0) >= top

    def contrast(self, a: str, b: str) -> Contrast:
        """The primary test of `a` minus `b`."""
        test = next(test for test in self.primary_contrasts if {test.a, test.b} == {a, b})
        if test.a == a:
            return test
        difference, low, high = (None if v is None else -v for v in (test.difference, test.high, test.low))
        return replace(test, a=a, b=b, difference=difference, low=low, high=high)

    def records(self, rows: Iterable[object]) -> list[dict[str, Any]]:
        """Rows for a file, each marked with who judged."""
        return [record(row, source=self.source) for row in rows]


def find_judged(inputs: ReportInputs, source: Source, round_ids: RoundIds) -> Judged:
    of_source = inputs.judgments[inputs.judgments["source"] == source]
    in_rounds, counts = of_source["design_id"].isin(round_ids), of_source["excluded"] == 0
    given, table = of_source[in_rounds], of_source[in_rounds & counts]
    # Whoever only skipped, or only voted, has no judgment to place them by, and is shown with every round.
    elsewhere = set(of_source["worker"][~in_rounds].unique()) - set(given["worker"].unique())
    quality = inputs.quality[(inputs.quality["source"] == source) & ~inputs.quality["worker"].isin(elsewhere)]
    # Before any judgment, the latest round is described.
    designs = [design for design in inputs.designs if str(design.id) in round_ids] or inputs.designs[-1:]
    tasks = [*given["task"].head(1), *(design.task.name for design in designs), RELATEDNESS.name]
    task, tallies = TASKS[tasks[0]], Tallies(table)
    lengths = _list_lengths(table)
    conditions = list(_conditions(designs, tallies.conditions))
    tops, primary = _tops(lengths.values() or [1], conditions)
    stored_tops = sorted({*TOPS, *tops})
    by_word = words.by_word(table)
    recognised, unrecognised = words.notable_words(by_word)
    contrasts = [contrast for top in stored_tops for contrast in contrasts_of(tallies, top)]
    tested = {(test.a, test.b, test.top) for test in contrasts if not test.undefined}
    resampled = two_way_bootstrap(tallies, primary, inputs.settings.resamples, inputs.settings.seed)
    shown_words = {key: screen.words for key, screen in inputs.screens.items()}
    return Judged(
        source=source,
        task=task.name,
        round_ids=round_ids,
        tops=tops,
        primary_top=primary,
        list_lengths=lengths,
        sample=Sample(
            workers=table["worker"].nunique(),
            texts=table["text_id"].nunique(),
            judgments=len(table),
            rounds=table["design_id"].nunique(),
            repeat_sightings=repeat_sightings(of_source[counts])
            - repeat_sightings(of_source[counts & ~in_rounds]),
        ),
        conditions=conditions,
        rounds=designs,
        agreement=word_agreement(table),
        readability=rates_of(tallies, stored_tops),
        contrasts=contrasts,
        bootstrap=[drawn for drawn in resampled if (drawn.a, drawn.b, drawn.top) in tested],
        by_rank=typed_rows(RankRate, words.by_rank(table)),
        by_word=typed_rows(WordRate, by_word),
        recognised=typed_rows(NotableWord, recognised),
        unrecognised=typed_rows(NotableWord, unrecognised),
        examples=_examples(inputs, table, tallies, primary) if task.subject is Subject.WORD_LISTS else [],
        exclusions=_exclusions(given),
        sensitivity=_sensitivity(given, table, quality, tallies, primary),
        workers=_numbered_workers(quality, table, inputs.votes),
        against_chance=chance_tests(tallies, task.chance) if task.chance else [],
        by_dimension=dimension_rates(table, shown_words) if task.subject is Subject.DIMENSIONS else [],
    )


def _exclusions(given: pd.DataFrame) -> list[Exclusion]:
    by_reason = given[given["excluded"] == 1].groupby("reason", observed=True)
    counts = by_reason.agg(workers=("worker", "nunique"), judgments=("worker", "size"))
    return typed_rows(Exclusion, counts.reset_index())


def _sensitivity(
    given: pd.DataFrame, table: pd.DataFrame, quality: pd.DataFrame, tallies: Tallies, top: int
) -> list[AlternativeResults]:
    """The primary results under each other choice of rows that differs from the reported one."""
    flagged = quality.loc[quality["flags"] != "", "worker"]
    choices = {"no exclusions": given, "without flagged workers": table[~table["worker"].isin(flagged)]}
    others = {name: Tallies(rows) for name, rows in choices.items() if len(rows) != len(table)}
    results = []
    for name, chosen in ({"as reported": tallies} | others).items() if others else ():
        order = [c for c in dict.fromkeys(tallies.conditions + chosen.conditions) if c in chosen.conditions]
        results.append(
            AlternativeResults(name, rates_of(chosen, [top], [ALL]), contrasts_of(chosen, top, order))
        )
    return results


def _numbered_workers(
    quality: pd.DataFrame, table: pd.DataFrame, votes: pd.DataFrame | None
) -> list[NumberedWorker]:
    """Workers by number, in an order that owes nothing to their names."""
    counted = {*table["worker"].unique(), *(() if votes is None else votes["worker"].unique())}
    rows = quality.assign(counted=quality["worker"].isin(counted)).drop(columns="worker")
    rows = rows.sort_values(["answers", *rows.columns.drop("answers")], ascending=False)
    return typed_rows(NumberedWorker, rows.assign(number=range(1, len(rows) + 1)))


def _examples(
    inputs: ReportInputs, table: pd.DataFrame, tallies: Tallies, top: int
) -> list[words.ExampleList]:
    methods = [name for name in tallies.conditions if not ConditionName.parse(name).is_control][
        :_EXAMPLE_CONDITIONS
    ]
    texts = {key: screen.text for key, screen in inputs.screens.items() if screen.text}
    table = table[~table["text_id"].isin(inputs.reported_texts)]
    return [example for name in methods for example in words.extreme_lists(table, name, top, texts)]


def _conditions(designs: Sequence[Design], names: Sequence[str]) -> Iterator[JudgedCondition]:
    """As the latest round froze them. Of a bare table's, only the names tell anything."""
    for condition in designs[-1].conditions if designs else ():
        score = condition.f_score
        scores = {POSITIVE: score.positive, NEGATIVE: score.negative, ALL: score.mean} if score else None
        yield JudgedCondition(**record(condition), round=designs[-1].id, f_scores=scores)
    frozen = {condition.name for design in designs[-1:] for condition in design.conditions}
    yield from (JudgedCondition(**record(Condition.named(name))) for name in names if name not in frozen)


def _list_lengths(table: pd.DataFrame) -> dict[str, int]:
    """The length of each condition's median list."""
    lengths = table.groupby(["condition", "design_id", "text_id"], observed=True)["rank"].max()
    return {name: median_high(own.tolist()) for name, own in lengths.groupby("condition", observed=True)}


def _tops(lengths: Collection[int], conditions: Iterable[Condition]) -> tuple[list[int], int]:
    """The values of k to report, and the primary one, which is never more than a list holds."""
    primary = min(PRIMARY_TOP, *lengths, *(condition.capped_top(PRIMARY_TOP) for condition in conditions))
    deepest = min(max(TOPS), max(lengths))
    return sorted({primary, deepest, *(top for top in TOPS if top < deepest)}), primary
