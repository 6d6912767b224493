"""Which rows are shown, by the query, and which of them are selected."""

from collections.abc import Callable, Collection
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.text import CTRL, one_line
from grayzone.project.grader_views import GraderViews
from grayzone.project.queries import Queries
from grayzone.store.opinions import Opinion
from grayzone.store.readings.periods import PERIODS
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.scores import COLUMN, Grader
from grayzone.store.tags import TagAnswers
from grayzone.strings import counted
from grayzone.subsets.facets import (
    COLUMN_PREFIX,
    DISAGREEMENT,
    DISPUTED,
    LABEL,
    LABEL_FACETS,
    SCORE_PREFIX,
    STATUS,
    TAG_PREFIX,
    Facet,
    column_facet,
    one_tag_facet,
    opinion_facet,
)
from grayzone.subsets.query import LIVE_FACETS, Query
from grayzone.subsets.subset import Subset


def column_key(name: str) -> str:
    return COLUMN_PREFIX + name


def score_key(name: str) -> str:
    return SCORE_PREFIX + name


def grader_key(grader: Grader) -> str:
    return column_key(grader.details["column"]) if grader.kind == COLUMN else score_key(grader.name)


def column_title(name: str) -> str:
    if period := period_in(name):
        return f"{period.capitalize()} of {name.rpartition(':')[0]}"
    return "File" if name == FILE_COLUMN else name


def period_in(name: str) -> str:
    """Return the period of a grouping such as `created:week`, or nothing."""
    column, _, period = name.rpartition(":")
    return period if column and period in PERIODS else ""


def facet_title(key: str) -> str:
    if key.startswith(TAG_PREFIX):
        return f"Tag: {key.removeprefix(TAG_PREFIX)}"
    if key.startswith(SCORE_PREFIX):
        return key.removeprefix(SCORE_PREFIX)
    return column_title(key.removeprefix(COLUMN_PREFIX))


class Scope(QObject):
    """The rows being worked on. `shown` is a mask over all rows; `selection` lists rows, and may be empty.

    A query is looked up on a thread. Until that is done, or if it has a `problem`, the last stays `in_force`.
    """

    changed = Signal()
    chosen = Signal()  # The user, rather than a new prediction, changed the scope.
    selected = Signal()
    query_changed = Signal()  # Its text, its remarks or its problem.
    subset_changed = Signal()  # Another query is in force, or new labels have changed its rows.
    scores_changed = Signal()  # Sent once `graders` and `facet_keys` are up to date.
    color_asked = Signal(str)  # Another tab wants the map colored by this facet.

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._facets: dict[str, Callable[[], Facet]] = {}
        self._opinions: dict[str, Callable[[], Opinion]] = {}
        self.graders = self._stored_graders()
        self._search = session.new_task()
        self._class_names = session.answers.names
        self._query = self.problem = ""
        self.in_force = Query(len(session.responses))
        self._subset = self.in_force.subset(self.facet)
        self.selection: Ints = np.array([], dtype=int)
        self.is_ranked = False  # The selection is to be read in its own order.
        session.labels_changed.connect(self._forget_labels)
        session.scores_changed.connect(self._forget_scores)
        session.blind_changed.connect(self._follow_blindness)
        session.question_changed.connect(self.clear_query)

    @property
    def query(self) -> str:
        """The query as it was typed or set. `subset_changed` follows once it has been looked up."""
        return self._query

    @query.setter
    def query(self, text: str) -> None:
        self._look_up(text, chosen=True)

    @property
    def subset(self) -> Subset:
        """The rows of the query in force, whatever is selected."""
        return self._subset

    @property
    def shown(self) -> Bools:
        return self._subset.mask

    @property
    def facet_keys(self) -> list[str]:
        if self._session.blind:
            return [LABEL, STATUS]
        columns, disagreement = (
            self._session.responses.other_columns,
            [DISAGREEMENT] if self._has_graders else [],
        )
        live = [key for key in LABEL_FACETS if key != DISPUTED or self._session.answers.ledger.tallies]
        return [*live, *disagreement, *map(column_key, columns), *map(score_key, self.graders)]

    @property
    def color_keys(self) -> list[str]:
        """The facets that can color the map, where each tag is one too."""
        answers, (label, *others) = self._session.answers, self.facet_keys
        tags = answers.tags if isinstance(answers, TagAnswers) and not self._session.blind else []
        return [label, *(TAG_PREFIX + tag for tag in tags), *others]

    @property
    def rows(self) -> Ints:
        """The rows being worked on: the selection if there is one, else all that are shown."""
        return self.selection if len(self.selection) else np.flatnonzero(self.shown)

    @property
    def in_use(self) -> Bools:
        """The mask of `rows`."""
        if not len(self.selection):
            return self.shown
        selected = np.zeros_like(self.shown)
        selected[self.selection] = True
        return selected

    @property
    def searching(self) -> bool:
        return self._search.busy

    def wait(self) -> None:
        if self.searching:
            self._search.wait()

    def settled_subset(self) -> Subset:
        """Return the subset once the search is done, so that nothing acts on that of an earlier query."""
        self.wait()
        if self.problem:
            raise GrayzoneError(f"Mend or clear the search first. {self.problem}")
        return Subset.of(self._session.responses, self._subset)

    def confirm_exclusions(self, parent: QWidget) -> bool:
        """Return whether rows may be sent or exported, asking first if an exclusion matches no row.

        A mistyped value would let through the very rows that were to be kept back.
        """
        subset = self.settled_subset()
        remarks = " ".join(miss.remark for miss in self.in_force.misses if miss.excludes)
        question = (
            f"Part of the search {one_line(subset.query, 120)} leaves nothing out.\n\n"
            f"{one_line(remarks, 400)}\n\n"
            "If that is a slip, rows that you meant to keep back will be included."
        )
        return not remarks or dialogs.confirm(parent, question, "Go on anyway")

    def facet(self, key: str) -> Facet:
        return self.facet_maker(key)()

    def opinion_maker(self, name: str) -> Callable[[], Opinion]:
        if name not in self._opinions:
            self._opinions[name] = cache(
                partial(GraderViews.of(self._session.project).opinion, self.graders[name])
            )
        return self._opinions[name]

    def facet_maker(self, key: str) -> Callable[[], Facet]:
        """Return a function that gives the facet. It works once, on whichever thread calls it first."""
        if key not in self._facets:
            if key in LABEL_FACETS:
                self._facets[key] = cache(partial(LABEL_FACETS[key], self._session.row_labels))
            elif key.startswith(TAG_PREFIX):
                tag = key.removeprefix(TAG_PREFIX)
                self._facets[key] = cache(partial(one_tag_facet, self._session.row_labels, tag))
            elif key == DISAGREEMENT:
                compare = GraderViews.of(self._session.project).disagreement_facet
                self._facets[key] = cache(partial(compare, self._session.row_labels))
            elif key.startswith(SCORE_PREFIX):
                opinion = self.opinion_maker(key.removeprefix(SCORE_PREFIX))
                self._facets[key] = cache(lambda: opinion_facet(opinion()))
            else:
                read = partial(Queries.of(self._session.project).column, key.removeprefix(COLUMN_PREFIX))
                self._facets[key] = cache(lambda: column_facet(read()))
        return self._facets[key]

    def hidden(self, key: str) -> set[str]:
        """Return the categories of a facet that the query leaves out."""
        self.wait()
        return self.in_force.hidden(key, self.facet)

    def hide(self, key: str, names: Collection[str], *, excluding: bool | None = None) -> None:
        """Rewrite the query's terms on a facet to leave out just these categories.

        A row with several tags goes if any is hidden while `excluding`, and else only if all are. By default
        that stays as the query has it.
        """
        self.wait()
        excluding = self.in_force.excludes(key) if excluding is None else excluding
        queries = Queries.of(self._session.project)
        self.query = queries.hiding(self.in_force, key, self.facet(key), names, excluding)

    def keep(self, key: str, value: str) -> None:
        """Rewrite the query's terms on a facet as one that asks for `value`, or as none if that is empty."""
        self.wait()
        self.query = Queries.of(self._session.project).keeping(self.in_force, key, value)

    def clear_query(self) -> None:
        self.query = ""

    def select(self, rows: Ints | list[int], *, ranked: bool = False) -> None:
        self.selection, self.is_ranked = np.asarray(rows, dtype=int), ranked
        self.changed.emit()
        self.chosen.emit()
        self.selected.emit()

    def select_points(self, points: Bools) -> None:
        self.select(np.flatnonzero(points[self._session.responses.point_of_row] & self.shown))

    def _look_up(self, text: str, *, chosen: bool = False) -> None:
        queries, blind = Queries.of(self._session.project), self._session.blind
        is_edit, self._query, self.problem = text != self._query, text, ""

        def is_wanted() -> bool:
            return (text, blind) == (self._query, self._session.blind)

        def take(query: Query) -> None:
            if is_wanted():
                self._put_in_force(query, chosen)
                if chosen and (query.text or is_edit):
                    found = counted(len(self._subset), self._session.responses.noun)
                    keys = "Esc clears the search."
                    if len(self._subset) > 1:
                        keys = f"On the map, Enter, {CTRL}+A and a class key label them all. {keys}"
                    self._session.announced.emit(query.text and f"Found {found}. {keys}")

        def refuse(error: GrayzoneError) -> None:
            if is_wanted():
                self.problem = str(error)
                self.query_changed.emit()

        if text.strip():
            self.query_changed.emit()
            self._search.run(partial(queries.look_up, text, blind=blind), take, refuse)
        else:
            take(Query(len(self.shown)))

    def _put_in_force(self, query: Query, chosen: bool) -> None:
        self.in_force = query
        self._find_rows()
        self.query_changed.emit()
        if chosen:
            # A row that the user has filtered out must not be labeled along with the selection.
            self.selection = self.selection[self.shown[self.selection]]
        self.changed.emit()
        if chosen:
            self.chosen.emit()

    def _find_rows(self) -> None:
        old, new = self._subset, self.in_force.subset(self.facet)
        if (old.query, old.uses_labels) != (new.query, new.uses_labels) or (old.mask != new.mask).any():
            self._subset = new
            self.subset_changed.emit()

    def _stored_graders(self) -> dict[str, Grader]:
        """Return the graders by name, without those that are shown as columns."""
        graders = GraderViews.of(self._session.project).all()
        self._has_graders = bool(graders)
        return {grader.name: grader for grader in graders if grader.kind != COLUMN}

    def _follow_blindness(self) -> None:
        if self._query:
            self.clear_query()
        self._forget_scores()

    def _forget_scores(self) -> None:
        scores = set(map(score_key, self.graders))
        self.graders = self._stored_graders()
        self._opinions = {}
        self._forget({DISAGREEMENT, *scores})
        if self.in_force.keys & scores and self.is_settled:
            removed = scores - set(map(score_key, self.graders))
            self._look_up(self.in_force.replacing(removed) if removed else self._query)
        self.scores_changed.emit()

    def _forget_labels(self) -> None:
        before, self._class_names = self._class_names, self._session.answers.names
        if before != self._class_names and LABEL in self.in_force.keys and self.is_settled:
            if len(before) == len(self._class_names):
                self._look_up(self.in_force.renaming(dict(zip(before, self._class_names, strict=True))))
            else:
                self._look_up(self._query)
        self._forget({*LIVE_FACETS, *(key for key in self._facets if key.startswith(TAG_PREFIX))})

    @property
    def is_settled(self) -> bool:
        return self._query.strip() == self.in_force.text

    def _forget(self, stale: set[str]) -> None:
        self._facets = {key: facet for key, facet in self._facets.items() if key not in stale}
        if self.in_force.follows_labels:
            self._find_rows()
        self.changed.emit()
