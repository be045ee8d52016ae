"""Training a study's four models, so that an interruption loses little and spoils nothing."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from embeddings.dictionary import EXTRA_WORDS
from embeddings.engine.runs import dask_cluster, on_cluster, run_all, usable_threads
from embeddings.evaluation.classifier import ClassTask, polarity_task, scorable_tasks
from embeddings.evaluation.sentiment import baseline_predictions, polarity_table, prediction_table
from embeddings.methods import open_method
from embeddings.methods.scoring import Scorer
from embeddings.models import files as model_files
from embeddings.models.model import Model
from embeddings.models.training_set import TrainingSet, prepare_training
from embeddings.readouts.blended import with_readouts
from study.design.diagnostics import describe_collapse, find_collapse
from study.errors import UserError, listed, plural
from study.folder import Study, StudyOrPath
from study.folder.results import ABOUT_THE_MODELS, Result
from study.folder.scored_labels import FROM_THE_LABELS, record_scored_labels, scores_are_stale
from study.folder.training_facts import TrainingFacts, write_training_facts
from study.io.array_cache import cache_key
from study.io.terminal import Progress, StepProgress, no_progress, say
from study.methods.model_names import ModelName, Preset
from study.settings.train import RecordedSettings, TrainSettings

_MODELS_AT_ONCE = 2  # side by side they share no cache lines, but each needs its own memory
_DIAGNOSED_TEXTS = 2_000
_PAPER_TOKENS = 1_000_000
_TOO_SMALL = (
    "The preset paper needs about {needed:,} training tokens, and this study has {tokens:,}: most texts are "
    "likely to get the same feature words. Add texts with `init --unlabelled`, or use the preset auto."
)
BULK_SHARE = 0.7  # of a model's progress bar; its text vectors are the rest


def train(
    study: StudyOrPath,
    *,
    preset: str | None = None,
    engine: str | None = None,
    threads: int | None = None,
    seed: int | None = None,
    dask: str | None = None,
    progress: Progress = no_progress,
) -> Study:
    """Train and store a study's four models, as `legivec train` does. After a break, call it again to go on.

    What was trained, and any warning, is printed to stderr. Options left out come from study.toml.

    Args:
        study: A study, or its folder.
        preset: "auto" fits the settings to the corpus; "paper" has the paper's.
        engine: "native", or "gensim" as a slower reference.
        threads: Cores to use. With one or two, training repeats bit for bit.
        seed: Of the random numbers.
        dask: The address of a Dask scheduler, to train on its cluster.
        progress: Called with the name of a step and the share of it that is done.

    Returns:
        The study.

    Example:
        >>> study = legivec.train("my-study", seed=1)
        >>> legivec.load_model(study, "seeded-dbow").settings.seed
        1
    """
    study = Study.of(study)
    given = {"preset": preset, "engine": engine, "threads": threads, "seed": seed}
    settings = study.settings.train.changed({name: one for name, one in given.items() if one is not None})
    with dask_cluster(dask):
        training = train_study(study, settings, progress)
    for line in (*_account(training), *_collapse_warnings(study)):
        say(line)
    return study


def train_study(
    study: Study, settings: TrainSettings | None = None, progress: Progress = no_progress
) -> TrainingSet:
    """Train and store the models and their predictions. Called again after a break, it goes on from there."""
    with training_lock(study):
        training = prepare_training(study, settings, progress)
        drafts = _draft_folder(study, training)
        # The mark outlives a break during the predictions, which would otherwise cost the whole training.
        published = drafts / "published"
        if not published.exists():
            if training.settings.preset is Preset.PAPER and training.tokens < _PAPER_TOKENS:
                say(_TOO_SMALL.format(tokens=training.tokens, needed=_PAPER_TOKENS))
            _train_missing(training, drafts, progress)
            _publish(study, training, drafts)
            published.touch()
        _store_scores(study, progress, training)
        shutil.rmtree(drafts.parent, ignore_errors=True)
    return training


def require_finished_training(study: Study, progress: Progress = no_progress) -> None:
    """Refuse a study whose models cannot be judged as they are. Scores are renewed if labels have changed.

    A study that was never trained passes, since some methods need no model.
    """
    if not model_files.current_folders(study.models_path):
        return
    trained_in = model_files.load_model(study, ModelName.SEEDED_DBOW).dictionary.language
    if trained_in != study.language:
        raise UserError(
            f'The models were trained with language = "{trained_in}", but study.toml now says '
            f'"{study.language}". Change it back, or run `legivec train` again.'
        )
    renew_scores(study, progress)
    corpus = study.corpus()
    needed = {
        Result.TRAINING: True,
        Result.POLARITY: not study.settings.classes and polarity_task(corpus),
        Result.PREDICTIONS: not study.settings.classes and scorable_tasks(corpus),
    }
    if any(is_needed and not study.result_path(result).is_file() for result, is_needed in needed.items()):
        raise UserError(
            f"The training of {study.path} was stopped before it stored its sentiment scores. "
            "Run the same `legivec train` command again to finish it."
        )


def renew_scores(study: Study, progress: Progress = no_progress) -> bool:
    """If labels have changed, delete the scores made from the old ones and score the models again.

    Returns whether that was needed. No model is trained: labels do not shape them.
    """
    if not scores_are_stale(study):
        return False
    with training_lock(study):
        _store_scores(study, progress)
    return True


def _store_scores(study: Study, progress: Progress, training: TrainingSet | None = None) -> None:
    """Write the sentiment results that a design needs, and delete those that were made from other labels."""
    corpus = study.corpus()
    if scores_are_stale(study, corpus):
        for result in FROM_THE_LABELS:
            study.drop_result(result)
    if model_files.current_folders(study.models_path) and not study.settings.classes:
        _store_sentiment(study, corpus, training or prepare_training(study), partial(progress, "Sentiment"))
    record_scored_labels(study, corpus)


def _store_sentiment(study: Study, corpus: pd.DataFrame, training: TrainingSet, report: StepProgress) -> None:
    """Every text's polarity and the two-class predictions. The other scores wait for `evaluate`."""
    scorer, model = Scorer(study, corpus), model_files.load_model(study, ModelName.SEEDED_DBOW)
    task, seed, polarity = scorer.task, model.hyperparameters.seed, polarity_task(corpus)
    if polarity is None:
        return

    def model_table(task: ClassTask, name: str) -> pd.DataFrame:
        return prediction_table(corpus, task, name, seed, scorer.predicted(task, open_method(study, name)))

    jobs = [partial(polarity_table, corpus, polarity, model.text_vectors)]
    if task:
        jobs.append(partial(baseline_predictions, corpus, task, training, seed))
        jobs += [partial(model_table, task, name.value) for name in ModelName]
    report(0)
    parallel = Parallel(usable_threads(training.settings.threads), backend="threading")
    polarities, *tables = parallel(delayed(job)() for job in jobs)
    if tables:
        study.write_result(Result.PREDICTIONS, pd.concat([*tables[1:], tables[0]]))
    study.write_result(Result.POLARITY, polarities)
    report(1)


def _account(training: TrainingSet) -> Iterator[str]:
    values, dictionary = training.values, training.dictionary
    yield (
        f"Trained 4 models on {len(training.texts):,} texts ({training.tokens:,} tokens, "
        f"{len(training.vocabulary.words):,} words): {values['epochs']} epochs, "
        f"subsampling {values['subsampling']:g}, minimum count {values['min_count']}."
    )
    if (senses := training.senses) and len(senses.sense_entries):
        changes = [
            f"{dictionary.core_words[entry]} ({dictionary.feature_words[weights.argmax()]})"
            if weights.any()
            else dictionary.core_words[entry]
            for entry, weights in zip(senses.sense_entries, senses.sense_weights, strict=True)
        ]
        yield (
            f"Read {plural(len(changes), 'word')} by use here, not by the dictionary: "
            f"{listed(changes, 8)}. A line in {EXTRA_WORDS} overrules that."
        )


def _collapse_warnings(study: Study) -> list[str]:
    """Whether the seeded models give most texts the same words, in the lists that a design would make."""
    corpus = study.corpus()
    originals = corpus[corpus["copy_of"] == ""]
    sample = originals.iloc[:: 1 + len(originals) // _DIAGNOSED_TEXTS]
    methods = [open_method(study, name) for name in ModelName if name.seeded]
    return [
        describe_collapse(method.condition, collapse)
        for method in methods
        if (collapse := find_collapse(method.corpus_weights(sample), method.feature_words))
    ]


@contextmanager
def training_lock(study: Study) -> Iterator[None]:
    """Held while a study's models and results are being made. A killed process lets go of it."""
    try:
        lock = FileLock(study.cache_path / "training.lock").acquire(timeout=0)
    except Timeout as error:
        raise UserError(
            f"{study.path} is being trained or evaluated. Wait for that run, or stop it."
        ) from error
    # Runs already fill the cores, and on a busy machine BLAS threads wait far longer than they work.
    with lock, threadpool_limits(1, "blas"):
        yield


def _draft_folder(study: Study, training: TrainingSet) -> Path:
    """Named after all that shapes the models, so that only the very same training is resumed."""
    texts = training.encoded.key, training.held_out, training.corpus_places.tolist()
    key = cache_key([texts, training.dictionary.fingerprint, training.values | {"threads": None}])
    return study.cache_path / "training" / key


def _train_missing(training: TrainingSet, drafts: Path, progress: Progress) -> None:
    threads = usable_threads(training.settings.threads)
    # Random models take longest, so they start first.
    in_order = sorted(ModelName, key=lambda name: name.seeded)
    names = [name for name in in_order if not model_files.is_written(drafts / name)]
    if on_cluster():
        # Its workers may not see the study's folder, so they only fit.
        fit = partial(training.fit_named, threads=training.settings.threads or 1)
        models = run_all({name.value: partial(fit, name) for name in names}, len(names), progress)
        for name in names:
            report = partial(progress, f"{name}: text vectors")
            _write_draft(training, models.pop(name), drafts, threads, report)
    else:
        # Also when one model is left: with two threads to itself, it would not repeat bit for bit.
        at_once = min(threads, _MODELS_AT_ONCE)
        make = partial(_make_draft, training, drafts, -(-threads // at_once))
        run_all({name.value: partial(make, name) for name in names}, at_once, progress)


def _make_draft(
    training: TrainingSet, drafts: Path, threads: int, name: ModelName, report: StepProgress
) -> None:
    checkpoint = drafts / f"{name}.checkpoint"
    model = training.fit_named(
        name, lambda share: report(share * BULK_SHARE), threads=threads, checkpoint=checkpoint
    )
    _write_draft(training, model, drafts, threads, lambda share: report(1 - (1 - share) * (1 - BULK_SHARE)))
    checkpoint.unlink(missing_ok=True)


def _write_draft(
    training: TrainingSet, model: Model, drafts: Path, threads: int, report: StepProgress
) -> None:
    model = with_readouts(model, training.readout_samples(model))
    vectors = model.infer(training.corpus_ids(model), threads, report)
    model_files.write_model(replace(model, text_vectors=vectors), drafts / model.name)


def _publish(study: Study, training: TrainingSet, drafts: Path) -> None:
    # These go first, so that no break can leave what describes the old models beside the new ones.
    for result in ABOUT_THE_MODELS:
        study.drop_result(result)
    for mark in drafts.parent.glob("*/published"):
        mark.unlink()
    model_files.publish(study.models_path, {name: drafts / name for name in ModelName})
    facts = TrainingFacts(
        settings=RecordedSettings(**training.values | {"threads": usable_threads(training.settings.threads)}),
        dimensions=len(training.dictionary.feature_words),
        training_texts=len(training.texts),
        training_tokens=training.tokens,
        trained_words=len(training.vocabulary.words),
        dictionary=training.dictionary.name,
        dictionary_carries_polarity=training.dictionary.carries_polarity,
    )
    write_training_facts(study, facts)
