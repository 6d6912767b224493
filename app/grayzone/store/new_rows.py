"""Appending rows to a project. Each response text is stored once."""

import json
from collections.abc import Iterable
from itertools import count, groupby
from operator import itemgetter

from grayzone.store.database import Database
from grayzone.store.source_files import SourceFile, add_file
from grayzone.store.texts import numbers_of_texts

_COUNT = "SELECT coalesce(max(rowid) + 1, 0) FROM {}"
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def add_responses(database: Database, records: Iterable[tuple[SourceFile, list[str]]]) -> None:
    """Append rows, each given with its file and its cells in the order of that file's columns."""
    with database.transaction():
        listed = list(records)
        texts = dict.fromkeys(cells[file.columns.index(file.response_column)] for file, cells in listed)
        points = numbers_of_texts(database, texts)
        new = enumerate(
            [text for text in texts if text not in points], database.value(_COUNT.format("points"))
        )
        added = {text: point for point, text in new}
        points |= added
        database.execute_many(
            "INSERT INTO points VALUES (?, ?)", ((point, text) for text, point in added.items())
        )
        file_ids: dict[SourceFile, int] = {}
        rows = count(database.value(_COUNT.format("responses")))
        for file, run in groupby(listed, itemgetter(0)):
            if file not in file_ids:
                file_ids[file] = add_file(database, file)
            key, at = file_ids[file], file.columns.index(file.response_column)
            database.execute_many(
                "INSERT INTO responses VALUES (?, ?, ?, ?)",
                ((next(rows), key, points[x[at]], _as_json([*x[:at], None, *x[at + 1 :]])) for _, x in run),
            )
