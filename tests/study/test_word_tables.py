import json

import pandas as pd
import pytest

from study.design.dimensions.topic_tables import read_topic_files
from study.design.word_tables import read_word_lists
from study.errors import UserError


@pytest.fixture
def read(tmp_path):
    def lists(*texts):
        rows = [
            (text, "m", rank, cell) for text, cells in enumerate(texts) for rank, cell in enumerate(cells, 1)
        ]
        table = pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"])
        table.to_csv(tmp_path / "lists.csv", index=False)
        return read_word_lists(tmp_path / "lists.csv")[0].groupby("text_id")["word"].agg(list).tolist()

    return lists


@pytest.mark.parametrize(
    "cells",
    [
        ["('ice cream', 0.78)", '("it\'s", 0.5)', "('雨', 1e-05)"],
        ["(np.str_('ice cream'), np.float32(0.78))", '["it\'s", 0.5]', '["\\u96e8", -0.1]'],
        ['0.091*"ice cream"', '0.081*"it\'s"', '0.071*"雨"'],
        ["ice cream (0.78)", "it's (0,5)", "雨(12%)"],
        ["ice cream:0.78", "it's = .5", "雨 0.1"],
        ["0.78 ice cream", "0.5: it's", "(0.1) 雨"],
        ["ice cream", "it's", "雨", "", ""],
        ["('ice cream', 0.7)", '("it\'s", 0.5)', "('雨', 0.2)", "('', 1e-05)"],
        ["ice cream (12)", "it's (7)", "雨 (3)"],
        ["1. ice cream", "2. it's", "3. 雨"],
        ["ice cream - it's - 雨"],
        ["ice cream - it's - 雨 -  - "],
        ["ice cream, it's, 雨"],
        ["ice cream、it's、雨"],
        ["ice cream (0.7); it's (0.5); 雨 (0.2)"],
        ["['ice cream', \"it's\", '雨', '']"],
        ["[('ice cream', 0.78), (\"it's\", 0.5), ('雨', 0.2)]"],
        ['0.091*"ice cream" + 0.081*"it\'s" + 0.071*"雨"'],
        ["3_ice cream_it's_雨"],
    ],
)
def test_what_tools_print_gives_the_words_alone(read, cells):
    assert read(cells) == [["ice cream", "it's", "雨"]]


@pytest.mark.parametrize(
    "texts",
    [
        [["web 2.0", "music", "'80s", "rock 'n' roll", "1,000", "2024"]],
        [["food, soup", "bus - train"]],
        [
            ["Complaints that the food was late, cold or missing"],
            ["Praise for the staff, above all the cooks"],
        ],
    ],
)
def test_words_that_only_look_like_more_stay_whole(read, texts):
    assert read(*texts) == texts


def test_a_text_whose_list_is_all_padding_has_none(read):
    assert read(["food", "soup"], ["", ""], ["bus", ""]) == [["food", "soup"], ["bus"]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["food", "", "soup"], "line 4 .*missing or empty"), (["['a', 'b']", "c"], "several words")],
)
def test_an_unclear_list_is_refused(read, cells, message):
    with pytest.raises(UserError, match=message):
        read(cells)


def test_a_tools_own_table_is_pointed_to_a_recipe(tmp_path):
    (tmp_path / "info.csv").write_text("Document,Topic,Top_n_words\nNice tea,0,tea - cup\n", encoding="utf-8")
    with pytest.raises(UserError, match=r"docs/recipes\.md"):
        read_word_lists(tmp_path / "info.csv")


@pytest.mark.parametrize(
    "content",
    [
        "text_id,Top Keywords\na,soup; salt\nb,bus; fare",
        "text_id,text,keyphrases\na,Too salty,soup; salt\nb,Late again,bus; fare",
        "text_id,word1,score1,word2,score2\na,soup,0.9,salt,0.1\nb,bus,0.7,fare,0.2",
        "text_id,word10,word2\na,salt,soup\nb,fare,bus",
        ",text_id,0,1\nfirst,a,soup,salt\nsecond,b,bus,fare",
        "text_id,word,position\na,salt,2\na,soup,1\nb,fare,2\nb,bus,1",
        "text_id,term,tf_idf\na,salt,0.1\na,soup,0.9\nb,bus,0.7\nb,fare,0.2",
        "text_id,word,yake_score\na,soup,0.1\na,salt,0.9\nb,bus,0.2\nb,fare,0.7",
        'text_id,words\na,"c(""soup"", ""salt"")"\nb,"c(""bus"", ""fare"")"',
        'text_id,words\na,"[soup, salt]"\nb,"{bus,fare}"',
        'text_id,words\na,"1. soup\n2. salt"\nb,"- bus\n- fare"',
        '{"text_id": "a", "words": [{"word": "soup", "score": 0.9}, {"word": "salt", "score": 0.1}]}\n'
        '{"text_id": "b", "words": [{"word": "bus", "score": 0.7}, {"word": "fare", "score": 0.2}]}',
        "text_id,word,distance\na,soup,0.1\na,salt,0.9\nb,bus,0.2\nb,fare,0.7",
        '{"text_id": "a", "words": {"salt": 0.1, "soup": 0.9}}\n'
        '{"text_id": "b", "words": {"bus": 0.7, "fare": 0.2}}',
        "text_id,words\na,\"[('soup', 0.1), ('salt', 0.9)]\"\nb,\"[('bus', 0.2), ('fare', 0.7)]\"",
        "Keywords of May\n\nrank;word;text_id\n1;salt;a\n0;soup;a\n0;bus;b\n1;fare;b",
        '{"text_id": "a", "words": ["soup", "salt"]}\n{"text_id": "b", "words": ["bus", "fare"]}',
    ],
)
def test_lists_are_found_by_their_shape(tmp_path, content):
    (tmp_path / "mine.csv").write_text(content, encoding="utf-8")
    lists = read_word_lists(tmp_path / "mine.csv")[0]
    assert lists["word"].tolist() == ["soup", "salt", "bus", "fare"]
    assert set(lists["condition"]) == {"mine"}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("text_id,soup,bus\na,0.9,0.1", "goes to --scores"),
        ("text_id,condition,rank,word\na,m,1,0.9\na,m,2,0.1", "numbers where words should be"),
        ("text_id,word\na,soup\na,salt", "no column rank"),
        ("text_id,rank,word\na,1.5,soup", "line 2 .*not a whole number"),
    ],
)
def test_lists_that_are_not_ranked_words_are_refused(tmp_path, content, complaint):
    (tmp_path / "mine.csv").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=complaint):
        read_word_lists(tmp_path / "mine.csv")


# "model" and "topic" are words here, though they can also head a column.
TOPICS = [
    ["soup", "bread", "cheese", "salad", "pasta", "rice"],
    ["model", "topic", "ticket", "station", "driver", "bus"],
    ["song", "guitar", "2024", "drum", "singer", "album"],
]
LONG = pd.DataFrame(
    [(topic, word, (9 - rank) / 50) for topic, words in enumerate(TOPICS) for rank, word in enumerate(words)],
    columns=["topic", "term", "phi"],
)
NAMED = LONG.assign(topic=[*"aaaaaabbbbbbcccccc"])
MIXED = LONG.sort_values(["topic", "term"])
MATRIX = LONG.pivot(index="topic", columns="term", values="phi").fillna(0.001).rename_axis(index=None)
CELLS = pd.DataFrame({"Topic": range(3), "Count": [7, 7, 5], "Top Keywords": map(", ".join, TOPICS)})
GRID = pd.DataFrame(TOPICS)
HEADERLESS = {"sep": "\t", "header": False, "index": False}
LAYOUTS = {
    "in the file's order": LONG[["topic", "term"]].to_csv(index=False),
    "weights under any name": MIXED.to_csv(),
    "decimal commas": MIXED.to_csv(sep=";", decimal=",", index=False),
    "ranks under any name": MIXED.assign(phi=(10 - 50 * MIXED["phi"]).round()).to_csv(index=False),
    "sorted by one of two": LONG.assign(total=range(18), word_id=range(18)).to_csv(index=False),
    "no known name": MIXED.set_axis(["k", "lemma", "p"], axis=1).to_csv(),
    "MALLET's weights": MATRIX.stack().reset_index().to_csv(**HEADERLESS),
    "named topics, no header": NAMED.to_csv(**HEADERLESS),
    "and no weights": NAMED[["topic", "term"]].to_csv(**HEADERLESS),
    "and ranks": NAMED.assign(phi=[*range(1, 7)] * 3).to_csv(**HEADERLESS),
    "and a list each": CELLS.assign(Topic=[*"abc"]).drop(columns="Count").to_csv(**HEADERLESS),
    "a long heading": CELLS.iloc[:, ::2].set_axis(["k", "Top 6 words by weight"], axis=1).to_csv(index=False),
    "pandas' numbers for a header": CELLS.iloc[:, ::2].set_axis([0, 1], axis=1).to_csv(index=False),
    "pseudo-counts, no header": (MATRIX.T * 100 + 1.5).to_csv(header=False),
    "words by topics, no header": MATRIX.T.reset_index().to_csv(**HEADERLESS),
    "MALLET's keys": CELLS.assign(**{"Top Keywords": list(map(" ".join, TOPICS))}).to_csv(**HEADERLESS),
    "a cell": CELLS.to_csv(index=False),
    "a cell and a label": CELLS.assign(Label=["Food", "Travel", "Music"]).to_csv(),
    "a cell under any name": CELLS.set_axis(["No.", "n", "FREX"], axis=1).to_csv(index=False),
    "under a title": "Topics of May\n\n" + CELLS.to_csv(index=False),
    "BERTopic": pd.DataFrame(
        {"Topic": range(-1, 3), "Name": "0_a_b", "Representation": [list("abcde"), *TOPICS]}
    )
    .assign(Representative_Docs="['A text']")
    .to_csv(index=False),
    "numbers with a point": pd.concat([LONG.head(6).assign(topic=-1.0), LONG]).to_csv(index=False),
    "BERTopic's JSON": json.dumps({n: [[word, 0.1] for word in words] for n, words in enumerate(TOPICS)}),
    "gensim": "topic\twords\n"
    + "".join(f"{n}\t" + " + ".join(f'0.1*"{w}"' for w in words) + "\n" for n, words in enumerate(TOPICS)),
    "a column for each rank": GRID.add_prefix("word").to_csv(index_label="topic"),
    "bare ranks": GRID.add_prefix("Topic ", axis=0).to_csv(),
    "no header": GRID.to_csv(header=False),
    "a column for each topic": GRID.T.add_prefix("Topic ").to_csv(index=False),
    "and R's row names": GRID.T.add_prefix("Topic.").to_csv(),
    "and weights": GRID.T.add_prefix("Topic ").assign(**{"Topic 2 weights": 0.5}).to_csv(index=False),
    "topics by words": MATRIX.to_csv(),
    "the topics last": MATRIX.assign(Topic_ID=range(3)).to_csv(index=False),
    "without row names": MATRIX.to_csv(index=False),
    "with named topics": MATRIX.set_axis(["food", "going", "music"]).to_csv(),
    "words by topics": MATRIX.T.to_csv(),
    "by named topics": MATRIX.set_axis(["food", "going", "music"]).T.to_csv(),
}


def top_words(tmp_path, content):
    (tmp_path / "topics.csv").write_text(content, encoding="utf-8")
    [method] = read_topic_files({"lda": tmp_path / "topics.csv"})
    return [method.find(place).top_words for place in range(len(method.names))]


def test_a_topic_whose_words_could_head_columns_is_no_header(tmp_path):
    topics = [*TOPICS, ["weight", "condition", "size", "box", "parcel", "term"]]
    assert top_words(tmp_path, pd.DataFrame(topics).to_csv(header=False)) == [words[:5] for words in topics]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_topics_are_found_by_their_shape(tmp_path, layout):
    assert top_words(tmp_path, LAYOUTS[layout]) == [words[:5] for words in TOPICS]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("text_id,word\n1,soup\n", "is about texts"),
        ("topic,word,rank\n0,soup,first\n", 'line 2: the column rank holds "first", which is not a number'),
        ('topic,word,weight\n0,soup,980\n0,salt,"1,250"\n', "line 3: .* grouped thousands"),
        ("topic,word\n,soup\n", "line 2: topic is empty"),
        ("topic,word\n", "no rows"),
        (
            "".join(f"({n}, '0.09*a + 0.08*b + 0.07*c + 0.06*d + 0.05*e')\n" for n in range(3)),
            "numbers where",
        ),
        ("topic,word\n0,soup\n1,bus\n", "needs 5 words a topic"),
        (MATRIX.set_axis([*"abc"]).to_csv(header=False), "numbers where words"),
        (LONG[["term", "phi"]].assign(Category="Topic1").to_csv(index=False), "does not show where"),
        (pd.concat([MATRIX] * 2).set_axis([*"abcdef"]).drop(columns="topic").to_json(), "turned round"),
        ("topic,words\n" + "".join(f'0,"soup, salt, {word}"\n' for word in "abcde"), "whole lists"),
        ((MATRIX.T * 100).astype(int).to_csv(header=False), "several columns that could order"),
        (GRID.to_csv(), "does not show where its topics are"),
        (MIXED.assign(lift=[3, 9] * 9).to_csv(), "several columns that could order"),
        (LONG.assign(term=range(18)).rename(columns={"term": "word"}).to_csv(), "numbers where words"),
        (MATRIX.set_axis(range(18), axis=1).to_csv(), "numbers where words"),
        (CELLS.assign(FREX_words="a, b").to_csv(), "needs one column of words"),
    ],
    ids=lambda value: value[:20],
)
def test_topics_that_could_be_misread_are_refused(tmp_path, content, complaint):
    with pytest.raises(UserError, match=complaint):
        top_words(tmp_path, content)
