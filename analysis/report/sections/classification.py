"""Is what people read what the classifier uses? And do the trained models classify sentiment well?"""

from collections.abc import Iterator
from itertools import groupby

from analysis.report.document import Block, Cell, Paragraph, Table
from analysis.report.findings import Findings, ReportSection
from analysis.report.measures.measure import Record, records_of
from analysis.report.wording import NOTHING, ReportWording, decimal, p_value, percent, with_interval
from analysis.statistics.classifiers import BASELINE, Comparison, comparisons, scores
from analysis.statistics.contrasts import ALPHA, Undefined
from study.corpus.scores import polarity_f_by_seed
from study.folder.results import Result

_SCORE_FIELDS = ("model", "classes", "f_score", "low", "high", "sd", "accuracy", "texts")


class Classification(ReportSection):
    name = "sentiment"
    title = "Classification"

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        settings, results = self.inputs.settings, self.inputs.results
        self.scores, self.tests, self.dev_scores = [], [], []
        if Result.PREDICTIONS in results:
            self.scores = scores(results[Result.PREDICTIONS], settings.resamples, settings.seed)
            self.tests = comparisons(results[Result.PREDICTIONS], settings.resamples, settings.seed)
        if self.scores and Result.DEV_PREDICTIONS in results:
            means = polarity_f_by_seed(results[Result.DEV_PREDICTIONS]).groupby(["classes", "model"]).mean()
            self.dev_scores = records_of(means.reset_index(name="f_score"))
        # The judged methods' own scores, in the order of the summary.
        methods = (findings.methods[row["condition"]] for row in findings.summary)
        self.frozen = {method.name: method.f_score for method in methods if method.f_score}

    def stored(self) -> Record:
        return {"f_scores": self.scores, "f_contrasts": self.tests, "dev_f_scores": self.dev_scores}

    def cautions(self, wording: ReportWording) -> Iterator[str]:
        scored_with = {score.labels for score in self.frozen.values()} - {""}
        if self.inputs.facts and scored_with - {self.inputs.facts.corpus.labels_digest}:
            yield wording(
                "Labels have changed since the round was designed. Its F-scores rest on the earlier ones."
            )
        if self.inputs.facts and self.inputs.facts.scores_are_stale:
            yield wording(
                "Labels have changed since the models were scored, so their sentiment scores are left out. "
                "Run legivec evaluate to compute them again."
            )

    def opening(self, wording: ReportWording) -> Iterator[Paragraph]:
        if self.frozen:
            question = wording("Is what people read what the classifier uses?")
            yield Paragraph(wording.sentences(self._f_shown(wording)), question)
        if self.scores and not self.findings.leading:
            yield Paragraph(wording.sentences(self._results(wording)))

    def _f_shown(self, wording: ReportWording) -> Iterator[str]:
        changes = wording.series(
            wording("{points} for {a}", points=percent(score.shown - score.mean), a=wording.name(name))
            for name, score in self.frozen.items()
            if score.shown is not None
        )
        if changes:
            yield wording("With the listed weights alone, F changes by {points}.", points=changes)
        else:
            yield wording(
                "Not measured: the round was designed before legivec scored the listed weights alone."
            )
        for name, score in self.frozen.items():
            if score.sampled:
                yield wording(
                    "The F of {a} was learnt from a sample of {texts}, and may be too low.",
                    a=wording.name(name),
                    texts=wording.texts(score.sampled),
                )
        classes = {score.classes for score in self.frozen.values()}
        for plain in self.scores:
            if plain.model == BASELINE and {plain.classes} == classes:
                yield wording("For comparison, tf-idf has an F of {f}.", f=percent(plain.f_score))

    def methods(self, wording: ReportWording) -> Iterator[str]:
        if any(score.macro is not None for score in self.frozen.values()):
            yield wording("F is a linear SVM's macro F over all classes, on the test split.")
        elif self.frozen or self.scores:
            yield wording("F is the mean of a linear SVM's positive and negative F-scores on the test split.")
        if any(score.shown is not None for score in self.frozen.values()):
            yield wording(
                "It uses the matrix that gave the lists; F shown uses only each text's listed weights."
            )
        if others := [name for name, score in self.frozen.items() if not score.same_matrix]:
            yield wording(
                "The F of {names} is that of the model's text vectors, and not of the readout that made the "
                "lists.",
                names=wording.names(others),
            )

    def appendix(self, wording: ReportWording) -> Iterator[Block]:
        if self.scores:
            yield Paragraph(wording.sentences(self._results(wording)))
            yield self._score_table(wording)
            if self.tests:
                yield self._test_table(wording)
            yield self._class_table(wording)

    def _results(self, wording: ReportWording) -> Iterator[str]:
        fewest = self.scores[0].classes
        named = (f"{wording.name(s.model)} {percent(s.f_score)}" for s in self.scores if s.classes == fewest)
        yield wording(
            "Sentiment F with {classes} classes: {scores}.", classes=fewest, scores=wording.series(named)
        )
        for classes, tests in groupby(self.tests, lambda test: test.classes):
            yield from _verdicts(wording, classes, list(tests))
        training = self.inputs.facts.training if self.inputs.facts else None
        if self.tests and training and training["dictionary_carries_polarity"]:
            yield wording(
                "The dictionary carries polarity, so seeded models start with knowledge that random ones "
                "lack."
            )

    def _score_table(self, wording: ReportWording) -> Table:
        dev = {(row["model"], row["classes"]): row["f_score"] for row in self.dev_scores}
        rows, records = [], []
        for score in self.scores:
            on_dev, seeds = dev.get((score.model, score.classes)), len(score.seeds)
            figures = percent(score.accuracy), str(seeds), percent(score.sd), f"{score.texts:,}"
            tested = with_interval(score.f_score, score)
            rows.append((str(score.classes), wording.name(score.model), percent(on_dev), tested, *figures))
            stored = {key: getattr(score, key) for key in _SCORE_FIELDS}
            records.append(stored | {"seeds": seeds, "dev_f_score": on_dev})
        header = wording.each("Classes", "Model", "Dev F", "Test F", "Accuracy", "Seeds", "SD", "Texts")
        note = wording(
            "F is the mean of the positive and negative F-scores, averaged over training seeds; SD is their "
            "spread. “Both” joins the PV-DBOW and PV-DM vectors."
        )
        caption = wording("Sentiment scores (%), with 95% intervals")
        return Table("sentiment", caption, header, rows, records, 2, note)

    def _test_table(self, wording: ReportWording) -> Table:
        rows: list[list[Cell]] = []
        for test in self.tests:
            p_values = map(p_value, (test.p, test.p_adjusted, test.p_mcnemar))
            difference = with_interval(test.difference, test)
            rows.append([str(test.classes), wording.difference(test.a, test.b), difference, *p_values])
        notes = (
            wording(
                "p is from a paired bootstrap over test texts and training seeds; McNemar's exact test uses "
                "the first seed."
            ),
            wording(
                "Holm's correction runs over the contrasts with random models, and apart over those with "
                "tf-idf."
            ),
            wording.not_defined(test.undefined for test in self.tests),
        )
        caption = wording("Differences in sentiment F (points), with 95% intervals")
        header = wording.each("Classes", "Contrast", "Difference", "p", "Holm p", "McNemar")
        return Table("sentiment-contrasts", caption, header, rows, self.tests, 2, wording.sentences(notes))

    def _class_table(self, wording: ReportWording) -> Table:
        names = list(dict.fromkeys(name for score in self.scores for name in score.confusion))
        rows, records = [], []
        for score in self.scores:
            for label, own in score.per_class.items():
                said, model = score.confusion[label], f"{wording.name(score.model)} ({score.classes})"
                counts = (decimal(said[n], 1).removesuffix(".0") if n in said else NOTHING for n in names)
                rows.append([model, wording.term(label), *map(percent, own.values()), *counts])
                place = {"model": score.model, "classes": score.classes, "label": label}
                records.append(place | own | {f"predicted_{name}": count for name, count in said.items()})
        header = wording.each("Model (classes)", "Label", "Precision", "Recall", "F")
        header += [wording("As {label}", label=wording.term(name)) for name in names]
        caption = wording("Scores per class (%) and confusion (texts)")
        return Table("sentiment-classes", caption, header, rows, records, labels=2)


def _verdicts(wording: ReportWording, classes: int, tests: list[Comparison]) -> Iterator[str]:
    significant = [test for test in tests if test.p_adjusted is not None and test.p_adjusted < ALPHA]
    twins = [test for test in tests if test.b != BASELINE and test.undefined != Undefined.ONE_TEXT]
    results = []
    for test in (test for test in twins if test in significant):
        a, b = map(wording.name, (test.a, test.b) if test.difference > 0 else (test.b, test.a))
        points = percent(abs(test.difference))
        results.append(wording("{a} beats {b} by {points} points", a=a, b=b, points=points))
    if results:
        yield wording(
            "On {classes}-class sentiment, {results}.", classes=classes, results=wording.series(results)
        )
        if len(results) < len(twins):
            yield wording("Every other seeded and random pair ties.")
    elif twins:
        yield wording(
            "On {classes}-class sentiment, seeded and random models tie: no difference is significant.",
            classes=classes,
        )
    if beaten := wording.names(test.a for test in significant if test.b == BASELINE and test.difference < 0):
        yield wording("With {classes} classes, tf-idf beats {models}.", classes=classes, models=beaten)
