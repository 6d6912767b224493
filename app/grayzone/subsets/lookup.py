"""Looking a query's terms up in a project."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.store.opinions import Opinion
from grayzone.store.question import Question
from grayzone.strings import storable
from grayzone.subsets import facets
from grayzone.subsets.cells import Cells, scores_matching
from grayzone.subsets.facets import COLUMN_PREFIX, LABEL, SCORE_PREFIX, STATUS, Facet
from grayzone.subsets.fields import MISQUOTED, NOTE, QUESTION_PREFIX, SAVED, Fields
from grayzone.subsets.index import PARTS, Index, TextsByRow
from grayzone.subsets.pairs import MODEL, PAIR_PREFIX
from grayzone.subsets.patterns import Matcher
from grayzone.subsets.query import LIVE_FACETS, Clause, Miss, Query
from grayzone.subsets.syntax import ANYWHERE, Term, Value, folded, parse, quoted, spelled

_MOST_NESTED = 20
_COMPARISON = re.compile(r"(\w[\w.-]*)(?:==?|\N{FULLWIDTH COLON}|([<>]=?))([^=<>]+)")
# The export's words for how a row came by its label.
_SOURCE_WORDS = {"auto": (facets.PREDICTED, facets.IN_BETWEEN), "": (facets.NO_LABEL,)}


@dataclass(frozen=True, eq=False)
class Lookup:
    """Looks queries up in one project.

    `opinion` gives a grader's, and whether it learned from the labels. `labels_of` gives a question's.
    `misquoted` finds, for each LLM grader, the rows where it quotes words that are not there.
    While `blind`, as in an audit, only the transcripts, the notes and the labels can be asked about.
    """

    index: Index
    fields: Fields
    question: Question
    saved: Mapping[str, str]
    opinion: Callable[[str], tuple[Opinion, bool]]
    labels_of: Callable[[str], Facet]
    misquoted: Mapping[str, Callable[[], Bools]]
    blind: bool = False

    def query(self, text: str, within: tuple[str, ...] = ()) -> Query:
        """Look a query up. `within` names the saved queries that led here."""
        if not isinstance(text, str):
            raise GrayzoneError(f"A query is text, but got {text!r}.")
        text = storable(text).strip()
        clauses, misses = [], list[Miss]()
        keys, words = set[str](), list[Value]()
        for term in parse(text, self.fields.named):
            keys.add(key := term.field.key)
            if self.blind and not term.field.is_text and key not in (LABEL, STATUS):
                raise GrayzoneError(f"During an audit, only text and your labels are searched: {term.typed}")
            if term.unknown and term.negated:
                raise GrayzoneError(
                    f"In {term.typed}, no column is named {term.unknown}.{self._name_hint(term)} "
                    f"To leave out rows with that very text, write -{quoted(term.values[0].text)}"
                )
            if key == SAVED:
                inner = [self._saved(value, within) for value in term.values]
                clauses.append(_any_of(term, inner))
                keys.update(*(each.keys for each in inner))
                # What a saved query seeks is left out by its negation.
                misses += [Miss(x.remark, x.excludes != term.negated) for each in inner for x in each.misses]
                words += [word for each in inner for word in each.words if not term.negated]
            elif term.field.is_text:
                clauses.append(self._text(term, misses))
                if not term.negated and key != NOTE:
                    words += [value for value in term.values if value.text and not _is_any(term, value)]
            elif key in LIVE_FACETS:
                clauses.append(self._live(term))
            else:
                clauses.append(self._whole(term, misses))
        return Query(len(self.index.responses), text, clauses, frozenset(keys), words, misses)

    def _saved(self, value: Value, within: tuple[str, ...]) -> Query:
        name = saved_name(self.saved, value.text)
        if name in within:
            raise GrayzoneError(f"A saved query cannot use itself: {' uses '.join([*within, name])}.")
        if len(within) > _MOST_NESTED:
            raise GrayzoneError(f"Saved queries use one another more than {_MOST_NESTED} deep.")
        try:
            return self.query(self.saved[name], (*within, name))
        except GrayzoneError as error:
            raise error if within else GrayzoneError(f"In the saved query {name}: {error}") from None

    def _text(self, term: Term, misses: list[Miss]) -> Clause:
        key, count = term.field.key, len(self.index.responses)
        notes = TextsByRow(self._notes() if key in (NOTE, ANYWHERE.key) else ())
        in_text, in_note = np.zeros((2, count), dtype=bool)
        for value in term.values:
            is_any, is_none = _is_any(term, value), key != ANYWHERE.key and not value.text
            matcher = Matcher(Value(r"\S", "pattern") if is_any or is_none else value)
            texts, noted = np.zeros((2, count), dtype=bool)
            if key == NOTE:
                noted = notes.found(matcher, count) != is_none
            elif key != ANYWHERE.key:
                texts = self.index.found(matcher, key) != is_none
            else:
                noted = notes.found(matcher, count)
                texts |= self.index.found(matcher)
                # An id may tell which LLM answered.
                if value.kind != "pattern" and value.text.strip() and not self.blind:
                    texts |= self.index.with_id(value.text)
            if not (texts.any() or noted.any()):
                _check_not_comparison(term, value)
                misses.append(Miss(self._text_remark(term, value), term.negated))
            in_text |= texts
            in_note |= noted
        rows = in_text | in_note
        return Clause(term, lambda _: rows, key == NOTE or bool((in_note & ~in_text).any()))

    def _text_remark(self, term: Term, value: Value) -> str:
        if term.unknown and not self.blind:
            hint = self._name_hint(term)
            return f"No column is named {term.unknown}, so {term.typed} was sought as text.{hint}"
        if hint := self._column_hint(term):
            return f"{term.typed} searches text.{hint}"
        sought = f"/{value.text}/" if value.kind == "pattern" else value.text
        if term.field == ANYWHERE:
            return f"No row has the text {quoted(sought)}."
        return f"No row has {term.field.key}:{sought or quoted('')}."

    def _name_hint(self, term: Term) -> str:
        columns = () if self.blind else self.fields.columns
        names = {folded(name): name for name in ("label", "source", "file", SAVED, NOTE, *PARTS, *columns)}
        close = get_close_matches(folded(term.unknown), names, 1)
        return f" Did you mean {spelled(names[close[0]])}?" if close else ""

    def _notes(self) -> list[tuple[int, str]]:
        notes = self.question.notes
        if self.blind:
            return [(row, notes.own(row)) for row in notes.written_here()]
        return [(row, "\n".join(own.values())) for row, own in notes.by_row().items()]

    def _live(self, term: Term) -> Clause:
        key = term.field.key

        @lru_cache(maxsize=1)
        def chosen(names: tuple[str, ...]) -> Bools:
            return np.asarray(np.logical_or.reduce([_named(key, names, value) for value in term.values]))

        def categories(facet: Facet) -> Bools:
            return chosen(tuple(facet.names))

        self._check_names(term, facets.live_names(key, self.question.history.answers().names))
        needs_model = key not in (STATUS, facets.DISPUTED) or (
            key == STATUS and bool(chosen(facets.STATUSES)[facets.PREDICTED :].any())
        )
        return Clause(term, lambda of: of(key).rows_in(categories(of(key))), True, categories, needs_model)

    def _whole(self, term: Term, misses: list[Miss]) -> Clause:
        key, uses_labels = term.field.key, False
        if key.startswith(QUESTION_PREFIX):
            facet = self.labels_of(key.removeprefix(QUESTION_PREFIX))
            self._check_names(term, tuple(facet.names))
            found = [facet.rows_in(_named(LABEL, tuple(facet.names), value)) for value in term.values]
        elif key == MISQUOTED:
            found = [self._misquoted(term, value) for value in term.values]
        elif key.startswith(PAIR_PREFIX):
            first, *others = self.index.of_pairs(name := key.removeprefix(PAIR_PREFIX))
            if name != MODEL:
                self._check_names(term, tuple(first.values))
            found = _in_cells(first, term, misses, *(each.codes for each in others))
        elif key.startswith(COLUMN_PREFIX):
            found = _in_cells(self.index.column(key.removeprefix(COLUMN_PREFIX)), term, misses)
        else:
            opinion, uses_labels = self.opinion(key.removeprefix(SCORE_PREFIX))
            if opinion.words or not (opinion.present.any() or _asks_for_numbers(term)):
                found = _in_verdicts(opinion, term, misses)
            else:
                found = [scores_matching(opinion.name, opinion.scores, value) for value in term.values]
                misses += [
                    Miss(f"No row has {spelled(opinion.name)}:{value.text}.", term.negated)
                    for value, rows in zip(term.values, found, strict=True)
                    if not rows.any()
                ]
        rows = np.logical_or.reduce(found)
        return Clause(term, lambda _: rows, uses_labels)

    def _misquoted(self, term: Term, value: Value) -> Bools:
        if not (names := list(self.misquoted)):
            raise GrayzoneError(f"{term.typed} finds nothing, since this question has no LLM grader.")
        chosen = np.flatnonzero(Cells(MISQUOTED, names, np.arange(len(names))).matching(value))
        if not len(chosen):
            raise GrayzoneError(f"{term.typed} names no LLM grader. There are: {', '.join(names)}.")
        return np.asarray(np.logical_or.reduce([self.misquoted[names[at]]() for at in chosen]))

    def _check_names(self, term: Term, names: tuple[str, ...]) -> None:
        key = LABEL if term.field.key.startswith(QUESTION_PREFIX) else term.field.key
        for value in term.values:
            if not _named(key, names, value).any():
                listed = ", ".join(map(spelled, [*names, *["auto"] * (key == STATUS)]))
                raise GrayzoneError(
                    f"In {term.typed}, {spelled(value.text)} is none of: {listed}.{self._column_hint(term)}"
                )

    def _column_hint(self, term: Term) -> str:
        column = None if self.blind else self.fields.column_behind(term.field.key)
        typed_values = re.split("[:：]", term.typed, maxsplit=1)[-1]
        return f" For the column, write {quoted(column)}:{typed_values}" if column else ""


def saved_name(saved: Mapping[str, str], name: str) -> str:
    """Return a saved query's name as it was spelled when saved."""
    for each in saved:
        if folded(each) == folded(str(name)):
            return each
    raise GrayzoneError(f"No query is saved as {name!r}. Those saved are: {', '.join(saved) or 'none yet'}.")


def _check_not_comparison(term: Term, value: Value) -> None:
    """Refuse an exclusion such as -private=yes that was sought as text in vain, since it keeps every row."""
    is_bare = term.negated and term.field == ANYWHERE and value.kind == "bare"
    if is_bare and (parts := _COMPARISON.fullmatch(value.text)):
        raise GrayzoneError(
            f"{term.typed} leaves nothing out. For a column, write -{parts[1]}:{parts[2] or ''}{parts[3]} "
            f"To leave out rows with that very text, write -{quoted(value.text)}"
        )


def _is_any(term: Term, value: Value) -> bool:
    return term.field != ANYWHERE and value == Value("*")


def _any_of(term: Term, queries: list[Query]) -> Clause:
    return Clause(
        term,
        lambda of: np.logical_or.reduce([each.mask(of) for each in queries]),
        uses_labels=any(each.uses_labels for each in queries),
        needs_model=any(each.needs_model for each in queries),
    )


def _named(key: str, names: tuple[str, ...], value: Value) -> Bools:
    """Return which categories a value names. A question's last is that of the rows without a label."""
    places = np.arange(len(names))
    if key == STATUS and folded(value.text) in _SOURCE_WORDS:
        return np.isin(places, _SOURCE_WORDS[folded(value.text)])
    if key != LABEL:
        return Cells(key.lower(), names, places).matching(value)
    classes = Cells("label", names[:-1], places[:-1]).matching(value)
    return np.append(classes, folded(value.text) in ("", names[-1]))


def _asks_for_numbers(term: Term) -> bool:
    """Return whether a term asks for scores. Until a grader has answered, nothing else tells its kind."""
    return not any(value.text[:1].isalpha() for value in term.values)


def _in_verdicts(opinion: Opinion, term: Term, misses: list[Miss]) -> list[Bools]:
    if not (opinion.words and opinion.tags):
        return _in_cells(Cells(opinion.name, ["", *opinion.words], opinion.verdicts + 1), term, misses)
    facet = facets.opinion_facet(opinion)
    names = Cells(opinion.name, [*facet.names[:-1], ""], np.arange(len(facet.names)))
    return list(map(facet.rows_in, _in_cells(names, term, misses)))


def _in_cells(cells: Cells, term: Term, misses: list[Miss], *more_codes: Ints) -> list[Bools]:
    """Return each value's rows. `more_codes` are further cells of the rows, of which any may match."""
    found = []
    for value in term.values:
        matching = ~cells.equal_to("") if value == Value("*") else cells.matching(value)
        found.append(np.logical_or.reduce([matching[codes] for codes in (cells.codes, *more_codes)]))
        if not found[-1].any():
            close = get_close_matches(value.text, [each for each in cells.values[:200] if len(each) < 80], 1)
            guess = f" Did you mean {spelled(close[0])}?" if close and value.text[:1].isalpha() else ""
            misses.append(Miss(f"No row has {spelled(cells.name)}:{value.text}.{guess}", term.negated))
    return found
