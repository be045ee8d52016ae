"""Keeps slurs out of the dictionary, and demeaning links off the words for groups of people."""

import re
from functools import cache

from nltk.corpus.reader import Synset

from tools.dictionary.listed import HERE
from tools.dictionary.vocabulary import Word


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


EVALUATIVE = _names("""
    good bad quality praise complaint criticism dislike anger fear worry disappointment boredom humor
    crime police terrorism violence weapon war conflict danger deception strangeness problem failure
    difficulty lack damage cleanliness smell morals animal money price
""")
# Ancestors, in WordNet, of the words for ethnic, national, religious, gender, sexual and disability groups.
GROUPS = _names("""
    inhabitant.n.01 native.n.01 native.n.02 national.n.01 person_of_color.n.01 black.n.05 white.n.01
    african.n.01 amerindian.n.01 slav.n.01 semite.n.01 jew.n.01 gypsy.n.02 ethnic_group.n.01 race.n.03
    religious_person.n.01 religion.n.02 nonreligious_person.n.01 homosexual.n.01 bisexual.n.01
    transsexual.n.01 transvestite.n.01 homosexuality.n.01 handicapped_person.n.01 migrant.n.01
    refugee.n.01 natural_language.n.01
""")
PLACES = frozenset({"country.n.02", "state.n.04", "continent.n.01"})
OFFENSIVE_USAGE = frozenset({"ethnic_slur.n.01", "disparagement.n.01", "obscenity.n.02"})
OFFENSIVE_DEFINITION = re.compile(
    r"(offensive|derogatory|disparaging|pejorative)\w* (term|name|word|slang)|slur\)"
)


def screen(word: Word, links: dict[str, float], *, listed: bool) -> dict[str, float]:
    """The links that the word may keep. Nobody has read an automatic link, so those face stricter rules."""
    if word.spelling in _word_set("slurs.txt"):
        return {}
    if listed:
        guarded = any(_ancestry(sense) & GROUPS for sense, share in word.senses.items() if share > 0.5)
    else:
        if any(_is_offensive(sense) for sense in word.senses):
            return {}
        guarded = (
            any(_ancestry(sense) & (GROUPS | PLACES) for sense in word.senses)
            or any(tag.startswith("地名") for tag in word.tags)
            or re.search("(?<![犯罪悪囚殺商詩])人$|族$|教徒|民$|障害|障がい", word.spelling) is not None
        )
    if guarded or word.spelling in _word_set("groups.txt"):
        return {concept: weight for concept, weight in links.items() if concept not in EVALUATIVE}
    return links


def _is_offensive(sense: Synset) -> bool:
    usage = {domain.name() for domain in sense.usage_domains()}
    return bool(usage & OFFENSIVE_USAGE or OFFENSIVE_DEFINITION.search(sense.definition()))


@cache
def _ancestry(sense: Synset) -> frozenset[str]:
    """The names of the sense's ancestors, and for an adjective those of the noun that it pertains to."""
    nouns = [sense, *(noun.synset() for lemma in sense.lemmas() for noun in lemma.pertainyms())]
    return frozenset(ancestor.name() for noun in nouns for ancestor, _ in noun.hypernym_distances())


@cache
def _word_set(name: str) -> frozenset[str]:
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return _names(" ".join(line for line in lines if not line.startswith("#")))
