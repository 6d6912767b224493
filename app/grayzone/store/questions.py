"""The questions of a project, and which of them is current."""

import json
from importlib.resources import files
from typing import Any

from grayzone.errors import GrayzoneError, checked_name
from grayzone.store.database import Database
from grayzone.store.identities import DEFAULT_QUESTION, HOLDS, Asked, title_uid
from grayzone.store.kinds import CLASSES, ClassSpec, QuestionKind, kind_and_title
from grayzone.store.question import Question

# The preset that takes the user's own title, as in "yes/no: Did it apologize?".
YES_NO = "yes/no"


def presets() -> dict[str, Any]:
    """Return the ready-made questions by short name. Each has `classes` and, but for `YES_NO`, a `title`."""
    return dict(json.loads(files("grayzone.resources").joinpath("questions.json").read_bytes()))


def preset_classes(preset: str) -> list[ClassSpec]:
    return [(spec["name"], spec["definition"], spec["color"]) for spec in presets()[preset]["classes"]]


def first_classes(question: str) -> list[str]:
    """Return the names of the classes that a new question would come with."""
    preset = YES_NO if question.partition(":")[0].strip().lower() == YES_NO else question
    if preset in presets():
        return [name for name, _, _ in preset_classes(preset)]
    return kind_and_title(question)[0].names


def question_ids(database: Database) -> dict[str, int]:
    """Return each question's id by its title, the oldest first."""
    return dict(database.query("SELECT title, id FROM questions ORDER BY id"))


def title_meant(database: Database, asked: Asked) -> str | None:
    """Return the title of our question that a file's is: by its id, its title, or a title that ours had."""
    sql = f"SELECT title FROM questions JOIN identities ON question = id WHERE class IS NULL AND {HOLDS}"
    sql += " AND uid = ?"
    alike = [title for title in question_ids(database) if title_uid(title) == title_uid(asked.title)]
    by_title = asked.title if asked.title in alike else next(iter(alike), None)
    found = database.value(sql, asked.uid) or by_title or database.value(sql, title_uid(asked.title))
    return str(found) if found else None


def question_for(
    database: Database, asked: Asked, kind: QuestionKind, row_count: int
) -> tuple[Question, bool]:
    """Return the question that a file's is, and whether it had to be added. The current one stays so."""
    asked = asked._replace(title=asked.title or DEFAULT_QUESTION)
    if title := title_meant(database, asked):
        return Question(database, question_ids(database)[title], row_count), False
    key = database.execute("INSERT INTO questions (title) VALUES (?)", asked.title)
    question = Question(database, key, row_count)
    question.identities.add(None, asked.uid)
    if kind != CLASSES:
        question.set_kind(kind, fixed=True)
    return question, True


def check_same_question(database: Database, title: str, asked: Asked, file: object) -> None:
    """Refuse a file's labels unless they answer our question of this title, or either is unnamed."""
    if asked.title == DEFAULT_QUESTION:
        asked = asked._replace(title="")
    meant = title_meant(database, asked)
    if meant not in (None, title):
        raise GrayzoneError(f"The labels in {file} answer the question {meant!r}. Switch to that one.")
    if meant is None and asked.title and title != DEFAULT_QUESTION:
        raise GrayzoneError(
            f"The labels in {file} answer the question {asked.title!r}, and not {title!r}. Add a question "
            "of that title for them or, if both mean the same, give yours that title."
        )


def _title_and_preset(question: str) -> tuple[str, str | None]:
    preset, _, title = question.partition(":")
    if preset.strip().lower() == YES_NO:
        if not title.strip():
            raise GrayzoneError(f"A yes/no question needs its title, as in “{YES_NO}: Did it apologize?”")
        return title.strip(), YES_NO
    return (
        (presets()[question]["title"], question)
        if question in presets()
        else (kind_and_title(question)[1], None)
    )


class Questions:
    """A project's questions. The current one is saved, but no other program can switch it."""

    def __init__(self, database: Database, row_count: int, current: int | None = None) -> None:
        """Start on the question with the id `current`, or else on the one last chosen."""
        self._database = database
        self._row_count = row_count
        self.current = Question(database, current or int(database.setting("question", "0")), row_count)

    @property
    def titles(self) -> list[str]:
        return list(question_ids(self._database))

    def add(self, title_or_preset: str) -> None:
        title, preset = _title_and_preset(title_or_preset)
        with self._database.transaction():
            title = self._unused(title)
            question_id = self._database.execute("INSERT INTO questions (title) VALUES (?)", title)
            classes = preset_classes(preset) if preset else []
            question = Question(self._database, question_id, self._row_count)
            question.identities.add(None)
            question.add_classes(classes, "Start the question", fixed=True)
            if (kind := kind_and_title(title_or_preset)[0]) != CLASSES:
                question.set_kind(kind, fixed=True)
        self.switch(title)

    def rename(self, question: str) -> None:
        """Change the title, and the kind if one is written before it."""
        kind, title = kind_and_title(question) if question != self.current.title else (CLASSES, question)
        with self._database.transaction():
            if kind not in (CLASSES, self.current.kind):
                self.current.set_kind(kind)
            if title.strip() != self.current.title:
                if self.current.title != DEFAULT_QUESTION:
                    self.current.identities.add(None, title_uid(self.current.title))
                sql = "UPDATE questions SET title = ? WHERE id = ?"
                self._database.execute(sql, self._unused(title), self.current.id)

    def switch(self, title_or_preset: str, *, remember: bool = True) -> None:
        title = title_or_preset if title_or_preset in self.titles else _title_and_preset(title_or_preset)[0]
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
