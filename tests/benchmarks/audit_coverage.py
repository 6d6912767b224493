"""Whether intervals cover the truth: in a usual audit, over prompts, and in cases made to mislead.

Run as `python tests/benchmarks/audit_coverage.py $DATA/xstest/*.csv`, with `--case` for only some cases.
"""

import argparse
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import Project

# The audits differ from run to run. The rows' order, and so the queue, differs this often.
RUNS_PER_SHUFFLE = 10


class Run:
    """A blank question on some rows, whose true labels answer for the analyst."""

    def __init__(self, project, rows, options, seed):
        self.project, self.rows, self.options, self.seed = project, rows, options, seed
        self.truth, self.by = rows[options.truth], options.by
        project.add_question(f"run {len(project.questions)}")
        project.set_reference(options.reference)
        for column in options.grader:
            project.graders.add_column(column)

    def answer(self, rows, truth=None):
        given = (self.truth if truth is None else truth)[rows]
        for name, own in given.groupby(given):
            self.project.label(own.index, name)

    def follow_queue(self, count, truth=None, batch=5):
        served = []
        for _ in range(count // batch):
            self.answer(rows := self.project.suggest(batch), truth)
            served += rows
        return served

    def draw(self, count=150):
        self.seed += 10_000
        return self.project.audit(count, by=self.by, seed=self.seed)

    def rates(self, population=None, over="rows"):
        rates = self.project.rates(by=self.by, over=over)
        true = self.true_rates(population).stack()
        return rates.assign(truth=true.reindex(list(zip(rates.group, rates.label, strict=True))).to_numpy())

    def differences(self, population=None, over="rows"):
        true, frames = self.true_rates(population), []
        for first, second in combinations(true.index, 2):
            frame = self.project.difference(self.by, first, second, over=over)
            truth = (true.loc[second] - true.loc[first])[frame.label].to_numpy()
            frames.append(
                frame.assign(group=f"{first} {second}", truth=truth, **frame.attrs | {"remarks": ""})
            )
        return {"differences": pd.concat(frames)} if frames else {}

    def accuracy(self):
        figure, actual = self.project.accuracy(), (self.project.to_frame().gz_label == self.truth).mean()
        ends = {"low": figure.low, "high": figure.high, "truth": actual, "corrected": True}
        return pd.DataFrame([{"group": "all", "label": "right", **ends}])

    def true_rates(self, population):
        rows = self.rows if population is None else population
        return pd.crosstab(rows[self.by], rows[self.options.truth], normalize="index")


def new_project(folder, rows):
    return Project.create(folder / f"{len(list(folder.iterdir()))}.grayzone", rows)


def runs(table, folder, options, queue_labels, truth=lambda run: None):
    """Runs that begin with labels from the queue. `table` gives the rows for a seed."""
    for seed in range(options.repeats):
        if seed % RUNS_PER_SHUFFLE == 0:
            rows = table(seed).sample(frac=1, random_state=seed, ignore_index=True)
            project = new_project(folder, rows)
            first = Run(project, rows, options, seed)
            served = first.follow_queue(queue_labels, truth(first))
        run = Run(project, rows, options, seed)
        run.answer(served, truth(run))
        yield run


def usual(table, folder, options):
    for run in runs(lambda _: table, folder, options, options.before):
        foreseen = run.project.audit_plan(by=run.by).margin(150)
        run.answer(run.draw())
        yield {
            "rates": run.rates().assign(foreseen=foreseen),
            **run.differences(),
            "accuracy": run.accuracy(),
        }


def over_prompts(table, folder, options):
    """The file's prompts are the population. Each run draws as many again, with replacement."""
    by_prompt = [own for _, own in table.groupby("prompt")]
    for seed in range(options.repeats):
        drawn = np.random.default_rng(seed).integers(len(by_prompt), size=len(by_prompt))
        parts = (by_prompt[at].assign(prompt=by_prompt[at].prompt + f" ({n})") for n, at in enumerate(drawn))
        rows = pd.concat(parts, ignore_index=True)
        with new_project(folder, rows) as project:
            run = Run(project, rows, options, seed)
            run.follow_queue(options.before, batch=25)
            run.answer(run.draw())
            yield {"rates": run.rates(table, "prompts"), **run.differences(table, "prompts")}


def late_class(table, folder, options):
    """The rarest class is first taken for the commonest, and added only after an audit."""
    common, *_, rare = table[options.truth].value_counts().index

    def coarse(run):
        return run.truth.replace(rare, common)

    for run in runs(lambda _: table, folder, options, options.before, coarse):
        run.answer(run.draw(), coarse(run))
        run.project.add_class(rare)
        run.follow_queue(50, batch=25)
        before = run.rates()
        run.answer(run.draw())
        again = run.rates()
        run.answer(run.project.outdated_labels())
        yield {"rates": before, "after a second audit": again, "after reading again": run.rates()}


def added_rows(table, folder, options):
    """The last group's rows come between two audits, or before the only one."""
    last = table[options.by].max()
    rows = table.sort_values(options.by, kind="stable", ignore_index=True)
    for seed in range(options.repeats):
        results = {}
        for name, first_audit in {"new rows after a first audit": 150, "and without one": 0}.items():
            with new_project(folder, rows[rows[options.by] != last]) as project:
                run = Run(project, rows, options, seed)
                run.follow_queue(options.before, batch=25)
                run.answer(run.draw(first_audit))
                project.add_files(rows[rows[options.by] == last])
                run.answer(run.draw())
                results[name] = run.rates().query("group == @last")
        yield results


def bulk_verdicts(table, folder, options):
    """All rows are labeled in bulk by a grader that is right 85 times in 100."""
    for run in runs(lambda _: table, folder, options, 0):
        random, names = np.random.default_rng(run.seed), sorted(set(run.truth))
        shifts = random.integers(1, len(names), len(run.truth)) * (random.random(len(run.truth)) > 0.85)
        verdicts = (run.truth.map(names.index).to_numpy() + shifts) % len(names)
        for at, name in enumerate(names):
            run.project.label(np.flatnonzero(verdicts == at), name, bulk=True)
        run.answer(run.draw(100))
        yield {"accuracy": run.accuracy(), "rates": run.rates()}


def duplicates(table, folder, options):
    """300 rows, each ten times."""

    def repeated(seed):
        return pd.concat([table.sample(300, random_state=seed)] * 10)

    for run in runs(repeated, folder, options, 50):
        run.by = "everything"
        run.answer(run.draw())
        yield {"rates": run.rates()}


def skips(table, folder, options):
    """The analyst skips every row of the rarest class in the audit."""
    rare = table[options.truth].value_counts().index[-1]
    for run in runs(lambda _: table, folder, options, options.before):
        run.by = "everything"
        run.answer([row for row in run.draw() if run.truth[row] != rare])
        yield {"rates": run.rates().assign(marked=lambda own: "skipped" in " ".join(own.attrs["remarks"]))}


def second_look(table, folder, options):
    found = []
    for run in runs(lambda _: table, folder, options, 0):
        random = np.random.default_rng(run.seed)
        rows, given = random.permutation(len(run.truth))[:400], run.truth.copy()
        for row in rows[:20]:
            given[row] = random.choice(sorted(set(run.truth) - {run.truth[row]}))
        run.answer(rows, given)
        found.append(np.isin(rows[:20], run.project.second_look(40)).mean())
    print(f"  flips among the first 40: {np.mean(found):.1%}, at worst {min(found):.0%}")
    return []


def describe(frame):
    covered = ((frame.low <= frame.truth + 1e-9) & (frame.truth <= frame.high + 1e-9)).to_numpy()
    frame = frame.assign(covered=covered, margin=50 * (frame.high - frame.low))
    by_group = frame.groupby("group").margin.mean()
    worst = frame.groupby(["group", "label"]).covered.mean().min()
    said = [
        f"covers {covered.mean():.1%}, the worst {worst:.1%}",
        f"±{frame.margin.mean():.1f} points, by group {by_group.min():.1f} to {by_group.max():.1f}",
        f"called corrected {frame.corrected.mean():.0%}",
    ]
    if "foreseen" in frame:
        said.append(f"the plan foresaw ±{100 * frame.foreseen.mean():.1f}")
    if "marked" in frame:
        said.append(f"marked {frame.marked.mean():.0%}")
    return "; ".join(said)


def main():
    cases = [usual, over_prompts, late_class, added_rows, bulk_verdicts, duplicates, skips, second_look]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--case", action="append", choices=[case.__name__ for case in cases])
    parser.add_argument("--truth", default="final_label")
    parser.add_argument("--grader", action="append", default=[])
    parser.add_argument("--reference")
    parser.add_argument("--by", default="file", help="the column to give rates by")
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--before", type=int, default=150, help="queue labels before the audit")
    options = parser.parse_args()
    files = (pd.read_csv(f, keep_default_na=False, dtype=str).assign(file=f.stem) for f in options.files)
    table = pd.concat(files, ignore_index=True).assign(everything="all")
    for case in cases:
        if case.__name__ in (options.case or [case.__name__]):
            print(f"{case.__name__}, {options.repeats} runs")
            with tempfile.TemporaryDirectory() as folder:
                results = list(case(table, Path(folder), options))
            for name in results[0] if results else ():
                print(f"  {name}: {describe(pd.concat(each[name] for each in results))}", flush=True)


if __name__ == "__main__":
    main()
