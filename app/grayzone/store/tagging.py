"""Edits that change some of a row's tags, and leave the others as they were."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np

from grayzone.arrays import Ints
from grayzone.store import label_edits
from grayzone.store.answers import Source, class_named
from grayzone.store.kinds import Tags
from grayzone.store.question import Question
from grayzone.store.tags import HAS, LACKS, TagSet, checked_tags
from grayzone.store.tally import AnswerKind
from grayzone.strings import counted


def keep_tags(question: Question, tags: Mapping[str, tuple[str, Sequence[int]]], labeler: str) -> None:
    """Add those of the tags that are new, with their definitions, and say yes to each on its rows."""
    answers = checked_tags(question.history.answers())
    with question.history.step(f"Keep {counted(len(tags), 'tag')}") as step:
        classes, given = list(answers.own_classes), dict[int, TagSet]()
        for name, (definition, rows) in tags.items():
            if (tag := class_named(classes, name := Tags().checked_class(name))) is None:
                classes.append(tag := question.put_class(step, classes, name, definition, None))
            with_tag = cache(partial(TagSet.with_mark, tags=[tag.id], mark=HAS))
            for row in rows:
                given[row] = with_tag(given.get(row) or answers.own_set(row, labeler))
        step.put_meaning(question.meaning)
        alike = defaultdict[tuple[TagSet, AnswerKind], list[int]](list)
        for row, own in given.items():
            alike[
                own, AnswerKind.SETTLED if answers.ledger.settles(row, labeler) else AnswerKind.GIVEN
            ].append(row)
        for (own, kind), rows in alike.items():
            step.label_alike(np.array(rows), step.put_tag_set(question.id, own), Source.HAND, labeler, kind)


def change_tags(question: Question, row: int, marks: Mapping[int, int], labeler: str) -> None:
    """Change some of a labeler's marks on a row, which are given by their tags' ids."""
    answers = checked_tags(question.history.answers())
    own = answers.own_set(row, labeler)
    # Where the label is somebody else's, one's own answer speaks only of the tags that were changed.
    changed = [
        marks.get(tag.id, own.mark(ids))
        for tag, ids in zip(answers.own_classes, answers.members, strict=True)
    ]
    if any(tag.id in marks for tag in answers.own_classes):
        label_edits.label(
            question, np.array([row]), answers.written(changed), Source.HAND, labeler, overwrite=True
        )


def mark_in_bulk(question: Question, rows: Ints, name: str, has: bool, labeler: str) -> int:
    """Give one tag to those of the rows that nobody has read, or take it from them. Return how many."""
    answers = checked_tags(question.history.answers())
    ids, rows = answers.members[answers.place_of(name)], rows[(answers.in_bulk | ~answers.answered)[rows]]
    if len(rows):
        summary = f"Tag {counted(len(rows), 'row')} as {'' if has else 'not '}{answers.find(name).name}"
        with question.history.step(summary) as step:
            step.put_meaning(question.meaning)
            before = answers.ledger.class_ids[rows]
            for key in np.unique(before).tolist():
                own = answers.sets.get(key, TagSet()).with_mark(ids, HAS if has else LACKS)
                step.label_alike(
                    rows[before == key], step.put_tag_set(question.id, own), Source.BULK, labeler
                )
    return len(rows)
