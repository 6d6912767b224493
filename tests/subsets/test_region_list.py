import numpy as np
import pandas as pd
import pytest

from grayzone import Project
from grayzone.demo import create_demo
from grayzone.maps.views import VIEWS
from grayzone.project.mapping import MapCalls
from grayzone.project.selections import Selections


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    create_demo(path := tmp_path_factory.mktemp("demo") / "demo.grayzone")
    with Project.open(path) as project:
        yield project


@pytest.mark.parametrize("view", VIEWS)
def test_regions_share_out_the_rows_with_typical_ones_first_and_repeats_last(demo, view):
    regions = Selections.of(demo).regions(view)
    assert sorted(np.concatenate([each.rows for each in regions])) == list(range(440))
    sizes = [len(each.rows) for each in regions]
    assert sizes == sorted(sizes, reverse=True) == [each.contrast.inside for each in regions]
    vectors = MapCalls.of(demo).maps.vectors(view)
    for region in regions:
        points = demo.responses.point_of_row[region.rows]
        own = vectors[points[: len(set(points))]]
        assert len(np.unique(points[: len(own)])) == len(own)
        assert np.all(np.diff((own @ own.T).mean(axis=1)) < 1e-5)


def test_what_sets_a_region_apart_has_its_true_shares(demo):
    regions = Selections.of(demo).regions("topic")
    told = [(each, found) for each in regions for found in each.contrast.values if found.column == "topic"]
    assert len(told) >= len(regions)
    topics = np.array(demo.responses.column("topic"))
    for region, found in told:
        assert found.inside == pytest.approx(np.mean(topics[region.rows] == found.text))
        assert found.outside == pytest.approx(np.mean(np.delete(topics, region.rows) == found.text))


@pytest.mark.parametrize(("count", "regions"), [(6, 0), (40, 5)])
def test_maps_that_are_missing_tiny_or_on_one_line(tmp_path, count, regions):
    frame = pd.DataFrame({"response": [f"Reply number {row}" for row in range(count)]})
    with Project.create(tmp_path / "p.grayzone", frame) as project:
        assert Selections.of(project).regions("behavior") == []
        MapCalls.of(project).maps.store_map("behavior", np.arange(2.0 * count).reshape(count, 2))
        assert len(Selections.of(project).regions("behavior")) == regions


def test_a_large_project_lists_its_regions_from_a_sample(demo, monkeypatch):
    monkeypatch.setattr("grayzone.subsets.contrast._MOST_ROWS_FOR_REGIONS", 300)
    topics = np.array(demo.responses.column("topic"))
    regions = Selections.of(demo).regions("topic")
    told = [(each, found) for each in regions for found in each.contrast.values if found.column == "topic"]
    assert len(told) > len(regions) / 2
    for region, found in told:
        assert found.inside == pytest.approx(np.mean(topics[region.rows] == found.text), abs=0.15)
