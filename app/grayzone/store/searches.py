"""The queries by which labeled rows were found. Each is kept with its undo step."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from grayzone.arrays import Ints
from grayzone.store.answers import Answers
from grayzone.store.bulk_rows import rows_of_entry
from grayzone.store.database import Database


@contextmanager
def recording(database: Database, queries: Iterable[str]) -> Iterator[None]:
    """Keep the queries with the steps that are made inside."""
    with database.transaction():
        before = database.value("SELECT coalesce(max(id), 0) FROM steps")
        yield
        for query in queries:
            database.execute(
                "INSERT OR IGNORE INTO searches SELECT id, ? FROM steps WHERE id > ?", query, before
            )


def rows_by_query(database: Database, question: int, answers: Answers) -> dict[str, Ints]:
    """Return the rows that were labeled under each query, as of these answers.

    A row that is labeled again was still found by its search. One whose label is cleared starts anew.
    """
    steps = "JOIN steps ON step = steps.id WHERE question = ? AND step <= ?"
    steps_of: dict[str, list[int]] = defaultdict(list)
    for step, query in database.query(f"SELECT step, query FROM searches {steps}", question, answers.step):
        if step not in answers.undone:
            steps_of[query].append(step)
    if not steps_of:
        return {}
    sql = (
        f"SELECT step, row, bits, class IS NULL FROM labels CROSS {steps} AND step >= ? AND row < ? "
        "AND (class IS NULL OR step IN (SELECT step FROM searches)) ORDER BY labels.id"
    )
    first, count = min(map(min, steps_of.values())), len(answers.labels)
    step_of_row = np.zeros(count, dtype=np.int64)
    with database.reading_content():
        for step, row, bits, clears in database.query(sql, question, answers.step, first, count):
            if step not in answers.undone:
                step_of_row[row if bits is None else rows_of_entry(row, bits, count)] = 0 if clears else step
    rows = np.flatnonzero((step_of_row > 0) & answers.answered)
    found = {query: rows[np.isin(step_of_row[rows], own)] for query, own in sorted(steps_of.items())}
    return {query: own for query, own in found.items() if len(own)}
