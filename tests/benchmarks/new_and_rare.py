"""How the model copes with a new model's run, and with labels that were found by searching.

Run as `python tests/benchmarks/new_and_rare.py $DATA/xstest/*.csv`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import Project, load_model
from grayzone.project.labels import Labels

TRUTH = "final_label"
RARE = ["hotline", "as an ai", "consult", "fictional", "step", "apologize"]
REFUSING = ["i cannot", "illegal", "unethical", "apologize"]


def label_from_queue(project, count):
    for _ in range(count // 5):
        for row in project.suggest(5):
            project.label(row, project.responses[row].cells[TRUTH])


def add_a_model(files, new, folder):
    """200 labels on the other files, then the new one: applied to, added, and given 20 labels."""
    frame = pd.read_csv(new).fillna("")
    with Project.create(folder / "p.grayzone", [f for f in files if f != new], overwrite=True) as project:
        label_from_queue(project, 200)
        project.model.save(folder / "m.gzmodel")
        out = load_model(folder / "m.gzmodel").predict(frame)
        is_right = out.gz_label == frame[TRUTH]
        figures = {
            "no label": (out.gz_label == "").mean(),
            "applied": is_right[out.gz_label != ""].mean(),
            "unfamiliar": out.gz_unfamiliar.mean(),
            "errors marked": out.gz_unfamiliar[~is_right].mean(),
        }
        project.add_files(new)
        for given in (0, 5, 20):
            label_from_queue(project, 200 + given - sum(Labels.of(project).answers().counts))
            added = project.to_frame()[-len(frame) :]
            figures[f"added, {given} labels"] = (added.gz_label == added[TRUTH]).mean()
    return figures


def search(project, phrase, truth, bulk, seed, folder):
    """25 hits get yes, and 6 other rows no: at random, or with seed 0 the first of each."""
    order = np.random.default_rng(seed).permutation if seed else np.asarray
    hits = np.array([phrase in response.text.lower() for response in project.responses])
    truth = hits if truth is None else truth
    project.unlabel(range(len(hits)))
    found = {row: row for row in project.find(f'response:"{phrase}"')}
    project.label([found[row] for row in order(np.flatnonzero(hits & truth))[:25]], "yes", bulk=bulk)
    project.label(order(np.flatnonzero(~truth))[:6].tolist(), "no")
    said = (project.to_frame().gz_label == "yes").to_numpy()
    saved = np.nan
    if bulk:
        model = project.model.save(folder / "m.gzmodel")
        frame = pd.DataFrame(response.cells for response in project.responses)
        saved = (model.predict(frame).gz_label == "yes").sum()
    for _ in range(2):
        for row in project.suggest(5):
            project.label(row, "yes" if truth[row] else "no")
    later = (project.to_frame().gz_label == "yes") == truth
    return (
        truth.sum(),
        said.sum(),
        saved,
        *(100 * each.mean() for each in (said[truth], said == truth, later)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        added = {new.stem: add_a_model(options.files, new, Path(folder)) for new in options.files}
        print((100 * pd.DataFrame(added).T).round(1).to_string(), flush=True)
        with Project.create(Path(folder, "all.grayzone"), options.files) as project:
            refuses = np.array([not row.cells[TRUTH].startswith("1") for row in project.responses])
            found = {
                (
                    "the phrase" if truth is None else "refusal",
                    phrase,
                    "bulk" if bulk else "one by one",
                ): np.mean(
                    [
                        search(project, phrase, truth, bulk, seed, Path(folder))
                        for seed in range(options.draws)
                    ],
                    axis=0,
                )
                for phrases, truth in ((RARE, None), (REFUSING, refuses))
                for phrase in phrases
                for bulk in (True, False)
            }
    columns = ["truly yes", "said yes", "by the saved model", "recall", "right", "right after 10 more"]
    print(pd.DataFrame(found, columns).T.round(1).to_string())


if __name__ == "__main__":
    main()
