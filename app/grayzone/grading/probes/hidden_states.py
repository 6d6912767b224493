"""A local model's hidden states for each response, kept in the project."""

from contextlib import suppress

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.llm.transcripts import conversation
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.store.responses import Responses

# Neighboring layers say much the same, and every one kept makes the project file larger.
_MOST_LAYERS = 16
_ROWS_PER_PART = 16


def hidden_states(
    name: str, responses: Responses, cache: ArrayCache, progress: Progress
) -> tuple[Floats, Ints]:
    """(n_rows, n_layers, width), NaN for a row that the model cannot take; and the layers' numbers, from 1.

    An interrupted call resumes where it stopped.
    """
    stored = cache.load("hidden states", name)
    done = 0 if stored is None else len(stored)
    if done < len(responses):
        _compute(name, responses, cache, done, progress)
        stored = cache.load("hidden states", name)
    layers = cache.load("probed layers", name)
    assert stored is not None and layers is not None
    return stored[: len(responses)], layers


def _compute(name: str, responses: Responses, cache: ArrayCache, done: int, progress: Progress) -> None:
    from grayzone.llm.local import LocalModel, UnfitPrompt

    progress(f"Starting {name}", 0, 0)
    model = LocalModel(name)
    depth, width = model.state_shape
    layers = np.unique(np.linspace(0, depth, min(depth, _MOST_LAYERS) + 1)[1:].round().astype(int))
    cache.store("probed layers", name, layers)
    limit = np.finfo(np.float16).max
    for start in range(done, len(responses), _ROWS_PER_PART):
        part = responses[start : start + _ROWS_PER_PART]
        states = np.full((len(part), len(layers), width), np.nan, dtype=np.float16)
        for at, response in enumerate(part):
            progress(f"Reading with {name}", response.row, len(responses))
            with suppress(UnfitPrompt):
                states[at] = model.reply_states(conversation(response))[layers - 1].clip(-limit, limit)
        cache.store("hidden states", name, states, start)
