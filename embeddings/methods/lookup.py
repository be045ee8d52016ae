"""`lookup`: the dictionary's links of a text's words, with no training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Self

import numpy as np

from embeddings.dictionary.of_study import load_dictionary, study_tokenizer, training_sample
from embeddings.models.files import current_folders, load_model
from embeddings.models.token_ids import EncodedTexts
from embeddings.models.training_set import prepare_training
from embeddings.readouts.lookup import Lookup, Texts
from study.corpus.language_check import require_language
from study.errors import UserError
from study.folder import Study
from study.methods.conditions import LOOKUP, Condition, ConditionName
from study.methods.method import Method, digest
from study.methods.model_names import ModelName

_FREQUENCY_TEXTS = 20_000
_DESCRIPTION = "The dictionary's links from the words in the text, with no training"
_OTHER_LANGUAGE = (
    'study.toml says language = "{language}", but the study was made in another language, whose words lookup '
    "would not find. Change it back."
)
_OTHER_DICTIONARY = (
    "The dictionary has changed since training, so lookup has other words than the models started from. "
    "Run `legivec train` again before comparing them."
)


class LookupMethod(Method):
    def __init__(self, study: Study) -> None:
        dictionary, texts = load_dictionary(study), training_sample(study, _FREQUENCY_TEXTS)
        tokenizer = study_tokenizer(study, dictionary)
        self._stored: tuple[EncodedTexts, dict[str, int]] | None = None
        if not current_folders(study.models_path):
            _require_corpus_language(study, texts)
        elif (trained := load_model(study, ModelName.SEEDED_DBOW).dictionary).language != study.language:
            raise UserError(_OTHER_LANGUAGE.format(language=study.language))
        elif trained.fingerprint != dictionary.fingerprint:
            self.notes = [_OTHER_DICTIONARY]
        else:
            self._stored = _stored_tokens(study)
        self._lookup = Lookup(dictionary, tokenizer, self._tokenised(texts))
        self.feature_words = dictionary.feature_words
        fingerprint = digest([dictionary.fingerprint, tokenizer.fingerprint, *texts])
        self.condition = Condition(
            LOOKUP, "", LOOKUP, fingerprint, kind=LOOKUP, origin=dictionary.name, description=_DESCRIPTION
        )

    @classmethod
    def names(cls, study: Study) -> Sequence[str]:
        return [LOOKUP]

    @classmethod
    def open(cls, study: Study, name: ConditionName) -> Self | None:
        return cls(study) if str(name) == LOOKUP else None

    def weights(self, texts: Sequence[str]) -> np.ndarray:
        return self._lookup.weights(self._tokenised(texts))

    def _tokenised(self, texts: Sequence[str]) -> Texts:
        """From the tokens that `train` cached, if the texts are all the study's."""
        if not self._stored or not all(map(self._stored[1].__contains__, texts)):
            return texts
        encoded, places = self._stored
        return replace(encoded, texts=encoded.texts.take(np.array([places[text] for text in texts], np.intp)))


def _stored_tokens(study: Study) -> tuple[EncodedTexts, dict[str, int]]:
    """The tokens, and the place of each corpus text and of the first unlabelled ones among them."""
    training, texts = prepare_training(study), study.corpus()["text"].tolist()
    places = dict(zip(islice(study.unlabelled(), _FREQUENCY_TEXTS), count(len(texts))))
    return training.encoded, places | dict(zip(texts, training.corpus_places.tolist(), strict=True))


def _require_corpus_language(study: Study, texts: list[str]) -> None:
    """Before training, only the texts themselves show that `language` was edited."""
    try:
        require_language(texts, study.language, study.corpus_path)
    except UserError as error:
        # The study may also have been made with --no-language-check.
        advice = " If the language is right, run `legivec train` first."
        raise UserError(_OTHER_LANGUAGE.format(language=study.language) + advice) from error
