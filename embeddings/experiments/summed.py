"""Summed word vectors against 1-of-K (Katoh and Ninomiya, "Deep Learning for Large-Scale Sentiment Analysis
Using Distributed Representations")."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from embeddings.dictionary.seeds import unit_rows
from embeddings.engine import Hyperparameters, train
from embeddings.evaluation.classifier import Matrix
from embeddings.evaluation.sentiment import count_matrix, task_tokens
from embeddings.experiments.context import ExperimentContext, ExperimentSkipped, titled
from embeddings.models.training_set import TrainingSet
from study.corpus.splits import DEV, TEST, TRAIN
from study.folder.results import Result
from study.io.terminal import StepProgress
from study.methods.model_names import Architecture

_COLUMNS = ["features", "dimensions", "classifier", "hidden_layers", "split", "accuracy"]
_SUMMED, _ONE_OF_K = "summed", "1-of-K"

_CBOW = partial(
    Hyperparameters,
    Architecture.CBOW,
    window=8,
    negatives=25,
    subsampling=1e-3,
    learning_rate=0.05,
    mean=True,
)
_COSTS = (0.001, 0.01, 0.03, 0.1, 1.0)
_MAX_EPOCHS = 40
_PATIENCE = 2


@dataclass(frozen=True)
class Splits:
    """The rows of the features that are in each split, and every row's class."""

    classes: np.ndarray
    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray

    def accuracy(self, classifier: ClassifierMixin, features: Matrix, rows: np.ndarray) -> float:
        return float(classifier.score(features[rows], self.classes[rows]))


def summed(context: ExperimentContext) -> str:
    """Regression at every size; networks at the size that is best on dev. Stored after each stage."""
    context.task(DEV)
    task, training, settings = context.task(), context.training, context.settings
    if not training.vocabulary.words:
        raise ExperimentSkipped("no word occurs often enough. Add texts.")
    names = context.corpus["split"].to_numpy()[task.rows]
    classes = np.append(task.known_classes, pd.Index(task.names).get_indexer(task.scored_labels))
    splits = Splits(classes, *(np.flatnonzero(names == name) for name in (TRAIN, DEV, TEST)))
    counts = _word_counts(training, count_matrix(task_tokens(training, task)))
    seed = training.values["seed"]
    rows: list[tuple] = []

    def store(kind: str, size: int, depth: int | None, accuracies: tuple[float, float]) -> None:
        classifier = "logistic" if depth is None else "network"
        for split, accuracy in zip((DEV, TEST), accuracies, strict=True):
            rows.append((kind, size, classifier, depth or 0, split, accuracy))
        context.study.write_result(Result.SUMMED, pd.DataFrame(rows, columns=_COLUMNS))

    def networks(kind: str, features: Matrix) -> None:
        depths = sorted(set(settings.hidden_layers))
        run = partial(network_accuracies, features, splits, seed, settings.hidden_units)
        runs = {f"{kind}: {depth} hidden layers": partial(run, depth) for depth in depths}
        for depth, accuracies in zip(depths, context.run_all(runs).values(), strict=True):
            store(kind, features.shape[1], depth, accuracies)

    report = partial(context.progress, f"{_ONE_OF_K}: regression")
    store(_ONE_OF_K, counts.shape[1], None, logistic_accuracies(counts, splits, seed, report))
    report(1)
    cbow = partial(_CBOW, epochs=settings.cbow_epochs, seed=seed)
    runs = {
        f"CBOW, {size} dimensions": partial(_sweep, training, counts, splits, cbow(size))
        for size in sorted(set(settings.dimensions))
    }
    swept = context.run_all(runs).values()
    for vectors, accuracies in swept:
        store(_SUMMED, vectors.shape[1], None, accuracies)
    best_vectors, _ = max(swept, key=lambda result: result[1][0])
    networks(_SUMMED, _summed_features(counts, best_vectors, splits))
    # Raw counts of "the" would swamp a network's first layer.
    networks(_ONE_OF_K, counts[:, : settings.network_words].log1p())
    table = pd.DataFrame(rows, columns=_COLUMNS).pivot_table("accuracy", _COLUMNS[:4], "split", sort=False)
    return titled("Accuracy of summed word vectors and 1-of-K", table.reset_index())


def _word_counts(training: TrainingSet, by_token: sparse.csr_array) -> sparse.csr_array:
    """The columns of the trained words, most frequent first."""
    rows = training.vocabulary.rows
    by_token.resize(by_token.shape[0], len(rows))
    return by_token[:, np.argsort(rows)[np.count_nonzero(rows < 0) :]]


def _sweep(
    training: TrainingSet,
    counts: sparse.csr_array,
    splits: Splits,
    hyper: Hyperparameters,
    report: StepProgress,
) -> tuple[np.ndarray, tuple[float, float]]:
    vectors = train(
        training.texts,
        training.vocabulary.counts,
        hyper,
        engine=training.settings.engine,
        progress=lambda share: report(0.9 * share),
    ).words
    features = _summed_features(counts, vectors, splits)
    return vectors, logistic_accuracies(features, splits, hyper.seed, lambda share: report(0.9 + share / 10))


def _summed_features(counts: sparse.csr_array, vectors: np.ndarray, splits: Splits) -> np.ndarray:
    """Sums scaled to length 1, so that a long text counts as a short one, then standardised on train."""
    sums = unit_rows(counts @ vectors)
    known = sums[splits.train]
    return (sums - known.mean(axis=0)) / np.maximum(known.std(axis=0), np.float32(1e-6))


def logistic_accuracies(
    features: Matrix, splits: Splits, seed: int, report: StepProgress
) -> tuple[float, float]:
    """L2 logistic regression (liblinear). C is chosen on dev; the test model then learns from dev too."""

    def fitted(cost: float, rows: np.ndarray) -> LogisticRegression:
        regression = LogisticRegression(C=cost, solver="liblinear", random_state=seed, max_iter=1000)
        return regression.fit(features[rows], splits.classes[rows])

    on_dev: dict[float, float] = {}
    for cost in _COSTS:
        report(len(on_dev) / (len(_COSTS) + 1))
        on_dev[cost] = splits.accuracy(fitted(cost, splits.train), features, splits.dev)
    best = max(_COSTS, key=on_dev.__getitem__)
    final = fitted(best, np.union1d(splits.train, splits.dev))
    return on_dev[best], splits.accuracy(final, features, splits.test)


def network_accuracies(
    features: Matrix, splits: Splits, seed: int, units: int, depth: int, report: StepProgress
) -> tuple[float, float]:
    """ReLU layers trained by Adam, at the epoch with the least dev loss. Sparse features stay sparse."""
    network = MLPClassifier(
        (units,) * depth,
        # A small corpus still gets some twenty steps an epoch.
        batch_size=min(256, -(-len(splits.train) // 20)),
        learning_rate_init=3e-4 if depth else 3e-3,
        random_state=np.random.RandomState(seed),  # an integer would shuffle every epoch alike
    )
    train, dev = features[splits.train], features[splits.dev]
    least, best_epoch, accuracies = np.inf, 0, (0.0, 0.0)
    for epoch in range(_MAX_EPOCHS):
        report(epoch / _MAX_EPOCHS)
        network.partial_fit(train, splits.classes[splits.train], classes=[0, 1])
        if len(network.loss_curve_) == epoch:
            raise KeyboardInterrupt  # scikit-learn turns Ctrl-C into a warning and an unfinished epoch
        loss = log_loss(splits.classes[splits.dev], network.predict_proba(dev)[:, 1], labels=[0, 1])
        if loss < least:
            least, best_epoch = loss, epoch
            accuracies = (
                splits.accuracy(network, features, splits.dev),
                splits.accuracy(network, features, splits.test),
            )
        elif epoch - best_epoch >= _PATIENCE:
            break
    return accuracies
