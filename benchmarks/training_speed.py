"""The commands `train`, `explain` and `design`, against gensim and an earlier legivec, at equal threads.

python benchmarks/training_speed.py STUDY FILE [--threads 2] [--earlier CHECKOUT ITS_STUDY] [--only plain]

Each run gets a copy of its study without models or cache, so each tokenises. Kernels are compiled beforehand.
FILE has the texts for `explain --input`. `plain` is what a user would write for the same four models:
gensim's Doc2Vec and infer_vector, then LinearSVC. It is given its tokens and seeds for nothing.
"""

import argparse
import contextlib
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import measure

from embeddings.evaluation.classifier import scale_rows, sentiment_task
from embeddings.models.training_set import prepare_training
from study.corpus.scores import polarity_f, polarity_f_by_seed
from study.folder import Study
from study.folder.results import Result
from study.methods.model_names import ModelName

HERE = Path(__file__).parents[1]


def print_row(run, seconds, cpu, scores=()):
    shown = " ".join(f"{100 * score:.1f}" for score in scores)
    print(f"| {run} | {seconds:.2f} | {cpu:.2f} | {shown} |", flush=True)


def time_commands(run, checkout, source, file, threads, warm_up):
    with TemporaryDirectory() as folder, contextlib.chdir(checkout):
        made = shutil.ignore_patterns("models", "cache", "results")
        study = shutil.copytree(source, Path(folder) / "study", ignore=made)
        if warm_up:
            measure("-m", "legivec", "demo", Path(folder) / "demo", "--no-serve")
        engine = "gensim" if run == "gensim" else "native"
        *times, _ = measure("-m", "legivec", "train", study, "--threads", threads, "--engine", engine)
        if run != "gensim":
            commands = {
                "explain, one text": ["explain", study, "My battery died"],
                "explain, --input": ["explain", study, "--input", file, "--format", "csv"],
                "design": ["design", study],
            }
            for name, arguments in commands.items():
                print_row(f"{run}: {name}", *measure("-m", "legivec", *arguments)[:2])
        # Only now, since opening an earlier release's study upgrades it.
        scores = polarity_f_by_seed(Study(study).read_result(Result.PREDICTIONS))[2].droplevel("seed")
        print_row(f"{run}: train", *times, scores[list(ModelName)])


def plain_f_score(training, name, task, file, threads):
    from sklearn.svm import LinearSVC

    from embeddings.engine.reference import gensim_model

    hyper, texts = replace(training.hyperparameters(name.architecture), bias=0), training.texts
    model = gensim_model(
        training.vocabulary.counts, hyper, training.start(hyper, name.seeded), len(texts), threads
    )
    model.train(corpus_file=file, total_examples=len(texts), total_words=training.tokens, epochs=hyper.epochs)
    model.epochs = hyper.epochs
    corpus = replace(training.encoded.texts.take(training.corpus_places), rows=training.vocabulary.rows)
    with ThreadPoolExecutor(threads) as pool:
        words = (list(map(str, corpus[text].tolist())) for text in range(len(corpus)))
        vectors = scale_rows(
            np.array(list(pool.map(model.infer_vector, words)))[task.rows], slice(task.known)
        )
    svm = LinearSVC(class_weight="balanced").fit(vectors[: task.known], task.known_classes)
    return polarity_f(task.scored_labels, task.names[svm.predict(vectors[task.known :])])


def time_plain_gensim(study, threads):
    from embeddings.engine.reference import write_corpus_file

    training, task = prepare_training(study), sentiment_task(study.corpus())
    with TemporaryDirectory() as folder:
        file = Path(folder) / "corpus.txt"
        write_corpus_file(training.texts, len(training.seeds), file, seed=1)
        started = time.perf_counter(), time.process_time()
        scores = [plain_f_score(training, name, task, str(file), threads) for name in ModelName]
        print_row("plain: train", time.perf_counter() - started[0], time.process_time() - started[1], scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=Study)
    parser.add_argument("file", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--earlier", nargs=2, type=Path, metavar=("CHECKOUT", "ITS_STUDY"))
    runs = ["native", "gensim", "plain"]
    parser.add_argument("--only", nargs="+", choices=runs, default=runs)
    parser.add_argument("--no-warm-up", action="store_true", help="the kernels are already compiled")
    options = parser.parse_args()
    file, threads, warm_up = options.file.resolve(), options.threads, not options.no_warm_up
    print(f"| Run | Seconds | CPU seconds | F of {', '.join(ModelName)} |\n|---|---|---|---|")
    if options.earlier:
        time_commands("earlier", *(path.resolve() for path in options.earlier), file, threads, warm_up)
    for run in options.only:
        if run == "plain":
            time_plain_gensim(options.study, threads)
        else:
            time_commands(run, HERE, options.study.path.resolve(), file, threads, warm_up)


if __name__ == "__main__":
    main()
