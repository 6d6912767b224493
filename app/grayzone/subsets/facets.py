"""Ways to divide the rows into colored categories. Color-by, the legend and the filters all use them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.labeling.row_labels import UNKNOWN, RowLabels
from grayzone.sources.numbers import as_numbers
from grayzone.store.answers import PALETTE, Source
from grayzone.store.opinions import Opinion

GRAY = "#9AA1AB"
# Viridis, without the yellow end that vanishes on white.
_RAMP = ("#46327E", "#365C8D", "#277F8E", "#1FA187", "#5EC962", "#C2CF23")
_HEAT = ("#B7C4D3", "#8E9BD1", "#B565B0", "#E5533D", "#F59E0B")
_NO_SCORE = "(no score)"
_MOST_CATEGORIES = 3 * len(PALETTE)

LABEL, UNCERTAINTY, STATUS = "Label", "Uncertainty", "Status"
DISAGREEMENT = "Grader disagrees"
STATUSES = ("hand", "imported", "bulk", "predicted", "in between", "no label")
HAND, IMPORTED, BULK, PREDICTED, IN_BETWEEN, NO_LABEL = range(len(STATUSES))


@dataclass(frozen=True, eq=False)
class Facet:
    """`codes` (n_rows,) indexes `names` and `colors`."""

    codes: Ints
    names: list[str]
    colors: list[str]


def label_facet(row_labels: RowLabels) -> Facet:
    classes = row_labels.answers.classes
    codes = row_labels.labels.astype(np.int16)
    codes += (codes < 0) * np.int16(len(classes) + 1)
    unknown = f"({UNKNOWN})" if UNKNOWN in row_labels.answers.names else UNKNOWN
    return Facet(codes, [*row_labels.answers.names, unknown], [*(each.color for each in classes), GRAY])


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
    names = ["very sure", "sure", "leaning", "unsure", "very unsure"]
    codes = np.zeros(len(row_labels.given), dtype=np.int8)
    for edge in (0.15, 0.35, 0.55, 0.8):
        codes += row_labels.uncertainty >= edge
    return Facet(np.where(row_labels.labels < 0, len(names), codes), [*names, UNKNOWN], [*_HEAT, GRAY])


LABEL_FACETS = {LABEL: label_facet, UNCERTAINTY: uncertainty_facet, STATUS: status_facet}


def column_facet(cells: list[str]) -> Facet:
    """Ranges for a column of many numbers; otherwise its commonest values, and the rest as one."""
    counts: Counter[str] = Counter()
    # In pieces, since one long call would keep the interpreter from the window's thread.
    for start in range(0, len(cells), 10_000):
        counts.update(cells[start : start + 10_000])
    if len(counts) > len(PALETTE) and (numbers := as_numbers(cells)) is not None:
        return number_facet(numbers)
    values = sorted(value for value, _ in counts.most_common(_MOST_CATEGORIES))
    code_of = {value: code for code, value in enumerate(values)}
    codes = np.fromiter((code_of.get(cell, len(values)) for cell in cells), dtype=np.int16)
    names = [value or "(empty)" for value in values]
    return Facet(codes, [*names, "(all others)"], [*map(category_color, range(len(values))), GRAY])


def number_facet(numbers: Floats) -> Facet:
    present = np.isfinite(numbers)
    quantiles = np.linspace(0, 1, len(_RAMP) + 1)
    edges = np.unique(np.quantile(numbers[present], quantiles)) if present.any() else np.zeros(1)
    spans = list(pairwise(edges)) or [(edges[0], edges[0])]
    digits = next((n for n in range(3, 17) if len({f"{edge:.{n}g}" for edge in edges}) == len(edges)), 17)
    names = [f"{low:.{digits}g} to {high:.{digits}g}" for low, high in spans]
    colors = [_RAMP[round(at)] for at in np.linspace(0, len(_RAMP) - 1, len(spans))]
    codes = np.where(~np.isnan(numbers), np.digitize(numbers, edges[1:-1]), len(spans))
    return Facet(codes, [*names, "(empty)"], [*colors, GRAY])


def score_facet(scores: Floats) -> Facet:
    """Probabilities get fixed ranges, so that colors and filters hold still while a run fills them in."""
    if ((scores < 0) | (scores > 1)).any():
        ranges = number_facet(scores)
        return Facet(ranges.codes, [*ranges.names[:-1], _NO_SCORE], ranges.colors)
    edges = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
    codes = np.where(np.isnan(scores), len(_RAMP), np.digitize(scores, edges[1:-1]))
    return Facet(codes, [*(f"{low} to {high}" for low, high in pairwise(edges)), _NO_SCORE], [*_RAMP, GRAY])


def opinion_facet(opinion: Opinion) -> Facet:
    if not opinion.words:
        return score_facet(opinion.scores)
    codes = np.where(opinion.present, opinion.verdicts, len(opinion.words))
    return Facet(codes, [*opinion.words, _NO_SCORE], [*map(category_color, range(len(opinion.words))), GRAY])


def disagreement_facet(row_labels: RowLabels, opinions: Sequence[Opinion]) -> Facet:
    """Whether the graders give each row the class that it has: its label, or else the model's prediction."""
    said, differing = np.zeros((2, len(row_labels.labels)), dtype=np.int16)
    for opinion in opinions:
        classes = _classes_meant(opinion, row_labels)
        counts = (classes >= 0) & (row_labels.labels >= 0)
        said += counts
        differing += counts & (classes != row_labels.labels)
    codes = np.select([said == 0, differing == 0, differing < said], [3, 0, 1], 2)
    names = ["same as the label or prediction", "some graders differ", "every grader differs", "not compared"]
    return Facet(codes, names, [_HEAT[0], PALETTE[1], PALETTE[2], GRAY])


def _classes_meant(opinion: Opinion, row_labels: RowLabels) -> Ints:
    """A verdict's class by name. Failing that, the class that such a verdict or score usually goes with."""
    named, labels = opinion.classes(row_labels.answers.names), row_labels.labels
    both = opinion.present & (labels >= 0)
    if (named >= 0).any() or not both.any():
        return named
    kinds = opinion_facet(opinion).codes
    counts = np.zeros((kinds.max() + 1, len(row_labels.answers.classes)))
    np.add.at(counts, (kinds[both], labels[both]), 1)
    return np.where(opinion.present, counts.argmax(axis=1)[kinds], -1)


def category_color(position: int) -> str:
    """The palette, then paler and darker rounds of it."""
    lap, place = divmod(position, len(PALETTE))
    channels = np.array(list(bytes.fromhex(PALETTE[place][1:])))
    shaded = (channels, (channels + 255) // 2, channels * 3 // 5)[lap % 3]
    return f"#{bytes(shaded.tolist()).hex()}"
