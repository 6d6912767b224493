"""How the prompts that two sides share moved between classes."""

from collections.abc import Collection

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.estimating.groups import Groups
from grayzone.labeling.row_labels import UNKNOWN, RowLabels
from grayzone.strings import counted

TIED = "(tied)"


class Moves:
    """How prompts move between classes from one side to the other.

    Each prompt counts once, under the class that most of a side's replies to it have. A prompt is known by
    its first row. A place is a class's index, or one of two more for no label and for a tie. `places` and
    `names` list those that any prompt has, and `counts` has them down for the first side and across for the
    second.
    """

    def __init__(
        self, row_labels: RowLabels, sides: Groups, prompt_of_row: Ints, waiting: Bools, tag: str = ""
    ) -> None:
        """Count the moves, of any one `tag`. `waiting` marks the rows that an audit has yet to read."""
        self.tag = tag
        self._sides, self._labels = sides, row_labels.labels[sides.rows]
        self._values = row_labels.answers.kind.values
        self._prompt_of_row = prompt_of_row[sides.rows]
        prompts, keys = np.unique(self._prompt_of_row, return_inverse=True)
        names = [*row_labels.answers.names, UNKNOWN, TIED]
        unknown, tied = len(names) - 2, len(names) - 1
        cells = (2 * keys + sides.codes) * tied + np.where(self._labels < 0, unknown, self._labels)
        votes = np.bincount(cells, minlength=2 * len(prompts) * tied).reshape(len(prompts), 2, tied)
        replies = votes.sum(axis=2)
        is_paired = replies.all(axis=1)
        votes = votes[is_paired]
        is_tie = (votes == votes.max(axis=2, keepdims=True)).sum(axis=2) > 1
        places = np.where(is_tie, tied, votes.argmax(axis=2))

        def with_any(rows: Bools) -> Bools:
            return np.asarray(np.bincount(keys, rows[sides.rows])[is_paired] > 0)

        self.places: list[int] = np.unique(places).tolist()
        self.names = [names[place] for place in self.places]
        self._prompts, self._places = prompts[is_paired], places
        self._withheld = with_any(waiting)
        self.counts: Ints = np.zeros((len(self.places), len(self.places)), dtype=np.int64)
        np.add.at(self.counts, tuple(np.searchsorted(self.places, places).T), 1)
        self.paired = len(self._prompts)
        # The prompts that moved to or from an unknown or tied label, which is no change of class.
        self._unsettled = int(((places[:, 0] != places[:, 1]) & (places >= unknown).any(axis=1)).sum())
        self.predicted = int(with_any(~row_labels.answers.read).sum())
        self.repeated = int((replies[is_paired] > 1).any(axis=1).sum())
        self.unpaired: list[int] = (replies[~is_paired] > 0).sum(axis=0).tolist()

    def crossings(self, places: Collection[int]) -> tuple[int, int]:
        """Return how many prompts left these classes, and how many entered them."""
        inside = np.isin(self._places, list(places))
        return int((inside[:, 0] & ~inside[:, 1]).sum()), int((inside[:, 1] & ~inside[:, 0]).sum())

    def prompts(self, start: Collection[int], end: Collection[int]) -> tuple[list[int], int]:
        """Return the prompts that moved from some places to others, and how many more are withheld."""
        went = np.isin(self._places[:, 0], list(start)) & np.isin(self._places[:, 1], list(end))
        return self._prompts[went & ~self._withheld].tolist(), int((went & self._withheld).sum())

    def crossing_prompts(self, places: Collection[int]) -> tuple[list[int], int]:
        """Return the prompts that left these classes, then those that entered, and how many are withheld."""
        others = set(self.places).difference(places)
        left, entered = self.prompts(places, others), self.prompts(others, places)
        return left[0] + entered[0], left[1] + entered[1]

    def shifted_prompts(self) -> tuple[list[int], int]:
        """Return the prompts whose answer fell in value, then those that rose, and how many are withheld."""
        shifts = self._shifts
        shown = [self._prompts[went & ~self._withheld].tolist() for went in (shifts < 0, shifts > 0)]
        return shown[0] + shown[1], int((self._withheld & (shifts != 0)).sum())

    def shifts(self) -> tuple[int, int]:
        """Return how many prompts' answers fell in value, and how many rose."""
        return int((self._shifts < 0).sum()), int((self._shifts > 0).sum())

    @property
    def _shifts(self) -> Floats:
        assert self._values is not None
        worth = np.append(self._values, [np.nan, np.nan])[self._places]
        return np.asarray(np.nan_to_num(worth[:, 1] - worth[:, 0]))

    def withholds(self, prompts: list[int]) -> bool:
        """Whether an audit waits for a reply to any. A prompt's cell would give its prediction away."""
        return bool(np.isin(self._prompts[self._withheld], prompts).any())

    def replies(self, prompt: int) -> list[list[int]]:
        """Return each side's rows, first those of the class that the prompt counts under."""
        own, places = self._prompt_of_row == prompt, self._places[np.searchsorted(self._prompts, prompt)]
        found = []
        for side, place in enumerate(places):
            at = np.flatnonzero(own & (self._sides.codes == side))
            found.append(self._sides.rows[at[np.argsort(self._labels[at] != place, kind="stable")]].tolist())
        return found

    @property
    def lines(self) -> list[list[str]]:
        """The counts as text, each line led by its name."""
        return [[name, *(f"{n:,}" for n in own)] for name, own in zip(self.names, self.counts, strict=True)]

    @property
    def changed(self) -> int:
        """How many prompts went from one class to another."""
        return self.paired - int(self.counts.trace()) - self._unsettled

    def describe(self, first: str, second: str) -> str:
        """Say what the table covers and rests on."""
        if not self.paired:
            return f"{first} and {second} share no prompt, so no replies can be paired."
        moved = f"gained or lost “{self.tag}”" if self.tag else "changed label"
        said = [f"Of {counted(self.paired, 'prompt')} that both answered, {self.changed:,} {moved}."]
        if self._unsettled:
            vague = " or ".join(name for name in self.names if name in (UNKNOWN, TIED))
            said.append(f"Another {self._unsettled:,} moved to or from {vague}.")
        if self.predicted:
            said.append(
                f"In {self.predicted:,} of the {self.paired:,} a label is predicted or given in bulk, and no "
                "audit corrects this table."
            )
        if self.repeated:
            said.append(
                f"Those with several replies ({self.repeated:,}) count under their most common label."
            )
        alone = [
            f"{counted(count, 'prompt')} that only {name} answered"
            for count, name in zip(self.unpaired, (first, second), strict=True)
            if count
        ]
        if alone:
            said.append(f"Left out here, but not of the rates: {' and '.join(alone)}.")
        return " ".join(said)
