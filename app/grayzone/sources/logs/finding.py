"""Which columns of a table hold its conversations and its replies, going by a sample of the rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from grayzone.sources.logs.parts import content_text, is_blocks
from grayzone.sources.logs.shapes import conversation_in, replies_in
from grayzone.sources.logs.turns import is_conversation
from grayzone.sources.names import REPLY_WORDS, Claim, response_claim, singular_words, words_in
from grayzone.sources.roles import Roles, column_named, guess_roles, is_about_the_input, plain_name
from grayzone.sources.table import Table
from grayzone.sources.tables.values import filled_sample, structure_in
from grayzone.store.turns import ASSISTANT, Turn

_CONVERSATION_NAMES = ("messages", "conversations", "conversation", "chat", "prompt")
_REPLY_WORDS = REPLY_WORDS | {"choice", "candidate"}
_SAMPLE_WORDS = 40
# These may as well be a reference answer, or the whole conversation again.
_WEAK_NAMES = ("answer", "text", "content")
# A grader's exchange has the shape of the one that it grades.
_ASIDE_WORDS = {"judge", "grader", "grading", "score", "critic", "feedback", "example", "shot"}


class LogColumns(NamedTuple):
    """The columns that hold a table's conversations and replies.

    `replies` is text, unless `structured`. If `certain`, it is the reply even after an assistant's turn.
    `others` might have been chosen, and `roles` are the columns that the names suggest.
    """

    conversation: str | None = None
    replies: str | None = None
    structured: bool = False
    certain: bool = False
    roles: Roles = Roles()
    others: tuple[str, ...] = ()
    are_samples: bool = False


def find_columns(table: Table, asked: Roles) -> LogColumns:
    roles, chosen = guess_roles(table, Roles()), column_named(table, asked.response or "")
    roles = replace(roles, prompt=column_named(table, asked.prompt or "") or roles.prompt)
    values, usual = {}, _usual_column(table)
    for at, name in enumerate(table.columns):
        own = [structure_in(cell) for cell in filled_sample(table, at) if cell != "[]"]
        # Once the response is named, its messages and the prompt's count, however few cells have one.
        if asked.response and name in (chosen, roles.prompt):
            own = [x for x in own if (replies_in(x) if name == chosen else conversation_in(x))] or own
        if _mostly(own, bool):
            values[name] = own
    if not values and not usual:
        return LogColumns()
    named = chosen or roles.response
    values = {name: own for name, own in values.items() if name == named or not _ASIDE_WORDS & words_in(name)}
    shaped = [
        name
        for name, own in values.items()
        if name != usual and (name == named or _is_named_like_a_reply(name))
        if _mostly(own, partial(replies_of, name)) or (name == named and _are_samples(own))
    ]
    is_weak = not named or (_last(named) in _WEAK_NAMES and not _REPLY_WORDS & words_in(named))
    is_text = named not in shaped and bool(chosen or not is_weak)
    # Beside a response in plain text, these are the raw reply that it was taken from.
    replies = named if named in shaped else shaped[0] if shaped and not is_text else None
    # Beside a prompt or a response, `history` is the earlier turns. Alone, it is the whole run.
    has_exchange = replies or is_text or any(name and "." not in name for name in (named, roles.prompt))
    if not (chosen or replies) and (not named or "." in named) and _answers_the_prompt(table, roles):
        has_exchange = is_text = False
    talks = [
        name
        for name, own in values.items()
        if name not in (*shaped, asked.history)
        if _mostly(own, conversation_in) or (name == roles.prompt and _mostly(own, is_blocks))
        if name != roles.history or not has_exchange
    ]
    talks.sort(
        key=lambda x: (_last(x) not in _CONVERSATION_NAMES, -sum(len(conversation_in(v)) for v in values[x]))
    )
    if roles.prompt in talks and (asked.prompt or is_text or replies) and not usual:
        conversation: str | None = roles.prompt
    elif usual or (is_text and roles.prompt) or chosen:
        conversation = usual
    else:
        conversation = talks[0] if talks else None
    others = [name for name in talks if not usual and name != conversation and not is_about_the_input(name)]
    if replies:
        certain = not conversation or replies == named or singular_words(replies)[0] in _REPLY_WORDS
        others += [name for name in shaped if name != replies]
        return LogColumns(
            conversation, replies, True, certain, roles, (*others,), _are_samples(values[replies])
        )
    if not conversation:
        return LogColumns(others=tuple(others))
    replies = _text_replies(roles.response, conversation)
    # Beside runs that have their own replies, an `answer` is the right one and not the model's.
    is_in_doubt = not usual and not is_text
    if named and is_in_doubt and any(_is_answered(conversation_in(x)) for x in values[conversation]):
        replies, others = None, [*others, named]
    certain = plain_name(replies or "") in ("response", "completion")
    return LogColumns(conversation, replies, False, certain, roles, tuple(others))


def _answers_the_prompt(table: Table, roles: Roles) -> bool:
    """Say whether the history is the whole run: it repeats the prompt, and ends with a reply."""
    first = dict[str | None, str](zip(table.columns, table.rows[0], strict=True))
    turns, asked = conversation_in(first.get(roles.history)), first.get(roles.prompt, "").strip()
    return bool(asked) and _is_answered(turns) and any(asked in x.content for x in turns)


def _is_answered(turns: list[Turn]) -> bool:
    return bool(turns) and turns[-1].role == ASSISTANT


def replies_of(column: str, value: Any, *, are_samples: bool = False) -> list[list[Turn]]:
    if _last(column) == "parts" and value:
        return [[Turn(ASSISTANT, content_text(value))]]
    # Under any other name, a list of texts is one answer in JSON.
    is_plural = _last(column).endswith(("s", "_list", "sampled"))
    is_plural = is_plural and max(map(response_claim, (column, _last(column)))) >= Claim.REPLY
    return replies_in(value, several=are_samples or is_plural or column == "output.raw")


def _are_samples(values: list[Any]) -> bool:
    """Return whether lists hold whole replies: one sentence or more alone, or several long texts."""
    if not all(isinstance(own, list) and own and all(type(x) is str for x in own) for own in values):
        return False
    words = [len(text.split()) for own in values for text in own]
    return sum(words) / len(words) >= (3 if len(words) == len(values) else _SAMPLE_WORDS)


def _mostly(values: list[Any], test: Callable[[Any], Any]) -> bool:
    return bool(values) and 2 * sum(bool(test(value)) for value in values) >= len(values)


def _last(column: str) -> str:
    return plain_name(column).rpartition(".")[2]


def _is_named_like_a_reply(column: str) -> bool:
    named = _REPLY_WORDS & words_in(column) or plain_name(column).endswith("message.content")
    named = named or response_claim(column) >= Claim.REPLY
    return bool(named) and not is_about_the_input(column) and not column.startswith("metadata.")


def _text_replies(name: str | None, conversations: str) -> str | None:
    """Return the column that holds the reply as text, if the table keeps it apart from the messages."""
    # `text` is usually the whole conversation again, and `scores.match.answer` is a grader's.
    if not name or name == conversations or plain_name(name) in ("text", "content"):
        return None
    is_reply = _REPLY_WORDS & words_in(name.partition(".")[0]) or response_claim(name) == Claim.LLM
    return None if "." in name and not is_reply else name


def _usual_column(table: Table) -> str | None:
    """Find a column with a usual name for conversations. It counts even if only one of its cells is one."""
    for name in _CONVERSATION_NAMES:
        for column in (column for column in table.columns if plain_name(column) == name):
            lists = [cell for cell in table.column(column) if cell.startswith("[")]
            # A prompt that quotes a conversation now and then is still a plain prompt.
            is_plain = name == "prompt" and len(lists) < len(table.rows)
            if not is_plain and any(is_conversation(structure_in(cell)) for cell in lists):
                return column
    return None
