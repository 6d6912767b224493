"""The first map after the window has been open for a minute, beside a later one, from empty caches.

Run as `python tests/benchmarks/first_map.py $DATA/xstest/*.csv`. Add `--wait 10` for a hastier user.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def launch(files, wait):
    """Start the window as the command does, and import the files after `wait` seconds."""
    from PySide6.QtCore import QProcess, QTimer
    from PySide6.QtWidgets import QApplication

    from grayzone.gui.window import application

    def until(condition):
        longest, last = 0, time.perf_counter()
        while not condition():
            QApplication.processEvents()
            time.sleep(0.005)
            longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        return longest

    def use():
        (window,) = (
            each for each in QApplication.topLevelWidgets() if isinstance(each, application.MainWindow)
        )
        opened, busy = time.perf_counter(), [0]

        def has_waited():
            if any(each.processId() for each in window.findChildren(QProcess)):
                busy.append(time.perf_counter() - opened)
            return time.perf_counter() > opened + wait

        stall = until(has_waited)
        window.open_paths(files)
        until(lambda: (dialog := QApplication.activeModalWidget()) and dialog.create_button.isEnabled())
        dialog = QApplication.activeModalWidget()
        dialog.destination.setText(str(Path(os.environ["GRAYZONE_HOME"], f"{os.getpid()}.grayzone")))
        asked = time.perf_counter()
        dialog.create_button.click()
        until(lambda: window.workspace and (shown := window.workspace.maps.current) and not shown.provisional)
        print(f"the map took {time.perf_counter() - asked:.1f} s.", end=" ")
        print(f"Before it, a worker ran {busy[-1]:.0f} s. The longest stall was {stall * 1000:.0f} ms")
        window.close()
        sys.stdout.flush()
        os._exit(0)

    prepare = application.prepare
    application.prepare = lambda own: (prepare(own), QTimer.singleShot(0, use))
    application.run([])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--wait", type=float, default=60)
    parser.add_argument("--launch", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.launch:
        launch(options.files, options.wait)
    with tempfile.TemporaryDirectory() as folder:
        settings = {"GRAYZONE_HOME": folder, "NUMBA_CACHE_DIR": f"{folder}/numba", "HF_HUB_OFFLINE": "1"}
        for title, wait in ("First launch:", options.wait), ("A later one:", 5):
            print(title, end=" ", flush=True)
            command = [sys.executable, __file__, *options.files, "--launch", f"--wait={wait}"]
            subprocess.run(command, env={"QT_QPA_PLATFORM": "offscreen"} | os.environ | settings, check=True)


if __name__ == "__main__":
    main()
