"""Making steps, and taking them back. Each labeler undoes only their own, and never at another's cost."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from grayzone.errors import GrayzoneError
from grayzone.store.answers import Answers
from grayzone.store.database import now
from grayzone.store.history import History
from grayzone.store.steps import IN_FORCE, Step, StepWriter
from grayzone.store.tags import checked_tags
from grayzone.strings import counted, spelling_key


class UndoHistory(History):
    """A question's history, with the steps that add to it and take from it."""

    @contextmanager
    def step(self, summary: str, *, fixed: bool = False, annotates: bool = False) -> Iterator[StepWriter]:
        """Make one undo step. Read the answers before the block: inside, the step is half made."""
        database, own = self._database, (self._question, self._database.author)
        with database.transaction():
            sql = "UPDATE steps SET state = 'dropped' WHERE question = ? AND author = ? AND state = 'undone'"
            database.execute(sql, *own)
            sql = (
                "INSERT INTO steps (question, author, summary, made_at, state, annotates) "
                "VALUES (?, ?, ?, ?, ?, ?)"
            )
            state = "fixed" if fixed else "done"
            yield StepWriter(database, database.execute(sql, *own, summary, now(), state, annotates))

    def is_latest(self, step: int) -> bool:
        """Say whether this is our last step, with nothing to redo after it."""
        return [own for own, _ in self._top("done")] == [step] and not self._top("undone")

    def undo(self) -> Step | None:
        return self._move("done", "undone")

    def redo(self) -> Step | None:
        return self._move("undone", "done")

    def next_undo(self) -> str | None:
        """Return the summary of the step that `undo` would take back."""
        return next((summary for _, summary in self._top("done")), None)

    def next_redo(self) -> str | None:
        return next((summary for _, summary in self._top("undone")), None)

    def _top(self, state: str) -> list[tuple[int, str]]:
        database, own = self._database, (self._question, self._database.author)
        order = "DESC" if state == "done" else "ASC"
        select = "SELECT id, summary, author FROM steps WHERE question = ?1"
        found = database.query(
            f"{select} AND author = ?2 AND state = ?3 ORDER BY id {order} LIMIT 1", *own, state
        )
        if (
            not found
            and state == "undone"
            and not database.value(f"{select} AND author = ?2 AND state != 'fixed'", *own)
        ):
            # Whoever takes a project over may redo where the last person stopped.
            newest = "SELECT max(id) FROM steps WHERE question = ?1 AND state != 'undone'"
            found = database.query(f"{select} AND id > ({newest}) ORDER BY id LIMIT 1", self._question)
        return [(step, summary if by == own[1] else f"{summary} (by {by})") for step, summary, by in found]

    def _move(self, old_state: str, new_state: str) -> Step | None:
        database = self._database
        with database.transaction():
            for step, summary in self._top(old_state):
                before = self.answers() if self._is_shared() else None
                sql = "UPDATE steps SET state = ?, author = ? WHERE id = ?"
                database.execute(sql, new_state, database.author, step)
                if before is not None:
                    self._keep_used_classes(step)
                    self._check_names([each.name for each in before.own_classes])
                    self._check_nothing_lost(before, step, summary, is_undo=new_state == "undone")
                sql = "SELECT row, bits FROM labels WHERE step = ? AND row < ? ORDER BY id"
                rows = self._rows_of(database.query(sql, step, self._row_count))
                return Step(summary, rows or self._annotated_rows(step))
        return None

    def _annotated_rows(self, step: int) -> list[int]:
        where = "WHERE question = ?1 AND row < ?2 AND step = ?3"
        sql = f"SELECT row FROM notes {where} UNION SELECT row FROM citations {where}"
        return [row for (row,) in self._database.query(sql, self._question, self._row_count, step)]

    def _is_shared(self) -> bool:
        """Say whether anybody else has worked here. Alone, undo and redo only bring back earlier states."""
        sql = "SELECT 1 FROM steps WHERE question = ? AND author != ? AND state != 'fixed' LIMIT 1"
        return bool(self._database.value(sql, self._question, self._database.author))

    def _keep_used_classes(self, step: int) -> None:
        """Let a class outlast the step that added it, for as long as a step in force uses it."""
        database = self._database
        absent = (
            "SELECT class, min(step) FROM class_edits WHERE class IN ("
            "SELECT class FROM class_edits WHERE step = ?2 "
            "UNION SELECT heir FROM class_edits WHERE step = ?2 "
            "UNION SELECT class FROM labels WHERE step = ?2) AND class NOT IN ("
            f"SELECT class FROM class_edits JOIN steps ON step = steps.id WHERE {IN_FORCE.replace('?', '?1')}"
            ") GROUP BY class"
        )
        users = (
            f"SELECT id FROM steps WHERE {IN_FORCE} AND id >= ?2 "
            "AND (EXISTS (SELECT 1 FROM labels WHERE step = steps.id AND class = ?3) "
            "OR id IN (SELECT step FROM class_edits WHERE heir = ?3)) ORDER BY id LIMIT 1"
        )
        copy = (
            "INSERT INTO class_edits SELECT NULL, ?, class, name, definition, color, 0, NULL, 1 "
            "FROM class_edits WHERE class = ? ORDER BY step = ? DESC, id DESC LIMIT 1"
        )
        for class_id, birth in database.query(absent, self._question, step):
            if user := database.value(users, self._question, birth, class_id):
                database.execute(copy, user, class_id, step)

    def _check_names(self, before: list[str]) -> None:
        names = [each.name for each in self.classes()]
        then, later = (Counter(map(spelling_key, each)) for each in (before, names))
        for name in names:
            # An old project may hold two spellings of one name.
            if later[spelling_key(name)] > max(then[spelling_key(name)], 1):
                raise GrayzoneError(f"Somebody has since added a class {name!r}. Rename that one first.")

    def _check_nothing_lost(self, before: Answers, step: int, summary: str, *, is_undo: bool) -> None:
        lost = before.ledger.lost_in(self._trial_answers().ledger)
        for labeler in lost.keys() - {self._database.author}:
            sql = "SELECT row, bits FROM labels WHERE step = ? AND labeler = ? AND row < ?"
            brought = (
                self._rows_of(self._database.query(sql, step, labeler, self._row_count)) if is_undo else []
            )
            if count := len(set(lost[labeler]).difference(brought)):
                raise GrayzoneError(
                    f"{'Undoing' if is_undo else 'Redoing'} “{summary}” would take away "
                    f"{counted(count, 'label')} by {labeler}. To do that, make the change anew."
                )
        later_use = (
            f"SELECT author FROM labels JOIN steps ON step = steps.id WHERE {IN_FORCE} AND step > ?2 "
            "AND author != ?3 AND class IN (SELECT class FROM class_edits WHERE step = ?2 AND deleted)"
        )
        if not is_undo and (
            user := self._database.value(later_use, self._question, step, self._database.author)
        ):
            raise GrayzoneError(f"Redoing “{summary}” would take away a class that {user} has used since.")


class TagHistory(UndoHistory):
    """The history of one tag, whose answers are those of a yes/no question. It is for reading."""

    def __init__(self, whole: History, tag: str) -> None:
        super().__init__(whole._database, whole._question, whole._row_count)
        self._whole, self._tag = whole, tag

    def answers(self) -> Answers:
        return checked_tags(self._whole.answers()).of_tags(self._tag)
