"""Pan, zoom, recolor and hover on a synthetic map, ours beside pyqtgraph's ScatterPlotItem.

python tests/benchmarks/map_speed.py [POINTS] [--ours] [--picture FILE.png]

Each figure is a median, in milliseconds, and includes painting the widget.
"""

import argparse
import os
import statistics
import sys
import time

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from grayzone.gui.maps.canvas import Canvas
from grayzone.gui.maps.marks import make_marks
from grayzone.gui.maps.positions import Positions
from grayzone.gui.window.application import prepare
from grayzone.store.answers import PALETTE
from grayzone.subsets import facets

SIZE = 1000, 700
GOALS = {"pan": 33, "zoom": 33, "recolor": 33, "hover": 5}
SPEED_UP = 8


def synthetic(count):
    """Clusters in three classes, with 400 hand labels and a tenth of the points in between."""
    random = np.random.default_rng(0)
    cluster = random.integers(30, size=count)
    offsets = random.normal(size=(count, 2)) * random.uniform(0.2, 0.9, (30, 1))[cluster]
    xy = (random.uniform(-8, 8, (30, 2))[cluster] + offsets).astype(np.float32)
    between = offsets[:, 0] > np.quantile(offsets[:, 0], 0.9)
    status = np.where(between, facets.IN_BETWEEN, facets.PREDICTED).astype(np.int8)
    status[random.choice(count, min(400, count), replace=False)] = facets.HAND
    return xy, [((cluster + turn) % 3).astype(np.int16) for turn in range(2)], status


def timed(action, repeats):
    """The medians of wall time and of this thread's CPU time."""
    walls, cpus = [], []
    for turn in range(repeats):
        wall, cpu = time.perf_counter(), time.thread_time()
        action(turn)
        # The scene notes a change in one round of events, and the view paints it in the next.
        QApplication.processEvents()
        QApplication.processEvents()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.thread_time() - cpu))
    return statistics.median(walls), statistics.median(cpus)


def measure(widget, view, xy, recolor, repeats):
    def hover(turn):
        at = QPointF(widget.mapFromScene(view.mapViewToScene(QPointF(*map(float, xy[turn % len(xy)])))))
        buttons = Qt.MouseButton.NoButton, Qt.MouseButton.NoButton
        move = QMouseEvent(QEvent.Type.MouseMove, at, at, *buttons, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(widget.viewport(), move)

    timed(lambda _: None, 1)
    return {
        "pan": timed(lambda turn: view.translateBy(x=0.1 * (-1) ** turn), repeats),
        "zoom": timed(lambda turn: view.scaleBy((1.1 ** ((-1) ** turn),) * 2), repeats),
        "recolor": timed(recolor, repeats),
        "hover": timed(hover, repeats),
    }


def ours(xy, colorings, status, picture):
    rows, nothing = np.arange(len(xy)), np.array([], dtype=int)
    statuses = facets.Facet(status, list(facets.STATUSES), [])

    def marks(turn):
        colors = facets.Facet(colorings[turn % 2], ["a", "b", "c"], list(PALETTE[:3]))
        return make_marks(rows, colors, statuses, rows >= 0, nothing)

    canvas = Canvas(lambda point: (f"Point {point}", "A prompt?", "A response of some length. " * 9))
    canvas.resize(*SIZE)
    canvas.show()
    positions, both = Positions(xy), [marks(0), marks(1)]
    canvas.show_map(positions, [], both[1])
    figures = measure(
        canvas, canvas.view, xy, lambda turn: canvas.show_map(positions, [], both[turn % 2]), 20
    )
    print(f"Choosing each point's mark, which the window does on a thread: {timed(marks, 3)[0]:.0f} ms")
    if picture:
        canvas.grab().save(picture)
    canvas.close()
    return figures


def plain(xy, colorings):
    """At its quickest: one size, no outline, and brushes that are reused."""
    widget, view = pg.GraphicsView(background="w"), pg.ViewBox()
    widget.setCentralItem(view)
    brushes = np.array([pg.mkBrush(color) for color in PALETTE[:3]], dtype=object)
    item = pg.ScatterPlotItem(pos=xy, size=3, pen=None, brush=brushes[colorings[1]], hoverable=True, tip=None)
    item.opts["hoverSize"] = 8
    view.addItem(item, ignoreBounds=True)
    x_range, y_range = np.transpose([xy.min(axis=0), xy.max(axis=0)]).tolist()
    view.setRange(xRange=x_range, yRange=y_range)
    widget.resize(*SIZE)
    widget.show()
    figures = measure(widget, view, xy, lambda turn: item.setBrush(brushes[colorings[turn % 2]]), 3)
    widget.close()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--ours", action="store_true", help="leave out ScatterPlotItem")
    parser.add_argument("--picture", help="save our map here")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare(QApplication(["grayzone"]))
    xy, colorings, status = synthetic(options.points)
    own = ours(xy, colorings, status, options.picture)
    other = {} if options.ours else plain(xy, colorings)
    print(f"{options.points:,} points in {SIZE[0]} by {SIZE[1]} pixels")
    met = True
    for name, (wall, cpu) in own.items():
        line = f"{name:8} {wall:6.1f} ms (CPU {cpu:.1f}; goal {GOALS[name]})"
        met &= wall <= GOALS[name]
        if other:
            line += f"   ScatterPlotItem {other[name][0]:,.0f} ms, {other[name][0] / wall:.0f} times as long"
            met &= name == "hover" or other[name][0] >= SPEED_UP * wall
        print(line)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
