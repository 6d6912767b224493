"""What the window remembers between launches, apart from any project."""

import json
import os
from pathlib import Path

from PySide6.QtCore import QSettings

from grayzone.home import home

_MOST_RECENT = 8


def get(key: str, default: str = "") -> str:
    return str(_settings().value(key, default))


def put(key: str, value: str) -> None:
    _settings().setValue(key, value)


def recent_projects() -> list[Path]:
    return [path for path in map(Path, json.loads(get("recent", "[]"))) if os.access(path, os.R_OK)]


def remember_project(path: Path) -> None:
    recent = [path, *(other for other in recent_projects() if other != path)]
    put("recent", json.dumps([str(each) for each in recent[:_MOST_RECENT]]))


def _settings() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)
