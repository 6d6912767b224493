"""Queries that are kept under a name."""

from grayzone.store.database import Database


def saved_queries(database: Database) -> dict[str, str]:
    return dict(database.query("SELECT name, query FROM saved_queries ORDER BY name COLLATE NOCASE"))


def put_query(database: Database, name: str, query: str) -> None:
    database.execute("INSERT OR REPLACE INTO saved_queries VALUES (?, ?)", name, query)


def drop_query(database: Database, name: str) -> None:
    database.execute("DELETE FROM saved_queries WHERE name = ?", name)
