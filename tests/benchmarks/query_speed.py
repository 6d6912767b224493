"""How long a query takes on a project just opened, and again.

python tests/benchmarks/query_speed.py [ROWS]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import GrayzoneError, Project

QUERIES = [
    "sorry",
    'model:llama* -type:contrast* "I cannot"',
    "/cannot|can't/",
    "score:>0.5",
    "/(a+)+$/",
    "/[a-m].{900}~/",
]


def rows(count):
    """Distinct responses of about 700 characters, from the demo's."""
    lines = (Path(__file__).parents[2] / "data/refusals.jsonl").read_text("utf-8").splitlines()
    demo, random = pd.DataFrame(map(json.loads, lines)), np.random.default_rng(0)
    picks = random.integers(len(demo), size=(count, 8))
    texts, prompts = demo.response.tolist(), demo.prompt.tolist()
    return pd.DataFrame(
        {
            "id": range(count),
            "prompt": [f"{prompts[pick[0]]} {at}" for at, pick in enumerate(picks)],
            "response": [" ".join(texts[at] for at in pick)[:700] for pick in picks],
            "model": random.choice(["llama-a", "llama-b", "other"], count),
            "type": random.choice(["contrast_a", "contrast_b", "a", "b"], count),
            "score": random.random(count).round(4),
        }
    )


def timed(project, query):
    began, worked = time.perf_counter(), time.process_time()
    try:
        outcome = f"{len(project.find(query)):,} rows"
    except GrayzoneError:
        outcome = "refused"
    return f"{time.perf_counter() - began:.2f} s ({time.process_time() - worked:.2f} s of CPU), {outcome}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speed.grayzone"
        Project.create(path, rows(int(sys.argv[1]) if sys.argv[1:] else 100_000)).close()
        for query in QUERIES:
            with Project.open(path) as project:
                print(f"{query}\n  first: {timed(project, query)}\n  again: {timed(project, query)}")
