"""Everyone's answer and note on the row being read."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy

from grayzone.gui.labeling.choices import shown_classes
from grayzone.gui.session import Session
from grayzone.gui.widgets import theme
from grayzone.gui.widgets.quoted_text import GRAY_BADGE, Passage, QuotedText
from grayzone.gui.widgets.text import excerpt, one_line
from grayzone.llm.quotes import Span
from grayzone.project.team_views import TeamViews
from grayzone.store.kinds import NO_TAG, Tags, split_tags

_MOST_LINES = 8


class AnswersPanel(QuotedText):
    """Shows what each labeler said, except in an audit, or where that would only repeat the label."""

    def __init__(self, session: Session) -> None:
        super().__init__("What each labeler said", compact=True)
        self._session = session
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.document().documentLayout().documentSizeChanged.connect(lambda _: self.updateGeometry())
        self.hide()

    def show_row(self, row: int) -> None:
        project = self._session.project
        said = [] if self._session.blind else TeamViews.of(project).said_on(row)
        others = [each for each in said if each.labeler != project.labeler]
        if not any(each.note or len(said) > 1 for each in others):
            said = []
        classes = shown_classes(self._session, row)
        passages = []
        for name, label, note, settles in said:
            who = one_line(name, 30) + " settled" * settles
            given, shown = classes.get(label), one_line(label, 40)
            if label and isinstance(self._session.answers.kind, Tags):
                tags, unread = split_tags(label)
                shown = one_line(", ".join(tags) or NO_TAG, 200)
                shown += f" (unread for {one_line(', '.join(unread), 80)})" if unread else ""
            badge = f"{who}: {one_line(given.name, 40) if given else shown}" if label else who
            passages.append(
                Passage(badge, _pale(given.color) if given else GRAY_BADGE, [Span(excerpt(note, 4000, 40))])
            )
        self.show_passages(passages)
        self.setVisible(bool(said))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        most = _MOST_LINES * self.fontMetrics().lineSpacing()
        return QSize(300, min(int(self.document().size().height()), most) + 2 * self.frameWidth() + 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self.sizeHint().height(), 3 * self.fontMetrics().lineSpacing()))


def _pale(color: str) -> str:
    """Return a tint that is light enough for a badge's black ink, in either theme."""
    tint = theme.data_color(color)
    tint.setHslF(max(tint.hslHueF(), 0), tint.hslSaturationF(), 0.82)
    return tint.name()
