"""Fetching a public file once, and checking that it is the one expected."""

import os
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.progress import Progress, no_progress


def download_folder() -> Path:
    import pooch

    home = os.environ.get("GRAYZONE_HOME")
    return Path(home, "downloads") if home else Path(pooch.os_cache("grayzone"))


def fetch(url: str, name: str, checksum: str, progress: Progress = no_progress) -> Path:
    """Download a file once and return its path. It is kept only if it fits `checksum` ("sha256:…")."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    progress(f"Downloading {name}", 0, 0)
    try:
        return Path(pooch.retrieve(url, checksum, fname=name, path=download_folder()))
    except ValueError as error:
        raise GrayzoneError(f"The file at {url} is not the one expected: its checksum differs.") from error
    except OSError as error:
        raise GrayzoneError(f"Cannot download {url}: {error}") from error
