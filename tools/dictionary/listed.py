"""The concept table and the model-written word lists, which the automatic links are learnt from."""

import csv
from pathlib import Path

from embeddings.dictionary import DATA
from embeddings.languages.tokenizer import entry_form
from study.text.language import Language

HERE = Path(__file__).parent

# Concept ids by word, strongest first. No ids means "deliberately no concept".
WordLists = dict[str, list[str]]


def concept_names(language: Language) -> dict[str, str]:
    """The name that judges see, by concept id, in the order of the dimensions."""
    with (DATA / "concepts.tsv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row[language] for row in csv.DictReader(file, delimiter="\t")}


def read_lists(language: Language, folder: Path = HERE / "lists") -> WordLists:
    """Read a language's lists in name order, so that a later file corrects an earlier one."""
    names = concept_names(language)
    lists: WordLists = {}
    for path in sorted((folder / language).glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if not line.strip():
                continue
            word, *concepts = line.split()
            if unknown := [concept for concept in concepts if concept not in names]:
                raise ValueError(f"{path}:{number}: {unknown} not among the ids of concepts.tsv")
            lists[entry_form(word, language)] = list(dict.fromkeys(concepts))
    lists.pop("", None)  # punctuation, which is never a token
    for concept, name in names.items():
        word = entry_form(name, language)
        lists[word] = list(dict.fromkeys([concept, *lists.get(word, [])]))
    return lists


def weigh(concepts: list[str]) -> dict[str, float]:
    """Weights by position: 1, 0.85, 0.72 and so on, down to 0.4."""
    return {concept: max(0.85**position, 0.4) for position, concept in enumerate(concepts)}
