"""A question's rubric, which people and LLMs both read, and its earlier versions."""

import difflib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from grayzone.display import displayed
from grayzone.store.database import Database, now
from grayzone.store.examples import Example
from grayzone.store.kinds import CLASSES, QuestionKind, Tags, kind_named
from grayzone.store.responses import Responses


@displayed
@dataclass(frozen=True)
class Rubric:
    """What a question asks. `classes` has each definition by class name, and `reference` is a column."""

    title: str
    classes: dict[str, str]
    guidance: str = ""
    reference: str | None = None
    examples: tuple[Example, ...] = ()
    kind: QuestionKind = CLASSES

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        examples = tuple(map(Example.from_json, fields.get("examples", ())))
        return cls(
            fields["title"],
            dict(fields["classes"]),
            fields["guidance"],
            fields["reference"],
            examples,
            kind_named(fields.get("kind", "")),
        )

    def to_json(self) -> dict[str, Any]:
        """Return the rubric as it reads back from a file, since graders are told apart by it."""
        fields = json.loads(json.dumps(asdict(self) | {"kind": str(self.kind)}))
        return {key: value for key, value in fields.items() if value or key not in ("examples", "kind")}

    def for_rows(self, rows: Sequence[int], responses: Responses) -> Self:
        """Return the rubric without the examples that would tell these rows' labels."""
        if not self.examples:
            return self
        told = responses.kin([each.row for each in self.examples if each.row is not None], rows)
        return replace(self, examples=tuple(each for each in self.examples if each.row not in told))

    def __str__(self) -> str:
        """Return the rubric's text without the examples, which depend on the row at hand."""
        classes = (f"- {name}: {text}" if text else f"- {name}" for name, text in self.classes.items())
        guidance = ["", "Guidance:", self.guidance] if self.guidance else []
        heading = "Tags, of which any number may apply:" if isinstance(self.kind, Tags) else "Classes:"
        return "\n".join([f"Question: {self.title}", "", heading, *classes, *guidance])

    def diff(self, earlier: "Rubric") -> list[str]:
        """Return this rubric's lines and those that it dropped, each behind "+ ", "- " or two spaces."""
        return [line for line in difflib.ndiff(_lines(earlier), _lines(self)) if not line.startswith("?")]


def _lines(rubric: Rubric) -> list[str]:
    reference = [f"Reference: {rubric.reference}"] if rubric.reference else []
    return "\n".join([str(rubric), *reference, *map(str, rubric.examples)]).splitlines()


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
        """Return the number that a rubric has, or would get if it were kept now."""
        return [*self.all(), rubric].index(rubric) + 1

    def keep(self, rubric: Rubric) -> int:
        """Return its number. Going back to an earlier rubric makes no new version."""
        with self._database.transaction():
            if rubric not in self.all():
                values = self._question, self._database.author, now(), json.dumps(rubric.to_json())
                self._database.execute("INSERT INTO rubrics VALUES (NULL, ?, ?, ?, ?)", *values)
            return self.number_of(rubric)
