"""Choosing the model behind the topic map."""

from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QWidget

from grayzone.gui.map.maps import chosen_model
from grayzone.gui.text import plain_label
from grayzone.gui.widgets import STRETCH, button, column, row
from grayzone.maps.embedding import DEFAULT_MODEL

_SUGGESTIONS = (
    DEFAULT_MODEL,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentence-transformers/all-mpnet-base-v2",
)


def ask_embedding_model(parent: QWidget) -> str | None:
    dialog = QDialog(parent, windowTitle="Embedding model")
    models = QComboBox(editable=True, accessibleName="Model name or folder")
    models.addItems(list(dict.fromkeys([chosen_model(), *_SUGGESTIONS])))

    def browse() -> None:
        if folder := QFileDialog.getExistingDirectory(dialog, "Folder of a sentence-transformers model"):
            models.setCurrentText(folder)

    explanation = plain_label(
        "The topic map uses a sentence-transformers model, given by name or as a folder.\n"
        "A name is downloaded from huggingface.co once. Your responses stay on this machine."
    )
    use = button("Compute the topic map", dialog.accept, "primary")
    use.setDefault(True)
    buttons = row(STRETCH, button("Cancel", dialog.reject), use)
    picker = row((models, 1), button("Folder…", browse))
    dialog.setLayout(column(explanation, picker, buttons, spacing=10, margin=16))
    return models.currentText().strip() if dialog.exec() else None
