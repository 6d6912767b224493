"""Starting the window."""

import gc
import os
import signal
import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from grayzone.gui.widgets.dialogs import show_error
from grayzone.gui.widgets.theme import apply_theme
from grayzone.gui.window.main_window import MainWindow


def run(paths: list[Path]) -> int:
    application = QApplication(["grayzone"])
    prepare(application)
    # Qt sends whatever a slot raises to this hook, which makes it the one path for errors.
    sys.excepthook = lambda _kind, error, _trace: show_error(error)
    # Every edit is already on disk, so Ctrl+C in the terminal may end the program at once.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow()
    window.show_where_left()
    if paths:
        QTimer.singleShot(0, lambda: window.open_paths(paths))
    QTimer.singleShot(300, window.warm_up)
    return application.exec()


def prepare(application: QApplication) -> None:
    application.setApplicationName("Grayzone")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("grayzone.resources") / "icon.svg")))
    application.styleHints().colorSchemeChanged.connect(apply_theme)
    apply_theme()
    # Beside a busy thread, the UI thread waits this long after each call into numpy, SQLite or Qt.
    sys.setswitchinterval(0.0003)
    # A refit's matrices are small, and threads that spin to share them take the window's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python collects garbage on whichever thread allocates, and a widget freed off the UI thread crashes.
    gc.disable()
    collector = QTimer(application, interval=250)
    collector.timeout.connect(_collect_garbage)
    collector.start()


def _collect_garbage() -> None:
    # The oldest generation holds every imported module. Sweeping it is slow, so it waits until the user
    # is in another program, unless that takes an hour.
    away = QApplication.applicationState() != Qt.ApplicationState.ApplicationActive
    gc.collect(2 if gc.get_count()[2] > (1200 if away else 14_400) else 1)
