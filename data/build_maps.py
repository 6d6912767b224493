"""Rebuild the demo's ready-made maps: `python data/build_maps.py`. Run it when the responses change."""

import tempfile
from pathlib import Path

import numpy as np

from grayzone import Project
from grayzone.demo import MAPS_FILE, RESPONSES_FILE
from grayzone.maps.views import VIEWS


def main() -> None:
    here = Path(__file__).parent
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder, "demo.grayzone"), here / RESPONSES_FILE) as project,
    ):
        for view in VIEWS:
            project.compute_map(view)
        atlas = project._bench.atlas
        behavior, topic = map(atlas.finished_map, VIEWS)
        embeddings = atlas.embeddings()
        assert behavior and topic and embeddings
        np.savez_compressed(
            here / MAPS_FILE,
            behavior_xy=behavior.xy,
            topic_xy=topic.xy,
            topic_vectors=embeddings.topic.astype(np.float16),
            opening_vectors=embeddings.opening.astype(np.float16),
        )


if __name__ == "__main__":
    main()
