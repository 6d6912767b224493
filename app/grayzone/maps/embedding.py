"""Sentence embeddings, on this machine."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError, first_line

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# The default model with 8-bit weights: several times faster on any CPU, and it spares importing torch.
_QUICK_FILES = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", "tokenizer.json"
_QUICK_WINDOW = 256
# More than any model's window holds; tokenizing the rest of a huge response would only cost time.
_MOST_CHARACTERS = 20_000

Encoder: TypeAlias = Callable[[Sequence[str]], Floats]


def load_encoder(model: str, *, download: bool) -> Encoder:
    """A function from texts to unit vectors, by a sentence-transformers model's name or folder."""
    from huggingface_hub import is_offline_mode

    is_quick, on_disk = False, _is_on_disk(model)
    if model == DEFAULT_MODEL and not _has_gpu():
        has_quick = all(_is_cached(_QUICK_FILES[0], name) for name in _QUICK_FILES[1:])
        # Full weights that are at hand serve where the quick ones may not be fetched.
        if has_quick or not on_disk or (download and not is_offline_mode()):
            is_quick, on_disk = True, has_quick
    if not on_disk and not download:
        raise GrayzoneError(f"The embedding model {model} is not on this machine yet.")
    try:
        encode = _quick_encoder(on_disk) if is_quick else _torch_encoder(model, on_disk)
    except Exception as error:  # The hub, its HTTP client and each weight format have their own errors.
        raise GrayzoneError(
            f"The embedding model {model} could not be loaded: {first_line(error)}"
        ) from error
    return lambda texts: np.asarray(encode([text[:_MOST_CHARACTERS] for text in texts]), dtype=np.float32)


def _has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only where a driver suggests that there is one."""
    if sys.platform != "darwin" and not any(map(shutil.which, ("nvidia-smi", "rocm-smi"))):
        return False
    import torch

    return bool(torch.accelerator.is_available())


def _torch_encoder(model: str, on_disk: bool) -> Encoder:
    """It runs on a GPU where there is one."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    network = SentenceTransformer(model, local_files_only=on_disk, trust_remote_code=False)
    # A small batch spares a CPU the padding, and a large one keeps a GPU busy.
    batch_size = 16 if network.device.type == "cpu" else 64
    return lambda texts: network.encode(
        texts, batch_size=batch_size, normalize_embeddings=True, show_progress_bar=False
    )


def _quick_encoder(on_disk: bool) -> Encoder:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    repository, *names = _QUICK_FILES
    weights, words = (hf_hub_download(repository, name, local_files_only=on_disk) for name in names)
    tokenizer = Tokenizer.from_file(words)
    tokenizer.no_padding()
    tokenizer.enable_truncation(_QUICK_WINDOW)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed(text: str) -> Floats:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    def encode(texts: Sequence[str]) -> Floats:
        # One text a core needs no padding, and makes a vector independent of the texts beside it.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.array(list(pool.map(embed, texts)))

    return encode


def _is_on_disk(model: str) -> bool:
    """Whether the model can be loaded without a request, which offline takes long to fail."""
    name = model if "/" in model else f"sentence-transformers/{model}"
    try:
        # The pooling settings arrive last, so an interrupted download does not count.
        return Path(model).is_dir() or _is_cached(name, "1_Pooling/config.json")
    except ValueError as error:
        raise GrayzoneError(f"{model!r} is neither a folder nor the name of an embedding model.") from error


def _is_cached(repository: str, name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(repository, name), str)
