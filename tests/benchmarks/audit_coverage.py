"""Whether audit intervals cover the truth, and whether the second look finds wrong labels.

Run as `python tests/benchmarks/audit_coverage.py $DATA/xstest/*.csv`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import Project
from grayzone.stats.intervals import wilson


def answer(project, rows, truth):
    for name, own in truth[rows].groupby(truth[rows]):
        project.label(own.index, name)


def follow_queue(project, count, truth):
    for _ in range(count // 5):
        answer(project, project.suggest(5), truth)


def audit_once(project, truth, groups, options, seed):
    follow_queue(project, options.before, truth)
    answer(project, project.audit(150, by=options.by, seed=seed)[: options.answered], truth)
    follow_queue(project, options.after, truth)
    rates = project.rates(by=options.by).set_index(["group", "label"])
    rates["truth"] = pd.crosstab(groups, truth, normalize="index").stack()
    plain = np.random.default_rng(seed).permutation(len(truth))[:300]
    counts = pd.crosstab(groups[plain], truth[plain])
    intervals = (wilson(counts.loc[group, label], counts.loc[group].sum()) for group, label in rates.index)
    rates["wilson"] = [each.high - each.low for each in intervals]
    accuracy, actual = project.accuracy(), (project.to_frame().gz_label == truth).mean()
    return rates, (accuracy.low <= actual <= accuracy.high, (accuracy.high - accuracy.low) / 2)


def flips_found(project, truth, seed):
    random = np.random.default_rng(seed)
    rows, given, names = random.permutation(len(truth))[:400], truth.copy(), set(truth)
    for row in rows[:20]:
        given[row] = random.choice(sorted(names - {truth[row]}))
    answer(project, rows, given)
    return np.isin(rows[:20], project.second_look(40)).mean()


def fresh_questions(table, folder, seeds, options):
    """A blank question for each seed. The rows are shuffled anew for every fourth, to vary the queue."""
    for seed in seeds:
        if seed % 4 == 0:
            shuffled = table.sample(frac=1, random_state=seed, ignore_index=True)
            shuffled.to_csv(folder / "shuffled.csv", index=False)
            project = Project.create(
                folder / f"{seed}.grayzone", folder / "shuffled.csv", reference=options.reference
            )
        project.add_question(f"seed {seed}")
        project.set_reference(options.reference)
        for column in options.grader:
            project.graders.add_column(column)
        yield project, shuffled, seed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--truth", default="final_label")
    parser.add_argument("--grader", action="append", default=[])
    parser.add_argument("--reference")
    parser.add_argument("--by", default="gz_file", help="the column to give rates by")
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--before", type=int, default=150, help="queue labels before the audit")
    parser.add_argument("--answered", type=int, default=150, help="of the audit's 150 rows")
    parser.add_argument("--after", type=int, default=0, help="queue labels after the audit")
    options = parser.parse_args()
    table = pd.concat(pd.read_csv(f, keep_default_na=False).assign(gz_file=f.name) for f in options.files)
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            audit_once(project, rows[options.truth], rows[options.by], options, seed)
            for project, rows, seed in fresh_questions(table, Path(folder), range(options.repeats), options)
        ]
        found = [
            flips_found(project, rows[options.truth], seed)
            for project, rows, seed in fresh_questions(table, Path(folder), range(1000, 1020), options)
        ]
    rates = pd.concat(rates for rates, _ in runs)
    covered = (rates.low <= rates.truth + 1e-9) & (rates.truth <= rates.high + 1e-9)
    width, wilson_width = (rates.high - rates.low).mean(), rates.wilson.mean()
    print(f"Rates covered {covered.mean():.1%}, the worst {covered.groupby(level=[0, 1]).mean().min():.1%}")
    print(
        f"±{50 * width:.1f} points; Wilson ±{50 * wilson_width:.1f}; {1 - width / wilson_width:.0%} narrower"
    )
    print("Accuracy covered {:.1%}, ±{:.1%}".format(*np.mean([accuracy for _, accuracy in runs], axis=0)))
    print(f"Flips in the first 40: {np.mean(found):.1%}, at worst {min(found):.0%}")


if __name__ == "__main__":
    main()
