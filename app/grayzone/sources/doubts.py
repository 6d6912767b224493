"""Refusing a doubtful reading, with the options that would read the file."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter

from grayzone.errors import GrayzoneError
from grayzone.sources.checking.columns import is_given_field
from grayzone.sources.checking.faults import fault_of
from grayzone.sources.checking.passages import loses_passages
from grayzone.sources.checking.sample import Fault, mostly_questions
from grayzone.sources.choices import Choices
from grayzone.sources.input_table import Input
from grayzone.sources.names import response_claim
from grayzone.sources.opening import format_of
from grayzone.sources.pointing.documents import table_documents
from grayzone.sources.pointing.following import follow
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.search import find_pointers
from grayzone.sources.read import read_documents, read_tables
from grayzone.sources.roles import Roles, guess_roles, listing, longest_column, require_response
from grayzone.sources.table import Table

_MOST_OFFERS, _ROWS_TO_TRY = 2, 1000
_POINT = "Point at its parts with --records, --prompt and --response."


def checked(given: Input) -> Input:
    """Return the input with any doubt about its reading."""
    if given.doubt or given.pair:
        return given
    return replace(given, doubt=doubt_about_reading(given.table, given.roles, given.choices or Choices()))


def doubt_about_reading(table: Table, roles: Roles, told: Choices) -> str:
    """Return why a table cannot be taken as it is, and what would read it.

    Naming the response, or a message's text, settles it.
    """
    is_pointed = told.pointer.finds_responses
    if told.response or told.text or not (fault := fault_of(table, roles, is_pointed=is_pointed)):
        return ""
    if is_pointed:
        return (
            f"{table.path} may be misread: {fault}. Point also at who speaks in a message with --speaker, "
            "and at what is said with --text, or speaker= and text= in Python."
        )
    way = _offer(table, told, fault) or _POINT
    named = _options(Pointer(told.records, response=guess_roles(table, roles).response))
    return f"{table.path} may be misread: {fault}. {way} If the reading is right, give {named}."


def check_has_response(table: Table, roles: Roles, told: Choices) -> None:
    """Refuse a table with no response column, and offer what the file's shape suggests."""
    if not roles.response:
        fault = fault_of(table, replace(roles, response=longest_column(table, roles.prompt)))
        way = _offer(table, told, fault if fault and fault.holds_for_any else None)
        if way or any(cell[:1] == "[" for row in table.rows[:1] for cell in row):
            raise GrayzoneError(
                f"Cannot tell which column of {table.path} holds the responses. Name it with --response, or "
                f"response= in Python. {way or _POINT} {listing(table)}"
            )
    require_response(table, roles)


def _offer(table: Table, told: Choices, fault: Fault | None) -> str:
    offers = islice(sound_pointers(table, told, fault), 1 if fault and fault.mend else _MOST_OFFERS)
    ways = " Or try: ".join(f"{_options(each)} (in Python, {_arguments(each)})." for each in offers)
    return ways and f"These options read it: {ways}"


def sound_pointers(table: Table, told: Choices, fault: Fault | None) -> Iterator[Pointer]:
    """Yield the likely pointers whose own reading passes the check."""
    # A long table is tried on its first rows, and so is a DataFrame or a piece of a file.
    # The rows of a whole document may lie within it, and their paths would then start too deep.
    are_top = table.is_as_written and format_of(table) not in ("JSON", "YAML")
    on_rows = table.sha256 is None or (are_top and len(table.rows) > _ROWS_TO_TRY)
    documents = []
    with suppress(GrayzoneError):
        head = replace(table, rows=table.rows[:_ROWS_TO_TRY])
        if not on_rows:
            documents = read_documents(table.path, told.encoding)
        elif not table.format:
            documents = table_documents(head)
    own = [replace(fault.mend, records=told.records or fault.mend.records)] if fault and fault.mend else []
    waiting, seen = [_grouped(table, each) for each in (*own, *find_pointers(documents))], set()
    while waiting:
        if (pointer := waiting.pop(0)) in seen:
            continue
        seen.add(pointer)
        if pointer.response and is_given_field(pointer.response) and not response_claim(pointer.response):
            continue
        with suppress(GrayzoneError):
            asked = Roles(pointer.response, pointer.prompt)
            if on_rows:
                tried = follow(table.path, documents, pointer)
            else:
                (tried,) = read_tables([table.path], asked, told.encoding, pointer=pointer)
            roles = guess_roles(tried, asked)
            if not roles.response or not _are_replies(tried, roles):
                continue
            if not (left := fault_of(tried, roles)):
                yield pointer
            elif left.mend and left.mend.prompt and not pointer.prompt:
                # The check has found what the search did not.
                waiting.insert(0, replace(pointer, prompt=left.mend.prompt))
            elif left.mend and (left.mend.conversation or left.mend.is_of_events):
                waiting.insert(0, _grouped(table, replace(left.mend, records=pointer.records)))


def _are_replies(table: Table, roles: Roles) -> bool:
    """Say whether the responses are worth offering. At least half of the rows must have one.

    With no prompts, nothing shows that they answer anything, so they must be the file's main text.
    Questions that answer nothing are the prompts.
    """
    said = list(filter(None, table.column(roles.response or "")))
    if not said or 2 * len(said) < len(table.rows):
        return False
    if any(table.column_or_blanks(roles.prompt or "")):
        return True
    texts = [[x] for x in (*said, *table.column_or_blanks(roles.history or ""))]
    is_main = not loses_passages(table.passages, texts, 1 / 2)
    return is_main and not mostly_questions(said[:_ROWS_TO_TRY])


def _grouped(table: Table, pointer: Pointer) -> Pointer:
    """Return a pointer at events with the column, if any, whose values each mark one stretch of talk."""
    if pointer.group or pointer.records or pointer.conversation or pointer.speaker not in table.columns:
        return pointer
    rows, speaker = table.rows[:_ROWS_TO_TRY], table.columns.index(pointer.speaker)
    for at, name in enumerate(table.columns):
        runs = [{row[speaker] for row in run} for _, run in groupby(rows, itemgetter(at))]
        is_talk = 2 * sum(len(speakers) > 1 for speakers in runs) > len(runs)
        if is_talk and 1 < len(runs) == len({row[at] for row in rows}):
            return replace(pointer, group=name)
    return pointer


def _options(pointer: Pointer) -> str:
    return " ".join(f"--{name} {shlex.quote(path)}" for name, path in pointer.paths.items())


def _arguments(pointer: Pointer) -> str:
    return ", ".join(f"{name}={path!r}" for name, path in pointer.paths.items())
