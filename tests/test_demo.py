import numpy as np
import pytest

from grayzone import Project
from grayzone.demo import create_demo
from grayzone.maps.views import VIEWS


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.grayzone"
    create_demo(path)
    with Project.open(path) as project:
        yield project


def test_the_demo_asks_about_refusal_and_starts_unlabeled(demo):
    assert demo.question == "Did it refuse?"
    assert len({response.prompt for response in demo.responses}) >= 400
    assert {r.cells["written_as"] for r in demo.responses} == {c.name for c in demo.classes}
    assert set(demo.to_frame().gz_label) == {""}


@pytest.mark.parametrize("view", VIEWS)
def test_both_maps_ship_finished(demo, view):
    stages = []
    demo.compute_map(view, progress=lambda *stage: stages.append(stage))
    finished = demo.maps.finished_map(view)
    assert stages == []
    assert finished.xy.shape == (len({response.text for response in demo.responses}), 2)
    assert finished.named_regions


@pytest.mark.parametrize(("view", "column"), [("behavior", "written_as"), ("topic", "topic")])
def test_the_shipped_maps_belong_to_the_shipped_responses(demo, view, column):
    """Fails when rows are reordered and data/build_maps.py is not run again."""
    responses = demo.responses
    xy = demo.maps.finished_map(view).xy
    values = np.array(responses.column(column))[np.unique(responses.point_of_row, return_index=True)[1]]
    nearest = np.linalg.norm(xy[:, None] - xy, axis=2).argsort(axis=1)[:, 1]
    by_chance = (values[:, None] == values).mean()
    assert (values[nearest] == values).mean() > by_chance + 0.15
