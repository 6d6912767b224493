"""The far side of a `Job`: runs one function in a process of its own, and reports in JSON lines."""

import json
import os
import pkgutil
import sys
import threading
import traceback

from grayzone.errors import GrayzoneError


def main() -> None:
    # Libraries print too, so the reports get the pipe to themselves.
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def report(kind: str, content: object) -> None:
        print(json.dumps([kind, content]), file=reports, flush=True)

    function, arguments = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_die_with_window, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        work = pkgutil.resolve_name(function)
        report("done", work(progress=lambda *state: report("progress", state), **arguments))
    except GrayzoneError as error:
        report("error", str(error))
    except Exception:  # noqa: BLE001 - handed to the window
        report("bug", traceback.format_exc())
    os._exit(0)


def _die_with_window() -> None:
    # The pipe closes however the window ends, even by a kill.
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
