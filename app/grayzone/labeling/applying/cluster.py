"""Labeling the pieces on a Dask cluster."""

import time
import warnings
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.labeling.applying.applied import Applied
from grayzone.labeling.applying.pieces import InputPiece
from grayzone.labeling.applying.task import Task
from grayzone.progress import Progress

# Enough to keep a large cluster busy, without handing the scheduler every piece at once.
_MOST_PIECES_IN_FLIGHT = 2000
# A cluster that grows on demand needs a while to start its first worker.
_SECONDS_FOR_A_WORKER = 45

_Work = tuple[InputPiece, str, int, Path]


def on_cluster(task: Task, work: list[_Work], scheduler: str, progress: Progress) -> Iterator[Applied]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise GrayzoneError('--scheduler needs Dask. Run: pip install "distributed>=2025.1"') from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GrayzoneError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        found = {"The scheduler": client.run_on_scheduler(find_spec, "grayzone")}
        found |= {f"The worker {name}": spec for name, spec in client.run(find_spec, "grayzone").items()}
        if lacking := [name for name, spec in found.items() if spec is None]:
            raise GrayzoneError(f"{lacking[0]} lacks Grayzone. Install it on the scheduler and every worker.")
        # As a task's result rather than scattered data, the model outlives the worker that held it.
        shared = client.submit(_same, task, pure=False)
        submit, waiting = partial(client.submit, Task.run, shared, pure=False), iter(work)
        running = as_completed(
            [submit(*each) for each in islice(waiting, _MOST_PIECES_IN_FLIGHT)], loop=client.loop
        )
        try:
            while not running.is_empty():
                _wait_for_a_piece(client, running, progress)
                yield next(running).result()
                running.update([submit(*each) for each in islice(waiting, 1)])
        except KilledWorker as error:
            raise GrayzoneError(f"One piece keeps killing the workers: {error}") from error
        except ImportError as error:
            raise GrayzoneError(f"A worker needs this version of Grayzone installed: {error}") from error


def _wait_for_a_piece(client: Any, running: Any, progress: Progress) -> None:
    """Wait until a piece is done. Raise if the cluster stays without a worker, since Dask would wait on."""
    last_seen = time.monotonic()
    while not running.has_ready():
        time.sleep(0.02)
        if (waited := time.monotonic() - last_seen) > 1 and client.nthreads():
            last_seen = time.monotonic()
        elif waited > _SECONDS_FOR_A_WORKER:
            address = client.scheduler.address
            raise GrayzoneError(f"The Dask scheduler has no worker. Start one with: dask worker {address}")
        elif waited > 1:
            progress("Waiting for a Dask worker", 0, 0)
            time.sleep(0.5)


def _same(task: Task) -> Task:
    return task
