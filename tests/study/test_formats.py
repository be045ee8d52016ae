"""Corpora as networks, data sets and archivers hand them out."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import tarfile
import zipfile
from pathlib import Path

import libipld
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from study.corpus.columns import Columns
from study.corpus.reading import ReadOptions, read_corpus
from study.errors import UserError
from study.tables import read_table, reading_of, request, unpacking
from study.text.language import Language

POSTS = [["1500000000000000001", "Tea & toast ☕"], ["1500000000000000002", "Ferry delayed"]]
RECORDS = [{"id": post_id, "text": text} for post_id, text in POSTS]
CSV = pd.DataFrame(RECORDS).to_csv(index=False).encode()


def lines(values):
    return "\n".join(map(json.dumps, values))


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(name, content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def x_part(posts, number=0):
    tags = {"hashtags": [{"text": "tag"}]}
    tweets = [
        {"tweet": {"entities": tags, "id_str": i, "full_text": t.replace("&", "&amp;")}} for i, t in posts
    ]
    return f"window.YTD.tweets.part{number} = {json.dumps(tweets, indent=2)}"


def outbox(*more):
    notes = [{"id": i, "to": ["as:Public"], "content": f"<p>{t.replace('&', '&amp;')}</p>"} for i, t in POSTS]
    items = [{"id": "activity", "object": note} for note in (*notes, "https://example.org/boosted", *more)]
    return json.dumps({"id": "outbox.json", "orderedItems": items})


@pytest.fixture
def read(tmp_path):
    def read(name, content, language="en", columns=None, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corpus(
            tmp_path / name, ReadOptions(Language(language), columns=columns or Columns(), **options)
        )

    return read


def posts_of(corpus):
    return corpus.table[["text_id", "text"]].to_numpy().tolist()


FORMS = {
    "a.csv.bz2": bz2.compress(CSV),
    "a.csv.xz": lzma.compress(CSV),
    "a.csv.zst": pa.compress(CSV, "zstd", asbytes=True),
    "map.parquet": parquet(
        pa.Table.from_pylist(RECORDS).append_column(
            "m", pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8()))
        )
    ),
    "pieces.json": json.dumps(
        {
            "id": 1,
            "messages": [{"id": i, "text": [t[:3], {"type": "bold", "text": t[3:]}, ""]} for i, t in POSTS],
        }
    ),
    "tree.json": json.dumps(
        {
            "data": {
                "children": [
                    {"data": {**RECORDS[0], "replies": {"data": {"children": [{"data": RECORDS[1]}]}}}}
                ]
            }
        }
    ),
    "children.jsonl": lines([{**RECORDS[0], "children": [{**RECORDS[1], "children": []}]}]),
    "questions.csv": "Ended,id,text\nEnd Date,Response ID,How was it?\n"
    + "".join(f"2024-01-02 10:00,{i},{t}\n" for i, t in POSTS * 2),
    "import-ids.csv": 'id,text\nWho,How was it?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n'
    + CSV.decode()[8:],
    "no-suffix": gzip.compress(CSV),
    "a.zip": zipped({"a/b.csv": CSV, "README.txt": "About", "__MACOSX/a/._b.csv": b"\0\5"}),
    "a.parquet": parquet(pa.table({"id": [int(i) for i, _ in POSTS], "text": [t for _, t in POSTS]})),
    "nested.parquet": parquet(pa.Table.from_pylist([{"post": r, "photo": b"\xff"} for r in RECORDS])),
    "tweets.js": x_part(POSTS),
    "x.zip": zipped(
        {
            "data/tweets.js": x_part(POSTS[1:]),
            "data/tweets-part1.js": x_part(POSTS[:1], 1),
            "data/direct-messages.js": x_part([["3", "Private"]]),
        }
    ),
    "script.js": x_part(POSTS) + ";",
    "x-2013.zip": zipped(
        {"tweets.csv": CSV, "data/js/tweets/2013_01.js": f"Grailbird.data.t = {json.dumps(RECORDS)}"}
    ),
    "null-text.json": json.dumps([{"id": i, "text": None, "content": t} for i, t in POSTS]),
    "search.json": json.dumps({"statuses": RECORDS, "search_metadata": {"count": 2}}),
    "pages.jsonl": lines({"data": [r], "includes": {"tweets": RECORDS}} for r in RECORDS),
    "stream.txt": lines({"data": r, "matching_rules": [{"id": "9"}]} for r in RECORDS),
    "status.json": json.dumps({"message": "ok", "results": RECORDS}),
    "outbox.json": outbox(),
    "mastodon.tar.gz": tarred("outbox.json", outbox().encode()),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "lists.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "by-id.json": json.dumps({i: {"text": t} for i, t in POSTS}),
    "json.csv": lines(RECORDS),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_posts_and_their_ids(read, name):
    assert posts_of(read(name, FORMS[name])) == POSTS


def test_bluesky_feeds_and_repositories(read):
    feed = [
        {
            "post": {"uri": f"at://did:plc:a/{i}", "record": {"text": t}},
            "reply": {"root": {"record": {"text": "No"}}},
        }
        for i, t in POSTS
    ]
    assert posts_of(read("feed.json", json.dumps({"feed": feed}))) == [
        [f"at://did:plc:a/{i}", t] for i, t in POSTS
    ]

    records = [{"$type": "app.bsky.feed.post", "text": t, "createdAt": i} for i, t in POSTS]
    blocks = map(libipld.encode_dag_cbor, [*records, {"$type": "app.bsky.feed.like"}])
    sections = [b"\x01\x71\x12\x20" + hashlib.sha256(block).digest() + block for block in blocks]
    header = b"\xa2eroots\x81\xd8\x2a\x58\x25\0" + sections[0][:36] + b"gversion\x01"
    car = b"".join(bytes([len(section)]) + section for section in (header, *sections))
    assert read("repo.car", car).table["text"].tolist() == [text for _, text in POSTS]


def test_the_full_text_is_taken_where_a_record_has_both(read):
    version_1 = [
        {"id": 1, "text": "Cut…", "extended_tweet": {"full_text": "Whole one"}},
        {"id": 2, "text": "RT @a: Cut…", "retweeted_status": {"text": "…", "full_text": "Whole two"}},
        {"id": 3, "text": "Whole three", "quoted_status": {"text": "Another's"}},
    ]
    version_2 = {
        "data": [
            {"id": "1", "text": "Cut…", "note_tweet": {"text": "Whole one"}},
            {"id": "2", "text": "RT @a: Cut…", "referenced_tweets": [{"type": "retweeted", "id": "8"}]},
            {"id": "3", "text": "Whole three", "referenced_tweets": [{"type": "quoted", "id": "8"}]},
        ],
        "includes": {"tweets": [{"id": "8", "text": "Whole two"}]},
    }
    table = "id,text,full_text\n1,Cut…,Whole one\n2,Cut…,Whole two\n3,Whole three,\n"
    renamed = json.dumps(version_2).replace('tweet"', 'post"').replace('tweets"', 'posts"')
    files = {"1.jsonl": lines(version_1), "2.json": json.dumps(version_2), "3.csv": table, "4.json": renamed}
    for name, content in files.items():
        assert posts_of(read(name, content)) == [["1", "Whole one"], ["2", "Whole two"], ["3", "Whole three"]]


def test_direct_messages_stay_out_of_a_corpus(read):
    corpus = read("outbox.json", outbox({"id": "3", "content": "Secret", "to": ["https://example.org/b"]}))
    assert posts_of(corpus) == POSTS and corpus.dropped["not public"] == 1


@pytest.mark.parametrize("name", ["said.words", "items.said.words", "words"])
def test_any_nested_field_is_a_column(read, name):
    shops = [{"shop": shop, "items": [{"said": {"words": f"{shop} {n}"}} for n in "12"]} for shop in "AB"]
    corpus = read("a.jsonl", lines(shops), columns=Columns(name))
    assert corpus.table["text"].tolist() == ["A 1", "A 2", "B 1", "B 2"]
    assert corpus.other_columns["parent.shop"].tolist() == list("AABB")


def test_other_tables_keep_an_object_as_one_cell_unless_a_field_is_named(tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps({"rows": [{"item": "a", "answer": {"tea": True}}]}))
    assert read_table(path, wanted=["item"]).to_numpy().tolist() == [["a", '{"tea": true}']]
    assert read_table(path, wanted=["item", "answer.tea"])["answer.tea"].tolist() == ["true"]


def test_a_data_sets_class_names_are_used(read):
    about = {"info": {"features": {"label": {"names": ["positive", "negative"]}}}}
    table = pa.table({"text": ["a", "b"], "label": [0, 1]}, metadata={"huggingface": json.dumps(about)})
    assert read("a.parquet", parquet(table)).table["label"].tolist() == ["positive", "negative"]


def test_a_folder_of_texts_takes_labels_and_splits_from_its_names(read, tmp_path):
    files = {"test/neg/1.txt": "Dull.\nToo long.\n", "train/pos/2.txt": "Gripping", "README": "About"}
    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(tmp_path / "films")
    for corpus in (read_corpus(tmp_path / "films", ReadOptions(Language.EN)), read("a.zip", zipped(files))):
        assert corpus.table[["text_id", "text", "label", "split"]].to_numpy().tolist() == [
            ["test/neg/1.txt", "Dull.\nToo long.", "negative", "test"],
            ["train/pos/2.txt", "Gripping", "positive", "train"],
        ]
    tables = read("b.zip", zipped({"test.csv": "text\na\n", "train.csv": "text\nb\n"})).table
    assert tables[["text", "split"]].to_numpy().tolist() == [["a", "test"], ["b", "train"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '"7","pos","Warm, fresh bread"\n"8","neg","post"\n'),
        ("a.txt", '"7","pos","Warm, fresh bread"\n"8","neg","post"\n'),
        ("a.txt", "7\tpos\tWarm, fresh bread\n8\tneg\tpost\t2015-07-29\n"),
        ("a.txt", "7\tpos\tWarm, fresh bread\n8\tneg\tpost\n"),
        ("a.tsv", "no\tmood\twords\n7\tpos\tWarm, fresh bread\n8\tneg\tpost\n"),
        ("a.tsv", "id\tlabel\ttext\n7\tpos\tWarm, fresh bread\n8\tneg\tpost\n"),
    ],
)
def test_columns_by_number(read, name, content):
    table = read(name, content, columns=Columns("3", "2", "1")).table
    assert table[["text_id", "label", "text"]].to_numpy().tolist() == [
        ["7", "positive", "Warm, fresh bread"],
        ["8", "negative", "post"],
    ]


def test_a_rare_row_that_a_comma_may_have_cut_is_left_out_and_named(read):
    corpus = read(
        "a.csv", "id,text\n" + "".join(f"{n},post {n}\n" for n in range(30)) + "30,good, not great\n"
    )
    assert len(corpus.table) == 30 and "line 32" in str(corpus.reading)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "7\tpos\tWarm bread\n8\tneg\tCold tea\n", "3: Warm bread"),
        ("a.txt", "7,pos,Warm bread\n8,neg,Cold tea\n", "by number"),
        ("a.txt", "{'text': 'a'}\n{'text': 'b'}\n", "JSON objects"),
        ("a.csv", 'id,tweet\n1,"{""text"": ""a""}"\n', "JSON objects"),
        ("a.txt", "1/2/24, 9:15 PM - Kim: Tea\nand toast\n1/2/24, 9:16 PM - Lee: Yes\n", "chat log"),
        ("a.txt", "\u200e[01.02.24, 09:15:00] Kim: Tea\n[01.02.24, 09:16:10] Lee: Yes\n", "chat log"),
        ("a.csv", 'text\n"1/2/24, 9:15 PM - Kim: Tea"\n"[2024-02-01 09:16:10] Lee: Yes"\n', "chat log"),
        ("a.csv", "text\n\"['good', 'tea']\"\n", "objects or lists"),
        ("a.csv", "id,text,label\n", "no texts"),
        ("a.xml", "<posts>\n<post>Tea</post>\n</posts>\n", "formatted document"),
        ("a.txt", "Kim, [01.02.24 09:15]\nTea\nLee, [01.02.24 09:16]\nYes\n", "chat log"),
        (
            "a.jsonl",
            lines([{"text": "a"}, {"text": [{"emoji": 7}]}]),
            "line 2: text holds a list or an object",
        ),
        ("a.jsonl", lines([{"text": "a"}, {"text": {"en": "b"}}]), "line 2: text holds a list or an object"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c" + hashlib.shake_128().digest(400), "Unpack it"),
        ("a.zst", FORMS["a.csv.zst"][:-9], "not a whole Zstandard"),
        ("a.txt", bytes(range(1, 128)) * 4, "binary"),
        ("a.txt", hashlib.shake_128().digest(4000), "binary data"),
        ("a.txt", "%PDF-1.4\n1 0 obj\n", "formatted document"),
        ("a.txt", "a" * 1_000_001, "longer than"),
        ("a.json", json.dumps({"train": RECORDS, "test": RECORDS}), "train.text, test.text"),
        ("a.json", json.dumps(RECORDS)[:-1], "cut off"),
        ("a.json", json.dumps({"rows": [{"words": "a"}]}), "found: words"),
        ("a.zip", FORMS["a.zip"][:-30], "not a whole zip"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": "user,city\na,b\n"}), "different columns"),
        ("a.xz", FORMS["a.csv.xz"][:-9], "not a whole xz"),
        ("a.parquet", FORMS["a.parquet"][:-9], "not a readable Parquet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_texts_is_refused(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(name, content)


BIG = b"text\n" * 300_000


@pytest.mark.parametrize(
    "pack",
    [
        lambda: bz2.compress(BIG[:15_000]) * 100,
        lambda: lzma.compress(BIG, preset=0),
        lambda: zipped({"a.txt": BIG}),
        lambda: zipped({"a.txt.gz": gzip.compress(BIG)}),
        lambda: parquet(pa.table({"text": ["a" * 5000] * 300})),
        lambda: parquet(pa.table({"post": [{"text": ["a" * 5000]}] * 300})),
    ],
)
def test_the_size_limit_holds_for_what_a_file_expands_to(read, monkeypatch, pack):
    monkeypatch.setattr(request, "MAX_BYTES", 1 << 20)
    with pytest.raises(UserError, match="more than 1 MB"):
        read("a.dat", pack())


def test_a_file_too_large_to_hold_unchecked_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "_HELD_UNCHECKED", 5 << 20)
    (tmp_path / "a.gz").write_bytes(gzip.compress(BIG * 7, 1))
    assert unpacking.read_bytes(tmp_path / "a.gz") == BIG * 7


@pytest.mark.parametrize(
    ("language", "content", "texts"),
    [
        ("en", "It’s a café\ncut ".encode() + b"\xe2\x80", ["It’s a café", "cut \ufffd"]),
        ("en", b"\xef\xbb\xbfcaf\xe9 au lait", ["caf\ufffd au lait"]),
        ("en", "It’s a café".encode("cp1252"), ["It’s a café"]),
        ("ja", "髙島屋で①番\nｽﾏﾎ".encode("cp932"), ["髙島屋で①番", "ｽﾏﾎ"]),
        ("ja", "今日は晴れ".encode("euc_jp"), ["今日は晴れ"]),
        ("ja", "今日は晴れ".encode("iso2022_jp"), ["今日は晴れ"]),
        ("en", "It’s a fine day today".encode("utf-16-le"), ["It’s a fine day today"]),
        ("el", "Καλημέρα σας".encode("cp1253"), ["Καλημέρα σας"]),
    ],
)
def test_a_broken_character_costs_only_itself(read, language, content, texts):
    assert read("a.txt", content, language).table["text"].tolist() == texts


def test_a_loss_is_told_and_a_wrong_encoding_is_refused(read, tmp_path):
    cut = "晴れです\n雨が降".encode("cp932") + b"\x82\n"
    for encoding in (None, "cp932"):
        with pytest.raises(UserError, match="line 2"):
            read("a.txt", cut, "ja", encoding=encoding)
    with pytest.raises(UserError, match="line 1: not text in utf-8"):
        read("a.txt", b"\xef\xbb\xbf" + cut, "ja", encoding="cp932")
    (tmp_path / "a.txt").write_bytes("晴れです\n雨が降る".encode()[:-1])
    assert "first on line 2" in str(reading_of(read_table(tmp_path / "a.txt")))


@pytest.mark.parametrize("given", ["x.zip", "data", "data/tweets.js"])
def test_an_x_archives_long_posts_are_whole(tmp_path, given):
    first, second = "Tea & toast were lovely, until the bill came", "Tea & toast were cold, but free"
    cut = [
        ("Tea", "01"),
        ("@cafe Tea &amp; toast were lovely,… https://t.co/abc", "01"),
        ("Tea &amp; toast were co…", "00"),
        ("Tea &amp; toast were lovely, until", "30"),
    ]
    tweets = [
        {"tweet": {"full_text": text, "created_at": f"Wed May 01 12:00:{second} +0000 2024"}}
        for text, second in cut
    ]
    notes = [
        {"noteTweet": {"createdAt": "2024-05-01T12:00:00.000Z", "core": {"urls": [], "text": text}}}
        for text in (first, second, "Deleted since")
    ]
    files = {
        "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=2)}",
        "data/note-tweet.js": f"window.YTD.note_tweet.part0 = {json.dumps(notes, indent=2)}",
        "data/note-tweet-part1.js": "window.YTD.note_tweet.part1 = [ ]",
    }
    (tmp_path / "x.zip").write_bytes(zipped(files))
    zipfile.ZipFile(tmp_path / "x.zip").extractall(tmp_path)
    corpus = read_corpus(tmp_path / given, ReadOptions(Language.EN))
    assert corpus.table["text"].tolist() == ["Tea", first, second, "Tea & toast were lovely, until"]
    assert corpus.reading.notes[0] == "2 of 3 long posts joined from note-tweet.js"


@pytest.mark.parametrize("sizes", [[3000], [800, 800, 800]])
def test_a_folder_of_many_files_is_measured_as_it_is_read(tmp_path, monkeypatch, sizes):
    monkeypatch.setattr(request, "MAX_BYTES", 2000)
    for number, size in enumerate([5, *sizes]):
        (tmp_path / f"{number}.txt").write_text("a" * size)
    with pytest.raises(UserError, match="holds more than"):
        read_corpus(tmp_path, ReadOptions(Language.EN))


def test_the_current_folder_is_read_though_it_has_no_name(tmp_path, monkeypatch):
    (tmp_path / "1.txt").write_text("Warm soup")
    (tmp_path / "2.txt").write_text("Late bus")
    monkeypatch.chdir(tmp_path)
    assert read_corpus(Path(), ReadOptions(Language.EN)).table["text"].tolist() == ["Warm soup", "Late bus"]


def test_private_posts_are_dropped_whoever_they_name_and_whichever_field_is_read(read):
    assert posts_of(read("outbox.json", outbox({"id": "3", "to": [], "content": "To myself"}))) == POSTS
    statuses = [
        {"id": i, "text": text, "content": f"<p>{text}</p>", "visibility": visibility}
        for (i, text), visibility in zip(POSTS, ["public", "direct"], strict=True)
    ]
    assert posts_of(read("statuses.json", json.dumps(statuses))) == POSTS[:1]


def test_compressed_files_in_an_archive_are_measured_together_before_any_is_parsed(read, monkeypatch):
    monkeypatch.setattr(request, "MAX_BYTES", 2000)
    shards = {f"{number}.jsonl.gz": gzip.compress(b"not JSON " * 100) for number in range(3)}
    with pytest.raises(UserError, match="holds more than"):
        read("a.zip", zipped(shards))


def test_a_thread_gives_each_of_its_posts_once(read):
    def node(text, **more):
        return {"post": {"uri": f"at://did:plc:a/{text}", "record": {"text": text}}, **more}

    thread = node(
        "b", parent=node("a"), replies=[node("c", replies=[node("d")]), {"blocked": True}, node("e")]
    )
    corpus = read("thread.json", json.dumps({"thread": thread}))
    assert sorted(posts_of(corpus)) == [[f"at://did:plc:a/{text}", text] for text in "abcde"]


def test_markdown_and_placeholders_are_not_what_readers_saw(read):
    bodies = ["[removed]", "[ Removed by Reddit ]", "![gif](giphy|1)", "[sighs]", "2 * 3 is snake_case_6"]
    bodies += ["# Tea\n&gt; [a *fine* pot](https://a.example/b_(c)) \\_ **hot** >!soon!<"]
    corpus = read("a.jsonl", lines({"body": body, "subreddit": "tea"} for body in bodies))
    assert corpus.table["text"].tolist() == [*bodies[3:5], "Tea\n> a fine pot _ hot soon"]
    tweets = ["f**k this s**t", "*sigh*"]
    assert read("b.jsonl", lines({"text": text} for text in tweets)).table["text"].tolist() == tweets


@pytest.mark.parametrize("text", ["Tea, toast", "Tea, toast, jam"])
def test_a_tab_on_every_line_outweighs_commas(read, text):
    corpus = read("a.txt", f"{text}\tpos\n{text} too\tneg\n", columns=Columns("1", "2"))
    assert corpus.table["text"].tolist() == [text, f"{text} too"]


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("gaps", ["NA,NA,NA,NA", ",,,", "x1,,,", "unknown,unknown,unknown,unknown"])
def test_an_early_row_with_gaps_is_no_second_header(read, gaps, place):
    rows = [f"post {number},{number},0,7,2024-01-02" for number in range(5)]
    rows.insert(place, f"Early,{gaps}")
    assert len(read("a.csv", "\n".join(["text,likes,shares,views,date", *rows])).table) == 6


@pytest.mark.parametrize(
    "questions", ["How many cups?,Age", "From 1 to 5 how good?,Age", "Cups a day,Your age"]
)
def test_questions_are_passed_over_though_some_went_unanswered(read, questions):
    rows = [f"post {number},{number or ''},30" for number in range(5)]
    corpus = read("a.csv", "\n".join(["Q1,Q2,Q3", f"Tell us why,{questions}", *rows]), columns=Columns("Q1"))
    assert corpus.table["text"].tolist() == [f"post {number}" for number in range(5)]


def test_a_chats_notices_are_dropped_and_its_posts_kept(read):
    notices = [{"text": "Kim Lee sent an attachment."}, {"text": "Kim is here", "subtype": "group_join"}]
    posts = [{"text": "I never sent an attachment."}, {"text": "Tea", "type": "channel_post"}]
    assert read("a.jsonl", lines(notices + posts)).table["text"].tolist() == [post["text"] for post in posts]


def test_a_wrapped_first_comment_is_read_beside_its_replies(read):
    first, reply = ({"snippet": {"textOriginal": text, "likeCount": len(text)}} for text in ("Tea", "Toast"))
    thread = {"id": "a", "snippet": {"topLevelComment": first}, "replies": {"comments": [reply]}}
    corpus = read("a.json", json.dumps({"items": [thread]}), columns=Columns("textOriginal"))
    assert corpus.table["text"].tolist() == ["Tea", "Toast"]
    assert corpus.other_columns["likeCount"].tolist() == ["3", "5"]


def test_characters_that_were_encoded_twice_are_restored(read):
    texts = ["It’s a café ☕", "Plain", "雨 😀"]
    garbled = lines({"content": text.encode().decode("latin-1")} for text in texts)
    assert read("a.jsonl", garbled).table["text"].tolist() == texts
    printed = "\n".join(repr(text.encode()) for text in texts)
    assert read("a.txt", printed).table["text"].tolist() == texts
    assert read("b.txt", "Itâ€™s a cafÃ©\nPlain").table["text"].tolist() == ["It’s a café", "Plain"]
    sound = ["Ã© is how é gets garbled", "“CAFÉ”", "naïve"]
    assert read("b.jsonl", lines({"text": text} for text in sound)).table["text"].tolist() == sound


@pytest.mark.parametrize(
    "line",
    ["<kim> Tea", "Kim Lee  9:15 AM\nTea", "Kim — 01/02/2024 09:15\nTea", "May 3, 2024 at 9:15, Kim : Tea",
     "٣\u200f/١\u200f/٢٠٢٤، ١٠:٢٢ ص - Kim: Tea", "山田 1月3日 10:00\nTea"],
)  # fmt: skip
def test_any_log_of_a_chat_is_refused(read, line):
    with pytest.raises(UserError, match="chat log"):
        read("a.txt", f"{line}\n" * 3)


def test_posts_may_begin_with_a_time(read):
    assert len(read("a.txt", "10:30 and no bus\n9:15 is too early\nSee you at 9:15\n").table) == 3
    assert len(read("a.csv", "text\n2024-01-02 09:15 Quake: M3\n2024-01-03 10:00 Quake: M4\n").table) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "ResponseId,text\nResponse ID,How was it?\nR_1,Tea\nR_2,Toast\n"),
        ("a.csv", "No,Batch,Start,End,text\n,,,,Other\n" + "1,1,1,1,Tea\n2,1,1,1,Toast\n3,1,1,1,\n"),
        ("a.csv", "Respondent,text\n,Open-Ended Response\nx,Tea\ny,Toast\n"),
        ("a.jsonl", lines([{"title": "Tea", "selftext": ""}, {"title": "Hm", "selftext": "Toast"}])),
        (
            "a.jsonl",
            lines(
                {"type": kind, "content": text}
                for kind, text in [
                    ("GuildMemberJoin", "Joined the server."),
                    ("Default", "Tea"),
                    ("message", "<https://a.example/b|Toast>"),
                ]
            ),
        ),
    ],
)
def test_only_what_people_wrote_is_kept(read, name, content):
    assert read(name, content).table["text"].tolist() == ["Tea", "Toast"]


def test_replies_are_read_beside_a_stub_for_more_of_them(read):
    def listing(*children):
        return {"kind": "Listing", "data": {"children": [{"data": child} for child in children]}}

    thread = listing({"body": "Tea", "replies": listing({"body": "Toast"})}, {"children": ["x1"]})
    assert read("a.json", json.dumps(thread)).table["text"].tolist() == ["Tea", "Toast"]


def test_misskeys_private_notes_are_dropped(read):
    notes = lines({"text": name, "visibility": name} for name in ("home", "followers", "specified"))
    assert read("a.jsonl", notes).table["text"].tolist() == ["home"]


def test_an_archive_too_large_to_hold_unchecked_is_read_whole(read, monkeypatch):
    monkeypatch.setattr(unpacking, "_HELD_UNCHECKED", 5)
    corpus = read("a.zip", zipped({"1.txt": b"Tea", "2.txt": b"Toast", "3.txt": b"J"}))
    assert corpus.table["text"].tolist() == ["Tea", "Toast", "J"]
