"""`project.team`: what colleagues answered."""

from grayzone.project.part import Part
from grayzone.team.agreement import colleague_answers


class Team(Part):
    def answers_of(self, colleague: str) -> dict[int, tuple[str, str]]:
        """The class and the note that a colleague last gave each row."""
        return colleague_answers(self._question, colleague)
