"""A model that writes text, wherever it runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from grayzone.llm.messages import Message, message
from grayzone.llm.reply import Reply

if TYPE_CHECKING:
    from grayzone.llm.endpoint import Endpoint
    from grayzone.llm.local import LocalModel


@dataclass(frozen=True)
class Writer:
    """An LLM that writes. `write` gives a whole reply; `stream` gives pieces, or raises `WritingFailed`."""

    model: str
    write: Callable[[Sequence[Message]], Reply]
    stream: Callable[[Sequence[Message]], Iterator[str]]

    @classmethod
    def open(cls, model: str, url: str | None, key: str, most_tokens: int) -> "Writer":
        """Open a model on the server at `url`, or on this machine if that is None."""
        if url is None:
            from grayzone.llm.local import LocalModel

            return cls.local(LocalModel(model), most_tokens)
        from grayzone.llm.endpoint import Endpoint

        return cls.remote(Endpoint(url, key), model, most_tokens)

    @classmethod
    def local(cls, model: "LocalModel", most_tokens: int) -> "Writer":
        return cls(
            model.name,
            partial(model.generate, most_tokens=most_tokens),
            partial(model.stream, most_tokens=most_tokens),
        )

    @classmethod
    def remote(cls, endpoint: "Endpoint", model: str, most_tokens: int) -> "Writer":
        options, _ = endpoint.negotiate(
            [message("user", "Say OK.")], {"model": model, "max_tokens": most_tokens}
        )
        return cls(model, partial(endpoint.chat, options=options), partial(endpoint.stream, options=options))
