"""Linking a corpus's words to concepts: a first dictionary for the user's own, and words to add to any.

A link rests on the word's own encoding, and on a *student*: a ridge regression from the words of the study's
texts to the concepts that the encoder finds in them. So "wait" is linked to delivery if it is used that way.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import softmax

from embeddings.dictionary import bundled_dictionary, is_bundled
from embeddings.dictionary.concepts import CONCEPT_LIST, CONCEPT_WORDS, Concept, write_concepts
from embeddings.dictionary.of_study import content_lemmas, load_dictionary, study_tokenizer
from embeddings.encoder.seeded import SeededEncoder, dual_ridge, spread, tf_idf
from embeddings.languages.tokenizer import Tokenizer, entry_form
from study.errors import UserError
from study.folder import Study
from study.io.spreadsheet import write_csv

_COLUMNS = ["word", "concept", "weight"]
_LEAST_WORDS, _LINKED_WORDS, _SUGGESTED_WORDS, _LONGEST_WORD = 20, 3000, 8000, 40
# In standard deviations of a concept's word scores: where they begin to count, and where they count fully.
_LINKED, _CERTAIN = 1, 5
_OWN_ENCODING_SHARE, _RIDGE = 0.7, 3
_LINKS_PER_WORD, _LEAST_WEIGHT = 8, 0.3


def install_concepts(study: Study, concepts: Sequence[Concept]) -> pd.DataFrame:
    """Write the concepts and a dictionary for them into the study, and return the dictionary's table."""
    write_concepts(concepts, study.path / CONCEPT_LIST)
    write_csv(pd.DataFrame(columns=_COLUMNS), study.path / CONCEPT_WORDS)  # names and examples need no row
    seeded = SeededEncoder(study)
    bundled = bundled_dictionary(study.language) if is_bundled(study.language) else None
    tokenizer = study_tokenizer(study, bundled)
    words = _common_words(seeded.pool, tokenizer, _LINKED_WORDS)
    own = np.clip((seeded.word_scores(words) - _LINKED) / (_CERTAIN - _LINKED), 0, 1)
    # Seeds and look-up square the weights.
    weights = np.sqrt(_student_links(seeded, tokenizer, words) + _OWN_ENCODING_SHARE * own)
    weights *= weights >= np.sort(weights, axis=1)[:, -_LINKS_PER_WORD:][:, :1]
    rows = []
    for concept, column in zip(concepts, weights.T, strict=True):
        links = {entry_form(word, study.language) or word: 1.0 for word in (concept.name, *concept.examples)}
        for row in np.argsort(-column, kind="stable")[: np.count_nonzero(column >= _LEAST_WEIGHT)]:
            links.setdefault(words[row], round(min(float(column[row]), 1), 2))
        rows += [(word, concept.name, weight) for word, weight in links.items()]
    write_csv(table := pd.DataFrame(rows, columns=_COLUMNS), study.path / CONCEPT_WORDS)
    return table


def suggested_words(study: Study, count: int) -> pd.DataFrame:
    """For each concept, the corpus's words that are nearest to it and that the dictionary lacks."""
    dictionary, seeded = load_dictionary(study), SeededEncoder(study)
    words = _common_words(seeded.pool, study_tokenizer(study, dictionary), _SUGGESTED_WORDS)
    scores = seeded.word_scores(words)
    scores[[word in dictionary.index for word in words]] = 0
    rows = [
        (words[row], name, round(min(float(scores[row, column]) / _CERTAIN, 1), 2))
        for column, name in enumerate(dictionary.feature_words)
        for row in np.argsort(-scores[:, column], kind="stable")[:count]
        if scores[row, column] > 1
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _student_links(seeded: SeededEncoder, tokenizer: Tokenizer, words: Sequence[str]) -> np.ndarray:
    """(words, concepts), scaled so that each concept's most telling word has 1 if the texts are many."""
    texts = [set(map(tokenizer.lemma, tokenizer.tokens(text))) for text in seeded.sample]
    terms = tf_idf(analyzer=list, vocabulary=words).fit_transform(texts)
    weights = seeded.weights(seeded.sample)
    duals = dual_ridge((terms @ terms.T).toarray(), softmax(weights / spread(weights), axis=1), _RIDGE)
    links = np.maximum(terms.T @ duals, 0)
    return links / np.maximum(links.max(axis=0), 1e-9) * seeded.trust


def _common_words(texts: Sequence[str], tokenizer: Tokenizer, count: int) -> list[str]:
    """The lemmas of content words, those in the most texts first."""
    counts = content_lemmas(tokenizer, (dict.fromkeys(tokenizer.tokens(text)) for text in texts))
    lemmas = [lemma for lemma, _ in counts.most_common() if len(lemma) <= _LONGEST_WORD]
    if len(lemmas) < _LEAST_WORDS:
        raise UserError(
            f"The texts hold only {len(lemmas)} different words, too few to link to concepts. "
            "Add texts, for example with --unlabelled."
        )
    return lemmas[:count]
