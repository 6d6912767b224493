"""Progress for a person at a terminal, on standard error."""

import sys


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
