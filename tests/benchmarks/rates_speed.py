"""How long `rates()` takes after a new label, as the labels grow. It also runs on release 1.

Run as `python tests/benchmarks/rates_speed.py $DATA/xstest`.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import pandas as pd
from scale import recombined

from grayzone import Project

AUDITED = 100


def label(project, truth, rows):
    for name, own in truth[rows].groupby(truth[rows]):
        project.label(own.index.tolist(), name)


def time_rates(project, truth, count, repeats):
    """The median seconds on the clock and of CPU. Each includes the refit that a label calls for."""
    label(project, truth, list(range(count - AUDITED)))
    *first, last = project.audit(AUDITED, seed=0)
    label(project, truth, first)
    times = []
    for _ in range(repeats + 1):
        label(project, truth, [last])
        clock, cpu = time.perf_counter(), time.process_time()
        rates = project.rates()
        times.append((time.perf_counter() - clock, time.process_time() - cpu))
        project.undo()
    return *map(statistics.median, zip(*times[1:], strict=True)), rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xstest", type=Path)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--labels", type=int, nargs="+", default=[1000, 3000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    table = recombined(pd.concat(map(pd.read_csv, sorted(options.xstest.glob("*.csv")))), options.rows)
    first = None
    with tempfile.TemporaryDirectory() as folder:
        for count in options.labels:
            with Project.create(Path(folder, f"{count}.grayzone"), table) as project:
                clock, cpu, rates = time_rates(project, table.final_label, count, options.repeats)
            first = first or clock
            print(
                f"{count:,} labels: {clock:.2f} s ({cpu:.2f} s of CPU), {clock / first:.1f} times the first"
            )
            print(rates[["label", "rate", "low", "high"]].to_string(index=False, float_format="%.4f"))


if __name__ == "__main__":
    main()
