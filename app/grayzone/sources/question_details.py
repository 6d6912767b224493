"""The question's title and classes, as an export carries them beside its rows."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from grayzone.strings import storable

SHEET_NAME = "gz_question"
_ATTRS_KEY = "grayzone"


class ClassDetails(NamedTuple):
    name: str
    definition: str = ""
    color: str | None = None
    uid: str = ""


@dataclass(frozen=True)
class QuestionDetails:
    """A question's title, which is empty if unknown, its classes in order, and its guidance."""

    title: str
    classes: tuple[ClassDetails, ...]
    guidance: str = ""
    reference: str = ""
    graders: tuple[str, ...] = ()
    """The columns of the graders that inform the model."""
    uid: str = ""

    def to_attrs(self) -> dict[Any, Any]:
        """Return the value for `DataFrame.attrs`, which pandas also stores in a Parquet file's metadata."""
        classes = [each._asdict() for each in self.classes]
        aids = {"reference": self.reference, "graders": list(self.graders), "uid": self.uid}
        return {_ATTRS_KEY: {"question": self.title, "classes": classes, "guidance": self.guidance, **aids}}

    def to_sheet(self) -> list[tuple[str | None, ...]]:
        first = "Question", self.title, self.guidance, self.reference, *self.graders
        return [first, ("Class", "Definition", "Color", "Id", self.uid), *self.classes]


def details_from_attrs(attrs: Any) -> QuestionDetails | None:
    """Read what `to_attrs` wrote. Anything malformed gives None."""
    try:
        stored = attrs[_ATTRS_KEY]
        classes = [[each.get(field) for field in ClassDetails._fields] for each in stored["classes"]]
        more = stored.get("guidance"), stored.get("reference"), *stored.get("graders", ())
        return _checked(classes, stored.get("uid"), stored["question"], *more)
    except (LookupError, TypeError, AttributeError):
        return None


def details_from_sheet(rows: list[list[str]]) -> QuestionDetails | None:
    """Read what `to_sheet` wrote, from rows that are not empty. Another layout gives None."""
    if [cells[0] for cells in rows[:2]] != ["Question", "Class"]:
        return None
    return _checked([[*cells, "", "", ""][:4] for cells in rows[2:]], "".join(rows[1][4:5]), *rows[0][1:])


def _checked(classes: list[list[Any]], uid: object, *texts: object) -> QuestionDetails:
    """Keep only the values that a project accepts, since people edit these files."""
    usable = (
        ClassDetails(_text(name).strip(), _text(definition), _color(color), _text(own))
        for name, definition, color, own in classes
    )
    title, guidance, reference, *graders = map(_text, [*texts, "", "", ""])
    kept = tuple(each for each in usable if each.name)
    return QuestionDetails(title.strip(), kept, guidance, reference, tuple(filter(None, graders)), _text(uid))


def _text(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""


def _color(value: object) -> str | None:
    return value if isinstance(value, str) and re.fullmatch("#[0-9a-fA-F]{6}", value) else None
