"""How long `legivec concepts` takes, and how often it finds something in shuffled groups.

    python benchmarks/concepts.py my-study --by sentiment --shuffles 500

The first run includes weighing every text. Shuffles keep the sizes of the groups, and the copies.
"""

import argparse
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import measure

from analysis.concepts.differences import FALSE_DISCOVERY_RATE, find_differences
from embeddings.axes.mentions import find_evaluations, mentions
from embeddings.axes.space import chosen_method, open_space
from study.corpus.groups import group_by, named_column
from study.corpus.storage import load_other_columns
from study.folder import Study


def shuffled_runs_with_a_finding(study, method, column, runs):
    corpus, space, rng = study.corpus(), open_space(study, method), np.random.default_rng(0)
    mentioned = mentions(space, find_evaluations(space.feature_words.names, study.language))
    groups = group_by(named_column(corpus, load_other_columns(study.corpus_path, corpus["text_id"]), column))
    shuffles = (replace(groups, codes=rng.permutation(groups.codes)) for _ in range(runs))
    tables = (find_differences(mentioned, shuffled, corpus).table for shuffled in shuffles)
    return sum(table["p_adjusted"].min() < FALSE_DISCOVERY_RATE for table in tables)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--by", default="sentiment")
    parser.add_argument("--model")
    parser.add_argument(
        "--shuffles", type=int, default=0, help="count findings in so many runs, and time nothing"
    )
    options = parser.parse_args()
    study = Study(options.study)
    method = chosen_method(study, options.model)
    if options.shuffles:
        found = shuffled_runs_with_a_finding(study, method, options.by, options.shuffles)
        print(f"Shuffled groups gave a finding in {found} of {options.shuffles} runs")
        return
    shutil.rmtree(study.cache_path / "explorer", ignore_errors=True)
    with tempfile.TemporaryDirectory() as out:
        command = "-m", "legivec", "concepts", study.path, "--by", options.by, "--model", method, "--out", out
        for name in ("First run", "Later runs"):
            seconds, cpu, megabytes = measure(*command)
            print(f"{name:<12}{seconds:6.1f} s {cpu:6.1f} s of CPU {megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
