"""The far side of a `Job`: runs functions in a process of its own, and reports in JSON lines."""

import json
import os
import pkgutil
import sys
import threading
import time
import traceback
from types import GeneratorType

from grayzone.errors import GrayzoneError

_SECONDS_BETWEEN_BEATS = 0.2


def main() -> None:
    # Libraries print too, so the reports get the pipe to themselves.
    reports, one_at_a_time = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)

    def report(kind: str, content: object) -> None:
        line = f"{json.dumps([kind, content])}\n".encode()
        with one_at_a_time:
            try:
                reports.write(line)
                reports.flush()
            except OSError:
                # The pipe closes however the window ends, even by a kill.
                os._exit(1)

    def beat() -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_BEATS)
            report("alive", None)

    # Threads that spin while they wait crawl whenever the window or another program has a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    threading.Thread(target=beat, daemon=True).start()
    if "--background" in sys.argv:
        _give_way()
    # Read only between runs: on Windows, loading NumPy or SciPy hangs while a thread waits on this pipe.
    for request in sys.stdin.buffer:
        function, arguments = json.loads(request)
        try:
            work = pkgutil.resolve_name(function)
            result = work(progress=lambda *state: report("progress", state), **arguments)
            # What a generator yields is shown as it comes, and the last of it is the result.
            if isinstance(steps := result, GeneratorType):
                for result in steps:
                    report("partial", result)
            report("done", result)
        except GrayzoneError as error:
            report("error", str(error))
        except Exception:  # noqa: BLE001 - handed to the window
            report("bug", traceback.format_exc())


def _give_way() -> None:
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


if __name__ == "__main__":
    main()
