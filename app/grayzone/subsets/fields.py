"""What the names before a colon stand for in one project."""

from collections.abc import Mapping, Sequence

from grayzone.store.responses import FILE_COLUMN, GivenColumn
from grayzone.store.scores import Grader
from grayzone.subsets.facets import (
    COLUMN_PREFIX,
    DISAGREEMENT,
    DISPUTED,
    LABEL,
    SCORE_PREFIX,
    STATUS,
    UNCERTAINTY,
)
from grayzone.subsets.index import PARTS
from grayzone.subsets.pairs import PAIR_PREFIX
from grayzone.subsets.syntax import Field, Value, folded, quoted, spelled

NOTE, SAVED, MISQUOTED, QUESTION_PREFIX = "note", "saved", "misquoted", "question:"
# These keep their meaning beside a column of the same name, which is then written in quotes.
_RESERVED = {
    **{name: Field(name, is_text=True) for name in (*PARTS, NOTE)},
    "label": Field(LABEL),
    "source": Field(STATUS),
}
# These give way to such a column, and are then written with gz_ in front.
_YIELDING = {
    "saved": Field(SAVED),
    "uncertainty": Field(UNCERTAINTY),
    "graders": Field(DISAGREEMENT),
    "disputed": Field(DISPUTED),
    "misquoted": Field(MISQUOTED),
    "file": Field(COLUMN_PREFIX + FILE_COLUMN),
}


def column_named(columns: Sequence[str], name: str) -> str:
    """Return the column to group by. As in a query, case does not count, and `file` is the row's file."""
    if isinstance(name, GivenColumn):
        return name
    alike = [each for each in columns if folded(each) == folded(str(name))]
    if not alike and FILE_COLUMN in columns and folded(str(name)) == "file":
        return FILE_COLUMN
    if not alike and ":" in str(name):
        of_times, _, period = name.rpartition(":")
        named = column_named(columns, of_times)
        return f"{named}:{folded(period)}" if named in columns else name
    return alike[0] if len(alike) == 1 else name


class Fields:
    def __init__(
        self,
        columns: Sequence[str],
        graders: Sequence[Grader],
        questions: Mapping[str, str],
        all_columns: Sequence[str],
        of_pairs: Sequence[str] = (),
    ) -> None:
        """Gather the names that a query may use.

        `columns` are no part of the conversation. `questions` gives a key for each name of one.
        """
        self.columns = columns
        yielding = _YIELDING | {name: Field(PAIR_PREFIX + name) for name in of_pairs}
        self._named = [
            *((name, Field(COLUMN_PREFIX + name)) for name in columns if name != FILE_COLUMN),
            *((grader.name, Field(SCORE_PREFIX + grader.name)) for grader in graders),
            *((name, Field(key)) for name, key in questions.items()),
            *yielding.items(),
            *_RESERVED.items(),
            *((f"gz_{name}", field) for name, field in (yielding | _RESERVED).items()),
            *((grader.column, Field(SCORE_PREFIX + grader.name)) for grader in graders),
            *((name, Field(COLUMN_PREFIX + name)) for name in all_columns if name not in columns),
        ]

    def named(self, name: Value) -> Field | None:
        wanted = folded(name.text)
        if name.kind == "bare" and wanted in _RESERVED:
            return _RESERVED[wanted]
        alike = [(each, field) for each, field in self._named if folded(each) == wanted]
        # Letter case counts only between columns that differ in nothing else.
        exact = [field for each, field in alike if each == name.text and field.key.startswith(COLUMN_PREFIX)]
        return next(iter(exact + [field for _, field in alike]), None)

    def spelling(self, key: str) -> str:
        """Return the name that a query gives a field."""
        names = [name for name, field in [*_RESERVED.items(), *self._named] if field.key == key]
        for name in names:
            if (bare := self.named(Value(name))) and bare.key == key and spelled(name) == name:
                return name
            if (field := self.named(Value(name, "quoted"))) and field.key == key:
                return quoted(name)
        return quoted(names[0])

    def column_behind(self, key: str) -> str | None:
        """Return the column that a reserved word hides."""
        words = [name for name, field in _RESERVED.items() if field.key == key]
        return next((name for name in self.columns if folded(name) in words), None)
