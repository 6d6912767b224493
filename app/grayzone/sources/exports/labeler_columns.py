"""Each labeler's labels and notes as an export's columns, and reading them back."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from grayzone.sources.table import Table
from grayzone.store.answers import Answers, Source
from grayzone.store.kinds import split_tags
from grayzone.store.steps import NamedLabel
from grayzone.store.tally import AnswerKind
from grayzone.strings import counted

LABEL_PREFIX, NOTE_PREFIX = "gz_label_by_", "gz_note_by_"
DISPUTE_COLUMN, ORIGIN_COLUMN, OUTDATED_COLUMN = "gz_dispute", "gz_origin_row", "gz_outdated"

# Under a question of tags: what the row's labeler said, where the label holds more than that.
GIVEN_COLUMN, PARTLY = "gz_given", "partly "

_OPEN, _SETTLED = "open", "settled"
_GIVEN_SOURCES = {start + source.word: source for source in Source if source for start in ("", PARTLY)}


class CarriedNote(NamedTuple):
    """A note in an export. `author` is empty where the export does not say."""

    author: str
    text: str
    was_sent: bool = False


def labeler_columns(
    answers: Answers, notes: dict[int, dict[str, str]], shown: dict[int, str]
) -> dict[str, list[str]]:
    """Return no columns where one person did all the work. `shown` is `gz_note`, which is not said twice."""
    rows, places = range(len(answers.labels)), answers.ledger.places
    names = np.full(max(places.values(), default=0) + 2, "", dtype=object)
    names[list(places.values())] = list(map(answers.name_of_class, places))
    authors = sorted({author for own in notes.values() for author in own})
    # Beside a colleague's name in `gz_labeler`, a note would pass for theirs.
    theirs = answers.ledger.tallies.keys() & np.flatnonzero(answers.imported).tolist()
    plain = {row: text for row, text in shown.items() if row not in theirs}
    only_shown = [
        x for x in authors if all(own[x] == plain.get(row) for row, own in notes.items() if x in own)
    ]
    authors = [x for x in authors if [x] != only_shown]
    if len(answers.by_labeler) < 2 and not authors and not answers.ledger.tallies:
        return {}
    columns = {LABEL_PREFIX + name: names[own].tolist() for name, own in sorted(answers.by_labeler.items())}
    for author in authors:
        columns[NOTE_PREFIX + author] = [notes.get(row, {}).get(author, "") for row in rows]
    disputes = [""] * len(rows)
    for row, tally in answers.ledger.tallies.items():
        disputes[row] = _OPEN if answers.ledger.disputed[row] else _SETTLED if tally.settlement else ""
    return columns | {DISPUTE_COLUMN: disputes}


def carried_labels(row: int, cells: Mapping[str, str]) -> list[NamedLabel]:
    """Return the answers that give an exported row its label again. A prediction is none."""
    name, labeler = cells.get("gz_label", "").strip(), cells.get("gz_labeler", "")
    source = _GIVEN_SOURCES.get(_source_word(cells))
    each = {who: text.strip() for who, text in _by_prefix(cells, LABEL_PREFIX).items()}
    answers = [NamedLabel(row, own, Source.IMPORTED, who) for who, own in each.items()]
    given = cells.get(GIVEN_COLUMN, "").strip()
    if _source_word(cells).startswith(PARTLY) or (
        GIVEN_COLUMN in cells and not (labeler and not given) and _could_be_decided(name, each.values())
    ):
        name = given
    if not (source and name):
        return answers
    label, dispute = NamedLabel(row, name, source, labeler), cells.get(DISPUTE_COLUMN)
    if dispute != _SETTLED and each.get(labeler) == name:
        return [label, *(answer for answer in answers if answer.labeler != labeler)]
    if not answers or source == Source.BULK:
        return [label]
    # An answer that differs from a settlement, and comes after it, opens the dispute again.
    reopening = [answer for answer in answers if _differ(answer.name, name)][:1] if dispute == _OPEN else []
    return [*answers, label._replace(kind=AnswerKind.SETTLED), *reopening]


def _could_be_decided(label: str, answers: Collection[str]) -> bool:
    """Return whether several labelers' tags could make this label, which has else been edited."""
    said = [set(split_tags(each)[0]) for each in answers]
    return bool(label and said) and set.intersection(*said) <= set(split_tags(label)[0]) <= set.union(*said)


def _differ(one: str, other: str) -> bool:
    """Return whether two answers contradict each other. Being unread for a tag contradicts nothing."""
    (ours, unread), (theirs, also_unread) = split_tags(one), split_tags(other)
    if not (unread or also_unread):
        return one != other
    return bool((set(ours) ^ set(theirs)).difference(unread, also_unread))


def left_out_labels(table: Table, *, with_predictions: bool) -> tuple[str, ...]:
    """Return remarks on the cells of `gz_label` that `carried_labels` passes over."""
    if not {"gz_label", "gz_source"} <= set(table.columns):
        return ()
    pairs = zip(table.column("gz_label"), table.column("gz_source"), strict=True)
    words = Counter(_source_word({"gz_source": source}) for label, source in pairs if label.strip())
    predicted, remarks = words.pop("auto", 0), []
    if predicted and with_predictions:
        remarks.append(f"Left out {counted(predicted, 'prediction')}; to keep one, make its gz_source hand.")
    if unknown := {word: count for word, count in words.items() if word not in _GIVEN_SOURCES}:
        remarks.append(
            f"Left out {counted(sum(unknown.values()), 'label')} whose gz_source is not hand, bulk, imported "
            f"or auto, such as {next(iter(unknown))[:40]!r}."
        )
    return tuple(remarks)


def carried_notes(cells: Mapping[str, str]) -> list[CarriedNote]:
    """Return a row's notes. `gz_note` holds those of the exported project, and may have been edited since."""
    text = cells.get("gz_note", "")
    notes = [CarriedNote(who, own, own not in text) for who, own in _by_prefix(cells, NOTE_PREFIX).items()]
    here = [note for note in notes if not note.was_sent]
    if not text or len(here) > 1 or (here and here[0].text == text):
        return notes
    author = cells.get("gz_labeler", "") if _GIVEN_SOURCES.get(_source_word(cells)) == Source.HAND else ""
    return [*(note for note in notes if note.was_sent), CarriedNote(here[0].author if here else author, text)]


def _source_word(cells: Mapping[str, str]) -> str:
    return cells.get("gz_source", "imported").strip().casefold()


def _by_prefix(cells: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {
        name.removeprefix(prefix): x for name, x in cells.items() if name.startswith(prefix) and x.strip()
    }
