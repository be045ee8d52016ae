"""What the training, inference and scaling benchmarks share."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np


def study_parser(description, tokens):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("studies", nargs="+", type=Path, help="folders made by `legivec init`")
    parser.add_argument("--tokens", type=int, default=tokens, help="train on this many tokens; 0 for all")
    parser.add_argument("--presets", nargs="+", default=["paper", "auto"])
    parser.add_argument("--architectures", nargs="+", default=["dbow", "dm", "cbow", "skipgram"])
    return parser


def training_sets(arguments):
    """Each study under each preset. A preset is resolved for the whole study, and then the texts are cut."""
    from embeddings.models.training_set import prepare_training
    from study.folder import Study

    for path in arguments.studies:
        study = Study(path)
        whole = prepare_training(study)
        texts = whole.encoded.texts
        last = len(texts)
        if arguments.tokens:
            last = min(last, np.searchsorted(texts.offsets, texts.offsets[whole.held_out] + arguments.tokens))
        for preset in arguments.presets:
            training = whole.with_settings(whole.with_settings({"preset": preset}).values)
            yield (
                study,
                preset,
                training,
                replace(training, encoded=replace(whole.encoded, texts=texts.span(0, last))),
            )


def sentiment_rows(study, most=6000):
    """Labels, and the rows of some training texts and of all test texts that are positive or negative."""
    corpus = study.corpus()
    usable = corpus["label"].isin(["positive", "negative"]) & corpus["copy_of"].eq("")
    fitted, tested = (np.flatnonzero(usable & (corpus["split"].eq("test") == side)) for side in (False, True))
    return corpus["label"].to_numpy(str), np.random.default_rng(0).permutation(fitted)[:most], tested


def f_score(fitted_vectors, fitted_labels, tested_vectors, tested_labels):
    from sklearn.svm import LinearSVC

    from embeddings.dictionary.seeds import unit_rows
    from study.corpus.scores import polarity_f

    centre = fitted_vectors.mean(axis=0)
    svm = LinearSVC(class_weight="balanced", dual=False, tol=1e-3)
    svm.fit(unit_rows(fitted_vectors - centre), fitted_labels)
    return 100 * polarity_f(tested_labels, svm.predict(unit_rows(tested_vectors - centre)))


def peak_megabytes():
    """Of this process, on Linux. getrusage would count the parent's peak as well."""
    status = Path("/proc/self/status")
    if not status.exists():
        return float("nan")
    line = next(line for line in status.read_text(encoding="ascii").splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) / 1024


def in_new_process(function, *arguments):
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
