"""The sheet that lists a query's terms."""

from PySide6.QtWidgets import QGridLayout, QMenu, QWidgetAction

from grayzone.gui.widgets.parts import column, panel
from grayzone.gui.widgets.text import plain_label

_HELP = {
    'sorry   "I cannot"': "Words or a phrase in any turn or note, or an id",
    "/cannot|can't/": "A regular expression",
    "response:sorry": "Text in one part: response, prompt, tool, system or note",
    "model:a,b   type:contrast*": "A column or a grader: any of these values, or a wildcard",
    "score:>0.5   score:1..3": "A bound, or a range",
    "created:>=2026-11-23": "A time in UTC: a year, month, week or day, or a bound",
    '"my column":"two words"': "Quotes keep spaces and commas",
    "label:refusal   source:hand": "Labels, given or predicted, and how they came",
    "label:late label:rude   label:none": "Both tags, and no tag",
    "label:>=4   label:2..3": "Ratings on a scale",
    "lengths:alike   longer:A   model:x": "Pairs, by their responses’ lengths or by either model",
    '"Is it rude?":yes': "Another question’s labels",
    "saved:name": "A query that was saved from the Filter menu",
    "-type:contrast*": "The opposite of any term",
}


def add_query_help(menu: QMenu) -> None:
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    for line, (example, meaning) in enumerate(_HELP.items()):
        grid.addWidget(plain_label(example, "strong"), line, 0)
        grid.addWidget(plain_label(meaning), line, 1)
    rule = plain_label("A response must match every term. Letter case does not count.", "muted")
    own = menu.addMenu("How to write a query")
    sheet = QWidgetAction(own)
    sheet.setDefaultWidget(panel(column(grid, rule, spacing=10, margin=8)))
    own.addAction(sheet)
