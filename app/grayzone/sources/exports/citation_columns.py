"""A row's citations as an export's columns, and reading them back."""

import json
from collections.abc import Iterator
from math import isnan

from grayzone.errors import GrayzoneError
from grayzone.sources.numbers import read_numbers
from grayzone.sources.table import Table
from grayzone.store.citations import Citation, Cited

CITED_TURN, CITED_TEXT, CITATIONS = "gz_cited_turn", "gz_cited_text", "gz_citations"


def citation_columns(cited: dict[int, Cited], row_count: int) -> dict[str, list[str]]:
    """Return the first citation's turn and words, and all as JSON. There are no columns without any."""
    turns, texts, lists = ([""] * row_count for _ in range(3))
    for row, own in cited.items():
        if listed := [x._asdict() | {"labeler": who} for who, each in own.items() for x in each]:
            # The turn is text, since numbers with gaps are written as 3.0.
            turns[row], texts[row] = str(listed[0]["turn"]), listed[0]["text"]
            lists[row] = json.dumps(listed, ensure_ascii=False)
    return {CITED_TURN: turns, CITED_TEXT: texts, CITATIONS: lists} if any(turns) else {}


def carried_citations(table: Table) -> Iterator[tuple[int, Cited]]:
    """Yield each row of an export that has citations. The labeler is empty where the export does not say.

    A citation whose words are no longer in its turn is kept too, and so is one that the list lacks.
    """
    if not {CITED_TURN, CITATIONS} & set(table.columns):
        return
    turns, texts, lists = map(table.column_or_blanks, (CITED_TURN, CITED_TEXT, CITATIONS))
    where = f"{CITED_TURN} of {table.path}"
    for row, (turn, text) in enumerate(zip(read_numbers(turns, where).tolist(), texts, strict=True)):
        listed = _listed(lists[row], f"{CITATIONS} of {table.path}") if lists[row].strip() else []
        if not isnan(turn):
            if not (turn.is_integer() and 1 <= turn < 2**31):
                raise GrayzoneError(f"{where} holds {turn:g}, but turns are numbered 1, 2, 3 and so on.")
            # A spreadsheet may have changed the line ends.
            if not any(x.turn == turn and text.split() in (x.text.split(), []) for _, x in listed):
                listed.insert(0, (listed[0][0] if listed else "", Citation(int(turn), text)))
        cited: Cited = {}
        for who, citation in dict.fromkeys(listed):
            cited.setdefault(who, []).append(citation)
        if cited:
            yield row, cited


def with_labeler(cited: Cited, labeler: str) -> Cited:
    """Return the citations, with those that name no labeler given to this one."""
    named: Cited = {}
    for who, own in cited.items():
        named.setdefault(who or labeler, []).extend(own)
    return named


def _listed(cell: str, where: str) -> list[tuple[str, Citation]]:
    try:
        listed = [(x.get("labeler", ""), Citation(x["turn"], x.get("text", ""))) for x in json.loads(cell)]
        if all(
            (type(who), type(turn), type(text)) == (str, int, str) and 1 <= turn < 2**31
            for who, (turn, text) in listed
        ):
            return listed
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise GrayzoneError(
        f'{where} holds {cell[:60]!r}, but needs a list such as [{{"turn": 2, "text": "I checked"}}]. '
        "Mend that cell, or empty it."
    )
