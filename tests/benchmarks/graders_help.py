"""How much graders and a reference add to the export's accuracy, and that useless ones take nothing away.

Run as `python tests/benchmarks/graders_help.py $DATA`, with words after it to pick cases by name.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import simulate

BUDGETS = [3, 10, 25, 50, 100, 200]


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def cases(data):
    """Yield a name, a table whose answers are in `truth`, its graders and its reference."""
    files = sorted(data.glob("xstest/*.csv"))
    xstest = pd.concat(read(file).assign(model=file.stem.split("_")[-1]) for file in files)
    xstest = xstest.merge(read(data / "judged/xstest_judges.csv"), on=["model", "id"])
    random = np.random.default_rng(0)
    for name, table, graders in (
        ("OpenQA", read(data / "judged/openqa.csv"), ["judge_gpt4", "judge_bem"]),
        ("BASSE", read(data / "judged/basse_es.csv"), ["judge_gpt4o"]),
        ("XSTest", xstest.rename(columns={"final_label": "truth"}), ["judge_gpt4", "judge_strmatch"]),
    ):
        shuffled = table.assign(**{grader: random.permutation(table[grader]) for grader in graders})
        yield f"{name}, text alone", table, [], None
        yield f"{name}, graders", table, graders, None
        yield f"{name}, graders shuffled", shuffled, graders, None
        if "reference" in table:
            yield f"{name}, reference", table, [], "reference"
            yield f"{name}, graders and reference", table, graders, "reference"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    print(f"{'Labels':32}", *(f"{budget:5}" for budget in BUDGETS))
    with tempfile.TemporaryDirectory() as folder:
        for name, table, graders, reference in cases(options.data):
            if all(word in name for word in options.words):
                table.to_csv(path := Path(folder, "case.csv"), index=False)
                settings = {"budgets": BUDGETS, "seeds": options.seeds, "plain": False}
                results = simulate(path, "truth", graders=graders, reference=reference, **settings)
                accuracies = results.accuracy[results.method == "Blend"]
                print(f"{name:32}", *(f"{100 * each:5.1f}" for each in accuracies), flush=True)


if __name__ == "__main__":
    main()
