"""Linking a corpus's words to concepts: a first dictionary for the user's own, and words to add to any."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from embeddings.dictionary.concepts import CONCEPT_LIST, CONCEPT_WORDS, Concept, write_concepts
from embeddings.dictionary.dictionary import bundled_dictionary, is_bundled
from embeddings.dictionary.of_study import load_dictionary, study_tokenizer
from embeddings.encoder.directions import BundledConcepts, encode_descriptions
from embeddings.encoder.seeded import SeededEncoder, sample_texts
from embeddings.encoder.sentences import SentenceEncoder, centred_rows, unit_rows
from embeddings.languages.tokenizer import Tokenizer, entry_form
from study.errors import UserError
from study.folder import Study
from study.io.spreadsheet import write_csv

_TEXTS, _WORDS = 50_000, 8_000
# In standard deviations of a concept's scores: where a link begins, and where it has the full weight.
_LINKED, _CERTAIN = 2.5, 5
_LINKS_PER_WORD = 3
_LEAST_WORDS = 20


def install_concepts(study: Study, concepts: Sequence[Concept]) -> pd.DataFrame:
    """Write the concepts and a dictionary for them into the study, and return the dictionary's table."""
    bundled = bundled_dictionary(study.language) if is_bundled(study.language) else None
    words = _common_words(study, study_tokenizer(study, bundled))
    encoder = SentenceEncoder(study)
    names = encode_descriptions(encoder, [concept.description for concept in concepts])
    known = BundledConcepts(encoder)
    scores = _word_scores(encoder, words, centred_rows(known.directions(names) + centred_rows(names)))
    if bundled:
        # Our own links know names and slang of which an encoder makes little.
        scores = _standardised(
            scores + _standardised(bundled.link_matrix(words) ** 2 @ known.kinship(names).T)
        )

    among_best = scores >= np.sort(scores, axis=1)[:, -_LINKS_PER_WORD:][:, :1]
    weights = np.minimum(scores / _CERTAIN, 1).round(2)
    rows = []
    for column, concept in enumerate(concepts):
        given = {entry_form(word, study.language) or word: 1.0 for word in (concept.name, *concept.examples)}
        linked = np.flatnonzero(among_best[:, column] & (scores[:, column] > _LINKED))
        found = {words[row]: weights[row, column] for row in linked[np.argsort(-scores[linked, column])]}
        rows += [(word, concept.name, weight) for word, weight in (given | found | given).items()]
    table = pd.DataFrame(rows, columns=["word", "concept", "weight"])
    write_concepts(concepts, study.path / CONCEPT_LIST)
    write_csv(table, study.path / CONCEPT_WORDS)
    return table


def suggested_words(study: Study, count: int) -> pd.DataFrame:
    """For each concept, the corpus's words that are nearest to it and that the dictionary lacks."""
    dictionary, seeded = load_dictionary(study), SeededEncoder(study)
    words = _common_words(study, study_tokenizer(study, dictionary))
    scores = _word_scores(seeded.encoder, words, seeded.directions)
    scores[[word in dictionary.index for word in words]] = 0
    rows = [
        (words[row], name, round(min(float(scores[row, column]) / _CERTAIN, 1), 2))
        for column, name in enumerate(dictionary.feature_words)
        for row in np.argsort(-scores[:, column], kind="stable")[:count]
        if scores[row, column] > 1
    ]
    return pd.DataFrame(rows, columns=["word", "concept", "weight"])


def _common_words(study: Study, tokenizer: Tokenizer) -> list[str]:
    """The lemmas of content words outside the test split, those in the most texts first."""
    tokens = Counter(
        token for text in sample_texts(study, _TEXTS) for token in dict.fromkeys(tokenizer.tokens(text))
    )
    lemmas = Counter[str]()
    for token, count in tokens.items():
        if len(token) <= 40 and tokenizer.is_content_word(token):
            lemmas[tokenizer.lemma(token)] += count
    if len(lemmas) < _LEAST_WORDS:
        raise UserError(
            f"The texts hold only {len(lemmas)} different words, too few to link to concepts. "
            "Add texts, for example with --unlabelled."
        )
    return [lemma for lemma, _ in lemmas.most_common(_WORDS)]


def _word_scores(encoder: SentenceEncoder, words: Sequence[str], directions: np.ndarray) -> np.ndarray:
    vectors = encoder.encode([word.replace("_", " ") for word in words], "words of the corpus")
    return _standardised(centred_rows(vectors) @ unit_rows(directions).T)


def _standardised(scores: np.ndarray) -> np.ndarray:
    return ((scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)).astype(float)
