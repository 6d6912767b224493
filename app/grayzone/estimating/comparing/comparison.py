"""All that the Compare tab, the report and `grayzone diff` say about two groups of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from grayzone.display import View, displayed
from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import Basis
from grayzone.estimating.chart import FIGURE_COLOR, Chart, Dot
from grayzone.estimating.comparing.breakdown import Breakdown, break_down, check_breakdown, usual_breakdown
from grayzone.estimating.comparing.changes import (
    Change,
    changes_between,
    compared_labels,
    compared_measures,
    conclusion,
)
from grayzone.estimating.comparing.choices import Sides
from grayzone.estimating.comparing.gates import Gate
from grayzone.estimating.comparing.moves import Moves
from grayzone.estimating.comparing.phrases import PhraseUse, differing_phrases
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.units import POINTS
from grayzone.maps.maps import Map
from grayzone.stats.intervals import ROUNDING
from grayzone.store.kinds import Pair
from grayzone.store.question import Question
from grayzone.strings import counted


@dataclass(frozen=True)
class Line:
    """A class, the classes counted together, or the mean. `places` are the classes' indices, for `Moves`.

    For a mean, `left` and `entered` count the prompts whose answers fell and rose. Each tag has `moves` of
    its own, and other lines share theirs.
    """

    change: Change
    rates: tuple[float, float]
    places: tuple[int, ...]
    left: int
    entered: int
    moves: Moves

    @property
    def crossings(self) -> str:
        return ("{:,} out, {:,} in" if self.change.is_rate else "{:,} down, {:,} up").format(
            self.left, self.entered
        )


@displayed
@dataclass(frozen=True, eq=False)
class Comparison:
    """The second side against the first. `phrases` is None until the behavior map is finished."""

    sides: Sides
    sizes: tuple[int, int]
    subset: str
    basis: Basis
    skipped_rows: list[int]
    caveat: str
    conclusion: str
    lines: list[Line]
    breakdown: Breakdown | None
    phrases: list[PhraseUse] | None

    @property
    def corrected(self) -> bool:
        return all(line.change.corrected for line in self.lines)

    @property
    def moves(self) -> Moves:
        """How the prompts moved between classes, or for tags, in the tag that differs most."""
        return self.lines[self.largest].moves

    @property
    def noun(self) -> str:
        """What a line is about."""
        return "figure" if self.has_figure else "tag" if self.moves.tag else "class"

    @property
    def has_figure(self) -> bool:
        """Whether a mean or a win rate leads the classes' rates."""
        return not self.lines[0].change.is_rate

    @property
    def is_in_points(self) -> bool:
        """Whether all differences are in percentage points. If not, those that are say so themselves."""
        return bool(self.lines[0].change.unit.points)

    @property
    def is_sound(self) -> bool:
        """Whether the figures need no warning."""
        return self.corrected and self.basis.is_sound

    @property
    def caveat_in_full(self) -> str:
        """Which rows the figures cover, and what they rest on."""
        (first, second), sizes = self.sides.names, self.sizes
        compared = f"{first} has {counted(sizes[0], self.basis.noun)}, and {second} has {sizes[1]:,}."
        return " ".join(filter(None, [self.subset, compared, self.caveat]))

    @property
    def moves_note(self) -> str:
        return self.moves.describe(*self.sides.names)

    @property
    def phrases_note(self) -> str:
        if self.phrases is None:
            return "Phrases that one uses more show here once the behavior map is finished."
        if not self.phrases:
            return "Of the phrases that name the map’s large regions, neither uses any clearly more."
        tools = ", or runs that call the tool" * any(each.title != each.name for each in self.phrases)
        return f"The share of each one’s {self.basis.noun}s that contain the phrase{tools}."

    def gate(self, label: str, bound: float, *, above: bool) -> Gate:
        changes = {line.change.label: line.change for line in self.lines}
        if label not in changes:
            noun, nouns = ("tag", "tags") if self.moves.tag else ("class", "classes")
            which = "A bound can be on" if self.has_figure else f"The {nouns} are"
            raise GrayzoneError(f"There is no {noun} {label!r}. {which}: {', '.join(changes)}.")
        return Gate(changes[label], bound, above)

    def difference_table(self) -> pd.DataFrame:
        """Return the figures in words, with a line for each class."""
        moved = ["prompts that left", "that entered"]
        moved = ["prompts that fell or left", "that rose or entered"] if self.has_figure else moved
        difference = "difference" + " in points" * self.is_in_points
        titles = [self.noun, *self.sides.names, difference, *moved]
        cells = [
            [
                line.change.label,
                *map(line.change.unit.number, line.rates),
                line.change.words(with_unit=not self.is_in_points),
            ]
            + [f"{count:,}" if self.moves.paired else "" for count in (line.left, line.entered)]
            for line in self.lines
        ]
        return pd.DataFrame(cells, columns=titles)

    def moves_table(self) -> pd.DataFrame:
        corner = f"{self.moves.tag}: " * bool(self.moves.tag) + "{} ↓  {} →".format(*self.sides.names)
        return pd.DataFrame(self.moves.lines, columns=[corner, *self.moves.names])

    def breakdown_table(self) -> pd.DataFrame:
        """Return a line for each value of the other column, and a column for the mean or for each class."""
        if self.breakdown is None:
            return pd.DataFrame()
        shown = slice(1 if self.has_figure else None)
        cells = [
            [part.value, part.sizes_in_words, *(each.words for each in part.figures[shown])]
            for part in self.breakdown.ranked(self.largest)
        ]
        titles = [self.breakdown.column, f"{self.basis.noun}s", *(x.change.label for x in self.lines[shown])]
        return pd.DataFrame(cells, columns=titles)

    @property
    def largest(self) -> int:
        """The index of the mean, or else of the largest difference. Of two that tie, the first wins."""
        if self.has_figure:
            return 0
        # A guess ranks below every difference that is measured.
        sizes = np.array([abs(x.change.difference.estimate) + 2 * x.change.corrected for x in self.lines])
        return int(np.argmax(sizes >= sizes.max() - ROUNDING))

    def to_json(self) -> list[dict[str, Any]]:
        return [line.change.to_json() for line in self.lines]

    def chart(self, colors: Mapping[str, str]) -> Chart:
        """Chart the differences, the highest first."""
        title = " minus ".join(reversed(self.sides.names))
        if self.has_figure:
            change = self.lines[0].change
            dot = Dot(change.label, change.difference, change.corrected, FIGURE_COLOR)
            unit = "percentage points" if change.unit.points else "steps of the scale"
            return Chart(f"{title}, in {unit}", change.unit.of_differences, [dot])
        changes = sorted((line.change for line in self.lines), key=lambda each: -each.difference.estimate)
        changes = [each for each in changes if each.corrected] or changes
        dots = [Dot(x.label, x.difference, x.corrected, colors.get(x.label, "gray")) for x in changes]
        return Chart(f"{title}, in percentage points", POINTS, dots)

    def _brief(self) -> str:
        return " ".join(filter(None, [self.conclusion, str(self.subset), self.caveat]))

    def _view(self) -> View:
        return View([self.difference_table()], [self.chart({})])


def compare(
    estimator: Estimator,
    question: Question,
    shown: Map | None,
    sides: Sides,
    together: Sequence[str],
    across: str | None,
) -> Comparison:
    """Compare two sides.

    Without `across`, a column that sorts the prompts into kinds is taken, if there is one.
    """
    groups, responses, answers = estimator.sides(*sides), estimator.responses, estimator.row_labels.answers
    compared = estimator.among(groups)
    changes = changes_between(compared, groups, together)
    measures = compared_measures(answers, together)
    rates = np.hstack([compared.means(groups, each).values for each in measures]).T.tolist()
    waiting = np.isin(np.arange(len(responses)), question.audits.awaited()) & ~answers.read
    moves_of = cache(lambda labels, tag: Moves(labels, groups, responses.first_requests, waiting, tag))
    lines = []
    for change, both, (labels, own) in zip(changes, rates, compared_labels(compared, together), strict=True):
        moves = moves_of(labels, change.label if estimator.tag_estimator else "")
        places = tuple(np.flatnonzero(own).tolist()) if change.is_rate else ()
        crossings = moves.crossings(places) if change.is_rate else moves.shifts()
        lines.append(Line(change, tuple(both), places, *crossings, moves))
    caveat = compared.caveat(groups)
    if isinstance(answers.kind, Pair) and responses.models:
        caveat += " A is the file’s first side, whichever model gave it. Each model’s win rates are in Rates."
    if estimator.tag_estimator and len(changes) > 1 and any(x.is_clear and x.has_interval for x in changes):
        caveat += (
            " Each interval holds for its tag alone, so up to one tag in twenty seems to differ by chance."
        )
    across = usual_breakdown(compared, groups) if across is None else check_breakdown(across, sides.column)
    return Comparison(
        sides,
        tuple(groups.sizes.tolist()),
        str(estimator.subset),
        compared.basis,
        compared.skipped_rows,
        caveat,
        conclusion(changes, *sides.names, compared),
        lines,
        None if across is None else break_down(compared, groups, sides.names, across, together),
        None if shown is None else differing_phrases(shown, responses, groups),
    )
