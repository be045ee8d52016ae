"""The dictionary of a study (bundled, a file or its concepts, with extra words), and how much it covers."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from embeddings.dictionary import EXTRA_WORDS, Dictionary, bundled_dictionary, is_bundled
from embeddings.dictionary.concepts import CONCEPT_LIST, CONCEPT_WORDS, Concept, study_concepts
from embeddings.dictionary.files import read_entries
from embeddings.languages import language_rules
from embeddings.languages.tokenizer import Tokenizer
from study.errors import UserError, listed
from study.folder import Study
from study.io.files import write_text
from study.text.language import Language

OWN_DICTIONARY = "dictionary.npz"

_EXTRA_WORDS_HELP = """\
# Your own words, for the next `legivec train`. One word a line, then its feature words:
#     {example}
# Use _ for a space. A line replaces the dictionary's entry for that word, and a word alone removes it.
# A feature word that the dictionary lacks becomes a new dimension.
"""


def find_dictionary(study: Study) -> Dictionary | None:
    """The study's dictionary as it is now, if it has one. A model keeps the one that it was trained with."""
    own, extra_file = study.path / OWN_DICTIONARY, study.path / EXTRA_WORDS
    extra = read_entries(extra_file, study.language) if extra_file.is_file() else {}
    if own.is_file():
        dictionary = Dictionary.load(own)
    elif concepts := study_concepts(study):
        dictionary = _concept_dictionary(study, concepts)
    elif is_bundled(study.language):
        dictionary = bundled_dictionary(study.language)
    else:
        dictionary = Dictionary.from_entries(EXTRA_WORDS, study.language, extra)
        return dictionary if len(dictionary.feature_words) >= 2 else None
    return dictionary.extended(extra) if extra else dictionary


def load_dictionary(study: Study) -> Dictionary:
    """The study's dictionary, for what cannot do without one."""
    if (dictionary := find_dictionary(study)) is None:
        raise UserError(missing_dictionary_advice(study.language))
    return dictionary


def missing_dictionary_advice(language: Language) -> str:
    return (
        f"No dictionary is bundled for {language.english_name}, and `train` and `lookup` need one. Make the "
        "study with `legivec init --concepts FILE` (names of concepts) or `--dictionary FILE`, or link words "
        f"to two or more feature words in its {EXTRA_WORDS}. `legivec design` needs none for --scores, "
        "--lists or --conditions encoder."
    )


def study_tokenizer(study: Study, dictionary: Dictionary | None) -> Tokenizer:
    return Tokenizer(study.language, study.settings.text, dictionary.words if dictionary else ())


def training_sample(study: Study, count: int) -> list[str]:
    """An even sample of the training texts, filled up with unlabelled ones."""
    corpus = study.corpus()
    texts = corpus.loc[corpus["split"].ne("test"), "text"].tolist()
    texts = texts[:: 1 + len(texts) // count]
    return [*texts, *islice(study.unlabelled(), count - len(texts))]


def coverage(tokenizer: Tokenizer, dictionary: Dictionary, texts: Iterable[str]) -> tuple[float, list[str]]:
    """The share of content-word tokens that it covers, and the lemmas that it lacks, commonest first."""
    lemmas, known = content_lemmas(tokenizer, map(tokenizer.tokens, texts)), set(dictionary.words)
    covered = sum(count for lemma, count in lemmas.items() if lemma in known)
    lacking = [lemma for lemma, _ in lemmas.most_common() if lemma not in known]
    return covered / max(1, lemmas.total()), lacking


def content_lemmas(tokenizer: Tokenizer, texts: Iterable[Iterable[str]]) -> Counter[str]:
    """How often each lemma of a content word occurs among the texts' tokens."""
    lemmas = Counter[str]()
    for token, count in Counter(chain.from_iterable(texts)).items():
        if tokenizer.is_content_word(token):
            lemmas[tokenizer.lemma(token)] += count
    return lemmas


def describe_coverage(study: Study, texts: Iterable[str]) -> str:
    if (dictionary := find_dictionary(study)) is None:
        return missing_dictionary_advice(study.language)
    share, uncovered = coverage(study_tokenizer(study, dictionary), dictionary, texts)
    advice = f"\nMost frequent uncovered (add them in {EXTRA_WORDS}): {listed(uncovered[:12])}"
    return (
        f"Dictionary: {dictionary.name}, {len(dictionary.core_words):,} core words, "
        f"{len(dictionary.feature_words):,} feature words; covers {share:.0%} of content words."
    ) + (advice if uncovered else "")


def read_dictionary(file: Path, language: Language, encoding: str | None = None) -> Dictionary:
    """From a user's file."""
    dictionary = Dictionary.from_entries(file.name, language, read_entries(file, language, encoding))
    if len(dictionary.feature_words) < 2 or not dictionary.core_words:
        raise UserError(
            f"{file} links words to fewer than two feature words. Give one core word a line, then its "
            "feature words, or a table with the columns word and feature. For a list of concepts' names, "
            "use --concepts in place of --dictionary."
        )
    return dictionary


def install_dictionary(
    study_path: Path, file: Path | None, language: Language, encoding: str | None = None
) -> None:
    """Give a new study its own dictionary, if any, and an empty file for extra words."""
    if file is not None:
        read_dictionary(file, language, encoding).save(study_path / OWN_DICTIONARY)
    write_text(
        study_path / EXTRA_WORDS, _EXTRA_WORDS_HELP.format(example=language_rules(language).example_entry)
    )


def _concept_dictionary(study: Study, concepts: list[Concept]) -> Dictionary:
    path = study.path / CONCEPT_WORDS
    entries, names = read_entries(path, study.language), [concept.name for concept in concepts]
    # The list may have gained names and examples since `init`. A word that the user unlinked stays so.
    for concept in concepts:
        for word in (concept.name, *concept.examples):
            if entries.get(word) != {}:
                entries.setdefault(word, {}).setdefault(concept.name, 1.0)
    dictionary = Dictionary.from_entries(CONCEPT_WORDS, study.language, entries, names)
    if unknown := dictionary.feature_words[len(names) :]:
        raise UserError(
            f"{path} links words to {listed(unknown)}, which {CONCEPT_LIST} does not name. "
            "Correct the spelling, add the concept there, or delete those rows."
        )
    return dictionary
