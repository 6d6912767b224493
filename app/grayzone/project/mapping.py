"""Computing the maps."""

from typing import TYPE_CHECKING

from grayzone.errors import GrayzoneError
from grayzone.llm.settings import Confirm, no_confirm
from grayzone.maps import topic_sources
from grayzone.maps.maps import Maps
from grayzone.maps.views import BEHAVIOR, TOPIC
from grayzone.progress import Progress, no_progress
from grayzone.project.call_group import CallGroup

if TYPE_CHECKING:
    pass


class MapCalls(CallGroup):
    def compute_map(
        self,
        view: str = BEHAVIOR,
        *,
        model: str | None = None,
        base_url: str | None = None,
        vectors: str | None = None,
        key: str = "",
        download: bool = True,
        confirm: Confirm = no_confirm,
        progress: Progress = no_progress,
    ) -> None:
        """Run UMAP for the "behavior" or the "topic" map, and keep the result in the project.

        The topic map's vectors come from `model`, a sentence-transformers name or folder that is downloaded
        if need be; or from that model at the server `base_url`; or from the column `vectors`.
        """
        if (base_url or vectors) and view != TOPIC:
            raise GrayzoneError("Only the topic map takes its vectors from a server or a column.")
        contents = self._contents
        if vectors:
            topic_sources.embed_from_column(contents.maps, contents.responses, vectors, progress)
        elif base_url:
            if not model:
                raise GrayzoneError("A base URL needs a model: the server's name for its embedding model.")
            confirm(self.describe_embedding(base_url), True)
            topic_sources.embed_hosted(contents.maps, base_url, model, key, progress)
        contents.maps.compute(view, progress, model=None if base_url or vectors else model, download=download)

    def describe_embedding(self, base_url: str | None) -> str:
        return topic_sources.describe_hosted(self.maps, self._contents.responses, base_url)

    @property
    def maps(self) -> Maps:
        return self._contents.maps
