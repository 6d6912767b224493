"""The parts of an open project."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.errors import GrayzoneError
from grayzone.store.database import Database
from grayzone.store.question import Question
from grayzone.store.questions import Questions
from grayzone.store.responses import Responses

if TYPE_CHECKING:
    from grayzone.analysis.predictor import Predictor
    from grayzone.maps.atlas import Atlas


class Workbench:
    """What `Project` delegates to. The window also reads from here, which keeps the public face small.

    The atlas and the predictor load scikit-learn, so they are made when first needed.
    """

    def __init__(self, path: Path, question: str | None = None) -> None:
        self.database = Database.open(path)
        try:
            self.responses = Responses(self.database)
            self.questions = Questions(self.database, len(self.responses))
            if question is not None:
                self.questions.switch(question, remember=False)
        except GrayzoneError:
            self.database.close()
            raise

    @property
    def question(self) -> Question:
        return self.questions.current

    @cached_property
    def atlas(self) -> "Atlas":
        from grayzone.maps.atlas import Atlas

        return Atlas(self.database, self.responses)

    @cached_property
    def predictor(self) -> "Predictor":
        from grayzone.analysis.predictor import Predictor

        return Predictor(self.responses, self.atlas)

    def check_output(self, path: Path) -> Path:
        """Refuse to write over the project or a file that it was made from."""
        precious = [self.database.path, *(file.path for file in self.responses.files.values())]
        for own in precious:
            # An input file may be gone or out of reach, and the write reports a bad `path` itself.
            with suppress(OSError):
                if path.samefile(own):
                    raise GrayzoneError(
                        f"{path} is this project or one of its input files. Choose another name."
                    )
        return path
