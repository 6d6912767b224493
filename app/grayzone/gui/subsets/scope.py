"""Which rows are shown, by search and filters, and which of them are selected."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from grayzone.arrays import Bools, Ints
from grayzone.gui.session import Session
from grayzone.store.opinions import Opinion
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.scores import COLUMN, Grader
from grayzone.strings import counted
from grayzone.subsets.facets import (
    DISAGREEMENT,
    LABEL,
    LABEL_FACETS,
    STATUS,
    Facet,
    column_facet,
    opinion_facet,
)

# The prefix keeps an input column called "Label" apart from our own facet.
_COLUMN, _SCORE = "column:", "score:"


def column_key(name: str) -> str:
    return _COLUMN + name


def score_key(name: str) -> str:
    return _SCORE + name


def grader_key(grader: Grader) -> str:
    return column_key(grader.details["column"]) if grader.kind == COLUMN else score_key(grader.name)


def column_title(name: str) -> str:
    return "File" if name == FILE_COLUMN else name


def facet_title(key: str) -> str:
    if key.startswith(_SCORE):
        return key.removeprefix(_SCORE)
    return column_title(key.removeprefix(_COLUMN))


@dataclass(frozen=True, eq=False)
class Filters:
    """The search and the filters at one moment, safe to hand to another thread."""

    matches: Bools
    hidden: dict[str, tuple[Callable[[], Facet], frozenset[str]]]

    def shown(self, ignoring: str | None = None) -> Bools:
        shown = self.matches
        for key, (make_facet, names) in self.hidden.items():
            if key != ignoring:
                facet = make_facet()
                shown = shown & np.array([name not in names for name in facet.names]).take(facet.codes)
        return shown


class Scope(QObject):
    """The rows being worked on. `shown` is a mask over all rows; `selection` lists rows, and may be empty."""

    changed = Signal()
    chosen = Signal()  # The user, rather than a new prediction, changed the scope.
    selected = Signal()
    scores_changed = Signal()  # Sent once `graders` and `facet_keys` are up to date.
    color_asked = Signal(str)  # Another tab wants the map colored by this facet.

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._facets: dict[str, Callable[[], Facet]] = {}
        self._opinions: dict[str, Callable[[], Opinion]] = {}
        self.graders = self._stored_graders()
        self._matches = np.ones(len(session.responses), dtype=bool)
        self._search = session.new_task()
        self._class_names = session.answers.names
        self.query = ""
        self.hidden: dict[str, set[str]] = {}
        self.shown: Bools = self._matches
        self.selection: Ints = np.array([], dtype=int)
        session.labels_changed.connect(self._forget_labels)
        session.scores_changed.connect(self._forget_scores)
        session.blind_changed.connect(self._forget_scores)
        session.question_changed.connect(self.clear_filters)

    @property
    def facet_keys(self) -> list[str]:
        if self._session.blind:
            return [LABEL, STATUS]
        columns, disagreement = (
            self._session.responses.other_columns,
            [DISAGREEMENT] if self._has_graders else [],
        )
        return [*LABEL_FACETS, *disagreement, *map(column_key, columns), *map(score_key, self.graders)]

    @property
    def rows(self) -> Ints:
        """The rows being worked on: the selection if there is one, else all that are shown."""
        return self.selection if len(self.selection) else np.flatnonzero(self.shown)

    @property
    def in_use(self) -> Bools:
        """`rows` as a mask."""
        if not len(self.selection):
            return self.shown
        selected = np.zeros_like(self.shown)
        selected[self.selection] = True
        return selected

    @property
    def searching(self) -> bool:
        return self._search.busy

    @property
    def filters(self) -> Filters:
        hidden = {key: (self.facet_maker(key), frozenset(names)) for key, names in self.hidden.items()}
        return Filters(self._matches, hidden)

    def facet(self, key: str) -> Facet:
        return self.facet_maker(key)()

    def opinion_maker(self, name: str) -> Callable[[], Opinion]:
        if name not in self._opinions:
            self._opinions[name] = cache(partial(self._session.project.graders.opinion, self.graders[name]))
        return self._opinions[name]

    def facet_maker(self, key: str) -> Callable[[], Facet]:
        """Gives the facet as it is now. It works once, on whichever thread calls it first."""
        if key not in self._facets:
            if key in LABEL_FACETS:
                self._facets[key] = cache(partial(LABEL_FACETS[key], self._session.row_labels))
            elif key == DISAGREEMENT:
                compare = self._session.project.graders.disagreement_facet
                self._facets[key] = cache(partial(compare, self._session.row_labels))
            elif key.startswith(_SCORE):
                opinion = self.opinion_maker(key.removeprefix(_SCORE))
                self._facets[key] = cache(lambda: opinion_facet(opinion()))
            else:
                cells = partial(self._session.responses.column, key.removeprefix(_COLUMN))
                self._facets[key] = cache(lambda: column_facet(cells()))
        return self._facets[key]

    def set_hidden(self, key: str, names: set[str]) -> None:
        self.hidden = {k: v for k, v in {**self.hidden, key: names}.items() if v}
        self._narrow()

    def search(self, query: str) -> None:
        """Show the rows whose response, prompt or note contains `query`, or whose id is `query`."""
        self.query = query

        def take(matches: Bools) -> None:
            self._matches = matches
            self._narrow()
            if query:
                found = counted(int(np.count_nonzero(self.shown)), "response")
                self._session.announced.emit(f"Found “{query}” in {found}. Esc clears the search.")

        self._search.run(partial(self._session.project.labels.matching, query), take)

    def clear_filters(self) -> None:
        self.hidden = {}
        if self.query:
            self.search("")
        self._narrow()

    def select(self, rows: Ints | list[int]) -> None:
        self.selection = np.asarray(rows, dtype=int)
        self.changed.emit()
        self.chosen.emit()
        self.selected.emit()

    def select_points(self, points: Bools) -> None:
        self.select(np.flatnonzero(points[self._session.responses.point_of_row] & self.shown))

    def _narrow(self) -> None:
        self.shown = self.filters.shown()
        # A row that the user has filtered out must not be labeled along with the selection.
        self.selection = self.selection[self.shown[self.selection]]
        self.changed.emit()
        self.chosen.emit()

    def _stored_graders(self) -> dict[str, Grader]:
        """Without those that are columns, which are shown as columns."""
        graders = self._session.project.graders.all()
        self._has_graders = bool(graders)
        return {grader.name: grader for grader in graders if grader.kind != COLUMN}

    def _forget_scores(self) -> None:
        stale = {DISAGREEMENT, *map(score_key, self.graders)}
        self.graders = self._stored_graders()
        self._opinions = {}
        self._forget(stale)
        self.scores_changed.emit()

    def _forget_labels(self) -> None:
        before, self._class_names = self._class_names, self._session.answers.names
        if LABEL in self.hidden and len(before) == len(self._class_names):
            renamed = dict(zip(before, self._class_names, strict=True))
            self.hidden[LABEL] = {renamed.get(name, name) for name in self.hidden[LABEL]}
        self._forget({*LABEL_FACETS, DISAGREEMENT})

    def _forget(self, stale: set[str]) -> None:
        self._facets = {key: facet for key, facet in self._facets.items() if key not in stale}
        for key in self.hidden.keys() & stale:
            self.hidden[key] &= set(self.facet(key).names if key in self.facet_keys else ())
        self.hidden = {key: names for key, names in self.hidden.items() if names}
        self.shown = self.filters.shown()
        self.changed.emit()
