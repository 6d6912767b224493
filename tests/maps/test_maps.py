import numpy as np
import pytest

from grayzone import GrayzoneError, Project
from grayzone.maps import embedding, maps, regions
from grayzone.maps.layout import principal_layout
from grayzone.maps.views import Region
from grayzone.project.mapping import MapCalls


@pytest.fixture(autouse=True)
def layouts(monkeypatch):
    """Stands in for UMAP, and lists the shapes it was given."""
    shapes = []

    def lay_out(vectors):
        shapes.append(vectors.shape)
        return principal_layout(vectors) + 100

    monkeypatch.setattr("grayzone.maps.layout.umap_layout", lay_out)
    return shapes


@pytest.fixture
def encoded(monkeypatch):
    """Stands in for the embedding model, and lists the texts it was given."""
    seen = []

    def encode(texts):
        seen.extend(texts)
        return np.eye(4, dtype=np.float32)[[len(text) % 4 for text in texts]]

    monkeypatch.setattr(embedding, "load_encoder", lambda model, download, verbatim: encode)
    return seen


def test_a_provisional_map_serves_until_the_finished_one_is_cached(project, layouts):
    assert MapCalls.of(project).maps.behavior_map().provisional
    assert layouts == []
    project.compute_map()
    with Project.open(project.path) as again:
        again.compute_map()
        finished = MapCalls.of(again).maps.behavior_map()
        np.testing.assert_allclose(again.to_frame().gz_x, finished.xy[:, 0], atol=1e-3)
    assert len(layouts) == 1
    assert not finished.provisional
    assert finished.regions


def test_names_of_an_earlier_version_are_replaced_and_the_layout_kept(project, layouts, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(maps, "_REGIONS_VERSION", 0)
        earlier.setattr(regions, "name_by_wording", lambda _, xy: ([Region("of a", 0, 0)], np.zeros(len(xy))))
        project.compute_map()
    found = MapCalls.of(project).maps.finished_map("behavior")
    assert "of a" not in [region.name for region in found.regions]
    assert found.region_of_point.shape == (len(found.xy),)
    assert 0 <= found.region_of_point.min() < found.region_of_point.max() < len(found.regions)
    assert len(layouts) == 1


def test_a_new_version_of_the_vectors_outdates_the_map(project, monkeypatch):
    project.compute_map()
    monkeypatch.setattr(maps, "BEHAVIOR_VERSION", -1)
    assert MapCalls.of(project).maps.finished_map("behavior") is None


def test_a_canceled_embedding_resumes_where_it_stopped(project, encoded, monkeypatch):
    def cancel(stage, done, total):
        if done == 40:
            raise KeyboardInterrupt

    monkeypatch.setattr(maps, "TEXTS_PER_PART", 20)
    with pytest.raises(KeyboardInterrupt):
        project.compute_map("topic", progress=cancel)
    assert MapCalls.of(project).maps.topic_vectors() is None
    project.compute_map("topic")
    assert len(encoded) == 60
    topic = MapCalls.of(project).maps.topic_vectors()
    assert topic.argmax(axis=1).tolist() == [len(response.text) % 4 for response in project.responses]


@pytest.mark.parametrize("stored", [0, 20, 60])
def test_verbatim_vectors_of_an_older_project_are_never_joined_by_others(project, monkeypatch, stored):
    def load_encoder(model, download, verbatim):
        return lambda texts: np.eye(2)[[int(verbatim)] * len(texts)]

    monkeypatch.setattr(embedding, "load_encoder", load_encoder)
    if stored:
        MapCalls.of(project).maps.store_embeddings(embedding.DEFAULT_MODEL, np.eye(2)[[1] * stored])
    project.compute_map("topic")
    with Project.open(project.path) as again:
        assert MapCalls.of(again).maps.topic_vectors().argmax(axis=1).tolist() == [int(stored > 0)] * 60
        assert MapCalls.of(again).maps.finished_map("topic")


def test_each_model_keeps_its_own_topic_map(project, encoded, layouts):
    for model in ("first", "second", "first"):
        project.compute_map("topic", model=model)
        assert MapCalls.of(project).maps.embedding_model == model
    assert layouts == [(60, 4)] * 2


def test_without_the_model_the_behavior_map_still_works(project, tmp_path):
    with pytest.raises(GrayzoneError, match="embedding model"):
        project.compute_map("topic", model=str(tmp_path / "gone"))
    project.compute_map()
    maps = MapCalls.of(project).maps
    assert maps.embedding_model == embedding.DEFAULT_MODEL
    labeled = np.arange(len(project.responses)) < 5
    assert maps.nearest("topic", 2, labeled) == maps.nearest("behavior", 2, labeled)


def test_an_unknown_view_lists_the_views(project):
    with pytest.raises(GrayzoneError, match="behavior, topic"):
        project.compute_map("mood")
