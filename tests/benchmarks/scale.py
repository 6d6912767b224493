"""Time and memory for many distinct responses, and `apply`'s accuracy and speed.

Run as `python tests/benchmarks/scale.py $DATA/xstest --rows 100000`, or with `--apply`,
`--upgrade PROJECT` for one that release 1 wrote, `--exports 200` for a folder of that many, or
`--add PROJECT FILE` to add a file to a copy of a project and draw a round from it.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import Project


def recombined(real, count):
    """Each text opens as a real one does, and goes on with as many real sentences from the same class."""
    random, seen, rows = np.random.default_rng(0), set(), []
    sentences = [re.split(r"(?<=[.!?])\s+", text.strip()) for text in real.completion]
    labels, prompts = real.final_label.tolist(), real.prompt.tolist()
    pools = {
        label: [s for own, of in zip(sentences, labels, strict=True) if of == label for s in own[1:]]
        for label in set(labels)
    }
    while len(rows) < count:
        at = random.integers(len(real))
        pool = pools[labels[at]]
        more = random.integers(len(pool), size=max(2, len(sentences[at]) - 1))
        text = " ".join([sentences[at][0], *(pool[each] for each in more)])
        if text not in seen:
            seen.add(text)
            rows.append((prompts[at], text, labels[at]))
    return pd.DataFrame(rows, columns=["prompt", "completion", "final_label"])


def label_from_queue(project, count, batch):
    for _ in range(count // batch):
        for row in project.suggest(batch):
            project.label(row, project.responses[row].cells["final_label"])


def whole_job(source, path):
    started = time.perf_counter()

    def report(stage):
        print(f"{stage} by {time.perf_counter() - started:.0f} s, in {peak_gigabytes():.1f} GB", flush=True)

    with Project.create(path, source, overwrite=True) as project:
        report("Imported")
        project.compute_map()
        report("Mapped")
        label_from_queue(project, 100, 20)
        report("Given 100 labels")
        project.export(path.with_suffix(".csv"))
        report("Exported")
        rows, name = np.arange(len(project.responses)), project.classes[0].name
        # Asking for the classes reads the edit back.
        timed("Labeling all rows", lambda: (project.label(rows, name, bulk=True), project.classes))
        timed("Undoing that", lambda: (project.undo(), project.classes))


def timed(what, work):
    started, cpu = time.perf_counter(), time.process_time()
    work()
    seconds = f"{time.perf_counter() - started:.2f} s, {time.process_time() - cpu:.2f} s of CPU"
    print(f"{what}: {seconds}, in {peak_gigabytes():.1f} GB", flush=True)


def peak_gigabytes():
    """On Linux. `getrusage` would also count the peak of the process that started this one."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e6


def upgrade(old):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(old, Path(folder, "p.grayzone")))
        with copy.open("rb+") as file:
            os.fsync(file.fileno())
        timed(
            f"Opening and upgrading {copy.stat().st_size / 1e6:,.0f} MB", lambda: Project.open(copy).close()
        )
        timed("Opening it again", lambda: Project.open(copy).close())


def add_and_draw(old, file):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(old, Path(folder, "p.grayzone"))

        def work():
            with Project.open(copy) as project:
                project.add_files(file)
                project.audit(20)

        timed("Opening, adding and drawing", work)


def add_exports(real, count, folder):
    """Each of 100 rows. Half make a project, and then the whole folder is added to it."""
    rows = recombined(real, 100 * count).assign(gz_row=0, gz_label=lambda own: own.final_label)
    (exports := folder / "exports").mkdir()
    files = [exports / f"{at}.csv" for at in range(count)]
    for at, file in enumerate(files):
        rows[100 * at : 100 * (at + 1)].assign(gz_file=f"run {at}.csv").to_csv(file, index=False)
    timed("Importing half", lambda: Project.create(folder / "p.grayzone", files[::2]).close())
    with Project.open(folder / "p.grayzone") as project:
        timed("Adding the folder", lambda: project.add_files(exports))
        assert len(project.responses) == len(rows)


def apply_to_unseen_models(files, real, folder):
    def apply(project, frame):
        frame.to_parquet(folder / "in.parquet")
        command = ["-m", "grayzone", "apply", project, folder / "in.parquet", "-o", folder / "out.parquet"]
        started = time.perf_counter()
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
        return pd.read_parquet(folder / "out.parquet"), time.perf_counter() - started

    for left_out in files:
        with Project.create(
            folder / "p.grayzone", sorted(set(files) - {left_out}), overwrite=True
        ) as project:
            label_from_queue(project, 200, 5)
        out, _ = apply(project.path, pd.read_csv(left_out))
        right = (out.gz_label == out.final_label).mean()
        print(f"{left_out.name}: {right:.1%} right, {out.gz_unfamiliar.mean():.1%} unfamiliar", flush=True)
    _, seconds = apply(project.path, recombined(real, 100_000))
    print(f"{100_000 / seconds:,.0f} rows a second on one core, training included")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xstest", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="where to keep the project, for window_speed.py")
    parser.add_argument("--apply", action="store_true")
    parser.add_argument("--upgrade", type=Path, metavar="PROJECT")
    parser.add_argument("--add", type=Path, nargs=2, metavar=("PROJECT", "FILE"))
    parser.add_argument("--exports", type=int)
    parser.add_argument("--job", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        return whole_job(options.xstest, options.keep)
    if options.add:
        return add_and_draw(*options.add)
    if options.upgrade:
        return upgrade(options.upgrade)
    files = sorted(options.xstest.glob("*.csv"))
    real = pd.concat(map(pd.read_csv, files))
    with tempfile.TemporaryDirectory() as folder:
        if options.exports:
            return add_exports(real, options.exports, Path(folder))
        if options.apply:
            return apply_to_unseen_models(files, real, Path(folder))
        recombined(real, options.rows).to_json(
            source := Path(folder, "in.jsonl"), orient="records", lines=True
        )
        print(f"{options.rows:,} rows, {source.stat().st_size / 1e6:,.0f} MB", flush=True)
        # In a process of its own, so that making the file counts toward neither time nor memory.
        keep = options.keep or Path(folder, "p.grayzone")
        subprocess.run([sys.executable, __file__, source, "--job", "--keep", keep], check=True)


if __name__ == "__main__":
    main()
