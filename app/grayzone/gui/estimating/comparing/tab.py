"""The Compare tab, which answers "did the new model get better, and where?"."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QTabWidget, QWidget

from grayzone.errors import GrayzoneError
from grayzone.estimating.comparing.choices import Sides
from grayzone.gui.background.tasks import give_turn
from grayzone.gui.estimating.checks import Checks
from grayzone.gui.estimating.choices import RateChoices
from grayzone.gui.estimating.comparing.controls import Controls
from grayzone.gui.estimating.comparing.pairs import PairsPanel
from grayzone.gui.estimating.comparing.tables import ChangesTable, MovesTable
from grayzone.gui.estimating.comparing.where import WherePanel
from grayzone.gui.estimating.standing import Standing
from grayzone.gui.maps.loader import MapLoader
from grayzone.gui.maps.tab import MapTab
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import period_in
from grayzone.gui.widgets.parts import STRETCH, Notice, button, column, named, panel, row
from grayzone.gui.widgets.text import one_line, plain_label
from grayzone.gui.window.actions import MAP, Actions
from grayzone.project.project import handle_on
from grayzone.project.rates import Rates
from grayzone.strings import counted

if TYPE_CHECKING:
    from grayzone.arrays import Ints
    from grayzone.estimating.comparing.changes import Change
    from grayzone.estimating.comparing.comparison import Comparison
    from grayzone.estimating.comparing.moves import Moves

_MOST_LINES_IN_SIGHT = 10


class CompareTab(QWidget):
    """The Compare tab. It works out its `comparison`, which is what is on screen, only while in front."""

    def __init__(
        self,
        session: Session,
        choices: RateChoices,
        checks: Checks,
        map_tab: MapTab,
        maps: MapLoader,
        commands: Actions,
    ) -> None:
        super().__init__()
        self._session, self._scope, self._map_tab, self._commands = session, map_tab.scope, map_tab, commands
        self._choices = choices
        self._task = session.new_task()
        self._asked: object = None
        self._wanted_sides: Sides | None = None
        self._has_columns = False
        self.comparison: Comparison | None = None
        self._moves: Moves | None = None
        self.controls = Controls(session, choices)
        self.standing = Standing(checks)
        self.placeholder = Notice(centered=True)
        self.where, self.pairs = WherePanel(), PairsPanel(session)
        give_turn()
        self.details = QTabWidget()
        self.details.addTab(panel(column(self.where, margin=8)), "Where they differ")
        self.details.addTab(panel(column(self.pairs, margin=6)), "Replies side by side")
        self._content = panel(row((self._figures(), 19), (panel(column(self.details, margin=4), "card"), 21)))
        give_turn()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self._content)
        self.setLayout(column(self.controls, (self._pages, 1), margin=8))
        for signal in (self.controls.changed, self.where.changed, choices.changed):
            signal.connect(self._refresh)
        for signal in (session.refitted, maps.changed):
            signal.connect(self._refresh)
        for signal in (session.question_changed, session.blind_changed):
            signal.connect(partial(self._wait, "Comparing…"))
            signal.connect(self._refresh)
        # The figures wait for the refit, which can take seconds.
        session.labels_changed.connect(self.updating.show)
        self.where.audit_asked.connect(checks.start_audit)
        self.where.rows_chosen.connect(self._show_rows)
        map_tab.navigator.moved.connect(lambda: self._follow_undo(map_tab.navigator.row))
        self.controls.query.escaped.connect(self.controls.column.setFocus)
        self.setFocusProxy(self.controls.column)
        self._wait("Reading the columns…")
        session.new_task().run(Rates.of(session.project).comparable_columns, self._offer)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def choose(self, sides: Sides) -> None:
        """Compare these sides. Two periods are also compared within each line of their chart."""
        self._wanted_sides, columns = sides, self._choices.columns
        if period_in(sides.column) and sides.column in columns:
            self.where.across = next((name for name in columns if name != sides.column), None)
        if self._has_columns:
            self.controls.choose(sides)

    def worker(self) -> Callable[[], "Comparison"] | None:
        """Return a function that works out the chosen comparison on any thread, or None if there is none."""
        sides, project = self.controls.sides, handle_on(self._session.project, keep_rows=True)
        if sides is None or not self._choices.has_labels:
            return None
        shared = {name: value for name, value in self._choices.arguments().items() if name != "by"}
        across = None if self.where.across == sides.column else self.where.across
        return partial(project.comparison, *sides, across=across, **shared)

    def _figures(self) -> QWidget:
        self.conclusion = plain_label(role="heading", wrap=True)
        self.moves_note = plain_label(role="muted", wrap=True)
        self.changes = ChangesTable("Each class’s difference", _MOST_LINES_IN_SIGHT)
        self.moves = MovesTable(_MOST_LINES_IN_SIGHT)
        self.changes.chosen.connect(self._list_crossings)
        self.moves.chosen.connect(self._list_moves)
        self.updating = plain_label("Updating the figures…", "muted")
        buttons = row(self.updating, STRETCH, button("Save a report…", self._commands["report"].trigger))
        self._moves_heading = heading = plain_label("How the prompts moved", "strong")
        parts = self.conclusion, self.changes, self.standing, heading, self.moves, self.moves_note
        scroll = named(QScrollArea(widgetResizable=True), "The comparison")
        scroll.setWidget(panel(column(*parts, STRETCH, spacing=8)))
        return panel(column((scroll, 1), buttons, margin=12), "card")

    def _offer(self, values: dict[str, list[str]]) -> None:
        self._has_columns = True
        self.controls.offer(values)
        self.controls.setVisible(bool(values))
        if self._wanted_sides:
            self.controls.choose(self._wanted_sides)
        self._refresh()

    def _refresh(self) -> None:
        if not (self.isVisible() and self._has_columns) or self._session.blind:
            return
        if (work := self.worker()) is None:
            if self.controls.sides is None and self._session.responses.has_pairs:
                self._wait(
                    "No column divides these pairs. The Rates tab sets their models against each other."
                )
            elif self.controls.sides is None:
                said = "No column tells two models or runs apart. Add another run’s file to compare with."
                self._wait(said, "Add files…", self._commands["add_files"].trigger)
            else:
                said = "The comparison shows here once you have labeled some rows."
                self._wait(said, "Start labeling", self._commands[f"page_{MAP}"].trigger)
            return
        asked = self.controls.sides, self._scope.subset.query, self._choices.over
        if asked != self._asked:
            # The last figures must not stand under other choices.
            self._wait("Comparing…")
        self._asked = asked
        self._task.drop()
        self._task.run(work, self._show, self._explain)

    def _wait(self, message: str, caption: str = "", act: Callable[[], object] | None = None) -> None:
        self._task.drop()
        self._asked = self.comparison = None
        self.pairs.clear()
        self.details.setCurrentIndex(0)
        self.placeholder.say(message, caption, act)
        self._pages.setCurrentWidget(self.placeholder)

    def _explain(self, error: GrayzoneError) -> None:
        sides = self.controls.sides
        is_subset = sides is not None and sides.first != sides.second and not self._scope.subset.is_all
        self._wait(
            str(error),
            f"Take all {self._session.responses.noun}s",
            self._scope.clear_query if is_subset else None,
        )

    def _show(self, comparison: "Comparison") -> None:
        self.comparison, moves = comparison, comparison.moves
        self.updating.hide()
        self.conclusion.setText(comparison.conclusion)
        # The conclusion says already that mere guesses are not to be quoted.
        headline = "" if comparison.basis.is_guesswork else None
        self.standing.show_basis(
            comparison.basis, comparison.caveat_in_full, comparison.skipped_rows, headline
        )
        in_points, changes = comparison.is_in_points, [line.change for line in comparison.lines]
        lines = [
            [
                change.label,
                _both_figures(change, line.rates),
                line.crossings,
                change.words(with_unit=not in_points),
            ]
            for change, line in zip(changes, comparison.lines, strict=True)
        ]
        titles = ["Figure", "From → to"] if comparison.has_figure else [comparison.noun.capitalize(), "Rate"]
        titles.append("Predicted moves" if comparison.basis.unread else "Moves")
        self.changes.show_changes(titles, lines, changes, in_points=in_points)
        self.changes.setColumnHidden(2, not moves.paired)
        self.where.show_comparison(comparison, list(self.controls.values))
        self._show_moves(comparison, self.where.kind.currentIndex())
        self.pairs.follow(moves)
        self._pages.setCurrentWidget(self._content)

    def _show_moves(self, comparison: "Comparison", index: int) -> None:
        """Show a line's moves, which differ from the others' only for tags."""
        self._moves = moves = comparison.lines[index].moves
        names = comparison.sides.names
        self.moves.show_moves(moves, *names)
        self._moves_heading.setText(
            "How the prompts moved" + f" in “{one_line(moves.tag, 40)}”" * bool(moves.tag)
        )
        for part in (self._moves_heading, self.moves):
            part.setVisible(bool(moves.paired))
        self.moves_note.setText(
            moves.describe(*names) + " Click a count to read its prompts." * bool(moves.paired)
        )

    def _list_moves(self, start: int, at: int) -> None:
        """List the prompts behind a cell of the moves. A class's name stands for its whole line."""
        if (comparison := self.comparison) and (moves := self._moves):
            names, places = moves.names, moves.places
            what = (
                f"{moves.tag}, " * bool(moves.tag)
                + f"{names[start]} → {names[at - 1] if at else 'any class'}"
            )
            ends = [places[at - 1]] if at else places
            self._list(comparison, what, moves.prompts([places[start]], ends))

    def _list_crossings(self, index: int, _at: int) -> None:
        if comparison := self.comparison:
            line = comparison.lines[index]
            self.where.show_kind(index)
            self._show_moves(comparison, index)
            if comparison.moves.paired and not line.change.is_rate:
                self._list(
                    comparison, "those that fell, then those that rose", comparison.moves.shifted_prompts()
                )
            elif comparison.moves.paired:
                what = f"those that left {line.change.label}, then those that entered"
                self._list(comparison, what, line.moves.crossing_prompts(line.places))

    def _list(self, comparison: "Comparison", what: str, found: tuple[list[int], int]) -> None:
        self.details.setCurrentIndex(1)
        self.pairs.show_prompts(self._moves or comparison.moves, comparison.sides.names, what, *found)

    def _follow_undo(self, row: int) -> None:
        """Show the pair of an undone row. While this tab is in front, only undo moves the map's reader."""
        if self.isVisible():
            self.pairs.go_to_row(row)

    def _show_rows(self, rows: "Ints", shared: str) -> None:
        self._map_tab.show_rows(rows)
        shown = counted(len(rows), f"compared {self._session.responses.noun}")
        self._session.announced.emit(f"Showing the {shown} with {shared}. Esc shows all again.")


def _both_figures(change: "Change", figures: tuple[float, float]) -> str:
    unit = change.unit
    return " → ".join(unit.number(x) if change.corrected else f"{unit.coarse.number(x)}?" for x in figures)
