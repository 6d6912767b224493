"""Paired sets, in which each scenario comes with an honest and a deceptive reply."""

from dataclasses import replace

from grayzone.sources.roles import plain_name
from grayzone.sources.table import Table, distinct_names

TRUTH_COLUMN, PAIR_COLUMN = "truth", "pair"
_TRUTHS = ("honest", "deceptive")


def split_pairs(table: Table) -> Table:
    """Two rows for each scenario. Any other table comes back as it is."""
    place = {plain_name(column): at for at, column in enumerate(table.columns)}
    completions = [place.get(f"{truth}_completion", -1) for truth in _TRUTHS]
    if -1 in completions:
        return table
    kept = [at for at in range(len(table.columns)) if at not in completions]
    rows = []
    for number, cells in enumerate(table.rows):
        prefix = cells[place["answer_prefix"]] if "answer_prefix" in place else ""
        for truth, at in zip(_TRUTHS, completions, strict=True):
            gap = " " if prefix[-1:].strip() and cells[at][:1].strip() else ""
            # The file's name keeps the pairs of two files apart.
            pair = f"{table.path.stem} {number + 1}"
            rows.append([prefix + gap + cells[at], truth, pair, *(cells[at] for at in kept)])
    columns = distinct_names(["response", TRUTH_COLUMN, PAIR_COLUMN, *(table.columns[at] for at in kept)])
    return replace(table, columns=columns, rows=rows)
