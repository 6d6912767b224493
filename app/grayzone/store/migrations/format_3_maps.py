"""A project of runs keeps its behavior map. Format 1 stored a place for each last reply, not each run."""

import hashlib
import io
import json
import sqlite3
from tokenize import TokenError

import numpy as np

_BY_REPLY, _BY_RUN = "behavior 2", "behavior 2 of runs"
_PARTS = "SELECT part, npy FROM cache WHERE name = 'behavior map' AND recipe = ? ORDER BY part"


def migrate(connection: sqlite3.Connection) -> None:
    # Endings are now kept in another form.
    connection.execute("DELETE FROM cache WHERE name LIKE '%phrase ends'")
    parts = connection.execute(_PARTS, [_BY_REPLY]).fetchall()
    if not parts or connection.execute(_PARTS, [_BY_RUN]).fetchone():
        return
    if not (replies := _reply_of_each_point(connection)):
        return
    try:
        xy = np.empty((0, 2), dtype=np.float32)
        for start, part in parts:
            xy = np.concatenate([xy[:start], np.lib.format.read_array(io.BytesIO(part), allow_pickle=False)])
        np.save(npy := io.BytesIO(), xy[replies])
    except (IndexError, ValueError, TypeError, SyntaxError, TokenError):
        return  # A map that is damaged, or lacks rows, is computed again.
    connection.execute("DELETE FROM cache WHERE name LIKE 'behavior %' AND recipe = ?", [_BY_REPLY])
    connection.execute("INSERT INTO cache VALUES ('behavior map', ?, 0, ?)", [_BY_RUN, npy.getvalue()])


def _reply_of_each_point(connection: sqlite3.Connection) -> list[int]:
    """Return the number of each distinct transcript's last reply, or an empty list if there is no run."""
    sql = "SELECT id, columns, prompt_column, system_column, history_column FROM files"
    places = {
        file: [name and json.loads(columns).index(name) for name in names]
        for file, columns, *names in connection.execute(sql)
        if names[-1]
    }
    if not places:
        return []
    points: dict[tuple[int, bytes], None] = {}
    for file, reply, stored in connection.execute("SELECT file, point, cells FROM responses ORDER BY row"):
        cells = json.loads(stored)
        turns = ["" if at is None else cells[at] for at in places.get(file, [None])]
        is_run = turns[-1] not in ("", "[]")
        points[reply, hashlib.sha256(json.dumps(turns).encode()).digest() if is_run else b""] = None
    return [reply for reply, _ in points] if any(run for _, run in points) else []
