import pytest
from openpyxl import Workbook

from embeddings.dictionary import EXTRA_WORDS, Dictionary
from embeddings.dictionary.of_study import (
    OWN_DICTIONARY,
    coverage,
    describe_coverage,
    install_dictionary,
    load_dictionary,
)
from embeddings.languages.tokenizer import Tokenizer
from study.errors import UserError
from study.text.language import Language

LINKS = {"ice_cream": {"food": 1, "cold thing": 1}, "snow": {"cold thing": 1}, "null": {"food": 1}}
ROWS = "Ice cream,food\nIce cream,cold thing\nsnow,cold thing\nnull,food\n"


def installed(folder, name, content, language=Language.EN):
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    install_dictionary(folder, folder / name, language)
    dictionary = Dictionary.load(folder / OWN_DICTIONARY)
    return {word: dictionary.links(word) for word in dictionary.core_words}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("paper.txt", "ice_cream food cold_thing\nsnow cold_thing\nnull food\n"),
        (
            "typed.txt",
            "# mine, all mine\r\n\r\n ice_cream\u3000food  cold_thing \r\nSnow\tcold_thing\r\nnull food",
        ),
        ("tabs.txt", "ice_cream\tfood\tcold_thing\nsnow\tcold_thing\nnull\tfood\n"),
        ("listed.tsv", "ice_cream\tfood cold_thing\nsnow\tcold_thing\nnull\tfood\n"),
        ("bare.csv", ROWS),
        ("header.csv", "My words\n\nWord , Feature Word\n" + ROWS),
        ("excel.txt", ("word,feature\n" + ROWS).replace(",", "\t").encode("utf-16")),
        (
            "turned.csv",
            "id;concept;word\n1;food;ice cream\n2;cold thing;ice cream\n3;cold thing;snow\n4;food;null",
        ),
    ],
)
def test_every_layout_gives_the_same_dictionary(tmp_path, name, content):
    assert installed(tmp_path, name, content) == LINKS


def test_an_entry_is_not_taken_for_a_header(tmp_path):
    assert list(installed(tmp_path, "words.txt", "tea drink\nword concept language\n")) == ["tea", "word"]


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in ROWS.splitlines():
        book.active.append(row.split(","))
    book.save(tmp_path / "words.xlsx")
    assert installed(tmp_path, "words.xlsx", None) == LINKS


def test_shift_jis(tmp_path):
    content = "ｽﾏﾎ\u3000機械\u3000通信\n秋\u3000季節\n".encode("cp932")
    expected = {"スマホ": {"機械": 1, "通信": 1}, "秋": {"季節": 1}}
    assert installed(tmp_path, "words.txt", content, Language.JA) == expected


def test_weights_are_scaled_and_zero_is_no_link(tmp_path):
    content = "word;feature;weight\ntea;drink;4\ntea;plant;1,0\ntea;car;0\n"
    assert installed(tmp_path, "words.csv", content) == {"tea": {"drink": 1, "plant": 0.25}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "fewer than two feature words"),
        ("tea\ncoffee\n", "fewer than two feature words"),
        ("tea,drink,-1\n", "line 1 .*a weight is a number from 0 up"),
        ("tea,drink,1\ntea,plant,n/a\nale,drink,1\n", "line 2 .*a weight is a number"),
        ("word,feature\ntea,drink\n,plant\n", "line 3: the word is missing"),
        ("".join(f"w f{n}\n" for n in range(2001)), "the limit is 2,000"),
    ],
    ids=range(6),
)
def test_faulty_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        installed(tmp_path, "words.csv", content)


def test_extra_words_add_replace_and_remove(make_study, tmp_path):
    study = make_study(rows=20)
    (tmp_path / "words.csv").write_text(ROWS, encoding="utf-8")
    install_dictionary(study.path, tmp_path / "words.csv", study.language)
    assert load_dictionary(study).name == "words.csv"
    with (study.path / EXTRA_WORDS).open("a", encoding="utf-8") as file:
        file.write("Sorbet Food summer\nSNOW weather\nnull\n")
    dictionary = load_dictionary(study)
    assert dictionary.feature_words == ("food", "cold thing", "summer", "weather")
    assert {word: set(dictionary.links(word)) for word in dictionary.core_words} == {
        "ice_cream": {"food", "cold thing"},
        "sorbet": {"food", "summer"},
        "snow": {"weather"},
    }
    assert "3 core words, 4 feature words" in describe_coverage(study, [])


def test_coverage_counts_content_words_by_lemma():
    dictionary = Dictionary.from_entries("test", Language.EN, {"battery": {"power": 1}})
    found = coverage(Tokenizer("en"), dictionary, ["The 2 batteries of my phones!", "a phone has power"])
    assert found == (0.5, ["phone"])


def test_a_damaged_dictionary_is_named(tmp_path):
    (tmp_path / "d.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(UserError, match="damaged"):
        Dictionary.load(tmp_path / "d.npz")
