"""Whether the accuracy that a saved model states holds on rows that its project never had.

Run as `python tests/benchmarks/model_accuracy.py final_label $DATA/xstest/*.csv`.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from grayzone import Project


def run_once(table, truth, folder, seed):
    shuffled = table.sample(frac=1, random_state=seed, ignore_index=True)
    own, unseen = shuffled[: len(table) // 2], shuffled[len(table) // 2 :]
    labels = min(100, len(own) // 20 * 5)
    with Project.create(folder / f"{seed}.grayzone", own) as project:
        for _ in range(labels // 5):
            for row in project.suggest(5):
                project.label(row, own[truth][row])
        for row in project.audit(labels, seed=seed):
            project.label(row, own[truth][row])
        model = project.model.save(folder / "model.gzmodel")
    right = (model.predict(unseen).gz_label == unseen[truth]).mean()
    stated = model.accuracy
    return stated.estimate, right, stated.low <= right <= stated.high, (stated.high - stated.low) / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with Project.create(Path(folder, "all.grayzone"), options.files) as project:
            table = pd.DataFrame(response.cells for response in project.responses)
        runs = [run_once(table, options.truth, Path(folder), seed) for seed in range(options.repeats)]
    print("Stated {:.1%}, really {:.1%}; covered {:.1%}, ±{:.1%}".format(*pd.DataFrame(runs).mean()))


if __name__ == "__main__":
    main()
