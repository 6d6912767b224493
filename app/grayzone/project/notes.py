"""The notes of all questions and of LLMs, and the other texts about rows that can stand in for them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from grayzone.errors import GrayzoneError
from grayzone.project.call_group import CallGroup
from grayzone.sources.grader_columns import reasons_column
from grayzone.store.columns import read_column
from grayzone.store.llm_notes import asked_of, author_of, note_of, notes_by, without_made_up_quotes
from grayzone.store.notes import Note
from grayzone.store.readings.reading import ColumnKind
from grayzone.store.row_texts import ALL_NOTES, PEOPLES_NOTES, RowTexts, TextSource
from grayzone.store.scores import COLUMN, Grader
from grayzone.subsets.fields import column_named

if TYPE_CHECKING:
    import pandas as pd

_ALL, _PEOPLES = TextSource(ALL_NOTES, "Notes"), TextSource(PEOPLES_NOTES, "People's notes")
_ROWS_SAMPLED = 300
# A column is offered as text if its cells have this many words on average. Ids and classes have fewer.
_LEAST_WORDS = 3


class NoteCalls(CallGroup):
    def notes(self) -> "pd.DataFrame":
        """Return the notes of all questions and of LLMs, with `row`, `question`, `author` and `text`."""
        import pandas as pd

        listed = [(each.row, each.question, each.author, each.text) for each in self.all()]
        return pd.DataFrame(listed, columns=["row", "question", "author", "text"]).astype({"row": int})

    def all(self) -> list[Note]:
        """Return every note in order of row, with people's before LLMs'."""
        scores = self._contents.scores
        by_llms = (note for taker in scores.note_takers() for note in notes_by(scores, taker))
        return sorted([*self.by_people(), *by_llms], key=lambda note: note.row)

    def by_people(self) -> list[Note]:
        return [
            Note(row, question.title, author, text)
            for question in self._every_question()
            for row, own in question.notes.by_row().items()
            for author, text in own.items()
        ]

    def note_takers(self) -> list[Grader]:
        return self._contents.scores.note_takers()

    @staticmethod
    def source_of(taker: Grader) -> TextSource:
        return TextSource(taker.name, f"Notes by {author_of(taker)}: {asked_of(taker)}".removesuffix(": "))

    def asked(self) -> list[str]:
        """Return what LLMs have been asked to take notes on, the latest first."""
        return list(filter(None, map(asked_of, reversed(self.note_takers()))))

    def by_llms_on(self, row: int) -> list[tuple[Grader, Note]]:
        scores = self._contents.scores
        said = ((taker, scores.latest(taker, row)) for taker in scores.note_takers())
        return [(taker, note_of(taker, row, x.verdict, x.reasoning)) for taker, x in said if x and x.verdict]

    def texts(self, of: str = ALL_NOTES) -> RowTexts:
        """Return the texts of "notes", "people's notes", a grader, an LLM that took notes, or a column.

        An LLM's notes that found nothing are left out, so that they do not drown the rest.
        """
        contents = self._contents
        if of in (ALL_NOTES, PEOPLES_NOTES):
            source, notes = (_ALL, self.all()) if of == ALL_NOTES else (_PEOPLES, self.by_people())
            if notes or of not in contents.responses.columns:
                return _findings(source, notes)
        graders, takers = contents.opinions.graders(self._question), contents.scores.note_takers()
        if grader := next((each for each in graders if each.name == of), None):
            return self._reasons(grader)
        if (column := column_named(contents.responses.columns, of)) in contents.responses.columns:
            return self._cells(_column_source(column), column)
        if named := [x for x in takers if x.name == of] or [x for x in takers if x.model == of]:
            source = self.source_of(named[0]) if len(named) == 1 else TextSource(of, f"Notes by {of} (LLM)")
            return _findings(source, (note for each in named for note in notes_by(contents.scores, each)))
        known = ", ".join(repr(each.of) for each in self.text_sources())
        raise GrayzoneError(f"There are no notes, grader or column named {of!r}. There are: {known}.")

    def text_sources(self) -> list[TextSource]:
        """Return what `texts` can be asked for: notes, graders that give reasons, and columns of text."""
        contents = self._contents
        takers = [self.source_of(each) for each in contents.scores.note_takers()]
        graders = [each for each in contents.opinions.graders(self._question) if self._has_reasons(each)]
        taken = {name for each in graders for name in (each.name, self._reasons_column(each))}
        return [
            _ALL,
            *([_PEOPLES, *takers] if takers else []),
            *map(_reasons_source, graders),
            *(_column_source(name) for name in self._text_columns() if name not in taken),
        ]

    def _reasons_column(self, grader: Grader) -> str | None:
        columns = self._contents.responses.columns
        return reasons_column(grader.details["column"], columns) if grader.kind == COLUMN else None

    def _has_reasons(self, grader: Grader) -> bool:
        return bool(self._reasons_column(grader)) or any(
            map(self._contents.scores.has_reasons, grader.stored)
        )

    def _reasons(self, grader: Grader) -> RowTexts:
        if not self._has_reasons(grader):
            raise GrayzoneError(
                f"The grader {grader.name} gave no reasons. Choose notes or a column of text."
            )
        if column := self._reasons_column(grader):
            return self._cells(_reasons_source(grader), column)
        # One order of a pair is enough, and the other's reasons name the sides the wrong way round.
        reasons = self._contents.scores.texts(grader.stored[0], "reasoning")
        entries = ((row, text, grader.name, False) for row, text in enumerate(reasons))
        return RowTexts.of(_reasons_source(grader), entries)

    def _cells(self, source: TextSource, name: str) -> RowTexts:
        column = read_column(self._contents.responses, name)
        if column.reading.of_items != ColumnKind.TEXT:
            raise GrayzoneError(f"The column {name} holds no text. Choose notes, a grader or another column.")
        texts = ["\n".join(map(str, own)) for own in column.values]
        places = column.text_of_row.tolist()
        return RowTexts.of(source, ((row, texts[at], name, False) for row, at in enumerate(places)))

    def _text_columns(self) -> list[str]:
        """Return the columns of sentences, as far as a sample of each file's rows shows."""
        responses = self._contents.responses
        sample = responses[:: len(responses) // _ROWS_SAMPLED + 1]
        prompts = (file.prompt_column for file in responses.files.values())
        found = []
        for name in dict.fromkeys([*responses.other_columns, *filter(None, prompts)]):
            cells = [cell for each in sample if (cell := each.cells.get(name, "").strip())]
            if cells and sum(map(_word_count, cells)) >= _LEAST_WORDS * len(cells):
                found.append(name)
        return found


def _word_count(text: str) -> int:
    """Count words of letters, and about two characters as one where a script has no spaces."""
    words = [word for word in text[:200].split() if any(map(str.isalpha, word))]
    return sum(max(1, sum(each >= "\u0e00" for each in word) // 2) for word in words)


def _findings(source: TextSource, notes: Iterable[Note]) -> RowTexts:
    entries = ((x.row, without_made_up_quotes(x.text), x.author, x.by_person) for x in notes if x.is_finding)
    return RowTexts.of(source, entries)


def _reasons_source(grader: Grader) -> TextSource:
    return TextSource(grader.name, f"Reasons of {grader.name}")


def _column_source(name: str) -> TextSource:
    return TextSource(name, f"Column {name}")
