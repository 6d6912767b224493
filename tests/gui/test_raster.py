import numpy as np
import pytest
from PySide6.QtGui import QColor

from grayzone.gui.maps.marks import FADED, Marks
from grayzone.gui.maps.points import Points
from grayzone.gui.maps.positions import Positions
from grayzone.gui.maps.raster import Grid
from grayzone.gui.widgets import theme
from grayzone.subsets import facets

RED, BLUE = range(2)
COLORS = ["#ff0000", "#0000ff"]
# Ten pixels to a unit, with y upward.
GRID = Grid(100, 60, 10, -10, 0, 60)


def picture(points):
    """Each point is (x, y, shape, color)."""
    table = np.array(points, dtype=float)
    shape, color = table[:, 2].astype(np.int8), table[:, 3].astype(np.int16)
    item = Points()
    marks = Marks(np.arange(len(table)), np.ones(len(table), dtype=int), shape, color, COLORS)
    item.show_marks(Positions(table[:, :2]), marks)
    return item.picture(GRID)


def hue(color):
    if color == QColor(theme.colors().surface):
        return None
    return RED if color.red() > color.blue() else BLUE


@pytest.fixture
def dots(application, monkeypatch):
    monkeypatch.setattr("grayzone.gui.maps.points._MOST_SYMBOLS", 1)


def test_a_point_colors_its_own_pixel_even_beside_another(dots):
    image = picture([(2.05, 1.05, facets.PREDICTED, RED), (2.15, 1.05, facets.PREDICTED, BLUE)])
    assert [image.pixelColor(x, 49) for x in (20, 21)] == list(map(theme.data_color, COLORS))
    assert [hue(image.pixelColor(x, 49)) for x in range(18, 24)] == [None, RED, RED, BLUE, BLUE, None]


def test_points_out_of_sight_do_not_wrap_around():
    x, y = np.array([(-0.05, 3), (10.05, 3), (5, -0.05), (5, 6.05), (1e30, 3), (0.05, 5.95)], np.float32).T
    assert GRID.places(x, y).tolist() == [0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("upper", "lower"),
    [(facets.HAND, facets.IN_BETWEEN), (facets.IN_BETWEEN, facets.BULK), (facets.PREDICTED, FADED)],
)
def test_the_higher_layer_shows_in_either_order(dots, upper, lower, step):
    image = picture([(5.05, 3.05, upper, RED), (5.05, 3.05, lower, BLUE)][::step])
    assert hue(image.pixelColor(50, 29)) == RED


def test_a_hand_label_keeps_its_symbol_in_a_dense_cloud(dots):
    cloud = [((x + 0.5) / 10, (y + 0.5) / 10, facets.IN_BETWEEN, BLUE) for x, y in np.ndindex(100, 60)]
    image = picture([(5, 3, facets.HAND, RED), *cloud])
    assert [hue(image.pixelColor(x, 30)) for x in (40, 48, 50, 51, 60)] == [BLUE, RED, RED, RED, BLUE]


def test_the_index_finds_what_a_full_search_finds():
    random = np.random.default_rng(0)
    xy, row = random.normal(size=(3000, 2)).astype(np.float32), random.integers(-1, 2, 3000)
    positions = Positions(xy)
    for at in random.normal(size=(50, 2)):
        distances = np.where(row < 0, np.inf, np.linalg.norm((xy - at) / (0.05, 0.1), axis=1))
        wanted = distances.argmin() if distances.min() <= 1 else None
        assert positions.nearest(tuple(at.tolist()), (0.05, 0.1), row) == wanted


@pytest.mark.parametrize("step", [1, -1])
def test_a_small_map_has_smooth_round_points_in_layers(application, step):
    image = picture(
        [(2, 3, facets.NO_LABEL, BLUE), (7, 3, facets.HAND, RED), (7, 3, facets.BULK, BLUE)][::step]
    )
    patch = np.array([[image.pixelColor(20 + x, 30 + y).red() for x in range(-6, 7)] for y in range(-6, 7)])
    assert hue(image.pixelColor(20, 30)) == BLUE
    assert patch[9, 9] > patch[6, 9] + 50, "a corner is emptier than an edge"
    assert len(np.unique(patch)) > 5
    assert hue(image.pixelColor(70, 30)) == RED
