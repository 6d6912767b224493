"""Finding the files that a folder holds."""

import os
from pathlib import Path

from grayzone.errors import GrayzoneError, file_errors
from grayzone.sources.limits import MOST_FILES
from grayzone.store.project_format import SUFFIX

# What Hugging Face's `save_to_disk` writes beside the rows, or beside a folder for each split.
_SAVED_SET = {"state.json", "dataset_info.json"}
_SAVED_SPLITS = "dataset_dict.json"


def files_in(folder: Path) -> list[Path]:
    """Return the files in and below `folder`, by name, without hidden ones, projects and bookkeeping."""

    def refuse(error: OSError) -> None:
        raise error

    found: list[Path] = []
    with file_errors(f"read {folder}"):
        for parent, below, names in os.walk(folder, onerror=refuse):
            below[:] = filter(_is_shown, below)
            if set(names) >= _SAVED_SET:
                # Its cache-*.arrow files hold the same rows again.
                names = [name for name in names if name not in _SAVED_SET and not name.startswith("cache-")]
            wanted = (name for name in filter(_is_shown, names) if name != _SAVED_SPLITS)
            found += filter(Path.is_file, (Path(parent, name) for name in wanted if SUFFIX not in name))
            if len(found) > MOST_FILES:
                raise GrayzoneError(f"{folder} holds more than the limit of {MOST_FILES:,} files.")
    return sorted(found)


def _is_shown(name: str) -> bool:
    # Excel keeps a lock file, ~$name.xlsx, beside a workbook that is open.
    return not name.startswith((".", "~$", "__MACOSX"))
