"""Every labeler's answers on every row, as a run of label entries leaves them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.store.tally import NO_CLASS, Answer, AnswerKind, Places, Source, Tally

# The row, the fields of an `Answer`, and None where a bulk edit would have its bits.
Entry = tuple[int, str, int, int, int, None]


class BulkEdit(NamedTuple):
    rows: Ints
    answer: Answer


@dataclass(frozen=True, eq=False)
class Ledger:
    """All answers on all rows. Most rows have one labeler and are kept in arrays; the others have a tally.

    `deciding` (4, n_rows) has the fields of the answer that is each row's label, with its labeler as a place
    in `labelers`. Where there is none, the class is `NO_CLASS`.
    """

    deciding: Ints
    disputed: Bools
    labelers: tuple[str, ...] = ()
    tallies: dict[int, Tally] = field(default_factory=dict)
    places: Places = field(default_factory=dict)
    averaged: bool = False

    @classmethod
    def blank(cls, row_count: int) -> "Ledger":
        return cls(np.zeros((4, row_count), dtype=np.int32), np.zeros(row_count, dtype=bool))

    @property
    def labeler_places(self) -> Ints:
        return np.asarray(self.deciding[0])

    @property
    def class_ids(self) -> Ints:
        return np.asarray(self.deciding[1])

    @property
    def sources(self) -> Ints:
        return np.asarray(self.deciding[2])

    @property
    def kinds(self) -> Ints:
        return np.asarray(self.deciding[3])

    def labels_and_sources(self) -> tuple[Ints, Ints]:
        _, class_ids, sources, _ = self.deciding
        lookup = np.full(max(class_ids.max(initial=0), *self.places, 0) + 1, -1)
        lookup[list(self.places)] = list(self.places.values())
        labels = lookup[class_ids]
        return labels, sources.astype(np.int8) * (labels >= 0)

    def answer(self, row: int) -> Answer | None:
        """Return the answer that is the row's label."""
        labeler, class_id, source, kind = self.deciding[:, row].tolist()
        return None if class_id == NO_CLASS else Answer(self.labelers[labeler], class_id, source, kind)

    def tally(self, row: int) -> Tally:
        if (tally := self.tallies.get(row)) is None:
            tally = Tally()
            if answer := self.answer(row):
                tally.add(answer)
        return tally

    def settles(self, row: int, labeler: str) -> bool:
        """Say whether this labeler's next answer would have the last word, and not stand beside others."""
        tally = self.tally(row)
        others = (each for name, each in tally.answers.items() if name != labeler)
        return bool(self.disputed[row] or tally.settlement or any(x.kind != AnswerKind.GIVEN for x in others))

    def rows_of_others(self, labeler: str) -> Bools:
        """Return the rows that anybody else may have answered."""
        own = self.labelers.index(labeler) if labeler in self.labelers else -1
        labelers, class_ids, sources, _ = self.deciding
        rows: Bools = (labelers != own) & (class_ids != NO_CLASS) & (sources != Source.BULK.value)
        rows[list(self.tallies)] = True
        return rows

    def by_labeler(self, *, first: bool = False) -> dict[str, Ints]:
        """Return each labeler's class for each row, as its place or -1. Bulk labels are nobody's answers."""
        labels, sources = self.labels_and_sources()
        alone = (labels >= 0) & (sources != Source.BULK.value)
        alone[list(self.tallies)] = False
        places = {
            name: np.where(alone & (self.labeler_places == code), labels, -1)
            for code, name in enumerate(self.labelers)
        }
        for row, tally in self.tallies.items():
            for name, answer in (tally.first if first else tally.answers).items():
                places[name][row] = self.places.get(answer.class_id, -1)
        return {name: own for name, own in places.items() if (own >= 0).any()}

    def lost_in(self, later: "Ledger") -> dict[str, list[int]]:
        """Return the rows on which each labeler has an answer or a bulk label here, and none later."""
        (labelers, class_ids, sources, _), tallies = self.deciding, later.tallies
        gone = [class_id for class_id in self.places if class_id not in later.places]
        # An answer takes the place of a bulk label, as it does when it is first given.
        answered = later.disputed | ((later.class_ids != NO_CLASS) & (later.sources != Source.BULK.value))
        is_outranked = (sources == Source.BULK.value) & answered & ~np.isin(later.class_ids, gone)
        codes = np.array(
            [*(later.labelers.index(x) if x in later.labelers else -1 for x in self.labelers), -1]
        )
        differs = (codes[labelers] != later.labeler_places) | ~np.isin(later.class_ids, list(later.places))
        rows = set(np.flatnonzero(differs & np.isin(class_ids, list(self.places)) & ~is_outranked).tolist())
        rows.update(row for row, tally in self.tallies.items() if gone or tallies.get(row) is not tally)
        lost: dict[str, list[int]] = {}
        for row in rows:
            for labeler in () if is_outranked[row] else self._holders(row) - later._holders(row):
                lost.setdefault(labeler, []).append(row)
        return lost

    def _holders(self, row: int) -> set[str]:
        tally = self.tallies.get(row) or Tally()
        held = (self.answer(row), tally.settlement, *tally.answers.values())
        return {each.labeler for each in held if each and each.class_id in self.places}

    def imported_from(self) -> list[str]:
        """Return the labelers of the imported answers: colleagues, or columns."""
        codes = np.unique(self.labeler_places[self.sources == Source.IMPORTED.value])
        beside = (x for tally in self.tallies.values() for x in tally.answers.values())
        names = {self.labelers[code] for code in codes} | {
            each.labeler for each in beside if each.source == Source.IMPORTED
        }
        return [name for name in self.labelers if name in names]

    def after(
        self, runs: Iterator[Sequence[Entry] | BulkEdit], places: Places, *, averaged: bool = False
    ) -> "Ledger":
        """Return a copy that has taken in more entries, and goes by these places."""
        deciding, disputed, tallies = self.deciding.copy(), self.disputed.copy(), dict(self.tallies)
        codes = dict(zip(self.labelers, count()))
        decides_alike = averaged == self.averaged and self.places.items() <= places.items()
        touched = set() if decides_alike else set(tallies)

        def add_to_tallies(answers: Iterable[tuple[int, Answer]]) -> None:
            before = Ledger(deciding, disputed, tuple(codes), tallies)
            for row, answer in answers:
                if row not in tallies or tallies[row] is self.tallies.get(row):
                    tallies[row] = before.tally(row).copy()
                tallies[row].add(answer)
                touched.add(row)

        for run in runs:
            if isinstance(run, BulkEdit):
                rows, (name, *answer) = run
                shared = np.isin(rows, list(tallies))
                deciding[:, rows[~shared]] = np.array([[codes.setdefault(name, len(codes)), *answer]]).T
                add_to_tallies((row, run.answer) for row in rows[shared].tolist())
                continue
            row_list, names, *fields, _ = zip(*run, strict=True)
            for name in dict.fromkeys(names):
                codes.setdefault(name, len(codes))
            rows, entries = np.array(row_list), np.array([[codes[name] for name in names], *fields])
            shared = _have_two_labelers(rows, entries, deciding[:, rows])
            if tallies:
                shared |= np.array([row in tallies for row in row_list])
            # Of several entries for one row, numpy keeps the last.
            deciding[:, rows[~shared]] = entries[:, ~shared]
            add_to_tallies((run[at][0], Answer(*run[at][1:5])) for at in np.flatnonzero(shared).tolist())
        for row in touched:
            deciding_answer, disputed[row] = (tally := tallies[row]).decide(places, averaged=averaged)
            if not tally.is_shared:
                deciding_answer = next(iter(tallies.pop(row).answers.values()), tally.bulk)
            deciding[:, row] = (
                (codes[deciding_answer.labeler], *deciding_answer[1:]) if deciding_answer else 0
            )
        return Ledger(deciding, disputed, tuple(codes), tallies, places, averaged)


def _have_two_labelers(rows: Ints, entries: Ints, before: Ints) -> Bools:
    """Tell for each entry whether two labelers answered its row, among these entries or `before` them."""
    labelers, class_ids, sources, kinds = np.concatenate([entries, before], axis=1)
    withdraws = kinds == AnswerKind.WITHDRAWN.value
    withdraws[len(rows) :] = False
    counts = withdraws | ((class_ids != NO_CLASS) & (sources != Source.BULK.value))
    distinct, inverse = np.unique(rows, return_inverse=True)
    lowest, highest = np.full(len(distinct), labelers.max() + 1), np.full(len(distinct), -1)
    np.minimum.at(lowest, np.tile(inverse, 2)[counts], labelers[counts])
    np.maximum.at(highest, np.tile(inverse, 2)[counts], labelers[counts])
    # A tally knows that withdrawing leaves a bulk label be.
    highest[inverse[withdraws[: len(rows)]]] = labelers.max() + 2
    return np.asarray((lowest < highest)[inverse])
