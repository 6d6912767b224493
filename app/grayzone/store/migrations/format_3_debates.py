"""Each speech names the LLM that gave it. Format 1 named one for the whole debate."""

import json
import sqlite3

_JUDGE = 2


def migrate(connection: sqlite3.Connection) -> None:
    for debate, model, stored in connection.execute("SELECT id, model, speeches FROM debates").fetchall():
        speeches = [
            [speaker, text, "".join(own) or ("" if speaker == _JUDGE else model)]
            for speaker, text, *own in json.loads(stored)
        ]
        connection.execute("UPDATE debates SET speeches = ? WHERE id = ?", (json.dumps(speeches), debate))
