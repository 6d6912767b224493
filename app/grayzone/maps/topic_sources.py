"""The topic map's vectors from a server, or from a column that has them ready."""

from collections.abc import Sequence

import numpy as np

from grayzone.arrays import Floats, unit_rows
from grayzone.errors import GrayzoneError
from grayzone.llm.address import checked_url
from grayzone.llm.cost import Size, describe_work
from grayzone.llm.messages import message
from grayzone.maps.embedding import prefix_for
from grayzone.maps.maps import Embedder, Maps
from grayzone.progress import Progress
from grayzone.store.responses import Responses

# Within the window of the usual hosted models, in any script. The start of a text tells its topic.
_MOST_CHARACTERS = 2000


def describe_hosted(texts: Sequence[str], unit: str, base_url: str | None) -> str:
    """Return what a server would be sent to embed these texts, and where."""
    size = Size.together(Size.of([message("user", text[:_MOST_CHARACTERS])]) for text in texts)
    return describe_work(checked_url(base_url), size, unit=unit, with_trial=False)


def hosted_name(model: str, base_url: str | None) -> str:
    return f"{model} at {checked_url(base_url)}"


def hosted_embedder(base_url: str, model: str, key: str, texts: Sequence[str], verbatim: bool) -> Embedder:
    from grayzone.llm.embeddings import HostedEmbedder
    from grayzone.llm.endpoint import Endpoint

    embedder = HostedEmbedder(Endpoint(base_url, key), model, _MOST_CHARACTERS)
    prefix = "" if verbatim else prefix_for(model)
    return lambda points: unit_rows(embedder.embed([prefix + text for text in texts[points]]))


def embed_from_column(maps: Maps, responses: Responses, column: str, progress: Progress) -> None:
    """Take the topic vectors from a column, each response's from its first row.

    A cell holds numbers between commas or spaces, in brackets or not.
    """
    cells = responses.column(column)
    vectors: list[Floats] = []
    items = responses.point_of_row if responses.has_pairs else responses.text_of_row
    for row in np.unique(items, return_index=True)[1]:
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
    maps.embed(name, lambda _: lambda points: unit_rows(np.stack(vectors[points])), progress)
