"""Choosing the model behind the topic map."""

from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from grayzone.gui.dialogs import ask_form
from grayzone.gui.map.maps import chosen_model
from grayzone.gui.text import plain_label
from grayzone.gui.widgets import button, named, row
from grayzone.maps.embedding import DEFAULT_MODEL

_SUGGESTIONS = (
    DEFAULT_MODEL,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/all-mpnet-base-v2",
)


def ask_embedding_model(parent: QWidget) -> str | None:
    models = named(QComboBox(editable=True), "Model name or folder")
    models.addItems(list(dict.fromkeys([chosen_model(), *_SUGGESTIONS])))

    def browse() -> None:
        if folder := QFileDialog.getExistingDirectory(models, "Folder of a sentence-transformers model"):
            models.setCurrentText(folder)

    explanation = plain_label(
        "The topic map uses a sentence-transformers model, given by name or as a folder.\n"
        "A name is downloaded from huggingface.co once. Your responses stay on this machine."
    )
    picker = row((models, 1), button("Folder…", browse))
    accepted = ask_form(parent, "Embedding model", "Compute the topic map", explanation, picker)
    return models.currentText().strip() if accepted else None
