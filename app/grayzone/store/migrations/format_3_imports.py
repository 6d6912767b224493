"""Format 3 records each import. An older project's files and labels tell most of how they were read."""

import ast
import json
import re
import sqlite3
from contextlib import suppress
from typing import Any

_TABLE = """
CREATE TABLE imports (
    first_row   INTEGER PRIMARY KEY REFERENCES responses,
    addition    INTEGER NOT NULL,
    name        TEXT NOT NULL,
    sha256      TEXT,
    imported_at TEXT,
    reading     TEXT,
    brought     TEXT NOT NULL
)
"""
_FILES = """
SELECT first, last, name, path, columns, remarks, response_column, prompt_column, id_column, system_column
FROM files JOIN (SELECT file, min(row) AS first, max(row) AS last FROM responses GROUP BY file) ON file = id
ORDER BY first
"""
_LABELS = """
SELECT min(row), labeler, question, class,
    step = (SELECT min(step) FROM class_edits WHERE class = labels.class)
FROM labels JOIN steps ON step = steps.id JOIN responses USING (row)
WHERE source = 'imported' AND summary = 'Import labels' AND state IN ('fixed', 'done')
GROUP BY file, labeler, question, class, step ORDER BY min(labels.id)
"""
_STACKED = re.compile(r"Made a row for each response in ('.*'|\".*\")\.")
# A guess or a reader of logs may have given these, so they are not taken for the user's choice.
_USUAL = ("response", "answer", "text", "prompt", "system", "id")


def migrate(connection: sqlite3.Connection) -> None:
    connection.execute(_TABLE)
    labels: dict[int, list[Any]] = {}
    file_of = "SELECT file FROM responses WHERE row = ?"
    for row, *label in connection.execute(_LABELS).fetchall():
        labels.setdefault(connection.execute(file_of, [row]).fetchone()[0], []).append(label)
    end = -1
    for first, last, name, path, columns, remarks, *roles in connection.execute(_FILES).fetchall():
        # The files within an export may be interleaved, and then go only together.
        is_within, end = first < end, max(end, last)
        if is_within:
            continue
        own = labels.get(connection.execute(file_of, [first]).fetchone()[0], [])
        reading = None
        with suppress(ValueError, TypeError, SyntaxError):  # Damage is reported when the rows are read.
            if not path.endswith(b"generated replies"):
                reading = json.dumps(_reading(json.loads(columns), json.loads(remarks), roles, own))
        brought = json.dumps({"classes": sorted({class_id for *_, class_id, is_new in own if is_new})})
        connection.execute(
            "INSERT INTO imports VALUES (?1, ?1, ?2, NULL, NULL, ?3, ?4)", [first, name, reading, brought]
        )


def _reading(columns: list[str], remarks: list[str], roles: list[str], labels: list[Any]) -> dict[str, Any]:
    found = dict(zip(("response", "prompt", "id", "system"), roles, strict=True))
    choices: dict[str, Any] = {role: name for role, name in found.items() if name not in _USUAL}
    for remark in remarks:
        # Conversations side by side are stacked by their reader, which leaves a history.
        if (stacked := _STACKED.fullmatch(remark)) and "history" not in columns:
            choices["response"] = ast.literal_eval(f"[{stacked[1]}]")
    choices["each_turn"] = {"conversation", "turn", "history"} <= set(columns)
    named = {labeler: question for labeler, question, *_ in labels if labeler in columns}
    choices["labels"] = list(named) or None
    return {
        "choices": choices,
        "roles": found,
        "columns": columns,
        "question": next(iter(named.values()), None),
    }
