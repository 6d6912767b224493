"""An export of all questions, in which each one's columns begin with its number and first words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grayzone.sources.exports.exported_question import QUESTION_COLUMN, kind_in
from grayzone.sources.exports.labeler_columns import ORIGIN_COLUMN
from grayzone.sources.roles import ROLES_COLUMN
from grayzone.sources.table import Table
from grayzone.store.llm_notes import LLM_PREFIX
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.scores import PARTS_PREFIX, SCORE_PREFIX

OF_ONE_QUESTION = re.compile(r"(gz_q\d+(?:_[^\W_]+)*__)(.+)", re.DOTALL)
_MOST_WORDS = 4
_COMMON = ("gz_row", FILE_COLUMN, "gz_x", "gz_y", ROLES_COLUMN, ORIGIN_COLUMN)


def joined_columns(questions: Sequence[tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    """Return the columns of several titles' exports. Those that belong to no question come first, once."""
    common: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for number, (title, columns) in enumerate(questions, 1):
        start = "_".join([f"gz_q{number}", *re.findall(r"[^\W_]+", title.lower())[:_MOST_WORDS]])
        for name, cells in columns.items():
            is_of_score = SCORE_PREFIX + name.removeprefix(PARTS_PREFIX) in columns
            if is_of_score or name in _COMMON or name.startswith((SCORE_PREFIX, LLM_PREFIX)):
                common[name] = cells
            else:
                own[f"{start}__{name.removeprefix('gz_')}"] = cells
    return common | own


def tables_by_question(table: Table, *, with_rows: bool = False) -> list[Table]:
    """Return each question's columns as its own export has them. Any other table has no such parts.

    The columns that belong to no question are left out, unless the parts are wanted `with_rows`.
    """
    places: dict[str, dict[str, int]] = {}
    for at, column in enumerate(table.columns):
        found = OF_ONE_QUESTION.fullmatch(column)
        places.setdefault(found[1] if found else "", {})[f"gz_{found[2]}" if found else column] = at
    common, parts = places.pop("", {}), []
    details = {x.title: x for x in (table.question, *table.question.others)} if table.question else {}
    for start, own in places.items():
        kept = (common if with_rows else {}) | own
        rows = [[cells[at] for at in kept.values()] for cells in table.rows]
        if QUESTION_COLUMN not in kept:
            # The column with its title was cut off, and its first words must do.
            title = " ".join(start.split("_")[2:]).strip() or start.strip("_")
            kept, rows = kept | {QUESTION_COLUMN: 0}, [[*cells, title] for cells in rows]
        part = replace(table, columns=list(kept), rows=rows)
        parts.append(replace(part, question=details.get(kind_in(part)[1])))
    return parts
