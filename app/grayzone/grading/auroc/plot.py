"""ROC curves, overlaid."""

from collections.abc import Sequence
from pathlib import Path

from grayzone.grading.auroc.results import ALL, GraderResult
from grayzone.plotting import plot_to
from grayzone.store.answers import PALETTE

_DASHES = ("-", "--", ":", "-.")
_MOST_CURVES = len(PALETTE) * len(_DASHES)


def plot_roc(path: Path, results: Sequence[GraderResult], truth: str, places: Sequence[int] = ()) -> None:
    """Save the curves as a picture.

    `places` gives each result's place in the palette, so that a curve keeps its color on screen.
    """
    drawn = [(at, r) for at, r in zip(places or range(len(results)), results, strict=True) if r.curve]
    title = truth[:80]
    if len(drawn) > _MOST_CURVES:
        title += f" (the first {_MOST_CURVES} of {len(drawn)})"
    drawn = drawn[:_MOST_CURVES]
    labels = [
        f"{r.scored.name[:60]}{'' if r.group == ALL else f', {r.group[:30]}'}: {r.auroc:.3f}"
        for _, r in drawn
    ]
    width = 5.8 + 0.07 * max(map(len, labels), default=0)
    with plot_to(path, width, max(4.8, 0.2 * len(drawn) + 1)) as (axes,):
        axes.plot([0, 1], [0, 1], color="#9AA1AB", linewidth=0.8, linestyle="--")
        lines = []
        for at, result in drawn:
            assert result.curve is not None
            lap, place = divmod(at % _MOST_CURVES, len(PALETTE))
            rates = result.curve.false_rate, result.curve.true_rate
            lines += axes.plot(*rates, color=PALETTE[place], linestyle=_DASHES[lap])
        axes.set(xlabel="False positive rate", ylabel="True positive rate", title=title)
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        if lines:
            axes.legend(lines, labels, title="AUROC (95% interval)", loc="upper left", bbox_to_anchor=(1, 1))
