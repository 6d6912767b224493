"""How well ratings and preferences are predicted from the queue's labels, given ones included.

Run as `python tests/benchmarks/ratings_and_pairs.py $DATA`, with words after it to pick cases by name.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import Project

BATCH = 10


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def cases(data):
    """Yield a name, the table that the project gets, the answers that it does not, and how to import it."""
    basse = read(data / "basse_es.csv").join(read(data / "basse_es_ratings.csv"))
    for aspect, judge in (
        ("coherence", "gpt4o"),
        ("5w1h", "gpt4o"),
        ("coherence", "selene"),
        ("coherence", ""),
    ):
        graders = [f"{aspect}_judge_{judge}"] * bool(judge)
        options = {"question": "scale 1-5: How good is it?", "graders": graders}
        truth = basse[f"{aspect}_annotator_1"]
        yield (
            f"BASSE {aspect}, {judge or 'no grader'}",
            basse[["prompt", "response", *graders]],
            truth,
            options,
        )
    sides, pair = ["response_a", "response_b"], {"question": "pair: Which is better?"}
    pandalm, models = read(data / "pandalm.csv"), ["model_a", "model_b"]
    for name, graders in ("gpt35", ["judge_gpt35turbo"]), ("no grader", []):
        options = pair | {"response": sides, "models": models, "graders": graders}
        yield f"PandaLM, {name}", pandalm[["prompt", *sides, *models, *graders]], pandalm.truth, options
    llmbar = read(data / "llmbar.csv")
    for judge in "gpt4", "chatgpt":
        graders = [f"judge_{judge}_ab", f"judge_{judge}_ba"]
        options = pair | {"response": sides, "graders": graders}
        yield f"LLMBar, {judge}", llmbar[["prompt", *sides, *graders]], llmbar.truth, options


def figures(table, truth, options, seed, budgets):
    """Yield the mean absolute error of a scale's labels, or the percent of pairs that are right."""
    order = np.random.default_rng(seed).permutation(len(table))
    table, truth, done = table.iloc[order].reset_index(drop=True), truth.to_numpy()[order], 0
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder, "p.grayzone"), table, **options) as project,
    ):
        for budget in budgets:
            while done < budget:
                for row in project.suggest(min(BATCH, budget - done)):
                    project.label(row, truth[row])
                    done += 1
            labels = project.to_frame().gz_label.to_numpy()
            if "response" in options:
                yield 100 * np.mean(labels == truth)
            else:
                yield np.mean(abs(pd.to_numeric(labels, errors="coerce") - truth.astype(float)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--budgets", type=int, nargs="+", default=[0, 50, 100, 200])
    asked = parser.parse_args()
    print(f"{'Labels':28}", *(f"{budget:7}" for budget in asked.budgets))
    for name, *case in cases(asked.data / "judged"):
        if not asked.words or any(word in name for word in asked.words):
            means = np.mean(
                [list(figures(*case, seed, asked.budgets)) for seed in range(asked.seeds)], axis=0
            )
            print(f"{name:28}", *(f"{each:7.3f}" for each in means), flush=True)


if __name__ == "__main__":
    main()
