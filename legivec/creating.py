"""Making a study folder, whole or not at all."""

import tempfile
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from embeddings.dictionary.concepts import CONCEPT_WORDS, Concept, read_concepts
from embeddings.dictionary.of_study import describe_coverage, install_dictionary
from study.corpus.columns import Columns
from study.corpus.labels import parse_label_map
from study.corpus.posts import sample_of, source_name
from study.corpus.reading import ReadOptions, describe_corpus, read_corpus, unlabelled_texts
from study.corpus.storage import save_other_columns
from study.errors import UserError, listed
from study.folder import SETTINGS_FILE, Study
from study.io.terminal import command_line, say
from study.settings import Settings
from study.settings.sections import EncoderSettings
from study.text.language import Language

_CONCEPTS_SHOWN = 20
_COVERAGE_SAMPLE = 1_000

Texts: TypeAlias = str | PathLike[str] | pd.DataFrame | pd.Series


def init(
    study: str | PathLike[str],
    corpus: Texts,
    lang: str,
    *,
    unlabelled: Texts | Sequence[Texts] = (),
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    id_column: str | int | None = None,
    split_column: str | int | None = None,
    label_file: str | PathLike[str] | None = None,
    label_map: str | Mapping[object, str] | None = None,
    positive_from: float | None = None,
    classes: bool = False,
    no_labels: bool = False,
    no_ids: bool = False,
    no_language_check: bool = False,
    dictionary: str | PathLike[str] | None = None,
    concepts: str | PathLike[str] | None = None,
    encoder: str | None = None,
    encoding: str | None = None,
) -> Study:
    """Make a study from texts, as `legivec init` does. How they were read is printed to stderr.

    Args:
        study: The new folder.
        corpus: The path of a file or folder of texts, a DataFrame, or a Series of texts.
        lang: The code of their language, such as "en" or "ja".
        unlabelled: More texts, for training only: one such source or a list of them.
        text_column, label_column, id_column, split_column: A column's name, or its number from 1.
        label_file: A label on each line, if the labels have a file of their own.
        label_map: What labels mean, as in {0: "negative", 1: "positive"}.
        positive_from: Grades from this one up are positive, and the rest negative.
        classes: Keep the labels as classes of any kind, such as topics.
        no_labels, no_ids: Ignore those columns.
        no_language_check: Accept texts that look like another language.
        dictionary, concepts: The file of your own dictionary, or of your own concepts.
        encoder: The name of the sentence encoder.
        encoding: That of the files, if it is not to be detected.

    Example:
        >>> import pandas as pd
        >>> posts = pd.DataFrame({"text": ["Warm soup", "Late bus"], "topic": ["food", "travel"]})
        >>> legivec.init("by-topic", posts, "en", classes=True).corpus()["label"].tolist()
        ['food', 'travel']
    """
    language = Language(lang)
    mapping = parse_label_map(label_map) if isinstance(label_map, str) else label_map or {}
    columns = text_column, label_column, id_column, split_column
    options = ReadOptions(
        language,
        encoding,
        Columns(*(None if column is None else str(column) for column in columns)),
        use_labels=not no_labels,
        classes=classes,
        label_map={str(label): str(name or "") for label, name in mapping.items()},
        positive_from=positive_from,
        label_file=_path(label_file),
        use_ids=not no_ids,
        check_language=not no_language_check,
    )
    chosen = EncoderSettings(model=encoder) if encoder else EncoderSettings()
    settings = Settings(language=language, classes=classes, encoder=chosen)
    more = list(map(_source, unlabelled if isinstance(unlabelled, list | tuple) else [unlabelled]))
    files = _path(dictionary), _path(concepts)
    say(create_study(Path(study), settings, _source(corpus), options, more, *files))
    return Study(study)


def create_study(
    path: Path,
    settings: Settings,
    source: Path | pd.DataFrame,
    options: ReadOptions,
    unlabelled: Sequence[Path | pd.DataFrame] = (),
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
        from embeddings.encoder import require_encoder_extra

        require_encoder_extra()
    corpus = read_corpus(source, options)
    account = describe_corpus(corpus, source_name(source))
    path.absolute().parent.mkdir(parents=True, exist_ok=True)
    beside = path if path.is_dir() else path.absolute().parent
    with tempfile.TemporaryDirectory(prefix="unfinished-study-", dir=beside) as scratch:
        draft = Path(scratch)
        more = unlabelled_texts(unlabelled, corpus, options, account)
        study = Study.create(draft, settings, corpus.table, more)
        save_other_columns(study.corpus_path, corpus.table["text_id"], corpus.other_columns)
        install_dictionary(draft, dictionary_file, options.language, options.encoding)
        sample = sample_of(corpus.table["text"], _COVERAGE_SAMPLE)
        dictionary = _link_concepts(study, concepts, path) if concepts else describe_coverage(study, sample)
        _move_into(draft, path)
    return "\n".join([*account, dictionary])


def _path(file: str | PathLike[str] | None) -> Path | None:
    return None if file is None else Path(file)


def _source(texts: object) -> Path | pd.DataFrame:
    if isinstance(texts, pd.DataFrame | pd.Series):
        return texts.to_frame("text") if isinstance(texts, pd.Series) else texts
    if not isinstance(texts, str | PathLike):
        raise UserError(f"Give texts as a path, a DataFrame or a Series, not as a {type(texts).__name__}.")
    return Path(texts)


def _link_concepts(draft: Study, concepts: Sequence[Concept], path: Path) -> str:
    """Returns an account of the links, for the study that will be at `path`."""
    from embeddings.encoder.linking import install_concepts

    links = install_concepts(draft, concepts)
    defined = sum(bool(concept.definition) for concept in concepts)
    exemplified = sum(bool(concept.examples) for concept in concepts)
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
