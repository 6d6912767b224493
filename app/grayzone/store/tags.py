"""The answers to a question of tags: a yes or no for each, which a labeler gives together."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.store.answers import Answers, LabelClass
from grayzone.store.database import Database
from grayzone.store.kinds import NO, NO_TAG, YES, Tags, joined_tags
from grayzone.store.ledger import Ledger
from grayzone.store.tally import Places, Source, Tally

# A mark is a tag's answer on a row. The values are the places of a yes/no question's classes.
HAS, LACKS, UNREAD = 0, 1, -1
UNTAGGED = LabelClass(-1, NO_TAG, "", "#5F7387")


class TagSet(NamedTuple):
    """The ids of the tags that one answer says yes and no to. It leaves all others unread."""

    yes: frozenset[int] = frozenset()
    no: frozenset[int] = frozenset()

    @classmethod
    def of(cls, yes: Sequence[int], unread: Sequence[int], places: Places) -> "TagSet":
        """Return the answer that says no to all other tags, and to those that were merged into them."""
        listed = {places[each] for each in (*yes, *unread)}
        return cls(frozenset(yes), frozenset(each for each, at in places.items() if at not in listed))

    def with_mark(self, tags: Iterable[int], mark: int) -> "TagSet":
        ids = frozenset(tags)
        return TagSet(
            *(own | ids if mark == its else own - ids for own, its in zip(self, (HAS, LACKS), strict=True))
        )

    def mark(self, tags: frozenset[int]) -> int:
        """Return whether the answer has any of these tags. It lacks them only if it says no to all."""
        return HAS if self.yes & tags else LACKS if tags <= self.no else UNREAD


def tag_sets(database: Database, question: int) -> dict[int, TagSet]:
    sql = "SELECT id, yes, no FROM tag_sets WHERE question = ? ORDER BY id"
    with database.reading_content():
        return {key: _stored_set(yes, no) for key, yes, no in database.query(sql, question)}


@lru_cache(maxsize=10_000)  # All sets are read again at each key.
def _stored_set(yes: str, no: str) -> TagSet:
    return TagSet(frozenset(json.loads(yes)), frozenset(json.loads(no)))


@dataclass(frozen=True, eq=False, kw_only=True)
class TagAnswers(Answers):
    """All tags' answers. Every figure is made of one tag's, which `of_tags` gives as a yes/no question's.

    `classes` are the tags and then `UNTAGGED`. A row has a label once it is read for every tag, and that
    label is only its first tag, which colors it. The ledger's class ids are those of `sets`, and its places
    index `table` (n_sets, n_tags), which has their marks. `members` has the ids that were merged into each
    tag, and `shared` the marks of the rows that several labelers answered.
    """

    sets: dict[int, TagSet]
    members: tuple[frozenset[int], ...]
    table: Ints
    shared: dict[int, tuple[int, ...]]
    _views: dict[frozenset[int], Answers] = field(default_factory=dict)

    @classmethod
    def after(cls, base: Answers, plain: Answers, sets: dict[int, TagSet], tag_places: Places) -> Self:
        """Make the answers of `plain`, whose labels are places in `sets`. `base` is the snapshot before."""
        ledger, tags = plain.ledger, plain.classes
        members = tuple(frozenset(x for x, at in tag_places.items() if at == own) for own in range(len(tags)))
        table = np.array([[each.mark(ids) for ids in members] for each in sets.values()], dtype=np.int8)
        table = table.reshape(len(sets), len(tags))
        labels, sources = np.append(first_tags(table), -1)[plain.labels], plain.sources.copy()
        disputed, shared, rows = ledger.disputed.copy(), {}, np.fromiter(ledger.tallies, dtype=int)
        changed: Iterable[tuple[int, Tally]] = ledger.tallies.items()
        if isinstance(base, TagAnswers) and base.members == members:
            changed = ledger.tallies.items() - base.ledger.tallies.items()
            shared = {row: base.shared.get(row, ()) for row in ledger.tallies}
            for new, old in (labels, base.labels), (sources, base.sources), (disputed, base.ledger.disputed):
                new[rows] = old[rows]
        by_tag = [_places(sets, ids) for ids in members] if changed else []
        for row, tally in changed:
            decided = [tally.decide(places) for places in by_tag]
            shared[row] = tuple(
                places[x.class_id] if x and x.class_id in places else UNREAD
                for (x, _), places in zip(decided, by_tag, strict=True)
            )
            given = {x.source for x in (*tally.counted(ledger.places), tally.bulk) if x}
            # The label is imported if any tag rests on imports alone, whoever else has read the row.
            sources[row] = max((x.source for x, _ in decided if x), default=min(given, default=Source.NONE))
            disputed[row] = any(x for _, x in decided)
            labels[row] = first_tags(np.array([shared[row]]))[0] if given else -1
        sources *= labels >= 0
        labels.flags.writeable = sources.flags.writeable = False
        return cls(
            plain.step, (*tags, UNTAGGED), labels, sources, replace(ledger, disputed=disputed), plain.undone,
            Tags(), sets=sets, members=members, table=table, shared=shared,
        )  # fmt: skip

    @property
    def own_classes(self) -> tuple[LabelClass, ...]:
        return self.classes[:-1]

    @property
    def tags(self) -> list[str]:
        return self.names[:-1]

    @cached_property
    def marks(self) -> Ints:
        """Each row's mark for each tag: (n_rows, n_tags)."""
        unread = np.full((1, len(self.members)), UNREAD, dtype=np.int8)
        marks: Ints = np.vstack([self.table, unread]).take(self.ledger.labels_and_sources()[0], axis=0)
        if self.shared and self.members:
            marks[list(self.shared)] = list(self.shared.values())
        return marks

    def marks_of(self, row: int) -> list[int]:
        if row in self.shared:
            return list(self.shared[row])
        answer = self.ledger.answer(row)
        return [(self.sets[answer.class_id] if answer else TagSet()).mark(ids) for ids in self.members]

    @cached_property
    def answered(self) -> Bools:
        return np.asarray((self.ledger.class_ids > 0) | self.ledger.disputed | (self.labels >= 0))

    @cached_property
    def partly_read(self) -> Bools:
        return np.asarray(self.answered & (self.labels < 0) & ~self.in_bulk & ~self.ledger.disputed)

    @property
    def in_bulk(self) -> Bools:
        return np.asarray(self.ledger.sources == Source.BULK.value)

    @cached_property
    def agreed(self) -> Bools:
        """The rows on which two or more labelers gave the imported answer to each tag that has one."""
        vouched = (each.agreed | ~each.imported for each in self.parts.values())
        return np.asarray(np.logical_and.reduce([self.imported, *vouched]) & bool(self.tags))

    @cached_property
    def counts(self) -> list[int]:
        """How many rows have been given each tag, and how many were read and have none."""
        rows = np.flatnonzero(self.answered)
        tagged = (self.marks[rows] == HAS).sum(axis=0).tolist()
        return [*tagged, int(np.count_nonzero(self.labels[rows] == len(tagged)))]

    def written(self, marks: Sequence[int]) -> str:
        """Return marks as an answer that `label` takes."""
        yes, unread = (
            [x for x, mark in zip(self.tags, marks, strict=True) if mark == y] for y in (HAS, UNREAD)
        )
        return joined_tags(yes, unread)

    def name_of(self, row: int) -> str:
        """Return the row's tags, or an empty string if it has none and is unread for some."""
        marks = self.marks_of(row)
        return (
            self.written([LACKS if x == UNREAD else x for x in marks])
            if self.labels[row] >= 0 or HAS in marks
            else ""
        )

    def name_of_class(self, class_id: int) -> str | None:
        return (
            self.written(self.table[self.ledger.places[class_id]].tolist()) if class_id in self.sets else None
        )

    def given_by(self, labeler: str) -> Bools:
        rows = (self.sources == Source.HAND.value) & ~self.ledger.rows_of_others(labeler)
        for row, marks in self.shared.items():
            own = self.own_set(row, labeler)
            rows[row] = self.labels[row] >= 0 and tuple(map(own.mark, self.members)) == marks
        return np.asarray(rows)

    def own_set(self, row: int, labeler: str) -> TagSet:
        """Return what this labeler last said of a row, one by one."""
        tally = self.ledger.tally(row)
        own = [x for x in (tally.settlement, tally.answers.get(labeler)) if x and x.labeler == labeler]
        return self.sets[own[0].class_id] if own else TagSet()

    def only(self, rows: Bools) -> "TagAnswers":
        ledger = Ledger(
            self.ledger.deciding * rows, np.zeros_like(rows), self.ledger.labelers, {}, self.ledger.places
        )
        shared = {row: marks for row, marks in self.shared.items() if rows[row]}
        labels = np.where(rows, self.labels, -1)
        return replace(
            self, labels=labels, sources=self.sources * rows, ledger=ledger, shared=shared, _views={}
        )

    def place_of(self, tag: str) -> int:
        if (found := self.find(tag)) == UNTAGGED:
            raise GrayzoneError(
                f"“{NO_TAG}” is not a tag. The tags are: {', '.join(self.tags) or 'none yet'}."
            )
        return self.classes.index(found)

    def of_tags(self, *tags: str) -> Answers:
        """Return the answers to the yes/no question whether a row has any of these tags."""
        ids = frozenset(x for tag in tags for x in self.members[self.place_of(tag)])
        if ids not in self._views:
            first = self.find(tags[0])
            classes = replace(first, name=YES), LabelClass(-first.id, NO, "", UNTAGGED.color)
            ledger = self.ledger.after(iter(()), _places(self.sets, ids))
            labels, sources = ledger.labels_and_sources()
            self._views[ids] = Answers(self.step, classes, labels, sources, ledger, self.undone, tag_ids=ids)
        return self._views[ids]

    @property
    def parts(self) -> dict[str, Answers]:
        return {tag: self.of_tags(tag) for tag in self.tags}


def checked_tags(answers: Answers) -> TagAnswers:
    if not isinstance(answers, TagAnswers):
        raise GrayzoneError("This needs a question of tags, as in “tags: What went wrong?”")
    return answers


def first_tags(marks: Ints) -> Ints:
    """Return the place of each row's first tag: that after the last for none, and -1 if any is unread."""
    first = np.pad(marks == HAS, ((0, 0), (0, 1)), constant_values=True).argmax(axis=1)
    return np.where((marks == UNREAD).any(axis=1), -1, first)


def _places(sets: dict[int, TagSet], tags: frozenset[int]) -> dict[int, int]:
    return {key: mark for key, each in sets.items() if (mark := each.mark(tags)) != UNREAD}
