"""Choosing which texts the topic map shows, and where its vectors come from."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import ON_SERVER, LlmForm
from grayzone.gui.maps.loader import MapLoader, chosen_model
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.name_box import NameBox
from grayzone.gui.widgets.parts import STRETCH, Choice, button, column, named, panel, row
from grayzone.gui.widgets.text import plain_label
from grayzone.maps.embedding import DEFAULT_MODEL, MULTILINGUAL_MODEL
from grayzone.maps.views import TOPIC
from grayzone.project.mapping import MapCalls
from grayzone.project.notes import NoteCalls
from grayzone.store.row_texts import TextSource

_BY_LANGUAGE = "Choose by the responses’ language"
_SUGGESTIONS = (_BY_LANGUAGE, DEFAULT_MODEL, MULTILINGUAL_MODEL, "sentence-transformers/all-mpnet-base-v2")


class TextsPicker(NameBox):
    """Chooses what the topic map shows: the responses, notes, a grader's reasons or a column of text."""

    def __init__(self, session: Session, maps: MapLoader) -> None:
        super().__init__("What the topic map shows")
        self._session, self._maps = session, maps
        self._task, self._sources = session.new_task(), list[TextSource]()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedWidth(7 * self.fontMetrics().height())
        self.hide()
        self.activated.connect(lambda _: maps.show_texts(self.currentData()))
        session.scores_changed.connect(self._look)

    def refresh(self) -> None:
        is_wanted, was_hidden = self._maps.view == TOPIC and not self._session.blind, self.isHidden()
        self.setVisible(is_wanted)
        if is_wanted and was_hidden:
            self._look()
        self._list(self._sources)

    def _look(self) -> None:
        if not self.isHidden():
            self._task.run(NoteCalls.of(self._session.project).text_sources, self._list)

    def _list(self, sources: list[TextSource]) -> None:
        self._sources, of = sources, self._maps.of
        labels = {"": "Responses"} | dict(sources)
        labels.setdefault(of, of)
        if list(labels.items()) != [(self.itemData(at), self.itemText(at)) for at in range(self.count())]:
            self.clear()
            for key, label in labels.items():
                self.add_name(label, key)
        self.setCurrentIndex(list(labels).index(of))


class _ServerDialog(LlmDialog):
    def __init__(self, parent: QWidget, session: Session, of: str) -> None:
        unit = "text that the map shows" if of else "response"
        purpose = f"The server gives a vector for the start of every {unit}, whatever the search leaves out."
        super().__init__(parent, "Topic map", purpose, LlmForm("embedding", only=ON_SERVER))
        self._calls, self._of = MapCalls.of(session.project), of

    def _describer(self) -> Callable[[], str]:
        return partial(self._calls.describe_embedding, self.form.base_url, self._of, self.form.models[0])


def choose_topic_source(parent: QWidget, session: Session, maps: MapLoader) -> None:
    models = named(QComboBox(editable=True), "Model name or folder")
    models.addItems(list(dict.fromkeys([chosen_model() or _BY_LANGUAGE, *_SUGGESTIONS])))

    def browse() -> None:
        for folder in dialogs.ask_open_folder(models, "Folder of a sentence-transformers model"):
            models.setCurrentText(str(folder))

    vectors = ColumnPicker(session.responses, "(choose one)")
    local_words = (
        "A sentence-transformers model, by name or folder. A name is downloaded once from huggingface.co."
        "\nBy language, that is 23 MB for English, or 480 MB for other languages."
    )
    pages = QStackedWidget()
    for words, fields in (
        (local_words, row((models, 1), button("Folder…", browse))),
        ("An OpenAI-compatible embeddings server. Next you name it, and see what would be sent.", STRETCH),
        ("A column in which each cell is a list of numbers.", vectors),
    ):
        pages.addWidget(panel(column(plain_label(words, "muted"), fields, STRETCH)))
    kind = Choice(["A model on this machine", "A server", "A column"])
    kind.chosen.connect(pages.setCurrentIndex)
    if not dialogs.ask_form(parent, "Topic map", "Go on", row(kind, STRETCH), pages):
        return
    if kind.index == 0 and (model := models.currentText().strip()):
        model = "" if model == _BY_LANGUAGE else model
        preferences.put("embedding_model", model)
        maps.compute(TOPIC, {"model": model or MapCalls.of(session.project).suited_model(maps.of)})
    elif kind.index == 1:
        form = (dialog := _ServerDialog(parent, session, maps.of)).form
        dialog.ask(
            lambda key: maps.compute(
                TOPIC, {"base_url": form.base_url or "", "model": form.models[0], "key": key}
            )
        )
    elif kind.index == 2 and vectors.column:
        maps.show_texts("")
        maps.compute(TOPIC, {"vectors": vectors.column})
    else:
        raise GrayzoneError("The topic map needs a model or a column, and none was named.")
