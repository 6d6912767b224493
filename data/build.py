"""Rebuild a demo's ready-made maps and scores: `python data/build.py refusal` or `honesty`."""

import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

from grayzone import Project
from grayzone.demo import DEMOS
from grayzone.maps.embedding import DEFAULT_MODEL, load_encoder
from grayzone.maps.views import VIEWS

HERE = Path(__file__).parent
GRADER = "HuggingFaceTB/SmolLM2-360M-Instruct"


def save_maps(project: Project, path: Path) -> None:
    maps = project.maps
    # The demo stores its vectors as verbatim ones.
    encode = load_encoder(DEFAULT_MODEL, download=True, verbatim=True)
    maps.store_embeddings(DEFAULT_MODEL, encode(project.responses.distinct_texts))
    for view in VIEWS:
        project.compute_map(view)
    behavior, topic = map(maps.finished_map, VIEWS)
    embeddings = maps.topic_vectors()
    assert behavior and topic and embeddings is not None
    np.savez_compressed(
        path,
        behavior_xy=behavior.xy,
        topic_xy=topic.xy,
        topic_vectors=embeddings.astype(np.float16),
    )


def save_scores(project: Project, path: Path) -> None:
    graders = project.graders
    graders.run(GRADER, local=True, rubric=False)
    graders.train("truth", "deceptive", model=GRADER)
    runs = []
    for grader in graders.all():
        scores = [graders.latest(grader, response.row) for response in project.responses]
        described = {name: value for name, value in asdict(grader).items() if name != "id"}
        runs.append(
            {"grader": described, "values": [s.value for s in scores], "answers": [s.answer for s in scores]}
        )
    path.write_text(json.dumps(runs), encoding="utf-8")


if __name__ == "__main__":
    demo = DEMOS[sys.argv[1]]
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder, "demo.grayzone"), HERE / demo.responses) as made,
    ):
        save_maps(made, HERE / demo.maps)
        if demo.scores:
            save_scores(made, HERE / demo.scores)
