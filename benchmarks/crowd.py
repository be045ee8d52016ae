"""Feature words scored against the topics that paid coders ticked on tweets (X-Topic, Antypas et al. 2024).

python benchmarks/crowd.py CROWD STUDY... [--conditions lookup seeded-dbow:blended ...]
python benchmarks/crowd.py CROWD --matrix es weights.csv   # text_id, then a column per concept

CROWD is a folder with topics.csv, topics_LANG_texts.csv and topics_LANG_ticks.csv. docs/evaluation.md defines
the two figures, Crowd AP and Crowd Top-1.

From Python, for any matrix with a row per tweet and named columns:

    crowd = Crowd(folder, "en")
    crowd.score(reader.weights(crowd.texts), reader.feature_words)
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from embeddings.dictionary import DATA
from embeddings.encoder import SentenceEncoder, centred_rows
from embeddings.encoder.seeded import without_addresses
from embeddings.methods import open_method
from study.folder import Study

LEAST_CODERS, LEAST_TWEETS = 2, 5
CONDITIONS = [
    "lookup",
    *(f"seeded-dbow:{readout}" for readout in ("blended", "mapped", "centred", "paper")),
    *(f"random-dbow:{readout}" for readout in ("blended", "mapped", "centred")),
]


class Score(NamedTuple):
    """Both in percent."""

    ap: float
    top_1: float

    def __str__(self):
        return f"AP {self.ap:.1f}, Top-1 {self.top_1:.1f}"


def read_csv(path, **options):
    return pd.read_csv(path, keep_default_na=False, **options)


class Crowd:
    def __init__(self, folder, language):
        folder = Path(folder)
        tweets = read_csv(folder / f"topics_{language}_texts.csv", dtype=str)
        topics = read_csv(folder / "topics.csv", index_col="topic")
        ticks = read_csv(folder / f"topics_{language}_ticks.csv", dtype={"text_id": str})
        by_tweet = ticks.groupby("text_id")[list(topics.index)]
        self.text_ids, self.texts = tweets["text_id"].tolist(), tweets["text"].tolist()
        self.topic_names = topics[language].tolist()
        self.holds = by_tweet.sum().loc[self.text_ids].to_numpy() >= LEAST_CODERS
        self.shares = by_tweet.mean().loc[self.text_ids].to_numpy()
        bundled = read_csv(DATA / "concepts.tsv", sep="\t", index_col="id").drop(columns="class")
        self._columns = [
            {name, *concepts, *bundled.loc[concepts].to_numpy().ravel()}
            for name, concepts in zip(self.topic_names, topics["concepts"].str.split(), strict=True)
        ]

    def topic_scores(self, weights, names):
        """A column may bear a topic's short name, or the id or a name of one of its bundled concepts."""
        weights, scores = np.asarray(weights), []
        for topic, accepted in zip(self.topic_names, self._columns, strict=True):
            if not (columns := [place for place, name in enumerate(names) if name in accepted]):
                raise SystemExit(f"No column stands for {topic}. Name one: {', '.join(sorted(accepted))}.")
            scores.append(weights[:, columns].max(axis=1))
        return np.column_stack(scores)

    def score(self, weights, names, tweets=slice(None)):
        """`weights` has a row for each of `texts`. `tweets` chooses rows, as for a bootstrap."""
        scores = self.topic_scores(weights, names)[tweets]
        holds, shares = self.holds[tweets], self.shares[tweets]
        common = np.flatnonzero(holds.sum(axis=0) >= LEAST_TWEETS)
        precisions = [average_precision_score(holds[:, topic], scores[:, topic]) for topic in common]
        first = shares[np.arange(len(scores)), scores.argmax(axis=1)]
        return Score(100 * float(np.mean(precisions)), 100 * float(first[holds.any(axis=1)].mean()))


def table_row(crowd, name, weights, columns, resamples):
    """With standard errors from a bootstrap over the tweets."""
    draws = np.random.default_rng(0).integers(len(crowd.texts), size=(resamples, len(crowd.texts)))
    errors = np.std([crowd.score(weights, columns, tweets) for tweets in draws], axis=0)
    cells = (
        f"{value:.1f} ± {error:.1f}"
        for value, error in zip(crowd.score(weights, columns), errors, strict=True)
    )
    return f"| {name} | {' | '.join(cells)} |"


def centred_cosine(study, crowd):
    """Between the study's encodings of a tweet and of a topic's name, each less its kind's mean."""
    encode = SentenceEncoder(study).encode
    texts = centred_rows(encode(list(map(without_addresses, crowd.texts))))
    return texts @ centred_rows(encode(crowd.topic_names)).T


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("crowd", type=Path)
    parser.add_argument("studies", nargs="*", type=Path)
    parser.add_argument("--conditions", nargs="+", default=CONDITIONS)
    parser.add_argument("--matrix", nargs=2, action="append", default=[], metavar=("LANG", "FILE"))
    parser.add_argument("--resamples", type=int, default=50)
    parser.add_argument("--cosine", action="store_true", help="add the baseline of the condition encoder")
    options = parser.parse_args()
    print("| Method | Crowd AP | Crowd Top-1 |\n|---|---|---|")
    for study in map(Study, options.studies):
        crowd = Crowd(options.crowd, study.language)
        for name in options.conditions:
            method = open_method(study, name)
            weights, columns = method.weights(crowd.texts), method.feature_words
            print(table_row(crowd, f"{study.language} {name}", weights, columns, options.resamples))
        if options.cosine:
            scores, name = centred_cosine(study, crowd), f"{study.language} centred cosine"
            print(table_row(crowd, name, scores, crowd.topic_names, options.resamples))
    for language, file in options.matrix:
        crowd = Crowd(options.crowd, language)
        matrix = read_csv(file, dtype={"text_id": str}).set_index("text_id").loc[crowd.text_ids]
        print(table_row(crowd, f"{language} {Path(file).name}", matrix, matrix.columns, options.resamples))


if __name__ == "__main__":
    main()
