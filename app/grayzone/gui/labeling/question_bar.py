"""The current question, and the ways to add or change one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from grayzone.gui.labeling.class_editor import ClassEditor, editor_title
from grayzone.gui.labeling.question_picker import QuestionPicker, ScaleEnds
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.name_box import NameBox
from grayzone.gui.widgets.parts import action_button, row
from grayzone.gui.widgets.text import plain_label
from grayzone.gui.window.actions import Actions


class QuestionBar(QWidget):
    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__()
        self._session = session
        self.questions = NameBox("Question")
        self.questions.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.questions.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.questions.setStyleSheet("font-weight: 600")
        self.questions.activated.connect(self._choose)
        self._edit_classes = commands["edit_classes"]
        commands["notes"].setIconText("Notes")
        buttons = (action_button(commands[name]) for name in ("edit_classes", "notes", "fill"))
        self.setLayout(row((self.questions, 1), *buttons))
        commands.bind(
            self,
            edit_classes=lambda: ClassEditor(self, session).open(),
            new_question=self._add,
            rename_question=self._rename,
        )
        session.question_changed.connect(self._refresh)
        session.labels_changed.connect(self._name_editor)
        self._refresh()

    def _name_editor(self) -> None:
        caption = f"{editor_title(self._session)}…"
        self._edit_classes.setText(caption)
        self._edit_classes.setIconText(caption)

    def _refresh(self) -> None:
        self._name_editor()
        project = self._session.project
        self.questions.clear()
        for title in (*project.questions, "New question…"):
            self.questions.add_name(title, title)
        self.questions.setCurrentIndex(project.questions.index(project.question))

    def _choose(self, index: int) -> None:
        title, is_new = self.questions.itemData(index), index == self.questions.count() - 1
        self._refresh()
        if is_new:
            self._add()
        else:
            self._session.edit_many(lambda project: project.switch_question(title))

    def _add(self) -> None:
        picker = QuestionPicker(taken=self._session.project.questions)
        explanation = plain_label(
            "Pick a preset, or pick a kind of question and type its title after the colon."
        )
        if dialogs.ask_form(self, "New question", "Add", explanation, picker, ScaleEnds(picker)):
            with self._session.editing() as project:
                project.add_question(picker.question)

    def _rename(self) -> None:
        if title := dialogs.ask_text(self, "Rename question", "Question:", self._session.project.question):
            self._session.edit_many(lambda project: project.rename_question(title))
            self._refresh()
