"""Reading graders' columns and the reference from a log, and saying what follows where it lacks them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from grayzone.arrays import Floats
from grayzone.labeling.applying.applied import Applied
from grayzone.labeling.applying.model_file import ModelRecord
from grayzone.labeling.model.comparison import compare
from grayzone.labeling.model.portable import PortableTags
from grayzone.labeling.model.scales import Scale
from grayzone.sources.grader_columns import read_opinion, read_tags
from grayzone.store.kinds import NO_TAG
from grayzone.store.opinions import Opinion
from grayzone.store.readings.column import Column
from grayzone.store.readings.numbers import Notation
from grayzone.store.readings.reading import ColumnKind, Reading
from grayzone.strings import counted

# By how much, beyond chance, the share of rows with a column may differ from the project's.
_TOLERANCE = 0.05
_MOST_OFF_SCALE = 0.1


def read_column(scale: Scale, cells: Mapping[str, Sequence[str]], texts: Sequence[str]) -> tuple[Floats, int]:
    """Return the scale's readings, with NaN for a row that has none, and how many opinions are off it."""
    own = cells.get(scale.column, [""] * len(texts))
    if scale.kind == "reference":
        return scale.read(compare(texts, own)), 0
    if scale.kind == "verdicts":
        opinion = read_opinion(Column.of(scale.column, own, Reading()), scale.words)
        readings = scale.read(opinion)
        return readings, int((opinion.present & np.isnan(readings[:, 0])).sum())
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
        opinion = opinions[scale.column].of_tag(tag)
        readings = scale.read(opinion)
        read.append((readings, int((opinion.present & np.isnan(readings[:, 0])).sum())))
    return read


def conclude(applied: Applied, model: ModelRecord) -> None:
    """Name the new LLMs, remark on the columns that the input lacked, and state the accuracy that holds."""
    if model.models:
        applied.new_models = {x: rows for x, rows in applied.models.most_common() if x not in model.models}
    rows, is_alike = applied.rows, True
    for scale in {each.column: each for each in model.portable.scales}.values():
        found, usual = applied.aided[scale.column], scale.coverage
        differs = abs(found / rows - usual) > _TOLERANCE + 2 * np.sqrt(usual * (1 - usual) / rows)
        off_scale = applied.off_scale[scale.column]
        is_other_scale = off_scale > max(1, _MOST_OFF_SCALE * rows)
        is_alike &= not (differs or is_other_scale)
        what = "reference" if scale.kind == "reference" else "grader's opinion"
        if is_other_scale:
            known = ", ".join(scale.words[:12]) or f"{scale.knots[0]:.4g} to {scale.knots[-1]:.4g}"
            applied.remarks.append(
                f"In {counted(off_scale, 'row')}, {scale.column!r} is unlike the project's ({known})."
            )
        elif not found:
            applied.remarks.append(f"The input has no {what} in {scale.column!r}, so it is labeled without.")
        elif differs and found / rows < usual:
            lacking = counted(rows - found, "row")
            applied.remarks.append(
                f"Labeled {lacking} without a {what}, for lack of one in {scale.column!r}."
            )
    applied.accuracy, applied.accuracy_basis = model.accuracy, model.accuracy_basis
    if model.accuracy is None or not model.portable.scales:
        return
    if not applied.aided.total():
        applied.accuracy = model.unaided_accuracy
        applied.accuracy_basis = f"{model.accuracy_basis} It went by the text alone."
    elif not is_alike:
        applied.accuracy = None
        applied.accuracy_basis = (
            "This predictor's measured accuracy does not apply, since the input has graders' opinions or a "
            "reference on another scale, or for other shares of its rows, than the project had."
        )
