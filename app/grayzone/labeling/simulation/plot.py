"""Accuracy, and macro-F1 or a scale's error, by the number of labels."""

from pathlib import Path

import pandas as pd

from grayzone.labeling.simulation.replay import BLEND, ERROR, METHODS
from grayzone.plotting import plot_to
from grayzone.store.answers import PALETTE


def plot_simulation(path: Path, results: pd.DataFrame) -> None:
    from matplotlib.ticker import PercentFormatter

    with plot_to(path, 9, 3.6, panels=2) as panels:
        second = (ERROR, "Mean absolute error") if ERROR in results else ("macro_f1", "Macro-F1")
        for axes, (figure, title) in zip(panels, [("accuracy", "Accuracy"), second], strict=True):
            for at, (method, runs) in enumerate(results.groupby("method", sort=False)):
                place = METHODS[::-1].index(str(method)) if method in METHODS else 1 + at % (len(PALETTE) - 1)
                color = PALETTE[place]
                width = 2.5 if method == BLEND else 1.2
                axes.plot(runs.budget, runs[figure], "o-", color=color, label=method, linewidth=width, ms=3)
                spread = runs[f"{figure}_min"], runs[f"{figure}_max"]
                axes.fill_between(runs.budget, *spread, color=color, alpha=0.12, linewidth=0)
            axes.set(xlabel="Labels given", title=f"{title}: mean and range over seeds")
        panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panels[1].legend(loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
