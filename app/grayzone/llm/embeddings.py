"""Vectors from a server, within limits that it tells only by refusing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.llm.endpoint import Endpoint
from grayzone.llm.failures import TOO_LONG, RequestFailed

# No model's window is as small as this, so the cause is another.
_FEWEST_CHARACTERS = 100


class HostedEmbedder:
    """Embeds texts on a server, and remembers how many it takes at once and how much of each."""

    def __init__(self, endpoint: Endpoint, model: str, most_characters: int) -> None:
        self._endpoint, self._model = endpoint, model
        self._most_characters = most_characters
        self._most_texts: int | None = None

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors: list[Any] = []
        while len(vectors) < len(texts):
            part = texts[len(vectors) :][: self._most_texts]
            try:
                vectors += self._ask(part)
            except RequestFailed as error:
                if not _may_be_size(error):
                    raise
                # The longest text alone tells which of the two limits was met.
                if not self._shorten_for(max(part, key=lambda text: len(self._cut(text).encode()))):
                    if len(part) == 1:
                        raise
                    self._most_texts = len(part) // 2
        try:
            array = np.array(vectors, dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise self._unreadable() from error
        if array.ndim != 2 or not np.isfinite(array).all():
            raise self._unreadable()
        return array

    def _shorten_for(self, text: str) -> bool:
        """Lower the limit on characters until the server takes this text, and say whether that was needed."""
        before = self._most_characters
        while True:
            try:
                self._ask([text])
            except RequestFailed as error:
                shorter = len(self._cut(text)) * 3 // 4
                if not _may_be_size(error) or shorter < _FEWEST_CHARACTERS:
                    raise
                self._most_characters = shorter
            else:
                return self._most_characters < before

    def _cut(self, text: str) -> str:
        # Servers refuse an empty text.
        return text[: self._most_characters].strip() or "(empty)"

    def _ask(self, texts: Sequence[str]) -> list[Any]:
        create, cut = self._endpoint.client.embeddings.create, list(map(self._cut, texts))
        try:
            answer = self._endpoint.call(
                lambda: create(model=self._model, input=cut, encoding_format="float")
            )
            places = [getattr(each, "index", None) for each in answer.data]
            if all(place is None for place in places):
                places = list(range(len(places)))
            # Some servers leave out only an index of 0.
            by_place = {place or 0: each.embedding for place, each in zip(places, answer.data, strict=True)}
            if len(places) == len(texts):
                return [by_place[at] for at in range(len(texts))]
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self._unreadable() from error
        raise self._unreadable()

    def _unreadable(self) -> GrayzoneError:
        return GrayzoneError(f"{self._endpoint.url} did not answer with one vector for each text.")


def _may_be_size(error: RequestFailed) -> bool:
    return error.status in (400, 413, 422) or bool(TOO_LONG.search(error.reason))
