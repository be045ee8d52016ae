"""What a seeded model learns from its corpus: term vectors, and the senses of words."""

from dataclasses import replace

import numpy as np
import pytest

from embeddings.dictionary import bundled_dictionary
from embeddings.models.training_set import TrainingSet
from embeddings.readouts.reader import Reader
from study.methods.model_names import ModelName
from study.settings.sections import TextSettings
from study.settings.train import TrainSettings
from study.text.language import Language

FRAMES = {
    "where is my {} from the flight": "bag luggage baggage",
    "we ate {} at the restaurant": "pizza pasta burger salad soup zorblat",
    "she plays {} in a concert": "guitar piano violin drum flute",
    "{} fell during a storm": "rain snow hail",
    "{} , quenk blip": "doctor nurse hospital",
    "{} , blip quenk": "football soccer goalkeeper",
}
TEXTS = [frame.format(word) for frame, words in FRAMES.items() for word in words.split()] * 30


@pytest.fixture(scope="module")
def bundled():
    return bundled_dictionary(Language.EN)


def training_set(dictionary, **settings):
    return TrainingSet.from_texts(TEXTS, dictionary, TextSettings(), TrainSettings(epochs=2, **settings))


def trained(training):
    return Reader(training.fit_named(ModelName.SEEDED_DBOW))


def top(reader, text, count=3):
    return {feature.word for feature in reader.explain([text], top=count)[0].words}


@pytest.fixture(scope="module")
def reader(bundled):
    return trained(training_set(bundled))


def test_a_word_outside_the_dictionary_learns_from_its_texts(reader):
    assert reader.feature_words[reader.model.embed(["zorblat"]).argmax()] in {"food", "eating", "restaurant"}


def test_a_pair_means_more_than_its_words(reader):
    one, other = reader.weights(["quenk blip", "blip quenk"])
    medicine, football = map(reader.feature_words.index, ("medicine", "football"))
    assert one[medicine] > other[medicine] + 0.05 and other[football] > one[football] + 0.05


def test_a_word_takes_the_sense_of_the_words_that_are_used_alike(reader, bundled):
    assert "fashion" in bundled.links("bag") and "fashion" not in reader.model.links.links("bag")
    assert top(reader, "bag", 1) == {"travel"}
    for word in ("pizza", "guitar", "luggage", "rain", "oboe"):
        assert reader.model.links.links(word) == bundled.links(word)
    assert training_set(bundled, choose_senses=False).senses is None


def test_a_users_links_are_never_replaced(bundled):
    extended = bundled.extended({"bag": {"fashion": 1.0}})
    assert trained(training_set(extended)).model.links.links("bag") == {"fashion": 1.0}
    assert training_set(replace(bundled, name="mine.txt")).senses is None


@pytest.mark.parametrize("texts", [["pizza"], ["pizza"] * 40, ["pizza", "", "!"]])
def test_a_corpus_with_nothing_to_teach_keeps_the_seeds(bundled, texts):
    training = TrainingSet.from_texts(texts, bundled, TextSettings(), TrainSettings(epochs=1))
    reader = trained(training)
    assert np.isfinite(reader.weights(["pizza", "guitar"])).all() and "music" in top(reader, "guitar")
