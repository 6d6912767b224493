"""Themes: grouping notes, editing the groups, and keeping them as tags."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING

from grayzone.errors import GrayzoneError
from grayzone.grading.proposing import describe_request
from grayzone.grading.theme_names import MOST_THEMES_NAMED, naming_request, propose_names
from grayzone.progress import Progress, no_progress
from grayzone.project.call_group import CallGroup
from grayzone.project.notes import NoteCalls
from grayzone.project.rubrics import Rubrics
from grayzone.store.cache import ArrayCache
from grayzone.store.kinds import Tags
from grayzone.store.notes import note_revision, note_steps
from grayzone.store.question import Question
from grayzone.store.row_texts import ALL_NOTES
from grayzone.strings import counted
from grayzone.themes.board import Board, BoardNote, unused_name
from grayzone.themes.saving import as_last_edited, save_board

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.themes.vectors import Vectors

MOST_THEMES, _NOTES_TO_NAME = 200, 50
_WHAT_WENT_WRONG = "What went wrong?"


class ThemeCalls(CallGroup):
    def themes(
        self, of: str = ALL_NOTES, count: int | None = None, *, progress: Progress = no_progress
    ) -> "pd.DataFrame":
        """Group notes, a grader's reasons or a column of text into themes, and return `row` and `theme`.

        A `count` groups them afresh, into at most that many. Otherwise they are the window's themes, with its
        edits. A row is listed once for each theme that it has a note in. `attrs` has each theme's `typical`
        notes, and the `outlook`: whether new notes still bring new themes.
        """
        import pandas as pd

        board = self.grouped(self.ungrouped(of), count, progress)
        names = [theme.name for theme in board.named]
        lines = sorted((row, name) for name in names for row in board.rows([name]))
        frame = pd.DataFrame(lines, columns=["row", "theme"]).astype({"row": int})
        frame.attrs = {"typical": {name: board.typical(name) for name in names}, "outlook": board.outlook()}
        return frame

    @property
    def note_revision(self) -> object:
        return note_revision(self._contents.database)

    def ungrouped(self, of: str = ALL_NOTES) -> Board:
        """Return the texts of `of` with no themes. People's notes come last, in the order of writing."""
        texts, seen, notes = self._group(NoteCalls).texts(of), Counter[tuple[int, str]](), []
        for row, text, author, by_person in zip(
            texts.rows.tolist(), texts.texts, texts.authors, texts.by_person.tolist(), strict=True
        ):
            seen[row, author] += 1
            notes.append(BoardNote(row, text, f"{seen[row, author]} {author}", author, by_person))
        steps = note_steps(self._contents.database)
        notes.sort(key=lambda note: steps.get((note.row, note.author), 0) if note.by_person else -1)
        return Board.of_notes(texts.source.of, notes)

    def grouped(self, board: Board, count: int | None = None, progress: Progress = no_progress) -> Board:
        """Return the notes in `count` fresh themes, or else in the themes as they were last edited."""
        from grayzone.themes.sorting import completed

        if count is None:
            board = as_last_edited(self._contents.database, board)
        elif not isinstance(count, Integral) or not 1 <= count <= MOST_THEMES:
            raise GrayzoneError(f"The count of themes must be from 1 to {MOST_THEMES}, but got {count!r}.")
        else:
            board = replace(board, themes=(), moved=frozenset(), is_edited=True)
        return completed(board, self._vectors(board, progress), count) if board.notes else board

    def split(self, board: Board, name: str, progress: Progress = no_progress) -> Board:
        from grayzone.themes.sorting import split

        return split(board, self._vectors(board, progress), name)

    def save(self, board: Board) -> None:
        """Keep a board's edits. Later notes then join its themes, or make new ones."""
        save_board(self._contents.database, board)

    def keep(self, board: Board, names: Sequence[str]) -> str:
        """Make these themes tags, as one undo step, and say what was done.

        Only rows with a person's note get the tag, since an LLM's words are never labels. Under another
        kind of question, the latest question of tags becomes the current one, and is made if there is none.
        """
        tags = {
            Tags().checked_class(name): (board.definition(name), board.rows([name], noted_by_people=True))
            for name in names
        }
        if not tags:
            raise GrayzoneError("Choose at least one theme to keep.")
        with self._contents.database.transaction():
            question = self._question_of_tags()
            Rubrics(self._file, self._contents, question).keep_tags(tags)
            self.save(board.fixed())
        kept = f"Kept {counted(len(tags), 'tag')} under “{question.title}”"
        if rows := {row for _, own in tags.values() for row in own}:
            return f"{kept}, and tagged {counted(len(rows), 'noted row')}."
        return f"{kept}. No row is tagged yet, since only a person’s note counts as a label."

    @staticmethod
    def notes_to_name(board: Board) -> dict[str, list[str]]:
        """Return a sample of the notes of the largest themes, from which an LLM can name them."""
        largest = sorted(board.named, key=lambda theme: -len(theme.notes))[:MOST_THEMES_NAMED]
        return {
            theme.name: [
                board.notes[at].text for at in theme.notes[:: len(theme.notes) // _NOTES_TO_NAME + 1]
            ]
            for theme in largest
        }

    @staticmethod
    def describe_naming(notes: dict[str, list[str]], model: str, base_url: str | None, local: bool) -> str:
        return describe_request(naming_request(notes), model, base_url, local=local)

    propose_names = staticmethod(propose_names)

    def _question_of_tags(self) -> Question:
        if isinstance(self._question.kind, Tags):
            return self._question
        questions = self._file.questions
        if titles := [each.title for each in self._every_question() if isinstance(each.kind, Tags)]:
            questions.switch(titles[-1])
        else:
            questions.add(Tags().written(unused_name(_WHAT_WENT_WRONG, questions.titles)))
        return questions.current

    def _vectors(self, board: Board, progress: Progress) -> "Vectors":
        from grayzone.themes.vectors import Vectors, embedded

        texts = [note.text for note in board.notes]
        embeddings = embedded(texts, ArrayCache(self._contents.database), progress)
        progress("Grouping the notes", 0, 0)
        return Vectors(texts, embeddings)
