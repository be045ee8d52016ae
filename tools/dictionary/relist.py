"""Bring the bundled tables up to date with the lists, and keep their automatic links. Needs no download.

python -m tools.dictionary.relist

New lines are not screened (see screening.py), and a concept added at the end of a line needs a full rebuild.
"""

from embeddings.dictionary import DATA
from embeddings.languages.signs import NEGATED
from study.text.language import Language
from tools.dictionary.links import read_links, write_links
from tools.dictionary.listed import read_lists, weigh


def relist(language: Language) -> None:
    path = DATA / f"{language}.tsv.gz"
    lists = read_lists(language)
    links = {
        word: concepts
        for word, concepts in read_links(path).items()
        if word in lists or not word.startswith(NEGATED)
    }
    for word, concepts in lists.items():
        listed = {concept: round(weight, 2) for concept, weight in weigh(concepts).items()}
        # Part of its list is what screening has left of a word.
        if not (word in links and links[word].items() <= listed.items()):
            links[word] = listed
    write_links(links, path)


if __name__ == "__main__":
    relist(Language.EN)
    relist(Language.JA)
