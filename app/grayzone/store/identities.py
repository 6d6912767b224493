"""The ids by which a question and its classes are known in other projects, hand-outs and exports."""

import secrets
from typing import NamedTuple

from grayzone.store.database import Database
from grayzone.strings import spelling_key

# A project that was given no question has this title, which says nothing of what is asked.
DEFAULT_QUESTION = "Which class is it?"
HOLDS = "(step IS NULL OR step IN (SELECT id FROM steps WHERE state IN ('fixed', 'done')))"


class Asked(NamedTuple):
    """A question as a file names it. `classes` has each class's id by its name. Any part may be unknown."""

    title: str = ""
    uid: str = ""
    classes: dict[str, str] = {}  # noqa: RUF012 - never changed


def title_uid(title: str) -> str:
    """Return the id that a title stands for, since a CSV file carries no other."""
    return f"title:{spelling_key(title)}"


class Identities:
    """One question's ids. A question or class keeps its first one, and gains those that it was matched to."""

    def __init__(self, database: Database, question: int) -> None:
        self._database = database
        self._question = question

    def add(self, class_id: int | None, uid: str = "", step: int | None = None) -> None:
        """Give a class, or with None the question, a further id. The default is a new one."""
        sql = "INSERT OR REPLACE INTO identities VALUES (?, ?, ?, ?)"
        self._database.execute(sql, self._question, class_id, uid or f"gz{secrets.token_hex(8)}", step)

    def adopt(self, class_id: int | None, uid: str) -> None:
        """Make this the only id of a question or class that was just made from another project's."""
        sql = "DELETE FROM identities WHERE question = ? AND class IS ?"
        self._database.execute(sql, self._question, class_id)
        self.add(class_id, uid)

    def link(self, asked: Asked, class_ids: dict[str, int], step: int) -> None:
        """Remember which of ours a file's question and classes were matched to, whatever is renamed later."""
        owners = self.owners()
        pairs = [(None, asked.uid), *((own, asked.classes.get(name)) for name, own in class_ids.items())]
        for own, uid in pairs:
            if uid and uid not in owners:
                self.add(own, uid, step)

    def firsts(self) -> dict[int | None, str]:
        """Return the id to send for each class, and under None for the question."""
        sql = "SELECT class, uid FROM identities WHERE question = ? ORDER BY rowid DESC"
        return dict(self._database.query(sql, self._question))

    def owners(self) -> dict[str, int | None]:
        """Return the class that each id stands for, or None where it is the question."""
        return dict(
            self._database.query(
                f"SELECT uid, class FROM identities WHERE question = ? AND {HOLDS}", self._question
            )
        )
