"""Reading a column as a grader's opinions: numbers, ratings, true and false, or verdicts in words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.sources.roles import plain_name
from grayzone.sources.tag_names import TagNames, list_in
from grayzone.store.kinds import NO_TAG, split_tags
from grayzone.store.opinions import Opinion, is_yes_or_no, plain_verdict
from grayzone.store.readings.column import Column
from grayzone.store.readings.numbers import Notation, is_amount
from grayzone.store.readings.reading import TRUTH_WORDS, ColumnKind, is_gap
from grayzone.strings import counted

# A longer cell is prose, as when a grader refused, and counts as missing.
_LONGEST_VERDICT = 40
_MOST_VERDICTS, _MOST_TAGS = 30, 100
# So few cells of another kind may be a grader's errors, even where they are all that a file has.
_MOST_STRAYS = 2
_GRADER_WORDS = re.compile(
    r"(?:^|[._])(?:judge|grade|score|rating|verdict|reward|pass|correct|success|eval|acc)"
)
_REASON_ENDINGS = ("says", "reason", "reasons", "reasoning", "explanation", "rationale", "critique")
_REFERENCE_NAMES = ("reference", "reference_answer", "gold", "gold_answer", "target", "expected", "ideal")


def read_opinion(column: Column, class_names: Sequence[str] = ()) -> Opinion:
    """Return a column's opinions. Cells of another kind, such as errors among numbers, count as missing.

    Numbers become verdicts if each is the name of a class, as 0 and 1 may be.
    """
    name, rows = column.name, column.text_of_row
    if _holds_scores(column):
        name_of = _classes_by_number(class_names)
        if not name_of or not np.isin(column.numbers[~np.isnan(column.numbers)], list(name_of)).all():
            return Opinion.of_scores(name, name, column.numbers[rows])
        verdicts = [name_of.get(number, "") for number in column.numbers.tolist()]
        said = Opinion.of_verdicts(name, name, verdicts, exact=True)
    else:
        column = column.keeping(class_names)
        spelling: dict[object, str] = {}
        verdicts = [
            spelling.setdefault(own[0], column.reading.items(text)[0]) if len(set(own)) == 1 else ""
            for text, own in zip(column.texts, column.values, strict=True)
        ]
        said = Opinion.of_verdicts(name, name, [each * (len(each) <= _LONGEST_VERDICT) for each in verdicts])
    return Opinion(name, name, said.scores[rows], said.verdicts[rows], said.words)


def read_tags(column: Column, tags: Sequence[str] = ()) -> Opinion:
    """Return a column's opinions under a question of `tags`. It knows only the tags that it names somewhere.

    Numbers, and verdicts such as yes and no, are no lists and are read as under any question.
    """
    if column.reading.of_items != ColumnKind.TEXT or column.reading.has_codes:
        return read_opinion(column)
    known, reading = set(map(plain_verdict, tags)), column.keeping(tags).reading

    def is_answer(text: str) -> bool:
        if list_in(text) is not None or plain_verdict(text) in known:
            return True
        if reading.is_list or text.startswith(("[", "{")):
            return plain_verdict(text) == NO_TAG
        is_prose = any(
            len(item) > _LONGEST_VERDICT
            and plain_verdict(item) not in known
            and max(map(len, re.split("[,|]", item))) > _LONGEST_VERDICT
            for item in text.split(";")
        )
        return bool(reading.items(text)) and not is_prose

    cells = TagNames((text for text in column.texts if is_answer(text.strip())), {x: x for x in tags})
    answers = cells.opinions()
    said = Opinion.of_verdicts(
        column.name, column.name, [answers.get(text, "") for text in column.texts], exact=True
    )
    named = tuple(sorted({name for word in said.words for name in split_tags(word)[0]}))
    if named and all(is_yes_or_no(word) and plain_verdict(word) not in known for word in said.words):
        return read_opinion(column)
    rows = column.text_of_row
    return replace(said, scores=said.scores[rows], verdicts=said.verdicts[rows], tags=named)


def checked_opinion(column: Column, class_names: Sequence[str] = (), *, of_tags: bool = False) -> Opinion:
    """Return a column's opinions, or refuse a column that is ambiguous or holds none."""
    opinion = (read_tags if of_tags else read_opinion)(column.checked(), class_names)
    if not (filled := _filled_rows(column)):
        raise GrayzoneError(f"The column {column.name!r} is empty, so it cannot be a grader.")
    most, things = (_MOST_VERDICTS, "verdicts") if opinion.tags is None else (_MOST_TAGS, "tags")
    if len(opinion.tags or opinion.words) > most or 2 * opinion.present.sum() < filled:
        raise GrayzoneError(
            f"The column {column.name!r} holds free text. A grader's column holds numbers, or up to "
            f"{most} different {things} of up to {_LONGEST_VERDICT} characters."
        )
    return opinion


def may_be_read_otherwise(class_name: str) -> bool:
    """Return whether a cell with this class's name could also be a number, a truth value, a gap or a list."""
    if len(class_name) > _LONGEST_VERDICT or re.search("[,|]", class_name):
        return True
    return is_amount(class_name) or class_name.lower() in TRUTH_WORDS or is_gap(class_name)


def check_added_opinions(earlier: Column, added: Column) -> None:
    """Refuse cells for a grader's column that are mostly of another kind than it holds."""
    known = {item for own in earlier.values for item in own}

    def is_other(item: object) -> bool:
        if not isinstance(item, str) or item in known or len(item) > _LONGEST_VERDICT:
            return False
        return is_amount(item) != _holds_scores(added)

    others = np.array([any(map(is_other, own)) for own in added.values])
    count = int(others[added.text_of_row].sum())
    if known and count > _MOST_STRAYS and 2 * count > _filled_rows(added):
        raise GrayzoneError(
            f"The grader {added.name!r} gives {'numbers' if _holds_scores(added) else 'verdicts'}, but it "
            f"does not in {counted(count, 'added row')}, such as {added.texts[others.argmax()][:40]!r}. "
            "Rename that column in the file, or remove the grader first."
        )


def possible_graders(
    columns: Sequence[str], cells_of: Callable[[str], Column | Sequence[str]], *, of_tags: bool = False
) -> list[str]:
    """Return the columns that could be graders: those that hold opinions, and not the same one throughout.

    A grader's reasons are none, though they may be short and few enough to pass for verdicts.
    """
    possible = []
    for column in columns:
        try:
            opinion = checked_opinion(
                cells if isinstance(cells := cells_of(column), Column) else Column.of(column, cells),
                of_tags=of_tags,
            )
        except GrayzoneError:
            continue
        if len(opinion.words) > 1 or len(np.unique(opinion.scores[opinion.present])) > 1:
            possible.append(column)
    reasons = {reasons_column(column, possible) for column in possible}
    return [column for column in possible if column not in reasons]


def is_named_like_a_grader(column: str) -> bool:
    return bool(_GRADER_WORDS.search(plain_name(column)))


def reasons_column(column: str, columns: Sequence[str]) -> str | None:
    """Return the column beside a grader's that holds its reasons, such as `judge_says` beside `judge`."""
    stems = {plain_name(column), re.sub(r"[._](?:value|score|label|verdict)$", "", plain_name(column))}
    wanted = {f"{stem}{joint}{ending}" for stem in stems for joint in "._" for ending in _REASON_ENDINGS}
    return next((other for other in columns if plain_name(other) in wanted), None)


def likely_reference(columns: Sequence[str]) -> str | None:
    return next((c for name in _REFERENCE_NAMES for c in columns if plain_name(c) == name), None)


def _holds_scores(column: Column) -> bool:
    return column.reading.of_items == ColumnKind.NUMBER or column.reading.has_codes


def _filled_rows(column: Column) -> int:
    return int(np.array(list(map(bool, column.values)), dtype=bool)[column.text_of_row].sum())


def _classes_by_number(class_names: Sequence[str]) -> dict[float, str]:
    """Return the classes that are named by numbers, or else those that 1 and 0 stand for."""
    notation = Notation.of(class_names)
    numbered = {number: name for name in class_names if (number := notation.read(name)) is not None}
    truths = {float(TRUTH_WORDS[name.lower()]): name for name in class_names if name.lower() in TRUTH_WORDS}
    return numbered or truths
