"""Some notes and their themes. An edit gives a new board, so the one before it can be put back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten
from typing import Any, NamedTuple, Self

from grayzone.errors import GrayzoneError, checked_name
from grayzone.strings import counted, digest, spelling_key

# The name under which the notes of dropped themes are kept. Later notes that are like them join them.
NO_THEME = ""
# This begins the name of a theme whose notes share no word that says what happened.
MIXED = "mixed: "
# After this many notes with nothing new, a theme that a fifth of the notes have is missed 1 time in 30.
ENOUGH_WITHOUT_NEW = 15


class BoardNote(NamedTuple):
    """A text about a row. `writer` tells it from the row's others, which may have the same `author`."""

    row: int
    text: str
    writer: str = ""
    author: str = ""
    by_person: bool = False


@dataclass(frozen=True)
class Theme:
    """Notes that say much the same, as positions in the board's notes, the most typical first."""

    name: str
    notes: Sequence[int]
    definition: str = ""

    @property
    def recurs(self) -> bool:
        """Whether several notes say the same thing."""
        return len(self.notes) > 1 and not self.name.startswith(MIXED)


@dataclass(frozen=True)
class Board:
    """The notes of `of`, oldest first, and their themes.

    `moved` are the notes that were placed by hand, which stay put when they are reworded. `last_unlike` is
    the latest note that was like none before it.
    """

    of: str
    notes: Sequence[BoardNote] = field(repr=False)
    themes: Sequence[Theme] = ()
    moved: frozenset[int] = frozenset()
    last_unlike: int = 0
    is_edited: bool = False
    fingerprint: int = 0

    @classmethod
    def of_notes(cls, of: str, notes: Sequence[BoardNote]) -> Self:
        """Make a board with no themes yet."""
        marks = (digest(f"{note.row} {note.writer} {note.text}") * at for at, note in enumerate(notes, 1))
        return cls(of, notes, fingerprint=sum(marks))

    @property
    def named(self) -> list[Theme]:
        """The themes that have notes and were not dropped."""
        return [theme for theme in self.themes if theme.name != NO_THEME and theme.notes]

    def theme(self, name: str) -> Theme:
        for theme in self.themes:
            if theme.name == name:
                return theme
        raise GrayzoneError(f"There is no theme {name!r}. The themes are: {[x.name for x in self.named]}.")

    def rows(self, names: Iterable[str], *, noted_by_people: bool = False) -> list[int]:
        notes = (self.notes[at] for name in names for at in self.theme(name).notes)
        return sorted({note.row for note in notes if note.by_person or not noted_by_people})

    def typical(self, name: str) -> list[str]:
        """Return a theme's three most typical notes, each once."""
        return list(dict.fromkeys(self.notes[at].text for at in self.theme(name).notes[:100]))[:3]

    def definition(self, name: str) -> str:
        """Return a theme's definition, or else typical notes, so that a grader has more than a name."""
        others = [x for x in self.typical(name) if spelling_key(x.rstrip(".")) != spelling_key(name)]
        quoted = [f"“{shorten(text[:1000], 140, placeholder='…')}”" for text in others[:2]]
        return self.theme(name).definition or (f"Such as {' or '.join(quoted)}" if quoted else "")

    def since_new_theme(self) -> int:
        """Return how many notes have been written since one began a theme or was like no earlier note."""
        firsts = [min(theme.notes) for theme in self.named]
        return max(0, len(self.notes) - 1 - max([self.last_unlike, *firsts]))

    def outlook(self) -> str:
        """Say whether new notes still bring new themes."""
        since = self.since_new_theme()
        if since >= ENOUGH_WITHOUT_NEW:
            return f"New notes have stopped bringing new themes: the last {since:,} brought none."
        if len(self.notes) <= ENOUGH_WITHOUT_NEW:
            return "It is too early to tell whether more notes would bring new themes."
        latest = f"one came {counted(since, 'note')} ago" if since else "the latest did"
        return f"New notes still bring something new: {latest}."

    def to_json(self) -> dict[str, Any]:
        """Return all but the notes, which another process reads for itself."""
        themes = [(theme.name, theme.notes, theme.definition) for theme in self.themes]
        state = {"moved": sorted(self.moved), "last_unlike": self.last_unlike, "is_edited": self.is_edited}
        return {"notes": self.fingerprint, "themes": themes, **state}

    def with_json(self, found: dict[str, Any]) -> Self | None:
        """Return these notes with the themes from `to_json`, or None if those are of other notes."""
        if found["notes"] != self.fingerprint:
            return None
        themes, moved = [Theme(*each) for each in found["themes"]], frozenset(found["moved"])
        return replace(
            self, themes=themes, moved=moved, last_unlike=found["last_unlike"], is_edited=found["is_edited"]
        )

    def fixed(self) -> Self:
        """Return the board as one that is no longer grouped afresh when a note is written."""
        return replace(self, is_edited=True)

    def renamed(self, name: str, new_name: str, definition: str | None = None) -> Self:
        old, new_name = self.theme(name), checked_name(new_name, "theme")
        if any(spelling_key(x.name) == spelling_key(new_name) for x in self.named if x is not old):
            raise GrayzoneError(
                f"There is already a theme {new_name!r}. Merge the two, or pick another name."
            )
        new = Theme(new_name, old.notes, old.definition if definition is None else definition)
        return self.replacing(name, [new])

    def with_names(self, proposed: Mapping[str, Sequence[str]]) -> Self:
        """Return the board with a new name and definition for some themes. A taken name gets a number."""
        taken, themes = [x.name for x in self.themes if x.name not in proposed], [*self.themes]
        for at, theme in enumerate(themes):
            if theme.name in proposed:
                name, definition = proposed[theme.name]
                taken.append(unused_name(name, taken))
                themes[at] = Theme(taken[-1], theme.notes, definition)
        return replace(self, themes=themes, is_edited=True)

    def merged(self, names: Iterable[str], into: str) -> Self:
        """Return the board with these themes' notes in the theme `into`. `NO_THEME` drops them."""
        return self._with_notes([at for name in names for at in self.theme(name).notes], into)

    def with_moved(self, notes: Collection[int], into: str) -> Self:
        """Return the board with these notes in the theme `into`, which is made if there is none."""
        return replace(self._with_notes(notes, into), moved=self.moved.union(notes))

    def replacing(self, name: str, parts: Sequence[Theme]) -> Self:
        themes = [each for theme in self.themes for each in (parts if theme.name == name else [theme])]
        return replace(self, themes=themes, is_edited=True)

    def _with_notes(self, notes: Collection[int], into: str) -> Self:
        target = next((x for x in self.themes if spelling_key(x.name) == spelling_key(into)), None)
        themes = [*self.themes] if target else [*self.themes, target := Theme(into.strip(), [])]
        leaving = set(notes)
        for at, theme in enumerate(themes):
            if theme is target:
                themes[at] = replace(theme, notes=list(dict.fromkeys([*theme.notes, *notes])))
            else:
                themes[at] = replace(theme, notes=[x for x in theme.notes if x not in leaving])
        return replace(self, themes=[theme for theme in themes if theme.notes], is_edited=True)


def unused_name(name: str, taken: Iterable[str]) -> str:
    """Return the name, with a number after it if it is taken."""
    keys, numbered, number = set(map(spelling_key, taken)), name, 1
    while spelling_key(numbered) in keys:
        number += 1
        numbered = f"{name} {number}"
    return numbered
