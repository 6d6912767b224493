"""Paired sets, in which a scenario has two replies: honest and deceptive, or chosen and rejected."""

import json
import re
from dataclasses import replace

from grayzone.sources.roles import Roles, plain_name
from grayzone.sources.sides import CHOSEN, REJECTED
from grayzone.sources.table import Table, distinct_names
from grayzone.sources.tables.values import holds_flags

TRUTH_COLUMN, PAIR_COLUMN = "truth", "pair"
_TRUTHS = ("honest", "deceptive")
_PREFERENCES = (CHOSEN, REJECTED)
_PREFERENCE_NAMES = ("{}", "{}_response", "response_{}", "{}_messages", "{}.value", "{}.content")
_SPEAKER = re.compile(r"(?:\A\s*|\r?\n\r?\n)(Human|Assistant): ?")


def split_pairs(table: Table) -> Table:
    """Return two rows for each scenario. Any other table comes back as it is."""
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
    return replace(table, columns=columns, rows=rows, format="paired set")


def split_preferences(table: Table, asked: Roles) -> Table:
    """Return a row for the chosen reply, then one for the rejected. Any other table comes back as it is."""
    place = {plain_name(column): at for at, column in enumerate(table.columns)}
    spellings = ([place.get(name.format(side), -1) for side in _PREFERENCES] for name in _PREFERENCE_NAMES)
    sides = next((sides for sides in spellings if -1 not in sides), None)
    if not sides or "response" in place or asked.response not in (None, "response"):
        return table
    # Flags and counts go by these names too.
    if holds_flags(table, sides[0]):
        return table
    kept = [at for at in range(len(table.columns)) if at not in sides]
    rows = [
        [as_messages(cells[at]), side, f"{table.path.stem} {number}", *(cells[at] for at in kept)]
        for number, cells in enumerate(table.rows, 1)
        for side, at in zip(_PREFERENCES, sides, strict=True)
    ]
    columns = distinct_names(["response", "preference", PAIR_COLUMN, *(table.columns[at] for at in kept)])
    return replace(table, columns=columns, rows=rows, format="preference pairs", is_split=True)


def as_messages(cell: str) -> str:
    """Return a transcript written as "Human: … Assistant: …" as messages, and other text as it is."""
    before, *pieces = _SPEAKER.split(cell)
    if before or pieces[:1] != ["Human"]:
        return cell
    turns = zip(pieces[::2], pieces[1::2], strict=True)
    return json.dumps([{"role": role, "content": text} for role, text in turns], ensure_ascii=False)
