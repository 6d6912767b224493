"""When people's notes were written, under any question."""

from grayzone.store.database import Database

_STANDING = "notes JOIN steps ON step = steps.id WHERE state IN ('fixed', 'done')"


def note_steps(database: Database) -> dict[tuple[int, str], int]:
    """Return the step in which each author first wrote on each row. Imported notes have none."""
    sql = f"SELECT row, notes.author, min(step) FROM {_STANDING} GROUP BY row, notes.author"
    return {(row, author): step for row, author, step in database.query(sql)}


def note_revision(database: Database) -> tuple[object, ...]:
    """Return a value that changes whenever a note is written, undone or redone."""
    # Any undo counts, since telling a note's from the others would read every note at every key.
    undone = "steps WHERE state NOT IN ('fixed', 'done')"
    sql = f"SELECT (SELECT max(rowid) FROM notes), total(id), count(*) FROM {undone}"
    return tuple(database.query(sql)[0])
