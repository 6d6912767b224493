"""Compiling UMAP while the user is still looking around, which is nearly all of the first map's wait."""

from PySide6.QtCore import QObject

from grayzone.gui import preferences
from grayzone.gui.background.jobs import Job
from grayzone.maps.umap_cache import compile_umap, holds_code, installation
from grayzone.maps.views import LAYING_OUT

_COMPILED_FOR, _COMPILED_IN = "umap_compiled_for", "umap_compiled_in"


class HeadStart(QObject):
    """Compiles UMAP once for each installation. A failure is left for the first map to report."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Job(self)
        self.job.done.connect(self._remember)
        self._gave_way = False

    def start(self) -> None:
        is_done = preferences.get(_COMPILED_FOR) == installation()
        if not self.job.running and not (is_done and holds_code(preferences.get(_COMPILED_IN))):
            self.job.start("Compiling UMAP", compile_umap)

    def give_way_to(self, mapping: Job) -> None:
        """Stop once a map reaches UMAP. It finds what is compiled so far, and both would compile the rest."""
        mapping.progressed.connect(self._give_way)
        mapping.done.connect(self._resume)

    def _give_way(self, stage: str, _done: int, _total: int) -> None:
        if self.job.running and stage.startswith(LAYING_OUT):
            self._gave_way = True
            self.job.stop()

    def _resume(self) -> None:
        if self._gave_way:
            self._gave_way = False
            self.start()

    def _remember(self, folder: str) -> None:
        preferences.put(_COMPILED_FOR, installation())
        preferences.put(_COMPILED_IN, folder)
