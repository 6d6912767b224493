"""Preparing a query to be recorded with labels, and to be run again later."""

from collections.abc import Mapping
from typing import NoReturn

import numpy as np

from grayzone.arrays import Bools
from grayzone.errors import GrayzoneError
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.subsets.facets import COLUMN_PREFIX
from grayzone.subsets.fields import NOTE, SAVED, Fields
from grayzone.subsets.index import Index
from grayzone.subsets.lookup import Lookup
from grayzone.subsets.syntax import Term, folded, parse


def written_out(query: str, responses: Responses, saved: Mapping[str, str]) -> str:
    """Return the query with each saved query that it requires replaced by that one's text."""

    def text_of(term: Term) -> str:
        if term.field.key == SAVED and not term.negated and len(term.values) == 1:
            for name, text in saved.items():
                if folded(name) == folded(term.values[0].text):
                    return written_out(text, responses, {n: t for n, t in saved.items() if n != name})
        return term.typed

    return " ".join(map(text_of, _terms(query, responses)))


def lasting_terms(query: str, responses: Responses) -> list[Term]:
    """Return the terms on texts and columns. The others find different rows as the work goes on."""
    return [
        term
        for term in _terms(query, responses)
        if not (term.unknown or term.field.key == NOTE)
        and (term.field.is_text or term.field.key.startswith(COLUMN_PREFIX))
    ]


def hits_of(lasting: str, index: Index, question: Question) -> Bools:
    """Return the rows that a query of lasting terms finds now."""
    lookup = Lookup(index, _fields(index.responses), question, {}, _not_lasting, _not_lasting, {})
    try:
        return lookup.query(lasting).mask(_not_lasting)
    except GrayzoneError:
        # Added rows can make a pattern too slow, or a bound unfit for its column. It then confines nothing.
        return np.ones(len(index.responses), dtype=bool)


def _terms(query: str, responses: Responses) -> list[Term]:
    return parse(query, _fields(responses).named)


def _fields(responses: Responses) -> Fields:
    return Fields(responses.other_columns, [], {}, responses.columns)


def _not_lasting(name: str) -> NoReturn:
    raise AssertionError(f"A lasting term cannot ask for {name}.")
