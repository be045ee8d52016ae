"""F-scores and crowd AP of a model's own dimensions, beside tf-idf and lookup, as means over seeds.

python benchmarks/training_quality.py STUDY... [--crowd FOLDER] [--seeds 5] [--variants epochs=0 ...]

The studies need only `legivec init`, and are left as they are. A variant changes [train] settings, several
with commas between them; `learnt=1.1` changes the length of the learnt part of a text's vector. Needs no
quiet machine.
"""

import argparse
from pathlib import Path

import numpy as np
from crowd import Crowd

from embeddings.evaluation.classifier import scale_rows, scorable_tasks
from embeddings.evaluation.sentiment import task_tokens, tfidf_matrix
from embeddings.methods import open_method
from embeddings.methods.scoring import listed_weights
from embeddings.models import terms
from embeddings.models.training_set import prepare_training
from embeddings.readouts.reader import Reader
from study.corpus.scores import polarity_f
from study.folder import Study
from study.methods.model_names import ModelName

LEARNT_LENGTH = terms.LEARNT_LENGTH


def f_score(task, features):
    return 100 * polarity_f(task.scored_labels, task.predict(features))


def figures(tasks, matrix, crowd, method):
    """F, F shown, three-class F and crowd AP."""
    found = [np.nan] * 4
    for place, task in zip((0, 2), tasks, strict=False):
        found[place] = f_score(task, scale_rows(matrix[task.rows], slice(task.known)))
    for task in tasks[:1]:
        found[1] = f_score(task, scale_rows(listed_weights(matrix[task.rows], 10), slice(task.known)))
    if crowd:
        found[3] = crowd.score(method.weights(crowd.texts), method.feature_words).ap
    return found


def trained_figures(training, name, corpus, tasks, crowd):
    model = training.fit_named(name)
    reader = Reader(model, threads=1)
    return figures(
        tasks, reader.weights(corpus["text"], model.infer(training.corpus_ids(model))), crowd, reader
    )


def print_row(study, name, found):
    cells = ("" if np.isnan(figure) else f"{figure:.2f}" for figure in found)
    print(f"| {study.path.name} | {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("studies", nargs="+", type=Study)
    parser.add_argument("--crowd", type=Path)
    parser.add_argument("--models", nargs="+", type=ModelName, default=[ModelName.SEEDED_DBOW])
    parser.add_argument("--variants", nargs="+", default=["preset=auto"])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--no-baselines", action="store_true")
    options = parser.parse_args()
    print("| Study | Method | F | F shown | F, three classes | Crowd AP |\n|---|---|---|---|---|---|")
    for study in options.studies:
        corpus, training = study.corpus(), prepare_training(study)
        tasks, crowd = scorable_tasks(corpus), options.crowd and Crowd(options.crowd, study.language)
        if not options.no_baselines:
            scores = [f_score(task, tfidf_matrix(task_tokens(training, task), task.known)) for task in tasks]
            two, three = [*scores, np.nan, np.nan][:2]
            print_row(study, "tf-idf", [two, np.nan, three, np.nan])
            lookup = open_method(study, "lookup")
            print_row(study, "lookup", figures(tasks, lookup.corpus_weights(corpus), crowd, lookup))
        for variant in options.variants:
            changes = dict(change.split("=") for change in variant.split(","))
            terms.LEARNT_LENGTH = float(changes.pop("learnt", LEARNT_LENGTH))
            for name in options.models:
                seeded = (training.with_settings({**changes, "seed": 1 + n}) for n in range(options.seeds))
                found = [trained_figures(one, name, corpus, tasks, crowd) for one in seeded]
                print_row(study, f"{name}, {variant}", np.mean(found, axis=0))
                if options.seeds > 1:
                    print_row(study, "standard deviation over seeds", np.std(found, axis=0, ddof=1))


if __name__ == "__main__":
    main()
