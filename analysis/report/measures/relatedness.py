"""Do the words belong to this text? Lift, the Top-k rates behind it, and the lists themselves."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, groupby

import pandas as pd
from scipy.sparse import csr_array

from analysis.report.document import Block, Cell, Dot, Dots, Examples, Figure, Table
from analysis.report.measures.measure import (
    AnalysedRounds,
    Column,
    Record,
    by_columns,
    f_by_group,
    records_of,
)
from analysis.report.measures.rates import TickRate, oriented, table_of_tests, verdict
from analysis.report.wording import NOTHING, ReportWording, percent, shortened, with_interval
from analysis.statistics import words
from analysis.statistics.contrasts import ALPHA
from analysis.statistics.judgments import ALL, combined
from analysis.statistics.lift import lift_differences, lifts_of, uncopied_rates
from analysis.statistics.rates import Rate
from study.methods.conditions import CONTROL, LOOKUP, own_control
from study.records import Collapse, Layout

READABLE, NO_LIFT, UNTESTED = "readable", "no lift found", "untested"
_EXAMPLE_METHODS, _SHOWN_WORDS, _FULL_LENGTH = 2, 10, 10
_MOST_COPIED, _MOST_UNLISTED = 0.5, 0.1


class ListLift(TickRate):
    title = "Lift and Top-k"
    question = "Do the words belong to this text?"
    is_expected = True

    def __init__(self, rounds: AnalysedRounds, rows: pd.DataFrame) -> None:
        super().__init__(rounds, rows)
        self.lifts = {lift.condition: lift for lift in lifts_of(self.tallies, self.top, rounds.conditions)}
        self.lift_contrasts = lift_differences(self.tallies, self.top, rounds.conditions)
        verdicts = {name: READABLE if lift.is_shown else NO_LIFT for name, lift in self.lifts.items()}
        verdicts |= {name: UNTESTED for name in self.ranked_methods if name not in verdicts}
        # By method: the readable ones from the largest lift down, then the others.
        self.verdicts = dict(sorted(verdicts.items(), key=lambda entry: entry[1] != READABLE))

    @cached_property
    def uncopied(self) -> dict[str, Rate]:
        return {rate.condition: rate for rate in uncopied_rates(self.rows, self.top)}

    @cached_property
    def collapses(self) -> dict[str, Collapse]:
        """As frozen with the round or, where nothing was, from the judged lists."""
        if frozen := [own for design in self.rounds.designs if design.facts for own in design.facts.lists]:
            return {own.condition: own.collapse for own in frozen if own.collapse}
        listed = self.rows[self.rows["word"] != ""]
        listed = listed.drop_duplicates(["design_id", "text_id", "condition", "rank"])
        found = {name: _collapse(listed, name) for name in self.ranked_methods if self.list_lengths[name] > 1}
        return {name: collapse for name, collapse in found.items() if collapse}

    @cached_property
    def by_rank(self) -> list[Record]:
        return records_of(words.rates_by(self.rows, ["condition", "rank"]))

    @cached_property
    def by_word(self) -> pd.DataFrame:
        return words.by_word(self.rows)

    @cached_property
    def examples(self) -> list[Record]:
        texts = {key: shown.text for key, shown in self.inputs.shown.items() if shown.text}
        rows = self.rows[~self.rows["text_id"].isin(self.inputs.reported_texts)]
        methods = list(self.verdicts)[:_EXAMPLE_METHODS]
        return [example for name in methods for example in words.extreme_lists(rows, name, self.top, texts)]

    def primary_results(self) -> Record:
        lifts = [
            vars(lift.test)
            | {"rate": lift.rate, "shuffled": lift.shuffled_rate, "verdict": self.verdicts[name]}
            for name, lift in self.lifts.items()
        ]
        return super().primary_results() | {"lifts": lifts, "lift_contrasts": self.lift_contrasts}

    def stored(self) -> Record:
        recognised, unrecognised = words.notable_words(self.by_word)
        return super().stored() | {
            "uncopied": list(self.uncopied.values()),
            "collapses": self.collapses,
            "by_rank": self.by_rank,
            "by_word": records_of(self.by_word),
            "recognised": records_of(recognised),
            "unrecognised": records_of(unrecognised),
            "examples": self.examples,
        }

    def summary(self) -> dict[str, Record]:
        rows: dict[str, Record] = {name: {"rate": self.rates[name].rate} for name in self.verdicts}
        for name, lift in self.lifts.items():
            test = lift.test
            rows[name].update(shuffled=lift.shuffled_rate, lift=test.difference, lift_p=test.p_adjusted)
        for name in rows.keys() & self.uncopied.keys():
            rows[name]["uncopied"] = self.uncopied[name].rate
        return rows

    def file_name(self, name: str) -> str:
        return "readability" if name == "rates" else name

    def statement(self, wording: ReportWording, condition: str) -> str:
        values = {"a": wording.name(condition), "rate": percent(self.rates[condition].rate), "top": self.top}
        return wording("For {a}, {rate}% of the Top-{top} words were judged related", **values)

    def finding(self, wording: ReportWording) -> Iterator[str]:
        readable, without_lift, untested = (
            [name for name, own in self.verdicts.items() if own == kind]
            for kind in (READABLE, NO_LIFT, UNTESTED)
        )
        if not self.lifts:
            yield from self._finding_without_lift(wording)
        elif readable:
            yield self._headline(wording, readable)
            yield wording("Yes, for {names}.", names=wording.names(readable))
        else:
            yield wording("No method was shown to be readable: none has a significant lift.")
        if without_lift:
            tests = [self.lifts[name].test for name in without_lift]
            found = (wording.aside(wording.name(t.a), with_interval(t.difference, t)) for t in tests)
            yield wording(
                "No significant lift was found for {names}, so those words may fit any text.",
                names=wording.series(found),
            )
            yield wording.not_defined(test.undefined for test in tests)
        if self.lifts and untested:
            yield wording(
                "No shuffled lists of {names} were judged, so this round cannot show whether those words "
                "belong to their texts.",
                names=wording.names(untested),
            )
        yield from self._comparisons(wording)

    def _headline(self, wording: ReportWording, readable: list[str]) -> str:
        """The largest lift stands alone only where it was shown to exceed the other readable methods'."""
        lift = self.lifts[readable[0]]
        leads = (oriented(self.lift_contrasts, lift.condition, name) for name in readable[1:])
        beaten = {test.b for test in leads if test and (test.p_adjusted or 1) < ALPHA}
        if len(tied := [name for name in readable if name not in beaten]) > 1:
            return wording(
                "{names} are readable, with lifts of {low} to {high} points in Top-{top}, and none was shown "
                "to lead.",
                names=wording.names(tied),
                low=percent(self.lifts[tied[-1]].test.difference),
                high=percent(lift.test.difference),
                top=self.top,
            )
        return wording(
            "{a} is readable, with a lift of {lift} points ({evidence}): {rate}% of its Top-{top} words were "
            "judged related to their own text, and {shuffled}% to another.",
            a=wording.name(lift.condition),
            lift=percent(lift.test.difference),
            evidence=wording.evidence(lift.test, lift.test.p_adjusted),
            rate=percent(lift.rate),
            top=self.top,
            shuffled=percent(lift.shuffled_rate),
        )

    def _finding_without_lift(self, wording: ReportWording) -> Iterator[str]:
        conditions = {c.name: c for c in self.rounds.conditions if c.name in self.rates}
        best, *others = dict.fromkeys([*self.ranked_methods, *self.rates])
        control = own_control(conditions[best], list(conditions.values()))
        rival = control.name if control and control.name != best else next(iter(others), None)
        limit = wording("Without shuffled lists, this cannot show that the words belong to their texts.")
        yield wording.sentences([self.against(wording, best, rival), limit])
        yield wording(
            "Words that fit anything also beat random ones. To tell them apart, judge each method beside its "
            "own lists on other texts (shuffled:NAME), as a default round does."
        )

    def _comparisons(self, wording: ReportWording) -> Iterator[str]:
        """The first planned pair of methods, then what training added to the dictionary."""
        methods = {method.name: method for method in self.rounds.methods}
        seeded = next((name for name in self.verdicts if methods[name].model.startswith("seeded-")), None)
        lookup = next((name for name in self.verdicts if methods[name].kind == LOOKUP), None)
        tests = self.lift_contrasts if self.lifts else self.contrasts
        planned = [pair for pair in combinations(self.verdicts, 2) if oriented(tests, *pair)]
        pairs = [*planned[:1], *([(seeded, lookup)] if seeded and lookup else [])]
        for a, b in {frozenset(pair): pair for pair in pairs}.values():
            if test := oriented(tests, a, b):
                values = {"a": wording.name(a), "b": wording.name(b), "verdict": verdict(wording, test)}
                if self.lifts:
                    yield wording("The lift of {a} against {b}: {verdict}.", **values)
                else:
                    yield wording("The rate of {a} against {b}: {verdict}.", **values)
        if seeded and lookup and methods[seeded].readout in ("mapped", "blended"):
            yield wording(
                "The readout of {a} uses the dictionary too, so its difference from look-up is not "
                "training's alone.",
                a=wording.name(seeded),
            )
        elif seeded and not lookup and self.rounds.designs:
            yield wording(
                "Look-up was not judged, so these results cannot tell what training added to the dictionary."
            )

    def cautions(self, wording: ReportWording) -> Iterator[str]:
        for condition, collapse in self.collapses.items():
            yield wording(
                "The lists of {a} have collapsed: {same:,} of {texts} get the same top words ({words}), so "
                "they say little about any one text.",
                a=wording.name(condition),
                same=collapse.same,
                texts=wording.texts(collapse.texts),
                words=" / ".join(shortened(word, 24) for word in collapse.words),
            )
        for method in (one for one in self.rounds.methods if one.unlisted > _MOST_UNLISTED):
            yield wording(
                "{a} gives no word to about {share:.0%} of the corpus, so the rates hold for the other texts "
                "only.",
                a=wording.name(method.name),
                share=method.unlisted,
            )
        copied = self.rows[self.rows["rank"] <= self.top].groupby("condition", observed=True)["copied"].mean()
        for name, share in copied[copied > _MOST_COPIED].items():
            if name in self.verdicts:
                yield wording(
                    "{share}% of the top words of {a} stand in the text itself. Any method can copy words, "
                    "so read its uncopied rate too.",
                    a=wording.name(name),
                    share=percent(share),
                )
        yield from super().cautions(wording)

    def result(self, wording: ReportWording) -> Column:
        if not self.lifts:
            return super().result(wording)
        cells = {name: with_interval(lift.test.difference, lift.test) for name, lift in self.lifts.items()}
        return Column(wording("Lift"), cells, wording("Lift: their difference."))

    def columns(self, wording: ReportWording) -> list[Column]:
        verdicts = {name: wording.term(own) for name, own in self.verdicts.items()}
        rates = {name: percent(rate.rate) for name, rate in self.rates.items()}
        shuffled = {name: percent(lift.shuffled_rate) for name, lift in self.lifts.items()}
        uncopied = {name: percent(rate.rate) for name, rate in self.uncopied.items()}
        return [
            Column(wording("Verdict"), verdicts if self.lifts else {}, is_label=True),
            Column(wording("Rate"), rates, wording("Rate: Top-{top} words judged related.", top=self.top)),
            Column(
                wording("Shuffled"), shuffled, wording("Shuffled: the same for its lists on other texts.")
            ),
            *([self.result(wording)] if self.lifts else []),
            Column(wording("Uncopied"), uncopied, wording("Uncopied: the rate of words not in the text.")),
        ]

    def figure(self, wording: ReportWording) -> Figure:
        if not self.lifts:
            return super().figure(wording)
        random = [c.name for c in self.rounds.conditions if c.kind == CONTROL and c.name in self.rates]
        rates, lifts = [], []
        for name in (*self.verdicts, *random):
            label, rate, lift = wording.name(name), self.rates[name].rate, self.lifts.get(name)
            shuffled = lift.shuffled_rate if lift else None
            rates.append(Dot(label, rate, is_control=name in random, baseline=shuffled))
            if lift:
                lifts.append(Dot(label, rate - lift.shuffled_rate, lift.test.low, lift.test.high))
        panels = [
            Dots(wording("Top-{top} words judged related (%)", top=self.top), rates),
            Dots(wording("Lift (points)"), lifts, line=0),
        ]
        caption = wording(
            "Each method's words on their own text (dot) and on other texts (ring), and the gap between "
            "the two, its lift, with 95% intervals."
        )
        return Figure(self.file_name("rates"), caption, panels)

    def blocks(self, wording: ReportWording) -> Iterator[Block]:
        yield self._rates_table(wording)
        if self.lifts:
            named = [([wording.name(name)], lift.test) for name, lift in self.lifts.items()]
            named += [([wording.difference(test.a, test.b)], test) for test in self.lift_contrasts]
            caption = wording("Lifts and their differences (points), with 95% intervals")
            yield table_of_tests(wording, "lifts", caption, wording.each("Method or contrast", "Lift"), named)
        yield from self.contrast_tables(wording)

    def _rates_table(self, wording: ReportWording, is_split: bool = False) -> Table:
        """Split by group, it is the table of the paper that introduced the measure, with its F-scores."""
        scores, rows = {c.name: f_by_group(c) or {} for c in self.rounds.conditions}, []
        place = {name: number for number, name in enumerate(self.verdicts)}
        reported = [rate for rate in self.all_rates if self.reaches(rate.condition, rate.top)]
        reported.sort(key=lambda rate: place.get(rate.condition, len(place)))
        for (name, group), rates in groupby(reported, lambda rate: (rate.condition, rate.group)):
            cells: dict[int, Cell] = {rate.top: with_interval(rate.rate, rate) for rate in rates}
            figures, f = [cells.get(top, NOTHING) for top in self.tops], percent(scores[name].get(group))
            if is_split:
                rows.append([wording.name(name), wording.term(group), *figures, f])
            elif group == ALL:
                rows.append([wording.name(name), *figures])
        records = [vars(rate) | {"f_score": scores[rate.condition].get(rate.group)} for rate in reported]
        header = [wording("Condition"), *(f"Top-{top}" for top in self.tops)]
        caption = wording("Words judged related (%), with 95% intervals")
        if is_split:
            header = [header[0], wording("Texts"), *header[1:], "F"]
            note = wording("Texts are split by predicted polarity.")
            return Table("readability-by-group", caption, header, rows, records, 2, note)
        note = ""
        if len(short := self.lengths[self.lengths < self.tops[-1]]):
            note = wording(
                "Some lists of {names} are shorter than {top} words; a rate is over the words shown.",
                names=wording.names(short.index.unique("condition")),
                top=self.tops[-1],
            )
        return Table("readability", caption, header, rows, records, note=note)

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        if len(self.tallies.groups) > 1:
            yield self._rates_table(wording, is_split=True)
        if tests := [test for test in self.reported_contrasts if test.top != self.top]:
            named = [([f"Top-{test.top}", wording.difference(test.a, test.b)], test) for test in tests]
            header = wording.each("Measure", "Contrast", "Difference")
            caption = wording("The planned differences at the other values of k (points)")
            yield table_of_tests(wording, "contrasts-other-tops", caption, header, named)
        yield from super().appendix(wording)
        yield from self._by_rank_and_word(wording)
        for (name, kind), lists in by_columns(self.examples, "condition", "kind").items():
            best, worst = wording.each("Best lists of {a}", "Worst lists of {a}")
            yield Examples((best if kind == "best" else worst).format(a=wording.name(name)), lists)
        for design in self.rounds.designs[-1:]:
            if design.facts and (pairs := design.facts.overlaps):
                rows = [[wording.name(p.first), wording.name(p.second), percent(p.share)] for p in pairs]
                caption = wording("Words that two methods both give a text")
                header = wording.each("Condition", "Other condition", "Shared (%)")
                note = wording("Methods that share most of their words cannot differ much in readability.")
                yield Table("list-overlap", caption, header, rows, pairs, 2, note)

    def _by_rank_and_word(self, wording: ReportWording) -> Iterator[Block]:
        ranks = sorted({row["rank"] for row in self.by_rank})[:_FULL_LENGTH]
        rates = {(row["condition"], row["rank"]): row["rate"] for row in self.by_rank}
        if len(ranks) > 1:
            rows = [[wording.name(a), *(percent(rates.get((a, k))) for k in ranks)] for a in self.rates]
            caption, heading = wording.each("Words judged related (%), by rank", "Condition")
            yield Table("ranks", caption, [heading, *map(str, ranks)], rows, self.by_rank)
        if self.by_word["word"].nunique() > 1:
            records, rows = records_of(self.by_word.sort_values("texts", ascending=False, kind="stable")), []
            for name in self.verdicts:
                for row in [row for row in records if row["condition"] == name][:_SHOWN_WORDS]:
                    figures = percent(row["share"]), percent(row["rate"]), f"{row['judgments']:,}"
                    rows.append([wording.name(name), row["word"], *figures])
            caption = wording("The words that each condition lists most often")
            header = wording.each("Condition", "Word", "In lists (%)", "Judged related (%)", "Judgments")
            note = wording(
                "A word in most lists is a hub: it says little about any one text. The CSV file has every "
                "word."
            )
            yield Table("words", caption, header, rows, records, 2, note)

    def methods(self, wording: ReportWording) -> Iterator[str]:
        for design in self.rounds.designs[-1:]:
            yield wording("A text was drawn only if every method gave it a word.")
            if design.layout is Layout.POOLED:
                yield wording(
                    "In the pooled layout a screen showed a text with all conditions' words, once each and "
                    "in random order; a tick counted for every list that held the word."
                )
                continue
            yield wording(
                "A screen showed one text and one condition's words, in random order and without condition "
                "or rank."
            )
            conditions = (condition for one in self.rounds.designs for condition in one.conditions)
            lengths = [length for c in conditions for length in (c.shortest, c.longest) if length]
            if lengths and min(lengths) < max(*lengths, design.settings.get("words", _FULL_LENGTH)):
                yield wording(
                    "Each text's lists were cut to its shortest ({lengths} words), so that length did not "
                    "reveal the condition.",
                    lengths="–".join(map(str, sorted({min(lengths), max(lengths)}))),
                )
        yield wording("Top-k is how often judges found a list's first k words related.")
        if self.lifts:
            yield wording(
                "Lift, the primary measure, is a method's Top-{top} less that of its lists on other texts. A "
                "method is called readable if its lift is significantly above zero.",
                top=self.top,
            )
        else:
            yield wording("{measure} is the primary measure.", measure=self.rate_name(wording))
        if not all(lift.test.planned for lift in self.lifts.values()):
            yield wording("Lifts that were not among the planned tests were corrected among themselves.")


def _collapse(listed: pd.DataFrame, condition: str) -> Collapse | None:
    """`listed` has a row for each word of every judged list."""
    from study.design.diagnostics import find_collapse

    vocabulary, own = listed["word"].cat.remove_unused_categories(), listed["condition"] == condition
    if not own.any():
        return None
    rows = combined(listed[own], ["design_id", "text_id"])
    cells = 1 / listed["rank"][own].to_numpy(float), (rows, vocabulary[own].cat.codes.to_numpy())
    weights = csr_array(cells, shape=(rows.max() + 1, len(vocabulary.cat.categories)))
    return find_collapse(weights, vocabulary.cat.categories.tolist())
