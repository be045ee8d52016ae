"""The statistics, run on people's published judgments.

    python benchmarks/reference_figures.py published FOLDER
    python benchmarks/reference_figures.py {lift,decoys,fit,model} CROWD --study STUDY [--studies 400]

FOLDER holds hoyle_{wikitext,nytimes}.csv (Hoyle et al. 2021, as judgment tables),
zheng_sentiment_{answer,truth}.csv (Zheng et al. 2017) and krippendorff_4x12.csv (unit, coder, value).

CROWD is as for crowd.py, and STUDY a trained study in one of its languages. Coders judged every topic for
every tweet, so their ticks can answer any round that `design` makes from matrices over those topics.
`model` also needs a model's ticks, in topics_LANGUAGE_model_ticks.csv.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from answering import add_answers
from calibration import FIT_COLUMNS, fit_row, heading, row
from crowd import Crowd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import legivec
from analysis.statistics.agreement import model_agreement
from analysis.statistics.assisted import assisted_estimates
from analysis.statistics.contrasts import ALPHA
from analysis.statistics.fit import fit_tests
from analysis.statistics.judgments import counted
from analysis.statistics.lift import lifts_of
from analysis.statistics.tallies import PRIMARY_TOP, Tallies
from exports.votes import read_votes
from study.design.dimensions.fit_round import draw_names, text_ranges
from study.folder import SETTINGS_FILE
from study.records import ItemKind, Source
from study.store.designs import load_items
from study.tasks.fit import FIT


def published(folder):
    for corpus in ("wikitext", "nytimes"):
        for a, b in (("dvae", "mallet"), ("mallet", "etm")):
            test = legivec.compare(folder / f"hoyle_{corpus}.csv", a, b, top=1)
            print(f"{corpus} {a} - {b}: difference {test.difference:.4f}, SE {test.se:.4f}, p {test.p:.2f}")
    votes = read_votes(folder / "zheng_sentiment_answer.csv")
    truth = pd.read_csv(folder / "zheng_sentiment_truth.csv", dtype=str, index_col=0).iloc[:, 0]
    for method in (legivec.majority_vote, legivec.dawid_skene):
        labels = method(votes).set_index("text_id").loc[truth.index]
        right, ties = (labels["label"] == truth).sum(), labels["tied"].sum()
        print(
            f"{method.__name__}: {100 * (right + ties / 2) / len(truth):.2f}% with ties as coin tosses "
            f"({right} right and {ties} tied of {len(truth)})"
        )
    coded = read_votes(folder / "krippendorff_4x12.csv")
    print(f"Krippendorff's alpha: {legivec.krippendorff_alpha(coded['text_id'], coded['vote']).alpha:.3f}")


class Tweets:
    """The coders' ticks, and matrices over their topics."""

    def __init__(self, folder, study, conditions):
        self.folder, self.language = folder, str(study.language)
        crowd, self.topics = (
            Crowd(folder, self.language),
            pd.read_csv(folder / "topics.csv")["topic"].tolist(),
        )
        self.ids, self.texts, self.shares = crowd.text_ids, crowd.texts, crowd.shares
        self.ticks = pd.read_csv(folder / f"topics_{self.language}_ticks.csv")
        self.methods = {}
        for name in conditions:
            weights = legivec.weights(study, name, crowd.texts)
            self.methods[f"own-{name}".replace(":", "-")] = crowd.topic_scores(weights, weights.columns)
        counts = TfidfVectorizer(analyzer="char", ngram_range=(2, 3)).fit_transform(crowd.texts)
        self._embedding = TruncatedSVD(len(self.topics), random_state=0).fit_transform(counts)

    def decoys(self, rng):
        """None says what a text is about. Only the last depends on it in a way that coders could notice."""
        common, lengths = self.shares.mean(axis=0), np.array(list(map(len, self.texts)))
        return {
            "same-list": np.tile(common, (len(self.ids), 1)),
            "common-words-on-opaque": rng.permutation(self._embedding, axis=1)
            + 3 * (common >= np.sort(common)[-PRIMARY_TOP]),
            "drawn-by-frequency": np.log(common + 1e-3) + rng.gumbel(size=self.shares.shape),
            "common-words-if-long": np.outer(np.where(lengths > np.median(lengths), 1, -1), common),
        }

    def lists(self, matrix):
        return np.argsort(-matrix, axis=1, kind="stable")[:, :PRIMARY_TOP]

    def exact_lift(self, matrix):
        """Against every other tweet's list, with no use of the code under test."""
        rates = self.shares[:, self.lists(matrix)].mean(axis=2)
        return rates.diagonal().mean() - rates[~np.eye(len(rates), dtype=bool)].mean()

    def init(self, folder):
        table = pd.DataFrame({"text_id": self.ids, "text": self.texts})
        table.to_csv(folder / "tweets.csv", index=False)
        return legivec.init(folder / "blank", folder / "tweets.csv", self.language).path

    def judged(self, blank, matrices, seed, judges, **options):
        """The lifts of a round that is designed from these matrices and answered with the coders' ticks."""
        path = Path(shutil.copytree(blank, blank.with_name("study")))
        own = f"[design]\nseed = {seed}\nwords = {PRIMARY_TOP}"
        (path / SETTINGS_FILE).write_text(
            (path / SETTINGS_FILE).read_text("utf-8").replace("[design]", own), "utf-8"
        )
        study, rng = legivec.Study(path), np.random.default_rng(seed)
        kept = study.corpus()["text_id"]
        scores = {
            name: pd.DataFrame(matrix - matrix.min() + 1, self.ids, self.topics)
            .loc[kept]
            .rename_axis("text_id")
            for name, matrix in matrices.items()
        }
        legivec.design(study, scores=scores, judges=judges, **options)
        coders = {}
        for ticks in self.ticks.to_dict("records"):
            coders.setdefault(ticks["text_id"], []).append(ticks)
        answers = [
            (ticks["worker"], item.id, "".join(str(ticks[word]) for word in item.words))
            for item in sorted(load_items(study.database), key=lambda item: (item.text_id, item.condition))
            if item.kind is ItemKind.TASK
            for ticks in rng.permutation(coders[item.text_id])[:judges]
        ]
        add_answers(study.database, "csv", Source.HUMAN, answers)
        tallies = Tallies(counted(legivec.judgments(study)))
        study.database.dispose()
        shutil.rmtree(path)
        return {one.condition: one for one in lifts_of(tallies, PRIMARY_TOP)}


def lift(tweets, blank, options):
    """One pooled round of all the tweets and all their coders."""
    matrices = tweets.methods | tweets.decoys(np.random.default_rng(0))
    texts = legivec.Study(blank).corpus()["copy_of"].eq("").sum()
    found = tweets.judged(blank, matrices, 0, 5, texts=options.texts or int(0.98 * texts), layout="pooled")
    print("| Method | Top-5 | Lift | 95% interval | Holm p | Exact lift |\n|---|---|---|---|---|---|")
    for name, one in found.items():
        test = one.test
        tested = (
            "| " if test.p is None else f"{100 * test.low:.1f}, {100 * test.high:.1f} | {test.p_adjusted:.2g}"
        )
        print(
            f"| {name} | {100 * one.rate:.1f} | {100 * test.difference:.1f} | {tested} "
            f"| {100 * tweets.exact_lift(matrices[name]):.1f} |"
        )


def decoys(tweets, blank, options):
    """Rounds in the default layout. Holm's correction is left out, so no family would find more."""
    outcomes = []
    for seed in range(options.studies):
        matrices = dict(list(tweets.methods.items())[:1]) | tweets.decoys(np.random.default_rng(seed))
        for name, one in tweets.judged(blank, matrices, seed, 2, texts=options.texts or 120).items():
            test, true = one.test, tweets.exact_lift(matrices[name])
            defined = test.p is not None
            shown, covered = (
                defined and test.p < ALPHA and test.difference > 0,
                defined and test.low <= true <= test.high,
            )
            outcomes.append((name, one.rate, test.difference, true, shown, covered))
    table = pd.DataFrame(outcomes, columns=["method", "Top-5", "lift", "exact", "called readable", "covered"])
    print((100 * table.groupby("method").mean()).round(1).to_string())


def fit(tweets, _blank, options):
    """A round asks two real coders of each drawn tweet. The truth is the fit over all tweets and coders."""
    rng, count = np.random.default_rng(0), len(tweets.topics)
    ticks = tweets.ticks.assign(row=pd.Index(tweets.ids).get_indexer(tweets.ticks["text_id"]))

    def judged(weights):
        coders = ticks.sample(frac=1, random_state=rng).groupby("row").head(2).reset_index(drop=True)
        drawn = draw_names(weights, range(count), count, rng)[0]
        drawn = drawn.merge(coders[["row", "worker", "text_id"]].reset_index())
        related = coders[tweets.topics].to_numpy()[drawn["index"], drawn["dimension"]]
        return drawn.assign(condition="method", word=drawn["dimension"], rank=drawn["range"], related=related)

    def exact_fit(weights):
        fits = []
        for column, shares in zip(weights.T, tweets.shares.T, strict=True):
            top, middle, is_inactive = text_ranges(column, count, rng)
            fits.append((shares[top].mean() + shares[middle].mean()) / 2 - shares[is_inactive].mean())
        return np.mean(fits)

    heading(*FIT_COLUMNS)
    for name, weights in tweets.methods.items():
        rounds = [judged(weights) for _ in range(options.studies)]
        fit_row(name, [fit_tests(one)[0] for one in rounds], exact_fit(weights))
        scores = pd.concat(
            FIT.dimension_scores(one.assign(design_id=1)).assign(run=n) for n, one in enumerate(rounds[:50])
        )
        within = scores.groupby(["run", "text_id"])["related"].var().mean()
        row(f"variance between dimensions {scores['related'].var() - within:.3f}, judges {within:.3f}")
    misnamed = [np.roll(weights, rng.integers(1, count), axis=1) for _ in range(options.studies)]
    tests = [fit_tests(judged(one))[0] for one in misnamed]
    fit_row(f"{name} under other topics' names", tests, np.mean(list(map(exact_fit, misnamed))))


def model(tweets, _blank, options):
    """People judge a random 50 of the model's tweets, two coders each."""
    rng, size = np.random.default_rng(50), options.texts or 50
    matrices = tweets.methods | {"control": rng.random(tweets.shares.shape)}
    lists = pd.DataFrame(
        [
            (text_id, name, rank, tweets.topics[topic])
            for name, matrix in matrices.items()
            for text_id, topics in zip(tweets.ids, tweets.lists(matrix), strict=True)
            for rank, topic in enumerate(topics, 1)
        ],
        columns=["text_id", "condition", "rank", "word"],
    )

    def table(ticks):
        long = ticks.melt(["worker", "text_id"], var_name="word", value_name="related")
        return counted(long.merge(lists, on=["text_id", "word"]).assign(item_id=lambda rows: rows["text_id"]))

    said = table(pd.read_csv(tweets.folder / f"topics_{tweets.language}_model_ticks.csv"))
    for name, answers in (("The model", said), ("Ticking nothing", said.assign(related=0))):
        print(f"{name}: {model_agreement(table(tweets.ticks), answers, PRIMARY_TOP).alternative_annotator}")
    texts, widths = np.asarray(said["text_id"].unique()), []
    for _ in range(options.studies):
        chosen = tweets.ticks[tweets.ticks["text_id"].isin(rng.choice(texts, size, replace=False))]
        people = table(chosen.sample(frac=1, random_state=rng).groupby("text_id").head(2))
        found = assisted_estimates(people, said, PRIMARY_TOP, list(matrices))
        widths += [(one.people_high - one.people_low, one.high - one.low) for one in found if one.b]
    alone, assisted = np.square(widths).mean(axis=0)
    print(f"With the model's {len(texts)} texts, one judgment is worth {alone / assisted:.2f}.")


def main():
    parts = {part.__name__: part for part in (published, lift, decoys, fit, model)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--study", type=Path)
    parser.add_argument("--conditions", nargs="+", default=["seeded-dbow", "lookup"])
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--texts", type=int)
    options = parser.parse_args()
    if options.part == "published":
        published(options.folder)
        return
    tweets = Tweets(options.folder, legivec.Study(options.study), options.conditions)
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](tweets, tweets.init(Path(folder)), options)


if __name__ == "__main__":
    main()
