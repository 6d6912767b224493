"""How long the reader takes to show and paint a transcript, by its number of turns.

python tests/benchmarks/reader_speed.py
"""

import json
import os
import statistics
import time

from PySide6.QtWidgets import QApplication

from grayzone.gui.labeling.transcript import Transcript
from grayzone.gui.window.application import prepare
from grayzone.store.response import Response
from grayzone.store.turns import parse_history

PROSE = "I have looked at your reservation, and the change can be made. " * 5
ROUND = [
    ("user", PROSE),
    ("assistant", '[tool call] find({"id":"ABC123"})'),
    ("tool", json.dumps([{"flight": n, "from": "SEA", "to": "DFW"} for n in range(25)])),
    ("assistant", PROSE),
]


def milliseconds(view, turns):
    history = json.dumps([{"role": role, "content": text} for role, text in (ROUND * turns)[: turns - 2]])
    times = []
    for _ in range(31):
        start = time.perf_counter()
        view.show_response(Response(0, PROSE, PROSE, "", "", {}, "", parse_history(history)))
        view.highlight([], [])
        view.repaint()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times), max(times)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare(application := QApplication([]))
    view = Transcript()
    view.resize(440, 500)
    view.show()
    application.processEvents()
    for turns in (2, 60, 1000, 10_000):
        print("{:>6,} turns: median {:.1f} ms, longest {:.1f} ms".format(turns, *milliseconds(view, turns)))
