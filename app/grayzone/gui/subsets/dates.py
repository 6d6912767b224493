"""The Filter menu's choices for a column of times."""

from datetime import date, timedelta
from functools import partial

import numpy as np
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QMenu, QWidget

from grayzone.gui.subsets.scope import Scope, column_key
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.parts import named, row
from grayzone.gui.widgets.text import plain_label
from grayzone.project.queries import Queries


def days_of(queries: Queries, name: str) -> tuple[date, date] | None:
    """Return a column's first and last day, or None if it has no times."""
    column = queries.column(name)
    if not column.holds_times or column.doubt or not len(times := column.times[~np.isnat(column.times)]):
        return None
    return times.min().item().date(), times.max().item().date()


def show_dates(menu: QMenu, parent: QWidget, scope: Scope, name: str, first: date, last: date) -> None:
    """Offer recent periods and a range. Recent counts back from the newest row, since logs may be old."""
    keep = partial(scope.keep, column_key(name))

    def since(days: int) -> str:
        return f">={last - timedelta(days=min(days - 1, (last - date.min).days))}"

    recent = {
        "Latest day": str(last),
        "Latest week": "{:04}-W{:02}".format(*last.isocalendar()),
        "Latest month": str(last)[:7],
        **{f"Latest {days} days": since(days) for days in (7, 28, 90)},
    }
    menu.clear()
    for title, value in recent.items():
        menu.addAction(f"{title}\t{value.replace('>=', 'from ')}", partial(keep, value))
    menu.addSeparator()

    def ask() -> None:
        start, end = _day_box("From", first), _day_box("To", last)
        said = plain_label("Both days are included. Days are in UTC.", "muted")
        days = row(plain_label("From"), (start, 1), plain_label("to"), (end, 1))
        if dialogs.ask_form(parent, "Range of dates", "Show these days", days, said):
            keep("..".join(sorted(box.date().toString(box.displayFormat()) for box in (start, end))))

    menu.addAction("Range of dates…", ask)
    menu.addAction("Any time", partial(keep, "")).setEnabled(scope.in_force.names_field(column_key(name)))


def _day_box(name: str, day: date) -> QDateEdit:
    box = named(QDateEdit(QDate(day.year, day.month, day.day)), name)
    box.setCalendarPopup(True)
    box.setDisplayFormat("yyyy-MM-dd")
    return box
