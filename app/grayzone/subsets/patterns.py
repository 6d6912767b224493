"""Matching text. A user's pattern runs only in RE2, which does not backtrack and lets the window paint."""

import re
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.errors import GrayzoneError
from grayzone.strings import storable
from grayzone.subsets.spellings import any_spelling, escaped, plain_spelling
from grayzone.subsets.syntax import Value

if TYPE_CHECKING:
    import pyarrow as pa

# RE2 reads hundreds of megabytes a second, and under one where a pattern outgrows its automaton.
_SLOWEST_BYTES_A_SECOND = 10e6
_GRACE_TO_SEARCH, _GRACE_TO_MARK = 2.0, 0.1  # In seconds.
_BYTES_AT_ONCE = 250_000
_MARKED_AT_ONCE = 4000  # Characters. Listing all matches, unlike finding one, can take quadratic time.
_LONGEST_RESPELLED = 300  # Characters. A longer text was pasted, and its pattern would outgrow RE2.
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


def _spellings(text: str) -> tuple[str, str]:
    """Return `any_spelling`. A search for nothing but a vowel sign or an invisible character finds that."""
    plain = plain_spelling(text)
    return any_spelling(plain) if 0 < len(plain) <= _LONGEST_RESPELLED else (_literal(text, escaped), "")


def _marking_pattern(text: str) -> re.Pattern[str]:
    source, not_before = _spellings(text)
    return re.compile(source + (f"(?![{not_before}])" if not_before else ""), re.IGNORECASE)


class Matcher:
    """Finds text in any spelling, or a pattern, in any letter case. It gives up if it proves slow."""

    def __init__(self, value: Value, grace: float | None = None) -> None:
        import pyarrow as pa

        self._value, self._seconds_left = value, _GRACE_TO_SEARCH if grace is None else grace
        self._for_ascii: str | None = None
        if value.kind == "pattern":
            self._source = "(?i)" + _ESCAPE_CLASS_OR_APOSTROPHE.sub(_either_apostrophe, value.text)
        else:
            source, not_before = _spellings(value.text)
            self._source = "(?i)" + source + (f"(?:[^{not_before}]|$)" if not_before else "")
            self._for_ascii = "(?i)" + escaped(plain_spelling(value.text) or value.text)
        try:
            self.found_in(searchable(["é"]))
        except pa.ArrowInvalid as error:
            cause = str(error).removeprefix("Invalid regular expression: ").replace("(?i)", "")[:120]
            if re.search(r"\(\?<?[=!]|\\[1-9]", value.text):
                cause = "it cannot look ahead or behind, or refer back to a group"
            raise GrayzoneError(f"The pattern /{value.text[:80]}/ cannot be used: {cause}.") from None

    def found_in(self, texts: "pa.Array") -> Bools:
        import pyarrow.compute as pc

        def search(among: "pa.Array", source: str) -> Bools:
            found = self._timed(lambda: pc.match_substring_regex(among, source), among.nbytes)
            return found.to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]

        if not len(texts):
            return np.zeros(0, dtype=bool)
        if self._for_ascii is None:
            return np.concatenate([search(chunk, self._source) for chunk in _chunks(texts)])
        is_other = _has_more_than_ascii(texts)
        if is_other.mean() > 0.5:
            return search(texts, self._source)
        # ASCII has one spelling, which RE2 finds several times as fast.
        found = search(texts, self._for_ascii) if self._for_ascii.isascii() else np.zeros(len(texts), bool)
        if is_other.any():
            found[is_other] = search(texts.filter(is_other), self._source)
        return found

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
        self._words = [_marking_pattern(each.text) for each in values if each.kind != "pattern"]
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


def searchable(texts: Sequence[str]) -> "pa.Array":
    """Return texts in the form that a `Matcher` takes."""
    import pyarrow as pa

    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError:
        return pa.array(list(map(storable, texts)), pa.large_string())


def _edges(texts: "pa.Array") -> Ints:
    """Return the byte at which each text starts, and at which the last one ends."""
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1)


def _chunks(texts: "pa.Array") -> Iterator["pa.Array"]:
    """Split texts into small arrays, so that a slow pattern is soon noticed."""
    starts = np.unique(_edges(texts)[:-1] // _BYTES_AT_ONCE, return_index=True)[1].tolist()
    return (texts[start:stop] for start, stop in pairwise([*starts, len(texts)]))


def _has_more_than_ascii(texts: "pa.Array") -> Bools:
    """Mark the texts that have a byte above 127. Arrow's own test is several times slower."""
    edges = _edges(texts)
    found, has_bytes = np.zeros(len(texts), dtype=bool), np.diff(edges) > 0
    if has_bytes.any():
        data = np.frombuffer(texts.buffers()[2], np.uint8, edges[-1])
        found[has_bytes] = np.maximum.reduceat(data, edges[:-1][has_bytes]) > 127
    return found


def _either_apostrophe(found: re.Match[str]) -> str:
    if found[0] in ("'", "’", "\\'"):
        return "['’]"
    if found[0][0] == "[" and re.search("['’]", found[0]):
        return re.sub("(?<!-)['’](?!-.[^$])", "'’", found[0])
    return found[0]
