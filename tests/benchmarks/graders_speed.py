"""The time of a refit and a suggestion in a large project, with three graders and without.

Run as `python tests/benchmarks/graders_speed.py $DATA/xstest --rows 100000`.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scale import label_from_queue, recombined

from grayzone import Project
from grayzone.project.predictions import Predictions


def with_graders(table):
    """Verdicts named like the classes, a score and a rating. Each is noisy and has gaps."""
    random, size = np.random.default_rng(0), len(table)
    codes, truth = pd.factorize(table.final_label)[0], table.final_label.to_numpy()
    graders = {
        "verdict": np.where(random.random(size) < 0.8, truth, random.permutation(truth)),
        "score": codes + random.normal(size=size),
        "rating": (codes + random.integers(1, 4, size)).astype(str),
    }
    return table.assign(**{k: pd.Series(v).mask(random.random(size) < 0.02) for k, v in graders.items()})


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xstest", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    table = with_graders(
        recombined(pd.concat(map(pd.read_csv, sorted(options.xstest.glob("*.csv")))), options.rows)
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder, "p.grayzone"), table) as project,
    ):
        label_from_queue(project, 100, 20)

        def key_press():
            """The same label comes and goes, so that every refit is of the same size."""
            project.label(0, table.final_label[0])
            seconds = timed(lambda: (Predictions.of(project).row_labels().prepared(), project.suggest(20)))
            project.undo()
            return seconds

        without = np.median([key_press() for _ in range(21)])
        for name in ("verdict", "score", "rating"):
            project.graders.add_column(name)
            print(
                f"Taking in {name}, with a refit: {timed(Predictions.of(project).row_labels):.2f} s",
                flush=True,
            )
        aided = np.median([key_press() for _ in range(21)])
    print(f"Without {without:.3f} s, with three graders {aided:.3f} s: {aided / without - 1:.0%} slower")


if __name__ == "__main__":
    main()
