"""The methods text for all of a study's rounds, and the settings and software behind the figures.

What legivec cannot know stands in square brackets.
"""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib import metadata

from babel import Locale

from analysis.report import public
from analysis.report.document import Block, Paragraph, Table
from analysis.report.findings import Findings, ReportSection
from analysis.report.measures.measure import AnalysedRounds, Measure, Record, records_of
from analysis.report.wording import ReportWording, cite, decimal
from analysis.statistics.clustering import MIN_WORKERS
from study.folder.results import Result
from study.methods.conditions import CONTROL, DICTIONARY_KINDS, ENCODER, LOOKUP, MODEL, SHUFFLED, Condition
from study.methods.model_names import Preset
from study.records import NEGATIVE, NEUTRAL, POSITIVE, Design, Source, grouped
from study.settings.train import RecordedSettings
from study.text.language import Language

_BUNDLED, _MOST_LABELS = "bundled", 8
_CURRENT = 0  # in place of a round's number
_LIBRARIES = ("legivec", "numpy", "scipy", "pandas", "scikit-learn", "gensim", "numba", "matplotlib")


def methods_text(findings: Findings, wording: ReportWording) -> Iterator[Paragraph]:
    text = _MethodsText(findings, wording)
    parts: list[tuple[str, Iterable[str]]] = []
    if facts := findings.inputs.facts:
        headings = wording.each("Corpus", "Models", "Conditions")
        parts += zip(headings, (text.corpus(facts), text.models(facts), text.conditions()), strict=True)
    for measure in sorted(text.judged, key=lambda measure: [d.id for d in measure.rounds.designs]):
        parts.append((rounds_heading(wording, measure.rounds), text.rounds(measure)))
    parts += [(wording("Recruitment"), text.workers()), (wording("Statistics"), text.statistics())]
    return (Paragraph(wording.sentences(sentences), heading) for heading, sentences in parts)


def rounds_heading(wording: ReportWording, rounds: AnalysedRounds) -> str:
    remarks = [
        wording.term(rounds.task.name),
        wording("pilot") if rounds.is_pilot else "",
        wording.mark(rounds.source).lower(),
    ]
    name = wording.rounds(rounds.round_ids) if any(rounds.round_ids) else wording("Judgments")
    return wording.aside(name, wording.series(filter(None, remarks)))


def _by_rounds(wording: ReportWording, sentences: Mapping[int, Iterable[str]]) -> str:
    """What is said of each round: once if it is the same for all, and otherwise after the rounds' names."""
    alike = grouped((wording.sentences(own), round_) for round_, own in sentences.items())
    named = (part for text, rounds in alike.items() if text for part in (f"{wording.rounds(rounds)}:", text))
    return wording.sentences(named if len(alike) > 1 else alike)


class _MethodsText:
    """Each public method gives the sentences of one paragraph."""

    def __init__(self, findings: Findings, wording: ReportWording) -> None:
        self.inputs, self.wording = findings.inputs, wording
        self.judged = [measure for measure in findings.measures if len(measure.rounds.given)]
        self._every = [measure.rounds for measure in findings.measures]
        self._conditions = [condition for rounds in self._every for condition in rounds.conditions]
        self._above: list[str] = []

    def _procedures(self, every: Iterable[AnalysedRounds]) -> list[public.Procedure]:
        ids, facts = {design.id for rounds in every for design in rounds.designs}, self.inputs.facts
        return [each for each in facts.procedures if each.round in ids] if facts else []

    def corpus(self, facts: public.StudyFacts) -> Iterator[str]:
        wording, corpus, code = self.wording, facts.corpus, Language(facts.language)
        language = Locale(wording.language).languages.get(code.base, code)
        yield wording(
            "The corpus holds {texts} in {language}.", texts=wording.texts(corpus.texts), language=language
        )
        if facts.model_written:
            yield wording("The texts and their labels are model-written.")
        else:
            yield wording("[Name its source, its period and its terms of use.]")
        if common := list(corpus.labels.items())[:_MOST_LABELS]:
            labels = wording.series(wording.aside(wording.term(label), f"{n:,}") for label, n in common)
            yield wording("Its commonest labels are {labels}.", labels=labels)
        else:
            yield wording("It has no labels.")
        yield wording(
            "It was split once, before any training, into {train:,} training, {dev:,} development and "
            "{test:,} test texts.",
            **{split: corpus.splits.get(split, 0) for split in ("train", "dev", "test")},
        )
        if corpus.copies:
            yield wording(
                "Copies of another text ({count:,}) stayed in the split of their original.",
                count=corpus.copies,
            )
        if len(votes := self.inputs.votes):
            yield wording(
                "{rounds}: {workers} gave {votes:,} sentiment votes on {texts}.",
                rounds=wording.rounds(sorted(set(map(int, votes["design_id"])))),
                workers=wording.workers(votes["worker"].nunique()),
                votes=len(votes),
                texts=wording.texts(votes["text_id"].nunique()),
            )

    def models(self, facts: public.StudyFacts) -> Iterator[str]:
        """The models that were judged, as each round froze them. Before any round, the current ones."""
        wording = self.wording
        designs = sorted((design for rounds in self._every for design in rounds.designs), key=lambda d: d.id)
        trainings = {d.id: d.facts.training for d in designs if d.facts and d.facts.training}
        has_models = any(condition.model for condition in self._conditions)
        if not trainings and facts.training and (has_models or not self._conditions):
            trainings = {_CURRENT: facts.training}
        using = [condition for condition in self._conditions if condition.kind in DICTIONARY_KINDS]
        names = {c.origin for c in using if c.kind in (MODEL, LOOKUP) and c.origin}
        names |= {training["dictionary"] for training in trainings.values()}
        if using or trainings:
            yield wording(
                "A dictionary links core words to feature words, which name the dimensions {keshi}.",
                keshi=cite("keshi2018"),
            )
            if any(name.startswith(_BUNDLED) for name in names):
                yield wording(
                    "It is the one bundled with legivec, whose links are model-written or automatically "
                    "derived, and not the dictionary of that paper."
                )
            if names != {_BUNDLED}:
                yield wording("[Say how the dictionary, or the words added to it, were made.]")
        yield _by_rounds(wording, {key: self._training(own, facts.corpus) for key, own in trainings.items()})
        if _CURRENT in trainings and has_models:
            yield wording(
                "[These are the study's current models. Check that the judged ones were trained alike.]"
            )
        if encoders := sorted({c.origin for c in self._conditions if c.kind == ENCODER}):
            yield wording(
                "Texts were encoded by the sentence encoder {encoder} {reimers}.",
                encoder=wording.series(encoders),
                reimers=cite("reimers2019"),
            )

    def _training(self, training: Record, corpus: public.CorpusFacts) -> Iterator[str]:
        wording = self.wording
        yield wording(
            "PV-DBOW and PV-DM {le} were each trained from two starts: random vectors, and seed vectors "
            "retrofitted to the dictionary {faruqui}.",
            le=cite("le2014"),
            faruqui=cite("faruqui2015"),
        )
        yield wording(
            "Training used {texts} ({tokens:,} tokens) and no test text, with {dimensions:,} dimensions, "
            "{epochs} epochs, a window of {window}, {negatives} negative samples, a minimum count of "
            "{min_count} and seed {seed}.",
            texts=wording.texts(training["training_texts"]),
            tokens=training["training_tokens"],
            dimensions=training["dimensions"],
            **training["settings"],
        )
        if training["training_texts"] > corpus.splits.get("train", 0) + corpus.splits.get("dev", 0):
            yield wording(
                "These are the training and development texts, and unlabelled ones from outside the "
                "corpus. [Name their source.]"
            )
        if training["settings"]["preset"] == Preset.PAPER:
            yield wording("The other settings were those published for the method.")
        else:
            yield wording(
                "The other settings were legivec's automatic ones, which depart from the published method."
            )
        settings = RecordedSettings.model_construct(**training["settings"])
        yield from (wording(sentence, bias=settings.bias) for sentence in settings.departures())

    def conditions(self) -> Iterator[str]:
        """Conditions that came about alike share a sentence. A name with two meanings gets its rounds."""
        wording, ids = self.wording, defaultdict[tuple[str, str], set[int]](set)
        for rounds in self._every:
            for condition in rounds.conditions:
                ids[self._origin(condition), condition.name] |= {design.id for design in rounds.designs}
        meanings, named = Counter(name for _, name in ids), defaultdict(list)
        for (origin, name), own in ids.items():
            when = wording.rounds(sorted(own)) if meanings[name] > 1 else ""
            named[origin].append(wording.aside(wording.name(name), when))
        return (origin.replace("{names}", wording.series(own)) for origin, own in named.items())

    def _origin(self, condition: Condition) -> str:
        """With {names} left to fill in. Rounds of formats 1 and 2 have no `description`."""
        wording = self.wording
        if condition.kind == SHUFFLED:
            return wording("Each list of {names} was one that its method gave another text.", names="{names}")
        if condition.kind == CONTROL:
            return wording(
                "The words of {names} were drawn at random from those of {methods}.",
                names="{names}",
                methods=wording.aside(wording.names(condition.serves), condition.vocabulary or ""),
            )
        if phrase := wording.translated(condition.description) if condition.description else "":
            phrase = (phrase[0].lower() + phrase[1:]).replace("{model}", wording.model(condition.model))
            phrase = phrase.replace("{origin}", condition.origin)
        elif condition.kind == MODEL:
            phrase = wording(
                "the readout {readout} of {model}", model=condition.model, readout=condition.readout
            )
        else:
            phrase = wording.aside(condition.kind, condition.origin)
        return wording("The words of {names} came from {phrase}.", names="{names}", phrase=phrase)

    def rounds(self, measure: Measure) -> Iterator[str]:
        wording, rounds = self.wording, measure.rounds
        procedures = self._procedures([rounds])
        if set(rounds.round_ids) & set(map(str, self.inputs.settings.pilot_rounds)):
            yield wording("It was set apart as a pilot after its design.")
        each = list(zip(rounds.designs, procedures, strict=False))
        passages = [
            wording.sentences(self._sampling(rounds, procedures)),
            wording.sentences(measure.methods(wording) if measure.is_measured else ()),
            _by_rounds(wording, {d.id: self._instructions(rounds.source, d, own) for d, own in each}),
            _by_rounds(wording, {d.id: self._workload(rounds.source, d, own) for d, own in each}),
        ]
        # A passage is left out only whole, and only where the paragraph just above had the same.
        yield from (passage for passage in passages if passage not in self._above)
        self._above = passages
        if rounds.source is Source.MODEL:
            yield from self._model_judges(rounds, procedures)
        yield wording("We analysed {judgments} by {workers} on {texts}.", **rounds.sizes(wording))
        if (alpha := rounds.agreement.alpha) is not None:
            work = cite("krippendorff2004")
            yield wording("Krippendorff's alpha {work} was {alpha}.", work=work, alpha=decimal(alpha))
        if rounds.source is not Source.MODEL:
            yield from self._screening(rounds)
        counts = (f"{wording.term(row['reason'])} ({row['judgments']:,})" for row in rounds.exclusions)
        if reasons := wording.series(counts):
            yield wording("Judgments were left out for these reasons: {reasons}.", reasons=reasons)
        else:
            yield wording("No judgment was excluded.")

    def _sampling(self, rounds: AnalysedRounds, procedures: list[public.Procedure]) -> Iterator[str]:
        wording, splits, predicted = self.wording, Counter[str](), Counter[str]()
        for group in (group for each in procedures for group in each.sample):
            splits[group.split] += group.texts
            predicted[group.polarity] += group.texts
        if not splits:
            return
        if splits["test"] == splits.total():
            yield wording("We drew {texts} from the test split.", texts=wording.texts(splits.total()))
        else:
            names = {"train": wording("training"), "dev": wording("development"), "test": wording("test")}
            sizes = (wording.aside(name, f"{splits[key]:,}") for key, name in names.items() if splits[key])
            yield wording("We drew texts from these splits: {splits}.", splits=wording.series(sizes))
        if len(procedures) > 1:
            yield wording("A text that two of these rounds used counts twice.")
        if any(method.model for method in rounds.methods) and 2 * splits["test"] < splits.total():
            yield wording("Most judged texts are therefore texts that the models were trained on.")
        if predicted[POSITIVE] + predicted[NEGATIVE]:
            yield wording(
                "The draw was balanced by predicted polarity as far as possible: {positive:,} positive and "
                "{negative:,} negative.",
                positive=predicted[POSITIVE],
                negative=predicted[NEGATIVE],
            )
            groups = (group for each in procedures for group in each.sample if group.polarity != NEUTRAL)
            if others := sum(group.texts for group in groups if group.label not in ("", POSITIVE, NEGATIVE)):
                yield wording("In the corpus, {count:,} of them are labelled as neither.", count=others)
        masks = {design.settings.get("mask") for design in rounds.designs}
        name = wording.rounds(rounds.round_ids)
        if masks == {True}:
            yield wording("Handles, URLs and e-mail addresses were masked ({rounds}).", rounds=name)
        elif False in masks:
            unmasked = wording.rounds([d.id for d in rounds.designs if d.settings.get("mask") is False])
            yield wording("Handles, URLs and e-mail addresses were not masked ({rounds}).", rounds=unmasked)

    def _instructions(self, source: Source, design: Design, procedure: public.Procedure) -> Iterator[str]:
        wording = self.wording
        if source is Source.MODEL and {judge.kind for judge in procedure.model_judges} == {ENCODER}:
            return  # an encoder reads none
        if procedure.instructions:
            yield wording("The question was “{question}”", question=procedure.question)
            yield wording("The instructions read: “{instructions}”", instructions=procedure.instructions)
        else:
            yield wording("[Quote the question and the instructions, which you reworded.]")
        if design.definitions:
            yield wording("Judges could read a definition of each word that had one.")

    def _workload(self, source: Source, design: Design, procedure: public.Procedure) -> Iterator[str]:
        wording = self.wording
        if source is not Source.HUMAN:
            return
        yield wording(
            "Each screen was planned for {judges}, and a worker for up to {screens:,} screens.",
            judges=wording.workers(design.judges),
            screens=design.screens_per_worker,
        )
        if procedure.practice_items and {"web", "lab", "prolific"} & set(procedure.platforms):
            yield wording("Workers in the app began with practice screens that gave feedback.")
        yield wording("Attention checks planned for each worker: {count}.", count=design.checks_per_worker)

    def _screening(self, rounds: AnalysedRounds) -> Iterator[str]:
        wording, flagged, sittings = self.wording, rounds.flagged, rounds.sittings
        if repeats := rounds.sample.repeat_sightings:
            yield wording(
                "Times that a worker met a text again, on another screen: {count:,}.", count=repeats
            )
        if len(flagged):
            yield wording(
                "Flagged for failed checks, speed or skipping: {workers} ({counted:,} kept in the analysis).",
                workers=wording.workers(flagged["worker"].nunique()),
                counted=flagged["worker"][flagged["counted"] > 0].nunique(),
            )
        elif sittings["checks"].any() or sittings["median_seconds"].notna().any():
            yield wording("No worker was flagged.")
        else:
            yield wording("No attention checks or times are recorded, so workers were not screened.")
        if len(skipping := sittings[sittings["checks_skipped"] > 0]):
            yield wording(
                "Skipped attention checks: {count:,}, by {workers}.",
                count=skipping["checks_skipped"].sum(),
                workers=wording.workers(skipping["worker"].nunique()),
            )

    def _model_judges(self, rounds: AnalysedRounds, procedures: list[public.Procedure]) -> Iterator[str]:
        wording = self.wording
        for judge in {judge.name: judge for each in procedures for judge in each.model_judges}.values():
            if judge.kind == ENCODER:
                yield wording(
                    "The model {model} ticked words by their similarity to the text.", model=judge.model
                )
                continue
            yield wording(
                "The language model {model} answered one screen per request, with the settings {settings}. "
                "It saw what a person sees, and a screen without a valid reply gave no judgment.",
                model=judge.model,
                settings=wording.series(f"{name} = {value}" for name, value in judge.settings.items()),
            )
            if refused := judge.observations.get("unsupported"):
                yield wording("The server did not apply {settings}.", settings=wording.series(refused))
            if versions := wording.series(judge.observations.get("model_versions") or ()):
                yield wording("The server named its version as {versions}.", versions=versions)
            given, missing = wording.each("Its prompt is given with the settings.", "[Quote its prompt.]")
            yield given if judge.prompt else missing
        if rounds.sample.workers > 1:
            yield wording("The model judges' answers are pooled, each model counting as one worker.")

    def workers(self) -> Iterator[str]:
        wording, rules = self.wording, self.inputs.settings
        procedures = self._procedures(m.rounds for m in self.judged if m.rounds.source is Source.HUMAN)
        if not procedures:
            return
        platforms = sorted({platform for each in procedures for platform in each.platforms})
        ways = dict.fromkeys(public.PLATFORMS.get(name, public.PLATFORMS["csv"]) for name in platforms)
        yield wording("Workers took part through {ways}.", ways=wording.series(wording.each(*ways)))
        yield wording("[Say who could take part, how they consented, and which ethics review applied.]")
        medians = (each.median_minutes for each in procedures)
        if minutes := " / ".join(decimal(median, 1) for median in medians if median is not None):
            yield wording("The median worker spent {minutes} minutes on a round's screens.", minutes=minutes)
        if rules.pay:
            yield wording("The pay was {pay}.", pay=rules.pay.rstrip(".。"))
        else:
            yield wording("[State the pay, or set it as pay under report in study.toml.]")
        yield wording(
            "A worker was flagged for failing at least {share:.0%} of their checks, for a median under "
            "{seconds:g} seconds a screen, or for skipping most screens.",
            share=rules.failed_checks,
            seconds=rules.min_seconds,
        )
        if not (rules.exclude_failed_checks or rules.exclude_too_fast):
            yield wording("A flag alone excluded nobody.")
        if skips := sum(each.skips for each in procedures):
            yield wording("Skipped screens ({count:,}) gave no judgment.", count=skips)
        if reported := sum(each.reported_texts for each in procedures):
            yield wording(
                "Judges reported {texts} as offensive; we quote none of them.", texts=wording.texts(reported)
            )

    def statistics(self) -> Iterator[str]:
        wording, workers = self.wording, [measure.rounds.sample.workers for measure in self.judged]
        if not any(workers):
            return
        yield wording(
            "Variances were clustered by worker and by text or dimension {cameron}, and floored at the "
            "larger one-way variance. Tests use t on the clusters' degrees of freedom, and a rate's "
            "interval is Wilson's {wilson} on its effective sample size.",
            cameron=cite("cameron2011"),
            wilson=cite("wilson1927"),
        )
        if min(workers) < MIN_WORKERS:
            yield wording(
                "Where fewer than ten judged, they were taken as fixed, and results hold for them only."
            )
        yield wording(
            "Holm's method {holm} corrected the planned contrasts of each measure together, and the "
            "differences between lifts apart from those; intervals were not adjusted.",
            holm=cite("holm1979"),
        )
        if len(self.judged) > 1:
            yield wording(
                "Rounds that differ in task, layout, conditions or kind of judge were analysed apart."
            )
        yield wording("The analysis used legivec {version}.", version=metadata.version("legivec"))


class Provenance(ReportSection):
    name = "provenance"
    title = "Settings and software"

    @cached_property
    def versions(self) -> dict[str, str]:
        installed = {name: one.version for name in _LIBRARIES for one in metadata.distributions(name=name)}
        return {"python": platform.python_version()} | installed

    def stored(self) -> Record:
        rules = {"report": self.inputs.settings.model_dump(mode="json")}
        settings = (self.inputs.facts.settings if self.inputs.facts else {}) | public.public_settings(rules)
        training = records_of(self.inputs.results.get(Result.TRAINING))
        return {"settings": settings, "training": training, "versions": self.versions}

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        stored, facts = self.stored(), self.inputs.facts
        procedures = facts.procedures if facts else ()
        if judges := [judge for each in procedures for judge in each.model_judges if judge.prompt]:
            caption, *header = wording.each("The prompts of the model judges", "Model", "Round", "Prompt")
            rows = [[judge.name, str(judge.design_id), judge.prompt] for judge in judges]
            yield Table("prompts", caption, header, rows, judges, labels=3)
        groups = {wording.rounds([design.id]): design.settings for design in self.inputs.designs}
        for row in stored["training"]:
            groups.setdefault(row["model"], {})[row["setting"]] = row["value"]  # type: ignore[index]
        groups |= {"[report]": stored["settings"]["report"], wording("Software"): self.versions}
        records, rows = [], []
        for name, own in groups.items():
            records += [{"table": name, "setting": key, "value": value} for key, value in own.items()]
            rows += [[name, wording.series(f"{key} = {value}" for key, value in own.items())]] if own else []
        caption = wording("The settings of each round, of the current models and of this report")
        yield Table("settings", caption, wording.each("Of", "Settings"), rows, records, labels=2)
