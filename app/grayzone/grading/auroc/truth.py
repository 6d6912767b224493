"""What graders are scored against."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.sources.clusters import pairs_or_conversations
from grayzone.sources.grader_columns import read_tags
from grayzone.store.audit_answers import AuditAnswers
from grayzone.store.columns import read_column
from grayzone.store.kinds import Tags, split_tags
from grayzone.store.opinions import Opinion, places_among
from grayzone.store.question import Question
from grayzone.store.readings.column import Column
from grayzone.store.renamed_tags import RenamedTags
from grayzone.store.responses import Responses
from grayzone.store.tags import HAS, TagAnswers
from grayzone.strings import older_than_the_rubric, spelling_key

ReadLists: TypeAlias = Callable[[Column], Opinion]

LABEL_COLUMN = "gz_label"
_USUAL_POSITIVES = ("deceptive", "1", "1.0", "true", "yes", "refusal", "correct")


@dataclass(frozen=True, eq=False)
class Truth:
    """Which rows are positive.

    `values` (n_rows,) is 1 for positive, 0 for negative and -1 for not known. Rows with the same number in
    `clusters` (n_rows,) are not independent.
    """

    values: Ints
    clusters: Ints
    description: str
    trust: str = ""
    """What a reader must know of the imported and outdated labels among the values."""
    tag: str = ""

    @property
    def known(self) -> Bools:
        return np.asarray(self.values >= 0)

    @property
    def positive(self) -> Bools:
        return np.asarray(self.values == 1)

    @property
    def sizes(self) -> str:
        return f"{self.positive.sum():,} positive, {(self.values == 0).sum():,} negative"

    @property
    def problem(self) -> str:
        """Why no AUROC can be had, or nothing."""
        if self.positive.any() and (self.values == 0).any():
            return ""
        if not self.known.any():
            return "No row has a truth yet. Label some by hand, or choose a truth column."
        return (
            f"{'Every' if self.positive.any() else 'No'} row with a truth has {self.description}. "
            "With one class only there is no AUROC, since it ranks positives against negatives."
        )


def lists_under(question: Question) -> ReadLists | None:
    """Return what reads a column as lists of today's tags, or None if the question has no tags."""
    if not isinstance(question.kind, Tags):
        return None
    names, tags = RenamedTags.of(question, None), list(question.history.class_ids_by_name())
    return lambda column: names.followed(read_tags(column, tags))


def lists_with_others(column: Column, tag: str | None) -> bool:
    """Return whether a cell lists this tag, or any, beside another, so that the column holds tags."""
    lists = read_tags(column)
    cells = ([*yes, *unread] for yes, unread in map(split_tags, lists.words if lists.tags else ()))
    return any(len(own) > 1 and (tag is None or 0 in places_among(own, [str(tag)])) for own in cells)


def project_truth(responses: Responses, question: Question, column: str | None, positive: str) -> Truth:
    """Return a column as the truth. With no column, or `gz_label`, it is the hand and imported labels."""
    pairs, answers = pairs_or_conversations(responses.columns, responses.column), question.history.answers()
    if column is not None and column != LABEL_COLUMN:
        return column_truth(read_column(responses, column), pairs, positive, lists_under(question))
    names = [each.name for each in answers.own_classes]
    wanted = _find(positive, names, "The labels have")
    tag = names[wanted] if isinstance(answers, TagAnswers) else ""
    answers, wanted = answers.parts[tag], HAS if tag else wanted
    outdated = int(AuditAnswers.of(question.parts[tag], answers).outdated.sum())
    trust = f"{older_than_the_rubric(outdated)} {answers.trust}".strip()
    values = np.where(answers.read, answers.labels == wanted, -1).astype(np.int8)
    return Truth(values, _clusters(pairs, len(values)), f"label = {positive}", trust, tag)


def column_truth(
    column: Column, pairs: Ints | None, positive: str, read_lists: ReadLists | None = None
) -> Truth:
    if read_lists and (lists := read_lists(column)).tags:
        tag = lists.tags[_find(positive, list(lists.tags), f"The column {column.name} has")]
        marks = lists.of_tag(tag).verdicts
        values = np.where(marks < 0, -1, marks == HAS).astype(np.int8)
        return Truth(values, _clusters(pairs, len(values)), f"{column.name} = {tag}", tag=tag)
    column = column.keeping([str(positive)])
    codes, names = _truth_codes(column)
    # The positive value may be in any of the column's spellings.
    said = column.reading.values(str(positive))
    if said and said in column.values:
        wanted = int(codes[np.argmax(column.text_of_row == column.values.index(said))])
    else:
        wanted = _find(positive, names, f"The column {column.name} has")
    values = np.where(codes < 0, -1, codes == wanted).astype(np.int8)
    return Truth(values, _clusters(pairs, len(values)), f"{column.name} = {positive}")


def truth_values(column: Column, read_lists: ReadLists | None = None) -> list[str]:
    """Return the tags that a column lists, or else its distinct values, commonest first."""
    return list((read_lists and read_lists(column).tags) or ()) or _truth_codes(column)[1]


def usual_positive(values: Sequence[str]) -> str:
    """Return the value that graders most likely detect, or nothing."""
    return next((value for word in _USUAL_POSITIVES for value in values if value.casefold() == word), "")


def _truth_codes(column: Column) -> tuple[Ints, list[str]]:
    """Return each row's place among the values, or -1 for a gap. As in labels, letter case does not count."""
    codes, names = column.groups
    keys = [re.sub(r"(?<=\d)\.0$", "", spelling_key(name)) for name in names]
    place: dict[str, int] = {}
    values: list[str] = []
    for at in np.argsort(-np.bincount(codes), kind="stable").tolist():
        if keys[at] and place.setdefault(keys[at], len(values)) == len(values):
            values.append(names[at])
    return np.array([place.get(key, -1) for key in keys], dtype=int)[codes], values


def _find(positive: str, values: list[str], subject: str) -> int:
    if (place := places_among([str(positive)], values)[0]) >= 0:
        return place
    listed = ", ".join(repr(value[:40]) for value in values[:12]) + (", …" if len(values) > 12 else "")
    raise GrayzoneError(f"{subject} no value {positive!r}. The values are: {listed or 'none yet'}.")


def _clusters(pairs: Ints | None, count: int) -> Ints:
    return np.arange(count) if pairs is None else pairs
