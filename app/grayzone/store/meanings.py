"""What the classes meant when labels were given: the part of a rubric that decides an answer."""

import json
from collections.abc import Callable
from typing import NamedTuple

from grayzone.store.database import Database

# Stands for the rubric of labels that an export marks as outdated.
UNKNOWN_GUIDANCE = "(an earlier rubric)"


class Meaning(NamedTuple):
    """Each class's definition by its id, the guidance, and the column that responses are checked against."""

    definitions: dict[int, str]
    guidance: str
    reference: str | None

    def filled_from(self, later: "Meaning") -> "Meaning":
        """Return this meaning with a later one's words wherever it had none."""
        definitions = {key: text or later.definitions.get(key, "") for key, text in self.definitions.items()}
        return Meaning(definitions, self.guidance or later.guidance, self.reference)

    def is_reworded_in(self, later: "Meaning") -> bool:
        """Say whether an answer by this meaning could be wrong by a later one, its new classes aside."""
        return (
            self.guidance.split() != later.guidance.split()
            or bool(self.reference and later.reference and self.reference != later.reference)
            or any(
                text.split() != later.definitions.get(class_id, text).split()
                for class_id, text in self.definitions.items()
            )
        )


def store_meaning(database: Database, meaning: Meaning) -> int:
    """Return the meaning's id. Steps that were made under one meaning share it."""
    content = json.dumps([sorted(meaning.definitions.items()), *meaning[1:]])
    known = database.value("SELECT id FROM meanings WHERE content = ?", content)
    return int(known or database.execute("INSERT INTO meanings VALUES (NULL, ?)", content))


def read_meaning(content: str) -> Meaning:
    definitions, guidance, reference = json.loads(content)
    return Meaning({int(key): str(text) for key, text in definitions}, str(guidance), reference)


class StepMeanings(NamedTuple):
    """The steps in force that gave labels, by their meaning's id, and the steps that confirmed a meaning."""

    meanings: dict[int, Meaning]
    steps: dict[int, list[int]]
    confirmations: list[tuple[int, int]]

    def steps_unless(self, holds: Callable[[Meaning], bool]) -> set[int]:
        """Return the steps whose labels were neither given nor confirmed under a meaning that `holds`."""
        sound = {key for key, meaning in self.meanings.items() if holds(meaning)}
        confirmed = max((step for step, key in self.confirmations if key in sound), default=0)
        return {
            step for key, own in self.steps.items() if key not in sound for step in own if step > confirmed
        }
