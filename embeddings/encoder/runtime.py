"""Running a sentence-transformers model: as it comes, or converted to 8-bit integers for a processor.

The converted model reads one text at a time, with a text on each core. Its rounding is scaled to what it
reads, so in a batch a text's vector would depend on its neighbours.
"""

import json
import logging
import os
import tempfile
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock
from joblib import cpu_count

from study.errors import UserError
from study.io.arrays import mapped_array
from study.io.terminal import say

# Of another length than the text that is traced, so that it shows whether the graph fits any length.
_PROBE = "On Tuesday the train to Lisbon was 20 minutes late, and nobody told us why!"
_LEAST_COSINE = 0.98


class ModelSource(NamedTuple):
    location: str  # a name on the hub, or a folder
    revision: str | None  # on the hub
    prompt: str  # for a model that declares none


class ExactModel:
    """On a GPU, if there is one. Only data is read: no code that comes with a model, and no pickle."""

    def __init__(self, source: ModelSource) -> None:
        from safetensors import SafetensorError
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        options = {"use_safetensors": True, "dtype": "float32"}
        try:
            self.model = model = SentenceTransformer(
                source.location, revision=source.revision, trust_remote_code=False, model_kwargs=options
            )
        except (OSError, ValueError, SafetensorError) as error:
            raise cannot_load(source.location, error) from error
        self.prompt = model.prompts.get(model.default_prompt_name or "query") or source.prompt
        self.limit = model.max_seq_length or np.inf
        self.tokenizer = getattr(model.tokenizer, "backend_tokenizer", model.tokenizer)

    def vectors(self, strings: Sequence[str]) -> np.ndarray:
        return self.model.encode(list(strings), prompt=self.prompt, batch_size=64, show_progress_bar=False)


class Int8Model:
    """What `_export` wrote into a folder. It runs without PyTorch, which takes seconds to import."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._table = mapped_array(folder / "tokens.npy")
        self.prompt, self.limit = json.loads((folder / "input.json").read_bytes())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()

    def vectors(self, strings: Sequence[str]) -> np.ndarray:
        asked = os.environ.get("OMP_NUM_THREADS", "")  # which PyTorch obeys too
        with ThreadPoolExecutor(int(asked) or 1 if asked.isdecimal() else cpu_count()) as pool:
            return np.concatenate(list(pool.map(self._vector, strings)))

    def _vector(self, string: str) -> np.ndarray:
        tokens = self._table[self.tokenizer.encode(self.prompt + string).ids]
        return self._session.run(None, {"tokens": tokens[None].astype(np.float32)})[0]


@cache
def load_model(source: ModelSource, int8_folder: Path | None) -> ExactModel | Int8Model:
    """A model is converted once. Its folder stays empty if 8 bits would spoil it, and it runs as it comes."""
    if int8_folder is None:
        return ExactModel(source)
    int8_folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{int8_folder}.lock"):
        if not int8_folder.is_dir():
            exact = ExactModel(source)
            say("Converting the encoder to 8 bits, once on this computer.")
            with tempfile.TemporaryDirectory(dir=int8_folder.parent) as scratch:
                if _converts(exact, draft := Path(scratch, "model")):
                    draft.rename(int8_folder)
            int8_folder.mkdir(exist_ok=True)
    return Int8Model(int8_folder) if (int8_folder / "model.onnx").is_file() else ExactModel(source)


def has_gpu() -> bool:
    import torch

    return torch.accelerator.is_available()


def cannot_load(name: str, error: Exception) -> UserError:
    cause = str(error).strip().partition("\n")[0]
    return UserError(
        f"Cannot load the encoder {name}: {cause}\nGive a model's name on the hub, or a folder that "
        "holds one. It needs safetensors weights, and no code of its own."
    )


def _converts(exact: ExactModel, folder: Path) -> bool:
    right = exact.vectors([_PROBE])[0]
    try:
        _export(exact, folder)
        found = Int8Model(folder).vectors([_PROBE])[0]
    except (OSError, MemoryError, ImportError):
        raise  # the computer's fault, which must not be remembered as the model's
    except Exception:  # noqa: BLE001 (each architecture that cannot be traced fails in its own way)
        return False
    return bool(found @ right > _LEAST_COSINE * np.linalg.norm(found) * np.linalg.norm(right))


def _export(exact: ExactModel, folder: Path) -> None:
    """The table of token vectors is most of a multilingual model, so it stays outside the graph."""
    import torch
    from onnxruntime.quantization import quantize_dynamic

    class FromTokenVectors(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = exact.model

        def forward(self, tokens: Any) -> Any:
            return self.model({"inputs_embeds": tokens})["sentence_embedding"]

    network: Any = exact.model.transformers_model
    table = network.get_input_embeddings().weight.detach()
    folder.mkdir()
    np.save(folder / "tokens.npy", table.half().numpy())
    exact.tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "input.json").write_text(json.dumps([exact.prompt, exact.limit]), "utf-8")
    traced, any_length = folder.with_name("traced.onnx"), {"tokens": {1: "length"}}
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            graph, example = FromTokenVectors().eval(), (table[None, :7],)
            torch.onnx.export(
                graph, example, str(traced), input_names=["tokens"], dynamic_axes=any_length, dynamo=False
            )
        # Weights of 7 bits cannot overflow on processors without VNNI.
        quantize_dynamic(traced, folder / "model.onnx", ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
