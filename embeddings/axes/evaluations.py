"""Which concepts are evaluations, such as praise, and not topics."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from embeddings.dictionary import DATA, bundled_dictionary, is_bundled
from embeddings.languages.tokenizer import Tokenizer
from study.text.folding import match_key
from study.text.language import Language

# Ids in data/concepts.tsv of the concepts that judge a thing or tell a feeling, without saying about what.
_EVALUATIONS = frozenset(
    """good bad problem success failure difficulty ease convenience comfort importance strangeness lack
    emotion joy fun liking dislike sadness anger fear worry surprise excitement anticipation desire boredom
    disappointment satisfaction admiration interest humor cuteness beauty kindness tiredness opinion
    quality praise complaint criticism recommendation thanks apology agreement refusal""".split()  # noqa: SIM905
)


def find_evaluations(feature_words: Sequence[str], language: Language) -> np.ndarray:
    """A label that is not a bundled concept is one if most of its words lead to an evaluation."""
    _, *rows = (line.split("\t") for line in (DATA / "concepts.tsv").read_text("utf-8").splitlines())
    bundled = {match_key(name): concept in _EVALUATIONS for concept, _, *names in rows for name in names}
    tokenizer = cache(lambda one: Tokenizer(one, core_words=bundled_dictionary(one).words))

    def is_evaluation(label: str) -> bool:
        if match_key(label) in bundled:
            return bundled[match_key(label)]
        # Users often name their concepts in English, whatever the language of the texts.
        for one in filter(is_bundled, (language, Language.EN)):
            words = map(tokenizer(one).lemma, tokenizer(one).tokens(label.replace("_", " ")))
            linked = filter(None, map(bundled_dictionary(one).links, words))
            if firsts := [max(links, key=links.__getitem__) for links in linked]:
                return 2 * sum(bundled[match_key(first)] for first in firsts) > len(firsts)
        return False

    return np.array(list(map(is_evaluation, feature_words)), bool)
