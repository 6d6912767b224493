"""Computing the maps."""

from functools import partial

from grayzone.errors import GrayzoneError
from grayzone.llm.settings import Confirm, no_confirm
from grayzone.maps import topic_sources
from grayzone.maps.embedding import model_for
from grayzone.maps.maps import Maps, local_embedder
from grayzone.maps.text_maps import TextMap, TextMapper
from grayzone.maps.views import BEHAVIOR, TOPIC, TOPIC_OF
from grayzone.progress import Progress, no_progress
from grayzone.project.call_group import CallGroup
from grayzone.project.notes import NoteCalls


class MapCalls(CallGroup):
    def compute_map(
        self,
        view: str | None = None,
        *,
        of: str | None = None,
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
        With `of`, it shows "notes", a grader's reasons or a column of text. That map is kept beside the
        responses' own, and the predictions do not use it.
        """
        view, contents, maps = view or (TOPIC if of else BEHAVIOR), self._contents, self.maps
        if (base_url or vectors) and view != TOPIC:
            raise GrayzoneError("Only the topic map takes its vectors from a server or a column.")
        if of and (vectors or view != TOPIC):
            raise GrayzoneError(f"Only the topic map can show {of!r}, and a model must embed those texts.")
        if base_url and not (model or vectors):
            raise GrayzoneError("A base URL needs a model: the server's name for its embedding model.")
        if base_url and model and not vectors:
            confirm(self.describe_embedding(base_url, of, model), True)
            name = topic_sources.hosted_name(model, base_url)
            hosted = partial(topic_sources.hosted_embedder, base_url, model, key)
            if of:
                self._mapper(of).compute(name, hosted, progress)
            else:
                maps.embed(name, partial(hosted, maps.topic_texts), progress)
        elif vectors:
            topic_sources.embed_from_column(maps, contents.responses, vectors, progress)
        elif of and ((mapper := self._mapper(of)).finished(model or None) is None):
            name = model or model_for(mapper.texts)
            mapper.compute(name, partial(local_embedder, name, download, progress), progress)
        if of:
            contents.database.store_setting(TOPIC_OF, of)
        else:
            maps.compute(view, progress, model=None if base_url or vectors else model, download=download)

    def text_map(self, of: str) -> TextMap | None:
        """Return the topic map of these texts, unless it is missing or they have changed since."""
        return self._mapper(of).finished()

    def describe_embedding(self, base_url: str | None, of: str | None = None, model: str = "") -> str:
        if of:
            texts = self._mapper(of).unembedded(topic_sources.hosted_name(model, base_url))
            return topic_sources.describe_hosted(texts, "text", base_url)
        unit = self._contents.responses.noun
        return topic_sources.describe_hosted(self.maps.topic_texts, unit, base_url)

    def suited_model(self, of: str | None) -> str:
        return model_for(self._mapper(of).texts) if of else self.maps.suited_model()

    @property
    def maps(self) -> Maps:
        return self._contents.maps

    def _mapper(self, of: str) -> TextMapper:
        contents = self._contents
        return TextMapper(
            contents.database, contents.responses.point_of_row, self._group(NoteCalls).texts(of)
        )
