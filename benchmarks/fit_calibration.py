"""Whether fit's intervals cover the truth, and how often wrong names are called fitting.

python benchmarks/fit_calibration.py [--runs 500]                  # simulated dimensions and judges
python benchmarks/fit_calibration.py --crowd CROWD STUDY...        # paid coders' ticks on X-Topic

Both draw their screens as `design` does. With --crowd every name was judged for every tweet, so the truth is
the fit over all tweets and coders, and a run asks two of the real coders of each drawn tweet.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.statistics.fit import fit_tests
from embeddings.methods import open_method
from study.design.dimensions.fit_round import draw_names, text_ranges
from study.folder import Study
from study.tasks.fit import FIT

TEXTS, JUDGES = 1500, 2


class World(NamedTuple):
    dimensions: int  # all of which are judged
    workers: int
    right_names: float  # the share of dimensions whose name is right
    long_texts_weigh_more: bool = False
    rival: str = ""  # an equally good second method, with the "same" names or "other" ones


WORLDS = {
    "Most names right": World(100, 30, 0.7),
    "Nearly all names right, 30 dimensions": World(30, 12, 0.95),
    "Few names right, 30 dimensions": World(30, 12, 0.25),
    "Most names right, 10 dimensions, 3 workers": World(10, 3, 0.7),
    "Decoy: wrong names": World(30, 12, 0),
    "Decoy: wrong names, 10 dimensions, 3 workers": World(10, 3, 0),
    "Decoy: active in texts that fit any name": World(30, 12, 0, long_texts_weigh_more=True),
    "Difference of equal methods, same names": World(30, 12, 0.7, rival="same"),
    "Difference of equal methods, other names": World(30, 12, 0.7, rival="other"),
}


def simulated_round(world, rng):
    """Texts, names and workers each differ in how readily they bring a tick, and workers in their care."""
    names = world.dimensions * (2 if world.rival == "other" else 1)
    length, topics = rng.normal(size=(TEXTS, 1)), rng.normal(size=(TEXTS, names))
    rightness = (rng.random(names) < world.right_names) * rng.uniform(1, 3, names)
    noise = rng.normal(-3, 1, names) + 0.8 * length + rng.normal(size=topics.shape)
    leniency, care = rng.normal(0, 0.7, world.workers), rng.uniform(0.5, 1.5, world.workers)
    first_judge = rng.integers(world.workers, size=TEXTS)
    luck = rng.random((JUDGES, *topics.shape))  # two methods that ask the same question get the same answer

    def judged(condition, first_name):
        own = topics[:, first_name : first_name + world.dimensions]
        weights = own + 0.5 * rng.normal(size=own.shape) + world.long_texts_weigh_more * length
        drawn, _ = draw_names(weights, range(world.dimensions), world.dimensions, rng)
        row, dimension, rank = np.tile(drawn.to_numpy().T, JUDGES)
        name, turn = first_name + dimension, np.arange(len(row)) // len(drawn)
        worker = (first_judge[row] + turn) % world.workers
        meant = care[worker] * rightness[name] * topics[row, name].clip(0)
        related = luck[turn, row, name] < expit(meant + noise[row, name] + leniency[worker])
        columns = {"worker": worker, "text_id": row, "word": name, "rank": rank, "related": related}
        return pd.DataFrame(columns | {"condition": condition})

    return pd.concat(
        [judged("a", 0), *([judged("b", names - world.dimensions)] if world.rival else [])], ignore_index=True
    )


def table_row(name, tests, truth):
    """A round in which nobody ticks anything has no interval, and counts as a miss."""
    covered = np.mean([test.p is not None and test.low <= truth <= test.high for test in tests])
    fitting = np.mean([test.p is not None and test.p < 0.05 and test.fit > 0 for test in tests])
    figures = truth, np.mean([test.fit for test in tests]), covered, fitting
    return f"| {name} | {' | '.join(f'{100 * figure:.1f}' for figure in figures)} |"


def crowd_rows(folder, study, conditions, runs, rng):
    from crowd import Crowd, read_csv

    crowd = Crowd(folder, study.language)
    ticks = read_csv(folder / f"topics_{study.language}_ticks.csv", dtype={"text_id": str})
    ticks["row"] = pd.Index(crowd.text_ids).get_indexer(ticks["text_id"])
    topics = read_csv(folder / "topics.csv")["topic"].tolist()

    def judged(weights):
        coders = ticks.sample(frac=1, random_state=rng).groupby("row").head(JUDGES).reset_index(drop=True)
        drawn = draw_names(weights, range(len(topics)), len(topics), rng)[0].merge(
            coders[["row", "worker", "text_id"]].reset_index()
        )
        related = coders[topics].to_numpy()[drawn["index"], drawn["dimension"]]
        return drawn.assign(condition="method", word=drawn["dimension"], rank=drawn["range"], related=related)

    def full_fit(weights):
        fits = []
        for column, shares in zip(weights.T, crowd.shares.T, strict=True):
            top, middle, is_inactive = text_ranges(column, len(topics), rng)
            fits.append((shares[top].mean() + shares[middle].mean()) / 2 - shares[is_inactive].mean())
        return np.mean(fits)

    for name in conditions:
        method = open_method(study, name)
        weights = crowd.topic_scores(method.weights(crowd.texts), method.feature_words)
        rounds = [judged(weights) for _ in range(runs)]
        yield table_row(f"{study.language} {name}", [fit_tests(one)[0] for one in rounds], full_fit(weights))
        scores = pd.concat(
            FIT.dimension_scores(one.assign(design_id=1)).assign(run=n) for n, one in enumerate(rounds)
        )
        within = scores.groupby(["run", "text_id"])["related"].var().mean()
        between = scores["related"].var() - within
        yield f"|   variance between dimensions {between:.3f}, between judges {within:.3f} |"
        decoys = [np.roll(weights, rng.integers(1, len(topics)), axis=1) for _ in range(runs)]
        truth = np.mean([full_fit(decoy) for decoy in decoys])
        yield table_row("  under other topics' names", [fit_tests(judged(one))[0] for one in decoys], truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--crowd", nargs="+", type=Path, metavar=("CROWD", "STUDY"))
    parser.add_argument("--conditions", nargs="+", default=["seeded-dbow", "lookup"])
    options, rng = parser.parse_args(), np.random.default_rng(0)
    print("| Case | True fit | Mean estimate | Covered (%) | Called fitting (%) |\n|---|---|---|---|---|")
    for path in (options.crowd or [])[1:]:
        for row in crowd_rows(options.crowd[0], Study(path), options.conditions, options.runs, rng):
            print(row, flush=True)
    for name, world in ({} if options.crowd else WORLDS).items():
        tests = [fit_tests(simulated_round(world, rng), [("a", "b")])[-1] for _ in range(options.runs)]
        # With right names, the truth is the mean over all the worlds that were drawn.
        truth = np.mean([test.fit for test in tests]) if world.right_names and not world.rival else 0
        print(table_row(name, tests, truth), flush=True)


if __name__ == "__main__":
    main()
