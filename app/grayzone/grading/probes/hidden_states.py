"""A local model's hidden states for each response, kept in the project."""

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.llm.transcripts import conversation
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.store.responses import Responses

# Neighboring layers say much the same, and every one kept makes the project file larger.
_MOST_LAYERS = 16
_ROWS_PER_PART = 16
_UNFIT = "why rows are unfit"


def hidden_states(
    name: str, responses: Responses, cache: ArrayCache, progress: Progress
) -> tuple[Floats, Ints]:
    """Return the states (n_rows, n_layers, width), NaN for unfit rows, and the layers' numbers from 1.

    An interrupted call resumes where it stopped.
    """
    stored = cache.load("hidden states", name)
    done = 0 if stored is None else len(stored)
    # Rows left out with no cause on record are an earlier release's, which could take fewer.
    if stored is not None and not unfit_cause(name, cache):
        done = int(min(np.flatnonzero(np.isnan(stored[:, 0, 0])), default=done))
    if done < len(responses):
        _compute(name, responses, cache, done, progress)
        stored = cache.load("hidden states", name)
    layers = cache.load("probed layers", name)
    assert stored is not None and layers is not None
    return stored[: len(responses)], layers


def unfit_cause(name: str, cache: ArrayCache) -> str:
    """Return why the model could not take the last row that it left out."""
    stored = cache.load(_UNFIT, name)
    return "" if stored is None else str(stored[0])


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
            try:
                states[at] = model.reply_states(conversation(response))[layers - 1].clip(-limit, limit)
            except UnfitPrompt as error:
                cache.store(_UNFIT, name, np.array([str(error)]))
        cache.store("hidden states", name, states, start)
