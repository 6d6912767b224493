"""Sentence embeddings, on this machine."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError, first_line
from grayzone.llm.gpu import gpu_failures_named
from grayzone.maps.languages import are_english

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The default model with 8-bit weights: several times faster on any CPU, and it spares importing torch.
_QUICK_FILES = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", "tokenizer.json"
# A publisher's later upload must not change what a project's added rows are embedded by.
_REVISIONS = {
    DEFAULT_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    _QUICK_FILES[0]: "751bff37182d3f1213fa05d7196b954e230abad9",
}
_SIZES = {DEFAULT_MODEL: "23 MB, or 90 MB for a GPU", MULTILINGUAL_MODEL: "480 MB"}
# In tokens: all that the default model takes, and the opening, which tells a topic nearly as well.
_WHOLE_WINDOW, _OPENING = 256, 96
# These models were trained with a prefix that names the task, and their files do not say so.
_PREFIXES = {
    r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)": "query: ",
    r"nomic-embed-text": "clustering: ",
}
# Raised whenever a model is given something else to read, so that vectors of two kinds never share a map.
_READING_VERSION = 2
# More than any model's window holds; tokenizing the rest of a huge response would only cost time.
_MOST_CHARACTERS = 20_000

Encoder: TypeAlias = Callable[[Sequence[str]], Floats]


def model_for(texts: Sequence[str]) -> str:
    """Return the model that embeds these texts unless the user names one."""
    return DEFAULT_MODEL if are_english(texts) else MULTILINGUAL_MODEL


def recipe_of(model: str) -> str:
    """Return the recipe under which a cache keeps the model's vectors."""
    return f"{model}, reading {_READING_VERSION}"


def download_needed(model: str) -> str:
    """Return what loading a model would download, in words, or "" if it is on this machine."""
    is_on_disk = _route(model, download=True)[1]
    return "" if is_on_disk else f"{model.rpartition('/')[2]}{_size_of(model)} from huggingface.co"


def load_encoder(model: str, *, download: bool, verbatim: bool = False) -> Encoder:
    """Load a function from texts to unit vectors, by a sentence-transformers model's name or folder.

    The default model reads a text's opening, and another gets the prefix that it needs.
    With `verbatim`, any model reads all that it can take, with no prefix added.
    """
    is_quick, on_disk = _route(model, download)
    if not on_disk and not download:
        raise GrayzoneError(
            f"The embedding model {model} is not on this machine yet. "
            f"It takes one download{_size_of(model)} from huggingface.co."
        )
    window = _OPENING if model == DEFAULT_MODEL and not verbatim else None
    try:
        encode = (
            _quick_encoder(on_disk, window) if is_quick else _torch_encoder(model, on_disk, window, verbatim)
        )
    except Exception as error:  # The hub, its HTTP client and each weight format have their own errors.
        raise GrayzoneError(
            f"The embedding model {model} could not be loaded: {first_line(error)}"
        ) from error
    return lambda texts: np.asarray(encode([text[:_MOST_CHARACTERS] for text in texts]), dtype=np.float32)


def prefix_for(model: str) -> str:
    """Return the prefix that a model needs, if any, going by its name, its folder's or a server's for it."""
    name = re.split(r"[/\\]", model.rstrip("/\\"))[-1].lower()
    return next((prefix for family, prefix in _PREFIXES.items() if re.search(family, name)), "")


def _size_of(model: str) -> str:
    return f" ({_SIZES[model]})" if model in _SIZES else ""


def _route(model: str, download: bool) -> tuple[bool, bool]:
    """Return whether to take the quick weights, and whether those taken are on disk."""
    from huggingface_hub import is_offline_mode

    if model != DEFAULT_MODEL:
        return False, _is_on_disk(model)
    quick = True, all(_is_cached(_QUICK_FILES[0], name) for name in _QUICK_FILES[1:])
    full = False, _is_on_disk(DEFAULT_MODEL)
    better, other = (full, quick) if _has_gpu() else (quick, full)
    # Weights that are at hand serve where the better ones may not be fetched.
    return better if better[1] or not other[1] or (download and not is_offline_mode()) else other


def _has_gpu() -> bool:
    """Say whether there is a GPU. torch takes seconds to import, so it is asked only if a driver is found."""
    if sys.platform != "darwin" and not any(map(shutil.which, ("nvidia-smi", "rocm-smi"))):
        return False
    import torch

    return bool(torch.accelerator.is_available())


def _torch_encoder(model: str, on_disk: bool, window: int | None, verbatim: bool) -> Encoder:
    """Load an encoder through torch, which runs on a GPU if there is one."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    network = SentenceTransformer(
        model, revision=_REVISIONS.get(model), local_files_only=on_disk, trust_remote_code=False
    )
    if window:
        network.max_seq_length = window
    own_prefix = next((text for task, text in network.prompts.items() if task.lower() == "clustering"), "")
    # With None, a model that has a default prefix takes that.
    prefix = None if verbatim else own_prefix or prefix_for(model) or None
    # A small batch spares a CPU the padding, and a large one keeps a GPU busy.
    batch_size = 16 if network.device.type == "cpu" else 64

    def encode(texts: Sequence[str]) -> Floats:
        with gpu_failures_named(model, network.device.type):
            return np.asarray(
                network.encode(
                    texts,
                    prompt=prefix,
                    batch_size=batch_size,
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
            )

    return encode


def _quick_encoder(on_disk: bool, window: int | None) -> Encoder:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    repository, *names = _QUICK_FILES
    weights, words = (
        hf_hub_download(repository, name, revision=_REVISIONS[repository], local_files_only=on_disk)
        for name in names
    )
    tokenizer = Tokenizer.from_file(words)
    tokenizer.no_padding()
    tokenizer.enable_truncation(window or _WHOLE_WINDOW)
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
        # Each core embeds one text at a time, so there is no padding and no vector depends on other texts.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return np.array(list(pool.map(embed, texts)))

    return encode


def _is_on_disk(model: str) -> bool:
    """Say whether the model can be loaded without a request, which offline takes long to fail."""
    name = model if "/" in model else f"sentence-transformers/{model}"
    try:
        # The pooling settings arrive last, so an interrupted download does not count.
        return Path(model).is_dir() or _is_cached(name, "1_Pooling/config.json")
    except ValueError as error:
        raise GrayzoneError(f"{model!r} is neither a folder nor the name of an embedding model.") from error


def _is_cached(repository: str, name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(repository, name, revision=_REVISIONS.get(repository)), str)
