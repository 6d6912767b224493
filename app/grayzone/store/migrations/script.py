"""Running a migration's SQL."""

import sqlite3


def run(connection: sqlite3.Connection, script: str) -> None:
    # `executescript` would commit the caller's transaction first.
    for statement in script.split(";"):
        connection.execute(statement)
