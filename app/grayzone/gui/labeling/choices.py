"""How each kind of question is answered on screen: its keys, its words and their order."""

import hashlib
from dataclasses import dataclass, replace

from PySide6.QtGui import QIcon

from grayzone.arrays import Floats
from grayzone.gui.labeling.outline import PAIR_NAMES
from grayzone.gui.session import Session
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.parts import swatch
from grayzone.gui.window.actions import CLASS_KEYS, TAG_KEYS
from grayzone.labeling.row_labels import RowLabels
from grayzone.store.answers import LabelClass
from grayzone.store.kinds import Pair, Scale, Tags
from grayzone.store.rubrics import Rubric
from grayzone.subsets import facets

LEFT, RIGHT = "left", "right"
# Not the colors of A and B, which the map has.
_SIDE_COLORS = {LEFT: "#009E73", RIGHT: "#CC79A7"}


@dataclass(frozen=True)
class Choices:
    """The answers to one row. `classes` has the store's order, with the screen's names and colors."""

    classes: tuple[LabelClass, ...]
    is_swapped: bool = False  # A pair's response B is on the left.

    @property
    def order(self) -> range:
        """The classes' indexes, as they stand from left to right."""
        return range(len(self.classes))[:: -1 if self.is_swapped else 1]

    @property
    def keys(self) -> dict[str, int]:
        """Each class's index, by what is typed for it."""
        return {str(number): index for number, index in enumerate(self.order[:CLASS_KEYS], 1)}

    @property
    def response_names(self) -> tuple[str, str]:
        """The titles of a pair's responses A and B."""
        return PAIR_NAMES

    @property
    def file_sides(self) -> str:
        """A sentence that says where a pair's A and B are, if their titles do not."""
        a, b = self.response_names
        return "" if (a, b) == PAIR_NAMES else f"A is the {a.lower()}, and B the {b.lower()}."

    def narrowest_button(self, *, brief: bool) -> int:
        return 200

    def is_alike_for_all_rows(self, index: int) -> bool:
        """Say whether a class's key means that class on every row, so that it can label many at once."""
        return True

    def prediction_in_words(self, probabilities: Floats) -> str:
        return f"{probabilities.max():.0%} {self.classes[probabilities.argmax()].name}"

    def explained(self, rubric: Rubric) -> list[str]:
        """Return a line for each answer that a labeler can give, with its definition."""
        return [f"{name}: {text}" if text else name for name, text in rubric.classes.items()]


class _Steps(Choices):
    """A scale's steps, each typed as its own number."""

    @property
    def keys(self) -> dict[str, int]:
        return {each.name: index for index, each in enumerate(self.classes)}

    def narrowest_button(self, *, brief: bool) -> int:
        return 200 if not brief and any(each.definition for each in self.classes) else 48

    def prediction_in_words(self, probabilities: Floats) -> str:
        mean = probabilities @ [int(each.name) for each in self.classes] / probabilities.sum()
        return f"{mean:.1f}, likeliest {self.classes[probabilities.argmax()].name}"

    def explained(self, rubric: Rubric) -> list[str]:
        ends = f"Rate it from {self.classes[0].name} to {self.classes[-1].name}."
        return [ends, *_definitions(rubric)]


class _Sides(Choices):
    """A pair's left, tie and right."""

    @property
    def response_names(self) -> tuple[str, str]:
        return f"{self.classes[0].name.title()} response", f"{self.classes[-1].name.title()} response"

    def narrowest_button(self, *, brief: bool) -> int:
        return 80

    def is_alike_for_all_rows(self, index: int) -> bool:
        return self.classes[index].name not in _SIDE_COLORS

    def explained(self, rubric: Rubric) -> list[str]:
        return ["Choose the left or the right response, or a tie.", *_definitions(rubric)]


class _Tags(Choices):
    """Tags, and after them the class of the rows that have none, which has no key."""

    @property
    def keys(self) -> dict[str, int]:
        return dict(zip(TAG_KEYS, self.order[:-1], strict=False))

    def prediction_in_words(self, probabilities: Floats) -> str:
        return f"{probabilities.max():.0%}"

    def explained(self, rubric: Rubric) -> list[str]:
        return ["Toggle each tag that applies, and press Enter.", *super().explained(rubric)]


def _definitions(rubric: Rubric) -> list[str]:
    return [f"{name}: {text}" for name, text in rubric.classes.items() if text]


def choices_for(session: Session, row: int) -> Choices:
    answers = session.answers
    if isinstance(answers.kind, Tags):
        return _Tags(answers.classes)
    if not isinstance(answers.kind, Pair):
        return (_Steps if isinstance(answers.kind, Scale) else Choices)(answers.classes)
    # People favor a side, so each gets sides of their own, which stay the same whenever they return.
    seed = f"{row} {session.project.labeler}".encode(errors="replace")
    is_swapped = bool(hashlib.sha256(seed).digest()[0] % 2)
    a, tie, b = answers.classes
    a, b = (
        replace(own, name=side, definition="", color=_SIDE_COLORS[side])
        for own, side in zip((a, b), (RIGHT, LEFT) if is_swapped else (LEFT, RIGHT), strict=True)
    )
    return _Sides((a, tie, b), is_swapped)


def label_icon(row_labels: RowLabels, row: int) -> QIcon:
    """Return a dot in the colors of a row's labels, which is hollow if they are predicted."""
    colors = (theme.data_color(color) for _, color in facets.labels_of(row_labels, row))
    return swatch(*colors, filled=bool(row_labels.given[row]))


def first_hint(session: Session) -> str:
    """Return a sentence that says how to answer."""
    noun = session.responses.noun
    if session.answers.takes_notes:
        return f"Press N to note what went wrong in this {noun}, or Enter if it is fine."
    if isinstance(session.answers.kind, Tags):
        return f"Press numbers to tag this {noun}, and Enter to move on."
    return f"Press a number to label this {noun}."


def shown_classes(session: Session, row: int) -> dict[str, LabelClass]:
    """Return each class as the screen has it for this row, by its stored name."""
    return dict(zip(session.answers.names, choices_for(session, row).classes, strict=True))


def shown_name(session: Session, row: int, name: str) -> str:
    """Return the screen's word for a class, or for a verdict that names one in any case."""
    shown = shown_classes(session, row)
    found = shown.get(name) or next((own for x, own in shown.items() if x.lower() == name.lower()), None)
    return found.name if found else name
