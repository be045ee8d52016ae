"""Making a study folder, whole or not at all."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from embeddings.dictionary.concepts import CONCEPT_WORDS, Concept, read_concepts
from embeddings.dictionary.coverage import describe_coverage
from embeddings.dictionary.of_study import install_dictionary
from embeddings.encoder.linking import install_concepts
from embeddings.encoder.sentences import require_encoder_extra
from study.corpus.account import describe_corpus, describe_unlabelled
from study.corpus.posts import sample_of
from study.corpus.reading import ReadOptions, UnlabelledTally, read_corpus, unlabelled_texts
from study.corpus.storage import save_other_columns
from study.errors import UserError, listed
from study.folder import SETTINGS_FILE, Study
from study.io.terminal import command_line
from study.settings import Settings

_CONCEPTS_SHOWN = 20
_COVERAGE_SAMPLE = 20_000


def create_study(
    path: Path,
    settings: Settings,
    corpus_file: Path,
    options: ReadOptions,
    unlabelled_files: Sequence[Path] = (),
    dictionary_file: Path | None = None,
    concepts_file: Path | None = None,
) -> str:
    """Returns an account of what was read."""
    if (path / SETTINGS_FILE).exists():
        raise UserError(f"{path} is already a study. Choose another folder, so that nothing in it is lost.")
    if dictionary_file and concepts_file:
        raise UserError("--concepts builds a dictionary, so give either it or --dictionary.")
    concepts = read_concepts(concepts_file, options.language, options.encoding) if concepts_file else []
    if concepts:
        require_encoder_extra()
    corpus = read_corpus(corpus_file, options)
    tally = UnlabelledTally()
    path.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path if path.is_dir() else path.absolute().parent) as scratch:
        draft = Path(scratch)
        study = Study.create(
            draft, settings, corpus.table, unlabelled_texts(unlabelled_files, corpus, options, tally)
        )
        save_other_columns(study.corpus_path, corpus.table["text_id"], corpus.other_columns)
        install_dictionary(draft, dictionary_file, options.language, options.encoding)
        dictionary = (
            _describe_concepts(concepts, install_concepts(study, concepts), path)
            if concepts
            else describe_coverage(study, sample_of(corpus.table["text"], _COVERAGE_SAMPLE))
        )
        _move_into(draft, path)
    return "\n".join([*describe_corpus(corpus, corpus_file), *describe_unlabelled(tally), dictionary])


def _describe_concepts(concepts: Sequence[Concept], links: pd.DataFrame, path: Path) -> str:
    defined, exemplified = (
        sum(bool(getattr(one, part)) for one in concepts) for part in ("definition", "examples")
    )
    lines = [f"Concepts: {len(concepts):,}; {defined:,} with a definition, {exemplified:,} with examples."]
    for concept in concepts[:_CONCEPTS_SHOWN]:
        words = links.loc[links["concept"] == concept.name, "word"]
        lines.append(f"  {concept.name}: {listed(words[1:], 8)}")
    lines += [
        f"The encoder linked {links['word'].nunique():,} words. Read and edit {path / CONCEPT_WORDS}.",
        f"For more words to add: {command_line('suggest', path)}",
    ]
    return "\n".join(lines)


def _move_into(draft: Path, path: Path) -> None:
    # The settings file makes a folder a study, so it goes last.
    parts = sorted(draft.iterdir(), key=lambda part: part.name == SETTINGS_FILE)
    if taken := [part.name for part in parts if (path / part.name).exists()]:
        raise UserError(
            f"{path} already holds {listed(taken)}, which a study would overwrite. Choose another folder."
        )
    path.mkdir(exist_ok=True)
    for part in parts:
        part.replace(path / part.name)
