"""The class that each cell of a column of labels names."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

from grayzone.sources.tables.documents import as_text, parse_cell
from grayzone.strings import counted, storable

_MOST_NAMED = 5
_LONGEST_LIST = 10_000


class LabelNames:
    """Reads the label cells of one import, in which spellings that differ only in case are one class."""

    def __init__(self, cells: Iterable[str], classes: Sequence[str]) -> None:
        counts = Counter(cells)
        self._listed = {cell: _names_in(cell) for cell in counts}
        # doccano's CSV joins several labels with "#". Each must also stand alone, since `C#` is one name.
        for cell in counts:
            joined = cell.split("#")
            if joined[1:] and cell not in classes and all(name and name in counts for name in joined):
                self._listed[cell] = joined
        uses: Counter[str] = Counter()
        for cell, names in self._listed.items():
            uses.update(dict.fromkeys(names or [], counts[cell]))
        # A class that is there already keeps its spelling. Otherwise the commonest one wins.
        usual: dict[str, str] = {}
        for name in [*classes, *(name for name, _ in uses.most_common())]:
            usual.setdefault(name.casefold(), name)
        self._spelling = {name: name if name in classes else usual[name.casefold()] for name in uses}

    def name(self, cell: str) -> str:
        """Empty unless the cell names exactly one class."""
        classes = self._classes(cell)
        return classes.pop() if len(classes) == 1 else ""

    def remarks(self, cells: Sequence[str]) -> list[str]:
        counts, remarks = Counter(cells), []
        names = dict.fromkeys(name for cell in counts for name in self._listed[cell] or [])
        if merged := [f"{n[:40]!r} as {self._spelling[n][:40]!r}" for n in names if self._spelling[n] != n]:
            more = f", and {len(merged) - _MOST_NAMED:,} more" if len(merged) > _MOST_NAMED else ""
            remarks.append(
                f"Read labels that differ only in case as one: {', '.join(merged[:_MOST_NAMED])}{more}."
            )
        if unclear := [cell for cell in counts if self._listed[cell] is None or len(self._classes(cell)) > 1]:
            remarks.append(
                f"Gave no label to {counted(sum(counts[cell] for cell in unclear), 'row')} whose list does "
                f"not name one class, such as {unclear[0][:60]}."
            )
        return remarks

    def _classes(self, cell: str) -> set[str]:
        return {self._spelling[name] for name in self._listed[cell] or []}


def _names_in(cell: str) -> list[str] | None:
    """The cell's own text, or the items of a list. None for a list of anything but names."""
    items = _as_list(cell.strip())
    if items is None:
        items = [cell]
    if not all(item is None or isinstance(item, str | int | float) for item in items):
        return None
    return [name for item in items if (name := storable(as_text(item)).strip())]


def _as_list(text: str) -> list[object] | None:
    """A list in JSON, or as Python prints it."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    try:
        value = parse_cell(text)
        # Python prints only quoted names otherwise than JSON does.
        if value is None and "'" in text and len(text) <= _LONGEST_LIST:
            # NumPy prints no commas, and Python would join such names into one.
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(text.replace("' '", "', '"))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list) else None
