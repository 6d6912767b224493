"""The columns that say, under a question of tags, what each row has and who gave it."""

import numpy as np

from grayzone.arrays import Ints
from grayzone.sources.exports.labeler_columns import GIVEN_COLUMN, PARTLY
from grayzone.store.tags import UNREAD, TagAnswers
from grayzone.store.tally import Answer, Places, Source


def tag_columns(answers: TagAnswers, marks: Ints) -> dict[str, list[str]]:
    """Return the label, its source and its labeler. `marks` (n_rows, n_tags) are given, or else predicted."""
    is_said = answers.answered | (marks != UNREAD).any(axis=1)
    labels = np.full(len(marks), "", dtype=object)
    labels[is_said] = _written(answers, marks[is_said])
    ledger, is_whole = answers.ledger, answers.labels >= 0
    by_tag = [each.ledger.places for each in answers.parts.values()] if ledger.tallies else []
    labelers, class_ids, sources, _ = ledger.deciding.copy()
    for row in ledger.tallies:
        chief, sources[row] = _chief_answer(answers, row, by_tag)
        is_whole[row] &= sources[row] == answers.sources[row]
        labelers[row], class_ids[row] = (
            (ledger.labelers.index(chief.labeler), chief.class_id) if chief else (0, 0)
        )
    words = np.array([source.word for source in Source], dtype=object)[sources]
    words[is_said & (sources == 0)] = "auto"
    is_partial = ~is_whole & (sources > 0)
    words[is_partial] = PARTLY + words[is_partial]
    distinct, places = np.unique(class_ids, return_inverse=True)
    given = np.array([answers.name_of_class(x) or "" for x in distinct.tolist()], dtype=object)[places]
    given[~is_partial & (given == labels)] = ""
    names = np.array([*ledger.labelers, ""], dtype=object)[np.where(class_ids > 0, labelers, -1)]
    columns = {"gz_label": labels, "gz_source": words, "gz_labeler": names}
    if any(given) or ledger.tallies:
        columns[GIVEN_COLUMN] = given
    return {name: cells.tolist() for name, cells in columns.items()}


def _written(answers: TagAnswers, marks: Ints) -> list[str]:
    keys = [row.tobytes() for row in marks.astype(np.int8)]
    texts = {key: answers.written(np.frombuffer(key, np.int8).tolist()) for key in set(keys)}
    return [texts[key] for key in keys]


def _chief_answer(answers: TagAnswers, row: int, by_tag: list[Places]) -> tuple[Answer | None, int]:
    """Return the answer that weighs most on a shared row, if one does, and the source of its tags."""
    tally = answers.ledger.tallies[row]
    # An answer that is older than all the tags says nothing of them.
    on_tags = [*dict.fromkeys(each for places in by_tag for each in tally.counted(places))]
    if not (counted := on_tags or tally.counted(answers.ledger.places)):
        return tally.bulk, tally.bulk.source if tally.bulk else 0
    label = answers.written(answers.marks_of(row))
    alike = [each for each in counted if answers.name_of_class(each.class_id) == label]
    if tally.settlement in counted:
        counted = [tally.settlement]
    elif alike and answers.imported[row] and not answers.ledger.disputed[row]:
        counted = alike
    source = min(each.source for each in counted)
    first = [each for each in counted if each.source == source]
    return next((x for x in first if x in alike), first[0] if len(first) == 1 else None), source
