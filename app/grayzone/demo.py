"""The demo project, whose maps ship ready-made so that it opens at once and offline."""

from importlib.resources import as_file, files
from pathlib import Path

import numpy as np

from grayzone.maps.embedding import DEFAULT_MODEL, Embeddings
from grayzone.maps.views import VIEWS
from grayzone.project import Project

RESPONSES_FILE = "refusals.jsonl"
MAPS_FILE = "refusals_maps.npz"


def create_demo(path: Path) -> None:
    data = files("grayzone.data")
    with (
        as_file(data / RESPONSES_FILE) as responses,
        Project.create(path, responses, question="refusal", overwrite=True) as project,
        (data / MAPS_FILE).open("rb") as file,
        np.load(file, allow_pickle=False) as ready,
    ):
        atlas = project._bench.atlas
        atlas.store_embeddings(Embeddings(DEFAULT_MODEL, ready["topic_vectors"], ready["opening_vectors"]))
        for view in VIEWS:
            atlas.store_map(view, ready[f"{view}_xy"])
