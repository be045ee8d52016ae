"""Values for the [train] settings that a study leaves empty."""

from typing import Any

from study.methods.model_names import Preset
from study.settings.train import PLAIN_TRAINING, TrainSettings

PAPER = {
    "epochs": 20,
    "text_epochs": 20,
    "min_count": 5,
    "subsampling": 1e-5,
    "window": 5,
    "learning_rate": 0.025,
    "dm_mean": False,
    "seed_outputs": False,
    "sharp_seeds": False,
    **PLAIN_TRAINING,
}


def fill_in_preset(settings: TrainSettings, tokens: int) -> dict[str, Any]:
    """Every setting, for a corpus with this many training tokens."""
    preset = PAPER if settings.preset is Preset.PAPER else _scaled_preset(max(1, tokens))
    return settings.model_dump(mode="json") | preset | settings.model_dump(mode="json", exclude_none=True)


def _scaled_preset(tokens: int) -> dict[str, Any]:
    return {
        "epochs": min(30, max(3, round(5 * (2.5e6 / tokens) ** (1 / 3)))),
        "text_epochs": 14,
        "min_count": 2 if tokens < 1e6 else 3 if tokens < 1e7 else 5,
        # Thinning starts at about 400 occurrences, so a small corpus loses only its function words.
        "subsampling": float(f"{min(1e-3, max(1e-5, 150 / tokens)):.1g}"),
        "dm_mean": True,  # about 3 points of F-score better than the sum, on SemEval's dev texts
        "seed_outputs": True,
        "anchor": 0.0,
        # These keep each dimension on its feature word. docs/training.md has what each one adds.
        "window": 10,
        "learning_rate": 0.05,
        "decay": 0.6,
        "bias": -3.2,
        "non_negative": True,
        "sharp_seeds": True,
        "weigh_words": True,
        "count_repeats": False,
        "share_negatives": True,
    }
