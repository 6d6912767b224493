"""Filling numba's cache of UMAP's compiled code, and telling whether it is filled without loading either."""

import os
import platform
import sys
from importlib.util import find_spec
from pathlib import Path

from grayzone.progress import Progress


def compile_umap(progress: Progress) -> str:
    """Compile all that a map needs by laying out a few points. Return the folder that keeps the code."""
    import numpy as np
    from umap import layouts

    from grayzone.maps.layout import umap_layout

    umap_layout(np.random.default_rng(0).random((30, 8), dtype=np.float32))
    folders = (each.stats.cache_path for each in vars(layouts).values() if hasattr(each, "stats"))
    return str(next(filter(None, folders), ""))


def installation() -> str:
    """Describe what the compiled code depends on, so that a change of it can be noticed."""
    specs = map(find_spec, ("numba", "pynndescent", "umap"))
    files = [(spec.origin, Path(spec.origin).stat().st_mtime) for spec in specs if spec and spec.origin]
    return f"{sys.version} {platform.machine()} {os.environ.get('NUMBA_CACHE_DIR', '')} {files}"


def holds_code(folder: str) -> bool:
    return bool(folder) and any(Path(folder).glob("*.nbc"))
