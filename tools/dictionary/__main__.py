"""Rebuild embeddings/data/en.tsv.gz and ja.tsv.gz."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import emoji
import numpy as np

from embeddings.dictionary import DATA
from embeddings.languages.tokenizer import entry_form
from study.text.language import Language
from tools.dictionary.features import Views, build_views
from tools.dictionary.links import Links, write_links
from tools.dictionary.listed import WordLists, concept_names, read_lists, weigh
from tools.dictionary.predicting import PRECISION, Examples, predict_links
from tools.dictionary.screening import screen
from tools.dictionary.sources import use_nltk_data
from tools.dictionary.vocabulary import Word, english_words, japanese_words


@dataclass(frozen=True)
class Lexicon:
    """One language's words, the listed ones first."""

    language: Language
    lists: WordLists
    words: list[Word]
    views: Views

    def examples(self) -> Examples:
        names = concept_names(self.language)
        # A word left without a concept is often only too ambiguous, so it is no example of anything.
        rows = {word: row for row, (word, concepts) in enumerate(self.lists.items()) if concepts}
        links = [weigh(self.lists[word]) for word in rows]
        weights = np.array([[link.get(concept, 0) for concept in names] for link in links], np.float32)
        name_rows = [list(rows).index(entry_form(name, self.language)) for name in names.values()]
        return Examples(self.views.take(np.array(list(rows.values()))), weights, np.array(name_rows))


def link_words(lexicon: Lexicon, other: Lexicon) -> Links:
    count = len(lexicon.lists)
    ids = list(concept_names(lexicon.language))
    links = {
        word.spelling: screen(word, weigh(lexicon.lists[word.spelling]), listed=True)
        for word in lexicon.words[:count]
    }
    found = predict_links(lexicon.views.take(slice(count, None)), lexicon.examples(), other.examples())
    print(
        f"{lexicon.language}: threshold {found.threshold:.2f} gives held-out precision {PRECISION:.0%} "
        f"and recall {found.recall:.0%}"
    )
    for word, concepts, chances in zip(
        lexicon.words[count:], found.concepts, found.probabilities, strict=True
    ):
        predicted = {
            ids[concept]: float(chance)
            for concept, chance in zip(concepts, chances, strict=True)
            if chance >= found.threshold
        }
        links[word.spelling] = screen(word, predicted, listed=False)
    return links


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.dictionary", description=__doc__)
    add = parser.add_argument
    add("--nltk-data", type=Path, required=True, help="NLTK data folder with wordnet, omw-1.4 and stopwords")
    add("--en-vectors", type=Path, required=True, help="folder that holds the en_core_web_lg package")
    add("--ja-vectors", type=Path, required=True, help="folder that holds the ja_ginza package")
    add("--juman", type=Path, required=True, help="folder that holds JUMAN's ContentW.dic")
    add("--cache", type=Path, required=True, help="folder in which to keep sentence encodings")
    add("--out", type=Path, default=DATA, help="folder to write to (default: embeddings/data)")
    options = parser.parse_args()

    use_nltk_data(options.nltk_data)
    lists = read_lists(Language.EN)
    words = english_words(lists, options.en_vectors)
    english = Lexicon(Language.EN, lists, words, build_views(words, Language.EN, options.cache))
    lists = read_lists(Language.JA)
    words = japanese_words(lists, options.ja_vectors, options.nltk_data, options.juman)
    japanese = Lexicon(Language.JA, lists, words, build_views(words, Language.JA, options.cache))

    english_links = link_words(english, japanese)
    emoji_links = {word: links for word, links in english_links.items() if emoji.is_emoji(word)}
    options.out.mkdir(parents=True, exist_ok=True)
    write_links(english_links, options.out / "en.tsv.gz")
    write_links(emoji_links | link_words(japanese, english), options.out / "ja.tsv.gz")


if __name__ == "__main__":
    main()
