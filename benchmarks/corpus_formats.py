"""How long `legivec init` takes for the same posts in each format, and how fast it refuses a bomb.

    python benchmarks/corpus_formats.py en_tweets_unlabelled.csv.gz --formats csv parquet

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

import pandas as pd
from measuring import measure

from study.corpus.reading import read_texts
from study.tables.request import MAX_BYTES

DATE = "2024-05-01T12:00:00.000Z"
PACKERS = {
    "gz": partial(gzip.compress, compresslevel=1),
    "bz2": bz2.compress,
    "xz": partial(lzma.compress, preset=0),
}


def write_json(path, values, opening="", between="\n", closing=""):
    path.write_text(opening + between.join(json.dumps(value) for value in values) + closing, encoding="utf-8")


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
    write_json(path.with_name("tweets.js"), tweets, "window.YTD.tweets.part0 = [", ",\n", "]")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(path.with_name("tweets.js"), "data/tweets.js")


def api_pages(path, posts):
    records = posts.to_dict("records")
    write_json(path, ({"data": records[at : at + 100], "meta": {}} for at in range(0, len(records), 100)))


def mastodon(path, posts):
    public = ["https://www.w3.org/ns/activitystreams#Public"]
    notes = (
        {"type": "Create", "object": {"id": post_id, "to": public, "content": f"<p>{escape(text)}</p>"}}
        for post_id, text in zip(posts["id"], posts["text"], strict=True)
    )
    write_json(path, notes, '{"type": "OrderedCollection", "orderedItems": [', ",", "]}")


def bluesky(path, posts):
    records = (
        {
            "uri": f"at://did:plc:a/post/{post_id}",
            "record": {"text": text, "createdAt": DATE, "langs": ["en"]},
        }
        for post_id, text in zip(posts["id"], posts["text"], strict=True)
    )
    write_json(path, ({"post": record} for record in records))


def folder(path, posts):
    path.mkdir()
    for post_id, text in zip(posts["id"], posts["text"], strict=True):
        (path / f"{post_id}.txt").write_text(text, encoding="utf-8")


def packed_csv(pack, path, posts):
    path.write_bytes(pack(posts.to_csv(index=False).encode()))


WRITERS = {
    "csv": lambda path, posts: posts.to_csv(path, index=False),
    **{f"csv.{suffix}": partial(packed_csv, pack) for suffix, pack in PACKERS.items()},
    "parquet": lambda path, posts: posts.to_parquet(path),
    "jsonl": lambda path, posts: posts.to_json(path, orient="records", lines=True),
    "x.zip": x_archive,
    "api.jsonl": api_pages,
    "mastodon.json": mastodon,
    "bluesky.jsonl": bluesky,
    "folder": folder,
}


def time_init(name, path, language, status=0):
    command = "-m", "legivec", "init", path.with_name("study"), "--corpus", path, "--lang", language
    seconds, cpu, megabytes = measure(*command, status=status)
    print(f"{name:<16}{seconds:7.1f} s {cpu:7.1f} s of CPU {megabytes:7.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="*", choices=WRITERS, default=["csv"])
    parser.add_argument("--bombs", action="store_true", help="also time files that unpack past the limit")
    options = parser.parse_args()
    texts = read_texts(options.texts)["text"].tolist()
    posts = pd.DataFrame(
        [(str(10**18 + 7919 * n + 1), f"{texts[n % len(texts)]} {n}", DATE) for n in range(options.posts)],
        columns=["id", "text", "created_at"],
    )
    for name in options.formats:
        with tempfile.TemporaryDirectory() as scratch:
            WRITERS[name](path := Path(scratch, f"posts.{name}"), posts)
            time_init(name, path, options.lang)
    for suffix, pack in PACKERS.items() if options.bombs else ():
        with tempfile.TemporaryDirectory() as scratch:
            piece = b"a line of text\n" * 70_000
            (path := Path(scratch, f"bomb.txt.{suffix}")).write_bytes(
                pack(piece) * (4 * MAX_BYTES // len(piece))
            )
            time_init(path.name, path, options.lang, status=2)


if __name__ == "__main__":
    main()
