"""The parts of an open project."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.store.database import Database
from grayzone.store.question import Question
from grayzone.store.questions import Questions
from grayzone.store.responses import Responses
from grayzone.store.scores import Scores

if TYPE_CHECKING:
    from grayzone.estimating.estimates import Estimator
    from grayzone.labeling.predictor import Predictor
    from grayzone.labeling.row_labels import RowLabels
    from grayzone.maps.maps import Maps


class Workbench:
    """What `Project` delegates to. The window also reads from here, which keeps the public face small.

    The atlas and the predictor load scikit-learn, so they are made when first needed.
    """

    def __init__(self, path: Path, question: str | None = None) -> None:
        self.database = Database.open(path)
        try:
            with self.database.reading_content():
                self.responses = Responses(self.database)
                self.scores = Scores(self.database, len(self.responses))
                self.questions = Questions(self.database, len(self.responses))
                if question is not None:
                    self.questions.switch(question, remember=False)
                self.question.history.answers()
        except GrayzoneError:
            self.database.close()
            raise

    @property
    def question(self) -> Question:
        return self.questions.current

    @cached_property
    def atlas(self) -> "Maps":
        from grayzone.maps.maps import Maps

        return Maps(self.database, self.responses)

    @cached_property
    def predictor(self) -> "Predictor":
        from grayzone.labeling.predictor import Predictor

        return Predictor(self.responses, self.atlas)

    def row_labels(self, question: Question) -> "RowLabels":
        """The question's labels over a fresh prediction."""
        return self.predictor.row_labels(question.history.answers())

    def estimator(self, question: Question) -> "Estimator":
        from grayzone.estimating.estimates import Estimator

        return Estimator(self.row_labels(question), question.audits.samples())

    def draw_audit(self, question: Question, size: int, by: str | None, seed: int | None) -> list[int]:
        from grayzone.estimating.audit import draw_audit
        from grayzone.estimating.estimates import Groups

        groups, row_labels = Groups.by(self.responses, by), self.row_labels(question)
        random = np.random.default_rng(seed)
        sample = draw_audit(row_labels.held_out, row_labels.answers.read, groups.codes, size, random)
        if len(sample.rows):
            question.audits.add(sample, by)
        return list(map(int, sample.rows))

    def check_output(self, path: Path) -> Path:
        """Refuse to write over the project or a file that it was made from."""
        inputs = {file.path for file in self.responses.files.values()}
        # A folder that holds both may have been moved or copied since the import.
        precious = [self.database.path, *inputs, *(self.database.path.parent / own.name for own in inputs)]
        for own in precious:
            # An input file may be gone or out of reach, and the write reports a bad `path` itself.
            with suppress(OSError):
                # On Windows, a look at a network path that the project names would contact that host.
                if own.drive == path.resolve().drive and path.samefile(own):
                    raise GrayzoneError(
                        f"{path} is this project or one of its input files. Choose another name."
                    )
        return path
