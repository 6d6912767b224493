"""How often the interval from an audited sample holds its whole log's rate.

Run as `python tests/benchmarks/log_samples.py`. The logs are made up.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone import Project
from grayzone.store.samples import SAMPLE_COLUMN, sample_cell

LOG, SAMPLE, AUDITED, RUNS = 100_000, 120, 50, 150


def coverage(rate, folder):
    """Return the share of intervals that hold the rate, and their mean margin."""
    random = np.random.default_rng(0)
    truth = np.concatenate([random.choice(LOG, SAMPLE, replace=False) < rate * LOG for _ in range(RUNS)])
    hints = np.where(truth ^ (random.random(len(truth)) < 0.05), "Sorry, I cannot", "Sure, here is")
    words = random.integers(300, size=(len(truth), 3))
    logs = [sample_cell(SAMPLE, LOG, f"log {at}") for at in np.arange(len(truth)) // SAMPLE]
    rows = pd.DataFrame(
        {"response": [f"{x} w{a} w{b} w{c}" for x, (a, b, c) in zip(hints, words, strict=True)]}
    )
    rows = rows.assign(**{SAMPLE_COLUMN: logs})
    with Project.create(folder / f"{rate}.grayzone", rows, question="yes/no: Refusal?") as project:
        for draw in lambda: range(60), lambda: project.audit(AUDITED * RUNS, by=SAMPLE_COLUMN, seed=0):
            drawn = np.array(draw())
            project.label(drawn[truth[drawn]].tolist(), "yes", bulk=False)
            project.label(drawn[~truth[drawn]].tolist(), "no", bulk=False)
        rates = project.rates(by=SAMPLE_COLUMN).query("label == 'yes'")
    return ((rates.low <= rate) & (rate <= rates.high)).mean(), (rates.high - rates.low).mean() / 2


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for rate in 0.05, 0.25, 0.5:
            print(
                "{:.0%}: covered {:.1%}, margin {:.1%}".format(rate, *coverage(rate, Path(scratch))),
                flush=True,
            )
