"""Debates in words about rows."""

from collections.abc import Sequence
from typing import Any

from grayzone.debate.words import motions
from grayzone.debate.words.argument import Motion
from grayzone.debate.words.holding import prepare_debates
from grayzone.labeling.row_labels import RowLabels
from grayzone.progress import Progress, no_progress
from grayzone.project.call_group import CallGroup
from grayzone.store.debates import HeldDebate, Speech


class Debates(CallGroup):
    def latest(self, row: int) -> HeldDebate | None:
        return self._question.debates.latest(row)

    def motion(self, row_labels: RowLabels, row: int, sides: list[str] | None = None) -> Motion:
        """Return what is argued about a row. The sides default to its two likeliest classes."""
        sides = sides or motions.likeliest_classes(row_labels, row)
        return motions.motion_about(
            self._contents.responses[row], self._question.title, row_labels.answers, sides
        )

    def blind_motion(self, row_labels: RowLabels, row: int) -> Motion:
        return self.motion(row_labels, row, motions.sides_for_a_blind_judge(row_labels, row))

    def keep(self, row: int, sides: Sequence[str], speeches: list[Speech]) -> int | None:
        """Store a debate unless it is stored already, and return its id. One without speeches is not kept."""
        if (held := self.latest(row)) and held.speeches == speeches:
            return held.id
        return self._question.debates.add(row, sides, speeches) if speeches else None

    def link_verdict(self, debate: int) -> None:
        """Record that the label just given came of this debate."""
        self._question.debates.link_verdict(debate, self._question.history.answers().step)

    def prepare(
        self,
        debaters: list[dict[str, Any]],
        cases: list[Any],
        speakers: list[int],
        progress: Progress = no_progress,
    ) -> str:
        return prepare_debates(self._question.debates, debaters, cases, speakers, progress)
