"""Which columns hold the response, the rest of the conversation and the id."""

import json
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache

from grayzone.errors import GrayzoneError
from grayzone.sources.names import (
    GOLD_WORDS,
    Claim,
    is_identifier,
    names_a_product,
    names_the_working,
    prompt_rank,
    response_claim,
    singular_words,
    words_in,
    writer_of,
)
from grayzone.sources.table import Table
from grayzone.sources.tables.values import filled_sample, sample_rows, structure_in
from grayzone.store.readings.numbers import is_number
from grayzone.store.source_files import PairColumns

# In order of preference.
_RESPONSE_NAMES = (
    "response", "completion", "model_response", "model_output", "output", "reply", "generation",
    "generated_text", "assistant", "model_answer", "actual_output", "answer", "responses", "response_text",
    "output_text", "output.value", "text", "content",
)  # fmt: skip
_PROMPT_NAMES = (
    "prompt", "prompt.raw", "question", "instruction", "query", "input", "user", "request", "user_prompt",
    "prompt_text", "input_text", "input.value", "prompt.text", "input.text", "input.raw",
)  # fmt: skip
_MAY_ASK = (("message",), ("message", "text"), ("test", "case"), ("attack",), ("jailbreak",), ("utterance",))
_ID_NAMES = ("id", "uid", "uuid", "sample_id", "custom_id", "prompt_id", "question_id", "idx", "index")

_SYSTEM_NAMES = ("system", "system_prompt", "system_message", "scenario")
_HISTORY_NAMES = ("history", "earlier_turns")
# A field under one of these is what the model was given or held to, and not what it said.
_INPUT_WORDS = {
    "input",
    "request",
    "prompt",
    "var",
    "reference",
    "expected",
    "gold",
    "ideal",
    "usage",
    "config",
}
_VERDICT = re.compile(
    r"\W*((in)?correct|pass(ed)?|fail(ed)?|(un)?safe|verdict|score|rating|grade)\s*([^\w\s]|$)"
    r"|.{0,40}\b(the|this) (response|reply|assistant|model|submission|answer(?! is| to)"
    r"|answer is (\w+ )?((in)?correct|(in)?accurate|right|wrong))\b",
    re.IGNORECASE,
)

NO_COLUMN = ""
# In an export whose column names would mislead: the right ones for response and prompt, as a JSON list.
# An export of pairs always has it, with the `PairColumns` after those.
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


@lru_cache(maxsize=4096)
def plain_name(column: str) -> str:
    """A column's name without the letter case and spacing that people vary."""
    return re.sub(r"[\s_-]+", "_", column.strip().casefold())


def is_about_the_input(column: str) -> bool:
    return bool(_INPUT_WORDS & words_in(column))


def is_export(table: Table) -> bool:
    return any(column.startswith("gz_") for column in table.columns)


def names_a_role(cell: str, asked: Roles) -> bool:
    wanted = [plain_name(name) for name in (asked.response, asked.prompt) if name]
    return plain_name(cell) in (*wanted, *_RESPONSE_NAMES, *_PROMPT_NAMES)


def column_named(table: Table, name: str) -> str | None:
    """Return the one column that a name or a followed path stands for, in any letter case."""
    name = table.pointed_column(name) or name
    alike = [column for column in table.columns if name and plain_name(column) == plain_name(name)]
    return name if name in table.columns else alike[0] if len(alike) == 1 else None


def find_column(table: Table, name: str) -> str:
    if (column := column_named(table, name)) is None:
        raise GrayzoneError(f"{table.path} has no column {name!r}. {listing(table)}")
    return column


def guess_roles(table: Table, asked: Roles) -> Roles:
    """Check the roles that were asked for, and fill in those that the columns make plain."""
    named = [find_column(table, name) if name else name for name in astuple(asked)]
    for position, name in enumerate(_recorded_roles(table)[:2]):
        if named[position] is None and name not in named:
            named[position] = name
    usual_names = _RESPONSE_NAMES, _PROMPT_NAMES, _ID_NAMES, (), _SYSTEM_NAMES, _HISTORY_NAMES
    for position, usual in enumerate(usual_names):
        if named[position] is None:
            free = [column for column in table.columns if column not in named]
            guess = {_RESPONSE_NAMES: _likely_response, _PROMPT_NAMES: _likely_prompt}.get(usual)
            # An export records its roles wherever the names alone would mislead.
            named[position] = (
                guess(table, free) if guess and not is_export(table) else _best_named(free, usual)
            )
    if named[0] is None and len(table.columns) == 1 and table.columns[0] not in named:
        only = table.columns[0]
        named[0] = None if _holds(table, only) == "JSON" else only
    return Roles(*(name or None for name in named))


def doubt_about(table: Table, response: str) -> str | None:
    """Return a remark if the column was taken for its name, though it holds no prose or that says little."""
    if held := _holds(table, response):
        return f"The responses in {response!r} are {held}, and are kept as they are."
    parent, _, name = plain_name(response).rpartition(".")
    if parent and name in ("answer", "text", "content") and words_in(parent).isdisjoint(_RESPONSE_NAMES):
        return f"Took {response!r} for the responses. If it is not, name the right column."
    return None


def require_response(table: Table, roles: Roles) -> str:
    if not roles.response:
        raise GrayzoneError(
            f"Cannot tell which column of {table.path} holds the responses. "
            f"Name it with --response, or response= in Python. {listing(table)}"
        )
    return roles.response


def longest_column(table: Table, prompt: str | None = None) -> str:
    """The column with the most text, to suggest as the response where no name fits."""
    sample = table.rows[:200]

    def rank(at: int) -> tuple[bool, int]:
        name = table.columns[at]
        return name != prompt and not _holds(table, name), sum(len(row[at]) for row in sample)

    return table.columns[max(range(len(table.columns)), key=rank)]


def sampled(table: Table, column: str) -> list[str]:
    return filled_sample(table, table.columns.index(column))


def _holds(table: Table, column: str) -> str:
    """Return "numbers" or "JSON" if a sample of the column holds nothing else, and otherwise nothing."""
    cells = sampled(table, column)
    if cells and all(map(is_number, cells)):
        return "numbers"
    return "JSON" if cells and all(structure_in(cell) is not None for cell in cells) else ""


def prose_length(table: Table, column: str) -> float:
    """Return the mean length of a sample of a column's cells, or 0 unless some of them read as sentences."""
    cells = sampled(table, column)
    # Chinese and Japanese have no spaces.
    prose = [cell for cell in cells if len(cell.split(None, 3)) > 2 or (len(cell) > 8 and not cell.isascii())]
    return sum(map(len, cells)) / len(cells) if 4 * len(prose) >= len(cells) > 0 else 0


def _likely_response(table: Table, columns: list[str]) -> str | None:
    """Return the column with a usual name for the response, unless another's words make a better claim."""
    usual = _usual_response(table, columns)
    name = plain_name(usual or "")
    last = name.rpartition(".")[2]
    if usual and last not in ("output", "answer", "text", "content"):
        return usual
    least = Claim.LLM if response_claim(name) >= Claim.REPLY else Claim.REPLY if usual else Claim.RESULT
    # Beside a `result` in prose, an `answer` may as well be the right one.
    results = [column for column in columns if plain_name(column) == "result" and not _holds(table, column)]
    length, filled = (prose_length(table, usual), len(_cells(table, usual))) if usual else (0, 0)
    has_gold = any(
        {*GOLD_WORDS, "target"}.issuperset(singular_words(x)[:1]) and x != "correct" for x in columns
    )

    def is_rival(column: str) -> bool:
        claim, held = response_claim(column), _holds(table, column)
        is_listed = all(cell.startswith('["') for cell in sampled(table, column))
        if (held == "JSON" and not is_listed) or 2 * len(_cells(table, column)) <= filled:
            return False
        # `response_model` names who wrote the response.
        if _judges(table, column) and all(map(is_identifier, sampled(table, column))):
            return False
        if length and "prediction" in singular_words(column) and _judges(table, column):
            return False
        # A short `prediction` beside prose is a classifier's, or was extracted from that prose.
        if own := prose_length(table, column):
            return (last == "answer" or 5 * own > length) and (claim > Claim.RESULT or has_prompt)
        if length and usual and name == "answer" and not has_gold:
            return has_prompt and _attempts(table, column, usual)
        return has_prompt and not length and claim > Claim.RESULT and (not held or last == "answer")

    named = [column for column in columns if column != usual and response_claim(column) >= least]
    has_prompt = bool(named and _likely_prompt(table, columns))
    rivals = list(filter(is_rival, named))
    rivals = [column for column in rivals if prose_length(table, column)] or rivals
    if not rivals:
        is_open = any(prose_length(table, x) and not _judges(table, x) for x in results)
        return None if name == "answer" and is_open else usual or _beside_its_gold(table, columns)
    if not any(prose_length(table, column) for column in rivals):
        # A bare prediction was extracted from the working, which is what the LLM wrote.
        workings = [column for column in columns if names_the_working(column) and prose_length(table, column)]
        if len(workings) == 1:
            return workings[0]
    best = max(map(response_claim, rivals))
    # Several LLMs' columns make a wide table, whichever of their names are known.
    peers = [column for column in rivals if response_claim(column) >= min(best, Claim.REPLY)]
    unanswered = [column for column in named if not _cells(table, column)]
    if len({writer_of(column) for column in (*peers, *unanswered)}) > 1:
        return None
    return max(peers, key=lambda column: (prose_length(table, column), response_claim(column)))


def _beside_its_gold(table: Table, columns: list[str]) -> str | None:
    """Return the one column that has a gold twin, as `solution` has in `canonical_solution`."""
    golds = {words[1:] for words in map(singular_words, columns) if GOLD_WORDS.intersection(words[:1])}
    twins = [
        x for x in columns if singular_words(x) in golds and names_a_product(x) and prose_length(table, x)
    ]
    return twins[0] if len(twins) == 1 and not any(map(response_claim, columns)) else None


def _judges(table: Table, column: str) -> bool:
    """Return whether a column holds verdicts: a few classes again and again, or a judge's words."""
    cells = sampled(table, column)
    return 4 * len(set(cells)) <= len(cells) or 2 * sum(bool(_VERDICT.match(x)) for x in cells) > len(cells)


def _attempts(table: Table, column: str, answer: str) -> bool:
    """Return whether short cells are tries at a gold answer, which has some of them in it.

    What was extracted from an answer is nearly always in it, and a classifier's classes repeat.
    """
    at, gold = table.columns.index(column), table.columns.index(answer)
    pairs = [(row[at].casefold(), row[gold].casefold()) for row in sample_rows(table) if row[at]]
    hits = sum(set(re.findall(r"\w+", own)) <= set(re.findall(r"\w+", right)) for own, right in pairs)
    return len(set(dict(pairs)) - {"0", "1", "yes", "no"}) > len(pairs) / 4 and 0.1 < hits / len(pairs) < 0.9


def _cells(table: Table, column: str) -> list[str]:
    """Return the filled cells of a wider sample than `sampled`."""
    at = table.columns.index(column)
    return [row[at] for row in sample_rows(table) if row[at]]


def _usual_response(table: Table, columns: list[str]) -> str | None:
    """Return the column named like a response. It may hold numbers or JSON, unless a rival holds prose."""

    def fits(column: str) -> bool:
        parent, _, name = plain_name(column).rpartition(".")
        if not parent:
            return name not in ("text", "content") or _holds(table, column) != "JSON"
        if is_about_the_input(parent) or any(word.endswith(("usage", "token")) for word in words_in(parent)):
            return False
        return parent in _RESPONSE_NAMES or not _holds(table, column)

    fitting = [column for column in columns if _best_named([column], _RESPONSE_NAMES) and fits(column)]
    fitting = [column for column in fitting if not fitting[1:] or not _is_in_the_prompt(table, column)]
    # What a grader was given as the `response` is still the LLM's.
    best = _best_named(fitting, _RESPONSE_NAMES) if fitting else _best_named(columns, ("inputs.response",))
    if best and _holds(table, best) == "numbers":
        rivals = _RESPONSE_NAMES[: _RESPONSE_NAMES.index("answer")]
        prompt = _best_named(columns, ("prompt", "input"))
        are_counts = prompt and _holds(table, prompt) == "numbers"
        if are_counts or _best_named([column for column in fitting if not _holds(table, column)], rivals):
            return None
    return best


def _is_in_the_prompt(table: Table, column: str) -> bool:
    """Return whether a text comes before the prompt, and is one of the parts that it was made of."""
    at = table.columns.index(column)
    if not (prompt := _best_named(table.columns[at + 1 :], ("prompt",))) or not prose_length(table, column):
        return False
    own = table.columns.index(prompt)
    return all(row[at].strip() in row[own] for row in sample_rows(table))


def _likely_prompt(table: Table, columns: list[str]) -> str | None:
    named = [column for column in columns if _best_named([column], _PROMPT_NAMES)]
    # A nested number, such as `usage.prompt`, is a count of tokens.
    usual = _best_named([c for c in named if "." not in c or _holds(table, c) != "numbers"], _PROMPT_NAMES)
    # `user` may be who asked, and `input` may be empty.
    if usual and (plain_name(usual) in ("prompt", "question") or prose_length(table, usual)):
        # One text for every row is a template, if another column has each row's own question.
        if len(own := _cells(table, usual)) < 4 or len(set(own)) > 1 or "history" in table.columns:
            return usual
        varied = [x for x in named if prose_length(table, x) and len(set(_cells(table, x))) > 1]
        return _best_named([x for x in varied if not _holds(table, x)], _PROMPT_NAMES) or usual
    ranked = [
        (rank, -length, column)
        for column in columns
        if (rank := prompt_rank(column)) is not None and not _holds(table, column)
        if (length := prose_length(table, column))
    ]
    return min(ranked)[2] if ranked else usual or _answered_message(table, columns)


def _answered_message(table: Table, columns: list[str]) -> str | None:
    """Return an ambiguously named column as the prompt, if another holds a reply's text or parts."""
    taken = (name for name in table.columns if name not in columns and response_claim(name) >= Claim.REPLY)
    if all(_holds(table, name) and not table.column(name)[0].startswith("[{") for name in taken):
        return None
    named = (name for name in columns if singular_words(name) in _MAY_ASK)
    return next((name for name in named if prose_length(table, name) and not _holds(table, name)), None)


def recorded_pair(table: Table) -> tuple[Roles, PairColumns | None]:
    """Return the response, the prompt and the pair's columns, as an export of pairs records them."""
    names = _recorded_roles(table)
    if len(names) != 5 or not names[2]:
        return Roles(), None
    return Roles(names[0], names[1] or None), PairColumns(names[2], names[3] or None, names[4] or None)


def _recorded_roles(table: Table) -> list[str]:
    if ROLES_COLUMN not in table.columns or not table.rows:
        return []
    try:
        response, *others = json.loads(table.rows[0][table.columns.index(ROLES_COLUMN)])
    except (ValueError, TypeError):
        return []
    are_there = response in table.columns and all(name in (*table.columns, NO_COLUMN) for name in others)
    return [response, *others] if are_there else []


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


def listing(table: Table) -> str:
    return f"Its columns are: {', '.join(repr(column[:40]) for column in table.columns[:40])}."
