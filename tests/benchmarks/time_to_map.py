"""Seconds from XSTest's files to a map, in fresh processes, beside the plain recipe.

Run as `python tests/benchmarks/time_to_map.py $DATA/xstest/*.csv`, with both models downloaded.
With `--later` before the files, it leaves out the first launch, which takes minutes of compiling.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from grayzone.project.mapping import MapCalls


def recipe(folder, files):
    import pandas as pd
    import umap
    from sentence_transformers import SentenceTransformer

    texts = pd.concat(map(pd.read_csv, files)).completion.tolist()
    vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu").encode(texts)
    umap.UMAP(metric="cosine", compatibility_layout=True).fit_transform(vectors)
    np.save(folder / "float32.npy", vectors)


def window(folder, files):
    """Until the window shows a map and has taken a label."""
    from PySide6.QtWidgets import QApplication

    from grayzone.gui.window.application import prepare
    from grayzone.gui.window.main_window import MainWindow

    def wait(condition):
        while not (found := condition()):
            QApplication.processEvents()
            time.sleep(0.005)
        return found

    prepare(QApplication(["grayzone"]))
    main_window = MainWindow()
    main_window.show()
    main_window.open_paths(files)
    dialog = wait(QApplication.activeModalWidget)
    wait(dialog.create_button.isEnabled)
    dialog.destination.setText(str(folder / "window.grayzone"))
    dialog.create_button.click()
    wait(lambda: main_window.workspace and main_window.workspace.maps.current)
    main_window.commands["class_1"].trigger()
    assert main_window.workspace.session.row_labels.given.any()
    main_window.close()
    os._exit(0)


def behavior(folder, files, view="behavior"):
    from grayzone import Project

    with Project.create(folder / f"{view}.grayzone", files) as project:
        project.compute_map(view)


def topic(folder, files):
    behavior(folder, files, "topic")


def quality(folder):
    from sklearn.neighbors import NearestNeighbors
    from topic_neighbors import xstest_topics

    from grayzone import Project

    with Project.open(folder / "topic.grayzone") as project:
        ours, first_rows = MapCalls.of(project).maps.topic_vectors(), project.responses.first_rows
        distinct = project.to_frame().iloc[first_rows]
    for name, vectors in ("Grayzone", ours), ("Plain recipe", np.load(folder / "float32.npy")[first_rows]):
        print(f"{name}: {xstest_topics(vectors, distinct)}")
    with Project.open(folder / "behavior.grayzone") as project:
        frame = project.to_frame()
    nearest = NearestNeighbors(n_neighbors=10).fit(frame[["gz_x", "gz_y"]]).kneighbors()[1]
    labels = frame.final_label.to_numpy()
    print(
        f"Neighbors on the behavior map that share a label: {(labels[nearest] == labels[:, None]).mean():.1%}"
    )


def main(files, times_first_launch):
    with tempfile.TemporaryDirectory() as folder:

        def seconds(step, cache):
            settings = {"GRAYZONE_HOME": folder, "QT_QPA_PLATFORM": "offscreen"}
            if times_first_launch:
                settings["NUMBA_CACHE_DIR"] = f"{folder}/{cache}"
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, __file__, step, folder, *files],
                env=os.environ | settings,
                check=True,
                stderr=subprocess.DEVNULL,
            )
            return time.perf_counter() - started

        def compare(title, ours, theirs):
            print(
                f"{title}: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f} times sooner", flush=True
            )

        if times_first_launch:
            ours = seconds("window", "ours")
            compare("First launch, to a map that takes labels", ours, seconds("recipe", "theirs"))
        seconds("behavior", "ours")
        Path(folder, "behavior.grayzone").unlink()
        warm = seconds("recipe", "theirs")
        compare("Later, to the behavior map", seconds("behavior", "ours"), warm)
        compare("Later, to the topic map", seconds("topic", "ours"), warm)
        quality(Path(folder))


if __name__ == "__main__":
    if sys.argv[1] in ("recipe", "window", "behavior", "topic"):
        globals()[sys.argv[1]](Path(sys.argv[2]), list(map(Path, sys.argv[3:])))
    else:
        main([each for each in sys.argv[1:] if each != "--later"], "--later" not in sys.argv)
