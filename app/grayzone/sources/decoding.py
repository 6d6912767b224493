"""Turning a file's bytes into text."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.sources.memory import check_memory
from grayzone.strings import counted

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")


class NotTextError(GrayzoneError):
    """Another encoding may read the file."""


def decode(path: Path, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """Return the text, and remarks on it. A named `encoding` holds whatever the bytes are."""
    # One emoji makes Python keep the whole text at four bytes a character. The cells are one more copy.
    width = 1 if content.isascii() else 4 if b"\xf0" in content else 2
    check_memory(path, (width + 1) * len(content))
    text, remarks = _as_named(path, content, encoding) if encoding else _as_found(path, content)
    if "\0" in text[:8]:
        raise NotTextError(
            f"{path} is not {f'{encoding} text' if encoding else 'text'}, or is UTF-16 with no byte-order "
            "mark. Save it as UTF-8, or choose its encoding in the preview or with --encoding."
        )
    return text, remarks


def decode_as_before(path: Path, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """Decode in a remembered `encoding`, unless the bytes plainly are in another."""
    # UTF-8 is named to get past a bad byte, which says nothing against a later file of Windows-1252.
    if encoding and (_is_unicode(content) or re.fullmatch("utf[-_]?8", encoding.lower())):
        with suppress(NotTextError):
            return decode(path, content, None)
    return decode(path, content, encoding)


def _is_unicode(content: bytes) -> bool:
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    # UTF-16 without its mark, and the ISO 2022 encodings, can pass for UTF-8.
    return b"\0" not in content and b"\x1b$" not in content


def without_marks(head: bytes) -> bytes:
    """Drop byte-order marks and the zeros of UTF-16, so that a file's start can be matched as ASCII."""
    return head.translate(None, b"\0\xef\xbb\xbf\xfe\xff")


def _as_found(path: Path, content: bytes) -> tuple[str, list[str]]:
    from bs4.dammit import UnicodeDammit  # Reopening a project need not wait for it.

    # Unlike statistical detectors, this never takes valid UTF-8 for something else.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, found = decoded.unicode_markup or "", decoded.original_encoding
    expected = decoded.detector.sniffed_encoding or "utf-8"
    if not text or (found == expected and not decoded.contains_replacement_characters):
        return text, []
    # Past the two that it was given, the library guesses.
    if found != "windows-1252" or decoded.detector.sniffed_encoding or _is_garbled(text):
        before = content.decode(expected, "replace").partition("\ufffd")[0]
        line = 1 + before.count("\n")
        raise NotTextError(
            f"Line {line} of {path} has bytes that are not {expected.upper()}, so the file is damaged, cut "
            "off or in another encoding. Mend it, or choose its encoding in the preview or with --encoding: "
            f"--encoding {expected} reads the rest, and puts \ufffd for those bytes."
        )
    return text, [
        f"Read as {found}, since it is not valid UTF-8. If letters look wrong, "
        "choose the encoding in the preview or with --encoding, such as --encoding utf-8."
    ]


def _is_garbled(text: str) -> bool:
    """Return whether a text shows UTF-8 that was read as Windows-1252, as "cafÃ©" does."""
    from ftfy.badness import is_bad

    # Asking about the whole text would take a second for every 8 MB.
    places = {text[max(0, run.start() - 3) : run.end() + 3] for run in _BEYOND_ASCII.finditer(text)}
    return any(map(is_bad, places))


def _as_named(path: Path, content: bytes, encoding: str) -> tuple[str, list[str]]:
    try:
        text = content.decode(encoding, "replace").removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise GrayzoneError(
            f"Cannot read {path}: {encoding!r} is not a text encoding, as utf-8 and windows-1252 are."
        ) from error
    if not (replaced := text.count("\ufffd")):
        return text, []
    line = 1 + text.count("\n", 0, text.index("\ufffd"))
    return text, [
        f"Read as {encoding}, with \ufffd for {counted(replaced, 'unreadable character')}, "
        f"the first on line {line}."
    ]
