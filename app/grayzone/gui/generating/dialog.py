"""Setting up a run that generates replies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from grayzone.generating.generate import describe_generation
from grayzone.gui.llm.run_dialog import RunDialog
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import button, row
from grayzone.gui.widgets.text import ElidedLabel
from grayzone.sources.opening import SUFFIXES


class GenerateDialog(RunDialog):
    def __init__(self, parent: QWidget, project: Path) -> None:
        purpose = (
            "Each model replies to each scenario. The replies join this project, to be labeled and graded."
        )
        super().__init__(parent, "Generate replies", purpose)
        self._project = self.source = project
        self._source_name = ElidedLabel("This project’s prompts")
        self.form.insertRow(0, "Scenarios", row((self._source_name, 1), button("From a file…", self._browse)))

    def _describer(self) -> Callable[[], str]:
        return partial(describe_generation, self.source, self._project, self.settings())

    def _browse(self) -> None:
        for path in dialogs.ask_open_paths(self, "Open scenarios", list(SUFFIXES))[:1]:
            self.source = path
            self._source_name.setText(path.name)
            self._changed()
