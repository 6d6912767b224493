"""A file's fields as a tree, with real values and with what each was picked for."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from grayzone.gui.widgets import theme
from grayzone.gui.widgets.text import excerpt, one_line, plain_tooltip
from grayzone.sources.pointing.tree import EACH, LAST, Branch, Only
from grayzone.strings import counted, storable

_FIELD, _PICKED, _VALUES = range(3)
_OPEN_LINES, _SHORT = 60, 24


class FileTree(QTreeWidget):
    """A file's fields as a tree, in which a list and its items share one line."""

    digit_pressed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._lines: dict[Branch, QTreeWidgetItem] = {}
        self._marked: list[QTreeWidgetItem] = []
        self.setAccessibleName("The file’s fields")
        self.setHeaderLabels(["Field", "Picked as", "Values"])
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setColumnWidth(_FIELD, 260)
        self.header().setSectionResizeMode(_PICKED, QHeaderView.ResizeMode.ResizeToContents)

    @property
    def branch(self) -> Branch | None:
        """The branch of the current line."""
        return next((each for each, line in self._lines.items() if line is self.currentItem()), None)

    def show_tree(self, name: str, tree: Branch) -> None:
        self._lines, self._marked = {}, []
        self.clear()
        level, lines = [self._line(tree, name)], 1
        self.addTopLevelItems(level)
        self.setCurrentItem(level[0])
        # Whole levels are opened, while the tree stays short enough to look through.
        kinds = {id(line) for branch, line in self._lines.items() if branch.steps and _is_kind(branch)}
        while below := [x for line in level for x in map(line.child, range(line.childCount())) if x]:
            if lines > 1 and lines + len(below) > _OPEN_LINES:
                break
            for line in level:
                line.setExpanded(True)
            level, lines = [x for x in below if id(x) not in kinds], lines + len(below)

    def go_to(self, branch: Branch) -> None:
        self.setCurrentItem(self._lines[branch])

    def mark(self, picked: Mapping[str, Branch]) -> None:
        """Write each caption beside its branch, and open the way there."""
        for line in self._marked:
            line.setText(_PICKED, "")
        self._marked = [self._lines[branch] for branch in picked.values()]
        for caption, line in zip(picked, self._marked, strict=True):
            line.setText(_PICKED, ", ".join(filter(None, (line.text(_PICKED), caption))))
            line.setForeground(_PICKED, QColor(theme.colors().accent))
            above = line.parent()
            while above:
                above.setExpanded(True)
                above = above.parent()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if Qt.Key.Key_1 <= event.key() <= Qt.Key.Key_9:
            self.digit_pressed.emit(event.key() - Qt.Key.Key_0)
        else:
            super().keyPressEvent(event)

    def _line(self, branch: Branch, name: str) -> QTreeWidgetItem:
        line = self._lines[branch] = QTreeWidgetItem([one_line(storable(name), 80)])
        line.setToolTip(_FIELD, plain_tooltip(storable(name)))
        shown = [branch]
        if items := branch.items:
            self._lines[items] = line
            shown.append(items)
        examples = [example for each in shown for example in each.examples]
        # Short values tell kinds and speakers apart, so several are shown.
        values = " · ".join(examples) if all(len(each) <= _SHORT for each in examples) else examples[0]
        line.setText(_VALUES, ": ".join(filter(None, (_count(branch), one_line(values)))))
        line.setToolTip(_VALUES, plain_tooltip("\n\n".join(excerpt(x, 220, 4) for x in examples[:3])))
        if not examples:
            line.setForeground(_VALUES, QColor(theme.colors().muted))
        for each in shown:
            line.addChildren(
                [self._line(child, _name(child)) for child in each.children if child is not items]
            )
            if each.left_out:
                QTreeWidgetItem(line, ["…", "", f"{each.left_out:,} more, which a typed path can reach"])
        return line


def _count(branch: Branch) -> str:
    is_item = branch.steps and (_is_kind(branch) or branch.steps[-1] is EACH)
    items = branch.items or (branch if is_item else None)
    if not items or (not branch.steps and items.count == 1):
        return ""
    count = f"{'' if items.is_exact else 'about '}{counted(items.count, 'item')}"
    return f"{count} in all" if branch.count > 1 and items is not branch else count


def _is_kind(branch: Branch) -> bool:
    return isinstance(branch.steps[-1], Only)


def _name(branch: Branch) -> str:
    step = branch.steps[-1]
    if isinstance(step, str):
        return step
    if isinstance(step, Only):
        return f"(where {step.words})"
    return "(each item)" if step is EACH else "(the last)" if step == LAST else f"(item {step + 1})"
