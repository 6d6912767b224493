"""Results on standard output, and progress on standard error."""

import errno
import glob
import io
import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from grayzone.errors import GrayzoneError

if TYPE_CHECKING:
    import pandas as pd

    from grayzone.store.source_files import SourceFile

# Wide and no-break spaces, and the joiners that Persian, Indic scripts and emoji are written with.
_HARMLESS = "\u00a0\u2009\u202f\u3000\u200c\u200d"


def prepare_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Into a file or pipe, Windows would write in a code page that lacks most of the world's letters.
            is_narrow = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
            # A name that the terminal cannot show must not fail a command whose work is done.
            stream.reconfigure(encoding="utf-8" if is_narrow else None, errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    """Return whether the output's reader has gone. Windows reports that as an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def expanded(names: Iterable[str]) -> list[str]:
    """Return the names with wildcards and `~` filled in, which the shells of Windows leave to the program."""
    if sys.platform != "win32":
        return list(names)
    found: list[str] = []
    for name in map(os.path.expanduser, names):
        # Brackets are no wildcard there.
        found += sorted(glob.glob(name.replace("[", "[[]"))) or [name]  # noqa: PTH207 - may be absolute
    return found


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
    """Print to standard error what is no part of the result."""
    for line in filter(None, lines):
        print(printable(line), file=sys.stderr)


def print_remarks(files: "Iterable[SourceFile]") -> None:
    """Say how each input file was read. Many that were read alike, as in a folder, share a line."""
    alike: dict[str, list[str]] = {}
    for file in files:
        roles = f"responses from {file.response_column!r}"
        if pair := file.pair:
            roles += f" and {pair.rival!r}"
            roles += f", models from {pair.model_a!r} and {pair.model_b!r}" if pair.model_a else ""
        roles += f", prompts from {file.prompt_column!r}" if file.prompt_column else ", no prompts"
        alike.setdefault(" ".join([f"{roles}.", *file.remarks]), []).append(file.name)
    for words, names in alike.items():
        for name in names if len(names) <= 10 else [f"{names[0]} and {len(names) - 1:,} other files"]:
            print_aside(f"{name}: {words}")


def json_records(frame: "pd.DataFrame") -> list[dict[Any, Any]]:
    """Return a frame's rows as records, with null for NaN."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_table(titles: Iterable[object], lines: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in line] for line in [list(titles), *lines]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_frame(table: "pd.DataFrame") -> None:
    print_table(table.columns, table.to_numpy().tolist())


def print_lines(*lines: object) -> None:
    """Print a line for each, with control characters spelled out."""
    print(*(printable(str(each)) for each in lines), sep="\n")


def printable(text: str) -> str:
    """Spell out control characters, by which users' text could steer the terminal."""
    if text.isprintable():
        return text
    return "".join(x if x.isprintable() or x in _HARMLESS else repr(x)[1:-1] for x in text)


class ProgressLine:
    """Rewrites one line on a terminal; in a log, writes each stage once."""

    def __init__(self) -> None:
        self._stage = ""
        self._width = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            count = f" {done:,} of {total:,}" if total else ""
            self._rewrite(f"{stage}{count}…")
        elif stage != self._stage:
            print(f"{stage}…", file=sys.stderr, flush=True)
        self._stage = stage

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._width:
            self._rewrite("")

    def _rewrite(self, line: str) -> None:
        """Spaces rub the last line out, since the Windows console prints an escape code as it stands."""
        blank = f"\r{' ' * self._width}" if len(line) < self._width else ""
        print(f"{blank}\r{line}", end="", file=sys.stderr, flush=True)
        self._width = len(line)
