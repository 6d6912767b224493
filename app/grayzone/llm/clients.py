"""The servers and local models of one run, each opened once."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from grayzone.llm.settings import Llm
from grayzone.llm.writer import Writer

if TYPE_CHECKING:
    from grayzone.llm.endpoint import Endpoint
    from grayzone.llm.local import LocalModel


class Clients:
    """The open servers and models of a run. `keys` go by address, so that none is sent to another server."""

    def __init__(self, keys: Mapping[str, str]) -> None:
        self._keys = keys
        self._endpoints: dict[str, Endpoint] = {}
        self._loaded: dict[str, LocalModel] = {}

    def endpoint(self, url: str) -> "Endpoint":
        from grayzone.llm.endpoint import Endpoint

        if url not in self._endpoints:
            self._endpoints[url] = Endpoint(url, self._keys.get(url, ""))
        return self._endpoints[url]

    def local(self, model: str) -> "LocalModel":
        from grayzone.llm.local import LocalModel

        if model not in self._loaded:
            self._loaded[model] = LocalModel(model)
        return self._loaded[model]

    def writer(self, llm: Llm, most_tokens: int) -> Writer:
        if llm.url is None:
            return Writer.local(self.local(llm.model), most_tokens)
        return Writer.remote(self.endpoint(llm.url), llm.model, most_tokens)

    def unload(self) -> None:
        self._loaded.clear()

    def cancel(self) -> None:
        for endpoint in self._endpoints.values():
            endpoint.cancel()
