"""Matching text. A user's pattern runs only in RE2, which does not backtrack and lets the window paint."""

import re
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from grayzone.arrays import Bools
from grayzone.errors import GrayzoneError
from grayzone.strings import storable
from grayzone.subsets.syntax import Value

if TYPE_CHECKING:
    import pyarrow as pa

# RE2 reads hundreds of megabytes a second, and under one where a pattern outgrows its automaton.
_SLOWEST_BYTES_A_SECOND = 10e6
_GRACE_TO_SEARCH, _GRACE_TO_MARK = 2.0, 0.1  # In seconds.
_MARKED_AT_ONCE = 4000  # Characters. Listing all matches, unlike finding one, can take quadratic time.
_EDGE = "\ufdd0"  # Unicode reserves it for a program's own use.
_ESCAPE_CLASS_OR_APOSTROPHE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|['’]", re.DOTALL)


def search_pattern(text: str) -> re.Pattern[str]:
    """Return a pattern for literal text, in any letter case and with either apostrophe."""
    return re.compile(_literal(text, re.escape), re.IGNORECASE)


def _literal(text: str, escape: Callable[[str], str]) -> str:
    """Return a pattern for text with either apostrophe, and with its accents joined or apart."""
    forms = dict.fromkeys([text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))])
    patterns = ("['’]".join(map(escape, re.split("['’]", each))) for each in forms)
    return f"(?:{'|'.join(patterns)})"


def escaped(text: str) -> str:
    """Escape literal text for RE2."""
    return re.sub(r"[^\w\x80-\U0010ffff]", lambda found: f"\\x{ord(found[0]):02x}", text)


class Matcher:
    """Text or a pattern, in any letter case and with either apostrophe. It gives up if it proves slow."""

    def __init__(self, value: Value, grace: float | None = None) -> None:
        import pyarrow as pa

        self._value, self._seconds_left = value, _GRACE_TO_SEARCH if grace is None else grace
        if value.kind == "pattern":
            self._source = "(?i)" + _ESCAPE_CLASS_OR_APOSTROPHE.sub(_either_apostrophe, value.text)
        else:
            self._source = "(?i)" + _literal(value.text, escaped)
        try:
            self.found_in(pa.array([""]))
        except pa.ArrowInvalid as error:
            cause = str(error).removeprefix("Invalid regular expression: ").replace("(?i)", "")[:120]
            if re.search(r"\(\?<?[=!]|\\[1-9]", value.text):
                cause = "it cannot look ahead or behind, or refer back to a group"
            raise GrayzoneError(f"The pattern /{value.text[:80]}/ cannot be used: {cause}.") from None

    def found_in(self, texts: "pa.Array") -> Bools:
        import pyarrow.compute as pc

        found = self._timed(lambda: pc.match_substring_regex(texts, self._source), texts.nbytes)
        return found.to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        import pyarrow as pa
        import pyarrow.compute as pc

        for start in range(0, len(text), _MARKED_AT_ONCE // 2):
            # The pieces overlap, so that a cut neither hides a match nor passes for the text's start.
            first = max(0, start - 1)
            piece = re.sub(f"[{_EDGE}\ud800-\udfff]", "\ufffd", text[first : start + _MARKED_AT_ONCE])
            marked = self._timed(
                lambda piece=piece: pc.replace_substring_regex(  # type: ignore[misc]
                    pa.array([piece]), self._source, f"{_EDGE}\\0{_EDGE}"
                ),
                len(piece),
            )
            parts = marked[0].as_buffer().to_pybytes().decode(errors="replace").split(_EDGE)
            edges = list(accumulate(map(len, parts), initial=first))
            for low, high in zip(edges[1::2], edges[2::2], strict=False):
                if start <= low < start + _MARKED_AT_ONCE // 2:
                    yield low, high

    def _timed(self, work: Callable[[], Any], size: int) -> Any:
        """Run work by this thread's own time, so that a busy machine refuses no more than an idle one."""
        if self._seconds_left < 0 and self._value.kind == "pattern":
            raise GrayzoneError(
                f"The pattern /{self._value.text[:80]}/ is too slow on these texts. "
                "Make it simpler: long counted repeats, such as .{500}, cost the most."
            )
        began = time.thread_time()
        result = work()
        self._seconds_left += size / _SLOWEST_BYTES_A_SECOND - (time.thread_time() - began)
        return result


class Highlight(NamedTuple):
    start: int
    end: int

    def span(self) -> tuple[int, int]:
        return self.start, self.end


class Sought:
    """Where a query's words and patterns stand in a text. A pattern that proves slow is no longer marked."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._words = [search_pattern(each.text) for each in values if each.kind != "pattern"]
        self._patterns = [Matcher(each, _GRACE_TO_MARK) for each in values if each.kind == "pattern"]
        self._marks = lru_cache(maxsize=2000)(self._find)

    def finditer(self, text: str, start: int = 0, stop: int | None = None, /) -> Iterator[Highlight]:
        """Yield the marks between two places, as a compiled pattern yields its matches."""
        end = len(text) if stop is None else stop
        return (mark for mark in self._marks(text) if start <= mark.start and mark.end <= end)

    def _find(self, text: str) -> list[Highlight]:
        spans = [found.span() for word in self._words for found in word.finditer(text)]
        for pattern in list(self._patterns):
            try:
                spans.extend(pattern.spans(text))
            except GrayzoneError:
                self._patterns.remove(pattern)
        marks: list[Highlight] = []
        for start, end in sorted(spans):
            if marks and start < marks[-1].end:
                marks[-1] = Highlight(marks[-1].start, max(end, marks[-1].end))
            elif start < end:
                marks.append(Highlight(start, end))
        return marks


def chunks_of(texts: Sequence[str], size: int = 250_000) -> list["pa.Array"]:
    """Split texts into arrays of about `size` bytes, so that a slow pattern is soon noticed."""
    import numpy as np
    import pyarrow as pa

    try:
        whole = pa.array(texts, pa.large_string())
    except UnicodeEncodeError:
        whole = pa.array(list(map(storable, texts)), pa.large_string())
    if not len(whole):
        return []
    offsets = np.frombuffer(whole.buffers()[1], dtype=np.int64)[: len(whole)]
    starts = np.unique(offsets // size, return_index=True)[1].tolist()
    return [whole[start:stop] for start, stop in zip(starts, [*starts[1:], len(whole)], strict=True)]


def _either_apostrophe(found: re.Match[str]) -> str:
    if found[0] in ("'", "’", "\\'"):
        return "['’]"
    if found[0][0] == "[" and re.search("['’]", found[0]):
        return re.sub("(?<!-)['’](?!-.[^$])", "'’", found[0])
    return found[0]
