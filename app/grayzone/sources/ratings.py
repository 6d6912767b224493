"""Reading cells as ratings, and finding the scale that a column of them is on."""

import re
from collections.abc import Iterable

from grayzone.store.kinds import Scale
from grayzone.store.readings.reading import Reading, is_gap

_NUMBER = r"[-−+]?\d{1,9}(?:[.,]\d+)?(?:e[-+]?\d\d?)?"
# Words may follow, as in "4 - good". A second number may not, since "3-4" and "3 or 4" are no one step.
_RATING = re.compile(
    rf"(?P<step>{_NUMBER})(?:\s*(?:/|out of|of)\s*(?P<top>\d{{1,9}}))?(?:[\s:.)=(–—-]+[^\d+½%]*)?", re.I
)
_WORDS_FIRST = re.compile(rf"[^\d(]+\((?P<step>{_NUMBER})(?:/(?P<top>\d{{1,9}}))?\)")
_USUAL_TOPS = (2, 3, 4, 5, 7, 10, 100)


def step_of(cell: str, scale: Scale) -> int | None:
    """Return the step that a cell such as `4`, `4.0`, `4/5` or `4 - good` names, if the scale has it."""
    step, top = _rating(cell)
    return (
        step if step is not None and scale.low <= step <= scale.high and top in (None, scale.high) else None
    )


def likely_scale(cells: Iterable[str]) -> Scale | None:
    """Return a usual scale that holds all cells, if they are ratings with three or more different steps."""
    ratings = [_rating(cell) for cell in set(cells) if not is_gap(cell)]
    steps, tops = {step for step, _ in ratings if step is not None}, {top for _, top in ratings if top}
    if any(step is None for step, _ in ratings) or len(tops) > 1 or len(steps) < (1 if tops else 3):
        return None
    reach = max(map(abs, steps))
    if min(steps) < 0:
        return Scale(-reach, reach) if reach <= 10 else None
    # Ratings from 1 to 4 more likely lack a 5 than end there.
    low = min(*steps, 1)
    high = next((x for x in tops or _USUAL_TOPS if x >= reach and (x != 4 or not low or tops)), 0)
    return Scale(low, high) if low < high <= _USUAL_TOPS[-1] else None


def _rating(cell: str) -> tuple[int | None, int | None]:
    """Return a cell's whole number, and the top of the scale if it names one."""
    text = " ".join(Reading().items(cell))
    if not (found := _RATING.fullmatch(text) or _WORDS_FIRST.fullmatch(text)):
        return None, None
    number = float(found["step"].replace(",", ".").replace("−", "-"))
    return int(number) if number.is_integer() else None, int(found["top"]) if found["top"] else None
