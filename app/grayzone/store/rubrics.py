"""A question's rubric, which people and LLMs both read, and its earlier versions."""

import difflib
import json
from dataclasses import asdict, dataclass
from typing import Any, Self

from grayzone.store.database import Database, now


@dataclass(frozen=True)
class Rubric:
    """`classes` has each class's definition by its name. `reference` is a column."""

    title: str
    classes: dict[str, str]
    guidance: str = ""
    reference: str | None = None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(fields["title"], dict(fields["classes"]), fields["guidance"], fields["reference"])

    def __str__(self) -> str:
        classes = (f"- {name}: {text}" if text else f"- {name}" for name, text in self.classes.items())
        guidance = ["", "Guidance:", self.guidance] if self.guidance else []
        return "\n".join([f"Question: {self.title}", "", "Classes:", *classes, *guidance])

    def diff(self, earlier: "Rubric") -> list[str]:
        """This rubric's lines and those that it dropped, each behind "+ ", "- " or two spaces."""
        return [line for line in difflib.ndiff(_lines(earlier), _lines(self)) if not line.startswith("?")]


def _lines(rubric: Rubric) -> list[str]:
    return [*str(rubric).splitlines(), *([f"Reference: {rubric.reference}"] if rubric.reference else [])]


class RubricVersions:
    """The rubrics that a question has had, numbered from 1."""

    def __init__(self, database: Database, question: int) -> None:
        self._database = database
        self._question = question

    def all(self) -> list[Rubric]:
        sql = "SELECT content FROM rubrics WHERE question = ? ORDER BY id"
        with self._database.reading_content():
            return [
                Rubric.from_json(json.loads(each)) for (each,) in self._database.query(sql, self._question)
            ]

    def number_of(self, rubric: Rubric) -> int:
        """The number that it has, or would get if it were kept now."""
        return [*self.all(), rubric].index(rubric) + 1

    def keep(self, rubric: Rubric) -> int:
        """Return its number. Going back to an earlier rubric makes no new version."""
        with self._database.transaction():
            if rubric not in self.all():
                values = self._question, self._database.author, now(), json.dumps(asdict(rubric))
                self._database.execute("INSERT INTO rubrics VALUES (NULL, ?, ?, ?, ?)", *values)
            return self.number_of(rubric)
