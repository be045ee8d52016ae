import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embeddings.dictionary import Dictionary
from embeddings.dictionary.seeds import seed_vectors
from embeddings.languages.tokenizer import Tokenizer
from study.text.language import Language


def dictionary_of(lines, language=Language.EN):
    entries = {word: dict.fromkeys(links.split(), 1.0) for word, links in lines.items()}
    return Dictionary.from_entries("test", language, entries)


def test_the_papers_disease_example():
    bare, listed = ["a", "b", "c", "d"], ["e", "f", "g", "h", "i"]
    entries = {word: " ".join(f"{word}{n}" for n in range(9)) for word in listed}
    dictionary = dictionary_of({"disease": " ".join(["disease", *bare, *listed]), **entries})
    seed = dict(zip(dictionary.feature_words, seed_vectors(dictionary, ["disease"])[0], strict=True))
    assert seed["disease"] == pytest.approx(0.97, abs=0.01)
    assert [seed[word] for word in bare] == pytest.approx([0.10] * 4, abs=0.01)
    assert [seed[word] for word in listed] == pytest.approx([0.05] * 5, abs=0.01)
    assert 0 < seed["e0"] < 0.01


@given(
    st.dictionaries(st.sampled_from("abcdxyz"), st.sets(st.sampled_from("abcde"), min_size=1), min_size=1),
)
def test_seeds_equal_the_update_written_out(links):
    dictionary = dictionary_of({word: " ".join(sorted(names)) for word, names in links.items()})
    start = {
        word: np.array([word == name for name in dictionary.feature_words], float)
        for word in dictionary.words
    }
    q = start
    for _ in range(10):
        q = start | {
            word: (sum(q[name] for name in names) + len(names) * start[word]) / (2 * len(names))
            for word, names in links.items()
        }
    expected = [vector / np.linalg.norm(vector) for vector in q.values()]
    np.testing.assert_allclose(seed_vectors(dictionary, list(q)), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("language", "lemma", "form"), [("en", "battery", "batteries"), ("ja", "良い", "良かっ")]
)
def test_inflected_forms_take_their_lemmas_seed(language, lemma, form):
    dictionary = dictionary_of({lemma: "x y"}, Language(language))
    tokenizer = Tokenizer(language, core_words=dictionary.words)
    seeds = seed_vectors(dictionary, list(map(tokenizer.lemma, [lemma, form, "zzq"])))
    assert seeds.dtype == np.float32
    np.testing.assert_allclose(seeds, [[0.5**0.5] * 2, [0.5**0.5] * 2, [0, 0]], atol=1e-6)
