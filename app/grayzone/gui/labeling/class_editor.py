"""Adding, renaming, defining, recoloring, merging and deleting classes."""

from functools import partial
from itertools import count

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit, QToolButton, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.session import Session
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.dialogs import Dialog
from grayzone.gui.widgets.parts import (
    STRETCH,
    Scroller,
    button,
    column,
    menu_button,
    named,
    row,
    swatch,
)
from grayzone.gui.widgets.text import plain_caption, plain_label
from grayzone.project import Project
from grayzone.project.labels import Labels
from grayzone.store.answers import LabelClass
from grayzone.store.kinds import Scale, Tags
from grayzone.store.questions import presets


def editor_title(session: Session) -> str:
    if isinstance(session.answers.kind, Tags):
        return "Tags"
    return "Answers" if session.answers.kind.classes else "Classes"


def make_scale(session: Session, scale: Scale) -> None:
    session.edit_many(lambda project: project.rename_question(scale.written(project.question)))
    session.announced.emit(
        f"The question is now a scale from {scale.low} to {scale.high}. Undo takes it back."
    )


class ClassRow(QWidget):
    def __init__(self, editor: "ClassEditor", label_class: LabelClass, labeled: int, *, fixed: bool) -> None:
        """Make a class's fields. If the question's kind has `fixed` it, only its definition can change."""
        super().__init__()
        self.class_id = label_class.id
        self.color = named(QToolButton(), "Color")
        self.color.setToolTip("Change the color")
        self.color.setIcon(swatch(theme.data_color(label_class.color)))
        self.color.clicked.connect(lambda: editor.recolor(self))
        self.name = named(QLineEdit(label_class.name), f"{editor.noun.title()} name")
        self.definition = named(QLineEdit(label_class.definition), "Definition")
        self.definition.setPlaceholderText(
            "When does it apply?" if editor.noun == "tag" else "When is this the answer?"
        )
        self.definition.setCursorPosition(0)
        for field in (self.name, self.definition):
            field.editingFinished.connect(lambda: editor.save(self))
        self.merge = menu_button("Merge into")
        self.merge.menu().aboutToShow.connect(lambda: editor.list_merges(self))
        self.delete = button("Delete", lambda: editor.remove(self, None))
        labels = plain_label(f"{labeled:,} labeled", "muted")
        labels.setMinimumWidth(80)
        self.setLayout(row(self.color, (self.name, 1), (self.definition, 3), labels, self.merge, self.delete))
        if fixed:
            self.name.setReadOnly(True)
            self.name.setMaximumWidth(60)
            for part in (self.name, self.color):
                part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.color.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            self.merge.hide()
            self.delete.hide()


class ClassEditor(Dialog):
    """The dialog for editing classes.

    Each change is saved at once as an undo step, so nothing here needs confirming.
    """

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, editor_title(session))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self.noun = "tag" if isinstance(session.answers.kind, Tags) else "class"
        self.rows: list[ClassRow] = []
        self._list = Scroller()
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.problem = plain_label(role="problem", wrap=True)
        self.add_button = button(f"Add a {self.noun}", self._add)
        self._presets = [
            button(f"Use the {name} classes", partial(self._add_preset, name)) for name in presets()
        ]
        hint = plain_label(
            "Changes are saved as you make them. Undo in the main window takes any back.", "muted"
        )
        buttons = row(self.add_button, *self._presets, STRETCH, button("Done", self.accept, "primary"))
        heading = plain_label(session.project.question, "heading", wrap=True)
        self.setLayout(column(heading, hint, (self._list, 1), self.problem, buttons, spacing=8, margin=16))
        self.resize(1160, 380)
        self._rebuild()

    def save(self, edited: ClassRow, color: str | None = None) -> bool:
        """Save a row's fields, and say whether they were accepted."""
        if edited not in self.rows:
            return True
        try:
            with self._session.editing() as project:
                name, definition = edited.name.text(), edited.definition.text()
                project.edit_class(self._class_of(edited).name, name=name, definition=definition, color=color)
        except GrayzoneError as error:
            self.problem.setText(str(error))
            return False
        self.problem.clear()
        return True

    def accept(self) -> None:
        if all(self.save(each) for each in self.rows):
            super().accept()

    def reject(self) -> None:
        """Close on Esc too, and keep what was being typed if it can be kept."""
        self._save_others()
        super().reject()

    def recolor(self, edited: ClassRow) -> None:
        color = QColorDialog.getColor(QColor(self._class_of(edited).color), self)
        if color.isValid() and self.save(edited, color.name()):
            edited.color.setIcon(swatch(theme.data_color(color.name())))

    def list_merges(self, merged: ClassRow) -> None:
        menu = merged.merge.menu()
        menu.clear()
        for other in self.rows:
            if other is not merged:
                menu.addAction(plain_caption(other.name.text()), partial(self.remove, merged, other))

    def remove(self, removed: ClassRow, heir: ClassRow | None) -> None:
        name = self._class_of(removed).name
        self._save_others(removed)
        if heir is None:
            self._session.edit_many(lambda project: project.delete_class(name))
        else:
            self._session.edit_many(partial(Project.merge_class, name=name, into=self._class_of(heir).name))
        step = Labels.of(self._session.project).next_undo()
        self._session.announced.emit(f"Done: {step}. Undo takes it back.")
        self._rebuild()

    def _save_others(self, excepted: ClassRow | None = None) -> None:
        # Buttons here take no focus, so a field being typed in has not reported its edit yet.
        for each in self.rows:
            if each is not excepted:
                self.save(each)

    def _class_of(self, edited: ClassRow) -> LabelClass:
        for label_class in self._session.project.classes:
            if label_class.id == edited.class_id:
                return label_class
        raise GrayzoneError(f"This {self.noun} has been removed in another window.")

    def _add(self) -> None:
        self._save_others()
        names = [each.name for each in self._session.answers.own_classes]
        with self._session.editing() as project:
            project.add_class(
                next(name for n in count(len(names) + 1) if (name := f"{self.noun} {n}") not in names)
            )
        self._rebuild()
        self.rows[-1].name.setFocus()
        self.rows[-1].name.selectAll()

    def _add_preset(self, preset: str) -> None:
        with self._session.editing() as project:
            Labels.of(project).add_preset_classes(preset)
        self._rebuild()

    def _rebuild(self) -> None:
        answers = self._session.row_labels.answers
        fixed = bool(answers.kind.classes)
        self.rows = [
            ClassRow(self, *each, fixed=fixed)
            for each in zip(answers.own_classes, answers.counts, strict=False)
        ]
        self.add_button.setVisible(not fixed)
        self._list.show_layout(column(*self.rows, STRETCH))
        for each in self.rows:
            each.merge.setEnabled(len(self.rows) > 1)
        for preset in self._presets:
            preset.setVisible(not self.rows and self.noun == "class")
