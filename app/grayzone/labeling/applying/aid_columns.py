"""Reading graders' columns and the reference from a log."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from grayzone.arrays import Floats
from grayzone.labeling.model.comparison import compare
from grayzone.labeling.model.portable import PortableTags
from grayzone.labeling.model.scales import Scale
from grayzone.sources.grader_columns import read_opinion, read_tags
from grayzone.store.kinds import NO_TAG
from grayzone.store.opinions import Opinion
from grayzone.store.readings.column import Column
from grayzone.store.readings.numbers import Notation
from grayzone.store.readings.reading import ColumnKind, Reading


def read_column(scale: Scale, cells: Mapping[str, Sequence[str]], texts: Sequence[str]) -> tuple[Floats, int]:
    """Return the scale's readings, with NaN for a row that has none, and how many opinions are off it."""
    own = cells.get(scale.column, [""] * len(texts))
    if scale.kind == "reference":
        return scale.read(compare(texts, own)), 0
    if scale.kind == "verdicts":
        return _read_verdicts(scale, read_opinion(Column.of(scale.column, own, Reading()), scale.words))
    # The model says that these are numbers, even in a stretch of the log that is mostly errors.
    notation = Notation.of([item for cell in set(own) for item in Reading().items(cell)])
    if notation.out_of and scale.knots[-1] <= 1:
        notation = replace(notation, out_of=1, has_bare=True)
    reading = Reading(ColumnKind.NUMBER, notation=notation)
    if scale.knots == [0, 1] and (shown := Reading.of(own)).of_items == ColumnKind.BOOLEAN:
        reading = shown
    column = Column.of(scale.column, own, reading).checked()
    opinion = Opinion.of_scores(scale.column, scale.column, column.numbers[column.text_of_row])
    off_scale = (opinion.scores < scale.knots[0]) | (opinion.scores > scale.knots[-1])
    return scale.read(opinion), int(off_scale.sum())


def read_tag_columns(
    model: PortableTags, cells: Mapping[str, Sequence[str]], texts: Sequence[str]
) -> list[tuple[Floats, int]]:
    """Return what `read_column` does for each tag's scales. A column of lists is read once for all."""
    opinions: dict[str, Opinion] = {}
    others: dict[str, tuple[Floats, int]] = {}
    read = []
    for tag, scale in model.scales_by_tag:
        if scale.kind != "verdicts":
            if scale.column not in others:
                others[scale.column] = read_column(scale, cells, texts)
            read.append(others[scale.column])
            continue
        if scale.column not in opinions:
            own = cells.get(scale.column, [""] * len(texts))
            said = read_tags(Column.of(scale.column, own, Reading()), [*model.parts, NO_TAG])
            # The grader knew these tags in the project, even if this stretch of the log names none.
            opinions[scale.column] = (
                said if said.tags is None else replace(said, tags=(*said.tags, *model.parts))
            )
        read.append(_read_verdicts(scale, opinions[scale.column].of_tag(tag)))
    return read


def _read_verdicts(scale: Scale, opinion: Opinion) -> tuple[Floats, int]:
    readings = scale.read(opinion)
    return readings, int((opinion.present & np.isnan(readings[:, 0])).sum())
