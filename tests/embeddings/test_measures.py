import numpy as np
import pytest

from embeddings.experiments.correlations import (
    frequent_core_words,
    seed_correlation,
)
from embeddings.experiments.similarity import (
    is_head_first,
    pair_sets,
    phrase_vector,
    read_pairs,
    word_similarity,
)
from study.errors import UserError
from study.text.language import Language


def test_core_words_come_from_the_top_two_percent():
    counts, seeds = np.arange(5000), np.ones((5000, 2))
    seeds[::2] = 0
    assert frequent_core_words(counts, seeds).tolist() == list(range(4999, 4900, -2))


def test_a_small_corpus_still_gives_core_words_but_no_rare_ones():
    counts, seeds = np.arange(100), np.ones((100, 2))
    assert len(frequent_core_words(counts, seeds)) == 30
    assert frequent_core_words(counts, seeds, min_count=98).tolist() == [99, 98]


def test_small_seed_weights_are_left_out_of_the_correlation():
    seeds = np.array([[0.9, 0.012, 0.1], [0.0, 0.5, 0.013]])
    learned = np.where(seeds < 0.013, 50, 2 * seeds)
    assert seed_correlation(seeds, learned) == pytest.approx(1)
    assert seed_correlation(seeds, learned, start=-learned) == pytest.approx(-1)
    assert seed_correlation(seeds, learned, start=0 * seeds) is None


def test_a_split_word_is_the_sum_of_its_parts():
    index, vectors = {"a": 0, "b": 1}, np.eye(2)
    assert phrase_vector(["a", "b"], index, vectors).tolist() == [1, 1]
    assert phrase_vector(["b", "a"], index, vectors, head_first=True).tolist() == [0.5, 1]
    assert phrase_vector(["a", "unknown"], index, vectors) is None


def test_similarity_ranks_the_cosines_of_known_pairs():
    vectors = {str(n): (n + 1) * np.array([np.cos(n / 2), np.sin(n / 2)]) for n in range(4)}
    pairs = [("0", "1", 100), ("0", "2", 2), ("0", "3", 1), ("0", "unknown", 50)]
    assert word_similarity(pairs, vectors.get) == (pytest.approx(1), 3)
    assert word_similarity(pairs[3:], vectors.get) == (None, 0)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("score_verb", True), ("score_adv", True), ("score_adj", False), ("proverbs", False)],
)
def test_a_sets_name_tells_verbs_and_adverbs(name, expected):
    assert is_head_first(name) is expected


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("word1,word2,mean(remove_extreme_annotator),sub1,mean\n文献,書籍,6.5,1,2\n", "utf-8"),
        ("Pairs\n\nWord 1;Word 2;Score\n 文献 ;書籍;6,5\n", "cp932"),
        ("単語1\t単語2\t類似度\n文献\t書籍\t６．５\n", "utf-16"),
    ],
)
def test_pairs_are_read_as_people_save_them(tmp_path, content, encoding):
    (tmp_path / "pairs.csv").write_text(content, encoding=encoding)
    assert read_pairs(tmp_path / "pairs.csv", Language.JA) == [("文献", "書籍", 6.5)]


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,b,1\nc,d,2\n", "needs a header"), ("word1,word2,score\na,b,1\nc,d,high\n", "line 3")],
)
def test_a_broken_set_names_the_cause(tmp_path, content, message):
    (tmp_path / "pairs.csv").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        read_pairs(tmp_path / "pairs.csv", Language.EN)


def test_english_has_gensims_two_sets():
    sizes = {name: len(pairs) for name, pairs in pair_sets([], Language.EN).items()}
    assert sizes == {"SimLex-999": 999, "WordSim-353": 353}
