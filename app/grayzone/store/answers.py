"""What has been answered for one question at one moment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.store.kinds import CLASSES, QuestionKind, Tags
from grayzone.store.ledger import Ledger
from grayzone.store.tally import AnswerKind
from grayzone.store.tally import Source as Source
from grayzone.strings import spelling_key, taken_on_trust

# Okabe and Ito's colors, then Paul Tol's: both sets stay apart under color blindness.
PALETTE = (
    "#0072B2", "#E69F00", "#CC3311", "#009E73", "#CC79A7", "#56B4E9",
    "#999933", "#882255", "#7A68D9", "#44AA99", "#DDCC77", "#8C613C",
)  # fmt: skip


@dataclass(frozen=True)
class LabelClass:
    """One possible answer to a question."""

    id: int
    name: str
    definition: str
    color: str


@dataclass(frozen=True, eq=False)
class Answers:
    """A snapshot, safe to hand to another thread.

    `labels` (n_rows,) indexes `classes`, with -1 for no label; `sources` (n_rows,) holds `Source`
    values. `step` is the newest step in force, and `undone` the earlier ones that are not, both apart from
    notes and citations. The `ledger` has each labeler's own answers. With `tag_ids`, these are the yes and
    no of those tags within a question of tags.
    """

    step: int
    classes: tuple[LabelClass, ...]
    labels: Ints
    sources: Ints
    ledger: Ledger = field(default_factory=lambda: Ledger.blank(0))
    undone: frozenset[int] = frozenset()
    kind: QuestionKind = CLASSES
    tag_ids: frozenset[int] = frozenset()

    @property
    def own_classes(self) -> tuple[LabelClass, ...]:
        """The classes that the question stores."""
        return self.classes

    @property
    def parts(self) -> dict[str, "Answers"]:
        """Each tag's answers by its name. Any other question is its own one part, with no name."""
        return {"": self}

    @property
    def takes_notes(self) -> bool:
        """Whether this is a question of tags that has none yet, so that rows are noted or passed as fine."""
        return isinstance(self.kind, Tags) and not self.own_classes

    @property
    def answered(self) -> Bools:
        """The rows that have any answer, even if it makes no label."""
        return np.asarray((self.labels >= 0) | self.ledger.disputed)

    @property
    def partly_read(self) -> Bools:
        """The rows that a person has read for some tags, but not for all."""
        return np.zeros(len(self.labels), dtype=bool)

    @property
    def in_bulk(self) -> Bools:
        """The rows whose only answer was given in bulk, even if it makes no label."""
        return self.bulk

    def name_of_class(self, class_id: int) -> str | None:
        """Return today's name for an answer in the ledger, or None if its class was deleted."""
        return self.classes[self.ledger.places[class_id]].name if class_id in self.ledger.places else None

    @property
    def version(self) -> tuple[int, frozenset[int]]:
        """A value that identifies this state, across all questions."""
        return self.step, self.undone

    @cached_property
    def imported_from(self) -> list[str]:
        return self.ledger.imported_from()

    @cached_property
    def by_labeler(self) -> dict[str, Ints]:
        return self.ledger.by_labeler()

    @cached_property
    def first_answers(self) -> dict[str, Ints]:
        return self.ledger.by_labeler(first=True)

    @property
    def tied(self) -> Bools:
        return self.ledger.disputed & (self.labels < 0)

    @cached_property
    def shares(self) -> Floats:
        """The labels as (n_rows, n_classes) shares: all in one class, or spread as a scale's raters are."""
        shares: Floats = (self.labels[:, None] == np.arange(len(self.classes))).astype(float)
        for row, tally in self.ledger.tallies.items() if self.kind.averages_raters else ():
            if steps := [self.ledger.places[each.class_id] for each in tally.counted(self.ledger.places)]:
                shares[row] = np.bincount(steps, minlength=len(self.classes)) / len(steps)
        return shares

    def raters_mean(self, row: int) -> float | None:
        """Return the mean of a row's ratings, if its label comes from several."""
        tally, places = self.ledger.tallies.get(row), self.ledger.places
        ratings = tally.counted(places) if tally and self.kind.averages_raters else []
        if len(ratings) < 2 or (values := self.kind.values) is None:
            return None
        return float(values[[places[each.class_id] for each in ratings]].mean())

    def given_by(self, labeler: str) -> Bools:
        """Return the rows whose label is one that this labeler gave by hand."""
        rows = (self.sources == Source.HAND.value) & ~self.ledger.rows_of_others(labeler)
        for row, tally in self.ledger.tallies.items():
            own = (x for x in (tally.settlement, tally.answers.get(labeler)) if x and x.labeler == labeler)
            rows[row] = any(self.ledger.places.get(x.class_id) == self.labels[row] for x in own)
        return np.asarray(rows)

    @property
    def names(self) -> list[str]:
        return [label_class.name for label_class in self.classes]

    @cached_property
    def counts(self) -> list[int]:
        """How many rows have been given each class."""
        return list(map(int, np.bincount(self.labels[self.labels >= 0], minlength=len(self.classes))))

    @property
    def bulk(self) -> Bools:
        return np.asarray(self.sources == Source.BULK.value)

    @property
    def imported(self) -> Bools:
        return np.asarray(self.sources == Source.IMPORTED.value)

    @cached_property
    def agreed(self) -> Bools:
        """The rows whose imported label is the answer of two or more labelers."""
        rows, imported, places = np.zeros(len(self.labels), dtype=bool), self.imported, self.ledger.places
        for row, tally in self.ledger.tallies.items():
            if imported[row]:
                given, label = (tally.settlement, *tally.answers.values()), int(self.labels[row])
                rows[row] = len({x.labeler for x in given if x and places.get(x.class_id) == label}) > 1
        return rows

    @property
    def trust(self) -> str:
        """What a reader must know of the imported labels, if there are any."""
        return taken_on_trust(int(self.imported.sum()), int(self.agreed.sum()))

    @property
    def came_with_file(self) -> Bools:
        """The rows whose label was imported with them, and not sent by a colleague."""
        return np.asarray(self.imported & (self.ledger.kinds == AnswerKind.CARRIED.value))

    @property
    def read(self) -> Bools:
        """Rows that a person has read: those with a hand or an imported label, but not a bulk one."""
        # Compared with an enum member rather than its value, numpy would first widen the whole array.
        return np.asarray((self.sources == Source.HAND.value) | (self.sources == Source.IMPORTED.value))

    def name_of(self, row: int) -> str:
        """Return the row's label, or an empty string."""
        return self.classes[self.labels[row]].name if self.labels[row] >= 0 else ""

    def read_among(self, rows: Sequence[int] | Ints) -> set[int]:
        listed = np.asarray(rows, dtype=int)
        return set(listed[self.read[listed]].tolist())

    def only(self, rows: Bools) -> "Answers":
        """Return these answers without the labels of all other rows."""
        labels, nobody = np.where(rows, self.labels, -1), Ledger.blank(len(rows))
        return replace(self, labels=labels, sources=self.sources * rows, ledger=nobody)

    def find(self, name: str) -> LabelClass:
        name = self.kind.class_name(name) if self.kind.classes else name
        if (found := class_named(self.classes, name)) is None:
            raise GrayzoneError(
                f"There is no class {name!r}. The classes are: {', '.join(self.names) or 'none yet'}."
            )
        return found


def category_color(position: int) -> str:
    """Return a color of the palette, or past its end, a paler or darker one."""
    lap, place = divmod(position, len(PALETTE))
    channels = np.array(list(bytes.fromhex(PALETTE[place][1:])))
    shaded = (channels, (channels + 255) // 2, channels * 3 // 5)[lap % 3]
    return f"#{bytes(shaded.tolist()).hex()}"


def is_color(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("#[0-9a-fA-F]{6}", value))


def class_named(classes: Sequence[LabelClass], name: object) -> LabelClass | None:
    """Return the class of this name, in any case or Unicode form. An exact match goes first."""
    if not isinstance(name, str):
        return None
    alike = [each for each in classes if spelling_key(each.name) == spelling_key(name)]
    return next((each for each in alike if each.name == name), alike[0] if alike else None)
