"""Which columns hold the response, the rest of the conversation and the id."""

import json
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from grayzone.errors import GrayzoneError
from grayzone.sources.table import Table

# In order of preference.
_RESPONSE_NAMES = (
    "response", "completion", "model_response", "model_output", "output", "reply", "generation",
    "generated_text", "assistant", "answer", "responses", "response_text", "text", "content",
)  # fmt: skip
_PROMPT_NAMES = (
    "prompt", "question", "instruction", "query", "input", "user", "request", "user_prompt", "prompt_text",
)  # fmt: skip
_ID_NAMES = ("id", "uid", "uuid", "sample_id", "custom_id", "prompt_id", "question_id", "idx", "index")

_SYSTEM_NAMES = ("system", "system_prompt", "system_message", "scenario")
_HISTORY_NAMES = ("history", "earlier_turns")

NO_COLUMN = ""
# In an export whose column names would mislead: the right ones for response and prompt, as a JSON list.
ROLES_COLUMN = "gz_roles"


@dataclass(frozen=True)
class Roles:
    """The column for each role. None leaves a role to be guessed, and `NO_COLUMN` leaves it empty."""

    response: str | None = None
    prompt: str | None = None
    id: str | None = None
    labels: str | None = None
    system: str | None = None
    history: str | None = None


def plain_name(column: str) -> str:
    """A column's name without the letter case and spacing that people vary."""
    return re.sub(r"[\s_-]+", "_", column.strip().casefold())


def names_a_role(cell: str, asked: Roles) -> bool:
    wanted = [plain_name(name) for name in (asked.response, asked.prompt) if name]
    return plain_name(cell) in (*wanted, *_RESPONSE_NAMES, *_PROMPT_NAMES)


def find_column(table: Table, name: str) -> str:
    alike = [column for column in table.columns if plain_name(column) == plain_name(name)]
    if name not in table.columns and len(alike) != 1:
        raise GrayzoneError(f"{table.path} has no column {name!r}. {_listing(table)}")
    return name if name in table.columns else alike[0]


def guess_roles(table: Table, asked: Roles) -> Roles:
    """Check the roles that were asked for, and fill in those that the column names make plain."""
    named = [find_column(table, name) if name else name for name in astuple(asked)]
    for position, name in enumerate(_recorded_roles(table)):
        if named[position] is None and name not in named:
            named[position] = name
    usual_names = _RESPONSE_NAMES, _PROMPT_NAMES, _ID_NAMES, (), _SYSTEM_NAMES, _HISTORY_NAMES
    for position, usual in enumerate(usual_names):
        if named[position] is None:
            named[position] = _best_named([c for c in table.columns if c not in named], usual)
    if named[0] is None and len(table.columns) == 1 and table.columns[0] not in named:
        named[0] = table.columns[0]
    return Roles(*(name or None for name in named))


def require_response(table: Table, roles: Roles) -> str:
    if not roles.response:
        raise GrayzoneError(
            f"Cannot tell which column of {table.path} holds the responses. "
            f"Name it with --response, or response= in Python. {_listing(table)}"
        )
    return roles.response


def longest_column(table: Table) -> str:
    """The column with the most text, to suggest as the response where no name fits."""
    sample = table.rows[:200]
    return table.columns[max(range(len(table.columns)), key=lambda at: sum(len(row[at]) for row in sample))]


def _recorded_roles(table: Table) -> list[str]:
    if ROLES_COLUMN not in table.columns or not table.rows:
        return []
    try:
        response, prompt = json.loads(table.rows[0][table.columns.index(ROLES_COLUMN)])
    except (ValueError, TypeError):
        return []
    return [response, prompt] if response in table.columns and prompt in (*table.columns, NO_COLUMN) else []


def _best_named(columns: Sequence[str], usual: Sequence[str]) -> str | None:
    for name in usual:
        # A nested field counts by the last part of its path, after any column of that very name.
        for matches in (
            [c for c in columns if plain_name(c) == name],
            [c for c in columns if plain_name(c).endswith(f".{name}")],
        ):
            if matches:
                return matches[0] if len(matches) == 1 else None
    return None


def _listing(table: Table) -> str:
    return f"Its columns are: {', '.join(repr(column[:40]) for column in table.columns[:40])}."
