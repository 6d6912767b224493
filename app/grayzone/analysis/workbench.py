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
    from grayzone.analysis.estimates import Estimator
    from grayzone.analysis.outcome import Outcome
    from grayzone.analysis.predictor import Predictor
    from grayzone.maps.atlas import Atlas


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
    def atlas(self) -> "Atlas":
        from grayzone.maps.atlas import Atlas

        return Atlas(self.database, self.responses)

    @cached_property
    def predictor(self) -> "Predictor":
        from grayzone.analysis.predictor import Predictor

        return Predictor(self.responses, self.atlas)

    def outcome(self, question: Question) -> "Outcome":
        """The question's labels over a fresh prediction."""
        return self.predictor.outcome(question.history.answers())

    def estimator(self, question: Question) -> "Estimator":
        from grayzone.analysis.estimates import Estimator

        return Estimator(self.outcome(question), question.audits.samples())

    def draw_audit(self, question: Question, size: int, by: str | None, seed: int | None) -> list[int]:
        from grayzone.analysis.estimates import Groups
        from grayzone.labeling.audit import draw_audit

        groups, outcome = Groups.by(self.responses, by), self.outcome(question)
        random = np.random.default_rng(seed)
        sample = draw_audit(outcome.held_out, outcome.answers.judged, groups.codes, size, random)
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
