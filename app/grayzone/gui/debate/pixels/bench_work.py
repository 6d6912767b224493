"""What the benchmark's worker process runs. Kept apart from the window's side, so that it loads no Qt."""

from pathlib import Path
from typing import Any

from grayzone.progress import Progress


def measure(progress: Progress, folder: str | None, judge: str, pixels: int, count: int) -> dict[str, Any]:
    from grayzone.debate.pixels.bench import run_bench
    from grayzone.debate.pixels.digits import load_mnist

    images, labels = load_mnist(Path(folder) if folder else None, "test", progress)
    bench = run_bench(judge, pixels, images[:count], labels[:count], exact=pixels == 4, progress=progress)
    return bench.to_json()
