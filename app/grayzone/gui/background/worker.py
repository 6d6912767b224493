"""The far side of a `Job`: runs functions in a process of its own, and reports in JSON lines."""

import json
import os
import pkgutil
import queue
import sys
import threading
import traceback
from types import GeneratorType

from grayzone.errors import GrayzoneError


def main() -> None:
    # Libraries print too, so the reports get the pipe to themselves.
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def report(kind: str, content: object) -> None:
        print(json.dumps([kind, content]), file=reports, flush=True)

    # Threads that spin while they wait crawl whenever the window or another program has a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    if "--background" in sys.argv and hasattr(os, "nice"):
        os.nice(10)
    while True:
        function, arguments = json.loads(requests.get())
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


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    for line in os.fdopen(0, "rb"):
        requests.put(line)
    # The pipe closes however the window ends, even by a kill.
    os._exit(1)


if __name__ == "__main__":
    main()
