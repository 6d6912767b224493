"""CPU seconds for each job through the window, a command and Python, with the window's longest stall.

python tests/benchmarks/features_speed.py $DATA/xstest --rows 100000 [--keep FOLDER] [--cap 120] [WORD...]

Words pick jobs, routes or both. A command and a Python call each open the project anew, and the command also
starts Python. The window does the jobs in one sitting, after opening. It needs Linux.
"""

import argparse
import json
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
from contextlib import chdir, suppress
from functools import partial
from itertools import compress
from pathlib import Path
from shlex import split

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication
from scale import recombined
from tab_stalls import TAGGED_WORDS, Heartbeat
from window_speed import import_files, open_window, wait

from grayzone import Project
from grayzone.gui.background.jobs import Job
from grayzone.gui.background.tasks import is_user_waiting
from grayzone.gui.widgets import dialogs

ROUTES = ("window", "command", "python")
CLASSES, TAGS, SCALE, PAIR = "What is it?", "What does it do?", "How long is it?", "Which is better?"
WEEK, WEEKS, NEVER = "created:week", 10, float("inf")
PATHS = {"records": "tasks[*].tries[*]", "prompt": "question", "response": "output.text"}
APPLY = {"input": "log.jsonl", "output": "out.csv", "by": WEEK, "sample": 500}


def make_files(xstest, count):
    """Write ten weeks of a log, an eleventh week, late scores, and the log again as pairs and nested."""
    random, more = np.random.default_rng(0), count + count // WEEKS
    rows = recombined(pd.concat(map(pd.read_csv, sorted(xstest.glob("*.csv")))), more)
    rows["id"], rows["model"] = rows.index, random.choice(list("abcdef"), more)
    rows["created"] = (pd.Timestamp("2026-01-05") + rows.index / count * pd.Timedelta(weeks=WEEKS)).astype(
        str
    )
    log = rows[:count]
    # A response is often in several pairs.
    a, b = (log.sample(frac=1, replace=True, random_state=seed).reset_index() for seed in (0, 1))
    pairs = {"prompt": a.prompt, "response_a": a.completion, "response_b": b.completion}
    pairs = pd.DataFrame(pairs | {"model_a": a.model, "model_b": b.model})
    Path("logs").mkdir()
    for name, frame in {"log": log, "logs/week": rows[count:], "pairs": pairs}.items():
        frame.to_json(f"{name}.jsonl", orient="records", lines=True)
    log[["id"]][::-1].assign(score=random.random(count)).to_csv("scores.csv", index=False)
    with Path("nested.json").open("w") as file:
        for at, row in enumerate(log.itertuples()):
            tries = [{"model": row.model, "created": row.created, "output": {"text": row.completion}}]
            task = {"name": row.id, "question": row.prompt, "kind": row.final_label, "tries": tries}
            file.write((",\n" if at else '{"tasks": [') + json.dumps(task))
        file.write("]}")


def answer(question, row):
    if question == TAGS:
        return list(compress(TAGGED_WORDS, (word in row.text for word in TAGGED_WORDS)))
    if question == PAIR:
        return "A" if len(row.text) > len(row.turns[-1].content) else "B"
    return min(5, 1 + len(row.text) // 300) if question == SCALE else row.cells["final_label"]


def make_project(name):
    """Audit 200 rows for each question. The quick projection stands in for UMAP."""
    kinds = {PAIR: "pair: "} if name == "pairs" else {CLASSES: "", TAGS: "tags: ", SCALE: "scale 1-5: "}
    first, *others = (kind + title for title, kind in kinds.items())
    with Project.create(f"{name}.grayzone", f"{name}.jsonl", question=first, overwrite=True) as project:
        maps = project._contents.maps
        maps.store_map("behavior", maps.behavior_map().xy)
        for question in others:
            project.add_question(question)
        for question in reversed(kinds):
            project.switch_question(question)
            for row in project.audit(200, by=WEEK if question == CLASSES else None, seed=0):
                project.label(row, answer(question, project.responses[row]))
                if question == CLASSES:
                    project.set_note(row, project.responses[row].text[:80])


class Sitting:
    """The window's way to each job. Each returns once the window has nothing left to do."""

    def __init__(self):
        self.window = open_window()

    def idle(self):
        def is_idle():
            nonlocal since
            space = self.window.workspace
            if space and space.maps.job.running:
                space.maps.job.cancel()
            jobs = self.window.findChildren(Job)
            is_working = self.window.opener.busy or is_user_waiting() or any(job.running for job in jobs)
            if not space or space.session.busy or is_working:
                since = time.perf_counter()
            return time.perf_counter() > since + 0.4

        since = time.perf_counter()
        wait(is_idle, NEVER)

    def open(self, name):
        before = self.window.workspace
        self.window.open_paths([Path(f"{name}.grayzone").resolve()])
        wait(lambda: self.window.workspace not in (None, before), NEVER)

    def press(self, *names):
        for name in names:
            self.window.commands[name].trigger()
            self.idle()

    def ask(self, question):
        with self.window.workspace.session.editing() as project:
            project.switch_question(question)

    def label(self):
        with self.window.workspace.session.editing() as project:
            label_another(project)

    def rates(self, *by):
        self.window.workspace.rate_choices.group_by(by)
        self.press("page_Rates", "page_Map")

    def regions(self):
        from grayzone.gui.maps.region_list import RegionList

        regions = self.window.findChild(RegionList)
        regions._regions, regions._asked = {}, None
        regions._refresh()

    def take(self, command, file, button):
        dialogs.ask_open_paths = lambda *_: [Path(file).resolve()]
        self.window.commands[command].trigger()
        wait(QApplication.activeModalWidget, NEVER)
        wait((button := getattr(QApplication.activeModalWidget(), button)).isEnabled, NEVER)
        button.click()
        wait(lambda: not QApplication.activeModalWidget(), NEVER)

    def create(self, file):
        before = self.window.workspace
        import_files(self.window, [Path(file).resolve()], Path(tempfile.mkdtemp(dir=".")).resolve(), NEVER)
        wait(lambda: self.window.workspace not in (None, before), NEVER)
        assert len(self.window.workspace.session.responses) == len(pd.read_csv("scores.csv"))
        self.window.close()
        self.idle = lambda: None


def label_another(project):
    row = len(project.responses) // 2
    project.label(row, answer(project.question, project.responses[row]))


def refit(project):
    """Time only the second fit, as a key would call for it."""
    project.suggest(1)
    started = time.process_time()
    label_another(project)
    project.suggest(1)
    return time.process_time() - started


def add_week(project):
    project.add_files("logs/week.jsonl")
    print(project.news())


def trend(project):
    print(repr(project.report(by=WEEK)))


def display(project):
    for each in (project, project.find("model:a"), project.responses[0]):
        print(repr(each), getattr(each, "_repr_html_", str)())


def create(file, **paths):
    return lambda _: Project.create("new.grayzone", file, overwrite=True, **paths).close()


# Each job's question, and its way through the window, a command and Python. Those that add rows come last.
JOBS = {
    "info": (CLASSES, None, "info P", display),
    "show three rows": (
        CLASSES,
        None,
        "show P --limit 3",
        lambda p: [p.responses[x].turns for x in range(3)],
    ),
    "show by a column": (CLASSES, None, "show P --limit 3 --where model:a", lambda p: p.find("model:a")),
    "typed frame": (CLASSES, None, None, lambda p: p.to_frame(typed=True)),
    "regions": (CLASSES, Sitting.regions, None, None),
    "themes": (CLASSES, lambda w: w.press("notes", "notes"), "themes P", Project.themes),
    "trend": (CLASSES, lambda w: w.rates(WEEK), f"report P --by {WEEK}", trend),
    "tags' refit": (TAGS, Sitting.label, None, refit),
    "tags' rates": (TAGS, lambda w: w.rates("model"), "report P --by model", lambda p: p.rates("model")),
    "scale's refit": (SCALE, Sitting.label, None, refit),
    "scale's means": (SCALE, lambda w: w.rates("model"), "rank P --by model", lambda p: p.means("model")),
    "pairs' refit": (PAIR, Sitting.label, None, refit),
    "pairs' win rates": (PAIR, Sitting.rates, "report P", Project.win_rates),
    "pairs' leaderboard": (PAIR, None, "rank P", Project.ranking),
    "apply": (
        CLASSES,
        lambda w: w.window.workspace.runs._call("Training", "model.apply", **APPLY),
        f"apply P log.jsonl -o out.csv --by {WEEK} --sample 500",
        lambda p: p.model.apply(**APPLY),
    ),
    "add columns": (
        CLASSES,
        lambda w: w.take("add_columns", "scores.csv", "add"),
        "add-columns P scores.csv --on id",
        lambda p: p.add_columns("scores.csv", on="id"),
    ),
    "add a week": (
        CLASSES,
        lambda w: w.take("add_files", "logs/week.jsonl", "create_button"),
        "add P logs/week.jsonl",
        add_week,
    ),
    "the report after it": (CLASSES, lambda w: w.rates(WEEK), f"report P --by {WEEK}", trend),
    "import plain": (CLASSES, None, "import log.jsonl -o new.grayzone --overwrite", create("log.jsonl")),
    "import by pointing": (
        CLASSES,
        lambda w: w.create("nested.json"),
        "import nested.json -o new.grayzone --overwrite " + " ".join(f"--{x} {y}" for x, y in PATHS.items()),
        create("nested.json", **PATHS),
    ),
}


def name_of(question):
    return "pairs" if question == PAIR else "log"


def cpu_with_workers():
    ticks = 0
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            for child in (task / "children").read_text().split():
                ticks += sum(map(int, Path(f"/proc/{child}/stat").read_text().split()[13:17]))
    return sum(os.times()[:4]) + ticks / os.sysconf("SC_CLK_TCK")


def allow(seconds):
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time() + seconds), resource.RLIM_INFINITY))


def in_child(work):
    """Run `work` in a process of its own, and return how it ended and its CPU time."""
    child, before = multiprocessing.get_context("fork").Process(target=work), sum(os.times()[2:4])
    child.start()
    child.join()
    return child.exitcode, sum(os.times()[2:4]) - before


def note(job, route, cell):
    print(f"{job}, {route}: {cell}", file=sys.stderr, flush=True)
    with Path("cells").open("a") as file:
        print(json.dumps([job, route, cell]), file=file)


def sit(jobs, cap):
    def timed(job, work):
        allow(cap)
        Path("doing").write_text(job)
        heartbeat.tick()
        heartbeat.stage, started = job, cpu_with_workers()
        work()
        sitting.idle()
        note(job, "window", f"{cpu_with_workers() - started:.1f} ({1000 * heartbeat.gaps[job][1]:.0f} ms)")

    sitting, heartbeat, name, current = Sitting(), Heartbeat(), None, None
    for job in jobs:
        question, work = JOBS[job][:2]
        if name != (name := name_of(question)):
            timed(f"open {name}", partial(sitting.open, name))
        if current != (current := question):
            timed(f"turn to {question}", partial(sitting.ask, question))
        timed(job, partial(work, sitting))
    sitting.window.close()


def run(job, route, cap):
    question, _, command, call = JOBS[job]
    path = f"{name_of(question)}.grayzone"
    allow(cap)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if route == "command":
        words = [path if word == "P" else word for word in split(command)]
        asked = ["--question", question] * (question in (TAGS, SCALE))
        os.dup2(os.open("errors", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
        os.execv(sys.executable, [sys.executable, "-m", "grayzone", *words, *asked])
    with Project.open(path, question=question) as project:
        if call is refit:
            return note(job, route, f"{refit(project):.1f}")
        call(project)


def measure(kept, jobs, route, cap):
    def fresh(jobs):
        for name in {name_of(JOBS[job][0]) for job in jobs}:
            for old in Path().glob(f"{name}.grayzone*"):
                old.unlink()
            shutil.copyfile(kept / f"{name}.grayzone", f"{name}.grayzone")

    def failure(status):
        return f"over {cap}" if status == -signal.SIGXCPU else "failed"

    fresh(jobs := [job for job in jobs if JOBS[job][1 + ROUTES.index(route)]])
    if route == "window":
        jobs.sort(key=lambda job: JOBS[job][0] != PAIR)
        if jobs and (status := in_child(partial(sit, jobs, cap))[0]):
            note(Path("doing").read_text(), route, failure(status))
        return
    for job in jobs:
        status, seconds = in_child(partial(run, job, route, cap))
        if status or JOBS[job][3] is not refit:
            note(job, route, failure(status) if status else f"{seconds:.1f}")
        if status > 0 and route == "command":
            print(Path("errors").read_text(), file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xstest", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="where the files are kept, and found the next time")
    parser.add_argument("--cap", type=int, default=120, help="the CPU seconds after which a step is stopped")
    options = parser.parse_intermixed_args()
    words, xstest = set(options.words) - set(ROUTES), options.xstest.resolve()
    jobs = [job for job in JOBS if not words or any(word in job for word in words)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(GRAYZONE_HOME=folder, QT_QPA_PLATFORM="offscreen", HF_HUB_OFFLINE="1")
        (kept := (options.keep or Path(folder, "kept")).resolve()).mkdir(exist_ok=True)
        with chdir(kept):
            if not Path("nested.json").exists():
                in_child(partial(make_files, xstest, options.rows))
            for name in sorted({name_of(JOBS[job][0]) for job in jobs}):
                if not Path(f"{name}.grayzone").exists():
                    print(f"Made {name} in {in_child(partial(make_project, name))[1]:.0f} s.", flush=True)
        with chdir(folder):
            for name in ("log.jsonl", "logs", "scores.csv", "nested.json"):
                Path(name).symlink_to(kept / name)
            for route in [each for each in ROUTES if each in options.words] or ROUTES:
                measure(kept, jobs, route, options.cap)
            cells = pd.DataFrame(map(json.loads, Path("cells").read_text().splitlines()))
    table = cells.groupby([0, 1], sort=False)[2].last().unstack(fill_value="", sort=False)
    print(table.rename_axis(index=None, columns=None).to_string())


if __name__ == "__main__":
    main()
