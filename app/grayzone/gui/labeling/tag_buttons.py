"""One button for each tag. Keys toggle them, and Enter confirms them together."""

from collections.abc import Callable
from functools import partial
from math import ceil

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy

from grayzone.gui.labeling.answer_widget import AnswerWidget
from grayzone.gui.labeling.choices import choices_for
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs, theme
from grayzone.gui.widgets.parts import button, panel, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_caption, plain_tooltip
from grayzone.gui.window.actions import ENTER, NEW_TAG
from grayzone.project import Project
from grayzone.project.labels import Labels
from grayzone.project.project import handle_on
from grayzone.store.answers import LabelClass, class_named
from grayzone.store.tags import HAS, LACKS, UNREAD, TagAnswers, checked_tags

_NARROWEST, _NARROWEST_OF_MANY, _MANY = 200, 138, 10
_MOST_LINES = 7


class TagButton(QAbstractButton):
    """A tag with its key. It is painted by hand, so that twenty take little room and little time."""

    def __init__(self, key: str, tag: LabelClass) -> None:
        super().__init__()
        self.key, self.tag = key, tag
        self.is_unread = False
        self.chance: float | None = None
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(f"Tag as {tag.name}")
        self.setToolTip(plain_tooltip(f"{tag.name}\n{tag.definition}".strip()))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_state(self, mark: int, is_unread: bool, chance: float | None) -> None:
        self.is_unread, self.chance = is_unread, chance
        self.setChecked(mark == HAS)
        said = ["unread" * is_unread, "" if chance is None else f"predicted at {chance:.0%}"]
        self.setAccessibleDescription(", ".join(filter(None, said)))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(_NARROWEST_OF_MANY, self.fontMetrics().height() + 7)

    def nextCheckState(self) -> None:
        """Do nothing, since `TagButtons` decides what shows."""

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, metrics, color = theme.colors(), self.fontMetrics(), theme.data_color(self.tag.color)
        whole, middle = QRectF(self.rect()).adjusted(1, 1, -1, -1), Qt.AlignmentFlag.AlignVCenter
        badge = QRectF(1, 1, max(20, metrics.horizontalAdvance(self.key) + 6), whole.height())
        edge = QColor(colors.text if self.hasFocus() else colors.muted if self.is_unread else colors.line)
        style = Qt.PenStyle.DashLine if self.is_unread else Qt.PenStyle.SolidLine
        chance = "" if self.chance is None else f"{self.chance:.0%}"
        is_roomy = self.width() >= _NARROWEST or (self.chance or 0) > 0.5
        end = "✓" if self.isChecked() else " ".join(filter(None, [chance * is_roomy, "?" * self.is_unread]))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                QPen(color, 2) if self.isChecked() and not self.hasFocus() else QPen(edge, 1, style)
            )
            painter.setBrush(theme.data_color(self.tag.color, 70 if self.isChecked() else 0))
            painter.drawRoundedRect(whole, 4, 4)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            painter.drawRoundedRect(badge, 4, 4)
            words = whole.adjusted(badge.width() + 5, 0, -4, 0)
            painter.drawRect(QRectF(words.left(), words.bottom() - 3, words.width() * (self.chance or 0), 2))
            painter.setPen(QColor(theme.ink_on(color)))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, self.key)
            painter.setPen(QColor(colors.text if self.isChecked() else colors.muted))
            painter.drawText(words, middle | Qt.AlignmentFlag.AlignRight, end)
            room = int(words.width()) - metrics.horizontalAdvance(end) - 2
            name = metrics.elidedText(one_line(self.tag.name), Qt.TextElideMode.ElideRight, room)
            painter.setPen(QColor(colors.text))
            painter.drawText(words, middle, name)


class TagButtons(AnswerWidget):
    """The answer to a question of tags.

    Toggles wait for Enter, which says no to all other tags. If the row is left first, they are saved alone.
    """

    confirmed = Signal(str)  # With the answer, as `Project.label` takes it.

    def __init__(self, session: Session, *, may_add: bool = True) -> None:
        super().__init__()
        self._session, self._may_add = session, may_add
        self.shows_predictions = False
        # Is offered each tag's key first, and returns True if it was meant for other rows than this one.
        self.diverts: Callable[[str], bool] = lambda _: False
        self.buttons: list[TagButton] = []
        self._place = -1, -1  # The question and the row.
        self._toggled: dict[int, int] = {}  # The marks that are not saved yet, by their tag's id.
        self._project: Project | None = None  # It stays on the question of those marks.
        self._grid, self._abreast = QGridLayout(), 0
        self._grid.setSpacing(2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hint = ElidedLabel(role="muted")
        self.add_button = button("New tag…", partial(self.press, NEW_TAG))
        self.add_button.setToolTip(f"Add a tag, or give one by its name  {NEW_TAG}")
        self.enter_button = button("", partial(self.press, ENTER), "primary")
        self.foot = panel(row((self.hint, 1), self.add_button, self.enter_button, spacing=4))
        self.add_button.setVisible(may_add)
        self.show_layout(self._grid)

    @property
    def captions(self) -> dict[str, str]:
        toggles = {x.key: plain_caption(f"Toggle {x.tag.name}") for x in self.buttons if x.key}
        return toggles | {ENTER: "Confirm and move on"} | ({NEW_TAG: "New tag…"} if self._may_add else {})

    def press(self, key: str) -> None:
        if key == NEW_TAG:
            self._add()
        elif key == ENTER:
            self._confirm()
        else:
            self._toggle(next(each.tag for each in self.buttons if each.key == key))

    def show_row(self, row: int) -> None:
        if (place := (Labels.of(self._session.project).question_id, row)) != self._place:
            self.save()
            self._place = place
        if not isinstance(answers := self._session.answers, TagAnswers):
            return
        if answers.own_classes != tuple(each.tag for each in self.buttons):
            self._make_buttons(answers.own_classes, choices_for(self._session, row).keys)
        stored, prediction = self._stored_marks(row), self._session.row_labels.prediction
        is_known = prediction is not None and self.shows_predictions and prediction.best[row] >= 0
        chances = prediction.probabilities[row, :-1].tolist() if prediction and is_known else []
        is_begun = any(x != UNREAD for x in stored) or (answers.partly_read[row] and not self._session.blind)
        for at, made in enumerate(self.buttons):
            mark = self._toggled.get(made.tag.id, stored[at])
            # A tag at even odds is one that nothing is known of.
            chance = (
                chances[at] if at < len(chances) and chances[at] != 0.5 and stored[at] == UNREAD else None
            )
            made.show_state(mark, bool(is_begun) and mark == UNREAD, chance)
        self._explain()

    def save(self) -> None:
        """Store the toggles of a row that is being left. Its other tags stay as they were, read or not."""
        toggled, self._toggled, at = self._toggled, {}, self._place[1]
        if toggled and self._project is not None:
            Labels.of(self._project).change_tags(at, toggled)
            self._session.catch_up_soon()  # Not now, since the reader may be halfway to another row.
            self._session.announced.emit("Saved the tags that you toggled. Only Enter says no to the others.")

    def fit_height(self) -> None:
        """Put the buttons in as few lines as the width allows. More than `_MOST_LINES` scroll."""
        narrowest = _NARROWEST if len(self.buttons) <= _MANY else _NARROWEST_OF_MANY
        lines = ceil(len(self.buttons) / max(1, self.width() // narrowest))
        if lines and (abreast := max(2, ceil(len(self.buttons) / lines))) != self._abreast:
            self._abreast = abreast
            for at in range(max(abreast, self._grid.columnCount())):
                self._grid.setColumnStretch(at, int(at < abreast))
            for at, made in enumerate(self.buttons):
                self._grid.removeWidget(made)
                self._grid.addWidget(made, *divmod(at, abreast))
        lines = min(ceil(len(self.buttons) / self._abreast), _MOST_LINES) if lines else 0
        self.setFixedHeight(lines * (self.fontMetrics().height() + 7 + self._grid.spacing()))

    @property
    def _answers(self) -> TagAnswers:
        return checked_tags(self._session.answers)

    def _stored_marks(self, row: int) -> list[int]:
        """Return the row's marks. An audit shows only one's own, and none of a row that is read anew."""
        session, answers = self._session, self._answers
        if session.blind and answers.partly_read[row]:
            return list(map(answers.own_set(row, session.project.labeler).mark, answers.members))
        return checked_tags(session.row_labels.answers).marks_of(row)

    def _make_buttons(self, tags: tuple[LabelClass, ...], keys: dict[str, int]) -> None:
        for old in self.buttons:
            self._grid.removeWidget(old)
            old.hide()
            old.deleteLater()
        key_of = {index: key for key, index in keys.items()}
        self.buttons, self._abreast = [TagButton(key_of.get(at, ""), x) for at, x in enumerate(tags)], 0
        for made in self.buttons:
            made.clicked.connect(lambda _=False, tag=made.tag: self._toggle(tag))
        self.fit_height()
        self.keys_changed.emit()

    def _explain(self) -> None:
        chosen = sum(each.isChecked() for each in self.buttons)
        unread = sum(each.is_unread for each in self.buttons)
        if self.buttons:
            hint = f"{unread} unread, marked ?" if unread else "Keys toggle tags."
            caption = f"Confirm {chosen}" if chosen else "None apply"
        else:
            hint = "Press N for a note."
            caption = "Next" if Labels.of(self._session.project).note(self._place[1]) else "It is fine"
        self.hint.setText(hint)
        self.enter_button.setText(f"{caption}  (Enter)")

    def _confirm(self) -> None:
        answers, toggled, place = self._answers, self._toggled, self._place
        self._toggled = {}
        self.confirmed.emit(answers.written([HAS if each.isChecked() else LACKS for each in self.buttons]))
        if (self._session.answers.version, self._place) == (answers.version, place):  # It was not taken.
            self._toggled = toggled

    def _toggle(self, tag: LabelClass, *, on: bool = False) -> None:
        if self.diverts(tag.name):
            return
        at, place = self._place[1], self._answers.place_of(tag.name)
        has = on or not self.buttons[place].isChecked()
        self._project = handle_on(self._session.project, keep_rows=True)
        self._toggled[tag.id] = HAS if has else LACKS
        if has == (self._stored_marks(at)[place] == HAS):
            del self._toggled[tag.id]
        self.show_row(at)

    def _add(self) -> None:
        if name := dialogs.ask_text(self, "New tag", "Its name. This row gets the tag."):
            if class_named(self._answers.own_classes, name.strip()) is None:
                with self._session.editing() as project:
                    project.add_class(name)
            self._toggle(self._answers.find(name.strip()), on=True)
