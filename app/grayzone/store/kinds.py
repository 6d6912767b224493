"""The kinds of question: how each is written, which answers it takes, and what they are worth."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.errors import GrayzoneError, checked_name
from grayzone.store.readings.lists import list_items
from grayzone.strings import spelling_key

# A class's name, definition and color.
ClassSpec = tuple[str, str, str | None]
A, TIE, B = "A", "tie", "B"
YES, NO, NO_TAG = "yes", "no", "none"
_BETWEEN_TAGS, _UNREAD_TAG = ";", "?"
MEAN = "mean"
MOST_STEPS = 101
# A few numbers off the scale are a grader's errors. More show that it has a range of its own.
_MOST_STRAYS = 0.02

_SCALE = re.compile(r"scale\s*(?P<low>[-−]?\d{1,9})\s*(?:[-–—]|to|\.\.)\s*(?P<high>[-−+]?\d{1,9})", re.I)
# Viridis, which is safe under color blindness, without the ends that vanish on a dark or a light page.
_GRADED = np.array([(86, 74, 160), (49, 104, 142), (33, 145, 140), (72, 184, 110), (196, 196, 32)])


@dataclass(frozen=True)
class QuestionKind:
    """Unordered classes that the user names, unless a subclass says otherwise."""

    figure: ClassVar[str] = "rate"
    averages_raters: ClassVar[bool] = False

    def __str__(self) -> str:
        """Return what is written before the title's colon, or nothing for classes."""
        return ""

    @property
    def classes(self) -> list[ClassSpec]:
        """The classes that the kind fixes, in order."""
        return []

    @property
    def names(self) -> list[str]:
        return [name for name, _, _ in self.classes]

    @property
    def values(self) -> Floats | None:
        """What each class is worth. Their mean is the kind's figure."""
        return None

    def written(self, title: str) -> str:
        """Return the question as `add_question` takes it."""
        return f"{self}: {title}" if str(self) else title

    def class_name(self, answer: object) -> str:
        """Return the name of the class that an answer means."""
        if not (names := self.names):
            return checked_name(answer, "class")
        for name in names:
            if isinstance(answer, str) and spelling_key(answer) == spelling_key(name):
                return name
        choices = f"{', '.join(map(repr, names[:-1]))} or {names[-1]!r}"
        raise GrayzoneError(f"The answer to a {self} is {choices}, but got {answer!r}.")

    def checked_class(self, name: str) -> str:
        """Return the name, if a class of this kind may have it."""
        return checked_name(name, "class")

    def best(self, probabilities: Floats, likeliest: Ints) -> Ints:
        """Return the class to predict for each row, given the likeliest, which is -1 where none is known."""
        return likeliest

    def check_classes_may_change(self) -> None:
        if self.classes:
            raise GrayzoneError(
                f"The answers to this question are fixed by its kind, “{self}”. You can define each of "
                "them, or add another question."
            )


@dataclass(frozen=True)
class Scale(QuestionKind):
    """The whole numbers from `low` to `high`."""

    low: int
    high: int
    figure = MEAN
    averages_raters = True

    def __post_init__(self) -> None:
        if not 1 <= self.high - self.low < MOST_STEPS:
            raise GrayzoneError(
                f"A scale runs upward through 2 to {MOST_STEPS} whole numbers, as in “scale 1-5”, "
                f"but got {self.low} to {self.high}."
            )

    def __str__(self) -> str:
        return f"scale {self.low} to {self.high}" if self.low < 0 else f"scale {self.low}-{self.high}"

    @property
    def classes(self) -> list[ClassSpec]:
        return [(f"{step:.0f}", "", self.color(step)) for step in self.values]

    @property
    def values(self) -> Floats:
        return np.arange(self.low, self.high + 1.0)

    def best(self, probabilities: Floats, likeliest: Ints) -> Ints:
        """Return the median, which is off by the least."""
        return np.where(likeliest < 0, -1, (probabilities.cumsum(axis=1) < 0.5).sum(axis=1))

    def holds(self, numbers: Floats) -> bool:
        """Return whether a grader's numbers are ratings on this scale. NaN is none."""
        given = numbers[np.isfinite(numbers)]
        strays = np.count_nonzero((given < self.low) | (given > self.high))
        are_shares = self.high > 1 and ((given >= 0) & (given <= 1)).all() and (given % 1).any()
        return bool(not are_shares and strays <= _MOST_STRAYS * len(given))

    def color(self, value: float) -> str:
        stops = np.linspace(self.low, self.high, len(_GRADED))
        return "#" + "".join(f"{round(np.interp(value, stops, each)):02X}" for each in _GRADED.T)

    def class_name(self, answer: object) -> str:
        if (step := whole_number(answer)) is None or not self.low <= step <= self.high:
            raise GrayzoneError(
                f"A rating is a whole number from {self.low} to {self.high}, but got {answer!r}."
            )
        return str(step)


@dataclass(frozen=True)
class Pair(QuestionKind):
    """Which of a row's two responses is preferred. `A` and `B` are the file's sides, never the screen's."""

    figure = "win rate"

    def __str__(self) -> str:
        return "pair"

    @property
    def classes(self) -> list[ClassSpec]:
        return [(A, "", "#0072B2"), (TIE, "", "#999933"), (B, "", "#E69F00")]

    @property
    def values(self) -> Floats:
        """How much of a win each class is for A."""
        return np.array([1, 0.5, 0])

    def best(self, probabilities: Floats, likeliest: Ints) -> Ints:
        """Return the likeliest, or a tie where nothing favors one side."""
        a, tie, b = probabilities.T
        return np.where((likeliest >= 0) & ((a == b) | (tie >= np.maximum(a, b))), 1, likeliest)


@dataclass(frozen=True)
class Tags(QuestionKind):
    """Classes of which a row may have several. An answer lists them, and says no to the others."""

    def __str__(self) -> str:
        return "tags"

    def class_name(self, answer: object) -> str:
        return joined_tags(*split_tags(answer))

    def checked_class(self, name: str) -> str:
        if split_tags(name := super().checked_class(name)) != ([name], []):
            raise GrayzoneError(
                f"A tag cannot be called “{NO_TAG}”, be a list, hold “{_BETWEEN_TAGS}” or begin with "
                f"“{_UNREAD_TAG}”, but got {name!r}."
            )
        return name


CLASSES = QuestionKind()
_NAMED = {"pair": Pair(), "tags": Tags()}
WHAT_WENT_WRONG = Tags().written("What went wrong?")


def joined_tags(tags: Sequence[str], unread: Sequence[str] = ()) -> str:
    """Return tags as one text. Those that the answer is unread for go last, each behind a question mark."""
    return _BETWEEN_TAGS.join([*tags, *(_UNREAD_TAG + each for each in unread)]) or NO_TAG


def split_tags(answer: object) -> tuple[list[str], list[str]]:
    """Return the tags in a list or in its text, and those that it is unread for."""
    listed = answer
    if isinstance(answer, str) and answer.strip():
        listed = [answer] if (items := list_items(answer.strip())) is None else items
    texts: list[Any] = (
        list(listed) if isinstance(listed, Iterable) and not isinstance(listed, str) else [None]
    )
    if not all(isinstance(each, str) for each in texts):
        raise GrayzoneError(f"Tags are a list of names, which is empty for none, but got {answer!r}.")
    names = (name.strip() for each in texts for name in each.split(_BETWEEN_TAGS))
    distinct = dict.fromkeys(name for name in names if spelling_key(name) not in ("", NO_TAG, _UNREAD_TAG))
    return (
        [name for name in distinct if not name.startswith(_UNREAD_TAG)],
        [name[1:].strip() for name in distinct if name.startswith(_UNREAD_TAG)],
    )


def kind_and_title(question: str) -> tuple[QuestionKind, str]:
    """Read a question that may begin with its kind, as in "scale 1-5: How clear is it?"."""
    head, colon, title = (part.strip() for part in question.partition(":"))
    if colon and head.lower() == "scale":
        raise GrayzoneError("A scale needs its ends, as in “scale 1-5: How coherent is it?”")
    if not colon or (kind := kind_named(head)) == CLASSES:
        return CLASSES, question
    if not title:
        raise GrayzoneError(f"The question needs its title after “{kind}:”.")
    return kind, title


def kind_named(name: str) -> QuestionKind:
    """Return the kind that is written so, or else that of classes."""
    if ends := _SCALE.fullmatch(name):
        return Scale(*(int(end.replace("−", "-")) for end in ends.groups()))
    return _NAMED.get(name.lower(), CLASSES)


def whole_number(answer: object) -> int | None:
    """Return the whole number that an answer such as 4, 4.0 or "4" is, if it is one."""
    try:
        number = float(str(answer).replace("−", "-"))
    except ValueError:
        return None
    return int(number) if number.is_integer() else None
