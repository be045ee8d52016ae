"""A user's own concepts: names, with any definitions and example words. A study keeps them in two tables.

CONCEPT_LIST is the concepts, and CONCEPT_WORDS the dictionary that was built for them. Both may be edited.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from embeddings.dictionary import MAX_FEATURE_WORDS
from embeddings.languages.tokenizer import entry_form
from study.design.list_cells import printed_words
from study.errors import UserError, listed
from study.folder import Study
from study.io.spreadsheet import unescape_formula, write_csv
from study.tables import find_column, read_table
from study.text.language import Language

CONCEPT_LIST, CONCEPT_WORDS = "concept-list.csv", "concept-words.csv"
MAX_NAME_CHARACTERS, MAX_DEFINITION_CHARACTERS, MAX_EXAMPLES = 100, 500, 200

_COLUMNS = {
    "name": "name,concept,category,topic,label,名前,名称,概念,カテゴリ,nombre",
    "definition": "definition,description,desc,meaning,定義,説明,definición,descripción",
    "examples": "examples,example,example words,words,keywords,例,単語,ejemplos",
}
_NUMBERED_EXAMPLE = re.compile(r"(example|word|keyword|例|単語|ejemplo)[ _.]?\d+", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;|\n、，；]")


@dataclass(frozen=True)
class Concept:
    name: str
    definition: str = ""
    examples: tuple[str, ...] = ()

    @property
    def description(self) -> list[str]:
        return list(filter(None, [self.name, self.definition, ", ".join(self.examples)]))


def read_concepts(path: Path, language: Language, encoding: str | None = None) -> list[Concept]:
    wanted = ",".join(_COLUMNS.values()).split(",")
    table = read_table(path, language=language, encoding=encoding, wanted=wanted)
    columns = [find_column(table, names.split(",")) for names in _COLUMNS.values()]
    if columns[0] is None:
        raise UserError(
            f"{path} has no column `name` (its first row is: {listed(table.columns)}). Put "
            "`name` above the concepts, and `definition` and `examples` above any further columns."
        )
    if numbered := [name for name in table.columns if _NUMBERED_EXAMPLE.fullmatch(name)]:
        raise UserError(
            f"{path} has the columns {listed(numbered, 3)}. Put a concept's example words in one column, "
            "`examples`, with commas between them."
        )
    if not 2 <= len(table) <= MAX_FEATURE_WORDS:
        raise UserError(f"{path} must name from 2 to {MAX_FEATURE_WORDS:,} concepts, not {len(table):,}.")
    concepts: dict[str, Concept] = {}
    for line, row in table.iterrows():
        name, definition, examples = (unescape_formula(row[key]).strip() if key else "" for key in columns)
        concept = Concept(_one_line(name.replace("_", " ")), _one_line(definition), _example_words(examples))
        form = entry_form(concept.name, language) or concept.name
        if problem := _problem(concept, concepts.get(form)):
            raise UserError(f"{path}, line {line}: {problem}.")
        concepts[form] = concept
    return list(concepts.values())


def write_concepts(concepts: Sequence[Concept], path: Path) -> None:
    # The closing comma keeps a lone phrase from being read back as several words.
    rows = [
        (one.name, one.definition, ", ".join(one.examples) + "," * (" " in "".join(one.examples)))
        for one in concepts
    ]
    write_csv(pd.DataFrame(rows, columns=list(_COLUMNS)), path)


def study_concepts(study: Study) -> list[Concept]:
    """Empty unless the study was made with the user's own."""
    path = study.path / CONCEPT_LIST
    return read_concepts(path, study.language) if path.is_file() else []


def _example_words(cell: str) -> tuple[str, ...]:
    """A list as Python or JSON prints it, words between commas or the like, or else words between spaces."""
    if (parts := printed_words(cell)) is None:
        parts = _SEPARATOR.split(cell) if _SEPARATOR.search(cell) else cell.split()
    return tuple(dict.fromkeys(filter(None, map(_one_line, parts))))


def _one_line(cell: str) -> str:
    return " ".join(cell.split())


def _problem(concept: Concept, same_name: Concept | None) -> str:
    if not concept.name:
        return "the name is missing"
    if same_name:
        return f"{concept.name} cannot be told from {same_name.name}. Keep one, or rename it"
    if max(map(len, [concept.name, *concept.examples])) > MAX_NAME_CHARACTERS:
        return f"a name or an example word has at most {MAX_NAME_CHARACTERS} characters"
    if len(concept.definition) > MAX_DEFINITION_CHARACTERS:
        return f"a definition has at most {MAX_DEFINITION_CHARACTERS} characters"
    if len(concept.examples) > MAX_EXAMPLES:
        return f"a concept has at most {MAX_EXAMPLES} example words"
    return ""
