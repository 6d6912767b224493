"""Putting notes into themes: all of them at first, and after an edit only those that are new."""

from dataclasses import replace

import numpy as np

from grayzone.arrays import Ints, fixed_sample
from grayzone.errors import GrayzoneError
from grayzone.themes.board import Board, Theme, unused_name
from grayzone.themes.grouping import grouped, nearest_groups, typical_first
from grayzone.themes.naming import Namer
from grayzone.themes.vectors import Vectors

_MOST_RECENT, _MOST_EARLIER = 500, 20_000


def completed(board: Board, vectors: Vectors, count: int | None = None) -> Board:
    """Return the board with every note in a theme. Those that are like no theme make `count` new ones."""
    groups = [np.array(theme.notes, dtype=int) for theme in board.themes]
    loose = np.setdiff1d(np.arange(len(board.notes)), np.concatenate([np.zeros(0, int), *groups]))
    nearest = nearest_groups(vectors, loose, groups)
    themes = [
        replace(theme, notes=typical_first(vectors, np.append(group, loose[nearest == at])).tolist())
        for at, (theme, group) in enumerate(zip(board.themes, groups, strict=True))
    ]
    if len(unlike := loose[nearest < 0]):
        themes += _named(board, vectors, grouped(vectors, unlike, count))
    return replace(board, themes=themes, last_unlike=_last_unlike(vectors, len(board.notes)))


def split(board: Board, vectors: Vectors, name: str) -> Board:
    """Return the board with a theme in two parts, each named anew."""
    parts = grouped(vectors, np.sort(board.theme(name).notes), 2)
    if len(parts) < 2:
        raise GrayzoneError(f"Nothing tells the notes of {name!r} apart. Move some to a new theme instead.")
    return board.replacing(name, _named(board.replacing(name, []), vectors, parts))


def _named(board: Board, vectors: Vectors, groups: list[Ints]) -> list[Theme]:
    namer, themes = Namer([note.text for note in board.notes]), list[Theme]()
    for group in groups:
        notes = typical_first(vectors, group)
        name = unused_name(namer.name(notes), (each.name for each in (*board.themes, *themes)))
        themes.append(Theme(name, notes.tolist()))
    return themes


def _last_unlike(vectors: Vectors, total: int) -> int:
    """Return the latest note that is like no earlier one. A fixed number of groups would hide it in one."""
    recent = np.arange(max(0, total - _MOST_RECENT), total)
    earlier = np.append(fixed_sample(int(recent[0]), _MOST_EARLIER), recent)
    is_alike = np.vstack([block >= vectors.least_alike for block in vectors.likeness(recent, earlier)])
    unlike = recent[~(is_alike & (earlier < recent[:, None])).any(axis=1)]
    return int(unlike.max(initial=recent[0]))
