"""An Arabic reply that starts with a Latin word runs right to left wherever it shows."""

import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStyleOptionViewItem, QWidget

from grayzone import Project
from grayzone.gui.maps.hover_card import HoverCard
from grayzone.gui.maps.table import RowsTable
from grayzone.gui.widgets.quoted_text import Passage, QuotedText

ARABIC, ENGLISH = "ChatGPT هو نموذج لغوي، ولا يمكنه فتح PDF الآن.", "نعم means yes in Arabic."
RIGHT, LEFT = Qt.LayoutDirection.RightToLeft, Qt.LayoutDirection.LeftToRight


def test_in_the_table(app, tmp_path):
    Project.create(tmp_path / "a.grayzone", pd.DataFrame({"response": [ARABIC, ENGLISH]})).close()
    app.open(tmp_path / "a.grayzone")
    table = app.window.findChild(RowsTable)
    options = [QStyleOptionViewItem(), QStyleOptionViewItem()]
    for row, option in enumerate(options):
        table.itemDelegate().initStyleOption(option, table.model().index(row, 4))
    assert [(each.text, each.direction) for each in options] == [(ARABIC, RIGHT), (ENGLISH, LEFT)]


def test_on_a_hover_card(application):
    card = HoverCard(area := QWidget())
    card.show_near(QPoint(), "Row 0", ENGLISH, f"{ARABIC}\nprint(1)")
    assert card.response.text() == f"\N{RIGHT-TO-LEFT MARK}{ARABIC}\nprint(1)"
    assert card.prompt.text() == f"\N{LEFT-TO-RIGHT MARK}{ENGLISH}"
    area.close()


def test_in_quoted_text(application):
    shown = QuotedText("Speeches", compact=True)
    shown.show_passages(
        [Passage("A", "red", [(text, None, "")]) for text in (f"{ARABIC}\n{ARABIC}", ENGLISH)]
    )
    assert [shown.document().findBlockByNumber(at).textDirection() for at in range(3)] == [RIGHT, RIGHT, LEFT]
