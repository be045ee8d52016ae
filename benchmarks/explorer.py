"""How long the explorer takes to answer: over HTTP, from Python and from the command line.

    legivec init big --corpus ja_chat_unlabelled.csv.gz --lang ja && legivec train big
    python benchmarks/explorer.py big

Every query is new (random feature words, and words from random texts), so none is answered from memory.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import numpy as np

from embeddings.axes import rank_texts
from embeddings.axes.space import open_space
from study.folder import Study


def report(name: str, action: Callable[[], object], repeats: int) -> None:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name:<52} median {statistics.median(times):7.0f} ms   worst {max(times):7.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="a trained study")
    parser.add_argument("--repeats", type=int, default=30)
    options = parser.parse_args()
    study, repeats, rng = Study(options.study), options.repeats, random.Random(0)

    shutil.rmtree(study.cache_path / "explorer", ignore_errors=True)
    report("Building the index, once per method", lambda: open_space(study).texts, 1)
    space = open_space(study)
    print(f"{len(space.usable):,} texts, of which {space.usable.sum():,} are ranked")
    sample = space.texts.records(np.array([rng.randrange(len(space.usable)) for _ in range(2000)]))
    tokens = sorted({token for _, text in sample for token in space.reader.model.tokenizer.tokens(text)})

    def axis(terms: int) -> str:
        return " + ".join(
            f"{rng.uniform(0.1, 1):.2f}*{w}" for w in rng.sample(space.reader.feature_words, terms)
        )

    def words(count: int) -> str:
        """Words that must be absent leave most texts in, which is the slow case."""
        return " ".join(f"-{token}" for token in rng.sample(tokens, count))

    report("Python: one concept", lambda: rank_texts(study, axis(1)), repeats)
    report(
        "Python: five concepts, three words", lambda: rank_texts(study, axis(5), containing=words(3)), repeats
    )

    command = [sys.executable, "-m", "legivec"]
    rank = [*command, "rank", str(study.path), axis(3), f"--containing={words(1)}"]
    report(
        "legivec rank, start-up included",
        lambda: subprocess.run(rank, capture_output=True, check=True),
        min(repeats, 3),
    )

    explore = [*command, "explore", str(study.path), "--port", "0"]
    with subprocess.Popen(explore, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            link = server.stdout.readline().split()[-1]
            client = httpx.Client(base_url=link, timeout=120, trust_env=False)

            def get(path: str, **query: object) -> None:
                client.get(path, params=query).raise_for_status()

            def read() -> None:
                client.post("reading", data={"text": rng.choice(sample)[1]}).raise_for_status()

            def filtered() -> None:
                get("view", x=axis(5), y=axis(5), containing=words(3), without="neutral", area=[-1, 9, -1, 9])

            report("Page: first load", lambda: get(""), 1)
            report("Page: ranking and map", lambda: get("view", x=axis(1), y=axis(1)), repeats)
            report(
                "Page: with a word", lambda: get("view", x=axis(1), y=axis(1), containing=words(1)), repeats
            )
            report("Page: ten concepts, three words, sentiment, area", filtered, repeats)
            report("Page: reading a text", read, repeats)
            report("Page: downloading every text", lambda: get("selection.csv", x=axis(1), y=axis(1)), 1)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
