"""The topic map's vectors from a server, or from a column that has them ready."""

from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.llm.address import checked_url
from grayzone.llm.cost import describe_work
from grayzone.llm.messages import message, rough_tokens
from grayzone.maps.maps import Maps
from grayzone.progress import Progress
from grayzone.store.responses import Responses

# Within the window of the usual hosted models, in any script. The start of a text tells its topic.
_MOST_CHARACTERS = 2000


def describe_hosted(responses: Responses, base_url: str | None) -> str:
    """What `embed_hosted` would send, and where."""
    texts = responses.texts
    tokens = rough_tokens([message("user", text[:_MOST_CHARACTERS]) for text in texts])
    return describe_work(checked_url(base_url), len(texts), tokens, unit="response", with_trial=False)


def embed_hosted(
    maps: Maps, responses: Responses, base_url: str, model: str, key: str, progress: Progress
) -> None:
    from grayzone.llm.endpoint import Endpoint

    endpoint = Endpoint(base_url, key)
    name = f"{model} at {endpoint.url}"

    def embed(points: slice) -> Floats:
        # Servers refuse an empty text.
        texts = [text[:_MOST_CHARACTERS].strip() or "(empty)" for text in responses.texts[points]]
        answer: Any = endpoint.call(
            lambda: endpoint.client.embeddings.create(model=model, input=texts, encoding_format="float")
        )
        try:
            by_index = {each.index: each.embedding for each in answer.data}
            return _unit(np.array([by_index[at] for at in range(len(texts))], dtype=np.float32))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise GrayzoneError(f"{endpoint.url} did not answer with one vector for each text.") from error

    maps.embed(name, lambda: embed, progress)


def embed_from_column(maps: Maps, responses: Responses, column: str, progress: Progress) -> None:
    """A cell holds numbers between commas or spaces, in brackets or not. Twins take their first row's."""
    cells = responses.column(column)
    vectors: list[Floats] = []
    for row in np.unique(responses.point_of_row, return_index=True)[1]:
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
    maps.embed(name, lambda: lambda points: _unit(np.stack(vectors[points])), progress)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
