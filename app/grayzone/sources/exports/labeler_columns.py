"""Each labeler's labels and notes as an export's columns, and reading them back."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from grayzone.sources.table import Table
from grayzone.store.answers import Answers, Source
from grayzone.store.steps import NamedLabel
from grayzone.store.tally import Kind
from grayzone.strings import counted

LABEL_PREFIX, NOTE_PREFIX = "gz_label_by_", "gz_note_by_"
DISPUTE_COLUMN, ORIGIN_COLUMN, OUTDATED_COLUMN = "gz_dispute", "gz_origin_row", "gz_outdated"

_OPEN, _SETTLED = "open", "settled"
_GIVEN_SOURCES = {source.word: source for source in Source if source}


class CarriedNote(NamedTuple):
    """`author` is empty where the export does not say."""

    author: str
    text: str
    was_sent: bool = False


def labeler_columns(
    answers: Answers, notes: dict[int, dict[str, str]], shown: dict[int, str]
) -> dict[str, list[str]]:
    """None where one person did all the work. `shown` is `gz_note`, which is not said twice."""
    rows, names = range(len(answers.labels)), np.array([*answers.names, ""], dtype=object)
    authors = sorted({author for own in notes.values() for author in own})
    only_shown = [
        x for x in authors if all(own[x] == shown.get(row) for row, own in notes.items() if x in own)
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
    """The answers that give an exported row its label again. A prediction is none."""
    name, labeler = cells.get("gz_label", "").strip(), cells.get("gz_labeler", "")
    source = _GIVEN_SOURCES.get(_source_word(cells))
    each = {who: text.strip() for who, text in _by_prefix(cells, LABEL_PREFIX).items()}
    answers = [NamedLabel(row, own, Source.IMPORTED, who) for who, own in each.items()]
    if not (source and name):
        return answers
    label, dispute = NamedLabel(row, name, source, labeler), cells.get(DISPUTE_COLUMN)
    if dispute != _SETTLED and each.get(labeler) == name:
        return [label, *(answer for answer in answers if answer.labeler != labeler)]
    if not answers or source == Source.BULK:
        return [label]
    # An answer that differs from a settlement, and comes after it, opens the dispute again.
    reopening = [answer for answer in answers if answer.name != name][:1] if dispute == _OPEN else []
    return [*answers, label._replace(kind=Kind.SETTLED), *reopening]


def left_out_labels(table: Table, *, with_predictions: bool) -> tuple[str, ...]:
    """Remarks on the cells of `gz_label` that `carried_labels` passes over."""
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
    """`gz_note` holds the notes that were written in the exported project, and may have been edited since."""
    text = cells.get("gz_note", "")
    notes = [CarriedNote(who, own, own not in text) for who, own in _by_prefix(cells, NOTE_PREFIX).items()]
    here = [note for note in notes if not note.was_sent]
    if not text or len(here) > 1 or (here and here[0].text == text):
        return notes
    author = cells.get("gz_labeler", "") if _source_word(cells) == Source.HAND.word else ""
    return [*(note for note in notes if note.was_sent), CarriedNote(here[0].author if here else author, text)]


def _source_word(cells: Mapping[str, str]) -> str:
    return cells.get("gz_source", "imported").strip().casefold()


def _by_prefix(cells: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {
        name.removeprefix(prefix): x for name, x in cells.items() if name.startswith(prefix) and x.strip()
    }
