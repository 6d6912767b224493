"""What is new about added rows, above the tabs, with the button that audits them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout

from grayzone.gui.estimating.audit_form import MarginBox
from grayzone.gui.session import Session
from grayzone.gui.widgets.parts import button, column, panel, row
from grayzone.gui.widgets.text import ElidedLabel, one_line, plain_caption
from grayzone.project.audits import Auditing
from grayzone.project.imports import Imports
from grayzone.project.rates import Rates
from grayzone.store.responses import FILE_COLUMN

if TYPE_CHECKING:
    from grayzone.estimating.comparing.choices import Sides
    from grayzone.news.finding import News

# More would leave a small screen no room for the tabs.
_MOST_FINDINGS, _MOST_GRADERS = 5, 2


class NewsPanel(QFrame):
    audit_asked = Signal(object, float)  # With the news and the margin.
    trend_asked = Signal(object)  # With the news.
    rows_asked = Signal(list)
    comparison_asked = Signal(object)  # With the sides.
    grading_asked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._task, self._sides_task = session, session.new_task(), session.new_task()
        self.setProperty("role", "notice")
        self._layout, self._content = column(margin=5), QFrame()
        self.setLayout(self._layout)
        session.blind_changed.connect(self.hide)
        session.question_changed.connect(self.hide)
        self.hide()

    def tell(self, since: int | None = None) -> None:
        """Show the news of the rows from `since` on, or else of the last addition if it awaits its audit."""
        project = self._session.project
        imports, rates, auditing = Imports.of(project), Rates.of(project), Auditing.of(project)

        def find() -> "tuple[News, float] | None":
            if since is None and ((uncovered := auditing.uncovered()).is_all or not uncovered.mask[-1]):
                return None
            news = imports.news(since)
            return (news, rates.usual_margin()) if news.rows and news.rows.start else None

        def take(found: "tuple[News, float] | None") -> None:
            if found and not self._session.blind:
                self._show(*found)
                news = found[0]
                # Finding the sides reads all rows, which another week of the same LLMs is not worth.
                if any(self._session.answers.counts) and (news.values or news.trend_by == FILE_COLUMN):
                    self._sides_task.run(partial(rates.new_run, news.rows.start), self._offer_comparison)

        self._task.run(find, take)

    def _show(self, news: "News", margin: float) -> None:
        is_read = bool(self._session.answers.read[news.rows.start :].all())
        self.margin = MarginBox(self._session.answers.kind, margin)
        self.audit = button(
            "Audit the new rows", lambda: self.audit_asked.emit(news, self.margin.margin), "primary"
        )
        self.trend = button("Show the trend", partial(self.trend_asked.emit, news), "primary")
        self.compare = button("", lambda: self.comparison_asked.emit(self._sides))
        actions = (self.trend,) if is_read else (self.audit, self.margin)
        parts = [
            row(
                (ElidedLabel(news.headline, "strong"), 1), self.compare, *actions, button("Close", self.hide)
            ),
            *(
                _line(x, "Read", partial(self.rows_asked.emit, x.rows))
                for x in news.findings[:_MOST_FINDINGS]
            ),
        ]
        for each in news.graders[:_MOST_GRADERS]:
            parts.append(_line(each, "Grade…", self.grading_asked.emit if each.tokens else None))
        if rest := [*news.findings[_MOST_FINDINGS:], *news.graders[_MOST_GRADERS:]]:
            parts.append(_line(f"And {len(rest):,} more: {' '.join(map(str, rest[:20]))}", "", None))
        self._content.hide()
        self._content.deleteLater()
        self._content = panel(column(*parts, spacing=2))
        self._layout.addWidget(self._content)
        self.compare.hide()
        self.show()

    def _offer_comparison(self, sides: "Sides | None") -> None:
        self._sides = sides
        if sides is not None:
            old, new = (one_line(name, 24) for name in sides.names)
            self.compare.setText(plain_caption(f"Compare {new} with {old}"))
            self.compare.show()


def _line(said: object, caption: str, act: Callable[[], object] | None) -> QLayout:
    label = ElidedLabel(str(said))
    if act is None:
        return row(label)
    offer = button(caption, act)
    offer.setStyleSheet("padding-top: 1px; padding-bottom: 1px;")
    return row(offer, (label, 1))
