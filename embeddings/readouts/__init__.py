"""From a model's vectors to feature words. To add a readout, subclass `Readout` and list it here."""

from embeddings.readouts.blended import Blended, Mapped
from embeddings.readouts.own import Centred, Paper, Readout

READOUTS: dict[str, type[Readout]] = {kind.name: kind for kind in (Blended, Mapped, Centred, Paper)}
