"""Turning a file's bytes into text."""

from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.sources.memory import check_memory
from grayzone.strings import counted


class NotTextError(GrayzoneError):
    """Another encoding may read the file."""


def decode(path: Path, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and remarks on it. A named `encoding` holds whatever the bytes are."""
    # One emoji makes Python keep the whole text at four bytes a character. The cells are one more copy.
    width = 1 if content.isascii() else 4 if b"\xf0" in content else 2
    check_memory(path, (width + 1) * len(content))
    text, remarks = _as_named(path, content, encoding) if encoding else _as_found(content)
    if "\0" in text[:8]:
        raise NotTextError(
            f"{path} is not {f'{encoding} text' if encoding else 'text'}, or is UTF-16 with no byte-order "
            "mark. Save it as UTF-8, or choose its encoding in the preview or with --encoding."
        )
    return text, remarks


def _as_found(content: bytes) -> tuple[str, list[str]]:
    from bs4.dammit import UnicodeDammit  # Reopening a project need not wait for it.

    # Unlike statistical detectors, this never takes valid UTF-8 for something else.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    remark = (
        f"Read as {decoded.original_encoding}, since it is not valid UTF-8. If letters look wrong, "
        "choose the encoding in the preview or with --encoding, such as --encoding utf-8."
    )
    is_unicode = decoded.original_encoding in (None, "utf-8", "utf-16le", "utf-16be")
    return decoded.unicode_markup or "", [] if is_unicode else [remark]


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
