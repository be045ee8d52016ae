"""Time and peak memory of reading large files: posts in each format, and a sparse matrix of scores.

    python benchmarks/reading.py en_tweets_unlabelled.csv.gz --formats csv parquet
    python benchmarks/reading.py en_tweets_unlabelled.csv.gz --posts 100000 --dimensions 16000

The texts of the given file are repeated, each with a number, until there are `--posts` of them.
"""

import argparse
import bz2
import gzip
import json
import lzma
import tempfile
import zipfile
from functools import partial
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import measure
from scipy.sparse import csr_array

from study.corpus.reading import read_texts
from study.tables.request import MAX_BYTES

ACTIVE = 64  # scores drawn for each text
DATE = "2024-05-01T12:00:00.000Z"
PACKERS = {
    "gz": partial(gzip.compress, compresslevel=1),
    "bz2": bz2.compress,
    "xz": partial(lzma.compress, preset=0),
}


def x_archive(path, posts):
    tweets = (
        {
            "tweet": {
                "retweeted": False,
                "source": '<a href="https://example.org">Web</a>',
                "entities": {"hashtags": [], "urls": [], "user_mentions": [{"screen_name": "a", "id": "1"}]},
                "display_text_range": ["0", "99"],
                "favorite_count": "0",
                "id_str": post_id,
                "id": post_id,
                "created_at": "Wed May 01 12:00:00 +0000 2024",
                "full_text": escape(text, quote=False),
                "lang": "en",
            }
        }
        for post_id, text in zip(posts["id"], posts["text"], strict=True)
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("data/tweets.js", f"window.YTD.tweets.part0 = [{','.join(map(json.dumps, tweets))}]")


def folder(path, posts):
    path.mkdir()
    for post_id, text in zip(posts["id"], posts["text"], strict=True):
        (path / f"{post_id}.txt").write_text(text, encoding="utf-8")


WRITERS = {
    "csv": lambda path, posts: posts.to_csv(path, index=False),
    "parquet": lambda path, posts: posts.to_parquet(path),
    "jsonl": lambda path, posts: posts.to_json(path, orient="records", lines=True),
    "x.zip": x_archive,
    "folder": folder,
}


def write_codes(path, posts, dimensions):
    """As of a sparse autoencoder: a few dimensions are common, and some lean to one class."""
    rng = np.random.default_rng(0)
    columns = (dimensions * rng.random((len(posts), ACTIVE)) ** 3).astype(np.int32)
    leaning = columns // 2 * 2 + posts["label"].to_numpy()[:, None]
    columns = np.where(rng.random(columns.shape) < 0.15, leaning, columns).ravel() % dimensions
    scores = rng.exponential(size=columns.size).astype(np.float32)
    matrix = csr_array((scores, (np.arange(columns.size) // ACTIVE, columns)), shape=(len(posts), dimensions))
    letters = str.maketrans("0123456789", "abcdefghij")
    names = [f"Posts that speak of {str(n).translate(letters)} in some way" for n in range(dimensions)]
    arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
    np.savez(path, text_id=list(posts["id"]), names=names, **arrays)


def timed(name, *command, status=0):
    seconds, cpu, megabytes = measure("-m", "legivec", *command, status=status)
    print(f"{name:<16}{seconds:7.1f} s {cpu:7.1f} s of CPU {megabytes:7.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="*", choices=WRITERS, default=["csv"])
    parser.add_argument("--dimensions", type=int, help="also time `design --scores`, with made-up labels")
    parser.add_argument("--bombs", action="store_true", help="also time files that unpack past the limit")
    options = parser.parse_args()
    texts = read_texts(options.texts)["text"].tolist()
    posts = pd.DataFrame(
        [(str(10**18 + 7919 * n + 1), f"{texts[n % len(texts)]} {n}", DATE) for n in range(options.posts)],
        columns=["id", "text", "created_at"],
    )
    if options.dimensions:
        posts["label"] = posts.index % 2
    for name in options.formats:
        with tempfile.TemporaryDirectory() as scratch:
            study, path, codes = (Path(scratch, part) for part in ("study", f"posts.{name}", "codes.npz"))
            WRITERS[name](path, posts)
            timed(name, "init", study, "--corpus", path, "--lang", options.lang)
            if options.dimensions:
                write_codes(codes, posts, options.dimensions)
                timed("design --scores", "design", study, "--scores", codes)
    for suffix, pack in PACKERS.items() if options.bombs else ():
        with tempfile.TemporaryDirectory() as scratch:
            piece, path = b"a line of text\n" * 70_000, Path(scratch, f"bomb.txt.{suffix}")
            path.write_bytes(pack(piece) * (4 * MAX_BYTES // len(piece)))
            timed(path.name, "init", path.with_name("study"), "--corpus", path, "--lang", "en", status=2)


if __name__ == "__main__":
    main()
