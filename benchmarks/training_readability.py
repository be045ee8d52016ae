"""What each part of the auto preset adds to the seeded PV-DBOW's own dimensions, by people's ticks.

python benchmarks/training_readability.py CROWD STUDY... [--variants auto "no bias"] [--seeds 3]

CROWD is the folder that benchmarks/crowd.py reads. The studies need not be trained. Overlap is the share of
the top five that is also in `lookup`'s. F is two-class, on the dev split. Needs no quiet machine.
"""

import argparse
from pathlib import Path

import numpy as np
from crowd import Crowd
from training_setup import print_row

from embeddings.dictionary.seeds import unit_rows
from embeddings.evaluation.sentiment import f_score
from embeddings.evaluation.tasks import sentiment_task
from embeddings.methods import open_method
from embeddings.models.training_set import prepare_training
from embeddings.readouts.centred import mean_vector
from study.folder import Study
from study.methods.model_names import ModelName

VARIANTS = {
    "auto": {},
    "no training": {"epochs": 0},
    "no bias": {"bias": 0, "share_negatives": False},
    "negative weights": {"non_negative": False, "share_negatives": False},
    "no decay": {"decay": 0},
    "paper's seeds": {"sharp_seeds": False},
    "no word weights": {"weigh_words": False},
    "paper": {"preset": "paper"},
}
_CENTRE_TEXTS = 2000


def centred_weights(training, model, texts):
    sample = np.random.default_rng(0).permutation(np.flatnonzero(training.trained_on))[:_CENTRE_TEXTS]
    typical, vectors = model.infer(training.corpus_ids(model).take(sample)), model.embed(texts)
    return unit_rows(vectors - mean_vector(typical[typical.any(axis=1)])) * vectors.any(axis=1, keepdims=True)


def overlap(first, second):
    first, second = (np.argsort(-weights, axis=1)[:, :5] for weights in (first, second))
    return 100 * (first[:, :, None] == second[:, None]).any(axis=2).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("crowd", type=Path)
    parser.add_argument("studies", nargs="+", type=Path)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    print_row("study", "variant", "crowd AP", "crowd Top-1", "overlap", "dev F")
    for study in map(Study, arguments.studies):
        crowd, lookup = Crowd(arguments.crowd, study.language), open_method(study, "lookup")
        looked_up = lookup.weights(crowd.texts)
        print_row(
            study.path.name, "lookup", *(f"{x:.1f}" for x in crowd.score(looked_up, lookup.feature_words))
        )
        whole, task = prepare_training(study), sentiment_task(study.corpus(), 2, "dev")
        for variant in arguments.variants:
            found = []
            for seed in range(1, arguments.seeds + 1):
                training = whole.with_settings({**VARIANTS[variant], "seed": seed})
                model = training.fit_named(ModelName.SEEDED_DBOW)
                weights = centred_weights(training, model, crowd.texts)
                score = 100 * f_score(training, model, task) if task else np.nan
                found.append([*crowd.score(weights, model.feature_words), overlap(weights, looked_up), score])
            print_row(study.path.name, variant, *(f"{mean:.1f}" for mean in np.mean(found, axis=0)))


if __name__ == "__main__":
    main()
