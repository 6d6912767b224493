"""Taking a project's last rows out of every table, so that the rows which follow inherit nothing."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np

from grayzone.store.bulk_rows import packed, rows_of_entry
from grayzone.store.cache import ArrayCache
from grayzone.store.database import Database
from grayzone.store.joins import Joins
from grayzone.store.scores import COLUMN, IMPORTED, NOTE_TAKER


def truncate(database: Database, count: int, classes: Collection[int]) -> None:
    """Keep the first `count` rows. Those of `classes` that nothing else uses go with the others."""
    with database.transaction():
        steps: set[int] = set()
        for table, column in _referring_to(database, "responses"):
            if table in _tables_with_steps(database):
                sql = f"SELECT DISTINCT step FROM {table} WHERE {column} >= ?"
                steps.update(step for (step,) in database.query(sql, count))
            database.execute(f"DELETE FROM {table} WHERE {column} >= ?", count)
        with _indexed(database, "responses", "points", "files"):
            database.execute("DELETE FROM responses WHERE row >= ?", count)
            texts = database.value("SELECT max(point) + 1 FROM responses")
            database.execute("DELETE FROM points WHERE id >= ?", texts)
            database.execute("DELETE FROM files WHERE id NOT IN (SELECT file FROM responses)")
        database.execute("DELETE FROM joins WHERE name NOT IN (SELECT name FROM joined_cells)")
        database.execute("DELETE FROM readings WHERE first_row >= ?", count)
        _trim_bulk_labels(database, count)
        _trim_examples(database, count)
        _trim_audits(database, count)
        _trim_graders(database, count)
        _drop_empty_steps(database, steps | _drop_unused_classes(database, classes))
        # Embeddings may have been paid for, and each is of one text alone. The rest was fitted to all rows.
        ArrayCache(database).keep_only("embeddings", texts)
        # No other connection then finds the commit that it last saw, so none writes by its old row numbers.
        span = database.value("SELECT max(id) - min(id) + 1 FROM commits")
        database.execute("UPDATE commits SET id = id + ?", span)


def _referring_to(database: Database, parent: str) -> list[tuple[str, str]]:
    """Return each table and column that has a foreign key to `parent`, quoted for SQL."""
    return [
        (table, _quoted(key[3]))
        for table in _tables(database)
        for key in database.query(f"PRAGMA foreign_key_list({table})")
        if key[2] == parent
    ]


def _tables(database: Database) -> list[str]:
    return [
        _quoted(name) for (name,) in database.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    ]


def _tables_with_steps(database: Database) -> list[str]:
    return [
        x for x in _tables(database) if any(c[1] == "step" for c in database.query(f"PRAGMA table_info({x})"))
    ]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def _indexed(database: Database, *parents: str) -> Iterator[None]:
    """Index the keys to these tables for a while. SQLite would scan them all for each row that it deletes."""
    keys = [key for parent in parents for key in _referring_to(database, parent)]
    for number, (table, column) in enumerate(keys):
        database.execute(f"CREATE INDEX truncating_{number} ON {table} ({column})")
    yield
    for number in range(len(keys)):
        database.execute(f"DROP INDEX truncating_{number}")


def _trim_bulk_labels(database: Database, count: int) -> None:
    sql = "SELECT id, row, bits FROM labels WHERE row + 8 * length(bits) > ?"
    for entry, first, bits in database.query(sql, count):
        _, kept = packed(rows_of_entry(first, bits, count))
        database.execute("UPDATE labels SET bits = ? WHERE id = ?", kept, entry)


def _trim_examples(database: Database, count: int) -> None:
    """Take the removed rows' text out of the rubrics that were kept or sent to graders."""
    for table, column, path in (
        ("rubrics", "content", "$.examples"),
        ("graders", "details", "$.rubric.examples"),
    ):
        examples = f"FROM json_each({column}, ?1) WHERE json_extract(value, '$.row')"
        kept = f"SELECT json_group_array(json(value)) {examples} < ?2"
        database.execute(
            f"UPDATE {table} SET {column} = json_set({column}, ?1, json(({kept}))) "
            f"WHERE EXISTS (SELECT 1 {examples} >= ?2)",
            path,
            count,
        )


def _trim_audits(database: Database, count: int) -> None:
    """Cut each audit to the rows that stay. They keep their chances, so it is a fair sample of them."""
    for key, *listed in database.query("SELECT id, rows, chances FROM rounds"):
        rows, chances = (np.array(json.loads(each)) for each in listed)
        kept = (json.dumps(each[rows < count].tolist()) for each in (rows, chances))
        database.execute("UPDATE rounds SET rows = ?, chances = ? WHERE id = ?", *kept, key)
    database.execute("DELETE FROM rounds WHERE rows = '[]'")
    database.execute("DELETE FROM audits WHERE id NOT IN (SELECT audit FROM rounds)")
    for table in ("audits", "frozen_guesses"):
        database.execute(f"UPDATE {table} SET row_count = min(row_count, ?)", count)
    # The next audit takes a deleted one's id, and these scores came before it.
    newest = database.value("SELECT coalesce(max(id), 0) FROM audits")
    database.execute("UPDATE scores SET last_audit = ?1 WHERE last_audit > ?1", newest)


def _trim_graders(database: Database, count: int) -> None:
    """Cut the waiting batches, and drop the graders and references that only the removed rows had."""
    for batch, rows in database.query("SELECT id, rows FROM batches"):
        kept = [row for row in json.loads(rows) if row < count]
        database.execute("UPDATE batches SET rows = ? WHERE id = ?", json.dumps(kept), batch)
    database.execute("DELETE FROM batches WHERE rows = '[]'")
    sql = "DELETE FROM graders WHERE kind IN (?, ?) AND id NOT IN (SELECT grader FROM scores)"
    database.execute(sql, IMPORTED, NOTE_TAKER)
    columns = {name for (names,) in database.query("SELECT columns FROM files") for name in json.loads(names)}
    columns.update(Joins(database).columns)
    for grader, details in database.query("SELECT id, details FROM graders WHERE kind = ?", COLUMN):
        if json.loads(details)["column"] not in columns:
            database.execute("DELETE FROM graders WHERE id = ?", grader)
    sql = "UPDATE questions SET reference = NULL WHERE reference NOT IN (SELECT value FROM json_each(?))"
    database.execute(sql, json.dumps(list(columns)))


def _drop_unused_classes(database: Database, classes: Collection[int]) -> set[int]:
    """Delete the classes that nobody has used or edited, and return the steps that had added them."""
    sql = (
        "SELECT class, min(step) FROM class_edits GROUP BY class HAVING count(*) = 1 "
        "AND class NOT IN (SELECT class FROM labels WHERE class NOT NULL) "
        "AND class NOT IN (SELECT value FROM tag_sets, json_each(yes) "
        "WHERE tag_sets.id IN (SELECT class FROM labels UNION SELECT class FROM example_edits)) "
        "AND class NOT IN (SELECT class FROM example_edits WHERE class NOT NULL) "
        "AND class NOT IN (SELECT heir FROM class_edits WHERE heir NOT NULL)"
    )
    unused = {class_id: step for class_id, step in database.query(sql) if class_id in classes}
    # Their identities stay, so that no later class gets one of their numbers.
    database.execute_many("DELETE FROM class_edits WHERE class = ?", ([each] for each in unused))
    return set(unused.values())


def _drop_empty_steps(database: Database, steps: set[int]) -> None:
    """Take the steps that have nothing left out of undo and redo."""
    # These only say how a step's labels came about.
    annotations = {_quoted("searches"), _quoted("senders"), _quoted("identities")}
    for table in set(_tables_with_steps(database)) - annotations:
        steps = steps - {step for (step,) in database.query(f"SELECT DISTINCT step FROM {table}")}
    for table in annotations:
        database.execute_many(f"DELETE FROM {table} WHERE step = ?", ([step] for step in steps))
    database.execute_many("UPDATE steps SET state = 'dropped' WHERE id = ?", ([step] for step in steps))
