"""What the rates are asked for: which rows, in which groups, which classes as one, and over what."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from grayzone.estimating.basis import ROWS
from grayzone.estimating.groups import usual_grouping
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.project.grader_views import GraderViews
from grayzone.store.kinds import Tags


@dataclass(frozen=True)
class _Chosen:
    columns: tuple[str, ...] | None = None
    class_ids: frozenset[int] = frozenset()
    over: str = ROWS


class RateChoices(QObject):
    """The choices that the tabs, the audit and the report share. The subset is the map's."""

    changed = Signal()

    def __init__(self, session: Session, scope: Scope) -> None:
        super().__init__(session)
        self._session = session
        self.scope = scope
        usual = None if session.responses.has_pairs else usual_grouping(session.responses)
        self.usual_columns: tuple[str, ...] = (usual,) if usual else ()
        self.chosen = _Chosen()
        self.compared_by: str | None = None
        scope.subset_changed.connect(self.changed)

    @property
    def columns(self) -> tuple[str, ...]:
        """The grouping. Tags have none until it is asked for, since they are many lines by themselves."""
        if self.chosen.columns is not None:
            return self.chosen.columns
        return () if isinstance(self._session.answers.kind, Tags) else self.usual_columns

    @property
    def over(self) -> str:
        return self.chosen.over

    @property
    def together(self) -> tuple[str, ...]:
        """The classes that count as one. They are kept by id, so a class may be renamed or removed."""
        return tuple(each.name for each in self._session.answers.classes if each.id in self.chosen.class_ids)

    @property
    def has_labels(self) -> bool:
        """Whether there are classes, and labels or a grader to make figures from."""
        answers, graders = self._session.answers, GraderViews.of(self._session.project)
        return bool(answers.own_classes and (any(answers.counts) or graders.informing()))

    def take_over(self, earlier: "RateChoices") -> None:
        """Keep what was chosen before the project gained rows and was opened again."""
        self.compared_by = earlier.compared_by
        self._choose(earlier.chosen)

    def group_by(self, columns: tuple[str, ...]) -> None:
        self._choose(replace(self.chosen, columns=columns))

    def set_over(self, over: str) -> None:
        self._choose(replace(self.chosen, over=over))

    def set_together(self, name: str, counted: bool) -> None:
        ids, own = self.chosen.class_ids, {self._session.answers.find(name).id}
        self._choose(replace(self.chosen, class_ids=ids | own if counted else ids - own))

    def arguments(self) -> dict[str, Any]:
        """Return the arguments of `Project.rates` and `Project.report`, which another thread may use."""
        return {"by": self.columns, "rows": self.scope.subset, "over": self.over, "together": self.together}

    def key(self) -> tuple[object, ...]:
        """Return a value that stays equal for as long as `arguments` ask for the same."""
        subset = self.scope.subset
        return self.columns, self.over, self.together, subset.query, subset.mask.tobytes()

    def _choose(self, chosen: _Chosen) -> None:
        if chosen != self.chosen:
            self.chosen = chosen
            self.changed.emit()
