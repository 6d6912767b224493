"""Blocks written into a document. No text is handed to Qt as markup, so nothing is fetched or hidden."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetrics,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextOption,
    QTextTableFormat,
)

from grayzone.gui.labeling.blocks import Block, Run
from grayzone.gui.labeling.invisibles import invisible_spans, mark_for
from grayzone.gui.labeling.pieces import Span, qt_length
from grayzone.gui.labeling.syntax import color_of
from grayzone.gui.widgets import theme

PROSE_SCALE = 1.12
_SCALES = {
    "title": 0.85, "text": PROSE_SCALE, "system": PROSE_SCALE, "reasoning": 1.05, "call": 0.95,
    "result": 0.95, "fixed": 1.0, "aside": 0.95, "mark": 0.85, "h1": 1.5, "h2": 1.35, "h3": 1.2,
}  # fmt: skip
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_GAP, _QUOTE_INDENT, _CODE_PADDING = 8, 14, 8
# Qt's layout slows down with the square of a paragraph's changes of style.
_MOST_COLORED_MARKS = 300
_ALIGNMENTS = {"center": Qt.AlignmentFlag.AlignHCenter, "right": Qt.AlignmentFlag.AlignTrailing}


class Backdrop(NamedTuple):
    """A colored area behind the lines from `start` to `end`, in pixels from the text's left edge."""

    start: int
    end: int
    left: int
    width: int
    color: str
    padding: int = 0
    is_rule: bool = False


class Typesetter:
    """A writer at the end of a document. Prose is `width` wide; code and tables may add `overhang`."""

    def __init__(self, document: QTextDocument, width: int = 0, overhang: int = 0) -> None:
        self.cursor = QTextCursor(document)
        self.backdrops: list[Backdrop] = []
        self._width, self._overhang, self._font = width, overhang, document.defaultFont()
        self._list_indent = round(1.6 * QFontMetrics(self._font).height())
        self._has_empty_line = True
        self._kind, self._indent = "", 0
        self._spans: list[Span] = []
        self._invisible: list[tuple[int, int]] = []

    @property
    def end(self) -> int:
        """The position after the last character. The empty line after a table belongs to what follows."""
        return self.cursor.position() - self._has_empty_line

    def format(self, *style: str) -> QTextCharFormat:
        return _format(style, theme.colors(), self._font.pointSizeF())

    def metrics(self, *style: str) -> QFontMetrics:
        return QFontMetrics(self.format(*style).font().resolve(self._font))

    def new_line(self, gap: int = 0) -> None:
        self._open(self._line_format(Block(), gap if self.cursor.position() else 0, 0))

    def write(self, text: str, blocks: list[Block], kind: str, indent: int = 0) -> list[Span]:
        """Write a text's blocks on new lines, and return where its characters stand."""
        self._begin(text, kind, indent)
        last = None
        for block in blocks:
            gap = 2 * (block.kind != "line") if last is None else _gap_between(last, block)
            if block.kind == "table":
                self._write_table(block)
            else:
                self._write_block(block, gap)
            last = block
        return self._spans

    def write_on(self, text: str, runs: list[Run], kind: str) -> list[Span]:
        """Write on the current line, and return where the text's characters stand."""
        self._begin(text, kind, 0)
        self._write_runs(runs)
        return self._spans

    def _begin(self, text: str, kind: str, indent: int) -> None:
        self._kind, self._indent, self._spans = kind, indent, []
        self._invisible = list(invisible_spans(text))

    def _open(self, line: QTextBlockFormat) -> None:
        if self._has_empty_line:
            self.cursor.setBlockFormat(line)
        else:
            self.cursor.insertBlock(line, self.format(self._kind))
        self._has_empty_line = False

    def _inset(self, block: Block) -> int:
        inset = self._indent + block.lists * self._list_indent + block.quotes * _QUOTE_INDENT
        return min(inset, self._width // 2)

    def _line_format(self, block: Block, gap: int, inset: int) -> QTextBlockFormat:
        line = _directed(block)
        line.setTopMargin(gap)
        line.setLeftMargin(0 if block.is_right_to_left else inset)
        line.setRightMargin(self._overhang + inset * block.is_right_to_left)
        return line

    def _write_block(self, block: Block, gap: int) -> None:
        inset, colors = self._inset(block), theme.colors()
        line, width = self._line_format(block, gap, inset), self._width - inset
        if block.kind == "code":
            longest = max(map(len, "".join(run.text for run in block.runs).split("\n")))
            needed = longest * self.metrics("fixed").horizontalAdvance("0") + 3 * _CODE_PADDING
            extra = max(0, min(self._overhang, needed - width))
            line.setLeftMargin(inset + _CODE_PADDING)
            line.setRightMargin(self._overhang - extra + _CODE_PADDING)
            line.setTopMargin(gap + _CODE_PADDING // 2)
            line.setBottomMargin(_GAP + _CODE_PADDING // 2)
            width += extra
        elif block.kind == "paragraph" and not block.lists:
            line.setLineHeight(112, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        if block.hangs:
            hang = min(inset, self._list_indent)
            line.setTextIndent(-hang)
            side = QTextOption.TabType.RightTab if block.is_right_to_left else QTextOption.TabType.LeftTab
            line.setTabPositions([QTextOption.Tab(hang, side)])
        self._open(line)
        start = self.cursor.position()
        self._write_runs(block.runs)
        end = self.cursor.position()
        if block.kind == "code":
            self.backdrops.append(Backdrop(start, end, inset, width, colors.window, _CODE_PADDING // 2 + 1))
        elif block.kind == "rule":
            self.backdrops.append(Backdrop(start, end, inset, width, colors.line, is_rule=True))
        for depth in range(block.quotes):
            left = self._indent + depth * _QUOTE_INDENT
            left = self._width - left - 3 if block.is_right_to_left else left
            self.backdrops.append(Backdrop(start, end, left, 3, colors.faint, _GAP // 2 + 1))

    def _write_table(self, block: Block) -> None:
        colors, frame = theme.colors(), QTextTableFormat()
        frame.setBorderCollapse(True)
        frame.setBorder(1)
        frame.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        frame.setBorderBrush(QColor(colors.line))
        frame.setCellPadding(5)
        frame.setTopMargin(_GAP)
        frame.setBottomMargin(_GAP)
        if block.is_right_to_left:
            # Aligned right, Qt would put it at the edge of the overhang.
            frame.setWidth(self._width - self._inset(block))
        else:
            frame.setLeftMargin(self._inset(block))
        columns = len(block.alignments)
        table = self.cursor.insertTable(len(block.rows), columns, frame)
        for row, cells in enumerate(block.rows):
            for column in range(columns):
                # Qt does not mirror a table.
                index = columns - 1 - column if block.is_right_to_left else column
                cell, line = table.cellAt(row, column), _directed(block)
                shaded = cell.format()
                shaded.setBackground(QColor(colors.surface if row else colors.window))
                cell.setFormat(shaded)
                line.setAlignment(_ALIGNMENTS.get(block.alignments[index], Qt.AlignmentFlag.AlignLeading))
                self.cursor.setPosition(cell.firstPosition())
                self.cursor.setBlockFormat(line)
                self._write_runs(cells[index])
        self.cursor.movePosition(QTextCursor.MoveOperation.End)
        self._has_empty_line = True

    def _write_runs(self, runs: list[Run]) -> None:
        position = self.cursor.position()
        for style, parts in groupby(self._with_marks(runs), itemgetter(0)):
            texts = []
            for _, start, end, text in parts:
                if start is not None and text:
                    self._spans.append(Span(start, end, position, text))
                position += qt_length(text)
                texts.append(text)
            # A line separator breaks the line and stays in the paragraph.
            self.cursor.insertText("".join(texts).replace("\n", "\u2028"), self.format(self._kind, *style))

    def _with_marks(self, runs: list[Run]) -> Iterator[tuple[tuple[str, ...], int | None, int, str]]:
        """Return each stretch's style, start, end and text, with a mark in place of what is invisible."""
        invisible = self._invisible
        for start, text, style in runs:
            if start is None:
                yield style, None, 0, text
                continue
            at, end = start, start + len(text)
            index = bisect_right(invisible, start, key=itemgetter(1))
            while index < len(invisible) and invisible[index][0] < end:
                first, last = max(at, invisible[index][0]), min(end, invisible[index][1])
                yield style, at, first, text[at - start : first - start]
                mark = mark_for(text[first - start : last - start])
                yield ("mark",) if index < _MOST_COLORED_MARKS else style, first, last, mark
                at, index = last, index + 1
            yield style, at, end, text[at - start :]


def _directed(block: Block) -> QTextBlockFormat:
    line, way = QTextBlockFormat(), Qt.LayoutDirection
    line.setLayoutDirection(way.RightToLeft if block.is_right_to_left else way.LeftToRight)
    return line


def _gap_between(last: Block, block: Block) -> int:
    if block.kind == "line":
        return 0
    if block.kind == "heading":
        return _GAP + 4
    return _GAP if block.is_spaced and last.kind != "heading" else 3


@cache
def _format(style: tuple[str, ...], colors: theme.Colors, size: float) -> QTextCharFormat:
    """Return the format for a kind of piece and the styles within it, of which a later one wins."""
    made = QTextCharFormat()
    for name in style:
        if name in _SCALES:
            made.setFontPointSize(size * _SCALES[name])
        if name in ("title", "reasoning", "result", "aside"):
            made.setForeground(QColor(colors.muted))
        if name in ("call", "result", "fixed"):
            fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
            made.setFontFamilies([fixed, "monospace"])
        if name in ("reasoning", "em"):
            made.setFontItalic(True)
        if name == "title":
            made.setFontCapitalization(QFont.Capitalization.AllUppercase)
            made.setFontWeight(QFont.Weight.DemiBold)
        elif name == "strong" or name in _HEADINGS:
            made.setFontWeight(QFont.Weight.Bold)
        elif name == "s":
            made.setFontStrikeOut(True)
        elif name == "a":
            made.setForeground(QColor(colors.accent))
        elif name == "chip":
            made.setBackground(QColor(colors.window))
        elif name == "mark":
            made.setForeground(QColor(colors.problem))
            made.setBackground(QColor(colors.caution))
        elif name.startswith("Token.") and (color := color_of(name, dark=colors is theme.DARK)):
            made.setForeground(QColor(color))
    return made
