"""Sentence embeddings, on this machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

# More than any model's window holds; tokenizing the rest of a huge response would only cost time.
_MOST_CHARACTERS = 20_000
_OPENING_WORDS = 24

Encoder: TypeAlias = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Unit vectors, (n_points, d), of each whole response and of its first words."""

    model: str
    topic: Floats
    opening: Floats

    @classmethod
    def of(cls, texts: Sequence[str], model: str, encode: Encoder) -> "Embeddings":
        openings = [" ".join(text[:1000].split()[:_OPENING_WORDS]) for text in texts]
        return cls(model, encode(texts), encode(openings))


def load_encoder(model: str, *, download: bool) -> Encoder:
    """A function from texts to unit vectors, by a sentence-transformers model's name or folder."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    on_disk = _is_on_disk(model)
    if not on_disk and not download:
        raise GrayzoneError(f"The embedding model {model} is not on this machine yet.")
    try:
        network = SentenceTransformer(model, local_files_only=on_disk, trust_remote_code=False)
    except Exception as error:  # The hub, its HTTP client and each weight format have their own errors.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise GrayzoneError(f"The embedding model {model} could not be loaded: {reason}") from error

    def encode(texts: Sequence[str]) -> Floats:
        clipped = [text[:_MOST_CHARACTERS] for text in texts]
        vectors = network.encode(clipped, batch_size=16, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)

    return encode


def _is_on_disk(model: str) -> bool:
    """Whether the model can be loaded without a request, which offline takes long to fail."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_dir():
        return True
    name = model if "/" in model else f"sentence-transformers/{model}"
    try:
        # The pooling settings arrive last, so an interrupted download does not count.
        return isinstance(try_to_load_from_cache(name, "1_Pooling/config.json"), str)
    except ValueError as error:
        raise GrayzoneError(f"{model!r} is neither a folder nor the name of an embedding model.") from error
