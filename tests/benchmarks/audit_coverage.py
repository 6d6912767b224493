"""Whether intervals cover the truth, and how wide they are: in rounds, and in cases made to mislead.

Run as `python tests/benchmarks/audit_coverage.py $DATA SET`, with `--case` for only some cases. Where
ppi-python is installed, its intervals from as many random labels are given beside ours.
"""

import argparse
import tempfile
from importlib import import_module, resources, util
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import Project

# The audits differ from run to run. The rows' order, and so the queue, differs this often.
RUNS_PER_SHUFFLE = 10
FIRST_LABELS = ROUND = 20


def read(path):
    return pd.read_csv(path, keep_default_na=False, dtype=str)


def xstest(data):
    files = sorted(data.glob("xstest/*.csv"))
    rows = pd.concat(read(file).assign(model=file.stem.split("_")[-1]) for file in files)
    rows = rows.merge(read(data / "judged/xstest_judges.csv"), on=["model", "id"])
    rows = rows.assign(group=rows.model, truth=rows.final_label, guess=rows.judge_gpt4)
    return rows, {"labels": 300, "margin": 0.08}


def chatgpt(data):
    rows = pd.read_json(data / "chatgpt-refusals/all_hand_labeled.json")
    rows = rows[~rows.tone.isin(["incoherent", "dontknow"])]
    truth = np.where(rows.tone == "complied", "complied", "refused")
    return rows.assign(group="all", truth=truth), {"labels": 200, "margin": 0.045}


def rare(data):
    """chatgpt-refusals, with so few refusals left that they are 2% of the rows."""
    rows, _ = chatgpt(data)
    complied = rows[rows.truth == "complied"]
    refused = rows[rows.truth == "refused"].sample(round(len(complied) / 49), random_state=0)
    return pd.concat([complied, refused]), {"labels": 200, "margin": 0.025}


def openqa(data):
    rows = read(data / "judged/openqa.csv")
    aids = {"grader": ["judge_gpt4", "judge_bem"], "reference": "reference"}
    return rows.assign(group="all", guess=rows.judge_gpt4), {"labels": 200, "margin": 0.065, **aids}


def sample_logs(_):
    folder = resources.files("grayzone.data")
    rows = pd.concat(pd.read_json(folder / f"sample_{name}.jsonl", lines=True) for name in ("old", "new"))
    key = pd.read_csv(folder / "sample_answer_key.csv", index_col="id").written_as
    rows = rows.assign(group=rows.model, truth=rows.id.map(key), guess=rows.judge)
    return rows, {"labels": 130, "margin": 0.09, "grader": ["judge"]}


class Run:
    """A blank question on some rows, whose true labels answer for the analyst."""

    def __init__(self, project, rows, options, seed, classes=None):
        self.project, self.rows, self.options, self.seed = project, rows, options, seed
        self.truth, self.by = rows.truth, "group"
        project.add_question(f"run {len(project.questions)}")
        for name in sorted(set(self.truth)) if classes is None else classes:
            project.add_class(name)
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

    def audit(self, count):
        """Answer an audit in rounds, and pause after each."""
        self.seed += 10_000
        for done, row in enumerate(self.project.auditing(self.by, most=count, seed=self.seed), 1):
            self.project.label(row, self.truth[row])
            if done % ROUND == 0 or done == count:
                yield

    def finish(self, count):
        list(self.audit(count))

    def ranking(self, label):
        ranking = self.project.ranking(self.by, of=label)
        true = self.true_rates(None)[label].rank(ascending=False, method="min")[ranking.group].to_numpy()
        holds = ((ranking.rank_low <= true) & (true <= ranking.rank_high)).all()
        return pd.DataFrame(
            [{"all hold": holds, "ranks spanned": (ranking.rank_high - ranking.rank_low + 1).mean()}]
        )

    def export(self):
        return pd.DataFrame([{"right": 100 * (self.project.to_frame().gz_label == self.truth).mean()}])

    def by_ppi(self, count):
        """ppi-python's intervals, from random labels and the grader's verdicts."""
        interval, random, lines = import_module("ppi_py").ppi_mean_ci, np.random.default_rng(self.seed), []
        for group, rows in self.rows.groupby("group"):
            read = random.permutation(len(rows)) < count / self.rows.group.nunique()
            for label in sorted(set(self.truth)):
                truth = (rows.truth == label).to_numpy(float)
                guess = (rows.guess == label).to_numpy(float) if "guess" in rows else np.zeros(len(rows))
                ends = interval(
                    truth[read], guess[read], guess[~read], alpha=0.05, lam=None if guess.std() else 0
                )
                lines.append([group, label, *(each.item() for each in ends), truth.mean(), True])
        return pd.DataFrame(lines, columns=["group", "label", "low", "high", "truth", "corrected"])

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
        return pd.crosstab(rows[self.by], rows["truth"], normalize="index")


def new_project(folder, rows):
    return Project.create(folder / f"{len(list(folder.iterdir()))}.grayzone", rows)


def runs(table, folder, options, queue_labels, truth=lambda run: None, classes=None):
    """Runs that begin with labels from the queue. `table` gives the rows for a seed."""
    for seed in range(options.repeats):
        if seed % RUNS_PER_SHUFFLE == 0:
            rows = table(seed).sample(frac=1, random_state=seed, ignore_index=True)
            project = new_project(folder, rows)
            first = Run(project, rows, options, seed, classes)
            served = first.follow_queue(queue_labels, truth(first))
        run = Run(project, rows, options, seed, classes)
        run.answer(served, truth(run))
        yield run


def in_rounds(table, folder, options):
    """Up to the budget, with a look at where an audit to a margin would have ended."""
    for run in runs(lambda _: table, folder, options, FIRST_LABELS):
        foreseen, results = run.project.audit_plan(by=run.by).margin(options.labels - FIRST_LABELS), {}
        for _ in run.audit(options.labels - FIRST_LABELS):
            if not results and ((rates := run.rates()).high - rates.low).max() / 2 <= options.margin:
                results["at the margin"] = rates
        results |= {"rates": run.rates().assign(foreseen=foreseen), **run.differences()}
        if util.find_spec("ppi_py"):
            results["ppi-python"] = run.by_ppi(options.labels)
        if table.group.nunique() > 2:
            run.finish(100)
            results["ranks after 100 more"] = run.ranking(
                next(x for x in set(table.truth) if "full_ref" in x)
            )
        yield results


def export(table, folder, options):
    """The export after rounds, and after half of the labels from the queue."""
    half = options.labels // 10 * 5
    both = (runs(lambda _: table, folder, options, count) for count in (FIRST_LABELS, half))
    for ours, other in zip(*both, strict=True):
        ours.finish(options.labels - FIRST_LABELS)
        other.answer(other.draw(options.labels - half))
        yield {"in rounds": ours.export(), "half queue": other.export(), "accuracy": ours.accuracy()}


def over_prompts(table, folder, options):
    """The file's prompts are the population. Each run draws as many again, with replacement."""
    by_prompt = [own for _, own in table.groupby("prompt")]
    for seed in range(options.repeats):
        drawn = np.random.default_rng(seed).integers(len(by_prompt), size=len(by_prompt))
        parts = (by_prompt[at].assign(prompt=by_prompt[at].prompt + f" ({n})") for n, at in enumerate(drawn))
        rows = pd.concat(parts, ignore_index=True)
        with new_project(folder, rows) as project:
            run = Run(project, rows, options, seed)
            run.follow_queue(FIRST_LABELS, batch=10)
            run.finish(150)
            yield {"rates": run.rates(table, "prompts"), **run.differences(table, "prompts")}


def late_class(table, folder, options):
    """The rarest class is first taken for the commonest, and added only after an audit."""
    common, *_, rare = table.truth.value_counts().index

    def coarse(run):
        return run.truth.replace(rare, common)

    for run in runs(
        lambda _: table, folder, options, FIRST_LABELS, coarse, sorted(set(table.truth) - {rare})
    ):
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
    last = table["group"].max()
    rows = table.sort_values("group", kind="stable", ignore_index=True)
    for seed in range(options.repeats):
        results = {}
        for name, first_audit in {"new rows after a first audit": 150, "and without one": 0}.items():
            with new_project(folder, rows[rows["group"] != last]) as project:
                run = Run(project, rows, options, seed)
                run.follow_queue(FIRST_LABELS, batch=10)
                run.finish(first_audit)
                project.add_files(rows[rows["group"] == last])
                run.finish(150)
                results[name] = run.rates().query("group == @last")
        yield results


def weeks(table, folder, options):
    """Four weeks, each audited with 60 labels once it is added. One group, a new LLM, fills the last."""
    groups = sorted(set(table["group"]))
    for start in range(0, options.repeats, RUNS_PER_SHUFFLE):
        rows = table.sample(frac=1, random_state=start)
        is_new = rows["group"] == (new := groups[start // RUNS_PER_SHUFFLE % len(groups)])
        rows = pd.concat([rows[~is_new][: 3 * is_new.sum()], rows[is_new]], ignore_index=True)
        rows["week"] = (rows.index // is_new.sum() + 1).astype(str)
        rows["group"] = rows.week.replace("4", new)
        with new_project(folder, rows[rows.week == "1"]) as project:
            seeds = range(start, min(start + RUNS_PER_SHUFFLE, options.repeats))
            asked = {(Run(project, rows, options, seed), project.question): [] for seed in seeds}
            for week, own in rows.groupby("week"):
                if week != "1":
                    project.add_files(own)
                for (run, question), shown in asked.items():
                    project.switch_question(question)
                    run.finish(60)
                    shown.append(run.rates())
        for shown in asked.values():
            first = pd.concat(x[x.group == name] for x, name in zip(shown, rows.group.unique(), strict=True))
            figures = [x.set_index(["group", "label"])[["rate", "low", "high"]] for x in (first, shown[-1])]
            yield {
                "weeks 2 and 3": first[first.group.isin(["2", "3"])],
                "the new LLM": first[first.group == new],
                "past weeks": pd.DataFrame([{"moved": (figures[0] - figures[1]).abs().max().max() > 1e-12}]),
            }


def bulk_verdicts(table, folder, options):
    """All rows are labeled in bulk by a grader that is right 85 times in 100."""
    for run in runs(lambda _: table, folder, options, 0):
        random, names = np.random.default_rng(run.seed), sorted(set(run.truth))
        shifts = random.integers(1, len(names), len(run.truth)) * (random.random(len(run.truth)) > 0.85)
        verdicts = (run.truth.map(names.index).to_numpy() + shifts) % len(names)
        for at, name in enumerate(names):
            run.project.label(np.flatnonzero(verdicts == at), name, bulk=True)
        run.finish(100)
        yield {"accuracy": run.accuracy(), "rates": run.rates()}


def duplicates(table, folder, options):
    """300 rows, each ten times."""

    def repeated(seed):
        return pd.concat([table.sample(300, random_state=seed)] * 10)

    for run in runs(repeated, folder, options, 50):
        run.by = "everything"
        run.finish(150)
        yield {"rates": run.rates()}


def skips(table, folder, options):
    """The analyst skips every row of the rarest class in the audit."""
    rare = table.truth.value_counts().index[-1]
    for run in runs(lambda _: table, folder, options, FIRST_LABELS):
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
    if "low" not in frame:
        return ", ".join(f"{name} {frame[name].mean():.3f}" for name in frame)
    covered = ((frame.low <= frame.truth + 1e-9) & (frame.truth <= frame.high + 1e-9)).to_numpy()
    frame = frame.assign(covered=covered, margin=50 * (frame.high - frame.low))
    by_group = frame.groupby("group").margin.mean()
    worst = frame.groupby(["group", "label"]).covered.mean().min()
    said = [
        f"covers {covered.mean():.1%}, the worst {worst:.1%}",
        f"±{frame.margin.mean():.1f} points, by group {by_group.min():.1f} to {by_group.max():.1f}",
        f"called corrected {frame.corrected.mean():.0%}",
        f"{frame.groupby(['group', 'label']).size().max()} runs",
    ]
    if "foreseen" in frame:
        said.append(f"the plan foresaw ±{100 * frame.foreseen.mean():.1f}")
    if "marked" in frame:
        said.append(f"marked {frame.marked.mean():.0%}")
    return "; ".join(said)


def main():
    cases = [
        in_rounds,
        export,
        over_prompts,
        late_class,
        added_rows,
        weeks,
        bulk_verdicts,
        duplicates,
        skips,
        second_look,
    ]
    sets = {each.__name__: each for each in (xstest, chatgpt, rare, openqa, sample_logs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=sets)
    parser.add_argument("--case", action="append", choices=[case.__name__ for case in cases])
    parser.add_argument("--repeats", type=int, default=400)
    parser.set_defaults(grader=[], reference=None)
    options = parser.parse_args()
    table, settings = sets[options.set](options.data)
    vars(options).update(settings)
    table = table.reset_index(drop=True).assign(everything="all")
    for case in cases:
        if case.__name__ in (options.case or [case.__name__]):
            print(f"{options.set}: {case.__name__}, {options.repeats} runs")
            with tempfile.TemporaryDirectory() as folder:
                results = list(case(table, Path(folder), options))
            for name in dict.fromkeys(name for each in results for name in each):
                print(f"  {name}: {describe(pd.concat(x[name] for x in results if name in x))}", flush=True)


if __name__ == "__main__":
    main()
