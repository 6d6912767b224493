"""The question's title and classes, as an export carries them beside its rows."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

from grayzone.store.answers import is_color
from grayzone.strings import storable

SHEET_NAME = "gz_question"
_ATTRS_KEY = "grayzone"
_HEADER = ("Class", "Definition", "Color", "Id")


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
    others: tuple["QuestionDetails", ...] = ()
    """The further questions, in an export of all."""

    def to_attrs(self) -> dict[Any, Any]:
        """Return the value for `DataFrame.attrs`, which pandas also stores in a Parquet file's metadata."""
        classes = [each._asdict() for each in self.classes]
        aids = {"reference": self.reference, "graders": list(self.graders), "uid": self.uid}
        own = {"question": self.title, "classes": classes, "guidance": self.guidance, **aids}
        others = [each.to_attrs()[_ATTRS_KEY] for each in self.others]
        return {_ATTRS_KEY: own | ({"others": others} if others else {})}

    def to_sheet(self) -> list[tuple[str | None, ...]]:
        first = "Question", self.title, self.guidance, self.reference, *self.graders
        others = (line for each in self.others for line in each.to_sheet())
        return [first, (*_HEADER, self.uid), *self.classes, *others]


def details_from_attrs(attrs: Any) -> QuestionDetails | None:
    """Read what `to_attrs` wrote. Anything malformed gives None."""
    try:
        stored = attrs[_ATTRS_KEY]
        classes = [[each.get(field) for field in ClassDetails._fields] for each in stored["classes"]]
        more = stored.get("guidance"), stored.get("reference"), *stored.get("graders", ())
        others = (details_from_attrs({_ATTRS_KEY: each}) for each in stored.get("others", ()))
        own = _checked(classes, stored.get("uid"), stored["question"], *more)
        return replace(own, others=tuple(filter(None, others)))
    except (LookupError, TypeError, AttributeError, RecursionError):
        return None


def details_from_sheet(rows: list[list[str]]) -> QuestionDetails | None:
    """Read what `to_sheet` wrote, from rows that are not empty. Another layout gives None."""
    if [cells[0] for cells in rows[:2]] != ["Question", "Class"]:
        return None
    starts = [0, *(at - 1 for at in range(3, len(rows)) if tuple(rows[at][:4]) == _HEADER)]
    first, *others = (
        _checked(
            [[*cells, "", "", ""][:4] for cells in rows[at + 2 : end]],
            "".join(rows[at + 1][4:5]),
            *rows[at][1:],
        )
        for at, end in pairwise([*starts, len(rows)])
    )
    return replace(first, others=tuple(others))


def _checked(classes: list[list[Any]], uid: object, *texts: object) -> QuestionDetails:
    """Keep only the values that a project accepts, since people edit these files."""
    usable = (
        ClassDetails(_text(name).strip(), _text(definition), color if is_color(color) else None, _text(own))
        for name, definition, color, own in classes
    )
    title, guidance, reference, *graders = map(_text, [*texts, "", "", ""])
    kept = tuple(each for each in usable if each.name)
    return QuestionDetails(title.strip(), kept, guidance, reference, tuple(filter(None, graders)), _text(uid))


def _text(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""
