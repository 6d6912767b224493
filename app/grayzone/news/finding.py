"""The one result that says what is new. Its cost follows the new rows, and not the project."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from grayzone.arrays import Ints, fixed_sample
from grayzone.display import displayed
from grayzone.news.growth import Growth, growths
from grayzone.news.unread import Unread, unread_by
from grayzone.news.values import NewValue, new_values
from grayzone.store.imports import imports_of
from grayzone.store.readings.column import Column
from grayzone.store.response import Response
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.scores import Grader, Scores
from grayzone.strings import counted

# New rows are compared with the last few additions, or else a change would be news for months.
_ADDITIONS_BEFORE, _FEWEST_BEFORE, _MOST_READ_BEFORE = 4, 2000, 5000
_TIMES_READ = 200


@displayed
@dataclass(frozen=True)
class News:
    """What sets `rows`, which came from `files`, apart from those before them."""

    rows: range
    noun: str
    files: list[str]
    values: list[NewValue] = field(default_factory=list)
    stock_replies: list[Growth] = field(default_factory=list)
    regions: list[Growth] = field(default_factory=list)
    graders: list[Unread] = field(default_factory=list)
    trend_by: str = FILE_COLUMN
    """The grouping that shows the new rows beside earlier ones: a period, or else the file."""

    @property
    def findings(self) -> list[NewValue | Growth]:
        """All that was found. Each has its `rows`, and is a sentence as text."""
        return [*self.values, *self.stock_replies, *self.regions]

    @property
    def headline(self) -> str:
        if not self.rows:
            return "Nothing is new."
        whence = self.files[0] if len(self.files) == 1 else counted(len(self.files), "file")
        calm = " No value, stock reply or region stands out." * bool(self.rows.start and not self.findings)
        return f"{counted(len(self.rows), f'new {self.noun}')}, from {whence}.{calm}"

    def __str__(self) -> str:
        return "\n".join([self.headline, *map(str, [*self.findings, *self.graders])])

    def to_json(self) -> dict[str, Any]:
        def records(found: Sequence[Any]) -> list[dict[str, Any]]:
            return [{name: x for name, x in asdict(each).items() if name != "rows"} for each in found]

        lists = {
            name: records(getattr(self, name)) for name in ("values", "stock_replies", "regions", "graders")
        }
        return {"added": len(self.rows), "first_row": self.rows.start, "files": self.files, **lists}


def find_news(
    responses: Responses, scores: Scores, since: int, graders: Sequence[Grader], informing: Collection[int]
) -> News:
    rows = range(min(since, len(responses)), len(responses))
    files = [responses.files[key].name for key in np.unique(responses.file_of_row[rows.start :]).tolist()]
    news = News(rows, responses.noun, list(dict.fromkeys(files)))
    if not (rows and rows.start):
        return news
    imports = [each for each in imports_of(scores.database) if each.addition < since]
    starts = sorted({0, *(each.addition for each in imports)})
    new, before = list(responses.at(np.array(rows))), list(responses.at(_rows_before(starts, since)))
    replies, regions = growths(new, before)
    return replace(
        news,
        values=new_values(responses, scores.database, rows, starts),
        trend_by=_period(responses, new) or FILE_COLUMN,
        stock_replies=replies,
        regions=regions,
        graders=unread_by(graders, informing, new, responses, scores),
    )


def _period(responses: Responses, new: Sequence[Response]) -> str:
    """Return the first column of times with the period that the new rows roughly fill, or nothing."""
    sample = new[:: len(new) // _TIMES_READ + 1]
    for name in responses.other_columns:
        column = Column.of(name, [row.cells.get(name, "") for row in sample])
        if column.holds_times:
            span = np.nanmax(column.times) - np.nanmin(column.times)
            # Rows with one time are a run, which says nothing of how often runs come.
            return f"{name}:{'day' if np.timedelta64(3, 'h') < span < np.timedelta64(2, 'D') else 'week'}"
    return ""


def _rows_before(starts: list[int], since: int) -> Ints:
    """Return a sample of the rows that the new ones are compared with."""
    first = max(0, min(starts[-_ADDITIONS_BEFORE:][0], since - _FEWEST_BEFORE))
    return first + fixed_sample(since - first, _MOST_READ_BEFORE)
