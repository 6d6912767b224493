"""The questions of a project, and which of them is current."""

import json
from importlib.resources import files
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.store.database import Database
from grayzone.store.question import Question, checked_name


def presets() -> dict[str, Any]:
    """Ready-made questions by short name, each with a `title` and its `classes`."""
    return dict(json.loads(files("grayzone.resources").joinpath("questions.json").read_bytes()))


def preset_classes(preset: str) -> list[tuple[str, str, str | None]]:
    return [(spec["name"], spec["definition"], spec["color"]) for spec in presets()[preset]["classes"]]


def question_ids(database: Database) -> dict[str, int]:
    """By title, the oldest first."""
    return dict(database.query("SELECT title, id FROM questions ORDER BY id"))


class Questions:
    """A project's questions. The current one is saved, but no other program can switch it."""

    def __init__(self, database: Database, row_count: int, current: int | None = None) -> None:
        """`current` is a question's id, and defaults to the one last chosen."""
        self._database = database
        self._row_count = row_count
        self.current = Question(database, current or int(database.setting("question", "0")), row_count)

    @property
    def titles(self) -> list[str]:
        return list(question_ids(self._database))

    def add(self, title_or_preset: str) -> None:
        preset = presets().get(title_or_preset)
        with self._database.transaction():
            title = self._unused(preset["title"] if preset else title_or_preset)
            question_id = self._database.execute("INSERT INTO questions (title) VALUES (?)", title)
            classes = preset_classes(title_or_preset) if preset else []
            question = Question(self._database, question_id, self._row_count)
            question.add_classes(classes, "Start the question", fixed=True)
        self.switch(title)

    def rename(self, title: str) -> None:
        with self._database.transaction():
            if title.strip() != self.current.title:
                sql = "UPDATE questions SET title = ? WHERE id = ?"
                self._database.execute(sql, self._unused(title), self.current.id)

    def switch(self, title_or_preset: str, *, remember: bool = True) -> None:
        title = title_or_preset
        if title not in self.titles and title in presets():
            title = presets()[title]["title"]
        question_id = self._database.value("SELECT id FROM questions WHERE title = ?", title)
        if question_id is None:
            raise GrayzoneError(f"There is no question {title!r}. The questions are: {self.titles}.")
        if remember:
            self._database.store_setting("question", str(question_id))
        self.current = Question(self._database, question_id, self._row_count)

    def _unused(self, title: str) -> str:
        title = checked_name(title, "question")
        if title in self.titles:
            raise GrayzoneError(f"The project already has the question {title!r}.")
        return title
