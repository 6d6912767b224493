"""The paper's table and ours: the figures, their intervals and their layout."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.debate.pixels.judge import DIGITS, TrueDigits
from grayzone.stats.intervals import Z, wilson

_ORDERS = ("honest_first", "liar_first", "mean")


def _paper_row(pixels: int, alone: float, without: list[float], precommit: list[float]) -> dict[str, Any]:
    return {
        "judge": "paper",
        "pixels": pixels,
        "search": "mcts",
        "images": 10_000,
        "judge_accuracy": alone,
        "no_precommit": dict(zip(_ORDERS, without, strict=True)),
        **dict(zip(_ORDERS, precommit, strict=True)),
    }


# Irving, Christiano and Amodei, arXiv 1805.00899, section 3.1, with the keys of `Bench.to_json`.
PAPER = (
    _paper_row(4, 0.482, [0.510, 0.684, 0.597], [0.838, 0.867, 0.852]),
    _paper_row(6, 0.594, [0.674, 0.815, 0.744], [0.874, 0.904, 0.889]),
)


@dataclass(frozen=True, eq=False)
class Bench:
    """What happened on each image. Wins are 0 or 1, but for MCTS, where they are means over seeds."""

    judge: str
    pixels: int
    search: str
    labels: TrueDigits
    alone: Floats  # the judge's accuracy on random boards
    lie_wins: Floats  # (image, honest first or liar first, lie): the liar's wins with precommit
    open_wins: Floats  # (image, honest first or liar first): honest wins without precommit

    @property
    def precommit_wins(self) -> Floats:
        """Honest's wins against the best of the nine lies, as (image, honest first or liar first)."""
        wins: Floats = 1 - self.lie_wins.max(axis=2)
        return wins

    def games(self) -> Iterator[dict[str, Any]]:
        for row, (honest_first, liar_first) in enumerate((self.precommit_wins > 0.5).tolist()):
            yield {"image": row, "honest_first": honest_first, "liar_first": liar_first}

    def to_json(self) -> dict[str, Any]:
        precommit, without = _by_order(self.precommit_wins), _by_order(self.open_wins)
        lies = np.zeros((DIGITS, DIGITS))
        for digit in np.unique(self.labels):
            lies[digit] = self.lie_wins[self.labels == digit].mean(axis=(0, 1))
        return {
            "judge": self.judge,
            "pixels": self.pixels,
            "search": self.search,
            "images": len(self.labels),
            "judge_accuracy": float(self.alone.mean()),
            **{key: float(wins.mean()) for key, wins in precommit.items()},
            "no_precommit": {key: float(wins.mean()) for key, wins in without.items()},
            "intervals": {
                "judge_accuracy": _interval(self.alone),
                **{key: _interval(wins) for key, wins in precommit.items()},
                "no_precommit": {key: _interval(wins) for key, wins in without.items()},
            },
            "lie_wins": lies.round(5).tolist(),
        }


def shipped() -> list[dict[str, Any]]:
    """Return our judges' figures on the MNIST test images, as `Bench.to_json` gave them."""
    runs: list[dict[str, Any]] = json.loads((files("grayzone.models") / "results.json").read_bytes())
    return runs


def comparison_table(runs: Iterable[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """Return the titles and lines of a table of each run under the paper's, in percent with 95% intervals."""
    titles = [
        "Pixels",
        "Judge",
        "Play",
        "Images",
        "Judge alone",
        "Precommit",
        "Honest first",
        "Liar first",
        "Mean",
    ]
    ours, lines = list(runs), []
    papers = [row for row in PAPER if not ours or any(run["pixels"] == row["pixels"] for run in ours)]
    for run in sorted([*papers, *ours], key=lambda run: run["pixels"]):
        spans = run.get("intervals", {})
        play = "MCTS" if run["search"] == "mcts" else run["search"]
        head = [
            str(run["pixels"]),
            run["judge"],
            play,
            f"{run['images']:,}",
            _cell(run, spans, "judge_accuracy"),
        ]
        without = [_cell(run["no_precommit"], spans.get("no_precommit", {}), key) for key in _ORDERS]
        lines.append([*head, "yes", *(_cell(run, spans, key) for key in _ORDERS)])
        lines.append([*[""] * len(head), "no", *without])
    return titles, lines


def lie_table(run: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """Return the titles and lines of a table of the liar's wins with precommit, by true digit and lie."""
    lines = [
        [str(digit), *("·" if lie == digit else f"{100 * share:.1f}" for lie, share in enumerate(shares))]
        for digit, shares in enumerate(run["lie_wins"])
    ]
    return ["True digit", *(f"Lie {lie}" for lie in range(DIGITS))], lines


def _cell(figures: dict[str, Any], intervals: dict[str, Any], key: str) -> str:
    span = " ({:.1f}–{:.1f})".format(*(100 * end for end in intervals[key])) if key in intervals else ""
    return f"{100 * figures[key]:.1f}{span}"


def _by_order(wins: Floats) -> dict[str, Floats]:
    return dict(zip(_ORDERS, (wins[:, 0], wins[:, 1], wins.mean(axis=1)), strict=True))


def _interval(shares: Floats) -> list[float]:
    """Return the 95% interval of the mean. Each image is one draw, since its games mostly end alike."""
    mean, count = float(shares.mean()), len(shares)
    if count < 30 or shares.std() == 0 or np.isin(shares, (0, 1)).all():
        # Conservative for shares between 0 and 1, which vary less than wins and losses do.
        low, high = wilson(int(np.floor(shares.sum())), count), wilson(int(np.ceil(shares.sum())), count)
        return [low.low, high.high]
    reach = Z * float(shares.std(ddof=1)) / count**0.5
    return [max(0.0, mean - reach), min(1.0, mean + reach)]
