"""The folder for what belongs to the user rather than to a project: preferences, prices and the demos."""

import os
from pathlib import Path


def home() -> Path:
    from platformdirs import user_data_dir

    return Path(os.environ.get("GRAYZONE_HOME") or user_data_dir("grayzone", appauthor=False))
