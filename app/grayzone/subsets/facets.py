"""Ways to divide the rows into colored categories. Color-by, the legend and queries all use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.row_labels import UNKNOWN, RowLabels
from grayzone.store.answers import PALETTE, Source
from grayzone.store.opinions import Opinion
from grayzone.store.readings.column import Column
from grayzone.store.readings.reading import ColumnKind
from grayzone.subsets.cells import whole_values
from grayzone.subsets.syntax import spelled

GRAY = "#9AA1AB"
# Viridis, without the yellow end that vanishes on white.
_RAMP = ("#46327E", "#365C8D", "#277F8E", "#1FA187", "#5EC962", "#C2CF23")
_HEAT = ("#B7C4D3", "#8E9BD1", "#B565B0", "#E5533D", "#F59E0B")
_NO_SCORE = "(no score)"
_MOST_CATEGORIES = 3 * len(PALETTE)

LABEL, UNCERTAINTY, STATUS = "Label", "Uncertainty", "Status"
DISAGREEMENT, DISPUTED = "Grader disagrees", "Disputed"
STATUSES = ("hand", "imported", "bulk", "predicted", "in between", "no label")
HAND, IMPORTED, BULK, PREDICTED, IN_BETWEEN, NO_LABEL = range(len(STATUSES))
_DISPUTES = ("no", "yes")
_UNCERTAINTIES = ("very sure", "sure", "leaning", "unsure", "very unsure", UNKNOWN)
_DISAGREEMENTS = (
    "same as the label or prediction",
    "some graders differ",
    "every grader differs",
    "not compared",
)
# In a facet's key. They keep an input column called "Label" apart from our own facet.
COLUMN_PREFIX, SCORE_PREFIX = "column:", "score:"


@dataclass(frozen=True, eq=False)
class Facet:
    """A division of the rows into colored categories.

    `codes` (n_rows,) indexes `names` and `colors`. `values` says each category as a query does, where its
    name will not do. An empty one is all the rest. `is_predicted` marks the rows whose category is a guess.
    """

    codes: Ints
    names: list[str]
    colors: list[str]
    values: Sequence[str] = ()
    is_predicted: Bools | None = None

    def counts(self, among: Bools | slice = slice(None)) -> Ints:
        """Return (n_categories, 2): how many rows are known to be in each, and how many predicted to."""
        codes = self.codes[among]
        guessed = codes[:0] if self.is_predicted is None else codes[self.is_predicted[among]]
        total, predicted = (np.bincount(each, minlength=len(self.names)) for each in (codes, guessed))
        return np.column_stack([total - predicted, predicted])

    @property
    def in_queries(self) -> Sequence[str]:
        return self.values or list(map(spelled, self.names))

    @cached_property
    def is_complete(self) -> bool:
        """Whether no row is among the rest."""
        return all(self.in_queries) or not (self.codes == self.in_queries.index("")).any()


def count_in_words(known: int, predicted: int) -> str:
    """Word a count. Predictions stand apart, since a total that had them would pass for a measurement."""
    return f"{known:,} labeled, {predicted:,} predicted" if predicted else f"{known:,}"


def live_names(key: str, classes: Sequence[str]) -> tuple[str, ...]:
    """Return the categories of a facet that follows the labels."""
    labels = (*classes, f"({UNKNOWN})" if UNKNOWN in classes else UNKNOWN)
    fixed = {STATUS: STATUSES, UNCERTAINTY: _UNCERTAINTIES, DISAGREEMENT: _DISAGREEMENTS, DISPUTED: _DISPUTES}
    return labels if key == LABEL else fixed[key]


def label_facet(row_labels: RowLabels) -> Facet:
    classes = row_labels.answers.classes
    codes = row_labels.labels.astype(np.int16)
    codes += (codes < 0) * np.int16(len(classes) + 1)
    names = list(live_names(LABEL, row_labels.answers.names))
    colors = [*(each.color for each in classes), GRAY]
    return Facet(codes, names, colors, is_predicted=(row_labels.labels >= 0) & ~row_labels.given)


def status_facet(row_labels: RowLabels) -> Facet:
    codes = np.full(len(row_labels.given), NO_LABEL, dtype=np.int8)
    # Later conditions win. This runs at every key, and byte arithmetic is ten times faster than np.select.
    for code, holds in (
        (PREDICTED, row_labels.labels >= 0),
        (IN_BETWEEN, row_labels.in_between),
        (BULK, row_labels.answers.sources == Source.BULK.value),
        (IMPORTED, row_labels.answers.sources == Source.IMPORTED.value),
        (HAND, row_labels.answers.sources == Source.HAND.value),
    ):
        codes += holds * (code - codes)
    return Facet(codes, list(STATUSES), [*(PALETTE[at] for at in (3, 0, 4, 5, 1)), GRAY])


def uncertainty_facet(row_labels: RowLabels) -> Facet:
    codes = np.zeros(len(row_labels.given), dtype=np.int8)
    for edge in (0.15, 0.35, 0.55, 0.8):
        codes += row_labels.uncertainty >= edge
    return Facet(np.where(row_labels.labels < 0, len(_HEAT), codes), list(_UNCERTAINTIES), [*_HEAT, GRAY])


def disputed_facet(row_labels: RowLabels) -> Facet:
    return Facet(row_labels.answers.ledger.disputed.astype(np.int8), list(_DISPUTES), [_HEAT[0], PALETTE[2]])


LABEL_FACETS = {
    LABEL: label_facet,
    UNCERTAINTY: uncertainty_facet,
    STATUS: status_facet,
    DISPUTED: disputed_facet,
}


def column_facet(cells: Column | Sequence[str]) -> Facet:
    """Return ranges for a column of many numbers or times, and else its commonest values and the rest."""
    column = cells if isinstance(cells, Column) else Column.of("", cells)
    if (
        len(column.texts) > len(PALETTE)
        and (ranges := range_facet(column))
        and len(set(column.values)) > len(PALETTE)
    ):
        return ranges
    groups, names = column.groups
    common = np.sort(np.argsort(-np.bincount(groups), kind="stable")[:_MOST_CATEGORIES])
    code_of = np.full(len(names), len(common), dtype=np.int16)
    code_of[common] = np.arange(len(common))
    values = [names[at] for at in common]
    shown = [*(value or "(empty)" for value in values), "(all others)"]
    colors = [*map(category_color, range(len(values))), GRAY]
    return Facet(code_of[groups], shown, colors, [*whole_values(column, values), ""])


def range_facet(column: Column) -> Facet | None:
    """Return ranges of a column's numbers or times, or None if it holds neither."""
    if column.is_numeric:
        return number_facet(column.numbers[column.text_of_row])
    if column.kind != ColumnKind.TIME:
        return None
    times = column.times[column.text_of_row]
    known = np.sort(times[~np.isnat(times)])
    edges = known[np.arange(len(_RAMP)) * len(known) // len(_RAMP)] if len(known) else known
    # Each range starts at a whole day, or at the longest unit that still tells them apart.
    for unit in "Dms":
        if len(starts := np.unique(edges.astype(f"datetime64[{unit}]"))) > len(_RAMP) // 2:
            break
    if len(starts) < 2:
        return None
    codes = np.where(np.isnat(times), len(starts), np.searchsorted(starts[1:], times, side="right"))
    names = [f"from {start}".replace("T", " ") for start in starts]
    return Facet(codes, [*names, "(empty)"], [*_RAMP[: len(starts)], GRAY], _ranges(list(starts[1:])))


def number_facet(numbers: Floats) -> Facet:
    present = np.isfinite(numbers)
    quantiles = np.linspace(0, 1, len(_RAMP) + 1)
    edges = np.unique(np.quantile(numbers[present], quantiles)) if present.any() else np.zeros(1)
    spans = list(pairwise(edges)) or [(edges[0], edges[0])]
    digits = next((n for n in range(3, 17) if len({f"{edge:.{n}g}" for edge in edges}) == len(edges)), 17)
    names = [f"{low:.{digits}g} to {high:.{digits}g}" for low, high in spans]
    colors = [_RAMP[round(at)] for at in np.linspace(0, len(_RAMP) - 1, len(spans))]
    # As the names have them, so that a query for a range finds the very same rows.
    cuts = [float(f"{edge:.{digits}g}") for edge in edges[1:-1]]
    codes = np.where(~np.isnan(numbers), np.digitize(numbers, cuts), len(spans))
    return Facet(codes, [*names, "(empty)"], [*colors, GRAY], _ranges(cuts))


def _ranges(cuts: Sequence[object]) -> list[str]:
    said = [str(cut).removesuffix(".0") for cut in cuts]
    if not said:
        return [">=-inf", ""]
    return [f"<{said[0]}", *(f"{low}..<{high}" for low, high in pairwise(said)), f">={said[-1]}", ""]


def score_facet(scores: Floats) -> Facet:
    """Return ranges of scores. Those of probabilities are fixed, to hold still while a run fills them in."""
    if ((scores < 0) | (scores > 1)).any():
        ranges = number_facet(scores)
        return Facet(ranges.codes, [*ranges.names[:-1], _NO_SCORE], ranges.colors, ranges.values)
    edges = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
    codes = np.where(np.isnan(scores), len(_RAMP), np.digitize(scores, edges[1:-1]))
    names = [*(f"{low} to {high}" for low, high in pairwise(edges)), _NO_SCORE]
    return Facet(codes, names, [*_RAMP, GRAY], _ranges(edges[1:-1]))


def opinion_facet(opinion: Opinion) -> Facet:
    if not opinion.words:
        return score_facet(opinion.scores)
    codes = np.where(opinion.present, opinion.verdicts, len(opinion.words))
    colors = [*map(category_color, range(len(opinion.words))), GRAY]
    return Facet(codes, [*opinion.words, _NO_SCORE], colors, [*map(spelled, opinion.words), '""'])


def disagreement_facet(row_labels: RowLabels, opinions: Sequence[Opinion]) -> Facet:
    """Divide the rows by whether the graders give each its label, or else its predicted class."""
    said, differing = np.zeros((2, len(row_labels.labels)), dtype=np.int16)
    steps_apart = 2 if row_labels.answers.kind.averages_raters else 1
    for opinion in opinions:
        classes = _classes_meant(opinion, row_labels)
        counts = (classes >= 0) & (row_labels.labels >= 0)
        said += counts
        differing += counts & (np.abs(classes - row_labels.labels) >= steps_apart)
    codes = np.select([said == 0, differing == 0, differing < said], [3, 0, 1], 2)
    return Facet(codes, list(_DISAGREEMENTS), [_HEAT[0], PALETTE[1], PALETTE[2], GRAY])


def _classes_meant(opinion: Opinion, row_labels: RowLabels) -> Ints:
    """Return each verdict's class by name, or else the class that it or its score usually goes with."""
    named, labels = opinion.classes(row_labels.answers.names), row_labels.labels
    both = opinion.present & (labels >= 0)
    if (named >= 0).any() or not both.any():
        return named
    kinds = opinion_facet(opinion).codes
    counts = np.zeros((kinds.max() + 1, len(row_labels.answers.classes)))
    np.add.at(counts, (kinds[both], labels[both]), 1)
    return np.where(opinion.present, counts.argmax(axis=1)[kinds], -1)


def category_color(position: int) -> str:
    """Return a color of the palette, or past its end, a paler or darker one."""
    lap, place = divmod(position, len(PALETTE))
    channels = np.array(list(bytes.fromhex(PALETTE[place][1:])))
    shaded = (channels, (channels + 255) // 2, channels * 3 // 5)[lap % 3]
    return f"#{bytes(shaded.tolist()).hex()}"
