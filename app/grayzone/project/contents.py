"""What an open project file holds."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from grayzone.errors import GrayzoneError
from grayzone.grading.opinions import Opinions
from grayzone.store.database import Database
from grayzone.store.project_format import is_project
from grayzone.store.responses import Responses
from grayzone.store.scores import Scores
from grayzone.subsets.index import Index

if TYPE_CHECKING:
    from grayzone.labeling.predictor import Predictor
    from grayzone.maps.maps import Maps
    from grayzone.subsets.contrast import Contrasts


class Contents:
    """The rows that the file had when this was made, and all about them that no question owns.

    The maps, the predictor and the contrasts load scikit-learn, so they are made when first needed.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        with database.reading_content():
            self.responses = Responses(database)
        self.scores = Scores(database, len(self.responses))
        self.opinions = Opinions(self.responses, self.scores)
        self.index = Index(self.responses)

    @cached_property
    def maps(self) -> "Maps":
        from grayzone.maps.maps import Maps

        return Maps(self.database, self.responses)

    @cached_property
    def predictor(self) -> "Predictor":
        from grayzone.labeling.predictor import Predictor

        return Predictor(self.responses, self.maps)

    @cached_property
    def contrasts(self) -> "Contrasts":
        from grayzone.subsets.contrast import Contrasts

        return Contrasts(self.responses)

    def check_output(self, path: Path) -> Path:
        """Refuse to write over a project, or over a file that this one was made from."""
        inputs = {file.path for file in self.responses.files.values()} | self.responses.joins.paths
        # A folder that holds both may have been moved or copied since the import.
        # It may have come from Windows too, whose separator other systems take for part of a name.
        names = {name for own in inputs for name in (own.name, PureWindowsPath(str(own)).name)}
        precious = [self.database.path, *inputs, *(self.database.path.parent / name for name in names)]
        for own in precious:
            # An input file may be gone or out of reach, and the write reports a bad `path` itself.
            with suppress(OSError):
                # On Windows, a look at a network path that the project names would contact that host.
                if own.drive == path.resolve().drive and path.samefile(own):
                    raise GrayzoneError(
                        f"{path} is this project or one of its input files. Choose another name."
                    )
        if is_project(path):
            raise GrayzoneError(f"{path} is a project, or is named like one. Choose another name.")
        return path
