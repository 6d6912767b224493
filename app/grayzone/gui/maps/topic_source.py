"""Choosing where the topic map's vectors come from."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QFileDialog, QStackedWidget, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui import preferences
from grayzone.gui.llm.llm_dialog import LlmDialog
from grayzone.gui.llm.llm_form import ON_SERVER, LlmForm
from grayzone.gui.maps.loader import MapLoader, chosen_model
from grayzone.gui.session import Session
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.column_picker import ColumnPicker
from grayzone.gui.widgets.parts import STRETCH, Choice, button, column, named, panel, row
from grayzone.gui.widgets.text import plain_label
from grayzone.maps.embedding import DEFAULT_MODEL, MULTILINGUAL_MODEL
from grayzone.maps.views import TOPIC
from grayzone.project.mapping import MapCalls

_BY_LANGUAGE = "Choose by the responses’ language"
_SUGGESTIONS = (_BY_LANGUAGE, DEFAULT_MODEL, MULTILINGUAL_MODEL, "sentence-transformers/all-mpnet-base-v2")


class _ServerDialog(LlmDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        purpose = "The server gives a vector for the start of every response, whatever the search leaves out."
        super().__init__(parent, "Topic map", purpose, LlmForm("embedding", only=ON_SERVER))
        self._project = session.project

    def _describer(self) -> Callable[[], str]:
        return partial(MapCalls.of(self._project).describe_embedding, self.form.base_url)


def choose_topic_source(parent: QWidget, session: Session, maps: MapLoader) -> None:
    models = named(QComboBox(editable=True), "Model name or folder")
    models.addItems(list(dict.fromkeys([chosen_model() or _BY_LANGUAGE, *_SUGGESTIONS])))

    def browse() -> None:
        if folder := QFileDialog.getExistingDirectory(models, "Folder of a sentence-transformers model"):
            models.setCurrentText(folder)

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
        maps.compute(TOPIC, {"model": model or MapCalls.of(session.project).maps.suited_model()})
    elif kind.index == 1:
        form = (dialog := _ServerDialog(parent, session)).form
        dialog.ask(
            lambda key: maps.compute(
                TOPIC, {"base_url": form.base_url or "", "model": form.models[0], "key": key}
            )
        )
    elif kind.index == 2 and vectors.column:
        maps.compute(TOPIC, {"vectors": vectors.column})
    else:
        raise GrayzoneError("The topic map needs a model or a column, and none was named.")
