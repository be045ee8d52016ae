"""Two-class F on the test split of trained studies, against tf-idf + SVM and against the random models.

python benchmarks/sentiment.py STUDY...

Reads what `legivec train` and `legivec evaluate` stored. As a check on the stored baseline, it also fits
scikit-learn's own TfidfVectorizer to the same split. Needs no quiet machine.
"""

import argparse
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from analysis.statistics.classifiers import comparisons, scores
from embeddings.evaluation.tasks import CLASSES, sentiment_task
from embeddings.languages.japanese import Segmenter
from study.corpus.scores import polarity_f
from study.folder import Study
from study.folder.results import Result
from study.text.language import Language


def plain_baseline(study):
    """With none of our tokenising: scikit-learn's words for English, and all of MeCab's for Japanese."""
    corpus = study.corpus()
    task = sentiment_task(corpus)
    texts, options = corpus["text"].iloc[task.rows].tolist(), {}
    if study.language is Language.JA:
        texts, options = list(map(Segmenter().spaced, texts)), {"token_pattern": r"\S+"}
    pipeline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **options),
        LinearSVC(class_weight="balanced", random_state=0),
    )
    predicted = pipeline.fit(texts[: task.known], task.known_classes).predict(texts[task.known :])
    return polarity_f(task.scored_labels, CLASSES[predicted])


def interval(figure):
    return "[not defined]" if figure.low is None else f"[{figure.low:.1%}, {figure.high:.1%}]"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("studies", nargs="+", type=Path)
    for path in parser.parse_args().studies:
        study = Study(path)
        predictions = study.read_result(Result.PREDICTIONS)
        if predictions is None:
            parser.error(f"{path} has no predictions: train it first")
        print(f"{path}\nplain tf-idf, 2 classes: {plain_baseline(study):.1%}")
        for score in scores(predictions):
            print(
                f"{score.model}, {score.classes} classes: {score.f_score:.1%} "
                f"{interval(score)}, {score.texts} texts, {len(score.seeds)} seeds"
            )
        for test in comparisons(predictions[predictions["classes"] == 2]):
            print(f"{test.a} - {test.b}: {test.difference:+.1%} {interval(test)}")


if __name__ == "__main__":
    main()
