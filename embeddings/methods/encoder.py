"""`encoder`: the seeded sentence encoder. `encoder:blended` adds the seeded PV-DBOW's blended weights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from embeddings.encoder.seeded import SeededEncoder
from embeddings.readouts.reader import open_reader
from study.errors import UserError
from study.folder import Study
from study.methods.conditions import Condition, ConditionName
from study.methods.method import Method, digest
from study.methods.model_names import ModelName

ENCODER, BLENDED = "encoder", "blended"
_BLENDED_SHARE = 0.4
# Two cores encode as much in two or three minutes. Long texts take longer than that, to be enough.
_LEAST_TEXTS, _MOST_TEXTS, _MOST_BYTES = 2000, 15_000, 1_800_000


class EncoderMethod(Method):
    def __init__(self, study: Study) -> None:
        self._seeded = seeded = SeededEncoder(study)
        self.feature_words = seeded.feature_words
        if not seeded.encoder.on_gpu:
            affordable = int(round(_MOST_BYTES / max(1, seeded.text_bytes), -2))
            self.most_texts = min(_MOST_TEXTS, max(_LEAST_TEXTS, affordable))
        self.condition = Condition(
            ENCODER, fingerprint=seeded.fingerprint, kind=ENCODER, origin=seeded.encoder.origin
        )

    @classmethod
    def names(cls, study: Study) -> Sequence[str]:
        return [ENCODER, f"{ENCODER}:{BLENDED}"]

    @classmethod
    def open(cls, study: Study, name: ConditionName) -> "EncoderMethod | None":
        if str(name) not in cls.names(study):
            return None
        return _EncoderWithModel(study) if name.variant else cls(study)

    def weights(self, texts: Sequence[str]) -> np.ndarray:
        return self._seeded.weights(texts)


class _EncoderWithModel(EncoderMethod):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._reader = open_reader(study, ModelName.SEEDED_DBOW, BLENDED)
        if tuple(self._reader.feature_words) != tuple(self.feature_words):
            raise UserError("The feature words have changed since training. Run `legivec train` again.")
        model = self._reader.model
        name, fingerprint = f"{ENCODER}:{BLENDED}", digest([self._seeded.fingerprint, model.fingerprint])
        self.condition = replace(
            self.condition, name=name, model=model.name, readout=BLENDED, fingerprint=fingerprint
        )

    def weights(self, texts: Sequence[str]) -> np.ndarray:
        return self._seeded.weights(texts) + self._scale * self._reader.weights(texts)

    @cached_property
    def _scale(self) -> np.float32:
        """Brings the model's weights to the encoder's spread."""
        sample = self._seeded.sample
        spreads = self._seeded.weights(sample).std(), self._reader.weights(sample).std()
        return np.float32(_BLENDED_SHARE * spreads[0] / max(spreads[1], 1e-9))
