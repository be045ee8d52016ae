import csv
import gzip
from collections import Counter

import pytest

from embeddings.dictionary import DATA, bundled_dictionary
from embeddings.languages.tokenizer import Tokenizer
from study.text.language import Language
from tools.dictionary.links import negations, read_links
from tools.dictionary.listed import HERE, concept_names, read_lists


@pytest.fixture(params=[Language.EN, Language.JA])
def dictionary(request):
    return bundled_dictionary(request.param)


def concepts_of(text, language):
    dictionary = bundled_dictionary(language)
    ids = {name: concept for concept, name in concept_names(language).items()}
    tokenizer = Tokenizer(language, core_words=dictionary.words)
    return {
        ids[name] for token in tokenizer.tokens(text) for name in dictionary.links(tokenizer.lemma(token))
    }


def words_in(name):
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return {word for line in lines if not line.startswith("#") for word in line.split()}


def test_there_are_264_distinct_concepts_in_six_classes():
    with (DATA / "concepts.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 264
    distinct = {column: len({row[column] for row in rows}) for column in rows[0]}
    assert distinct == {"id": 264, "class": 6, "en": 264, "ja": 264}


def test_every_row_is_one_weighted_link_to_a_known_concept(dictionary):
    with gzip.open(DATA / f"{dictionary.language}.tsv.gz", "rt", encoding="utf-8") as file:
        header, *rows = (line.rstrip("\n").split("\t") for line in file)
    assert header == ["word", "concept", "weight"]
    assert {concept for _, concept, _ in rows} == set(concept_names(dictionary.language))
    assert all(0 < float(weight) <= 1 for _, _, weight in rows)
    # Nothing is repeated, and no word is lost or respelt on loading.
    assert len(rows) == len(dictionary.weights)
    assert {word for word, _, _ in rows} == set(dictionary.core_words)


def test_it_is_large_and_no_concept_is_on_over_a_tenth_of_it(dictionary):
    assert len(dictionary.core_words) >= 30_000
    assert max(Counter(dictionary.features.tolist()).values()) <= len(dictionary.core_words) / 10


def test_each_concept_name_is_a_core_word_linked_to_itself(dictionary):
    for name, form in zip(dictionary.feature_words, dictionary.feature_forms, strict=True):
        assert dictionary.links(form).get(name) == 1, name


def test_a_listed_word_gets_no_link_beyond_its_list(dictionary):
    names = concept_names(dictionary.language)
    for word, concepts in read_lists(dictionary.language).items():
        assert set(dictionary.links(word)) <= {names[concept] for concept in concepts}, word


@pytest.mark.parametrize(
    ("language", "text", "concept"),
    [
        (Language.EN, "batteries", "battery"),
        (Language.EN, "WiFi", "internet"),
        (Language.EN, "😭", "sadness"),
        (Language.EN, "ice cream", "sweets"),
        (Language.EN, "oboe", "music"),
        (Language.JA, "ｽﾏﾎ", "phone"),
        (Language.JA, "アプリ", "software"),
        (Language.JA, "良かった", "good"),
        (Language.JA, "😭", "sadness"),
        (Language.JA, "肝炎", "illness"),
    ],
)
def test_modern_inflected_and_rare_words_are_found(language, text, concept):
    assert concept in concepts_of(text, language)


def test_the_tables_are_up_to_date_with_the_lists_and_the_negations(dictionary):
    links = read_links(DATA / f"{dictionary.language}.tsv.gz")
    listed = {word for word, concepts in read_lists(dictionary.language).items() if concepts}
    assert listed | set(negations(links)) <= set(links)


def test_no_slur_is_a_core_word(dictionary):
    assert not words_in("slurs.txt") & set(dictionary.core_words)


def test_no_group_of_people_has_a_demeaning_link(dictionary):
    names = concept_names(dictionary.language)
    demeaning = {names[concept] for concept in ("bad", "crime", "terrorism", "violence", "danger", "animal")}
    groups = words_in("groups.txt") | {"somali", "haitian", "hasidic", "chechen", "クルド人", "イスラム教徒"}
    assert not {word for word in groups if demeaning & set(dictionary.links(word))}
