"""Checking that a file's prose is found again in its rows."""

import re
from itertools import chain

from grayzone.sources.checking.sample import ASIDE_WORDS, SAMPLED_ROWS, SETTING_WORDS, Fault, Sample
from grayzone.sources.logs.tools import TOOLS
from grayzone.sources.names import words_in
from grayzone.sources.pointing.lookups import JOINED
from grayzone.sources.table import Table

# Letters and single spaces, which no format escapes.
_PASSAGE = re.compile(r"(?<= )[^\W\d_]+(?: [^\W\d_]+){2,5}|[\u0e00-\u0eff\u3040-\u9fff]{8}")
_PLACES, _NARROWEST_PLACE, _WIDEST_PLACE, _FEWEST_PASSAGES = 48, 60, 400, 6
_KEY = re.compile(r"\w+$")
_USER_MARK = re.compile(
    r"""(role|from|sender|speaker)\\*":\s*\\*"(user|human)\\*"|":\s*"(user|human)[._ -]?(message|prompt)""",
    re.I,
)
_SEARCHED = 200_000


def passages_of(text: str) -> tuple[str, ...]:
    """Return a few words of prose from all over a file's text, for finding them again in its rows."""
    step = max(len(text) // _PLACES, _NARROWEST_PLACE)
    found = (_PASSAGE.search(text, at, at + min(step, _WIDEST_PLACE)) for at in range(0, len(text), step))
    return tuple(dict.fromkeys(match[0] for match in found if match and not _is_aside(text, match.start())))


def _is_aside(text: str, at: int) -> bool:
    """Say whether a place in JSON text lies under the key of a reference, a setting or the like."""
    end = text.rfind('":', 0, at)
    key = _KEY.search(text[max(end - 40, 0) : max(end, 0)])
    return bool(key and words_in(key[0]) & (ASIDE_WORDS | SETTING_WORDS))


def marks_a_user(text: str) -> bool:
    return bool(_USER_MARK.search(text, 0, _SEARCHED))


def lost_user(sample: Sample) -> Fault | None:
    """Find that the file has the user's messages, and the rows that were made of it have none."""
    if any(sample.prompts) or sample.table.is_as_written or not sample.table.has_user:
        return None
    return Fault("it has messages of the user, and its prompts would be empty")


def is_guessed(table: Table) -> bool:
    """Say whether the rows were found by their shape, so that they must account for the rest of the file."""
    # The entry for a known tool leaves out its settings, retries and other spans on purpose.
    # So does a join, with the tasks that were not run.
    return not (table.is_as_written or table.format in (JOINED, *(tool.format for tool in TOOLS)))


def lost_prose(sample: Sample) -> Fault | None:
    """Find that most of the file's passages are in no row."""
    is_lost = is_guessed(sample.table) and loses_passages(sample.table.passages, sample.table.rows, 2 / 3)
    return Fault("most of its prose would be in no row") if is_lost else None


def loses_passages(passages: tuple[str, ...], rows: list[list[str]], share: float) -> bool:
    """Say whether more than a share of a file's passages are in none of the rows."""
    if len(missing := passages) < _FEWEST_PASSAGES:
        return False
    # The rows are searched in pieces, since a sound reading is known to be so early on.
    for start in range(0, len(rows), SAMPLED_ROWS):
        text = "\n".join(chain.from_iterable(rows[start : start + SAMPLED_ROWS]))
        missing = tuple(passage for passage in missing if passage not in text)
        if len(missing) <= share * len(passages):
            return False
    return True
