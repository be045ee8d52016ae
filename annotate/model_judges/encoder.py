"""A free preview of a design: a sentence encoder answers its items as one model judge.

The judge ticks a word that is nearer to the text, by cosine, than nine in ten of the bundled feature words
are. These reference words serve every condition and round, and need no calibration for a new encoder.
A percentile per text also removes the offset that an encoder's vectors share, so they are not centred.
"""

from collections.abc import Generator, Mapping, Sequence

import numpy as np

from annotate.model_judges import Answer, Judge, JudgeOptions, Screen
from embeddings.dictionary import bundled_dictionary, is_bundled
from embeddings.encoder import SentenceEncoder
from study.errors import UserError
from study.folder import Study
from study.io.terminal import Progress
from study.records import Design
from study.text.language import Language

CHANCE = 0.1  # the share of the reference words that is ticked for any text


class EncoderJudge(Judge):
    def __init__(self, study: Study, design: Design, options: JudgeOptions) -> None:
        if not design.task.shows_feature_words:
            raise UserError(
                f"This round's task is {design.task}, and an encoder judges only a text's word lists. "
                "Run `legivec design` for a round of those."
            )
        self._encoder = SentenceEncoder(study, options.model)
        language = study.language if is_bundled(study.language) else Language.EN
        self._reference_words = bundled_dictionary(language).feature_words
        self.settings = {"chance": CHANCE, "reference_words": str(language)}

    def observations(self) -> Mapping[str, object]:
        return {"revision": self._encoder.revision}

    def answer(self, screens: Mapping[str, Screen], progress: Progress) -> Generator[Sequence[Answer]]:
        ticks = tick_nearest(list(screens.values()), self._reference_words, self._encoder)
        yield list(map(Answer, screens, ticks))


JUDGE = EncoderJudge


def tick_nearest(
    screens: Sequence[Screen], reference_words: Sequence[str], encoder: SentenceEncoder
) -> list[str]:
    """For each screen, "1" or "0" for each of its words."""
    strings = list({*reference_words, *(string for text, words in screens for string in (text, *words))})
    vectors = dict(zip(strings, encoder.encode(strings, "texts and words"), strict=True))
    everyday = np.array([vectors[word] for word in reference_words])
    answers = []
    for text, words in screens:
        threshold = np.quantile(everyday @ vectors[text], 1 - CHANCE)
        answers.append("".join("1" if vectors[word] @ vectors[text] > threshold else "0" for word in words))
    return answers
