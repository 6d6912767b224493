"""A project's texts and columns, kept in the form in which they are searched."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from grayzone.arrays import Bools
from grayzone.store import turns
from grayzone.store.columns import read_column
from grayzone.store.responses import Responses
from grayzone.subsets.cells import Cells
from grayzone.subsets.pairs import pair_cells
from grayzone.subsets.patterns import Matcher, searchable
from grayzone.subsets.syntax import Value

if TYPE_CHECKING:
    import pyarrow as pa

RESPONSE, PROMPT, TOOL, SYSTEM = PARTS = ("response", "prompt", "tool", "system")
_OTHER_TURNS = "other turns"
_PART_OF_ROLE = {turns.USER: PROMPT, turns.SYSTEM: SYSTEM}
# Responses beyond this are read from the file at each search.
_MOST_BYTES_KEPT = 300_000_000
_TEXTS_READ_AT_ONCE = 5000


class TextsByRow:
    """Any number of texts for each row. Those that rows share are searched once."""

    def __init__(self, pairs: Iterable[tuple[int, str]]) -> None:
        code_of: dict[str, int] = {}
        rows, codes = [], []
        for row, text in pairs:
            if text:
                rows.append(row)
                codes.append(code_of.setdefault(text, len(code_of)))
        self._rows, self._codes = np.array(rows, dtype=int), np.array(codes, dtype=int)
        self._texts = searchable(list(code_of))

    def found(self, matcher: Matcher, row_count: int) -> Bools:
        mask = np.zeros(row_count, dtype=bool)
        mask[self._rows[matcher.found_in(self._texts)[self._codes]]] = True
        return mask


class Index:
    """A project's parts, each read when it is first searched. Threads may share it."""

    def __init__(self, responses: Responses) -> None:
        self.responses = responses
        self._columns: dict[str, Cells] = {}
        self._of_pairs: dict[str, list[Cells]] = {}
        self._parts: dict[str, TextsByRow] = {}
        self._pages: dict[int, pa.Array] = {}

    def column(self, name: str) -> Cells:
        if name not in self._columns:
            self._columns[name] = Cells.of(read_column(self.responses, name))
        return self._columns[name]

    def of_pairs(self, name: str) -> list[Cells]:
        if name not in self._of_pairs:
            self._of_pairs[name] = pair_cells(self.responses, name)
        return self._of_pairs[name]

    def with_id(self, text: str) -> Bools:
        wanted = text.casefold()
        return np.array([each.casefold() == wanted for each in self.responses.ids], dtype=bool)

    def found(self, matcher: Matcher, part: str | None = None) -> Bools:
        """Return the rows with a match in that part, or in any turn."""
        if part is None:
            found = [self.found(matcher, each) for each in (RESPONSE, PROMPT, SYSTEM, _OTHER_TURNS)]
            return np.asarray(np.logical_or.reduce(found))
        if part == RESPONSE:
            own = self._in_responses(matcher)[self.responses.text_of_row]
            return np.asarray(own | self.found(matcher, turns.RIVAL) if self.responses.has_pairs else own)
        if part not in self._parts:
            self._parts[part] = TextsByRow(self._tool_use() if part == TOOL else self._texts(part))
        return self._parts[part].found(matcher, len(self.responses))

    def _in_responses(self, matcher: Matcher) -> Bools:
        texts, size = self.responses.distinct_texts, 0
        found = [np.zeros(0, dtype=bool)]
        for start in range(0, len(texts), _TEXTS_READ_AT_ONCE):
            page = self._pages.get(start) or searchable(list(texts[start : start + _TEXTS_READ_AT_ONCE]))
            if (size := size + page.nbytes) <= _MOST_BYTES_KEPT:
                self._pages[start] = page
            found.append(matcher.found_in(page))
        return np.concatenate(found)

    def _texts(self, part: str) -> Iterator[tuple[int, str]]:
        if part == turns.RIVAL:
            yield from enumerate(self.responses.rivals)
            return
        has_systems = any(file.system_column for file in self.responses.files.values())
        if part == PROMPT or (part == SYSTEM and has_systems):
            yield from enumerate(self.responses.prompts if part == PROMPT else self.responses.systems)
        for row, turn in self._turns():
            if _PART_OF_ROLE.get(turn.role, _OTHER_TURNS) == part and turn.after != turns.RIVAL:
                yield row, turn.content

    def _tool_use(self) -> Iterator[tuple[int, str]]:
        marked = np.flatnonzero(self.found(Matcher(Value("[tool ")), RESPONSE)).tolist()
        last = ((row, turns.Turn(turns.ASSISTANT, self.responses[row].text)) for row in marked)
        for each in (self._turns(), last):
            for row, turn in each:
                for part in turns.parts_of(turn):
                    if part.kind in ("call", "result"):
                        yield row, f"{part.name}({part.text})" if part.name else part.text

    def _turns(self) -> Iterator[tuple[int, turns.Turn]]:
        if self.responses.has_turns:
            for row, history in enumerate(self.responses.histories):
                yield from ((row, turn) for turn in turns.parse_history(history))
