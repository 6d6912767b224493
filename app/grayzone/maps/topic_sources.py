"""Where a topic map's vectors come from: a local model, a server, or a column that has them ready."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.llm.address import checked_url
from grayzone.llm.cost import describe_work
from grayzone.llm.messages import message, rough_tokens
from grayzone.progress import Progress
from grayzone.store.contents import Workbench

# Within the window of the usual hosted models, in any script. The start of a text tells its topic.
_MOST_CHARACTERS = 2000


@dataclass(frozen=True)
class TopicSource:
    """A `model` here or at a server's `url`, or a column of `vectors`. With none, the project's own stays."""

    model: str | None = None
    url: str | None = None
    key: str = ""
    vectors: str | None = None


def compute_map(
    bench: Workbench, view: str, source: TopicSource, progress: Progress, *, download: bool
) -> None:
    if source.vectors:
        _embed_from_column(bench, source.vectors, progress)
    elif source.url is not None and source.model:
        _embed_hosted(bench, source.url, source.model, progress, source.key)
    bench.atlas.compute(view, progress, model=source.model if source.url is None else None, download=download)


def describe_hosted(bench: Workbench, base_url: str | None) -> str:
    texts = bench.responses.texts
    tokens = rough_tokens([message("user", text[:_MOST_CHARACTERS]) for text in texts])
    return describe_work(checked_url(base_url), len(texts), tokens, unit="response", with_trial=False)


def _embed_hosted(bench: Workbench, base_url: str, model: str, progress: Progress, key: str) -> None:
    from grayzone.llm.endpoint import Endpoint

    endpoint = Endpoint(base_url, key)
    name = f"{model} at {endpoint.url}"

    def embed(points: slice) -> Floats:
        # Servers refuse an empty text.
        texts = [text[:_MOST_CHARACTERS].strip() or "(empty)" for text in bench.responses.texts[points]]
        answer: Any = endpoint.call(
            lambda: endpoint.client.embeddings.create(model=model, input=texts, encoding_format="float")
        )
        try:
            by_index = {each.index: each.embedding for each in answer.data}
            return _unit(np.array([by_index[at] for at in range(len(texts))], dtype=np.float32))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise GrayzoneError(f"{endpoint.url} did not answer with one vector for each text.") from error

    bench.atlas.embed(name, lambda: embed, progress)


def _embed_from_column(bench: Workbench, column: str, progress: Progress) -> None:
    """A cell holds numbers between commas or spaces, in brackets or not. Twins take their first row's."""
    cells = bench.responses.column(column)
    vectors: list[Floats] = []
    for row in np.unique(bench.responses.point_of_row, return_index=True)[1]:
        try:
            vector = np.array(cells[row].strip().strip("[]()").replace(",", " ").split(), dtype=np.float32)
        except ValueError:
            vector = np.zeros(0, dtype=np.float32)
        if len(vector) < 2 or not np.isfinite(vector).all():
            raise GrayzoneError(f"Row {row} of {column!r} is not a list of numbers: {cells[row][:40]!r}.")
        if vectors and len(vector) != len(vectors[0]):
            raise GrayzoneError(
                f"Row {row} of {column!r} has {len(vector)} numbers, and row 0 has {len(vectors[0])}."
            )
        vectors.append(vector)
    name = f"the column {column}"
    bench.atlas.embed(name, lambda: lambda points: _unit(np.stack(vectors[points])), progress)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
