"""An edited board in the project file."""

from dataclasses import replace

from grayzone.store.database import Database
from grayzone.strings import digest
from grayzone.themes.board import Board, Theme


def as_last_edited(database: Database, board: Board) -> Board:
    """Return the themes as they were last edited. Notes written or reworded since are in none of them."""
    of, notes = board.of, board.notes
    with database.transaction(write=False):
        names = database.query("SELECT name, definition FROM themes WHERE source = ? ORDER BY position", of)
        placed = database.query("SELECT row, writer, digest, theme FROM theme_notes WHERE source = ?", of)
    places = {(row, writer): (text, theme) for row, writer, text, theme in placed}
    same: list[list[int]] = [[] for _ in names]
    reworded: list[list[int]] = [[] for _ in names]
    moved = set()
    for at, note in enumerate(notes):
        if place := places.get((note.row, note.writer)):
            text, theme = place
            if text is None:
                moved.add(at)
            (same if text is None or text == digest(note.text) else reworded)[theme].append(at)
    # Mending a typo in a theme's only note must not cost the theme its name.
    themes = [
        Theme(name, own, definition)
        for at, (name, definition) in enumerate(names)
        if (own := same[at] or reworded[at])
    ]
    return replace(board, themes=themes, moved=frozenset(moved), is_edited=bool(themes))


def save_board(database: Database, board: Board) -> None:
    """Store a board in place of the last. One without edits is not kept, so that it follows the notes."""
    of, themes = board.of, board.themes if board.is_edited else ()
    names = [(of, position, theme.name, theme.definition) for position, theme in enumerate(themes)]
    places = [
        (of, note.row, note.writer, None if at in board.moved else digest(note.text), position)
        for position, theme in enumerate(themes)
        for at in theme.notes
        for note in [board.notes[at]]
    ]
    with database.transaction():
        for table in ("themes", "theme_notes"):
            database.execute(f"DELETE FROM {table} WHERE source = ?", of)
        database.execute_many("INSERT INTO themes VALUES (?, ?, ?, ?)", names)
        database.execute_many("INSERT INTO theme_notes VALUES (?, ?, ?, ?, ?)", sorted(places))
