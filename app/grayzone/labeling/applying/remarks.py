"""What a run says of its input, and which accuracy holds for it."""

import numpy as np

from grayzone.labeling.applying.applied import Applied
from grayzone.labeling.applying.model_file import ModelRecord
from grayzone.strings import counted

# By how much, beyond chance, the share of rows with a column may differ from the project's.
_TOLERANCE = 0.05
_MOST_OFF_SCALE = 0.1


def conclude(applied: Applied, model: ModelRecord) -> None:
    """Name the new LLMs, remark on what the model could not read, and state the accuracy that holds."""
    is_alike = _remark_on_aids(applied, model)
    if model.models:
        applied.new_models = {x: rows for x, rows in applied.models.most_common() if x not in model.models}
    elif applied.models:
        applied.remarks.append(
            "The predictor holds no names of LLMs, so it cannot say which values of model are new."
        )
    if applied.partly_read:
        applied.remarks.append(
            f"In {counted(applied.partly_read, 'row')} it read only the last exchange, or only the start "
            "and end of a long text, since its project had no such rows. Add some to it and label them."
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


def _remark_on_aids(applied: Applied, model: ModelRecord) -> bool:
    """Remark on graders' columns and a reference that are unlike the project's. Return whether none is."""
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
    return is_alike
