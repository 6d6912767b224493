"""Ways to divide the rows into colored categories. Color-by, the legend and queries all use them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.row_labels import UNKNOWN, RowLabels
from grayzone.store.answers import PALETTE, Answers, Source, category_color
from grayzone.store.kinds import NO_TAG
from grayzone.store.opinions import Opinion
from grayzone.store.readings.column import Column
from grayzone.store.tags import HAS, LACKS, UNTAGGED, TagAnswers
from grayzone.strings import NO_VALUE
from grayzone.subsets.cells import whole_values
from grayzone.subsets.syntax import spelled

GRAY = "#9AA1AB"
# Viridis, without the yellow end that vanishes on white.
_RAMP = ("#46327E", "#365C8D", "#277F8E", "#1FA187", "#5EC962", "#C2CF23")
_HEAT = ("#B7C4D3", "#8E9BD1", "#B565B0", "#E5533D", "#F59E0B")
_NO_SCORE = "(no score)"
_MOST_CATEGORIES = 3 * len(PALETTE)
_MOST_MIXES = 150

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
COLUMN_PREFIX, SCORE_PREFIX, TAG_PREFIX = "column:", "score:", "tag:"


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

    def rows_in(self, categories: Bools) -> Bools:
        """Return the rows that are in any of these categories."""
        return categories.take(self.codes)

    def name_of(self, row: int) -> str:
        return str(self.names[self.codes[row]])

    def for_drawing(self) -> "Facet":
        """Return a facet with each row in one category, whose color may list several with spaces between."""
        return self

    @property
    def in_queries(self) -> Sequence[str]:
        return self.values or list(map(spelled, self.names))

    @cached_property
    def is_complete(self) -> bool:
        """Whether no row is among the rest."""
        return all(self.in_queries) or not (self.codes == self.in_queries.index("")).any()


@dataclass(frozen=True, eq=False, kw_only=True)
class TagFacet(Facet):
    """Tags, of which a row may have several, and then two categories: no tag, and nothing known.

    `members` (n_categories, n_rows) says which a row is in, and `codes` only its first. `known` has those
    members that are no guess.
    """

    members: Bools
    known: Bools

    @classmethod
    def of(
        cls, names: list[str], colors: list[str], marks: Ints, given: Ints, values: Sequence[str] = ()
    ) -> "TagFacet":
        """Make the facet of `marks` (n_rows, n_tags), of which those that are not `given` are predicted."""
        members = _members(marks)
        known = members if given is marks else _members(given)
        known[-1] = members[-1]
        codes = np.zeros(len(marks), dtype=np.int16)
        for code, rows in reversed(list(enumerate(members))):
            np.copyto(codes, code, where=rows)
        return cls(codes, names, colors, values, members=members, known=known & members)

    def counts(self, among: Bools | slice = slice(None)) -> Ints:
        rows = np.zeros(len(self.codes), dtype=bool)
        rows[among] = True
        total, known = (np.count_nonzero(each & rows, axis=1) for each in (self.members, self.known))
        return np.column_stack([known, total - known])

    def rows_in(self, categories: Bools) -> Bools:
        return np.asarray(self.members[categories].any(axis=0))

    def name_of(self, row: int) -> str:
        return ", ".join(self.names[at] for at in np.flatnonzero(self.members[:, row]))

    def for_drawing(self) -> Facet:
        """Give the commonest mixes of tags a category each. The other rows keep that of their first tag."""
        rows = np.flatnonzero(self.members.sum(axis=0, dtype=np.int16) > 1)
        weights = np.random.default_rng(0).integers(2**48, size=len(self.names))
        keys = weights @ self.members[:, rows]
        _, firsts, mix, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        common = np.argsort(-sizes, kind="stable")[:_MOST_MIXES]
        codes, code_of = self.codes.copy(), self.codes[rows[firsts]]
        code_of[common] = len(self.names) + np.arange(len(common))
        codes[rows] = code_of[mix]
        examples = rows[firsts[common]]
        colors = [" ".join(np.array(self.colors)[self.members[:, row]]) for row in examples]
        return Facet(codes, [*self.names, *map(self.name_of, examples)], [*self.colors, *colors])

    def status_of(self, categories: Bools, status: Facet) -> Facet:
        """Return how the rows came by these tags. A partly read row has some given and some predicted."""
        is_guess = self.rows_in(categories) & ~self.known[categories].any(axis=0) & (status.codes < PREDICTED)
        return replace(status, codes=np.where(is_guess, PREDICTED, status.codes))


def _members(marks: Ints) -> Bools:
    by_tag = np.ascontiguousarray(marks.T)
    has, lacks_all = by_tag == HAS, (by_tag == LACKS).all(axis=0)
    return np.vstack([has, lacks_all, ~(has.any(axis=0) | lacks_all)])


def count_in_words(known: int, predicted: int) -> str:
    """Word a count. Predictions stand apart, since a total that had them would pass for a measurement."""
    return f"{known:,} labeled, {predicted:,} predicted" if predicted else f"{known:,}"


def live_names(key: str, classes: Sequence[str]) -> tuple[str, ...]:
    """Return the categories of a facet that follows the labels."""
    labels = (*classes, f"({UNKNOWN})" if UNKNOWN in classes else UNKNOWN)
    fixed = {STATUS: STATUSES, UNCERTAINTY: _UNCERTAINTIES, DISAGREEMENT: _DISAGREEMENTS, DISPUTED: _DISPUTES}
    return labels if key == LABEL else fixed[key]


def label_facet(row_labels: RowLabels) -> Facet:
    answers = row_labels.answers
    names, colors = _names_and_colors(answers)
    if isinstance(answers, TagAnswers) and not answers.takes_notes:
        return TagFacet.of(names, colors, row_labels.marks, answers.marks)
    codes = row_labels.labels.astype(np.int16)
    codes += (codes < 0) * np.int16(len(answers.classes) + 1)
    return Facet(codes, names, colors, is_predicted=(row_labels.labels >= 0) & ~row_labels.given)


def labels_of(row_labels: RowLabels, row: int) -> list[tuple[str, str]]:
    """Return the names and colors of one row's categories in `label_facet`, which takes longer to make."""
    answers, places = row_labels.answers, [int(row_labels.labels[row])]
    names, colors = _names_and_colors(answers)
    if isinstance(answers, TagAnswers):
        places = [at for at, mark in enumerate(row_labels.marks_of(row)) if mark == HAS] or places
    return [(names[at], colors[at]) for at in places]


def _names_and_colors(answers: Answers) -> tuple[list[str], list[str]]:
    return list(live_names(LABEL, answers.names)), [*(each.color for each in answers.classes), GRAY]


def one_tag_facet(row_labels: RowLabels, tag: str) -> Facet:
    """Divide the rows by whether they have one tag."""
    own = label_facet(row_labels.of_tags(tag))
    return replace(
        own, names=[tag, f"not {tag}", own.names[-1]], colors=[own.colors[0], UNTAGGED.color, GRAY]
    )


def status_facet(row_labels: RowLabels) -> Facet:
    answers, sources = row_labels.answers, row_labels.answers.sources
    if isinstance(answers, TagAnswers):  # A row that has only some tags given has no label yet.
        sources = np.where(answers.partly_read | answers.in_bulk, answers.ledger.sources, sources)
    codes = np.full(len(row_labels.given), NO_LABEL, dtype=np.int8)
    # Later conditions win. This runs at every key, and byte arithmetic is ten times faster than np.select.
    for code, holds in (
        (PREDICTED, row_labels.labels >= 0),
        (IN_BETWEEN, row_labels.in_between),
        (BULK, sources == Source.BULK.value),
        (IMPORTED, sources == Source.IMPORTED.value),
        (HAND, sources == Source.HAND.value),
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


def column_facet(column: Column) -> Facet:
    """Return ranges for a column of many numbers or times, and else its commonest values and the rest."""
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
    shown = [*(value or NO_VALUE for value in values), "(all others)"]
    colors = [*map(category_color, range(len(values))), GRAY]
    return Facet(code_of[groups], shown, colors, [*whole_values(column, values), ""])


def range_facet(column: Column) -> Facet | None:
    """Return ranges of a column's numbers or times, or None if it holds neither."""
    if not column.holds_times:
        return number_facet(column.numbers[column.text_of_row]) if column.is_numeric else None
    if column.reading.is_list or column.doubt:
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
    return Facet(codes, [*names, NO_VALUE], [*_RAMP[: len(starts)], GRAY], _ranges(list(starts[1:])))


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
    return Facet(codes, [*names, NO_VALUE], [*colors, GRAY], _ranges(cuts))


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
    if opinion.tags:
        marks = np.column_stack([opinion.of_tag(tag).verdicts for tag in opinion.tags])
        names = [*opinion.tags, NO_TAG]
        colors = [*map(category_color, range(len(opinion.tags))), UNTAGGED.color, GRAY]
        return TagFacet.of([*names, _NO_SCORE], colors, marks, marks, [*map(spelled, names), '""'])
    codes = np.where(opinion.present, opinion.verdicts, len(opinion.words))
    colors = [*map(category_color, range(len(opinion.words))), GRAY]
    return Facet(codes, [*opinion.words, _NO_SCORE], colors, [*map(spelled, opinion.words), '""'])


def disagreement_facet(row_labels: RowLabels, opinions: Sequence[Opinion]) -> Facet:
    """Divide the rows by whether the graders give each its label, or else its predicted class."""
    said, differing = np.zeros((2, len(row_labels.labels)), dtype=np.int16)
    steps_apart = 2 if row_labels.answers.kind.averages_raters else 1
    for opinion in opinions:
        speaks, differs = np.zeros((2, len(said)), dtype=bool)
        for tag, part in row_labels.parts.items():
            own = opinion.of_tag(tag) if tag else opinion
            # A grader of the whole row says nothing of any one tag.
            classes = own.classes(part.answers.names) if tag else _classes_meant(own, part)
            counts = (classes >= 0) & (part.labels >= 0)
            speaks |= counts
            differs |= counts & (np.abs(classes - part.labels) >= steps_apart)
        said += speaks
        differing += differs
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
