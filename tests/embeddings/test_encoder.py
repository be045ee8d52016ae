import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import legivec as library
from embeddings.dictionary.concepts import CONCEPT_LIST, CONCEPT_WORDS, Concept, read_concepts, write_concepts
from embeddings.dictionary.of_study import load_dictionary
from embeddings.encoder import REVISIONS, SentenceEncoder
from embeddings.encoder.directions import packaged_path
from embeddings.encoder.linking import install_concepts
from embeddings.methods import open_method
from embeddings.training import train_study
from study.errors import UserError
from study.folder import Study
from study.settings.train import TrainSettings
from study.store.designs import current_design
from study.text.language import Language
from templates import ROOT

CONCEPTS = """\
name,definition,examples
food and drink,Anything that people eat or drink,"flapjack, iced tea"
transport,,
weather,,
music,,
sport,,
work,,
"""
POSTS = {
    "The ramen and dumplings were wonderful": "food and drink",
    "My bus broke down on the motorway": "transport",
    "Thunder and hail all night": "weather",
    "Their drummer played an amazing solo": "music",
}


@pytest.fixture(scope="module")
def _concept_study(small_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("concepts")
    (folder / "concepts.csv").write_text(CONCEPTS, encoding="utf-8")
    posts = pd.read_csv(ROOT.parent / "legivec" / "samples" / "en.csv").head(250)
    library.init(
        folder / "study", corpus=posts, lang="en", concepts=folder / "concepts.csv", encoder=small_encoder
    )
    library.weights(folder / "study", "encoder")
    return folder / "study"


@pytest.fixture
def study(_concept_study, tmp_path):
    return Study(shutil.copytree(_concept_study, tmp_path / "study"))


def test_names_alone_give_a_dictionary_and_weights(study):
    dictionary = load_dictionary(study)
    assert dictionary.feature_words[:2] == ("food and drink", "transport")
    assert dictionary.links("iced_tea") == dictionary.links("flapjack") == {"food and drink": 1}
    assert "transport" in dictionary.links("bus") and "weather" in dictionary.links("rain")
    weights = library.weights(study, "encoder", [*POSTS, "@ann https://example.org/a"])
    assert weights.idxmax(axis=1).tolist()[:-1] == list(POSTS.values())
    assert not weights.iloc[-1].any()


def test_a_text_has_the_same_weights_in_any_batch(study):
    together = library.weights(study, "encoder", list(POSTS))
    apart = [library.weights(study, "encoder", [post]).iloc[0] for post in POSTS]
    np.testing.assert_allclose(together, apart, atol=1e-6)


def test_the_texts_teach_a_word_that_the_encoder_does_not_know(study):
    sayings = {"blorf": ["Rain and wind", "A cold storm"], "quenzy": ["Guitar and drums", "A loud song"]}
    texts = [
        f"{one} on day {day}, so {word}" for word in sayings for one in sayings[word] for day in range(100)
    ]
    more = pd.DataFrame({"text_id": texts, "text": texts, "label": "", "split": "train", "copy_of": ""})
    study.write_corpus(pd.concat([study.corpus(), more], ignore_index=True))
    install_concepts(study, read_concepts(study.path / CONCEPT_LIST, study.language))
    blorf, quenzy = library.weights(study, "encoder", ["So blorf", "So quenzy"]).to_dict("records")
    assert blorf["weather"] > quenzy["weather"] and quenzy["music"] > blorf["music"]
    dictionary = load_dictionary(study)
    assert "weather" in dictionary.links("blorf") and "music" in dictionary.links("quenzy")


def test_the_bundled_concepts_need_no_list_and_no_dictionary_of_the_language(make_study, small_encoder):
    study = make_study(rows=40, language="nl", encoder={"model": small_encoder})
    weights = library.weights(study, "encoder", ["Thunder and hail all night"]).iloc[0]
    assert len(weights) == 264 and "weather" in weights.nlargest(5)


def test_the_packaged_directions_are_those_of_the_bundled_dictionary():
    """If this fails, run `python -m tools.dictionary.directions`."""
    assert np.load(packaged_path("4328cf26390c98c5e3c738b4460a05b95f4911f5")).shape == (2, 264, 768)


def test_the_end_of_a_long_text_counts(study):
    opening = "It is what it is, and so on. " * 60
    plain, topical = library.weights(study, "encoder", [opening * 2, opening + "Rain and hail. " * 100])[
        "weather"
    ]
    assert topical > plain + 0.1


def test_a_second_run_encodes_nothing(study, monkeypatch):
    first = library.weights(study, "encoder", list(POSTS))
    monkeypatch.setattr("embeddings.encoder.load_model", None)
    shutil.rmtree(study.cache_path / "seeded-encoder")
    again = library.weights(study, "encoder", list(POSTS)[::-1])
    np.testing.assert_allclose(again.to_numpy()[::-1], first, atol=1e-6)


def test_test_texts_and_labels_do_not_shape_it(study):
    before, corpus = open_method(study, "encoder").condition, study.corpus()
    study.write_corpus(corpus.assign(text=corpus["text"].mask(corpus["split"] == "test", "Hail"), label=""))
    assert open_method(Study(study.path), "encoder").condition == before
    study.write_corpus(corpus.assign(text=corpus["text"].mask(corpus["split"] == "train", "Hail")))
    assert open_method(Study(study.path), "encoder").condition != before


def test_an_edit_of_the_dictionary_counts_and_a_slip_is_named(study, legivec):
    before = open_method(study, "encoder").condition.fingerprint
    suggested = legivec("suggest", study.path, "--top", 2).out
    words = pd.read_csv(io.StringIO(suggested))
    assert set(words["concept"]) == set(load_dictionary(study).feature_words)
    assert not any(load_dictionary(study).links(word) for word in words["word"])
    with (study.path / CONCEPT_WORDS).open("a", encoding="utf-8") as file:
        file.write(suggested.partition("\n")[2])
    assert all(load_dictionary(study).links(word) for word in words["word"])
    assert open_method(study, "encoder").condition.fingerprint != before
    with (study.path / CONCEPT_WORDS).open("a", encoding="utf-8") as file:
        file.write("drizzle,wether,1\n")
    assert f"wether, which {CONCEPT_LIST} does not name" in legivec("train", study.path).err


def test_examples_that_are_added_to_the_list_join_the_dictionary(study):
    with (study.path / CONCEPT_LIST).open("a", encoding="utf-8") as file:
        file.write('pets,,"guinea pig, bus"\n')
    dictionary = load_dictionary(study)
    assert dictionary.links("guinea_pig") == {"pets": 1}
    assert dictionary.links("bus").keys() >= {"pets", "transport"}


def test_a_design_has_the_encoder_its_combination_and_the_definitions(study):
    train_study(study, TrainSettings(epochs=2))
    names = ["encoder", "encoder:blended", "seeded-dbow:blended"]
    alone, both, model = (library.weights(study, name, list(POSTS)).to_numpy() for name in names)
    scale = np.sum((both - alone) * model) / np.sum(model**2)
    assert scale > 0
    np.testing.assert_allclose(both, alone + scale * model, atol=1e-5)
    frozen = library.design(study, conditions="encoder,encoder:blended,control", texts=8)
    assert all(condition.f_score for condition in frozen.conditions[:2])
    assert current_design(study.database).definitions == {
        "food and drink": "Anything that people eat or drink"
    }


def test_a_text_has_one_vector_in_any_batch_and_it_is_near_the_exact_one(make_study, small_encoder):
    together = SentenceEncoder(make_study(), small_encoder).encode(list(POSTS))
    apart = SentenceEncoder(make_study(), small_encoder)
    np.testing.assert_array_equal(together, [apart.encode([post])[0] for post in POSTS])
    exact = SentenceEncoder(make_study(encoder={"exact": True}), small_encoder)
    cosines = np.sum(together * exact.encode(list(POSTS)), axis=1)
    assert cosines.min() > 0.98
    assert apart.on_gpu or (cosines.max() < 0.9999 and exact.fingerprint != apart.fingerprint)


def test_a_fingerprint_follows_the_configuration_and_not_the_path(study, small_encoder, tmp_path):
    copy = shutil.copytree(small_encoder, tmp_path / "copy")
    original, copied = SentenceEncoder(study), SentenceEncoder(study, str(copy))
    assert copied.fingerprint == original.fingerprint and "/" not in copied.origin
    (copy / "config_sentence_transformers.json").write_text('{"prompts": {"query": "Topic: "}}', "utf-8")
    prompted = SentenceEncoder(study, str(copy))
    assert prompted.fingerprint != original.fingerprint
    np.testing.assert_allclose(prompted.encode(["Hail"]), original.encode(["Topic: Hail"]), atol=1e-3)


def test_a_study_keeps_the_revision_that_it_first_used(study, small_encoder):
    name, commit = "sentence-transformers/all-MiniLM-L6-v2", Path(small_encoder).name
    first = SentenceEncoder(study, name)
    assert first.origin == f"{name}@{commit[:12]}"
    assert json.loads((study.path / REVISIONS).read_bytes()) == {name: commit}
    (study.path / REVISIONS).write_text(json.dumps({name: "0" * 40}), "utf-8")
    assert SentenceEncoder(study, name).fingerprint != first.fingerprint
    assert SentenceEncoder(study, f"{name}@{commit}").fingerprint == first.fingerprint


def test_a_large_corpus_is_scored_on_a_sample_and_the_design_says_so(study, legivec, monkeypatch):
    monkeypatch.setattr("embeddings.methods.encoder._MOST_TEXTS", 80)
    done = legivec("design", study.path, "--conditions", "encoder,control", "--texts", 8)
    score = current_design(study.database).conditions[0].f_score
    assert score.sampled + score.texts == 80
    assert f"random sample: {score.sampled} texts" in " ".join((done.out + done.err).split())


def test_without_the_extra_one_line_says_what_to_install(legivec, monkeypatch, tmp_path):
    monkeypatch.setattr("embeddings.encoder.find_spec", lambda name: None)
    (tmp_path / "concepts.csv").write_text(CONCEPTS, encoding="utf-8")
    sample = ROOT.parent / "legivec" / "samples" / "en.csv"
    done = legivec(
        "init", tmp_path / "s", "--corpus", sample, "--lang", "en", "--concepts", tmp_path / "concepts.csv"
    )
    assert (done.code, done.err.count("\n"), (tmp_path / "s").exists()) == (2, 1, False)
    assert ".[encoder]" in done.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sport\nmusic\nfood\n", "no column `name`"),
        ("name\nsport\n", "from 2 to"),
        ("name,Example 1,Example 2\nsport,goal,race\nmusic,song,\n", "in one column, `examples`"),
        ("name\nSport\nmusic\nsport\n", "line 4: sport cannot be told from Sport"),
        ("name,definition\nsport,Games\n,Songs\n", "line 3: the name is missing"),
    ],
)
def test_a_faulty_list_of_concepts_is_refused(tmp_path, content, message):
    (tmp_path / "c.csv").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        read_concepts(tmp_path / "c.csv", Language.EN)


def test_example_words_may_be_a_printed_list(tmp_path):
    examples = [["iced tea", "soup"], ["rock 'n' roll"], []]
    pd.DataFrame({"name": ["food", "music", "work"], "examples": examples}).to_csv(tmp_path / "c.csv")
    assert [list(one.examples) for one in read_concepts(tmp_path / "c.csv", Language.EN)] == examples


def test_concepts_are_read_back_as_they_were_written(tmp_path):
    concepts = [
        Concept("Film, TV", '=1+1 "so"', ("soap opera",)),
        Concept("料理", "", ("寿司", "鍋")),
        Concept("NA"),
    ]
    write_concepts(concepts, tmp_path / "c.csv")
    assert read_concepts(tmp_path / "c.csv", Language.JA) == concepts
