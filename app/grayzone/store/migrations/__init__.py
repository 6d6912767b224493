"""The steps that bring an older project up to today's format.

Each spells out its own SQL, since the schema moves on without it. A format with many changes has a module
for each subject, named `format_N_subject`.
"""

import sqlite3
from importlib import import_module
from pkgutil import iter_modules

FORMAT_VERSION = 3


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Take every step after `version`, within the caller's transaction."""
    names = sorted(module.name for module in iter_modules(__path__))
    for target in range(version + 1, FORMAT_VERSION + 1):
        for name in names:
            if name.split("_")[:2] == ["format", str(target)]:
                import_module(f"{__name__}.{name}").migrate(connection)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
