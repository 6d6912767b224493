"""Finding rows by a query, and keeping queries under names."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial

import numpy as np

from grayzone.errors import GrayzoneError, checked_name
from grayzone.labeling.row_labels import RowLabels
from grayzone.project.call_group import CallGroup
from grayzone.project.grader_views import GraderViews
from grayzone.project.predictions import Predictions
from grayzone.store.columns import read_column
from grayzone.store.opinions import Opinion
from grayzone.store.question import Question
from grayzone.store.questions import presets, question_ids
from grayzone.store.readings.column import Column
from grayzone.store.saved_queries import drop_query, put_query, saved_queries
from grayzone.store.scores import COLUMN, LLM
from grayzone.strings import storable
from grayzone.subsets.cells import term_for_groups
from grayzone.subsets.facets import (
    COLUMN_PREFIX,
    DISAGREEMENT,
    LABEL,
    LABEL_FACETS,
    SCORE_PREFIX,
    Facet,
    label_facet,
)
from grayzone.subsets.fields import MISQUOTED, QUESTION_PREFIX, SAVED, Fields
from grayzone.subsets.lookup import Lookup, saved_name
from grayzone.subsets.pairs import ALIKE, LENGTHS, PAIR_PREFIX, pair_terms
from grayzone.subsets.query import Query
from grayzone.subsets.subset import Found, Subset
from grayzone.subsets.syntax import Term, Value, folded, name_in, parse, quoted, renamed, spelled
from grayzone.subsets.ticking import term_hiding


class Queries(CallGroup):
    def find(self, query: str) -> Found:
        """Return the rows that a query finds, ascending. As `rows`, they let a result say which they are."""
        parsed = self.look_up(query)
        return Found(self.subset(parsed), parsed.remarks)

    def subset(self, parsed: Query) -> Subset:
        model, answers = self._group(Predictions), self._question.history.answers()
        row_labels = model.row_labels(answers) if parsed.needs_model else RowLabels(answers)

        @cache
        def facet(key: str) -> Facet:
            if key == DISAGREEMENT:
                return self._graders.disagreement_facet(row_labels)
            return LABEL_FACETS[key](row_labels)

        return parsed.subset(facet)

    def look_up(self, text: str, *, blind: bool = False) -> Query:
        return self._lookup(self.saved(), blind).query(text)

    def saved(self) -> dict[str, str]:
        return saved_queries(self._contents.database)

    def namesake(self, name: str) -> str | None:
        """Return the saved query that saving under this name would replace."""
        return next((each for each in self.saved() if folded(each) == folded(name)), None)

    def save(self, name: str, query: str) -> None:
        """Keep a query in the project, in place of any other of that name."""
        name, database = storable(checked_name(name, "saved query")), self._contents.database
        old = self.namesake(name)
        saved = {each: text for each, text in self.saved().items() if each != old}
        parsed = self._lookup({**saved, name: query}).query(query, (name,))
        if not parsed.text:
            raise GrayzoneError("An empty query cannot be saved.")
        with database.transaction():
            drop_query(database, old or name)
            put_query(database, name, parsed.text)

    def delete(self, name: str) -> None:
        saved, named = self.saved(), self._fields().named
        name = saved_name(saved, name)
        for other, text in saved.items():
            used = (value for term in parse(text, named) if term.field.key == SAVED for value in term.values)
            if any(folded(value.text) == folded(name) for value in used):
                raise GrayzoneError(f"The saved query {other} uses {name}. Change or delete that one first.")
        drop_query(self._contents.database, name)

    @contextmanager
    def following_names(self) -> Iterator[None]:
        """Saved queries take the new name of the question, or of a class, that is renamed inside."""
        if not self.saved():
            yield
            return
        database, question = self._contents.database, self._question
        with database.transaction():
            named, title, before = self._fields().named, question.title, question.classes
            yield
            now = {each.id: each.name for each in question.classes}
            classes = {each.name: now[each.id] for each in before if now.get(each.id, each.name) != each.name}
            if not classes and title == question.title:
                return
            # `label:` is of whichever question is current, so it keeps a name that another one has too.
            # That goes for the new name as well, or an undo could not take the change back.
            elsewhere = self._classes_of_other_questions()
            own = {old: new for old, new in classes.items() if elsewhere.isdisjoint(map(folded, (old, new)))}
            meant = self._fields().named(Value(question.title, "quoted"))

            def follow(term: Term) -> str:
                if term.field.key != LABEL:
                    return term.typed
                if folded(name := name_in(term)) in ("label", "gz_label"):
                    return renamed(term, name, own)
                if title == question.title:
                    return renamed(term, name, classes)
                if meant is None or meant.key != LABEL:
                    raise GrayzoneError(
                        f"A saved query has {term.typed}, but {question.title!r} already names a column or a "
                        "grader. Choose another title, or change that query first."
                    )
                is_plain = self._fields().named(Value(question.title)) == meant
                return renamed(term, (spelled if is_plain else quoted)(question.title), classes)

            for name, text in self.saved().items():
                put_query(database, name, " ".join(map(follow, parse(text, named))))

    def saved_term(self, name: str) -> str:
        return f"{self._fields().spelling(SAVED)}:{spelled(name)}"

    def of_like_length(self, query: Query) -> str:
        """Return the query's text, narrowed to the pairs whose responses are about as long."""
        return self.keeping(query, PAIR_PREFIX + LENGTHS, ALIKE)

    def keeping(self, query: Query, key: str, value: str) -> str:
        """Return the query's text with one term on a field, or with none if `value` is empty."""
        return query.replacing([key], value and f"{self._fields().spelling(key)}:{value}")

    def terms_for_any_value(self, query: Query) -> list[str]:
        """Return, for each column and grader that a query reads, the term for the rows with a value there."""
        keys = sorted(key for key in query.keys if key.startswith((COLUMN_PREFIX, SCORE_PREFIX)))
        return [f"{self._fields().spelling(key)}:*" for key in keys]

    def misquoted_term(self, grader: str) -> str:
        return f"{self._fields().spelling(MISQUOTED)}:{spelled(grader)}"

    def column(self, name: str) -> Column:
        """Return a column as the project reads it."""
        return read_column(self._contents.responses, name)

    def narrowed(self, subset: Subset, column: str, values: Collection[str]) -> Subset:
        """Return the subset's rows that have one of these values in a column."""
        read = self.column(column)
        wanted = set(map(read.reading.values, values))
        mask = subset.mask & np.array([own in wanted for own in read.values], dtype=bool)[read.text_of_row]
        if np.array_equal(mask, subset.mask):
            return subset
        key = COLUMN_PREFIX + (column.rpartition(":")[0] if read.period else column)
        term = term_for_groups(self._fields().spelling(key), read, values)
        return Subset(mask, f"{subset.query} {term}".strip(), subset.uses_labels)

    def hiding(
        self, query: Query, key: str, facet: Facet, hidden: Collection[str], excluding: bool = True
    ) -> str:
        """Return the query's text, changed to hide just these categories of a facet."""
        return query.replacing([key], term_hiding(self._fields().spelling(key), facet, hidden, excluding))

    @property
    def _graders(self) -> GraderViews:
        return self._group(GraderViews)

    def _lookup(self, saved: Mapping[str, str], blind: bool = False) -> Lookup:
        index, question = self._contents.index, self._question
        misquoted = {
            x.name: partial(self._graders.misquoted, x) for x in self._graders.all() if x.kind == LLM
        }
        return Lookup(
            index, self._fields(), question, saved, self._opinion, self._labels_of, misquoted, blind
        )

    def _fields(self) -> Fields:
        keys = {
            title: LABEL if each == self._question.id else f"{QUESTION_PREFIX}{each}"
            for title, each in question_ids(self._contents.database).items()
        }
        short = {name: keys[each["title"]] for name, each in presets().items() if each.get("title") in keys}
        graders = [x for each in self._graders.all() for x in (*each.orders, each) if x.kind != COLUMN]
        responses = self._contents.responses
        return Fields(
            responses.other_columns, graders, short | keys, responses.columns, pair_terms(responses)
        )

    def _classes_of_other_questions(self) -> set[str]:
        others = (each for each in self._every_question() if each.id != self._question.id)
        return {folded(each.name) for other in others for each in other.classes}

    def _opinion(self, name: str) -> tuple[Opinion, bool]:
        grader = self._graders.find(name)
        saw_labels = bool(grader.details.get("examples")) or "gz_label" in grader.details.values()
        return self._graders.opinion(grader), saw_labels

    def _labels_of(self, question_id: str) -> Facet:
        contents = self._contents
        question = Question(contents.database, int(question_id), len(contents.responses))
        return label_facet(Predictions(self._file, contents, question).row_labels())
