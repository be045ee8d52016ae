"""The part of the methods text that only a study knows. What it cannot know stands in square brackets."""

from collections import Counter
from collections.abc import Callable, Iterator

from babel import Locale

from analysis.report.conditions import DICTIONARY_KINDS, ENCODER, model_of
from analysis.report.document import Paragraph
from analysis.report.findings import Findings
from analysis.report.measures import measure_of
from analysis.report.references import cite
from analysis.report.study_facts import Procedure, StudyFacts
from analysis.report.wording import Wording, decimal
from study.folder.training_facts import TrainingFacts
from study.methods.conditions import LOOKUP, MODEL
from study.methods.model_names import Preset
from study.records import NEGATIVE, NEUTRAL, POSITIVE, SampledTexts, Source
from study.store.sessions import Channel
from study.text.language import Language

_BUNDLED = "bundled"
_MOST_LABELS = 8
_BRANDS = {
    "prolific": "Prolific",
    "labelstudio": "Label Studio",
    "toloka": "Toloka",
    "yahoo": "Yahoo! Crowdsourcing",
    "crowdworks": "CrowdWorks",
    "lancers": "Lancers",
    "turkle": "Turkle / Mechanical Turk",
}


def study_methods(findings: Findings, _: Wording) -> Iterator[Paragraph]:
    if findings.study is None:
        return
    text = _MethodsText(findings, findings.study, _)
    parts: dict[str, Callable[[], Iterator[str]]] = {
        _("Corpus"): text.corpus,
        _("Dictionary"): text.dictionary,
        _("Models"): text.models,
        _("Conditions"): text.conditions,
        _("Sampling"): text.sampling,
        _("Task"): text.task,
        _("Checks"): text.checks,
        _("Recruitment and pay"): text.recruitment,
        _("Model judges"): text.model_judges,
    }
    for heading, sentences in parts.items():
        yield Paragraph(_.sentences(sentences()), heading)


class _MethodsText:
    """Each public method gives the sentences of one paragraph, about the leading rounds."""

    def __init__(self, findings: Findings, study: StudyFacts, _: Wording) -> None:
        self._findings, self._judged, self._study, self._wording = findings, findings.judged, study, _
        rounds = {design.id for design in self._judged.rounds}
        self._procedures: list[Procedure] = [each for each in study.procedures if each.round in rounds]
        self._by_people = self._judged.source is Source.HUMAN and bool(self._judged.sample.judgments)
        frozen = [design.facts.training for design in self._judged.rounds if design.facts]
        self._frozen_training = next(map(TrainingFacts.model_validate, filter(None, frozen)), None)
        self._training = self._frozen_training or study.training

    def corpus(self) -> Iterator[str]:
        _, corpus, language = self._wording, self._study.corpus, Language(self._study.language)
        yield _(
            "The corpus holds {texts} in {language}.",
            texts=_.texts(corpus.texts),
            language=Locale(_.language).languages.get(language.base, language),
        )
        if self._study.model_written:
            yield _("The texts and their labels are model-written.")
        else:
            yield _("[Name its source, its period and its terms of use.]")
        if corpus.labels:
            common = list(corpus.labels.items())[:_MOST_LABELS]
            labels = _.series(_("{name} ({variant})", name=_.term(a), variant=f"{n:,}") for a, n in common)
            yield _("Its commonest labels are {labels}.", labels=labels)
        else:
            yield _("It has no labels.")
        yield _(
            "It was split once, before any training, into {train:,} training, {dev:,} development and "
            "{test:,} test texts.",
            **{split: corpus.splits.get(split, 0) for split in ("train", "dev", "test")},
        )
        if corpus.copies:
            yield _(
                "Copies of another text ({count:,}) stayed in the split of their original.",
                count=corpus.copies,
            )

    def dictionary(self) -> Iterator[str]:
        _, conditions = self._wording, self._judged.conditions
        using = [condition for condition in conditions if condition.kind in DICTIONARY_KINDS]
        if not (using or self._training):
            return
        names = [c.origin for c in using if c.kind in (MODEL, LOOKUP) and c.origin]
        names += [self._training.dictionary] if self._training else []
        sizes = [c.vocabulary for c in using if c.vocabulary] + (
            [self._training.dimensions] if self._training else []
        )
        yield _(
            "A dictionary links core words to feature words, which name the dimensions {keshi}.",
            keshi=cite("keshi2018"),
        )
        if sizes:
            yield _("Ours has {count:,} feature words.", count=sizes[0])
        if names and names[0].startswith(_BUNDLED):
            yield _(
                "It is the one bundled with legivec, whose links are model-written or automatically "
                "derived, and not the dictionary of that paper."
            )
        if not names or names[0] != _BUNDLED:
            yield _("[Say how the dictionary, or the words added to it, were made.]")

    def models(self) -> Iterator[str]:
        _, conditions = self._wording, self._judged.conditions
        if training := self._training:
            settings = training.settings
            yield _(
                "PV-DBOW and PV-DM {le} were each trained from two starts: random vectors, and seed vectors "
                "retrofitted to the dictionary {faruqui}.",
                le=cite("le2014"),
                faruqui=cite("faruqui2015"),
            )
            yield _(
                "Training used {texts} ({tokens:,} tokens) and no test text, with {dimensions:,} dimensions, "
                "{epochs} epochs, a window of {window}, {negatives} negative samples, a minimum count of "
                "{min_count} and seed {seed}.",
                texts=_.texts(training.training_texts),
                tokens=training.training_tokens,
                dimensions=training.dimensions,
                **settings.model_dump(include={"epochs", "window", "negatives", "min_count", "seed"}),
            )
            splits = self._study.corpus.splits
            if training.training_texts > splits.get("train", 0) + splits.get("dev", 0):
                yield _(
                    "These are the training and development texts, and unlabelled ones from outside the "
                    "corpus. [Name their source.]"
                )
            if settings.preset is Preset.PAPER:
                yield _("The other settings were those published for the method.")
            else:
                yield _(
                    "The other settings were legivec's automatic ones, which depart from the "
                    "published method."
                )
            yield from (_(sentence, bias=settings.bias) for sentence in settings.departures())
            if self._frozen_training is None and any(map(model_of, conditions)):
                yield _(
                    "[These are the study's current models. Check that the judged ones were trained alike.]"
                )
        if encoders := sorted({condition.origin for condition in conditions if condition.kind == ENCODER}):
            yield _(
                "Texts were encoded by the sentence encoder {encoder} {reimers}.",
                encoder=_.series(encoders),
                reimers=cite("reimers2019"),
            )

    def conditions(self) -> Iterator[str]:
        _, judged = self._wording, self._judged
        for condition in judged.conditions:
            meaning = measure_of(judged).describe(condition, judged, _)
            yield _("{name}: {meaning}.", name=_.name(condition.name), meaning=meaning)

    def sampling(self) -> Iterator[str]:
        _, sample = self._wording, [group for each in self._procedures for group in each.sample]
        if not sample:
            return
        splits, predicted = (
            _totals(sample, lambda group: group.split),
            _totals(sample, lambda group: group.polarity),
        )
        yield _(
            "We drew {texts} at random from those that had a list under every condition, one from each "
            "set of copies, and used the same texts under every condition.",
            texts=_.texts(splits.total()),
        )
        yield _(
            "Of these, {train:,} came from the training split, {dev:,} from the development split and "
            "{test:,} from the test split.",
            **{split: splits[split] for split in ("train", "dev", "test")},
        )
        if len(self._procedures) > 1:
            yield _(
                "These counts are summed over {rounds}, so a text that two of them used counts twice.",
                rounds=_.rounds(self._judged.round_ids),
            )
        if any(map(model_of, self._judged.conditions)) and 2 * splits["test"] < splits.total():
            yield _("Most judged texts are therefore texts that the models were trained on.")
        if predicted[POSITIVE] + predicted[NEGATIVE]:
            yield _(
                "The draw was balanced by predicted polarity as far as possible: {positive:,} positive and "
                "{negative:,} negative.",
                positive=predicted[POSITIVE],
                negative=predicted[NEGATIVE],
            )
            if NEUTRAL in self._study.corpus.labels and not predicted[NEUTRAL]:
                yield _("No text that was predicted neutral was drawn.")
            polar = [group for group in sample if group.polarity in (POSITIVE, NEGATIVE)]
            labels = _totals(polar, lambda group: group.label)
            if others := [label for label in labels if label not in ("", POSITIVE, NEGATIVE)]:
                yield _(
                    "Since results are grouped by prediction, the positive and negative groups include "
                    "{texts} labelled {labels} in the corpus.",
                    texts=_.texts(sum(labels[label] for label in others)),
                    labels=_.series(map(_.term, sorted(others))),
                )
        if self._study.settings["design"]["mask"]:
            yield _("Handles, URLs and e-mail addresses were masked.")

    def task(self) -> Iterator[str]:
        _ = self._wording
        if not self._procedures:
            return
        procedure, design = self._procedures[-1], self._judged.rounds[-1]
        yield _("The question was “{question}”", question=procedure.question)
        if procedure.instructions:
            yield _("The instructions read: “{instructions}”", instructions=procedure.instructions)
        else:
            yield _("[Quote the instructions that you wrote.]")
        if design.definitions:
            yield _("Judges could read a definition of each word that had one.")
        if self._by_people:
            yield _(
                "Each screen was planned for {judges}, and a worker for up to {screens:,} screens.",
                judges=_.workers(design.judges),
                screens=design.screens_per_worker,
            )

    def checks(self) -> Iterator[str]:
        _, rules = self._wording, self._findings.settings["report"]
        if not (self._by_people and self._procedures):
            return
        procedure, checks = self._procedures[-1], self._judged.rounds[-1].checks_per_worker
        if procedure.practice_items and set(Channel) & set(procedure.platforms):
            yield _("Workers in the app began with practice screens that gave feedback.")
        if not checks:
            yield _("There were no attention checks.")
        elif procedure.instructed_checks:
            yield _(
                "Each worker also met attention checks ({count}), which looked like other screens but told "
                "them which word to tick.",
                count=checks,
            )
        else:
            yield _(
                "Each worker also met attention checks ({count}): texts with a plainly related word among "
                "unrelated ones.",
                count=checks,
            )
        yield _(
            "A worker was flagged for failing at least {share:.0%} of their checks, for a median under "
            "{seconds:g} seconds a screen, or for skipping most screens.",
            share=rules["failed_checks"],
            seconds=rules["min_seconds"],
        )
        if not (rules["exclude_failed_checks"] or rules["exclude_too_fast"]):
            yield _("A flag alone excluded nobody.")
        if skips := sum(each.skips for each in self._procedures):
            yield _("Skipped screens ({count:,}) gave no judgment.", count=skips)
        if reported := sum(each.reported_texts for each in self._procedures):
            yield _("Judges reported {texts} as offensive; we quote none of them.", texts=_.texts(reported))

    def recruitment(self) -> Iterator[str]:
        _ = self._wording
        if not (self._by_people and self._procedures):
            return
        ways = {
            Channel.WEB: _("an open link to the app"),
            Channel.LAB: _("personal links to the app"),
            **_BRANDS,
        }
        platforms = sorted({platform for each in self._procedures for platform in each.platforms})
        named = dict.fromkeys(ways.get(platform, _("exported forms")) for platform in platforms)
        yield _("Workers took part through {ways}.", ways=_.series(named))
        yield _("[Say who could take part, how they consented, and which ethics review applied.]")
        if (minutes := self._procedures[-1].median_minutes) is not None:
            yield _("The median worker spent {minutes} minutes on the screens.", minutes=decimal(minutes, 1))
        if pay := self._findings.settings["report"]["pay"]:
            yield _("The pay was {pay}.", pay=pay.rstrip(".。"))
        else:
            yield _("[State the pay, or set it as pay under report in study.toml.]")

    def model_judges(self) -> Iterator[str]:
        _ = self._wording
        latest = {judge.name: judge for each in self._procedures for judge in each.model_judges}
        for judge in latest.values():
            if not judge.prompt:
                yield _("The model {model} ticked words by their similarity to the text.", model=judge.model)
                continue
            yield _(
                "The language model {model} answered one screen per request, with the settings {settings}. "
                "It saw what a person sees, and a screen without a valid reply gave no judgment.",
                model=judge.model,
                settings=_.series(f"{name} = {value}" for name, value in judge.settings.items()),
            )
            if isinstance(refused := judge.observations.get("unsupported"), list) and refused:
                yield _("The server did not apply {settings}.", settings=_.series(refused))
            if isinstance(versions := judge.observations.get("model_versions"), list) and versions:
                yield _("The server named its version as {versions}.", versions=_.series(versions))
            yield _("Its prompt is given with the settings.")


def _totals(sample: list[SampledTexts], key: Callable[[SampledTexts], str]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for group in sample:
        totals[key(group)] += group.texts
    return totals
