"""Results on standard output, and progress on standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from grayzone.errors import GrayzoneError

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.store.responses import SourceFile


def confirm_sending(description: str, sends_text: bool, *, agreed: bool) -> None:
    print_aside(*description.split("\n"))
    if agreed or not sends_text:
        return
    if not sys.stdin.isatty():
        raise GrayzoneError("Nothing was sent. Add --yes to go ahead.")
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise GrayzoneError("Nothing was sent.")


def print_aside(*lines: str) -> None:
    """What is no part of the result goes to standard error."""
    for line in filter(None, lines):
        print(printable(line), file=sys.stderr)


def print_remarks(files: "Iterable[SourceFile]") -> None:
    """Say how each input file was read. Many that were read alike, as in a folder, share a line."""
    alike: dict[str, list[str]] = {}
    for file in files:
        roles = f"responses from {file.response_column!r}"
        roles += f", prompts from {file.prompt_column!r}" if file.prompt_column else ", no prompts"
        alike.setdefault(" ".join([f"{roles}.", *file.remarks]), []).append(file.name)
    for words, names in alike.items():
        for name in names if len(names) <= 10 else [f"{names[0]} and {len(names) - 1:,} other files"]:
            print_aside(f"{name}: {words}")


def json_records(frame: "pd.DataFrame") -> list[dict[Any, Any]]:
    """With null for NaN."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_table(titles: Iterable[object], lines: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in line] for line in [list(titles), *lines]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def printable(text: str) -> str:
    """Spell out control characters, by which users' text could steer the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


class ProgressLine:
    """Rewrites one line on a terminal; in a log, writes each stage once."""

    def __init__(self) -> None:
        self._stage = ""

    def __call__(self, stage: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            count = f" {done:,} of {total:,}" if total else ""
            print(f"\r{stage}{count}…\x1b[K", end="", file=sys.stderr, flush=True)
        elif stage != self._stage:
            print(f"{stage}…", file=sys.stderr, flush=True)
        self._stage = stage

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._stage and sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
